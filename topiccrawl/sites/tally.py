"""What the pages of one site add up to. A study stores each member's tally, so that judging reads no page."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

import msgspec

from topiccrawl.storage import Site, SiteLink, StoredStudy
from topiccrawl.storage.crawls import TALLIES
from topiccrawl.storage.stored_study import index_of, others_index
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.links import Link, Place, is_disowning
from topiccrawl.urls.scope import SiteIndex

#: `content` counts linking pages, but a template link once. The others are Thelwall's plain counts.
Counting = Literal["content", "pages", "directories", "hosts", "sites"]
#: In a smaller site, a link on most pages may well be meant each time.
TEMPLATE_MIN_PAGES = 10


class Outlink(msgspec.Struct, array_like=True, gc=False):
    """One URL on another site, with the pages that link to it."""

    url: str
    site: str
    #: The linking pages, as positions in the tally's `keys`.
    sources: list[int]
    #: The anchor, place and `rel` are those of the first link in the best place.
    anchor: str = ""
    place: str = ""
    rel: str = ""

    def prefer(self, other: "Link | Outlink") -> None:
        """Take on the anchor, place and `rel` of another link to the URL, if the site endorses that one more."""
        if _endorsement(other) > _endorsement(self):
            self.anchor, self.place, self.rel = other.anchor or self.anchor, other.place, other.rel
        self.anchor = self.anchor or other.anchor


def _endorsement(link: Link | Outlink) -> tuple[bool, bool, bool]:
    is_disowned = link.place == Place.COMMENT or is_disowning(link.rel)
    return not is_disowned, link.place == Place.CONTENT, link.place == Place.MENU


if TYPE_CHECKING:
    _Outlinks = msgspec.Raw | list[Outlink]
else:
    _Outlinks = msgspec.Raw


class LinksToSite(msgspec.Struct, array_like=True, gc=False):
    """The links to one host or account. Stored ones stay encoded until they are needed, which most never are."""

    strength: int
    #: Its front page, at the address under which it was most often linked, and how often that was.
    front: str
    front_links: int
    outlinks: _Outlinks


class Tally(msgspec.Struct):
    site: str
    counting: str = "content"
    #: The keys of the pages and redirects that were counted.
    keys: list[str] = []
    pages: int = 0
    #: How many pages are neither copies nor off the topic. A link on most of them is a template link.
    size: int = 0
    skips: dict[str, int] = {}
    title: str = ""
    #: The front page, in the form that answered.
    url: str = ""
    #: The crawl state, provided that nothing is left to fetch.
    state: str = ""
    #: How many of its pages need a browser and have not met one.
    undrawn: int = 0
    #: By `Link.site`.
    targets: dict[str, LinksToSite] = {}
    #: Its most used short links, which the crawl resolves.
    short_links: list[str] = []

    def outlinks(self, site: str) -> list[Outlink]:
        """The links to the host or account `site`."""
        if (target := self.targets.get(site)) is None:
            return []
        if isinstance(target.outlinks, msgspec.Raw):
            target.outlinks = _decode_outlinks(target.outlinks)
        return target.outlinks

    def links_to(self, *indexes: SiteIndex) -> dict[str, list[Outlink]]:
        """The links to the sites in `indexes`, by site. Where several hold a URL, the first index counts."""
        found = defaultdict(list)
        taken: set[str] = set()
        for index in indexes:
            for site in filter(index.may_hold, self.targets):
                for link in self.outlinks(site):
                    if link.url not in taken and (owner := index.owner(link.url, site)):
                        taken.add(link.url)
                        found[owner].append(link)
        return found

    def strengths(self, *indexes: SiteIndex) -> dict[str, int]:
        """The strength of the links to each site in `indexes`, and to each other host or account."""
        strengths: dict[str, int] = {}
        parts: dict[str, list[str]] = defaultdict(list)
        for site in self.targets:
            owner = None
            for index in indexes:
                if index.folder_owners(site):
                    parts[""].append(site)
                    break
                if owner := index.host_owner(site):
                    parts[owner].append(site)
                    break
            else:
                parts[site].append(site)
        by_url: dict[str, list[Outlink]] = defaultdict(list)
        for site in parts.pop("", ()):
            for link in self.outlinks(site):
                by_url[next(filter(None, (one.owner(link.url, site) for one in indexes)), site)].append(link)
        for name in {**parts, **by_url}:
            sites = parts.get(name, [])
            if len(sites) == 1 and name not in by_url:
                strengths[name] = self.targets[sites[0]].strength
            else:
                links = [*by_url.get(name, ()), *(link for site in sites for link in self.outlinks(site))]
                strengths[name] = link_strength(links, self.keys, self.size, self.counting)
        strengths.pop(self.site, None)
        return strengths

    def describe(self, site: Site, unfinished: str = "") -> None:
        """Fill in a member's pages, title and crawl state. `unfinished` is its state if pages are left."""
        site.pages, site.title, site.url = self.pages, self.title, self.url or site.url
        site.evidence["skips"] = self.skips
        site.undrawn = self.undrawn
        is_unread = unfinished == "capped" and self.state == "script-only"
        site.crawl_state = self.state if is_unread else unfinished or self.state


