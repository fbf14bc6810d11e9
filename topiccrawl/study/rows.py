"""Records as table rows. Nested values are JSON, and a page's text and links are compressed with Zstandard."""

from typing import Any

import msgspec
import zstandard

from topiccrawl.study.records import Link, Page, Site
from topiccrawl.study.store import PAGES, SITES, Row

_compress = zstandard.ZstdCompressor(level=1).compress
_decompress = zstandard.ZstdDecompressor().decompress
_decode_links = msgspec.json.Decoder(list[Link]).decode


def to_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


from_json = msgspec.json.decode


def page_row(page: Page) -> Row:
    row = {column: getattr(page, column) for column in PAGES.columns}
    row["skip"] = str(page.skip)
    row["notes"] = to_json(page.notes)
    row["text"] = _compress(page.text.encode(errors="replace")) if page.text else b""
    row["links"] = _compress(msgspec.json.encode(page.links)) if page.links else b""
    return row


def row_page(row: Row) -> Page:
    text, links = row.pop("text", None), row.pop("links", None)
    page = Page(**row)
    page.relevant = None if page.relevant is None else bool(page.relevant)
    page.notes = from_json(row["notes"])
    if text:
        page.text = _decompress(text).decode()
    if links:
        page.links = _decode_links(_decompress(links))
    return page


def site_row(site: Site) -> Row:
    row = {column: getattr(site, column) for column in SITES.columns}
    return row | {"aliases": to_json(site.aliases), "evidence": to_json(site.evidence)}


def row_site(row: Row) -> Site:
    row.update(
        aliases=from_json(row["aliases"]), evidence=from_json(row["evidence"]), subhosts=bool(row["subhosts"])
    )
    return Site(**row)
