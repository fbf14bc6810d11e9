"""Fetch the pages that the reruns of `topiccrawl robustness` lack. Its option `--fetch` runs this spider."""

from collections.abc import Iterable

from pydantic import Field

from topiccrawl.console import say
from topiccrawl.crawl.arguments import CrawlArguments
from topiccrawl.crawl.spider import StudySpider
from topiccrawl.crawl.task import Task, Wave
from topiccrawl.errors import UserError
from topiccrawl.expansion.robustness import MOST_SEEDS
from topiccrawl.expansion.robustness.reruns import Attempt, Reruns
from topiccrawl.expansion.walks import stays_in_site
from topiccrawl.net import extension
from topiccrawl.net.guard import AddressGuard
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage import Page, StoredStudy
from topiccrawl.storage.crawls import RERUNS

#: These decide which web a crawl sees, so the reruns need them if the members' crawl had them.
_SETTINGS_OF_THE_WEB = ("WARC_REPLAY", "REPLAY_DATE", "DEPTH_LIMIT")
_OF_THE_MEMBERS = {"seeds", "pages_per_site", "render", "documents", "ignore"}


class RerunArguments(CrawlArguments):
    sample: int = Field(MOST_SEEDS, ge=1, description="the most seeds that are left out in turn")
    random_seed: int = Field(0, ge=0, description="decides which seeds these are")


class RerunsSpider(StudySpider):
    """The reruns are a crawl of their own, so the members' crawl stays as it is."""

    name = RERUNS
    arguments_model = RerunArguments
    arguments: RerunArguments
    _attempt: Attempt | None = None

    @property
    def needs_seeds(self) -> bool:
        return False

    def prepare(self, earlier: StoredStudy | None) -> None:
        if earlier is None:
            raise UserError("there is no study whose reruns could lack pages: name one with -a study=")
        if given := _OF_THE_MEMBERS & self.remembered.given.keys():
            raise UserError(f"the reruns take {min(given)} from the crawl of the members: leave it out")
        self._reruns = reruns = Reruns(earlier)
        for name in _SETTINGS_OF_THE_WEB:
            if (value := reruns.last_run.get("settings", {}).get(name)) and not self.settings[name]:
                raise UserError(f"the members were crawled with {name}={value}: give the same with -s")
        self._variants, self._done = reruns.variants(self.arguments.sample, self.arguments.random_seed), 0
        inherited = reruns.criteria.arguments.model_dump(include={"render", "documents"})
        self.arguments = self.arguments.model_copy(update=inherited)

    def refuses(self, url: str) -> bool:
        return url in self._reruns.criteria.ignored

    def undrawn_pages(self) -> list[Page]:
        return []

    async def plan(self, wave: Wave) -> bool:
        """One rerun is taken to its end before the next, which then finds many of its pages stored."""
        while self._done < len(self._variants):
            if not self._attempt:
                variant = self._variants[self._done]
                say(f"Fetching for rerun {self._done + 1} of {len(self._variants)}: {variant.label}")
                self._attempt = self._reruns.start(variant, wave)
            if lacking := await self._attempt.stages.advance():
                self.backlog.add(lacking)
                break
            self._end_attempt()
            self._done += 1
        return False

    def _end_attempt(self) -> None:
        if self._attempt:
            self._attempt.close()
        self._attempt = None

    def begin(self, wave: Wave) -> None:
        guard = extension(self.crawler, AddressGuard)
        for host in (host for seed in stored_seeds(self._reruns.view) for host in seed.hosts()):
            guard.allow_seed(host)

    def next_batch(self, group: str) -> Iterable[Task]:
        if not (self._attempt and (walk := self._attempt.stages.walks.by_site.get(group))):
            return ()
        self.writer.flush()
        return walk.advance()

    def may_redirect(self, task: Task, url: str) -> bool:
        return stays_in_site(self._attempt.stages.walks if self._attempt else None, task, url)

    def finish(self, wave: Wave) -> None:
        """This crawl has no sites of its own to count."""
        self._end_attempt()

    stopped = finish

    def next_steps(self) -> list[str]:
        return ["topiccrawl robustness STUDY"]
