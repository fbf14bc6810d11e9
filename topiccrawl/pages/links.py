"""A page's links: where each leads, what it says, and where on the page it stands."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from urllib.parse import quote

from msgspec.structs import replace
from turbohtml import Element
from w3lib.encoding import resolve_encoding

from topiccrawl.pages.layout import HEADING_LEVELS, Anchor, Layout, one_line
from topiccrawl.pages.navigation import script_targets
from topiccrawl.pages.roles import Role
from topiccrawl.pages.structure import BEFORE, Span
from topiccrawl.pages.weighing import Weighing
from topiccrawl.urls.addresses import origin_of, web_url
from topiccrawl.urls.links import Link, Place, is_disowning
from topiccrawl.urls.redirectors import unwrapped
from topiccrawl.urls.sites import own_domain, site_host, site_of

MAX_ANCHOR_LENGTH = 200
MAX_URL_LENGTH = 8000
#: The line of a link that stands outside the main text.
NO_BLOCK = -1

_ANCHOR_SOURCE_LENGTH = 1000
_CACHED_HREF_LENGTH = 500
# Each relative link repeats the base URL, so a long base would make a small page fill the memory.
_BASE_CHARACTERS_IN_ALL = 50_000_000
_OTHER_SCHEME = re.compile(r"\s*(?!https?:)([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_FILES = (".pdf", ".ps", ".gz", ".Z", ".zip", ".bib", ".doc", ".docx", ".ppt", ".pptx", ".txt", ".dvi")
_MENU_LINKS = 12
_ASCII = "".join(map(chr, range(128)))
# These tell the browser how to open a link, and say nothing about its target.
_WINDOW_RELATIONS = frozenset({"noopener", "noreferrer", "opener"})
# A link in the content counts most, and one in a comment least. These are plain strings, as in a study.
_CONTENT, _MENU, _FOOTER, _COMMENT = _RANKED = tuple(
    map(str, (Place.CONTENT, Place.MENU, Place.FOOTER, Place.COMMENT))
)
_PLACES = {
    Role.HEADER: _MENU,
    Role.EXTRA: _MENU,
    Role.SIDEBAR: _MENU,
    Role.MENU: _MENU,
    Role.FOOTER: _FOOTER,
    Role.COMMENT: _COMMENT,
}


class PageLinks:
    """The links of one page. They are resolved first, as the main text depends on them, and `placed` after it."""

    def __init__(self, layout: Layout, base: str, encoding: str) -> None:
        self._layout = layout
        self._base = base
        self._origin = origin_of(base)
        self._encoding = encoding
        self._room = _BASE_CHARACTERS_IN_ALL // len(base)
        #: Each link with the length of its text. Links within the page, and script buttons, have None for a link.
        self._found: list[tuple[Link | None, int, Anchor]] = []
        #: How many addresses could not be read.
        self.bad = 0
        for anchor in layout.anchors:
            element = anchor[0]
            if href := element.attr("href") or element.attr("src") or element.attr("xlink:href"):
                self.add(href, element.text, anchor)

    def add(self, href: str, text: str, anchor: Anchor) -> Link | None:
        self._room -= 1
        if (start := href[0]) == "#" or self._room < 0:
            link = None
        elif len(href) > _CACHED_HREF_LENGTH or len(text) > _ANCHOR_SOURCE_LENGTH or not href.isascii():
            link = self._unusual_link(href, text[:_ANCHOR_SOURCE_LENGTH])
        elif start != "/":
            link = _cached_link(href, text, None if href.startswith(("http://", "https://")) else self._base)
        elif href[1:2] not in ("/", "\\", "\t", "\n", "\r"):
            link = _cached_link(self._origin + href, text, None)
        else:
            link = _cached_link(href, text, self._origin if href.startswith("//") else self._base)
        if link:
            if not (length := len(link.anchor)):
                link = Link(link.url, link.site, _label(anchor[0]), _CONTENT)
            self._found.append((link, length, anchor))
            return link
        scheme = found[1].lower() if start != "#" and (found := _OTHER_SCHEME.match(href)) else ""
        if scheme == "javascript" and (target := next(script_targets(href), None)):
            return self.add(target, text, anchor)
        if scheme == "javascript" or start == "#":
            self._found.append((None, len(text.strip()), anchor))
        elif not scheme:
            self.bad += 1
        return None

    def characters(self, own_urls: list[str]) -> tuple[list[int], list[int]]:
        """For each line, its characters in links, and those in links to other pages of the page's own domain."""
        lines = self._layout.lines
        sites, subhosts = self._own_sites(own_urls)
        linked, navigation = [0] * (len(lines) + 1), [0] * (len(lines) + 1)
        for link, length, (_, box, first, last, _) in self._found:
            # A heading that links to itself is text like any other.
            if first < 0 or not length or (link is None and box.tag in HEADING_LEVELS):
                continue
            is_own = link is None or (
                (link.site in sites or link.site.endswith(subhosts)) and not link.url.endswith(_FILES)
            )
            if first == last:
                linked[first] += length
                if is_own:
                    navigation[first] += length
            else:
                linked[first:last] = lengths = [len(line) for line in lines[first:last]]
                if is_own:
                    navigation[first:last] = lengths
        return linked, navigation

    def _own_sites(self, own_urls: list[str]) -> tuple[set[str], tuple[str, ...]]:
        """The names that the page's site goes by, and the endings of the other hosts in their domains."""
        sites = {site_of(url) for url in own_urls}
        # The menu of a mirrored or syndicated page leads to the site that it was made for.
        first = [link.site for link, _, _ in self._found[:_MENU_LINKS] if link]
        sites.update(site for site in set(first) if first.count(site) > _MENU_LINKS / 2)
        domains = {own_domain(site_host(site)) for site in sites if "/" not in site}
        return sites | domains, tuple(f".{domain}" for domain in domains)

    def _unusual_link(self, href: str, text: str) -> Link | None:
        if len(href) > MAX_URL_LENGTH:
            return None
        if self._encoding != "UTF-8":
            href = _with_encoded_query(href, self._encoding)
        if len(href) > _CACHED_HREF_LENGTH:
            return _link(href, text, self._base)
        return _cached_link(href, text, f"{self._origin}/" if href[0] == "/" else self._base)

    def placed(self, weighing: Weighing, main: list[int], credits: set[int]) -> tuple[list[Link], list[int]]:
        """Each target once, in the page's order, and for each the line of the main text that holds it.

        A target that stands in several places counts for the best of them, and has the first anchor with any text.
        """
        positions = dict(zip(main, count()))
        links: dict[str, Link] = {}
        link_blocks: dict[str, int] = {}
        for link, _, (element, box, first, _, _) in self._found:
            if link is None:
                continue
            url, place, block = link.url, _PLACES.get(box.zone), NO_BLOCK
            # A link without text can stand on no line at all. A cell's text can be part of its row's line.
            if box.start <= first < (box.parent.end if box.tag == "td" and box.parent else box.end):
                block = positions.get(first, NO_BLOCK)
                if first in credits and place is not _COMMENT:
                    place = _FOOTER
                elif block != NO_BLOCK and place is not _COMMENT:
                    place = _CONTENT
                elif place is None and weighing.is_navigation(first):
                    place = _MENU
            place = place or _CONTENT
            rel = element.attr("rel")
            if rel or place is not _CONTENT:
                link = Link(url, link.site, link.anchor, place, _relations(rel) if rel else "")
            if (earlier := links.get(url)) is None:
                links[url], link_blocks[url] = link, block
                continue
            if link_blocks[url] == NO_BLOCK:
                link_blocks[url] = block
            if earlier.anchor and not earlier.rel and earlier.place in (place, _CONTENT):
                continue
            best = link if _standing(link) < _standing(earlier) else earlier
            links[url] = Link(url, best.site, earlier.anchor or link.anchor, best.place, best.rel)
        return list(links.values()), list(link_blocks.values())

    def spans(self, main: set[int]) -> list[Span]:
        """The links with text in these lines."""
        return [
            (line, before[-BEFORE:], link.anchor, link.url)
            for link, length, (_, _, line, _, before) in self._found
            if line in main and length and link
        ]


