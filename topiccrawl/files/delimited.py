"""The cells of CSV and its kin, whatever the separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any

from topiccrawl.errors import UserError

from .csv_output import unguard
from .sheets import TOP_ROWS, HeaderScore, Sheet, as_it_looks
from .text import MAX_FILE_BYTES

_SEPARATORS = ("\t", ",", ";", "|")
_SAMPLE_CHARACTERS = 200_000
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_CODE_FENCE = re.compile(r"\s*```\w*(?=[\r\n])")


def read_delimited(text: str, name: str, header_score: HeaderScore, may_be_cut_off: bool = False) -> Sheet:
    """The rows of `text`. A last row that stops short is refused, or with `may_be_cut_off` set aside."""
    text = as_it_looks(text)
    if fence := _CODE_FENCE.match(text):
        text = text[fence.end() :].rstrip().removesuffix("```")
    if declared := _SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = text[:_SAMPLE_CHARACTERS]
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate, header_score))
    sheet = _split_at_tabs(text, name) if separator == "\t" else _split(text, name, separator)
    if may_be_cut_off:
        if not sheet.cut_off_line and not text.endswith(("\n", "\r")) and _ends_short(sheet.rows):
            sheet.rows.pop()
            sheet.cut_off_line = sheet.line_numbers.pop()
    elif sheet.cut_off_line:
        raise _unclosed_quote(name, sheet.cut_off_line)
    if re.search(r"'\s*[=+\-@]", text):
        sheet.rows = [list(map(unguard, row)) for row in sheet.rows]
    return sheet


def _fit(sample: str, separator: str, header_score: HeaderScore) -> tuple[int, float]:
    """How well `separator` explains the sample: by the header it shows, then by rows of equal width."""
    rows = list(islice(filter(any, _reader(sample, separator, strict=False)), TOP_ROWS * 4))
    scores = list(map(header_score, rows[:TOP_ROWS]))
    named = max(scores, default=0)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    regular_rows = max(widths.values(), default=0)
    # Under a header of one cell, rows that split are text with this character in it.
    if named and all(len(row) == 1 for row, score in zip(rows, scores, strict=False) if score == named):
        return named, -regular_rows
    # A semicolon or bar in a few rows of a plain list is part of their text, as in a URL.
    if separator in ";|" and regular_rows * 2 <= len(rows):
        return named, -1
    # Where rows split equally well, a comma is the likelier to be part of the text or a decimal mark.
    return named, regular_rows + (0.5 if separator in "\t;" and regular_rows else 0)


def _lines(text: str) -> Iterator[str]:
    """Lines with their ends. A stream takes four bytes for a character, so each holds only a piece."""
    cuts = [0]
    while cuts[-1] < len(text):
        cuts.append(text.find("\n", cuts[-1] + _SAMPLE_CHARACTERS) + 1 or len(text))
    return chain.from_iterable(io.StringIO(text[start:end], newline="") for start, end in pairwise(cuts))


def _reader(text: str, separator: str, **dialect: Any) -> Any:
    csv.field_size_limit(MAX_FILE_BYTES)
    return csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, **dialect)


def _split(text: str, name: str, separator: str, **dialect: Any) -> Sheet:
    reader = _reader(text, separator, strict=True, **dialect)
    sheet = Sheet(separator=separator)
    line, strip = 1, str.strip
    try:
        for cells in reader:
            if any(row := list(map(strip, cells))):
                sheet.rows.append(row)
                sheet.line_numbers.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        if "end of data" in str(error):
            sheet.cut_off_line = line
            return sheet
        # Spaces after a closing quotation mark are only padding.
        unpadded, count = re.subn(rf'" +(?=[{re.escape(separator)}\r\n]|\Z)', '"', text)
        if not count:
            raise _unclosed_quote(name, line) from error
        return _split(unpadded, name, separator)
    return sheet


def _split_at_tabs(text: str, name: str) -> Sheet:
    """Spreadsheets quote tab-separated cells and programs do not, so see which reading holds up."""
    with suppress(UserError):
        quoted = _split(text, name, "\t")
        if '"' not in text:
            return quoted
        tabs = Counter(line.count("\t") for line in _lines(text) if line.strip(' \t\r\n"'))
        swallows_rows = len(quoted.rows) < tabs.total() and len(tabs) == 1 and 0 not in tabs
        if not swallows_rows:
            return quoted
    return _split(text, name, "\t", quoting=csv.QUOTE_NONE)


def _ends_short(rows: list[list[str]]) -> bool:
    return len(rows) > 1 and len(rows[-1]) < min(map(len, rows[-3:-1]))


def _unclosed_quote(name: str, line: int) -> UserError:
    return UserError(
        f"{name}, line {line}: a quotation mark opens a cell and does not close it. "
        "Is the file cut off? Inside a quoted cell, write each quotation mark twice."
    )
