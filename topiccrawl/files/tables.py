"""Tables with named columns, as people and spreadsheets save them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

from topiccrawl.errors import UserError

from .numbers import decimal_marks, parse_number
from .sheets import TOP_ROWS, Sheet, no_garbage_collection, read_sheets
from .text import FilePath, read_bytes

__all__ = ["MissingColumnsError", "Table", "header_key", "parse_number", "read_rows", "read_table"]

Columns = Mapping[str, Sequence[str]]


class MissingColumnsError(UserError):
    """No row near the top of the table names every required column."""


@dataclass
class Table:
    """The rows below a header. Cells are trimmed, and every row is as wide as the header."""

    name: str
    header: list[str]
    rows: list[list[str]]
    line_numbers: list[int]
    positions: dict[str, int]
    separator: str = ""

    def __contains__(self, name: str) -> bool:
        return name in self.positions

    def column(self, name: str) -> list[str]:
        """The cells of a column that was asked for; empty ones if the table lacks it."""
        if name not in self.positions:
            return [""] * len(self.rows)
        return list(map(itemgetter(self.positions[name]), self.rows))

    def numbers(self, name: str, default: float | None = None) -> list[float]:
        """A column as numbers, its decimal mark told from all of its cells. Empty cells get `default`."""
        cells = self.column(name)
        distinct = dict.fromkeys(cells)
        marks = decimal_marks(cell for cell in distinct if not cell.isdecimal())
        # Semicolons are used where the comma is the decimal mark, so there `1.234` proves nothing.
        mark = marks.pop() if len(marks) == 1 else "unknown" if marks or self.separator == ";" else None
        values = {}
        for cell in distinct:
            try:
                values[cell] = default if not cell and default is not None else parse_number(cell, mark)
            except ValueError as error:
                raise UserError(f"{self.where(cells.index(cell))}, column {name}: {error}.") from error
        return list(map(values.__getitem__, cells))

    def where(self, index: int) -> str:
        """The file and line of the row at `index`, to start a message with."""
        return f"{self.name}, line {self.line_numbers[index]}"


def read_rows(path: FilePath) -> list[tuple[int, list[str]]]:
    """The non-empty rows of a file, or of a workbook's first sheet with any, and their line numbers."""
    with no_garbage_collection():
        for sheet in read_sheets(read_bytes(path), str(path)):
            if sheet.rows:
                return list(zip(sheet.line_numbers, sheet.rows, strict=True))
    return []


def read_table(path: FilePath, columns: Columns, required: Sequence[str] = ()) -> Table:
    """Read a table whose header names at least the `required` columns.

    `columns` maps each name to its other accepted spellings, best first. Case, spaces and punctuation
    do not count. Rows above the header are passed over.
    """
    return parse_table(read_bytes(path), str(path), columns, required)


def parse_table(data: bytes, name: str, columns: Columns, required: Sequence[str] = ()) -> Table:
    """`read_table` for content that is already in memory."""
    spellings = {column: [header_key(s) for s in (column, *others)] for column, others in columns.items()}

    def score(row: list[str]) -> int:
        found = _positions(row, spellings)
        return len(found) if all(column in found for column in required) else 0

    top_rows: list[list[str]] = []
    with no_garbage_collection():
        for sheet in read_sheets(data, name, score):
            top = sheet.rows[:TOP_ROWS]
            top_rows += top
            if top and (any(map(score, top)) or not required):
                start = _header_index(top, list(map(score, top)))
                return _table(name, sheet, start, _positions(top[start], spellings))
    if not top_rows:
        raise UserError(f"{name} is empty.")
    raise _missing_columns(name, top_rows, spellings, columns, required)


def header_key(cell: str) -> str:
    """What is left of a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", cell[:200]).casefold())


def _positions(row: Iterable[str], spellings: Mapping[str, list[str]]) -> dict[str, int]:
    keys = list(map(header_key, row))
    found: dict[str, int] = {}
    for column, accepted in spellings.items():
        places = (keys.index(key) for key in accepted if key and key in keys)
        if (place := next((place for place in places if place not in found.values()), None)) is not None:
            found[column] = place
    return found


def _header_index(rows: list[list[str]], scores: list[int]) -> int:
    """The first row that names the most columns and is not a one-cell title over wider rows."""
    filled = [sum(map(bool, row)) for row in rows]
    return max(range(len(rows)), key=lambda index: (scores[index], filled[index] > 1))


def _table(name: str, sheet: Sheet, start: int, positions: dict[str, int]) -> Table:
    header, rows, lines = sheet.rows[start], sheet.rows[start + 1 :], sheet.line_numbers[start + 1 :]
    keys = list(map(header_key, header))
    for place in positions.values():
        if keys.count(keys[place]) > 1:
            raise UserError(f"{name} has two columns named {header[place]!r}. Rename or remove one.")
    if header in rows:  # Files that were joined end to end repeat it.
        lines = [line for line, row in zip(lines, rows, strict=True) if row != header]
        rows = [row for row in rows if row != header]
    table = Table(name, header, rows, lines, positions, sheet.separator)
    width = len(header)
    if set(map(len, rows)) - {width}:
        for index, row in enumerate(rows):
            if any(row[width:]):
                raise UserError(
                    f"{table.where(index)} has {len(row)} cells, but the header has {width}. "
                    f"Put quotation marks around any cell that holds {sheet.separator!r}."
                )
            row[width:] = [""] * (width - len(row))
    return table


def _missing_columns(
    name: str,
    rows: list[list[str]],
    spellings: Mapping[str, list[str]],
    columns: Columns,
    required: Sequence[str],
) -> MissingColumnsError:
    closest = rows[_header_index(rows, [len(_positions(row, spellings)) for row in rows])]
    missing = [column for column in required if column not in _positions(closest, spellings)]
    wanted = " and no column ".join(
        " or ".join(map(repr, list(dict.fromkeys((column, *columns[column])))[:4])) for column in missing
    )
    return MissingColumnsError(
        f"{name} has no column {wanted}. Its header reads: {', '.join(closest)[:200]!r}."
    )
