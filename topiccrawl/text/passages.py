"""The text around a place in a text: some words on each side, or its sentence."""

import re

# A cut moves this far to fall between two words. In a script without spaces it stays where it is.
_LONGEST_WORD = 20
_WORD_AT_START = re.compile(rf"\A\S{{0,{_LONGEST_WORD}}}\s")
_WORD_AT_END = re.compile(rf"\s\S{{0,{_LONGEST_WORD}}}\Z")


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
