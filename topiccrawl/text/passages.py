"""The text around a place in a text: some words on each side, or its sentence."""

import re

# A cut moves this far to fall between two words. In a script without spaces it stays where it is.
_LONGEST_WORD = 20
_WORD_AT_START = re.compile(rf"\A\S{{0,{_LONGEST_WORD}}}\s")
_WORD_AT_END = re.compile(rf"\s\S{{0,{_LONGEST_WORD}}}\Z")
_SIDE_OF_A_SENTENCE = 200
_LONGEST_ABBREVIATION = 4
# The full stops of Chinese, Indic scripts, Arabic, Armenian, Ethiopic, Myanmar, Khmer and Tibetan need no space.
_CLOSERS = "\"'”’»)）」』"
_STOP = re.compile(f"[.!?][{_CLOSERS}]*(?= )|[。｡！？।॥؟۔։።။។།]+[{_CLOSERS}]*")


def before(text: str, place: int, most: int) -> str:
    """At most `most` characters up to `place`, which start with a whole word."""
    if place <= most:
        return text[:place]
    return _WORD_AT_START.sub("", text[place - most : place])


def after(text: str, place: int, most: int) -> str:
    """At most `most` characters from `place` on, which end with a whole word."""
    if len(text) - place <= most:
        return text[place:]
    return _WORD_AT_END.sub("", text[place : place + most])


def sentence(line: str, start: int, end: int) -> str:
    """The sentence of `line` that holds the characters from `start` to `end`. A very long one is cut, and shows it.

    >>> sentence("I fish. Ask Dr. Ho of the lab. She knows.", 16, 18)
    'Ask Dr. Ho of the lab.'
    """
    left, right = before(line, start, _SIDE_OF_A_SENTENCE), after(line, end, _SIDE_OF_A_SENTENCE)
    first, last = start - len(left), end + len(right)
    opening, closing = "…" if first else "", "…" if last < len(line) else ""
    for stop in _STOP.finditer(line, first, last + 1):
        if stop.end() <= start and _ends_sentence(line, stop, start):
            first, opening = stop.end(), ""
        elif stop.start() == end or (stop.end() >= end and _ends_sentence(line, stop, start)):
            last, closing = stop.end(), ""
            break
    return opening + line[first:last].strip() + closing


def _ends_sentence(line: str, stop: re.Match[str], kept: int) -> bool:
    """There is no list of abbreviations: a dot that may belong to one ends nothing, so doubt gives more text."""
    if not stop[0].startswith("."):
        return True
    word = before(line, stop.start(), _LONGEST_WORD).rpartition(" ")[2].lstrip("([")
    following = line[stop.end() + 1 : stop.end() + 2]
    if following.islower() or following.isdigit():
        return False
    is_short = len(word) <= _LONGEST_ABBREVIATION and word[-1:].isalnum()
    return not (is_short and (len(word) == 1 or word.istitle() or "." in word or stop.end() + 1 == kept))
