"""Find the homepages of the people at the seed departments, on their sites and off them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar

from pydantic import Field

from topiccrawl.console import say
from topiccrawl.crawl.arguments import CrawlArguments
from topiccrawl.crawl.spider import StudySpider
from topiccrawl.crawl.task import Budget, Kind, Task, Visit, Wave
from topiccrawl.expansion.arguments import SEED_PAGES
from topiccrawl.pages.person import linked_addresses, person_markup
from topiccrawl.scholar.links import links_to_homepages, links_to_people, section_links
from topiccrawl.sites.moves import SeedSite, seed_sites
from topiccrawl.storage import Link, Page, Skip
from topiccrawl.storage.stored_study import index_of
from topiccrawl.text.wording import counted, duration
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.rollup import takes_subhosts
from topiccrawl.urls.sites import site_of


class ScholarArguments(CrawlArguments):
    max_outside: int = Field(
        1000, ge=0, description="the most homepages fetched from other sites than the seeds"
    )


class ScholarSpider(StudySpider):
    """The first wave follows only links to people, so that a budget is spent on them before anything else."""

    name = "scholar"
    arguments_model = ScholarArguments
    custom_settings: ClassVar[dict[Any, Any]] = {"SCHOLAR_PROFILES": True}  # type: ignore[misc]

    def _load_scope(self, wave: Wave) -> dict[str, SeedSite]:
        seeds = seed_sites(self.study, lambda site: takes_subhosts(site, academic=False))
        self._seed_of = index_of(seed.site for seed in seeds.values()).owner
        self._people_only = wave.number == wave.first
        return seeds

    def begin(self, wave: Wave) -> None:
        self._load_scope(wave)

    async def plan(self, wave: Wave) -> bool:
        seeds = self._load_scope(wave)
        allowed = self.arguments.pages_per_site or SEED_PAGES
        budgets = {site: Budget.of(allowed) for site in seeds}
        done: set[str] = set()
        outside_left = self.arguments.max_outside
        for page in filter(wave.is_done, self.study.visits()):
            done.add(page.key)
            group = self._seed_of(page.url, page.site) or page.site
            budgets.setdefault(group, Budget.of(allowed)).charge(page.skip)
            outside_left -= page.role == "homepage" and page.skip != Skip.REDIRECT
        if self._people_only:
            self._announce(sum(budgets[site].room for site in seeds), allowed)

        self.backlog.mark_seen(done)
        self.backlog.add(
            Task(url, name, kind=Kind.of_entry(seed.bare))
            for name, found in seeds.items()
            for seed in found.seeds
            for url in (seed.url, seed.front)
        )
        homepages: dict[str, Task] = {}
        for page in self.study.visits(links=True):
            if self._seed_of(page.url, page.site):
                self.backlog.add(self._within_seeds(page))
                leaving = self._outside(page, links_to_homepages(page), "homepage")
                homepages |= {key: task for task in leaving if (key := page_key(task.url)) not in done}
            elif page.role == "homepage" and page.profile:
                self.backlog.add(self._outside(page, section_links(page), "section"))
        for task in islice(homepages.values(), max(0, outside_left)):
            budgets.setdefault(task.group, Budget.of(allowed))
            self.backlog.add([task])
        for group, budget in budgets.items():
            self.backlog.set_budget(group, budget)
        # An empty first wave must not end the crawl: the other links are still to follow.
        return self._people_only

    def _announce(self, room: int, allowed: int) -> None:
        most = min(room, self.arguments.max_pages or room)
        seconds = min(most, allowed) * self.settings.getfloat("DOWNLOAD_DELAY")
        time = f", in about {duration(seconds)} at most" if seconds else ""
        say(f"Looking for homepages: up to {counted(most, 'page')} of the seed sites{time}.")

    def _within_seeds(self, page: Page) -> Iterator[Task]:
        for link in links_to_people(page) if self._people_only else page.links:
            if seed := self._seed_of(link.url, link.site):
                yield Task(link.url, seed, page.depth + 1)

    def _outside(self, page: Page, links: list[Link], role: str) -> Iterator[Task]:
        for link in links:
            if not self._seed_of(link.url, link.site):
                yield Task(link.url, link.site, page.depth + 1, role=role)

    def may_redirect(self, task: Task, url: str) -> bool:
        is_outside = bool(task.role)
        return self._seed_of(url, site_of(url)) == (None if is_outside else task.group)

    def visited(self, visit: Visit) -> None:
        if visit.parsed:
            visit.page.mailto, visit.page.person = linked_addresses(visit.parsed), person_markup(visit.parsed)

    def follow(self, visit: Visit) -> Iterable[Task]:
        page = visit.page
        return self._within_seeds(page) if self._seed_of(page.url, page.site) else ()

    def summary(self) -> list[str]:
        from topiccrawl.scholar.table import PROFILES  # The model is slow to import.

        return [f"Scholars: {sum(1 for _ in self.study.documents(PROFILES).names()):,}."]

    def next_steps(self) -> list[str]:
        return ["topiccrawl export STUDY scholars", "topiccrawl scholar extract STUDY"]
