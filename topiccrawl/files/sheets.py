"""Rows of cells, before anything is known about a header."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

# How many of the columns that the caller wants a row names.
HeaderScore = Callable[[list[str]], int]

# The header is looked for among this many rows.
TOP_ROWS = 50


@dataclass
class Sheet:
    """Non-empty rows of trimmed cells, each with the line on which it starts."""

    rows: list[list[str]] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    separator: str = ""
    # The line of a last row that the file ends in the middle of. That row is not among `rows`.
    cut_off_line: int | None = None


def as_it_looks(text: str) -> str:
    """`text` without differences that nobody sees: split accents, odd spaces, stray byte-order marks."""
    text = text.replace("\xa0", " ").replace("\ufeff", "").replace("\u200b", "").removesuffix("\x1a")
    return unicodedata.normalize("NFC", text)
