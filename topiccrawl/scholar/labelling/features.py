"""What the default model sees of a line: its words, its form and place on the page, and the heading above it.

Stored models name these features. One may be added under a new `VERSION`, but none may change.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import add, itemgetter
from typing import NamedTuple
from unicodedata import normalize

from topiccrawl.scholar.headings import is_heading, section_named
from topiccrawl.text.chinese import HAN, HAN_CHARACTER

VERSION = 2
_TOKEN = re.compile(rf"[{HAN}]+|[^\W\d_{HAN}]+|\d+|\S")
_ASCII_TOKEN = re.compile(r"[A-Za-z]+|\d+|\S")
_SPACED_HAN = re.compile(rf"(?<![{HAN}])([{HAN}]) +(?=[{HAN}](?![{HAN}]))")
_STEM_LETTERS = 6
_CHARACTERS_READ = 400
_NOT_NAMES = frozenset(
    ["home", "page", "homepa", "the", "of", "and", "for", "s", "profes", "univer", "depart"]
)
_LEAD = re.compile(r"([^:：]{2,50})[:：]")
_MOST_HEADING_WORDS, _MOST_HEADING_CHARACTERS = 6, 14


class LineFeatures(NamedTuple):
    words: list[str]
    #: Each of these starts with a space, as no word does.
    form: list[str]
    #: Since version 2. These start with a space too.
    section: list[str]

    @property
    def is_heading(self) -> bool:
        return bool(self.section) and self.section[-1].startswith(" heads")


@lru_cache(maxsize=1 << 16)
def _read_token(token: str) -> tuple[str, tuple[str, ...]]:
    """A token's shape and its words. Chinese gives characters and their pairs, so needs no dictionary."""
    if HAN_CHARACTER.match(token):
        pairs = [token[start : start + 2] for start in range(len(token) - 1)]
        return f" H{min(len(token), 5)}", (*pairs[:1], *token, *pairs[1:])
    if token.isdecimal():
        return " Y" if len(token) == 4 and "1900" < token < "2100" else f" D{min(len(token), 5)}", ()
    if not token.isalpha():
        return " " + token, ()
    shape = (" A" if len(token) == 1 else " AA") if token.isupper() else " Aa" if token[0].isupper() else " a"
    word = token.lower()
    return shape, ((word.removesuffix("s") if len(word) > 3 else word)[:_STEM_LETTERS],)


def _scale(count: int) -> int:
    """0, 1, 2, 3, then two steps for each doubling."""
    return (count * count).bit_length()


_FROM_TOP = [f" from top {_scale(lines)}" for lines in range(33)]
_FROM_END = [f" from end {_scale(lines)}" for lines in range(9)]


def _line_features(line: str) -> LineFeatures:
    text = line[:_CHARACTERS_READ]
    if not text.isascii():
        text = _SPACED_HAN.sub(r"\1", normalize("NFKC", text))
    tokens = (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)
    read = list(map(_read_token, tokens))
    shapes = [" ^", *map(itemgetter(0), read), " $"]
    form: list[str] = list(dict.fromkeys(map(add, shapes, shapes[1:])))
    form += [f" length {_scale(len(text))}", f" tokens {_scale(len(tokens))}"]
    if len(shapes) <= 7:
        form.append(" whole " + "".join(shapes).replace(" ", ""))
    if words := list(chain.from_iterable(map(itemgetter(1), read))):
        words = [*dict.fromkeys(words), "^" + words[0], words[-1] + "$"]
    return LineFeatures(words, form, [])


@lru_cache(maxsize=4096)  # Menus, buttons and headings repeat.
def _heading(line: str) -> tuple[str, str]:
    """How the line heads a section, and the label that its words suggest. Both are empty for most lines."""
    lead = _LEAD.match(line)
    text = lead[1] if lead else line
    if text.count(" ") >= _MOST_HEADING_WORDS or len(text) > (
        50 if text.isascii() else _MOST_HEADING_CHARACTERS
    ):
        return "", ""
    label = section_named(text)
    if lead and lead.end() < len(line):
        return ("lead", label) if label and is_heading(text) else ("", "")
    if label and (is_heading(text) or label == "other"):
        return "plain", label
    return ("colon", label) if lead else ("loose", label) if label else ("", "")


def _sections(lines: Sequence[str]) -> Iterator[list[str]]:
    """For each line, what it heads and what it stands under. Three headings in a row are a menu."""
    headings = [("", ""), ("", ""), *map(_heading, lines), ("", ""), ("", "")]
    is_plain = [way in ("plain", "loose") for way, _ in headings]
    above, since = "", 0
    for place, (way, label) in enumerate(headings[2:-2]):
        since += 1
        names = [f" under {above}", f" under {above} {min(_scale(since) // 3, 3)}"] if above else []
        if way:
            in_menu = any(all(is_plain[start : start + 3]) for start in range(place, place + 3))
            if way == "plain":
                names, above, since = [], "" if in_menu else label, 0
            elif way == "colon" or way == "lead":
                above, since = f"{way} {label or above.rpartition(' ')[2]}".rstrip(), 0
            names += [f" heads {way} {label}", *[" heads in a menu"] * in_menu]
        yield names


def page_features(lines: Sequence[str]) -> list[LineFeatures]:
    features = [_line_features(line) for line in lines]
    # The first line mostly names the owner, and a signature or biography names them again.
    opening = {word for line in features[:1] for word in line.words[:-2] if len(word) > 1} - _NOT_NAMES
    for place, (line, section) in enumerate(zip(features, _sections(lines), strict=True)):
        line.form.extend((_FROM_TOP[min(place, 32)], _FROM_END[min(len(lines) - 1 - place, 8)]))
        if place and not opening.isdisjoint(line.words[:8]):
            line.form.append(" repeats opening")
        line.section.extend(section)
    return features
