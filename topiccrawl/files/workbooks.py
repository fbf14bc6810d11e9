"""The cells of Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Sequence

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from topiccrawl.errors import UserError

from .csv_output import unguard
from .sheets import Sheet, as_it_looks
from .text import check_size

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, name: str) -> list[Sheet]:
    """The visible sheets, with the values that their formulas had when the file was saved."""
    try:
        if data.startswith(_ZIP):
            check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            _sheet(workbook.get_sheet_by_name(about.name, load_merged_cells=False))
            for about in workbook.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"{name} is not a workbook that can be read ({error}). Save it as CSV.") from error


def _sheet(source: CalamineSheet) -> Sheet:
    sheet = Sheet()
    values: Sequence[Sequence[object]] = source.to_python(skip_empty_area=False, preserve_errors=True)
    for line, cells in enumerate(values, 1):
        if any(row := list(map(_text, cells))):
            sheet.rows.append(row)
            sheet.line_numbers.append(line)
    return sheet


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unguard(as_it_looks(str(value)).strip())
