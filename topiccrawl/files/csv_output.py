"""Writing CSV that a spreadsheet opens with its letters intact and its text as text."""

import io
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from topiccrawl.errors import UserError

from .text import FilePath

# Text that already starts with apostrophes gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"'*\s*(?![+-]\d+(?:\.\d+)?(?:[eE][+-]?\d+)?\Z)[=+\-@]")
# A spreadsheet that expects semicolons or tabs ignores the quotation marks after a comma, so it starts a cell after
# each of these. Lists and code have signs there too, so a sign counts only before a call or a reference.
_INNER_FORMULA = r"""(?='*(?:=|[+\-@][^\s;)]*[(|!]))"""
_BREAK = re.compile(rf"[;\t\r\n]{_INNER_FORMULA}")
_GUARDED_BREAK = re.compile(rf"([;\t\r\n])'{_INNER_FORMULA}")
_NEEDS_QUOTES = re.compile(r'[,";\t\r\n]')
_HELD_IN_MEMORY = 2**24


def write_csv(target: IO[str] | FilePath, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write CSV to a text stream or a path. None becomes an empty cell."""
    if not isinstance(target, str | os.PathLike):
        write_lines(target, map(csv_line, chain([header], rows)))
        return
    try:
        with Path(target).open("w", encoding="utf-8", errors="replace", newline="") as stream:
            write_csv(stream, header, rows)
    except OSError as error:
        raise UserError(f"Cannot write {target}: {error.strerror or error}.") from error


def write_lines(stream: IO[str], lines: Iterable[str]) -> None:
    """Write a table's `csv_line`s. In a file they get a byte-order mark if they are not all ASCII.

    Without the mark, Excel garbles such letters. A pipe gets none, as programs take it for part of a column's name.
    """
    stream.writelines(_marked(iter(lines)) if _is_new_file(stream) else lines)


def csv_line(row: Iterable[object]) -> str:
    """One row as RFC 4180 writes it. The csv module cannot quote a cell for a semicolon."""
    line = ",".join(["" if cell is None else _quoted(str(guarded(cell))) for cell in row])
    return f"{line}\r\n" if line else '""\r\n'


def guarded(cell: object) -> object:
    """`cell` with an apostrophe before each text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    return _BREAK.sub(lambda found: f"{found[0]}'", f"'{cell}" if _FORMULA.match(cell) else cell)


def unguard(cell: str) -> str:
    """`cell` as it was before it was `guarded`."""
    if "'" not in cell:
        return cell
    cell = _GUARDED_BREAK.sub(r"\1", cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _is_new_file(stream: IO[str]) -> bool:
    try:
        status = os.fstat(stream.fileno())
    except io.UnsupportedOperation:
        return False
    # A stream in utf-8-sig writes its own mark.
    return stat.S_ISREG(status.st_mode) and not status.st_size and getattr(stream, "encoding", "") == "utf-8"


def _marked(lines: Iterator[str]) -> Iterator[str]:
    """The lines wait until one of them shows that the mark is needed."""
    with SpooledTemporaryFile(_HELD_IN_MEMORY, "w+", encoding="ascii", newline="") as held:
        for line in lines:
            if not line.isascii():
                yield "\ufeff"
                lines = chain([line], lines)
                break
            held.write(line)
        held.seek(0)
        yield from held
    yield from lines
