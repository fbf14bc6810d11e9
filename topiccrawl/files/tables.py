"""Tables with named columns, as people and spreadsheets save them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

from topiccrawl.collector import no_garbage_collection
from topiccrawl.errors import UserError

from .delimited import read_delimited
from .numbers import decimal_marks, parse_number
from .sheets import TOP_ROWS, HeaderScore, Sheet, is_workbook, read_workbook
from .text import FilePath, decode, read_bytes

Columns = Mapping[str, Sequence[str]]

#: The usual ways to write yes and no in a cell, each as its `answer_key`.
ANSWERS = {
    **dict.fromkeys("yes y true 1 1.0 1,0 x ok ✓ ✔ √ ja oui 是".split(), True),
    **dict.fromkeys("no n false 0 0.0 0,0 nein non 否".split(), False),
}
_TOTALS = {"total", "totals", "grandtotal", "sum", "合计", "总计"}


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

    def answers(self, name: str) -> list[bool | None]:
        """A column of yes and no, however they are spelt. Empty cells are None."""
        cells = self.column(name)
        keys = list(map(answer_key, cells))
        for index, key in enumerate(keys):
            if key and key not in ANSWERS:
                raise UserError(f"{self.where(index)}: {name} must be yes or no, not {cells[index][:40]!r}.")
        return list(map(ANSWERS.get, keys))

    def where(self, index: int) -> str:
        """The file and line of the row at `index`, to start a message with."""
        return f"{self.name}, line {self.line_numbers[index]}"


def read_sheets(
    data: bytes, name: str, header_score: HeaderScore = lambda row: 0, may_be_cut_off: bool = False
) -> list[Sheet]:
    """Each visible sheet of a workbook, or the one sheet that a text file is. Empty ones are left out."""
    with no_garbage_collection():
        if is_workbook(data):
            sheets = read_workbook(data, name)
        else:
            sheets = [read_delimited(decode(data, name), name, header_score, may_be_cut_off)]
    return [sheet for sheet in sheets if sheet.rows]


def read_rows(path: FilePath) -> list[tuple[int, list[str]]]:
    """The non-empty rows of a file, or of a workbook's first sheet with any, and their line numbers."""
    with no_garbage_collection():
        sheets = read_sheets(read_bytes(path), str(path))
        return list(zip(sheets[0].line_numbers, sheets[0].rows, strict=True)) if sheets else []


def read_table(path: FilePath, columns: Columns, required: Sequence[str] = ()) -> Table:
    """Read a table whose header names at least the `required` columns.

    `columns` maps each name to its other accepted spellings, best first. Case, spaces and punctuation
    do not count. Rows above the header are passed over.
    """
    return parse_table(read_bytes(path), str(path), columns, required)


def parse_table(data: bytes, name: str, columns: Columns, required: Sequence[str] = ()) -> Table:
    """`read_table` for content that is already in memory."""
    sheets = read_sheets(data, name, header_scorer(columns, required))
    if not sheets:
        raise UserError(f"{name} is empty.")
    return find_table(sheets, name, columns, required)


def find_table(sheets: Sequence[Sheet], name: str, columns: Columns, required: Sequence[str] = ()) -> Table:
    """The table in the first of `sheets` that has the header."""
    score = header_scorer(columns, required)
    scored = [(sheet, list(map(score, sheet.rows[:TOP_ROWS]))) for sheet in sheets]
    candidates = [(sheet, scores) for sheet, scores in scored if any(scores)] or ([] if required else scored)
    if not candidates:
        raise _missing_columns(name, sheets, columns, required)
    sheet, scores = candidates[0]
    start = _header_index(sheet.rows, scores)
    return _table(name, sheet, start, _positions(sheet.rows[start], columns))


def header_scorer(columns: Columns, required: Sequence[str]) -> HeaderScore:
    """A function that counts the `columns` that a row names, or gives 0 if a required one is missing."""

    def score(row: list[str]) -> int:
        found = _positions(row, columns)
        return len(found) if all(column in found for column in required) else 0

    return score


@lru_cache(maxsize=1024)
def header_key(cell: str) -> str:
    """What is left of a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", cell).casefold())


def answer_key(cell: str) -> str:
    """What is left of a one-word answer without case and a full stop."""
    return unicodedata.normalize("NFKC", cell).lower().rstrip(".。")


def _positions(row: Iterable[str], columns: Columns) -> dict[str, int]:
    keys = [header_key(cell[:200]) for cell in row]
    found: dict[str, int] = {}
    for column, spellings in columns.items():
        places = (keys.index(key) for key in map(header_key, (column, *spellings)) if key and key in keys)
        if (place := next((place for place in places if place not in found.values()), None)) is not None:
            found[column] = place
    return found


def _header_index(rows: list[list[str]], scores: list[int]) -> int:
    """The first row that names the most columns and is not a one-cell title over wider rows."""
    return max(range(len(scores)), key=lambda index: (scores[index], sum(map(bool, rows[index])) > 1))


def _table(name: str, sheet: Sheet, start: int, positions: dict[str, int]) -> Table:
    header, rows, lines = sheet.rows[start], sheet.rows[start + 1 :], sheet.line_numbers[start + 1 :]
    keys = list(map(header_key, header))
    for place in positions.values():
        if keys.count(keys[place]) > 1:
            raise UserError(f"{name} has two columns named {header[place]!r}. Rename or remove one.")
    if header in rows:  # Files that were joined end to end repeat it.
        lines = [line for line, row in zip(lines, rows, strict=True) if row != header]
        rows = [row for row in rows if row != header]
    if len(rows) > 1 and _is_totals(rows[-1]):
        del rows[-1], lines[-1]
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


def _is_totals(row: list[str]) -> bool:
    """Whether `row` is a caption such as "Total", then only sums and at least one empty cell."""
    caption, *sums = filter(None, row)
    return (
        header_key(caption[:200]) in _TOTALS
        and "" in row
        and all(re.fullmatch(r"[-+\d.,\s]+", cell) for cell in sums)
    )


def _missing_columns(
    name: str, sheets: Sequence[Sheet], columns: Columns, required: Sequence[str]
) -> MissingColumnsError:
    rows = [row for sheet in sheets for row in sheet.rows[:TOP_ROWS]]
    closest = rows[_header_index(rows, [len(_positions(row, columns)) for row in rows])]
    missing = [column for column in required if column not in _positions(closest, columns)]
    wanted = " and no column ".join(
        " or ".join(map(repr, list(dict.fromkeys((column, *columns[column])))[:4])) for column in missing
    )
    return MissingColumnsError(
        f"{name} has no column {wanted}. Its header reads: {', '.join(closest)[:200]!r}."
    )
