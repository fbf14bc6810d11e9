"""What the default model sees of a line: its words, and its form and place on the page.

Stored models name these features, so a change here needs a new `VERSION` beside the old one.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from topiccrawl.text.chinese import HAN

VERSION = 1
_TOKEN = re.compile(rf"[{HAN}]+|[^\W\d_{HAN}]+|\d+|\S")
_IS_HAN = re.compile(f"[{HAN}]").match
_SPACED_HAN = re.compile(rf"(?<![{HAN}])([{HAN}]) +(?=[{HAN}](?![{HAN}]))")
_STEM_LETTERS = 6
_CHARACTERS_READ = 400
_NOT_NAMES = frozenset(
    ["home", "page", "homepa", "the", "of", "and", "for", "s", "profes", "univer", "depart"]
)


class LineFeatures(NamedTuple):
    words: list[str]
    #: Each starts with a space, as no word does.
    form: list[str]


@lru_cache(maxsize=1 << 16)
def _read_token(token: str) -> tuple[str, tuple[str, ...]]:
    """A token's shape and its words. Chinese gives characters and their pairs, so needs no dictionary."""
    if _IS_HAN(token):
        pairs = [token[start : start + 2] for start in range(len(token) - 1)]
        return f"H{min(len(token), 5)}", (*pairs[:1], *token, *pairs[1:])
    if token.isdecimal():
        return "Y" if len(token) == 4 and "1900" < token < "2100" else f"D{min(len(token), 5)}", ()
    if not token.isalpha():
        return token, ()
    shape = ("A" if len(token) == 1 else "AA") if token.isupper() else "Aa" if token[0].isupper() else "a"
    word = token.lower()
    return shape, ((word.removesuffix("s") if len(word) > 3 else word)[:_STEM_LETTERS],)


def _scale(count: int) -> int:
    """0, 1, 2, 3, then two steps for each doubling."""
    return (count * count).bit_length()


def _line_features(line: str) -> LineFeatures:
    text = _SPACED_HAN.sub(r"\1", normalize("NFKC", line[:_CHARACTERS_READ]))
    shapes = ["^"]
    words: list[str] = []
    for shape, found in map(_read_token, _TOKEN.findall(text)):
        shapes.append(shape)
        words += found
    shapes.append("$")
    form = [f" {left} {right}" for left, right in dict.fromkeys(pairwise(shapes))]
    form += [f" length {_scale(len(text))}", f" tokens {_scale(len(shapes) - 2)}"]
    if len(shapes) <= 7:
        form.append(" whole " + "".join(shapes))
    if words:
        words = [*dict.fromkeys(words), "^" + words[0], words[-1] + "$"]
    return LineFeatures(words, form)


def page_features(lines: Sequence[str]) -> list[LineFeatures]:
    features = [_line_features(line) for line in lines]
    # The first line mostly names the owner, and a signature or biography names them again.
    opening = {word for line in features[:1] for word in line.words[:-2] if len(word) > 1} - _NOT_NAMES
    for place, line in enumerate(features):
        line.form.append(f" from top {_scale(min(place, 32))}")
        line.form.append(f" from end {_scale(min(len(lines) - 1 - place, 8))}")
        if place and not opening.isdisjoint(line.words[:8]):
            line.form.append(" repeats opening")
    return features