class _Keys(msgspec.Struct):
    """The part of a stored tally that says which pages it counts."""

    keys: list[str] = []


def site_links(tallies: Iterable[Tally], sites: Collection[Site]) -> Iterator[SiteLink]:
    """The links of the tallied members. `sites` has all members, and the other sites that `others_index` needs."""
    members, others = index_of(site for site in sites if site.is_member), others_index(sites)
    for tally in tallies:
        yield from (SiteLink(tally.site, *link) for link in tally.strengths(members, others).items())


def link_strength(
    links: Sequence[Outlink], keys: Sequence[str], site_pages: int, counting: str = "content"
) -> int:
    """The strength of `links`, which lead from one site of `site_pages` pages to one other site.

    >>> keys = ["x.a.org/d/1", "x.a.org/d/2", "x.a.org/e/1", "y.a.org/1"]
    >>> links = [Outlink("http://b.org/", "b.org", [0, 1, 2, 3])]
    >>> [link_strength(links, keys, 4, counting) for counting in ("pages", "directories", "hosts", "sites")]
    [4, 3, 2, 1]
    """
    sources = {source for link in links for source in link.sources}
    if counting == "sites":
        return 1
    if counting == "hosts":
        return len({keys[source].partition("/")[0] for source in sources})
    if counting == "directories":
        return len({keys[source].partition("?")[0].rpartition("/")[0] for source in sources})
    if counting == "pages" or site_pages < TEMPLATE_MIN_PAGES or len(sources) * 2 <= site_pages:
        return len(sources)
    by_target: dict[str, set[int]] = defaultdict(set)
    for link in links:
        by_target[page_key(link.url)].update(link.sources)
    # A URL that stands on most pages is a template, and all such URLs together count as one page.
    meant = {source for some in by_target.values() if len(some) * 2 <= site_pages for source in some}
    return len(meant) + (len(meant) < len(sources))


_decode_outlinks = msgspec.json.Decoder(list[Outlink]).decode
_decode_tally = msgspec.json.Decoder(Tally).decode
_decode_keys = msgspec.json.Decoder(_Keys).decode


def stored_tally(study: StoredStudy, site: str) -> Tally | None:
    """The tally that the crawl of `study` last made of a site. A study of format 1 has none until it is crawled."""
    stored = study.blobs(TALLIES).get(site)
    return _decode_tally(stored) if stored else None


def stored_keys(study: StoredStudy, site: str) -> list[str] | None:
    """The `keys` of the site's stored tally, if it has one."""
    stored = study.blobs(TALLIES).get(site)
    return _decode_keys(stored).keys if stored else None


def store_tally(study: StoredStudy, tally: Tally) -> None:
    study.blobs(TALLIES).put(tally.site, msgspec.json.encode(tally))


def hosts_by_member(hosts: Iterable[str], index: SiteIndex) -> dict[str, list[str]]:
    """The values of `Page.site` among `hosts` under which each member may have pages."""
    found = defaultdict(list)
    for host in sorted(hosts):
        for member in {index.host_owner(host), *index.folder_owners(host)}:
            if member:
                found[member].append(host)
    return found
