"""One sample: a strict breadth-first walk that takes each level in a seeded random order."""

import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple

from topiccrawl.crawl.task import Kind
from topiccrawl.storage import Link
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
    """One walk's state. A level can have millions of URLs, so only a few are held, and more are drawn as needed."""

    def __init__(self, name: str, starts: Iterable[Lead], random_seed: int) -> None:
        self.name = name
        self.level = 0
        self.leads = deque(starts)
        #: The keys that were taken from `leads`, whatever came of them.
        self.tried: set[str] = set()
        self.size = 0
        #: How many of its pages no other sample had reached before. Only these count against its share of the budget.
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

    @property
    def needs_draw(self) -> bool:
        return not (self.leads or self._level_is_drawn)


class _Draw:
    """Finds the first untried URLs in a sample's order of its level, and gives them to it as leads."""

    def __init__(self, sample: Sample, wanted: int) -> None:
        self._sample = sample
        self._size = sample._draw_size = max(_LEAST_DRAW, 2 * wanted, 2 * sample._draw_size)
        self._first: dict[bytes, str] = {}
        self._last_place = b"\xff" * 9

    def offer(self, key: str, url: str) -> None:
        # Cutting a level in the order of its URLs or links would favour some sites and topics.
        place = blake2b(self._sample._salt + key.encode(), digest_size=8).digest()
        if place < self._last_place and key not in self._sample.tried:
            self._first.setdefault(place, url)
            if len(self._first) > 2 * self._size:
                self._first = {kept: self._first[kept] for kept in self._places()}
                self._last_place = max(self._first)

    def _places(self) -> list[bytes]:
        return sorted(self._first)[: self._size]

    def finish(self) -> None:
        self._sample._level_is_drawn = len(self._first) < self._size
        # Samples overlap, so interning their URLs saves memory.
        self._sample.leads.extend(Lead(sys.intern(self._first[place])) for place in self._places())


def draw_leads(wanted: Mapping[Sample, int], links_of: LinksOf, admits: Callable[[str], bool]) -> None:
    """Refill the samples that have run out of leads with their levels' next URLs, on sites that `admits` accepts.

    Deep samples share most pages of the level above, so they draw together, and each page is read once.
    """
    samples = [sample for sample in wanted if sample.needs_draw]
    draws = [_Draw(sample, wanted[sample]) for sample in samples]
    # A set of draws is kept as an integer, with one bit for each draw.
    readers: defaultdict[str, int] = defaultdict(int)
    for number, sample in enumerate(samples):
        for key in sample._parents:
            readers[key] |= 1 << number
    parents = sorted(readers)
    # Pages repeat most of their links, so this notes the draws that each recent URL was offered to.
    offered: dict[str, int] = {}
    for parent, links in zip(parents, links_of(parents), strict=True):
        if len(offered) > _RECENT_URLS:
            offered.clear()
        reading = readers[parent]
        for link in links:
            if new := reading & ~(before := offered.get(url := link.url, 0)):
                offered[url] = before | new
                if admits(link.site):
                    key = page_key(url)
                    while new:
                        draws[number := new.bit_length() - 1].offer(key, url)
                        new ^= 1 << number
    for draw in draws:
        draw.finish()
