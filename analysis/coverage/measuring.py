"""From samples and a collection to a coverage report."""

import math
import os
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.files.text import FilePath
from topiccrawl.sampling.ranges import address_of
from topiccrawl.text.wording import counted
from topiccrawl.urls.sites import front_page, site_of

from .estimates import estimate, fit_groups
from .holdings import Holdings, look_up
from .importance import Importance, Ranking, rank_pool
from .independence import check_independence
from .report import Coverage, CoverageReport
from .samples import Pool, pool_samples
from .sources import parts_of
from .spellings import at_host

_LEANINGS = {
    "bfs": "Breadth-first samples lean towards well-linked pages. So do most collections, and the coverage of "
    "the whole web is then lower than these figures.",
    "ip": "Random addresses reach one site on each server, and lean towards front pages. They miss the sites that "
    "share an address.",
    "crawl": "A study that has no samples stands in for one. Like a breadth-first sample, it leans towards "
    "well-linked pages, and towards its own topic.",
    "list": "A list of URLs is as fair a sample as the way it was drawn.",
}


def measure_coverage(
    samples: FilePath | Iterable[FilePath],
    collection: FilePath | Iterable[FilePath],
    *,
    top: float = 5,
    ranking: Ranking = "pagerank",
    progress: Callable[[str], None] = lambda _: None,
) -> CoverageReport:
    """How much of the sampled web the collection holds.

    `samples` are studies of the coverage spider, or URL lists. `collection` is any number of studies, URL lists,
    CDX indexes, WARC files and folders. Quantity is the share of the distinct sampled pages that it holds.
    Quality is that share among the `top` percent by `ranking` on the samples' own links.
    """
    if not 0 < top <= 100:
        raise UserError(f"top is a percentage above 0 and up to 100, not {top:g}")
    if ranking not in ("pagerank", "indegree"):
        raise UserError(f"the ranking is pagerank or indegree, not {ranking!r}")
    parts = [part for source in _listed(collection, "collection") for part in parts_of(source)]
    pool = pool_samples(_listed(samples, "sample"))
    shared_starts = check_independence(pool.studies, parts)
    progress(f"Looking up {counted(len(pool.urls), 'sampled page')}.")
    held = look_up(pool, parts, progress)
    page_importance, site_importance = rank_pool(pool, ranking)
    urls, page_sites = _named_urls(pool), np.array(pool.page_sites)
    site_urls = [urls[page] for page in np.unique(page_sites, return_index=True)[1]]
    pages = _coverage(urls, held.pages, page_importance, top, page_sites)
    sites = _coverage(list(map(front_page, site_urls)), held.sites, site_importance, top, None)
    groups = _groups(pool, pages)
    fit = fit_groups(groups.sampled.to_numpy(), groups.covered.to_numpy())
    return CoverageReport(
        pages, sites, groups, fit, ranking, top, held.urls, [*_notes(pool, held), *shared_starts]
    )


def _listed(sources: FilePath | Iterable[FilePath], noun: str) -> list[str]:
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    found = [os.fspath(path) for path in paths]
    if not found:
        raise UserError(f"no {noun} is given")
    return list(dict.fromkeys(found))


def _named_urls(pool: Pool) -> list[str]:
    """The pages' URLs, with the names that the collection's records have given to bare addresses."""
    names = [min(pool.servers.get(str(address_of(site)), ()), default="") for site in pool.sites]
    return [
        at_host(url, names[site]) if names[site] else url
        for url, site in zip(pool.urls, pool.page_sites, strict=True)
    ]


def _coverage(
    urls: list[str], found: set[int], importance: Importance, top: float, clusters: np.ndarray | None
) -> Coverage:
    held = np.isin(np.arange(len(urls)), list(found))
    important = np.zeros(len(urls), dtype=bool)
    quality = None
    if importance.is_known:
        important[importance.order[: math.ceil(len(urls) * top / 100)]] = True
        quality = estimate(held[important], None if clusters is None else clusters[important])
    table = pd.DataFrame(
        {
            "url": urls,
            "site": list(map(site_of, urls)),
            "held": held,
            "important": important,
            "score": importance.score,
            "in_degree": importance.in_degree,
        }
    )
    return Coverage(estimate(held, clusters), quality, table.iloc[importance.order])


def _groups(pool: Pool, pages: Coverage) -> pd.DataFrame:
    held, important = pages.table[["held", "important"]].sort_index().to_numpy().T
    rows = []
    for name, numbers in pool.groups.items():
        sampled = np.fromiter(numbers, dtype=int)
        best = sampled[important[sampled]]
        quality = held[best].mean() if len(best) else math.nan
        rows.append((name, len(sampled), held[sampled].sum(), held[sampled].mean(), quality))
    table = pd.DataFrame(rows, columns=["sample", "sampled", "covered", "quantity", "quality"])
    return table.set_index("sample")


def _notes(pool: Pool, held: Holdings) -> list[str]:
    notes = [text for method, text in _LEANINGS.items() if method in pool.methods]
    clustered = ", with the pages of a site taken together," if len(pool.sites) > 1 else ""
    notes.append(f"The intervals cover chance{clustered} and not such a leaning.")
    notes += [
        f"The crawl of {name} is running or was stopped: finish it for a fair sample."
        for name in pool.unfinished
    ]
    if nameless := sum(not names for names in pool.servers.values()):
        notes.append(f"Sampled addresses with no name, found only if held by number: {nameless:,}.")
    if pool.unreadable:
        notes.append(f"Entries of the samples that are no URL, and are left out: {pool.unreadable:,}.")
    if held.unreadable:
        notes.append(
            f"Entries of the collection that are no URL: {held.unreadable:,}, such as {held.first_unreadable!r}."
        )
    return notes
