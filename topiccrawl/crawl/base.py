"""What a kind of crawl decides: which URLs come next, and what its verdicts are. It knows nothing of fetching."""

from collections.abc import Callable, Iterable
from typing import Any

from topiccrawl.crawl.arguments import Remembered
from topiccrawl.crawl.backlog import Backlog
from topiccrawl.crawl.crew import Crew
from topiccrawl.crawl.paces import Paces
from topiccrawl.crawl.task import Budget, Task, Visit, Wave
from topiccrawl.sites.corpus import has_corpus
from topiccrawl.sites.seed import Seed
from topiccrawl.sites.visited import count_visited_sites
from topiccrawl.storage import Page, StoredStudy
from topiccrawl.storage.writer import PageWriter
from topiccrawl.urls.skips import PASSING_SKIPS


class Crawl:
    """A subclass needs a `plan`; the other hooks are optional. A `StudySpider` fills in the attributes."""

    arguments: Any
    #: This run's arguments, on top of those that the crawl remembers.
    remembered: Remembered
    #: The study as this crawl sees it: its own visits, sites and links. `study.whole` has every capture.
    study: StoredStudy
    #: This run's seeds: those given, or else the study's.
    seeds: list[Seed]
    crew: Crew
    writer: PageWriter
    #: What pipelines do with the whole study, once, after `finish`.
    after_crawl: list[Callable[[], object]]
    #: How long this process's tasks have taken at each host.
    paces: Paces

    @property
    def backlog(self) -> Backlog:
        return self.crew.backlog

    def budget_left(self, wave: Wave) -> Budget:
        """What remains of `max_pages`, by the study. Failures that are tried again do not count."""
        budget = Budget.of(self.arguments.max_pages)
        if budget.has_limit:
            for (skip, number), count in self.study.count_visits("skip", "wave").items():
                if skip not in PASSING_SKIPS or number >= wave.first:
                    budget.charge(skip, count)
        return budget

    def undrawn_pages(self) -> list[Page]:
        """The pages that need their scripts and have met no browser. A run that has one fetches them again."""
        return [
            page
            for page in self.study.pages()
            if page.scripted and not page.rendered and page.crawl == self.study.crawl
        ]

    async def plan(self, wave: Wave) -> bool:
        """Fill the empty backlog with what the study has discovered and not done.

        Mark the done keys as seen, set budgets and add tasks. Of several workers, one plans. The crawl ends
        when a plan leaves no work. Return True if there is work that the backlog does not show.
        """
        raise NotImplementedError

    def begin(self, wave: Wave) -> None:
        """Load what the hooks below need. Every worker calls this, after each plan."""

    def top_up(self, is_free: Callable[[str], bool]) -> Task | None:
        """The best task just now for a host that `is_free`. Asked only where `crew.alone`."""
        return None

    def next_batch(self, group: str) -> Iterable[Task]:
        """More tasks for a group that has done all that it had. Its visits are in the study, or in `writer`."""
        return ()

    def still_wants(self, task: Task) -> bool:
        """Whether a queued task is to be done, now that its turn has come."""
        return True

    def refuses(self, url: str) -> bool:
        """Whether the URL is never to be fetched."""
        return False

    def may_redirect(self, task: Task, url: str) -> bool:
        """Whether a redirect to `url` is followed at once. Otherwise it is kept as a link."""
        return True

    def visited(self, visit: Visit) -> None:
        """See or change the page or skip that a task led to, before the pipelines do."""

    def follow(self, visit: Visit) -> Iterable[Task]:
        """The tasks that a visit leads to within this wave. A `plan` must find the same ones again."""
        return ()

    def finish(self, wave: Wave) -> None:
        """Bring the crawl's sites and links up to date, once, after the last wave."""
        count_visited_sites(self.study)

    def stopped(self, wave: Wave) -> None:
        """The same for a run that was stopped. After Ctrl-C it has about a second."""
        count_visited_sites(self.study, finished=False)

    def conclude(self) -> None:
        """Raise `UserError` if the crawl has ended with part of its job undone. Every worker calls this."""

    def progress(self) -> str:
        """Words to add to the progress line."""
        return ""

    def pages_left(self) -> float:
        """About how many pages are still to come, for the progress bar."""
        return self.crew.budget.pages if self.crew.budget.has_limit else self.backlog.queued()

    def summary(self) -> list[str]:
        """Lines to add to the closing summary."""
        return []

    def next_steps(self) -> list[str]:
        """Commands to suggest at the end, in which `STUDY` stands for the study."""
        beside_members = " --all" * has_corpus(self.study.whole)
        return [f"topiccrawl export STUDY pages{beside_members}", "topiccrawl status STUDY"]
