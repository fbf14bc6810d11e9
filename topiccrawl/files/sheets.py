"""Rows of cells before anything is known about a header, and those of Excel and OpenDocument workbooks."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from topiccrawl.errors import UserError

from .csv_output import unguard
from .text import check_size

# How many of the columns that the caller wants a row names.
HeaderScore = Callable[[list[str]], int]

# The header is looked for among this many rows.
TOP_ROWS = 50

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
# calamine refuses a sheet that spans more cells, and takes this much memory for each cell and each byte of XML.
_MOST_CELLS, _BYTES_PER_CELL, _BYTES_PER_XML_BYTE = 10**8, 32, 3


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


def as_it_looks(text: str) -> str:
    """`text` without differences that nobody sees: split accents, odd spaces, stray byte-order marks."""
    text = text.replace("\xa0", " ").replace("\ufeff", "").replace("\u200b", "").removesuffix("\x1a")
    return unicodedata.normalize("NFC", text)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, name: str) -> list[Sheet]:
    """The visible sheets, with the values that their formulas had when the file was saved."""
    try:
        if data.startswith(_ZIP):
            _check_room(zipfile.ZipFile(io.BytesIO(data)), name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            _sheet(workbook.get_sheet_by_name(about.name, load_merged_cells=False))
            for about in workbook.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(f"{name} is not a workbook that can be read ({error}). Save it as CSV.") from error


def _check_room(package: zipfile.ZipFile, name: str) -> None:
    """calamine ends the whole process when it gets no memory, so this asks for that memory first."""
    check_size(sum(part.file_size for part in package.infolist()), name)
    for part in package.infolist():
        with package.open(part) as xml:
            if not (last := _LAST_CELL.search(xml.read(4096))):
                continue
        columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last[1])))
        cells = min(columns * int(last[2]), _MOST_CELLS)
        try:
            bytes(
                cells * _BYTES_PER_CELL + part.file_size * _BYTES_PER_XML_BYTE
            )  # The zeros are never touched.
        except MemoryError:
            raise UserError(
                f"{name} has a sheet that reaches to the cell {(last[1] + last[2]).decode()}, which is too large "
                "for the memory. Delete its stray cells, or save it as CSV."
            ) from None


def _sheet(source: CalamineSheet) -> Sheet:
    sheet = Sheet(name=source.name)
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
