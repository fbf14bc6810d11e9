"""Which sampled pages and sites matter, by the samples' own links."""

from array import array
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from zlib import crc32

import numpy as np
from scipy import sparse

from topiccrawl.storage import open_stored

from ..measures.rankings import pagerank
from .samples import Pool

Ranking = Literal["pagerank", "indegree"]

_RECENT_URLS = 300_000


@dataclass
class Importance:
    score: np.ndarray
    in_degree: np.ndarray
    #: The numbers of all nodes, the most important first.
    order: np.ndarray
    #: False where there are several nodes and no link to tell them apart.
    is_known: bool


def rank_pool(pool: Pool, ranking: Ranking) -> tuple[Importance, Importance]:
    """The importance of the pages, and of the sites."""
    page_links, site_links = _read_links(pool)
    return _rank(page_links, pool.urls, ranking), _rank(site_links, pool.sites, ranking)


def _read_links(pool: Pool) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Links among the sampled pages, and among their sites. Each counts once, and none leads to its own source."""
    number_of = lru_cache(_RECENT_URLS)(pool.page_number)
    pages, sites = (array("i"), array("i")), (array("i"), array("i"))
    linked_sites: dict[int, set[int | None]] = {}
    for source in pool.studies:
        with open_stored(source) as study:
            for page in study.pages(links=True):
                if page.links and (number := number_of(page.url)) is not None:
                    _add_links(pages, number, {number_of(link.url) for link in page.links})
                    targets = linked_sites.setdefault(pool.page_sites[number], set())
                    targets.update(pool.site_numbers.get(link.site) for link in page.links)
    for site, targets in linked_sites.items():
        _add_links(sites, site, targets)
    return _matrix(pages, len(pool.urls)), _matrix(sites, len(pool.sites))


def _add_links(ends: tuple[array, array], source: int, targets: set) -> None:
    targets -= {None, source}
    ends[0].extend([source] * len(targets))
    ends[1].extend(targets)


def _matrix(ends: tuple[array, array], size: int) -> sparse.csr_array:
    links = sparse.csr_array((np.ones(len(ends[0])), tuple(map(np.asarray, ends))), shape=(size, size))
    links.data[:] = 1  # A link counts once, even if its page is in several studies.
    return links


def _rank(links: sparse.csr_array, names: list[str], ranking: Ranking) -> Importance:
    in_degree = links.sum(axis=0).astype(int)
    score = pagerank(links).round(12) if ranking == "pagerank" else in_degree
    # A checksum breaks ties, so that they favour no site, no level and no part of the alphabet.
    checksums = np.fromiter((crc32(name.encode()) for name in names), dtype=np.int64)
    return Importance(score, in_degree, np.lexsort((checksums, -score)), bool(links.nnz) or len(names) == 1)
