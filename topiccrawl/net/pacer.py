"""Politeness: the gap between two requests to one host."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Self

from scrapy.crawler import Crawler

from topiccrawl.net.requests import UnansweredError
from topiccrawl.study.records import Skip

#: A host that asks for a longer Crawl-delay or Retry-After is left alone instead of waited for.
LONGEST_WAIT_SECONDS = 120
# Requests take varying times to arrive, and the host should still see the whole gap.
_MARGIN_SECONDS = 0.04
_HOSTS_BEFORE_PRUNING = 20_000


@dataclass(slots=True)
class HostClock:
    """Times are seconds since the epoch."""

    last_sent: float = 0.0
    #: From a Retry-After header.
    not_before: float = 0.0

    def wait(self, delay: float) -> float:
        after_gap = self.last_sent + delay + min(_MARGIN_SECONDS, delay / 10)
        return max(after_gap, self.not_before) - time.time()


class Pacer:
    """Scrapy's download slots limit how many requests a host has at once. This times them as really sent."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self._clocks: dict[str, HostClock] = {}
        self._prune_at = _HOSTS_BEFORE_PRUNING

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings.getfloat("DOWNLOAD_DELAY"))

    @asynccontextmanager
    async def turn(self, host: str, crawl_delay: float) -> AsyncIterator[HostClock]:
        """Wait until `host` may be asked. The caller notes on the clock when it really sent."""
        async with self.clock_of(host) as clock:
            delay = max(self.delay, crawl_delay)
            while (wait := clock.wait(delay)) > 0:
                if clock.not_before - time.time() > LONGEST_WAIT_SECONDS:
                    raise UnansweredError(Skip.SLOW_DOWN, f"Retry-After of {wait:.0f} s", final=True)
                await asyncio.sleep(wait)
            clock.last_sent = time.time()
            yield clock

    @asynccontextmanager
    async def clock_of(self, host: str) -> AsyncIterator[HostClock]:
        if len(self._clocks) > self._prune_at:
            long_ago = -2 * LONGEST_WAIT_SECONDS
            self._clocks = {name: c for name, c in self._clocks.items() if c.wait(self.delay) > long_ago}
            self._prune_at = len(self._clocks) + _HOSTS_BEFORE_PRUNING
        yield self._clocks.setdefault(host, HostClock())
