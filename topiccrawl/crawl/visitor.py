"""One task from the backlog to the study. Its page is downloaded only if no crawl has captured it."""

import asyncio
import time
from collections import Counter
from dataclasses import replace
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from topiccrawl.console import say, without_passwords
from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.crew import WaveEndedError
from topiccrawl.crawl.fetcher import Fetcher
from topiccrawl.crawl.outage import OutageWatch
from topiccrawl.crawl.scrapy_internals import scrape_item
from topiccrawl.crawl.site_selectors import SiteSelectors
from topiccrawl.crawl.task import REVISIT, Kind, Task, Visit, Wave
from topiccrawl.errors import UserError
from topiccrawl.storage.records import Page, timestamp
from topiccrawl.storage.rows import reset_crawl_fields
from topiccrawl.text.wording import counted
from topiccrawl.urls.addresses import host_of, page_key
from topiccrawl.urls.sites import site_of
from topiccrawl.urls.skips import FACT_SKIPS, Skip
from topiccrawl.warc.replay import ReplayMiddleware

_POLL_SECONDS = 0.1
_MOST_STORED_REDIRECTS = 10


class Visitor:
    def __init__(self, crawler: Crawler, crawl: Crawl, answered_before: list[str]) -> None:
        self._crawler = crawler
        self._crawl = crawl
        self._writer = crawl.writer
        self._fetcher = Fetcher(crawler, crawl.arguments, self._may_enter)
        self._outages = OutageWatch(crawler, self._fetcher, answered_before)
        replay = crawler.get_downloader_middleware(ReplayMiddleware)
        self._archive = replay.ahead if replay else None
        if self._archive:
            self._archive.room = lambda: crawl.crew.budget.room
        self._pipeline_error: UserError | None = None
        self._settled = asyncio.Condition()
        self._told: set[str] = set()
        #: This process's new visits by skip; stored pages are under ``""``.
        self.counts: Counter[str] = Counter()
        self.bad_links = 0
        self.begin(Wave(0, 0))
        crawler.signals.connect(self._note_dropped, signals.item_dropped)
        crawler.signals.connect(self._note_pipeline_error, signals.item_error)

    def begin(self, wave: Wave) -> None:
        self._wave = wave
        #: The URLs of the leased tasks that the study is known to lack.
        self._lacking: set[str] = set()
        #: The keys that redirects have claimed in this wave, each with the URL of its task.
        self._claims: dict[str, str] = {}

    def close(self) -> None:
        self._outages.close()

    async def reopen_undrawn(self) -> None:
        """If a browser is at hand, turn the pages that still need one into failures, which are tried again."""
        pages = [] if self._fetcher.renderer.is_off else self._crawl.undrawn_pages()
        if pages and await self._fetcher.renderer.can_draw():
            self._crawl.study.put_visits([replace(page, skip=Skip.UNDRAWN) for page in pages])

    def reopen_outdated(self) -> None:
        """Turn the pages whose site has got other selectors into failures, which are tried again."""
        crawl = self._crawl
        if crawl.arguments.selectors or "selectors" in crawl.remembered.given:
            selectors = SiteSelectors(crawl.arguments.selectors)
            selectors.tell_unknown(page.url for page in crawl.study.pages())
            own = (page for page in crawl.study.pages() if page.crawl == crawl.study.crawl)
            html = (page for page in own if page.type == "html")
            if pages := [page for page in html if page.selected != selectors.stamp(page.url)]:
                say(f"Reading {counted(len(pages), 'page')} again, as their selectors have changed.")
                crawl.study.put_visits([replace(page, skip=Skip.OUTDATED) for page in pages])

    def expect(self, tasks: list[Task]) -> None:
        """Look a batch up in the study with one query, so that most of its tasks need no query of their own."""
        urls = {page_key(task.url): task.url for task in tasks}
        captured = self._crawl.study.captured(list(urls))
        self._lacking.update(url for key, url in urls.items() if key not in captured)

    def announce(self, task: Task) -> None:
        """The task's turn is near, so an archive can have its page ready by then."""
        if self._archive and task.kind != Kind.SITEMAP:
            self._archive.expect(task.url)

    async def visit(self, task: Task) -> list[str]:
        """Store what the task leads to and queue its links. Gives the skip of each page on the way."""
        skips: list[str] = []
        via: list[Page] = []
        step = task
        for _ in range(_MOST_STORED_REDIRECTS):
            if (visit := await self._visit_once(step, via)) is None:
                break
            page = visit.page
            skips += [page.skip, *(hop.skip for hop in visit.redirects if hop not in via)]
            if page.skip == Skip.REDIRECT and self._may_follow(task, target := page.links[0].url):
                via += [*(hop for hop in visit.redirects if hop not in via), page]
                step = task.redirected(target)
                continue
            if task.follows:
                self._crawl.crew.add(self._crawl.follow(visit))
            break
        if self._archive:
            self._archive.forget(task.url)
        return skips

    async def _visit_once(self, task: Task, via: list[Page]) -> Visit | None:
        """The visit that the crawl has made already, or else a new one. None if the budget is spent."""
        is_lacking = task.url in self._lacking or task.role == REVISIT
        self._lacking.discard(task.url)
        key = page_key(task.url)
        own = None if is_lacking else self._crawl.study.get_pages([key], links=True).get(key)
        if own and own.crawl == self._crawl.study.crawl and self._wave.is_done(own):
            await asyncio.sleep(0)  # A long run of stored visits must not shut out Ctrl-C.
            return Visit(task, own)
        is_lacking |= own is not None and own.skip in (Skip.UNDRAWN, Skip.OUTDATED)
        budget = self._crawl.crew.budget
        while not budget.reserve():
            if not budget.room:
                return None
            await self._wait_for_room()
        if self._crawl.refuses(task.url):
            visit = _skipped(task, Skip.IGNORED)
        else:
            visit = (None if is_lacking else self._borrow(task, key)) or await self._download(task)
        await self._settle(await self._record(visit, via))
        return visit

    async def _wait_for_room(self) -> None:
        if not self._crawl.crew.alone:  # Other workers free room too, and they send no word of it.
            await asyncio.sleep(_POLL_SECONDS)
            return
        async with self._settled:
            await self._settled.wait()

    async def _settle(self, skips: list[str]) -> None:
        budget = self._crawl.crew.budget
        budget.settle(skips)
        async with self._settled:
            if budget.room:
                self._settled.notify(budget.room - budget.reserved)
            else:
                self._settled.notify_all()

    def _borrow(self, task: Task, key: str) -> Visit | None:
        """Another crawl's capture, if it says what a download would."""
        stored = self._crawl.study.whole.get_pages([key], text=True, links=True).get(key)
        if stored is None or stored.doubted or (stored.skip and stored.skip not in FACT_SKIPS):
            return None
        if stored.type != "html" and not self._crawl.arguments.documents:
            return None
        # An entry has more addresses to try than the link that led there, and a sitemap is read in its own way.
        if task.kind == Kind.SITEMAP or (task.kind and stored.skip == Skip.NOT_FOUND):
            return None
        self._writer.borrowed[key] = stored
        page = replace(stored, notes=dict(stored.notes), depth=task.depth, relevance=None, relevant=None)
        reset_crawl_fields(page)
        page.why, page.role = list(task.why or ()), task.role
        return Visit(task, page)

    async def _download(self, task: Task) -> Visit:
        started = time.monotonic()
        visit = await self._outages.visit(task, self._fetch)
        if not visit.page.skip:
            self._crawl.paces.note(host_of(task.url), time.monotonic() - started)
        if not self._crawler.engine.running:
            raise asyncio.CancelledError  # A failure during shutdown is not the host's.
        return visit

    async def _fetch(self, task: Task) -> Visit:
        try:
            return await self._fetcher.visit(task)
        except (UserError, WaveEndedError):
            raise
        except Exception as error:  # An error in a user's middleware costs this URL alone.
            kind = type(error).__name__
            detail = without_passwords(f"{kind}: {error}")[:200]
            if kind not in self._told and self._crawler.engine.running:
                self._told.add(kind)
                say(f"Skipped {task.url} after {detail}. Further errors of this kind are only counted.")
            self._crawler.spider.logger.debug("Error at %s", task.url, exc_info=True)  # type: ignore[union-attr]
            return _skipped(task, Skip.ERROR, detail)

    def _may_enter(self, task: Task, url: str, key: str) -> bool:
        """Whether the fetcher goes on to the target of a redirect. One that is captured is left to `visit`."""
        is_wanted = not (self._crawl.refuses(url) or self._crawl.study.captured([key]))
        return is_wanted and self._claim(task, url, key)

    def _may_follow(self, task: Task, url: str) -> bool:
        return (key := page_key(url)) not in self._claims and self._claim(task, url, key)

    def _claim(self, task: Task, url: str, key: str) -> bool:
        # A task that is done again after an outage meets its own earlier claim.
        is_elsewhere = host_of(url) != host_of(task.url)
        if self._crawl.may_redirect(task, url) and self._crawl.crew.claim(key, is_elsewhere):
            self._claims[key] = task.url
        return self._claims.get(key) == task.url

    async def _record(self, visit: Visit, via: list[Page]) -> list[str]:
        """Store a new visit, and give its skips."""
        page, hops = visit.page, visit.redirects
        for record in (page, *hops):
            record.crawl, record.wave = self._crawl.study.crawl, self._wave.number
        visit.redirects = [*via, *hops]
        self._crawl.visited(visit)
        self.bad_links += visit.parsed.bad_links if visit.parsed else 0
        # A tree takes megabytes, and hundreds of visits may be waiting for the pipelines.
        visit.parsed = None
        if page.skip:
            self._writer.add(page)
        else:
            await self._pass_through_pipelines(visit)
        for hop in hops:
            self._writer.add(hop)
        self.counts[page.skip] += 1
        self._writer.flush_if_due()
        visit.response = None
        return [record.skip for record in (page, *hops)]

    async def _pass_through_pipelines(self, visit: Visit) -> None:
        key = visit.page.key
        self._writer.awaited.add(key)
        await scrape_item(self._crawler, visit.page, visit.response)
        if self._pipeline_error:
            raise self._pipeline_error
        if key in self._writer.awaited:  # Every wave would fetch the page again.
            raise UserError(
                "a page did not reach StorePipeline: each item pipeline must return the item or raise DropItem"
            )

    def _note_dropped(self, item: Any) -> None:
        """A page that a pipeline drops is done all the same, or every wave would fetch it again."""
        if isinstance(item, Page):
            item.skip, item.text, item.full_text, item.links = Skip.DROPPED, "", "", []
            self._writer.add(item)

    def _note_pipeline_error(self, failure: Failure) -> None:
        """Scrapy would carry on without the page. Stopping leaves it to the next run."""
        self._pipeline_error = UserError(f"an item pipeline failed: {failure.getErrorMessage()}")


def _skipped(task: Task, skip: Skip, detail: str = "") -> Visit:
    page = Page(page_key(task.url), task.url, site_of(task.url), skip=skip, depth=task.depth, detail=detail)
    page.fetched_at = timestamp()
    return Visit(task, page)
