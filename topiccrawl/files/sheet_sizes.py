"""Whether a workbook fits the memory. One stray cell far from the table makes a small file a huge grid."""

import re
import zipfile
from dataclasses import dataclass
from typing import IO
from xml.parsers import expat

from topiccrawl.errors import UserError

from .text import check_size

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
# calamine refuses a sheet that spans more cells, and takes this much memory for each cell and each byte of XML.
_MOST_CELLS, _BYTES_PER_EXCEL_CELL, _BYTES_PER_OPEN_CELL, _BYTES_PER_XML_BYTE = 10**8, 32, 64, 3


@dataclass
class _Span:
    rows: int = 0
    columns: int = 0

    @property
    def cells(self) -> int:
        return self.rows * self.columns


def check_room(package: zipfile.ZipFile, name: str) -> None:
    """calamine ends the whole process when it gets no memory, so this asks for that memory first."""
    check_size(sum(part.file_size for part in package.infolist()), name)
    for part in package.infolist():
        for_xml = part.file_size * _BYTES_PER_XML_BYTE
        with package.open(part) as xml:
            if part.filename == "content.xml" and (spans := _open_document_spans(xml)):
                largest = max(spans, key=lambda span: span.cells)
                for_cells = sum(span.cells for span in spans) * _BYTES_PER_OPEN_CELL
                if largest.cells > _MOST_CELLS or not _has_memory(for_cells + for_xml):
                    raise _too_large(name, largest)
            elif span := _excel_span(xml):
                # Some programs state the whole grid as the span, so it is no reason to refuse by itself.
                for_cells = min(span.cells, _MOST_CELLS) * _BYTES_PER_EXCEL_CELL
                if not _has_memory(for_cells + for_xml):
                    raise _too_large(name, span)


def _too_large(name: str, span: _Span) -> UserError:
    return UserError(
        f"{name} has a sheet that spans {span.rows:,} rows and {span.columns:,} columns, which is too large "
        "for the memory. Delete its stray cells, or save it as CSV."
    )


def _has_memory(size: int) -> bool:
    try:
        bytes(size)  # The zeros are never touched, so this takes no time.
    except MemoryError:
        return False
    return True


def _excel_span(xml: IO[bytes]) -> _Span | None:
    """Excel keeps each sheet in a part of its own, which names its last cell at the top."""
    if not (last := _LAST_CELL.search(xml.read(4096))):
        return None
    columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last[1])))
    return _Span(int(last[2]), columns)


def _open_document_spans(xml: IO[bytes]) -> list[_Span]:
    """OpenDocument keeps all sheets in one part, and writes a run of equal rows or cells once, with its length."""
    spans: list[_Span] = []
    row = column = 0

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "table:table":
            spans.append(_Span())
            row = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif spans and tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                spans[-1].rows, spans[-1].columns = row, max(column, spans[-1].columns)

    parser = expat.ParserCreate()
    parser.StartElementHandler = on_element
    parser.ParseFile(xml)
    return spans