def as_nofollow(links: Iterable[Link]) -> list[Link]:
    """The links of a page that asks robots to follow none of them."""
    return [replace(link, rel=_relations(f"{link.rel} nofollow")) for link in links]


def _standing(link: Link) -> tuple[int, bool]:
    return _RANKED.index(link.place), is_disowning(link.rel)


@lru_cache(maxsize=1000)
def _relations(rel: str) -> str:
    return " ".join(sorted(set(rel[:200].lower().replace(",", " ").split()) - _WINDOW_RELATIONS))


def _link(href: str, text: str, base: str | None = None) -> Link | None:
    if not (url := web_url(href, base)):
        return None
    url = unwrapped(url)
    return Link(url, site_of(url), " ".join(text.split())[:MAX_ANCHOR_LENGTH], _CONTENT)


# Menus repeat on every page of a site.
_cached_link = lru_cache(maxsize=30_000)(_link)


def _with_encoded_query(href: str, encoding: str) -> str:
    """Browsers send a query in the page's own encoding, and the rest of a URL in UTF-8."""
    start, mark, query = href.partition("?")
    codec = "utf-8" if encoding.startswith("UTF") else resolve_encoding(encoding) or "utf-8"
    return start + mark + quote(query, safe=_ASCII, encoding=codec, errors="xmlcharrefreplace")


def _label(element: Element) -> str:
    """What stands for the text of a link that has none."""
    label = element.attr("title") or element.attr("aria-label") or element.attr("alt")
    label = label or element.attr("xlink:title")
    if not label and element.tag == "input":
        label = element.attr("value")
    if not label and (image := next(element.iter_elements("img"), None)) is not None:
        label = image.attr("alt")
    return one_line(label, MAX_ANCHOR_LENGTH) if label else ""
