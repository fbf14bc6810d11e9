"""Reading the user's seed words."""

import re
from pathlib import Path

from topiccrawl.errors import UserError
from topiccrawl.files.tables import header_key, read_rows

from .inputs import LABEL_NAMES

_LABEL_HEADERS = frozenset({"label", *LABEL_NAMES})
_WORD_HEADER = re.compile(r"(?:(?:seed|key)?words?|seeds?|(?:种子|关键)?词)\d*")
_WORD = re.compile(r"[^\s,;，；、]+")


def read_seed_words(path: str | Path) -> dict[str, list[str]]:
    """Each class's seed words, from rows of a label and then one word or several. A header is optional."""
    rows = [cells for _, cells in read_rows(path)]
    label_column, not_words = 0, {0}
    for index, row in enumerate(rows):
        keys = list(map(header_key, row))
        if not _LABEL_HEADERS.isdisjoint(keys) and any(map(_WORD_HEADER.fullmatch, keys)):
            label_column = [key in _LABEL_HEADERS for key in keys].index(True)
            not_words = {
                column
                for column, key in enumerate(keys)
                if (not _WORD_HEADER.fullmatch(key) if key else column < label_column)
            }
            rows = rows[index + 1 :]
            break
    seeds: dict[str, list[str]] = {}
    label = ""
    for row in rows:
        label = "".join(row[label_column : label_column + 1]) or label  # a merged cell fills one row only
        cells = (cell for column, cell in enumerate(row) if column not in not_words)
        seeds.setdefault(label, []).extend(_WORD.findall(" ".join(cells)))
    if not seeds or "" in seeds or not all(seeds.values()):
        raise UserError(f"{path} must have rows of a label and its words, such as: sport,match goal coach")
    return seeds
