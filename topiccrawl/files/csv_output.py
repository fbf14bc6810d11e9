"""Writing CSV in which text stays text when a spreadsheet opens it."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from topiccrawl.errors import UserError

from .text import FilePath

# Text that already starts with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*\s*(?![+-]\d+(?:\.\d+)?(?:[eE][+-]?\d+)?\Z)[=+\-@]")


def write_csv(
    target: IO[str] | FilePath,
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    encoding: str = "utf-8",
) -> None:
    """Write CSV to a text stream, or in `encoding` to a path. None becomes an empty cell."""
    if isinstance(target, str | os.PathLike):
        try:
            with Path(target).open("w", encoding=encoding, errors="replace", newline="") as stream:
                write_csv(stream, header, rows)
        except OSError as error:
            raise UserError(f"Cannot write {target}: {error.strerror or error}.") from error
        return
    # With RFC 4180's line end the writer quotes a lone carriage return too, which would else start a row.
    writer = csv.writer(target, lineterminator="\r\n")
    writer.writerow(guarded(header))
    writer.writerows(map(guarded, rows))


def write_form(path: FilePath, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Write a table that the user fills in with a spreadsheet and gives back.

    Without a byte-order mark, Excel would garble names outside ASCII and save them so. Other tables have
    none, because programs take it for part of the first column's name.
    """
    plain = all(str(cell).isascii() for row in rows for cell in row)
    write_csv(path, header, rows, "utf-8" if plain else "utf-8-sig")


def guarded(row: Iterable[object]) -> list[object]:
    """`row` with an apostrophe before each text that a spreadsheet would run as a formula."""
    return ["'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]


def unguard(cell: str) -> str:
    """`cell` as it was before `write_csv` kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
