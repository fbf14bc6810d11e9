"""The user's own queries, put to both studies."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from topiccrawl.search import search

from .sides import Side

BOTH, ALL = "sites read in both", "all members"


class QueryChange(NamedTuple):
    """The pages with a hit and those searched, and likewise the sites, in each study."""

    query: str
    #: Which sites are counted. Among all members, a change may only show that other sites are members now.
    among: str
    old_hits: int
    old_pages: int
    old_sites: int
    old_sites_read: int
    new_hits: int
    new_pages: int
    new_sites: int
    new_sites_read: int


def compare_queries(old: Side, new: Side, queries: Iterable[str]) -> Iterator[QueryChange]:
    for query in dict.fromkeys(queries):
        before, after = (
            {
                side.latest(one.site): (one.hits, one.pages)
                for one in found.sites.values()
                if one.hits is not None
            }
            for side, found in ((old, search(old.study, query)), (new, search(new.study, query)))
        )
        both = before.keys() & after.keys()
        yield QueryChange(
            query, BOTH, *_sums(before[site] for site in both), *_sums(after[site] for site in both)
        )
        yield QueryChange(query, ALL, *_sums(before.values()), *_sums(after.values()))


def _sums(sites: Iterable[tuple[int, int]]) -> tuple[int, int, int, int]:
    hits, pages = list(zip(*sites, strict=True)) or [(), ()]
    return sum(hits), sum(pages), sum(map(bool, hits)), len(hits)
