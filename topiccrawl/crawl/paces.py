"""How fast each host gives its pages, and so how long a number of pages will take."""

import time
from collections.abc import Iterable
from typing import NamedTuple, Self

from scrapy.settings import BaseSettings

from topiccrawl.warc.memento import archive_address, is_offline

#: The newest page has this share in a host's mean time.
_NEWEST_SHARE = 0.3
#: An archive is asked for the nearest capture, and then for that capture.
_REQUESTS_PER_ARCHIVED_PAGE = 2
_PAGES_FOR_A_RATE = 20


class Remainder(NamedTuple):
    """The pages that are still to come from one host."""

    host: str
    pages: float
    crawl_delay: float = 0


class Paces:
    def __init__(self, delay: float, is_one_host: bool = False, obeys_crawl_delay: bool = True) -> None:
        self._delay = delay
        self._is_one_host = is_one_host
        self._obeys_crawl_delay = obeys_crawl_delay
        self._seconds: dict[str, float] = {}
        self._pages = 0
        self._started = time.monotonic(), time.process_time()

    @classmethod
    def of(cls, settings: BaseSettings) -> Self:
        if is_offline(settings):
            return cls(0, obeys_crawl_delay=False)
        return cls(settings.getfloat("DOWNLOAD_DELAY"), is_one_host=bool(archive_address(settings)))

    def note(self, host: str, seconds: float) -> None:
        """A page of `host` took this long, with the wait for its turn."""
        if not self._pages:
            self._started = time.monotonic(), time.process_time()
        self._pages += 1
        mean = self._seconds.get(host, seconds)
        self._seconds[host] = mean + _NEWEST_SHARE * (seconds - mean)

    def seconds_for(self, remainders: Iterable[Remainder]) -> float:
        """Hosts are crawled at once, so the slowest sets the time, unless the processor or an archive is slower."""
        left = list(remainders)
        pages = sum(one.pages for one in left)
        has_rate = self._pages >= _PAGES_FOR_A_RATE
        wall, cpu = time.monotonic() - self._started[0], time.process_time() - self._started[1]
        if self._is_one_host:
            return pages * (wall / self._pages if has_rate else _REQUESTS_PER_ARCHIVED_PAGE * self._delay)
        slowest = max((one.pages * self._pace(one) for one in left), default=0)
        return max(slowest, pages * cpu / self._pages if has_rate else 0)

    def _pace(self, remainder: Remainder) -> float:
        asked_for = remainder.crawl_delay * self._obeys_crawl_delay
        return max(self._delay, asked_for, self._seconds.get(remainder.host, 0))
