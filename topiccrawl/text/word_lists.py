"""Users' own dictionaries and stop words."""

import re
from pathlib import Path

from topiccrawl.files.text import read_text

from .words import Tokenizer

_SEPARATORS = re.compile(r"[\s,;，；、\"]+")


def _lines(path: str | Path | None) -> list[list[str]]:
    lines = read_text(Path(path)).splitlines() if path else []
    entries = (_SEPARATORS.sub(" ", line).split() for line in lines if not line.lstrip().startswith("#"))
    return [entry for entry in entries if entry]


def read_tokenizer(dictionary: str | Path | None = None, stop_words: str | Path | None = None) -> Tokenizer:
    """A tokenizer from a dictionary in jieba's format (`term [frequency] [tag]`) and a list of stop words."""
    terms = {
        term: int(rest[0]) if rest and rest[0].isdecimal() else None for term, *rest in _lines(dictionary)
    }
    return Tokenizer(terms, (word for line in _lines(stop_words) for word in line))
