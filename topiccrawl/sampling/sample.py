"""One sample: a strict breadth-first walk that takes each level in a seeded random order."""

import heapq
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from topiccrawl.crawl.task import Kind
from topiccrawl.study import Link
from topiccrawl.urls.addresses import page_key

_LEAST_DRAW = 500
_RECENT_URLS = 100_000

#: The links of each of the pages with these keys.
LinksOf = Callable[[list[str]], Iterable[list[Link]]]


class Lead(NamedTuple):
    """A URL that may give the sample a page."""

    url: str
    kind: str = Kind.PAGE
    redirects: int = 0


class Sample:
    """A level can have millions of URLs. Only its first few are held, and more are drawn when they run out."""

    def __init__(self, name: str, starts: Iterable[Lead], random_seed: int) -> None:
        self.name = name
        self.level = 0
        self.leads = deque(starts)
        #: The keys that were taken from `leads`, whatever came of them.
        self.tried: set[str] = set()
        self.size = 0
        #: Its pages that no other sample had reached before.
        self.paid = 0
        self._salt = f"{random_seed} {name} ".encode()
        self._parents: list[str] = []
        self._pages: list[str] = []
        self._level_is_drawn = True
        self._draw_size = 0

    def add_page(self, key: str) -> None:
        self._pages.append(key)
        self.size += 1

    def can_go_on(self, last_level: int | None) -> bool:
        return not self._level_is_done() or (bool(self._pages) and self.level != last_level)

    def _level_is_done(self) -> bool:
        return self._level_is_drawn and not self.leads

    def descend_if_done(self) -> None:
        """Go to the next level. Call this only while no lead is being fetched."""
        if self._level_is_done():
            self.level += 1
            self._parents, self._pages = self._pages, []
            self._level_is_drawn, self._draw_size = False, 0

    def draw(self, wanted: int, links_of: LinksOf, admits: Callable[[str], bool]) -> None:
        """Refill `leads` with the level's next URLs, on the sites that `admits` accepts."""
        if self._level_is_drawn:
            return
        size = self._draw_size = max(_LEAST_DRAW, 2 * wanted, 2 * self._draw_size)
        first: dict[bytes, str] = {}
        last_place = b"\xff" * 9
        for key, url in self._untried(links_of, admits):
            # Cutting a level in the order of its URLs or links would favour some sites and topics.
            place = blake2b(self._salt + key.encode(), digest_size=8).digest()
            if place < last_place:
                first.setdefault(place, url)
                if len(first) > 2 * size:
                    first = dict(heapq.nsmallest(size, first.items()))
                    last_place = max(first)
        self._level_is_drawn = len(first) < size
        # Samples overlap, and can share their strings.
        self.leads.extend(Lead(sys.intern(first[place])) for place in sorted(first)[:size])

    def _untried(self, links_of: LinksOf, admits: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        recent: set[str] = set()  # Most links of a page were on the last pages too.
        for links in links_of(self._parents):
            if len(recent) > _RECENT_URLS:
                recent.clear()
            for link in links:
                if (url := link.url) not in recent:
                    recent.add(url)
                    if admits(link.site) and (key := page_key(url)) not in self.tried:
                        yield key, url
