"""Lists of URLs, one on a line or in a column of a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from topiccrawl.errors import UserError
from topiccrawl.files.delimited import separator_of
from topiccrawl.files.sheets import Sheet
from topiccrawl.files.tables import header_key
from topiccrawl.sites.seed import parse_seed

from .indexes import is_held

_TOP_ROWS = 200
_ROWS_IN_A_BLOCK = 20_000
# The likeliest name of the column comes first.
_URL_HEADERS = "url urls original pageurl address uri 网址 链接 link page sourceurl".split()
_STATUS_HEADERS = ("status", "statuscode", "httpstatus", "responsecode")
_LABELLED = re.compile(r"\S\s+[^\s#]")
_URL_IN_TEXT = re.compile(r"https?://[^\s<>]+", re.IGNORECASE)


def listed_urls(first: list[str], others: Iterable[list[str]], name: str) -> Iterator[list[str]]:
    """The URLs in blocks of lines. The `first` block shows how they are laid out."""
    blocks = chain([first], others)
    top = list(islice((line for line in first if line.strip() and not line.startswith("#")), _TOP_ROWS))
    try:
        if dialect := _dialect(top):
            lines = chain.from_iterable(blocks)
            yield from table_urls(csv.reader(lines, **dialect))
        elif 2 * sum(map(bool, map(_LABELLED.search, top))) > len(top):
            yield from ([url for line in lines for url in _urls_among_words(line)] for lines in blocks)
        else:
            yield from blocks
    except csv.Error as error:
        raise UserError(
            f"{name} cannot be read as a table ({error}): is a quotation mark left open?"
        ) from None


def is_filler(entry: str) -> bool:
    """Whether an entry that is no URL is harmless: a blank, a comment or a header."""
    text = entry.strip()
    return not text or text.startswith("#") or header_key(text) in _URL_HEADERS


def _dialect(top: list[str]) -> dict[str, Any] | None:
    """How to read the table that starts with these lines, or None if they are a plain list."""
    separator = separator_of("\n".join(top), _is_header, least_share=0.9)
    if not separator or (
        separator != "\t" and len(top) == 1 and not all(map(_is_url, top[0].split(separator)))
    ):
        return None
    if separator == "\t" and any(line.count('"') % 2 for line in top):
        return {"delimiter": separator, "quoting": csv.QUOTE_NONE}
    return {"delimiter": separator, "skipinitialspace": True, "strict": separator != "\t"}


def _is_header(row: list[str]) -> bool:
    return _column(row, _URL_HEADERS) is not None and not any(map(_is_url, row))


def _column(header: list[str], names: Iterable[str]) -> int | None:
    keys = list(map(header_key, header))
    return next((keys.index(name) for name in names if name in keys), None)


def table_urls(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """The column of URLs, less the rows whose HTTP status is a failure."""
    rows = (row for row in rows if any(row))
    top = list(islice(rows, _TOP_ROWS))
    if len(top) == 1:
        yield top[0]
        return
    start = next((at for at, row in enumerate(top) if any(map(_is_url, row))), 0)
    header = next(filter(_is_header, reversed(top[:start])), top[start - 1] if start else [])
    column, status = _url_column(header, top[start:]), _column(header, _STATUS_HEADERS)
    rows = chain(top[start:], rows)
    while block := list(islice(rows, _ROWS_IN_A_BLOCK)):
        yield [
            row[column] if column < len(row) else " ".join(row)
            for row in block
            if status is None or status >= len(row) or is_held(row[status])
        ]


def workbook_urls(sheets: list[Sheet]) -> Iterator[list[str]]:
    """The URLs of every sheet that is a list of them, and not of notes. If none is, those of the likeliest."""

    def likeness(sheet: Sheet) -> float:
        top = sheet.rows[:_TOP_ROWS]
        with_url = sum(any(map(_is_url, row)) for row in top)
        return 1 if with_url and any(map(_is_header, top)) else with_url / len(top)

    ranked = sorted(sheets, key=likeness, reverse=True)
    for sheet in [sheet for sheet in ranked if likeness(sheet) > 0.5] or ranked[:1]:
        yield from table_urls(sheet.rows)


def _url_column(header: list[str], rows: list[list[str]]) -> int:
    """The column that the header names, or else the fullest, where whole URLs weigh more than host names."""
    weights: Counter[int] = Counter()
    for row in rows:
        weights.update({at: 1 + ("/" in cell) for at, cell in enumerate(row) if _is_url(cell)})
    if (named := _column(header, _URL_HEADERS)) is not None and weights[named]:
        return named
    return max(sorted(weights), key=weights.__getitem__, default=0)


def _is_url(cell: str) -> bool:
    return parse_seed(cell.strip().replace(" ", "%20") if "://" in cell else cell) is not None


def _urls_among_words(line: str) -> list[str]:
    if line.lstrip().startswith("#"):
        return []
    return _URL_IN_TEXT.findall(line) or [next(filter(_is_url, line.split()), line)]
