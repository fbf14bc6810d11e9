"""When two names of an institution are the same name."""

import re
import unicodedata
from functools import cache

from topiccrawl.word_file import shipped_lines

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASCII_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
# Web of Science leaves these out.
_SMALL_WORDS = frozenset(
    ("the", "of", "and", "for", "at", "in", "on", "de", "del", "della", "degli", "studi", "di", "da", "do")
) | {"des", "du", "et", "la", "y", "zu", "fur", "und"}


def spelling_key(name: str) -> str:
    """`name` without case, accents, spaces and punctuation: `Xi'an` and `XI AN` are both `xian`."""
    if name.isascii():
        return name.encode().translate(None, _ASCII_PUNCTUATION).lower().decode()
    return _NOT_ALPHANUMERIC.sub("", _folded(name))


def label_key(label: str) -> str:
    """`spelling_key` for a node's label, in which `Univ Sci [China]` is not `Univ Sci China`."""
    name, _, country = label.partition("[")
    return f"{spelling_key(name)}[{spelling_key(country)}" if country else spelling_key(name)


def abbreviated_words(name: str) -> list[str]:
    """The words of `name` as Web of Science would shorten them, in their order."""
    words = _NOT_ALPHANUMERIC.split(re.sub("['’]", "", _folded(name)))
    return [_abbreviation(word) for word in words if word and word not in _SMALL_WORDS]


def abbreviation_key(name: str) -> str:
    """A key that a full name shares with its abbreviation: `Tsinghua University` with `Tsinghua Univ`."""
    return "".join(abbreviated_words(name))


def _folded(name: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))


@cache
def _abbreviation(word: str) -> str:
    forms = _forms()
    starts = (word[:end] + "*" for end in range(min(len(word), 20), 3, -1))
    return next((forms[form] for form in (word, *starts) if form in forms), word)


@cache
def _forms() -> dict[str, str]:
    lines = shipped_lines(__package__, "abbreviations.txt")
    return {form: abbreviation for abbreviation, *forms in lines for form in forms}
