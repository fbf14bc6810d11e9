"""The spider that joins a crawl to Scrapy: it reads the arguments, opens the study and starts the run."""

import time
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from hashlib import blake2b
from typing import Any, ClassVar, Self

import scrapy
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from topiccrawl.console import say, without_passwords
from topiccrawl.crawl.arguments import CrawlArguments, Remembered
from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.crew import Crew
from topiccrawl.crawl.paces import Paces
from topiccrawl.crawl.run import Run
from topiccrawl.errors import NoStudyError, UserError
from topiccrawl.shell import quoted
from topiccrawl.sites import registry
from topiccrawl.sites.hyphe_decisions import import_decisions
from topiccrawl.storage import StoredStudy, default_study, open_stored
from topiccrawl.storage.crawls import CrawlRecord
from topiccrawl.storage.rows import from_json, to_json
from topiccrawl.storage.without_text import lacks_text
from topiccrawl.storage.workers import Presence, Worker
from topiccrawl.storage.writer import PageWriter
from topiccrawl.urls.patterns import UrlPatterns
from topiccrawl.warc.replay import refuse_other_date

# The fetcher does these jobs for a study's pages; other spiders in the project keep Scrapy's.
_REPLACED_MIDDLEWARES = (
    *("RetryMiddleware", "RedirectMiddleware", "MetaRefreshMiddleware", "OffsiteMiddleware"),
    "PlainSpiderMiddleware",
)
#: The settings of the parts of Scrapy that a study's crawl does not use, by the start of their names.
_UNUSED_SETTINGS = tuple(
    """SCHEDULER DUPEFILTER JOBDIR SPIDER_MIDDLEWARES DEPTH_PRIORITY HTTPERROR_ REFER METAREFRESH_ RETRY_EXCEPTIONS
    DNSCACHE_ DNS_ TWISTED_DNS_ ROBOTSTXT_PARSER COMPRESSION_""".split()
)
#: When one of these changes, the URLs that the crawl refused are decided again.
_REFUSAL_SETTINGS = (
    *("CONTACT", "USER_AGENT", "ROBOTSTXT_OBEY", "ROBOTSTXT_USER_AGENT"),
    *("DOWNLOAD_MAXSIZE", "URLLENGTH_LIMIT", "DEPTH_LIMIT", "PRIVATE_NETWORKS"),
)


class StudySpider(Crawl, scrapy.Spider):
    """Adds pages to a study. A subclass needs a `name` and a `plan`; `base.py` has the other hooks."""

    arguments_model: ClassVar[type[CrawlArguments]] = CrawlArguments

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        base = settings["DOWNLOADER_MIDDLEWARES_BASE"]
        kept = {path: order for path, order in base.items() if not path.endswith(_REPLACED_MIDDLEWARES)}
        settings.set("DOWNLOADER_MIDDLEWARES_BASE", kept, priority="spider")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler)
        _refuse_unused_settings(crawler.settings, cls.name)
        spider.after_crawl, spider.paces = [], Paces.of(crawler.settings)
        spider._open(cls.arguments_model.as_given(kwargs))
        return spider

    async def start(self) -> AsyncIterator[Any]:
        await self._run.perform()
        return
        yield  # Scrapy wants a generator, but requests and items are handed to it as they arise.

    def closed(self, reason: str) -> None:
        self._run.close(reason)

    def name_crawl(self, study: StoredStudy | None, given: Mapping[str, Any]) -> str:
        """The crawl that this run belongs to. Its runs share their arguments, seeds and `max_pages`."""
        return self.name

    def refuses(self, url: str) -> bool:
        return bool(self._ignored) and url in self._ignored

    @property
    def needs_seeds(self) -> bool:
        return True

    @property
    def whole_domains(self) -> bool:
        """Whether each seed stands for its institution's whole domain."""
        return False

    def prepare(self, earlier: StoredStudy | None) -> None:
        """Check and load what the arguments name, before anything is written. Raise `UserError` to refuse.

        `earlier` is the crawl's view of the study, if the study exists.
        """

    def _open(self, given: dict[str, Any]) -> None:
        """Nothing is written until the arguments and seeds have proved usable and no other crawl is running."""
        location = given.get("study") or self.settings["STUDY"] or default_study()
        study = None
        with suppress(NoStudyError):
            study = open_stored(location)
        if study and lacks_text(study):
            raise UserError(
                f"{study.name} is a copy without page text, so it cannot be crawled on. "
                f"To repeat its crawls: topiccrawl refresh {quoted(study.name)} --study NEW.sqlite"
            )
        if study:
            refuse_other_date(study, self.settings)
        name = self.name_crawl(study, given)
        record = (study.crawls().get(name) if study else None) or CrawlRecord()
        self.remembered = Remembered(self.arguments_model, record.arguments if record.spider else None, given)
        self.arguments = self.remembered.parse()
        self._ignored = UrlPatterns.parse(self.arguments.ignore)
        self.prepare(study.of(name) if study else None)

        if self.arguments.seeds is not None:
            self.seeds = registry.usable_seeds(self.arguments.seeds, self.whole_domains)
            if study and not given.get("study"):
                registry.refuse_other_seeds(study, self.seeds)
        elif self.needs_seeds and study is None:
            raise UserError(f"{registry.NO_SEEDS} (there is no study at {without_passwords(location)})")
        else:
            self.seeds = registry.seeds_to_inherit(study.of(name)) if study and self.needs_seeds else []
        self.study = (study or open_stored(location, create=True)).of(name)
        self.writer = PageWriter(self.study)
        shares = bool(self.settings["REDIS_URL"])
        self.crew = load_object(self.settings["REDIS_CREW"])(self.crawler, self) if shares else Crew()
        job = {"spider": self.name, **self.arguments.model_dump(mode="json", exclude={"seeds", "study"})}
        presence = Presence(self.study, Worker(name, from_json(without_passwords(to_json(job))), shares))
        presence.enter()

        registry.add_seeds(self.study, self.seeds)
        self._remember(record)
        self._run = Run(self.crawler, self, record, presence)
        if self.arguments.seeds is not None:
            registry.print_scopes(self.seeds)
            for line in import_decisions(self.study, self.arguments.seeds):
                say(line)
        for line in self.remembered.lines():
            say(line)

    def _remember(self, record: CrawlRecord) -> None:
        record.spider, record.last_run, record.finished = self.name, time.time(), False
        record.failure, record.is_outage = "", False
        record.arguments = self.remembered.to_keep()
        causes = [str(self.settings[name]) for name in _REFUSAL_SETTINGS]
        causes += [str(record.arguments.get(name)) for name in self.arguments_model.decide_skips]
        causes += sorted({host for seed in registry.stored_seeds(self.study) for host in seed.hosts()})
        refusals = blake2b(to_json(causes).encode(), digest_size=8).hexdigest()
        if refusals != record.refusals:
            record.refusals = refusals
            record.refusals_since = self.study.documents("meta").get("last-wave", 0) + 1
        self.study.documents("crawls").put({self.study.crawl: asdict(record)})


def _refuse_unused_settings(settings: BaseSettings, spider: str) -> None:
    for name in settings:
        if isinstance(name, str) and name.startswith(_UNUSED_SETTINGS) and settings.getpriority(name):
            value = dict(settings[name]) if isinstance(settings[name], BaseSettings) else settings[name]
            if value != getattr(default_settings, name, None):
                raise UserError(
                    f"the spider {spider} cannot honour the setting {name}, as it does not use that part of Scrapy. "
                    "Leave it out, or move it to the custom_settings of the plain spider that needs it"
                )
