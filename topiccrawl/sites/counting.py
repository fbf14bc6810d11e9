"""Adding up the visits of one site to its tally."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import msgspec

from topiccrawl.sites.tally import LinksToSite, Outlink, Tally, hosts_by_member, link_strength
from topiccrawl.storage import Page, Site, StoredStudy
from topiccrawl.text.wording import commonest
from topiccrawl.urls.addresses import page_key, without_index_page
from topiccrawl.urls.links import Link
from topiccrawl.urls.redirectors import is_short_link
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import front_page, site_host, site_of
from topiccrawl.urls.skips import PASSING_SKIPS, Skip

#: At most this many of a member's short links are resolved, since all their requests go to a few hosts.
MAX_SHORT_LINKS = 200

_BLOCKED = {
    Skip.ROBOTS,
    Skip.ROBOTS_DOWN,
    Skip.REFUSED,
    Skip.PRIVATE,
    Skip.SLOW_DOWN,
    Skip.CHALLENGE,
    Skip.COOKIE_WALL,
}
_FEW_MEMBERS = 5
#: A site is partial when more than this share of the requests to its live hosts failed for passing reasons,
#: or gave pages that could not be drawn.
_PARTIAL_SHARE = 0.1
#: With this many pages that needed no scripts, a site has been read in part, whatever its other pages need.
_PAGES_OF_A_READ_SITE = 5


class TallyCounter:
    """Adds up the visits of the site `member`."""

    def __init__(self, member: Site, counting: str) -> None:
        self._tally = Tally(member.site, counting)
        self._front = page_key(member.url) if member.url else ""
        self._outlinks: dict[str, Outlink] = {}
        self._originals: dict[object, int] = {}
        self._skips: Counter[str] = Counter()
        self._failures_by_host: Counter[str] = Counter()
        self._live_hosts: set[str] = set()
        self._title_rank = (True, True, float("inf"), 0, "")
        #: The first page's URL, whether any page has a link, and how many are documents.
        self.first_url = ""
        self.has_links = False
        self.documents = 0
        self._scripted = 0
        self._front_is_scripted = False

    @property
    def pages(self) -> int:
        return self._tally.pages

    @property
    def is_script_only(self) -> bool:
        """Whether its front page, or most of its pages, need scripts that could not draw them."""
        return self._front_is_scripted or 2 * self._scripted > self.pages

    def add(self, visit: Page, outside: Sequence[Link]) -> list[Link]:
        """Count one visit, with its text. `outside` are its links to other sites. Returns those that are new."""
        tally = self._tally
        if visit.skip:
            self._skips[visit.skip] += 1
            self._failures_by_host[visit.site] += visit.skip in PASSING_SKIPS
        else:
            self._add_page(visit)
        if visit.skip not in ("", Skip.REDIRECT) or visit.relevant is False:
            return list(outside)
        new = []
        source = self._original_of(visit, outside)
        is_copy = source < len(tally.keys)
        tally.keys.append(visit.key)
        tally.size += not (visit.skip or is_copy)
        for link in outside:
            if (known := self._outlinks.get(link.url)) is None:
                site, place, rel = sys.intern(link.site), sys.intern(str(link.place)), sys.intern(link.rel)
                self._outlinks[link.url] = Outlink(link.url, site, [source], link.anchor, place, rel)
                new.append(link)
                continue
            if not (is_copy and source in known.sources):
                known.sources.append(source)
            if link.place != known.place or link.rel != known.rel or not known.anchor:
                known.prefer(link)
        return new

    def _original_of(self, visit: Page, outside: Sequence[Link]) -> int:
        """The position of the first page that this one is a copy of, or else its own."""
        marks: list[object] = [_identity(visit)]
        if visit.text:
            # A page that has no words but those of its links is a copy only of its folder's other address.
            place = "" if _has_own_words(visit) else without_index_page(visit.key)
            marks.append(hash((place, visit.text, frozenset(link.url for link in outside))))
        source = min(self._originals.get(mark, len(self._tally.keys)) for mark in marks)
        for mark in marks:
            self._originals.setdefault(mark, source)
        return source

    def _add_page(self, page: Page) -> None:
        tally = self._tally
        tally.pages += 1
        self._live_hosts.add(page.site)
        self.first_url = self.first_url or page.url
        self.has_links |= bool(page.links)
        self.documents += page.type != "html"
        # Format 1 marked every page that had a script and no link within its site.
        if page.scripted and not (page.is_format_1 and page.links):
            self._scripted += 1
            self._front_is_scripted |= page.key == self._front
            tally.undrawn += not page.rendered
        rank = not page.title, page.key != self._front, page.depth, len(page.key), page.key
        if rank < self._title_rank:
            self._title_rank, tally.title = rank, page.title
        if page.key == self._front:
            tally.url = page.url

    def total(self, resolved: Mapping[str, str], holds: Callable[[str, str], bool]) -> Tally:
        """The tally so far. It shares its links with the counter, so it is valid only until the next `add`.

        `resolved` says where short links lead, and `holds` whether a URL is the site's own.
        """
        tally = msgspec.structs.replace(self._tally, keys=list(self._tally.keys), targets={})
        outlinks = dict(self._outlinks)
        short = sorted(filter(is_short_link, outlinks), key=lambda url: -len(outlinks[url].sources))
        tally.short_links = short[:MAX_SHORT_LINKS]
        for url in filter(resolved.__contains__, tally.short_links):
            link, target = outlinks.pop(url), resolved[url]
            if not holds(target, site_of(target)):
                known = outlinks.get(target) or Outlink(target, site_of(target), [], "", link.place, link.rel)
                outlinks[target] = msgspec.structs.replace(
                    known, sources=sorted({*known.sources, *link.sources})
                )
                outlinks[target].prefer(link)
        tally.skips = {str(skip): count for skip, count in sorted(self._skips.items())}
        tally.state = self._state()
        by_site: dict[str, list[Outlink]] = defaultdict(list)
        # A parked site's links are the seller's.
        for link in outlinks.values() if tally.state != "parked" else ():
            by_site[link.site].append(link)
        for site, links in sorted(by_site.items()):
            fronts: dict[str, int] = defaultdict(int)
            for link in links:
                fronts[front_page(link.url)] += len(link.sources)
            front = commonest(fronts)
            strength = link_strength(links, tally.keys, tally.size, tally.counting)
            tally.targets[site] = LinksToSite(strength, front, fronts[front], links)
        return tally

    def _state(self) -> str:
        """How far the site could be read, so that missing data never looks like no links."""
        if not self.pages:
            if Skip.PARKED in self._skips:
                return "parked"
            if _BLOCKED & self._skips.keys():
                return "blocked"
            if Skip.CERTIFICATE in self._skips:
                return "bad-certificate"
            if Skip.ARCHIVE_DOWN in self._skips:
                return "archive-down"
            if Skip.NOT_ARCHIVED in self._skips and not self._outlinks:
                return "not-archived"
            return "moved" if self._outlinks else "dead" if self._skips else "pending"
        if self.is_script_only:
            return "script-only" if self.pages - self._scripted < _PAGES_OF_A_READ_SITE else "partial"
        failed = sum(self._failures_by_host[host] for host in self._live_hosts)
        return "partial" if failed + self._scripted > _PARTIAL_SHARE * (failed + self.pages) else "complete"


def _identity(page: Page) -> tuple[str, str]:
    """What the copies and translations of a page have in common.

    Many sites name their front page as every page's canonical form, or as every page's translation. So a copy
    must have its original's title too, and a page must be among its own translations.
    """
    key = page_key(page.canonical) if page.canonical else page.key
    if page.translations and page.key.partition("?")[0] in {
        one.partition("?")[0] for one in map(page_key, page.translations)
    }:
        return min(map(page_key, page.translations)), ""
    return key, page.title


def _has_own_words(page: Page) -> bool:
    anchors = [link.anchor for link in page.links]
    if len(page.text) > 2 * sum(map(len, anchors)) + len(anchors):
        return True
    return not set(" ".join(anchors).split()).issuperset(page.text.split())


class AllVisits:
    """Counts every visit that a crawl has of a site, for the crawls that do not go site by site."""

    def __init__(self, study: StoredStudy, index: SiteIndex) -> None:
        self._study = study.shown
        self._index = index
        self._asked = 0

    @cached_property
    def _counting(self) -> str:
        return str(self._study.own("state").get("counting", "content"))

    @cached_property
    def _all_hosts(self) -> set[str]:
        return {*self._study.count_visits("site"), *self._study.count_visits("site", asked=0)}

    @cached_property
    def _hosts(self) -> dict[str, list[str]]:
        return hosts_by_member(self._all_hosts, self._index)

    def _hosts_of(self, member: Site) -> list[str]:
        """The member's hosts. The first few members are looked up singly, since a decision needs only one or two."""
        self._asked += 1
        # An institution has no URL, and its name tells nothing of its hosts.
        if self._asked > _FEW_MEMBERS or not member.url:
            return self._hosts.get(member.site, [])
        names = [site_host(name) for name in member.names]
        near = {host for name in names for host in self._all_hosts if name in host}
        return hosts_by_member(near, self._index).get(member.site, [])

    def tally(self, member: Site, counts: Callable[[Page], bool] = lambda _: True) -> Tally:
        def holds(url: str, site: str) -> bool:
            return self._index.owner(url, site) == member.site

        counter = TallyCounter(member, self._counting)
        visited: set[str] = set()
        linked: set[str] = set()
        for host in self._hosts_of(member):
            for visit in self._study.visits(site=host, text=True, links=True):
                if holds(visit.url, host) and counts(visit):
                    outside = [link for link in visit.links if not holds(link.url, link.site)]
                    counter.add(visit, outside)
                    visited.add(visit.key)
                    linked |= {link.url for link in visit.links} - {link.url for link in outside}
        tally = counter.total({}, holds)
        if not visited or any(page_key(url) not in visited for url in linked):
            tally.state = "capped" if visited else "pending"
        return tally
