"""The cells of a delimited text file or of a workbook, before anything is known about a header."""

import csv
import gc
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from topiccrawl.errors import UserError

from .csv_output import unguard
from .text import MAX_FILE_BYTES, check_size, decode

# How many of the columns that the caller wants a row names.
HeaderScore = Callable[[list[str]], int]

TOP_ROWS = 50

_SEPARATORS = ("\t", ",", ";", "|")
_SAMPLE_CHARACTERS = 200_000
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = "\ufeff\u200b\x1a"


@dataclass
class Sheet:
    """Non-empty rows of trimmed cells, each with the line on which it starts."""

    rows: list[list[str]] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    separator: str = ""


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """Pause the cycle collector, which would rescan a growing table again and again for nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_sheets(data: bytes, name: str, header_score: HeaderScore = lambda row: 0) -> Iterator[Sheet]:
    """Each visible sheet of a workbook, or the one sheet that a text file is."""
    if data.startswith(_WORKBOOK_SIGNATURES):
        yield from _workbook_sheets(data, name)
    else:
        yield delimited_sheet(decode(data, name), name, header_score)


def delimited_sheet(text: str, name: str, header_score: HeaderScore) -> Sheet:
    """The cells of CSV or one of its kin."""
    if declared := _SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = text[:_SAMPLE_CHARACTERS]
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate, header_score))
    try:
        sheet = _split(text, name, separator, csv.QUOTE_MINIMAL)
    except UserError:
        if separator != "\t" or "\t" not in text:
            raise
        # Programs write tab-separated text unquoted, so there a quotation mark can be just that.
        sheet = _split(text, name, separator, csv.QUOTE_NONE)
    if any(character in text for character in _INVISIBLE):
        visible = ([cell.strip(_INVISIBLE).strip() for cell in row] for row in sheet.rows)
        sheet = _without_empty_rows(zip(sheet.line_numbers, visible, strict=True), separator)
    if re.search(r"'\s*[=+\-@]", text):
        sheet.rows = [list(map(unguard, row)) for row in sheet.rows]
    return sheet


def _fit(sample: str, separator: str, header_score: HeaderScore) -> tuple[int, float]:
    """How well `separator` explains the sample: by the header it shows, then by rows of equal width."""
    reader = _reader(sample, separator, csv.QUOTE_MINIMAL, strict=False)
    rows = list(islice((row for row in reader if any(row)), TOP_ROWS * 4))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    regular_rows = max(widths.values(), default=0)
    # A semicolon or bar in a few rows of a one-column list is part of their text, as in a URL.
    if separator in ";|" and regular_rows * 2 <= len(rows):
        regular_rows = -1
    named = max(map(header_score, rows[:TOP_ROWS]), default=0)
    # Under a header of one cell, rows that split hold text with this character in it.
    if named and all(len(row) == 1 for row in rows[:TOP_ROWS] if header_score(row) == named):
        return named, -regular_rows if regular_rows >= 0 else -len(rows)
    # Where rows split equally well, a comma is the likelier to be part of the text or a decimal mark.
    return named, regular_rows + (0.5 if separator in "\t;" and regular_rows > 0 else 0)


def _reader(text: str, separator: str, quoting: int, strict: bool) -> "csv._reader":  # type: ignore[name-defined]
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)  # type: ignore[arg-type]


def _split(text: str, name: str, separator: str, quoting: int) -> Sheet:
    reader = _reader(text, separator, quoting, strict=True)
    sheet = Sheet(separator=separator)
    line, strip = 1, str.strip
    try:
        for cells in reader:
            if any(row := list(map(strip, cells))):
                sheet.rows.append(row)
                sheet.line_numbers.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{name}, line {line}: a quotation mark opens a cell and does not close it. "
            "Is the file cut off? Inside a quoted cell, write each quotation mark twice."
        ) from error
    return sheet


def _without_empty_rows(numbered: Iterable[tuple[int, list[str]]], separator: str = "") -> Sheet:
    kept = [(line, row) for line, row in numbered if any(row)]
    return Sheet([row for _, row in kept], [line for line, _ in kept], separator)


def _workbook_sheets(data: bytes, name: str) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                values = workbook.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
                yield _without_empty_rows(enumerate((list(map(_cell_text, row)) for row in values), 1))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"{name} is not a workbook that can be read ({error}). Save it as CSV.") from error


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unguard(str(value).strip().strip(_INVISIBLE))
