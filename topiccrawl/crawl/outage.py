"""Telling the failures of a site from those of our own network, and waiting out the latter."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable

from scrapy.crawler import Crawler

from topiccrawl.console import say
from topiccrawl.crawl.fetcher import Fetcher
from topiccrawl.crawl.task import Task, Visit
from topiccrawl.errors import OutageError
from topiccrawl.pages.exchange import RequestOptions, UnansweredError, make_request
from topiccrawl.text.wording import duration
from topiccrawl.urls.addresses import host_of, origin_of, redirect_target
from topiccrawl.urls.sites import own_domain
from topiccrawl.urls.skips import Skip

#: With these, no server was reached at all.
NO_ANSWER = frozenset({Skip.UNREACHABLE, Skip.TIMEOUT, Skip.NO_PROXY, Skip.ARCHIVE_DOWN})
_MAY_BE_OURS = NO_ANSWER | {Skip.CERTIFICATE, Skip.SERVER_ERROR, Skip.ROBOTS_DOWN}
_NO_PASSAGE = (407, 502, 503, 504, 511)
_WITNESSES = 5
_QUIET_SECONDS = 0.1
_SECONDS_BETWEEN_ROUNDS = 2


class OutageWatch:
    """A failure, or a redirect to another domain, stands only once some host has answered after it.

    If none does by itself, the hosts that answered last are asked for their robots.txt. If they fail too, or send
    us to the same place, the fault is ours. Every task then waits, and is done again when the network is back.
    """

    def __init__(self, crawler: Crawler, fetcher: Fetcher, answered_before: Iterable[str]) -> None:
        self._crawler = crawler
        self._fetcher = fetcher
        self._patience = crawler.settings.getfloat("OUTAGE_WAIT")
        # Any host that is being crawled answers within this time, and then no extra request is needed.
        self._quiet_seconds = _QUIET_SECONDS + 1.2 * crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._is_replay = bool(crawler.settings["WARC_REPLAY"])
        #: The origins of the hosts that answered most recently. They are asked to test our own network.
        self._witnesses = {host_of(url): origin_of(url) for url in answered_before}
        self._answered = asyncio.Event()
        self._asking: asyncio.Task[None] | None = None
        self._outages = 0
        self._is_down = False
        #: The hosts known to be dead, and the domains known to be no sign-in page. They are not checked again.
        self._proven: set[str] = set()
        self._redirected_to: set[str] = set()

    async def visit(self, task: Task, fetch: Callable[[Task], Awaitable[Visit]]) -> Visit:
        while True:
            if self._is_down:
                await self._next_answer()
            outages = self._outages
            visit = await fetch(task)
            if not (suspect := self._suspect(visit)):
                if visit.response is not None:
                    self._note_answer(visit.page.url)
                return visit
            if suspect not in self._proven and not await self._next_answer():
                for hop in (*visit.redirects, visit.page):
                    hop.doubted = hop.skip == Skip.REDIRECT
                return visit
            if outages == self._outages:
                if suspect not in self._witnesses:
                    self._proven.add(suspect)
                return visit

    def _suspect(self, visit: Visit) -> str:
        """The host that failed, or the other domain that the task was sent to."""
        page = visit.page
        if page.skip == Skip.ARCHIVE_DOWN or (page.skip in _MAY_BE_OURS and not self._is_replay):
            return host_of(page.url)
        if self._is_replay or not (visit.redirects or page.skip == Skip.REDIRECT):
            return ""
        domain = own_domain(host_of(page.links[0].url if page.skip == Skip.REDIRECT else page.url))
        if domain == own_domain(host_of(visit.task.url)):
            return ""
        self._redirected_to.add(domain)
        return f"to {domain}"

    def _note_answer(self, url: str) -> None:
        witnesses, host = self._witnesses, host_of(url)
        witnesses.pop(host, None)
        witnesses[host] = origin_of(url)
        if len(witnesses) > _WITNESSES:
            del witnesses[next(iter(witnesses))]
        if self._is_down:
            self._is_down = False
            self._outages += 1
            self._proven.clear()
            self._fetcher.forget_failures()
            say("The network is back, and the crawl goes on.")
        self._answered.set()
        self._answered = asyncio.Event()

    async def _next_answer(self) -> bool:
        """Wait until a host answers. False if there is none that could be asked."""
        answered = asyncio.ensure_future(self._answered.wait())
        event = self._answered
        try:
            await asyncio.wait([answered], timeout=self._quiet_seconds)
            while not event.is_set() and self._witnesses:
                if self._asking is None or self._asking.done():
                    self._asking = asyncio.create_task(self._ask_witnesses(self._answered))
                asking = self._asking
                await asyncio.wait([answered, asking], return_when=asyncio.FIRST_COMPLETED)
                if asking.done():
                    asking.result()
        finally:
            answered.cancel()
        return event.is_set()

    async def _ask_witnesses(self, answered: asyncio.Event) -> None:
        deadline = time.monotonic() + self._patience
        while True:
            for origin in reversed(list(self._witnesses.values())):
                cause = await self._failure_at(f"{origin}/robots.txt")
                if not cause:
                    self._note_answer(f"{origin}/")
                if answered.is_set():
                    return
            if time.monotonic() > deadline:
                raise OutageError(
                    f"hosts that answered before have failed for {duration(self._patience)} ({cause})"
                )
            if not self._is_down:
                self._is_down = True
                say(
                    f"Hosts that answered before fail too ({cause}). Waiting up to {duration(self._patience)}."
                )
            await asyncio.sleep(min(_SECONDS_BETWEEN_ROUNDS, self._patience / 4))
            self._fetcher.forget_failures()

    async def _failure_at(self, url: str) -> str:
        try:
            response = await self._crawler.engine.download_async(
                make_request(url, RequestOptions(cut_at=1000))
            )
        except UnansweredError as error:
            return str(error) if error.skip in _MAY_BE_OURS else ""
        except Exception:  # A user's middleware has refused the request, which says nothing of the network.
            return ""
        target = redirect_target(response.headers.get("Location"), url)
        domain = own_domain(host_of(target)) if target else ""
        if domain in self._redirected_to and domain != own_domain(host_of(url)):
            return f"all redirect to {domain}, as behind a sign-in page"
        return f"HTTP {response.status}" if response.status in _NO_PASSAGE else ""

    def close(self) -> None:
        if self._asking:
            self._asking.cancel()
