"""Politeness: the gap between two requests to one host, and how often a failed one is repeated."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from topiccrawl.pages.exchange import LONGEST_WAIT_SECONDS, UnansweredError
from topiccrawl.urls.skips import PASSING_SKIPS, Skip

# Requests take varying times to arrive, and the host should still see the whole gap.
_MARGIN_SECONDS = 0.04
_HOSTS_BEFORE_PRUNING = 20_000
# A timeout is slow to find out, so it uses up several tries at once.
_TRIES_USED = {Skip.TIMEOUT: 3}
# These answers come from our own network, and say nothing about the host.
_NETWORK_REFUSALS = {407: "the proxy asks for a password", 511: "the network asks for a sign-in"}


@dataclass(slots=True)
class HostClock:
    """Times are seconds since the epoch."""

    last_sent: float = 0.0
    #: The end of the pause that a Retry-After header asked for.
    not_before: float = 0.0

    def wait(self, delay: float) -> float:
        """The seconds until the next request may be sent."""
        after_gap = self.last_sent + delay + min(_MARGIN_SECONDS, delay / 10)
        return max(after_gap, self.not_before) - time.time()


class Pacer:
    """Times requests as they are really sent, and treats both `www.` forms as one host. Scrapy's slots do neither."""

    def __init__(self, delay: float, at_once: int = 1) -> None:
        self.delay = delay
        self._at_once = at_once
        self._hosts: dict[str, tuple[HostClock, asyncio.Semaphore]] = {}
        self._prune_at = _HOSTS_BEFORE_PRUNING

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        return cls(settings.getfloat("DOWNLOAD_DELAY"), settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))

    @asynccontextmanager
    async def turn(self, host: str, crawl_delay: float) -> AsyncIterator[HostClock]:
        """Wait until `host` may be asked. The caller notes on the clock when it really sent."""
        clock, slots = self._hosts.get(host) or self._add(host)
        async with slots:
            delay = max(self.delay, crawl_delay)
            while (wait := clock.wait(delay)) > 0:
                if clock.not_before - time.time() > LONGEST_WAIT_SECONDS:
                    raise UnansweredError(Skip.SLOW_DOWN, f"Retry-After of {wait:.0f} s", final=True)
                await asyncio.sleep(wait)
            clock.last_sent = time.time()
            yield clock

    def _add(self, host: str) -> tuple[HostClock, asyncio.Semaphore]:
        if len(self._hosts) > self._prune_at:
            long_ago = -2 * LONGEST_WAIT_SECONDS
            self._hosts = {
                name: kept for name, kept in self._hosts.items() if kept[0].wait(self.delay) > long_ago
            }
            self._prune_at = len(self._hosts) + _HOSTS_BEFORE_PRUNING
        return self._hosts.setdefault(host, (HostClock(), asyncio.Semaphore(self._at_once)))


class Retries:
    """How many tries a URL gets, and which failures use them up."""

    def __init__(self, settings: BaseSettings) -> None:
        self.tries = 1 + settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
        self._codes = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}

    def tries_used(self, error: UnansweredError) -> int:
        if error.final or error.skip not in PASSING_SKIPS:
            return self.tries
        return _TRIES_USED.get(error.skip, 1)

    def failure_of(self, status: int) -> UnansweredError | None:
        """The temporary failure that an HTTP status stands for, if any."""
        if status in _NETWORK_REFUSALS:
            return UnansweredError(
                Skip.UNREACHABLE, f"HTTP {status}: {_NETWORK_REFUSALS[status]}", final=True
            )
        if status < 500 and status != 429 and status not in self._codes:
            return None
        skip = Skip.SLOW_DOWN if status == 429 else Skip.SERVER_ERROR
        return UnansweredError(skip, f"HTTP {status}", final=status not in self._codes, status=status)
