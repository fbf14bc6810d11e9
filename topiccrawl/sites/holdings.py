"""What a site is made of, and which sites may be one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from topiccrawl.sites.redirects import next_url
from topiccrawl.sites.tally import stored_keys
from topiccrawl.storage import Site, Skip, StoredStudy
from topiccrawl.storage.store import VISITS
from topiccrawl.storage.stored_study import index_of
from topiccrawl.text.wording import counted
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.scope import SiteIndex

#: Two sites are compared by this many of their first pages.
_PAGES_COMPARED = 5
#: Shorter texts, and those that more sites than this have, are a theme's or a host's and not a site's own.
_LEAST_CHARACTERS, _MOST_SITES = 200, 4


class Proposal(NamedTuple):
    site: str
    into: str
    reason: str


def hosts_of(study: StoredStudy, member: Site) -> Counter[str]:
    """How many of a member's pages are on each host that has rolled up into it."""
    view, names = study.shown, {name.partition("/")[0] for name in member.names}
    keys = stored_keys(view, member.site) if member.is_member else None
    visits = view.store.get(VISITS, {"crawl": view.crawl}, keys or [], ["site", "skip"])
    return Counter(
        one["site"] for one in visits if not one["skip"] and one["site"].partition("/")[0] not in names
    )


def folders_of(study: StoredStudy, member: Site) -> Counter[str]:
    """How many of a member's pages are in each of its top folders."""
    keys = stored_keys(study.shown, member.site) if member.is_member else None
    paths = (key.removeprefix(f"{member.site}/") for key in keys or () if key.startswith(f"{member.site}/"))
    return Counter(
        f"{member.site}/{path.partition('/')[0]}/" for path in paths if "/" in path.partition("?")[0]
    )


def proposed_merges(study: StoredStudy, sites: Mapping[str, Site]) -> list[Proposal]:
    """Pairs of `sites` with a member among them, where one leads to the other or both serve the same pages."""
    view, index = study.shown, index_of(sites.values())
    proposals: dict[frozenset[str], Proposal] = {}
    for site, into, reason in (*_redirecting(view, index), *_mirrored(view, sites.values())):
        if sites[site].is_member or sites[into].is_member:
            # A merge keeps the verdict of the site that stays, so that is a member, and if possible one with pages.
            if _rank(sites[site]) < _rank(sites[into]):
                site, into = into, site
            proposals.setdefault(frozenset((site, into)), Proposal(site, into, reason))
    return sorted(proposals.values())


def _rank(site: Site) -> tuple[bool, bool, bool]:
    return not site.is_member, not site.pages, site.status != "seed"


def _redirecting(view: StoredStudy, index: SiteIndex) -> Iterator[Proposal]:
    """The sites with more pages that lead to one other site than pages of their own."""
    led: Counter[tuple[str, str]] = Counter()
    for visit in view.visits(skip=Skip.REDIRECT, links=True):
        source, target = index.owner(visit.url), index.owner(url) if (url := next_url(visit)) else None
        if source and target and source != target:
            led[source, target] += 1
    sources = {source for source, _ in led}
    pages = Counter(
        index.owner(page.url)
        for host in view.count_visits("site", skip="")
        if sources.intersection([index.host_owner(host), *index.folder_owners(host)])
        for page in view.pages(host)
    )
    for (source, target), count in led.items():
        if count > pages[source]:
            yield Proposal(
                source, target, f"{counted(count, 'page')} of {source} lead{'s' * (count == 1)} to {target}"
            )


def _mirrored(view: StoredStudy, sites: Iterable[Site]) -> Iterator[Proposal]:
    """The sites that have most of their first pages' texts in common."""
    texts: dict[str, set[int]] = {}
    holders = defaultdict(list)
    for site in sorted(sites, key=lambda site: (-site.pages, len(site.site))):
        keys = (site.pages and stored_keys(view, site.site)) or ([page_key(site.url)] if site.title else [])
        pages = view.get_pages(keys[:_PAGES_COMPARED], text=True).values()
        texts[site.site] = {hash(page.text) for page in pages if len(page.text) >= _LEAST_CHARACTERS}
        for text in texts[site.site]:
            holders[text].append(site.site)
    shared = Counter(
        (other, some[0]) for some in holders.values() if len(some) <= _MOST_SITES for other in some[1:]
    )
    for (name, into), count in shared.items():
        if 2 * count > min(len(texts[name]), len(texts[into])):
            yield Proposal(name, into, f"they serve the same text on {count} of their first pages")
