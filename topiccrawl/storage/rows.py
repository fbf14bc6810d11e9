"""Records as table rows. Nested values are JSON, and a page's text and links are compressed with Zstandard."""

import threading
from collections.abc import Callable
from copy import copy
from dataclasses import fields
from hashlib import blake2b
from operator import attrgetter
from typing import Any

import msgspec
import zstandard

from topiccrawl.storage.records import OF_CRAWL, Page, Site
from topiccrawl.storage.store import PAGES, Row
from topiccrawl.urls.links import Link

_decode_site = msgspec.json.Decoder(Site).decode
_decode_links = msgspec.json.Decoder(list[Link]).decode

#: The fields of a page that have no column. Those that differ from their default share one JSON value.
_DETAILS = [
    one.name for one in fields(Page) if one.name not in {*PAGES.columns, "full_text", "structure"}
] + ["notes"]
_details_of = attrgetter(*_DETAILS)
_DEFAULTS = _details_of(Page("", "", ""))
_VISIT_DETAILS = [one.name for one in fields(Page) if one.metadata == OF_CRAWL]
_visit_details_of = attrgetter(*_VISIT_DETAILS)
_VISIT_DEFAULTS = _visit_details_of(Page("", "", ""))
# The texts and their structure are compressed as one, so what they share takes next to no room.
_THEN = "\0\n"
_FORMAT_1_NOTES = {
    "outside": "role",
    **{name: name for name in "detail refresh scripted mailto validators predicted probability".split()},
    **{name: name for name in "headings link_blocks why via turn".split()},
}
_FORMAT_1_CHECK = {"at": "checked_at", "wave": "checked_wave", "pace": "pace"}


class _Zstandard(threading.local):
    """Threads must not share a compressor, and making one for each page would be slow."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstandard = _Zstandard()


def to_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


from_json = msgspec.json.decode


def page_row(page: Page) -> Row:
    row = {column: getattr(page, column) for column in PAGES.columns}
    row["skip"] = str(page.skip)
    values = zip(_DETAILS, _details_of(page), _DEFAULTS, strict=True)
    row["notes"] = to_json([{name: value for name, value, default in values if value != default}])
    parts = [
        page.text,
        "" if page.full_text == page.text else page.full_text,
        page.structure if page.text else "",
    ]
    texts = _THEN.join(parts[: 3 if parts[2] else 2 if parts[1] else 1])
    row["text"] = _zstandard.compress(texts.encode(errors="replace")) if texts else b""
    row["links"] = _zstandard.compress(msgspec.json.encode(page.links)) if page.links else b""
    return row


def without_anchors(links: bytes, redact: Callable[[str], str]) -> bytes:
    """A page's stored links, less their text. `redact` gets what is left, as JSON."""
    if not links:
        return links
    bare = [
        Link(link.url, link.site, "", link.place, link.rel)
        for link in _decode_links(_zstandard.decompress(links))
    ]
    return _zstandard.compress(redact(to_json(bare)).encode())


def row_page(row: Row) -> Page:
    text, links = row.pop("text", None), row.pop("links", None)
    details = from_json(row.pop("notes"))
    page = Page(**row, **_current(details[0] if isinstance(details, list) else _details_of_format_1(details)))
    page.relevant = None if page.relevant is None else bool(page.relevant)
    if text:
        page.text, full_text, page.structure, *_ = (
            *_zstandard.decompress(text).decode().split(_THEN, 2),
            "",
            "",
        )
        page.full_text = full_text or page.text
    if links:
        page.links = _decode_links(_zstandard.decompress(links))
    return page


def _current(details: dict[str, Any]) -> dict[str, Any]:
    """Format 2 marked the pages that were fetched ahead of their turn, which says nothing of the page."""
    details.pop("early", None)
    return details


def _details_of_format_1(notes: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept the product's own fields among the user's notes."""
    check = notes.pop("check", {})
    details = {name: notes.pop(old) for old, name in _FORMAT_1_NOTES.items() if old in notes}
    details |= {name: check[old] for old, name in _FORMAT_1_CHECK.items() if old in check}
    return details | {"is_format_1": True, "notes": notes, "profile": notes.get("scholar")}


def visit_row(crawl: str, page: Page, earlier: bytes | None = None) -> Row:
    values = zip(_VISIT_DETAILS, _visit_details_of(page), _VISIT_DEFAULTS, strict=True)
    details = {name: value for name, value, default in values if value != default}
    # The visit keeps its own account of a skip, since another crawl may yet store a page under this key.
    if page.skip:
        details |= {"url": page.url, "status": page.status, "detail": page.detail}
    return {
        "crawl": crawl,
        "key": page.key,
        "site": page.site,
        "skip": str(page.skip),
        "wave": page.wave,
        "depth": page.depth,
        "asked": int(page.crawl in (crawl, "")),
        "relevance": page.relevance,
        "relevant": page.relevant,
        "details": to_json(details) if details else "",
        "earlier": earlier,
    }


def as_visited(capture: Row, visit: Row) -> Page:
    """The capture as the crawl of `visit` saw it."""
    if visit["earlier"]:
        earlier = unpack_row(visit["earlier"])
        capture = {column: earlier[column] for column in capture}
    page = row_page(capture)
    if page.skip != visit["skip"]:
        page = Page(page.key, page.url, page.site, skip=visit["skip"], fetched_at=page.fetched_at)
    page.crawl = visit["crawl"] if visit["asked"] else page.crawl
    page.wave, page.depth = visit["wave"], visit["depth"]
    take_verdict(page, visit)
    reset_crawl_fields(page)
    for name, value in _current(from_json(visit["details"] or "{}")).items():
        setattr(page, name, value)
    return page


def take_verdict(page: Page, visit: Row) -> None:
    page.relevance = visit["relevance"]
    page.relevant = None if visit["relevant"] is None else bool(visit["relevant"])


def reset_crawl_fields(page: Page) -> None:
    """Take from a capture what the crawl that downloaded it had noted."""
    for name, value, default in zip(_VISIT_DETAILS, _visit_details_of(page), _VISIT_DEFAULTS, strict=True):
        if value != default:
            setattr(page, name, copy(default))


pack_row, unpack_row = msgspec.msgpack.encode, msgspec.msgpack.decode


def site_row(crawl: str, site: Site) -> Row:
    row = {"crawl": crawl, "site": site.site, "status": site.status, "step": site.step}
    return row | {"renames": int(bool(site.aliases) or "/" in site.site), "record": to_json(site)}


def row_site(row: Row) -> Site:
    return _decode_site(row["record"])


def digest(*values: Any) -> str:
    """A short text that changes whenever one of the values does, and is the same in every process."""
    return blake2b(msgspec.json.encode(values), digest_size=12).hexdigest()
