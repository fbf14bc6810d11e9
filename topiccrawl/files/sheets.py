"""Rows of cells before anything is known about a header, and those of Excel and OpenDocument workbooks."""

import io
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from topiccrawl.errors import UserError

from .csv_output import unguard
from .sheet_sizes import check_room

# How many of the columns that the caller wants a row names.
HeaderScore = Callable[[list[str]], int]

# The header is looked for among this many rows.
TOP_ROWS = 50

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass
class Sheet:
    """Non-empty rows of trimmed cells, each with the line on which it starts."""

    rows: list[list[str]] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    separator: str = ""
    # The name on its tab, if it is a workbook's.
    name: str = ""
    # The line of a last row that the file ends in the middle of. That row is not among `rows`.
    cut_off_line: int | None = None
    # If they were asked for: the addresses behind cells, by line and column.
    hyperlinks: dict[tuple[int, int], str] = field(default_factory=dict)


def as_it_looks(text: str) -> str:
    """`text` without differences that nobody sees: split accents, odd spaces, stray byte-order marks."""
    text = text.replace("\xa0", " ").replace("\ufeff", "").replace("\u200b", "").replace("\0", "")
    return unicodedata.normalize("NFC", text.removesuffix("\x1a"))


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, name: str, hyperlinks: bool = False) -> list[Sheet]:
    """The visible sheets, with the values that their formulas had when the file was saved."""
    try:
        if data.startswith(_ZIP):
            check_room(archive := zipfile.ZipFile(io.BytesIO(data)), name)
        # The library reads the hyperlinks of xlsx files only.
        hyperlinks = hyperlinks and data.startswith(_ZIP) and "xl/workbook.xml" in archive.namelist()
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            _sheet(
                workbook.get_sheet_by_name(about.name, load_merged_cells=False, load_hyperlinks=hyperlinks),
                hyperlinks,
            )
            for about in workbook.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ExpatError, ValueError) as error:
        raise UserError(f"{name} is not a workbook that can be read ({error}). Save it as CSV.") from error


def _sheet(source: CalamineSheet, hyperlinks: bool) -> Sheet:
    sheet = Sheet(name=source.name)
    for link in source.hyperlinks if hyperlinks else ():
        sheet.hyperlinks[link.range[0][0] + 1, link.range[0][1]] = link.target or ""
    if source.start is None:
        return sheet
    margin = [""] * source.start[1]
    values: Iterable[Sequence[object]] = source.iter_rows(preserve_errors=True)
    for line, cells in enumerate(values, 1):
        # One stray cell at the foot of a sheet brings a million empty rows with it.
        if cells.count("") < len(cells) and any(row := list(map(_text, cells))):
            sheet.rows.append(margin + row)
            sheet.line_numbers.append(line)
    return sheet


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unguard(as_it_looks(str(value)).strip())
