"""Archive indexes: CDX, CDXJ and JSON. Only a successful capture counts as holding a page."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import msgspec

from topiccrawl.errors import UserError

#: It gives the URLs in some lines. A line that is not understood is passed on whole, to be counted as unreadable.
LineReader = Callable[[list[str]], list[str]]

_CDX_LINE = re.compile(r"\S+ \d{14}\d* (\{)?")
_CDX_LEGEND = "N b a m s"


class _Entry(msgspec.Struct):
    url: str
    status: str | int | None = None


_decode_entry = msgspec.json.Decoder(_Entry).decode


@lru_cache(maxsize=1000)
def is_held(status: str | int | None) -> bool:
    """Whether a capture with this HTTP status has a page. One without a number does, such as a revisit's `-`."""
    try:
        code = float(str(status).strip().partition(" ")[0])
    except ValueError:
        return True
    return not (code <= 0 or code >= 300)  # Crawlers write 0 or less where no answer came.


def index_reader(first_line: str, name: str) -> LineReader | None:
    """The reader for a file with this first line, or None if the file is no index."""
    if first_line.startswith(("{", "!")):  # A CDXJ file may open with `!meta`.
        return _json_urls
    if first_line.startswith("CDX "):
        return _cdx_reader(first_line.split()[1:], name)
    if found := _CDX_LINE.match(first_line):
        if found[1]:
            return _json_urls
        if "://" not in first_line.partition(" ")[0]:
            return _cdx_reader(_CDX_LEGEND.split(), name)
    return None


def _cdx_reader(legend: list[str], name: str) -> LineReader:
    if "a" not in legend:
        raise UserError(f"{name} is a CDX index without the original URLs (field a)")
    url = legend.index("a")
    status = legend.index("s") if "s" in legend else None
    needed = max(url, status or 0) + 1

    def read(lines: list[str]) -> list[str]:
        rows = (line.split(None, needed) for line in lines if not line.startswith((" CDX", "CDX", "#")))
        return [
            row[url] if len(row) > url else " ".join(row)
            for row in rows
            if status is None or len(row) <= status or is_held(row[status])
        ]

    return read


def _json_urls(lines: list[str]) -> list[str]:
    urls = []
    for line in lines:
        try:
            entry = _decode_entry(line if line.startswith("{") else line[line.find(" {") :])
        except msgspec.DecodeError:
            urls += [] if line.startswith("!") else [line]
        else:
            if is_held(entry.status):
                urls.append(entry.url)
    return urls


def json_rows(lines: Iterable[str], name: str) -> Iterator[list[str]]:
    """A JSON array of URLs, of rows or of objects as a table. The Wayback Machine's CDX server writes rows."""
    try:
        items = msgspec.json.decode("\n".join(lines), type=list[str | list[Any] | dict[str, Any]])
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{name} is not a JSON array of URLs: {error}") from None
    columns = list(items[0]) if items and isinstance(items[0], dict) else []
    yield columns
    for item in items:
        cells = (
            map(item.get, columns) if isinstance(item, dict) else [item] if isinstance(item, str) else item
        )
        yield list(map(str, cells))
