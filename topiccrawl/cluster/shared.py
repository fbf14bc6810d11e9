"""What holds over all workers together: `max_pages`, and the pace at each host."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from topiccrawl.cluster.board import Board
from topiccrawl.crawl.crew import WaveEndedError
from topiccrawl.crawl.task import Budget
from topiccrawl.errors import UserError
from topiccrawl.net.pacer import LONGEST_WAIT_SECONDS, HostClock, Pacer
from topiccrawl.pages.exchange import UnansweredError
from topiccrawl.urls.skips import Skip

#: A host may not be asked while its key exists. The value is the worker that is asking, if any, and the Crawl-delay.
_HOST = "topiccrawl:host:"
_POLL_SECONDS = 0.05
_LONGEST_KEY_SECONDS = 3600
_LINGER_SECONDS = 2
# Without a delay between requests, a worker holds a host this long, so that most requests need no call to Redis.
_KEEP_SECONDS = 0.5


class SharedBudget(Budget):
    """Two counters in Redis. A task takes one from each before it is fetched, and gives back what it did not use.

    A worker that finds nothing left ends its wave. If another then gives some back, the next plan hands it out.
    """

    def __init__(self, board: Board, pages: int, failures: int) -> None:
        super().__init__(pages, failures)
        self._board = board
        self._since = time.time()
        self._is_limited = self.has_limit
        self._is_refused = False

    @property
    def is_void(self) -> bool:
        """Whether this worker was frozen for so long that a new plan may have handed its part out again."""
        return self._board.was_silent_since(self._since)

    @property
    def room(self) -> int:
        return self.reserved if self._is_refused else max(1, min(self.pages, self.failures))

    def reserve(self) -> bool:
        if self._is_limited and not self._is_refused and min(self._add(-1, -1)) < 0:
            self._add(1, 1)
            self._is_refused = True
        self.reserved += not self._is_refused
        return not self._is_refused

    def settle(self, skips: Iterable[str]) -> None:
        self.reserved -= 1
        if self._is_limited:
            unused = Budget(1, 1)
            for skip in skips:
                unused.charge(skip)
            self._is_refused &= min(self._add(unused.pages, unused.failures)) <= 0

    def _add(self, pages: int, failures: int) -> tuple[int, int]:
        board = self._board
        if self.is_void:
            raise WaveEndedError
        with board.talking():
            changes = board.server.pipeline().hincrby(board.state, "pages", pages)
            self.pages, self.failures = changes.hincrby(board.state, "failures", failures).execute()
        return self.pages, self.failures


class SharedPacer(Pacer):
    """Gaps are kept as the lifetimes of keys, so the machines' clocks need not agree."""

    _board: Board
    #: How long a request may hold its host; 0 where a host takes several requests at once.
    _hold_seconds: float
    #: The hosts that this worker holds between two requests: since when, and the call that frees each.
    _kept: dict[str, tuple[float, asyncio.TimerHandle]]
    _last_gap_ends = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pacer, settings = super().from_crawler(crawler), crawler.settings
        pacer._board = crawler.spider.crew.board  # type: ignore[union-attr]
        pacer._hold_seconds = (pacer._at_once == 1) * (settings.getfloat("DOWNLOAD_TIMEOUT") + 5)
        pacer._kept = {}
        crawler.signals.connect(pacer._let_keys_expire, signals.spider_closed)
        return pacer

    @asynccontextmanager
    async def turn(self, host: str, crawl_delay: float) -> AsyncIterator[HostClock]:
        async with super().turn(host, crawl_delay) as clock:
            if kept := self._kept.pop(host, None):
                kept[1].cancel()
            else:
                crawl_delay = await self._take(host, crawl_delay)
            taken_at = kept[0] if kept else time.time()
            clock.last_sent = time.time()
            try:
                yield clock
            finally:
                wait = min(clock.wait(max(self.delay, crawl_delay)), _LONGEST_KEY_SECONDS)
                if wait <= 0 and self._hold_seconds and time.time() - taken_at < _KEEP_SECONDS:
                    later = asyncio.get_running_loop().call_later(_POLL_SECONDS, self._free, host, 0, 0)
                    self._kept[host] = taken_at, later
                elif wait > 0 or self._hold_seconds:
                    self._free(host, crawl_delay, wait)

    async def _take(self, host: str, crawl_delay: float) -> float:
        """Wait for the host. Gives its Crawl-delay, which another worker may know before this one does."""
        board, key = self._board, _HOST + host
        while True:
            gap = HostClock(time.time()).wait(max(self.delay, crawl_delay))
            value = f"{board.worker if self._hold_seconds else ''} {crawl_delay}"
            with board.talking():
                if board.server.set(key, value, nx=True, px=_milliseconds(self._hold_seconds + gap)):
                    return crawl_delay
                stored, left = board.server.pipeline().get(key).pttl(key).execute()
                holder, _, known = (stored or b" 0").decode().partition(" ")
                crawl_delay = max(crawl_delay, float(known))
                if holder and not board.is_alive(holder):
                    self._free(host, crawl_delay, gap)
            wait = _POLL_SECONDS if holder else max(left, 0) / 1000
            if wait > max(self.delay, LONGEST_WAIT_SECONDS) + 1:
                raise UnansweredError(Skip.SLOW_DOWN, f"Retry-After of {wait:.0f} s", final=True)
            await asyncio.sleep(wait)

    def _free(self, host: str, crawl_delay: float, wait: float) -> None:
        self._kept.pop(host, None)
        if wait < _LINGER_SECONDS:
            self._last_gap_ends = max(self._last_gap_ends, time.time() + max(wait, 0) + 0.005)
        # A key that could not be changed runs out by itself.
        with suppress(WaveEndedError, UserError), self._board.talking():
            self._board.server.set(_HOST + host, f" {crawl_delay}", px=_milliseconds(wait))

    async def _let_keys_expire(self) -> None:
        for host in list(self._kept):
            self._kept[host][1].cancel()
            self._free(host, 0, 0)
        await asyncio.sleep(self._last_gap_ends - time.time())


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))
