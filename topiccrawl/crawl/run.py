"""One run of a crawl, wave by wave: plan from the study, fetch, and plan again until nothing is left."""

from dataclasses import asdict

from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES

from topiccrawl.console import say, show_status, without_passwords
from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.hosts import HostQueues
from topiccrawl.crawl.summary import Summary, check_seeds_answered
from topiccrawl.crawl.task import Wave
from topiccrawl.crawl.visitor import Visitor
from topiccrawl.errors import ERROR_PREFIX, OUTAGE_STATUS, OutageError, UserError
from topiccrawl.net import extension
from topiccrawl.net.guard import AddressGuard
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage.crawls import CrawlRecord, RunRecord
from topiccrawl.storage.workers import Presence, Worker
from topiccrawl.warc.memento import is_offline

#: The command reads its exit status from this entry of the crawler's stats.
EXIT_STATUS = "topiccrawl/exit_status"
#: While this entry is true, nothing is unwritten, so the process can be ended at once.
IS_JUDGING = "topiccrawl/is_judging"
# A run records these when they are given. They shape what it saw, and hold no secret.
_RECORDED_SETTINGS = (
    "WARC_REPLAY",
    "REPLAY_DATE",
    "REPLAY_MARGIN_DAYS",
    "ROBOTSTXT_OBEY",
    "DOWNLOAD_DELAY",
    "DEPTH_LIMIT",
)


class Run:
    def __init__(self, crawler: Crawler, crawl: Crawl, record: CrawlRecord, presence: Presence) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._crawl = crawl
        self._record = record
        self._presence = presence
        given = {
            n: settings[n]
            for n in _RECORDED_SETTINGS
            if (settings.getpriority(n) or 0) > SETTINGS_PRIORITIES["project"]
        }
        arguments = crawl.arguments.model_dump(mode="json")
        self._history = RunRecord(
            crawl.study.documents("runs"), record.spider, crawl.study.crawl, arguments, given
        )
        self._wave = Wave(0, 0)
        self._summary: Summary | None = None
        self._ending: str | None = None
        self._error: UserError | None = None

    async def perform(self) -> None:
        crawl = self._crawl
        try:
            self._history.start()
            self._set_up()
            await crawl.crew.run(self._plan_next, self._fetch)
            self._ending = self._why_it_ended()
            check_seeds_answered(crawl)
            crawl.conclude()
        except UserError as error:
            self._error = error
            raise CloseSpider("failed", error=True) from None
        except Exception:
            self._crawler.spider.logger.exception("The crawl stopped on an unexpected error")  # type: ignore[union-attr]
            self._error = UserError("the crawl stopped on the unexpected error above")
            raise CloseSpider("failed", error=True) from None

    def _set_up(self) -> None:
        crawl, settings = self._crawl, self._crawler.settings
        guard = extension(self._crawler, AddressGuard)
        for host in (host for seed in stored_seeds(crawl.study) for host in seed.hosts()):
            guard.allow_seed(host)
        answered = [site.url for site in crawl.study.whole.sites(status="seed") if site.pages]
        self._hosts = HostQueues(
            crawl,
            Visitor(self._crawler, crawl, answered[:5]),
            self._tick,
            slots=settings.getint("CONCURRENT_REQUESTS") or 1000,
            slots_per_host=settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            polls=not (is_offline(settings) and crawl.crew.alone),
        )
        self._summary = Summary(crawl, self._hosts, settings.getbool("SUGGEST_COMMANDS"))
        self._presence.keep_up(self._fill_in)

    async def _plan_next(self, last: Wave | None) -> Wave | None:
        crawl, meta = self._crawl, self._crawl.study.documents("meta")
        number = meta.get("last-wave", 0) + 1
        meta.put({"last-wave": number})
        wave = self._wave = Wave(number, last.first if last else number, self._record.refusals_since)
        self._crawler.stats.set_value(IS_JUDGING, True)
        if last is None:
            await self._hosts.visitor.reopen_undrawn()
            self._hosts.visitor.reopen_outdated()
        crawl.backlog.reset()
        crawl.crew.budget = crawl.budget_left(wave)
        has_more = await crawl.plan(wave)
        if crawl.crew.budget.room and (has_more or not crawl.backlog.is_drained()):
            return wave
        crawl.finish(wave)
        for step in crawl.after_crawl:
            step()
        self._record.finished = True
        crawl.study.documents("crawls").put({crawl.study.crawl: asdict(self._record)})
        return None

    async def _fetch(self, wave: Wave) -> None:
        self._wave = wave
        self._crawl.begin(wave)
        self._hosts.visitor.begin(wave)
        self._crawler.stats.set_value(IS_JUDGING, False)
        try:
            await self._hosts.drain()
        finally:
            show_status("")
        self._crawl.writer.flush()

    def _tick(self) -> None:
        assert self._summary
        self._crawl.writer.flush_if_due()
        self._summary.show_progress()

    def _fill_in(self, worker: Worker) -> None:
        worker.pages, worker.busy_hosts = self._hosts.visitor.counts[""], self._hosts.busy_hosts
        worker.queued = self._crawl.backlog.queued() + self._hosts.held
        worker.progress = self._summary.progress if self._summary else ""

    def _why_it_ended(self) -> str:
        budget = self._crawl.budget_left(self._wave)
        if budget.room:
            return "no links are left to follow within the budgets"
        limit = f"max_pages={self._crawl.arguments.max_pages}"
        return (
            f"{limit} is reached"
            if budget.pages <= 0
            else f"the cap on failed requests for {limit} is reached"
        )

    def _outcome(self) -> str:
        if self._error:
            return "outage" if isinstance(self._error, OutageError) else "failed"
        return "finished" if self._ending else "interrupted"

    def close(self, reason: str) -> None:
        """Keep what was fetched, however the run ended, and tell the user where things stand."""
        crawl, error = self._crawl, self._error
        is_outage = isinstance(error, OutageError)
        try:
            crawl.writer.flush()
            self._history.end(self._outcome())
            if error:
                self._record.failure, self._record.is_outage = without_passwords(str(error)), is_outage
                crawl.study.documents("crawls").put({crawl.study.crawl: asdict(self._record)})
            if self._summary:
                self._hosts.visitor.close()
                for line in [] if error else self._summary.closing_lines(self._ending, reason):
                    say(line)
            if self._summary and not self._ending and (is_outage or not error) and crawl.crew.alone:
                self._crawler.stats.set_value(IS_JUDGING, True)
                crawl.stopped(self._wave)
        except UserError as late_error:
            error = error or late_error
        finally:
            self._crawler.stats.set_value(IS_JUDGING, False)
            self._presence.leave()
            crawl.crew.close()
            crawl.study.close()
        if error:
            self._crawler.stats.set_value(EXIT_STATUS, OUTAGE_STATUS if is_outage else 1)
            advice = ". Nothing is lost: check the network and the addresses, and run the same command again"
            say(f"{ERROR_PREFIX}{error}{advice if is_outage else ''}")
