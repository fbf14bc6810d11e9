"""The base of spiders that grow seeds into a community: judge, crawl, and judge again until nothing changes."""

from collections.abc import Iterable
from functools import cached_property

from scrapy.exceptions import DropItem

from topiccrawl.console import say
from topiccrawl.crawl.task import Wave
from topiccrawl.expansion.arguments import Criteria, SiteArguments
from topiccrawl.expansion.forward import linked_sites
from topiccrawl.expansion.member_spider import MemberSpider
from topiccrawl.expansion.report import verdict_lines
from topiccrawl.expansion.verdicts import Verdicts
from topiccrawl.files.text import read_text
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.rules.domains import looks_academic
from topiccrawl.rules.keywords import Keywords
from topiccrawl.seeds.registry import stored_seeds, usable_seeds
from topiccrawl.survey.reading import Reader
from topiccrawl.survey.refresh import SITE_CRAWL
from topiccrawl.survey.seed_sites import seed_sites
from topiccrawl.urls.sites import host_parts, site_host


class ExpansionSpider(MemberSpider):
    """Verdicts are a function of the stored pages and the arguments, so a new threshold needs no download."""

    arguments_model = SiteArguments
    arguments: SiteArguments

    @property
    def crawl(self) -> str:
        return SITE_CRAWL

    @property
    def whole_domains(self) -> bool:
        return self.arguments.unit == "domain"

    def prepare(self) -> None:
        listed, keywords = self.arguments.universities, self.arguments.keywords
        self._universities = (
            frozenset(seed.site for seed in usable_seeds(listed, True)) if listed else frozenset()
        )
        self._users_keywords = read_text(keywords) if keywords else ""

    @cached_property
    def criteria(self) -> Criteria:
        seeds = sorted({seed.site for seed in stored_seeds(self.study)})
        academic = self.arguments.profile == "academic"
        if self.arguments.profile == "auto":
            academic = looks_academic(seeds, self._universities)
            share = "at least" if academic else "under"
            say(
                f"Profile: {'academic' if academic else 'open'}, as {share} a third of the seeds are academic."
            )
        suffixes = frozenset(host_parts(site_host(seed)).suffix for seed in seeds if "/" not in seed)
        keywords = Keywords.of_profile(academic, self._users_keywords)
        return Criteria(self.arguments, academic, suffixes, self._universities, keywords)

    async def plan(self, wave: Wave) -> bool:
        seeds = seed_sites(self.study, self.criteria.takes_subhosts, wave)
        verdicts = Verdicts(seeds.sites, self.criteria)
        await self.expand(verdicts, wave)
        self.crawl_members(wave, verdicts.sites(), seeds.entries, self.arguments.count)
        return False

    async def expand(self, verdicts: Verdicts, wave: Wave) -> None:
        """Run the steps, as far as the stored pages allow."""
        raise NotImplementedError

    async def step_forward(
        self, verdicts: Verdicts, wave: Wave, sources: Iterable[str], step: str, layer: int
    ) -> list[str]:
        """Judge the sites that the members `sources` link to, and return the admitted ones."""
        reader = Reader(self.study, verdicts.index, wave)
        candidates = linked_sites(reader, verdicts.index, sources, self.arguments.count, step, layer)
        await self.filter(candidates)
        return verdicts.record(candidates)

    async def filter(self, candidates: list[Candidate]) -> None:
        """Pass candidates through the item pipelines. They reach no feed, since each wave judges them again."""
        pipelines = self.crawler.engine.scraper.itemproc
        for candidate in candidates:
            try:
                await pipelines.process_item_async(candidate)
            except DropItem as dropped:
                candidate.checks.append(Check("pipeline", False, str(dropped)))

    def summary(self) -> list[str]:
        return verdict_lines(self.study)

    def next_steps(self) -> list[str]:
        return [
            "topiccrawl map STUDY --out map",
            "topiccrawl export STUDY sites",
            "topiccrawl why STUDY SITE",
        ]
