"""Draw samples of a web: breadth-first from start pages, or from random addresses."""

from functools import cached_property, lru_cache

from scrapy.settings import BaseSettings

from topiccrawl.console import say
from topiccrawl.crawl.spider import StudySpider
from topiccrawl.crawl.task import Kind, Task, Visit, Wave
from topiccrawl.errors import UserError
from topiccrawl.sampling.arguments import SampleArguments
from topiccrawl.sampling.default_pages import is_default_page
from topiccrawl.sampling.names import Namer
from topiccrawl.sampling.ranges import Ranges, address_of, front_page_at, read_ranges
from topiccrawl.sampling.report import opening_line, sample_lines
from topiccrawl.sampling.sample import Lead, Sample
from topiccrawl.sampling.sampler import Limits, Sampler
from topiccrawl.sampling.stored import Design, SampleLog, address_names, stored_design
from topiccrawl.sampling.suffixes import is_under
from topiccrawl.sites.seed import Seed
from topiccrawl.sites.seed_lists import read_seeds
from topiccrawl.storage import Skip, StoredStudy
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of


class CoverageSpider(StudySpider):
    """A wave fetches from one level of each sample, so no level begins before the last one has ended."""

    name = "coverage"
    arguments_model = SampleArguments
    arguments: SampleArguments
    ranges: Ranges | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        # The probe comes after the archive's middlewares, so a replay opens no connection.
        settings["DOWNLOADER_MIDDLEWARES_BASE"]["topiccrawl.sampling.probing.ProbeMiddleware"] = 960

    @property
    def needs_seeds(self) -> bool:
        return self.arguments.method == "bfs"

    def prepare(self, earlier: StoredStudy | None) -> None:
        if self.arguments.ranges:
            self.ranges = read_ranges(self.arguments.ranges)
            offline = bool(self.settings["WARC_REPLAY"])
            self._namer = Namer(self.arguments.names, self.arguments.reverse_dns and not offline)
        seeds = read_seeds(self.arguments.seeds).seeds if self.arguments.seeds else []
        others = self.arguments.model_dump(
            include={"random_seed", "pages_per_site", "addresses", "ports", "groups"}
        )
        others["ranges"] = list(map(str, self.ranges.networks)) if self.ranges else []
        self._design = Design(self.arguments.method, _start_kinds(seeds), self.arguments.suffix, others)
        if earlier:
            self._keep_earlier_design(earlier)

    def _keep_earlier_design(self, study: StoredStudy) -> None:
        """Refuse another design. Its samples would replace the stored ones, with no budget left to draw them."""
        earlier = stored_design(study)
        if earlier and study.count_visits("skip").get(""):
            if name := earlier.difference(self._design):
                raise UserError(
                    f"the samples in {study.name} were drawn with another value of {name}. Repeat it, or "
                    "name a new study with -a study=NEW.sqlite: `topiccrawl coverage` pools several"
                )
            self._design = earlier

    @cached_property
    def _sampler(self) -> Sampler:
        arguments = self.arguments
        design = self._design
        design.starts = design.starts or _start_kinds(self.seeds)
        starts = self._address_groups(self.ranges) if self.ranges else _start_pages(design)
        samples = [Sample(name, leads, arguments.random_seed) for name, leads in starts.items()]
        limits = Limits(
            arguments.max_pages,
            arguments.pages_per_sample,
            arguments.pages_per_site,
            arguments.last_level,
            self.settings.getint("REDIRECT_MAX_TIMES") * self.settings.getbool("REDIRECT_ENABLED"),
            lru_cache(maxsize=50_000)(self._in_scope),
        )
        say(opening_line(samples, arguments, self.settings.getfloat("DOWNLOAD_DELAY")))
        return Sampler(self.study, samples, limits, SampleLog(self.study, design))

    def _address_groups(self, ranges: Ranges) -> dict[str, list[Lead]]:
        arguments = self.arguments
        groups: dict[str, list[Lead]] = {}
        for number, address in enumerate(ranges.draw(arguments.addresses, arguments.random_seed)):
            leads = groups.setdefault(f"group {number % arguments.groups + 1}", [])
            leads += (Lead(front_page_at(address, port)) for port in arguments.ports)
        return groups

    def _in_scope(self, site: str) -> bool:
        if not self.arguments.suffix or is_under(site, self.arguments.suffix):
            return True
        address = address_of(site)
        return bool(self.ranges and address and any(address in block for block in self.ranges.networks))

    async def plan(self, wave: Wave) -> bool:
        # With no budget left, earlier failures are not tried again, so the samples stay as they are.
        spent = not self.crew.budget.room
        self.backlog.add(self._sampler.advance(lambda visit: spent or wave.is_done(visit)))
        if self.ranges:
            await self._namer.name_sites(self._sampler.site_pages, address_names(self.study))
        return False

    def begin(self, wave: Wave) -> None:
        self._wave = wave

    def may_redirect(self, task: Task, url: str) -> bool:
        """A redirect that is not followed at once is left to the sampler, which knows the caps."""
        if self.arguments.pages_per_site or (task.depth and not self._in_scope(site_of(url))):
            return False
        return not any(map(self._wave.is_done, self.study.get_pages([page_key(url)]).values()))

    def visited(self, visit: Visit) -> None:
        page = visit.page
        if self.ranges and not page.depth and not page.skip and is_default_page(page):
            page.skip, page.text, page.full_text, page.links = Skip.DEFAULT_PAGE, "", "", []

    def summary(self) -> list[str]:
        return sample_lines(self.study)

    def next_steps(self) -> list[str]:
        return ["topiccrawl coverage STUDY --collection COLLECTION", "topiccrawl export STUDY samples"]


def _start_kinds(seeds: list[Seed]) -> dict[str, str]:
    return {seed.url: str(Kind.of_entry(seed.bare)) for seed in seeds}


def _start_pages(design: Design) -> dict[str, list[Lead]]:
    distinct = {page_key(url): Lead(url, kind) for url, kind in sorted(design.starts.items())}
    return {key: [distinct[key]] for key in sorted(distinct)}
