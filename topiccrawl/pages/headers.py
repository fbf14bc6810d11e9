"""What a response's headers add to its page: ways to other pages, and requests to robots."""

import re

from scrapy.http import Headers

from topiccrawl.pages.links import NO_BLOCK, as_nofollow
from topiccrawl.pages.metadata import robots_flags
from topiccrawl.pages.navigation import refresh_target
from topiccrawl.pages.parse import ParsedPage
from topiccrawl.urls.addresses import redirect_target, web_url
from topiccrawl.urls.links import Link, Place
from topiccrawl.urls.sites import site_of

# A refresh after a longer time than this keeps a page up to date, and sends nobody away.
_SOON = re.compile(rb"\s*\d?\d(?!\d)")
_STEPS = frozenset({"next", "prev", "previous"})
_MOST_LINKS = 200
# A `Link` header is a list of `<address>; name=value; name="value"`, with commas between.
_LINK = re.compile(r'<([^<>]*)>((?:"[^"]*"|[^,"<])*)')
_PARAMETER = re.compile(r';\s*(\w+)\s*=\s*("[^"]*"|[^;]*)')


def read_headers(url: str, page: ParsedPage, headers: Headers) -> None:
    """Apply `Refresh`, `Link` and `X-Robots-Tag` as if they stood in the page's head."""
    refresh = headers.get(b"Refresh")
    if refresh and (written := refresh_target(refresh.decode("latin-1"))):
        target = redirect_target(written.encode("latin-1"), url)
        if target and target != url:
            add_links(page, [Link(target, site_of(target), "", Place.CONTENT)])
            page.refresh = page.refresh or (target if _SOON.match(refresh) else "")
    if b"Link" in headers:
        _read_links(url, page, b",".join(headers.getlist(b"Link")).decode(errors="replace"))
    for value in headers.getlist(b"X-Robots-Tag"):
        page.robots = sorted({*page.robots, *robots_flags(value.decode("latin-1"))})
    if "nofollow" in page.robots:
        page.links = as_nofollow(page.links)


def add_links(page: ParsedPage, links: list[Link]) -> None:
    """Add those of the links that the page lacks. They stand outside its main text."""
    known = {link.url for link in page.links}
    new = [link for link in {link.url: link for link in links}.values() if link.url not in known]
    page.links += new
    page.link_blocks += [NO_BLOCK] * len(new)


def _read_links(url: str, page: ParsedPage, header: str) -> None:
    for address, parameters in _LINK.findall(header)[:_MOST_LINKS]:
        fields = {name.lower(): value.strip("\"' ") for name, value in _PARAMETER.findall(parameters)}
        relations = fields.get("rel", "").lower().split()
        is_translation = "alternate" in relations and "hreflang" in fields
        if not (is_translation or {"canonical", *_STEPS}.intersection(relations)):
            continue
        if not (target := web_url(address, url)):
            continue
        if "canonical" in relations:
            page.canonical = page.canonical or target
        elif not is_translation:
            add_links(page, [Link(target, site_of(target), "", Place.MENU, " ".join(relations))])
        elif target not in page.translations:
            page.translations.append(target)
