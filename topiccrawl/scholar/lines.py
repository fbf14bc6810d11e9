"""A page as plain lines, so that nothing depends on one site's markup."""

import re
import textwrap
from collections.abc import Iterator

LONGEST_LINE = 1000
MOST_LINES = 20_000
# Not after an initial or a short form such as `Prof.` and `Ph.D.`.
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[a-z\d)]{4}[.!?]) (?=[A-Z])")


def sentences(line: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(line) if (sentence := part.strip())]


def _split(line: str) -> Iterator[str]:
    if len(line) <= LONGEST_LINE:
        yield line
        return
    for sentence in sentences(line):
        for start in range(0, len(sentence), 50 * LONGEST_LINE):  # wrapping one endless word is quadratic
            yield from textwrap.wrap(sentence[start : start + 50 * LONGEST_LINE], LONGEST_LINE)


def page_lines(text: str, title: str = "") -> list[str]:
    """The title, then the text's non-empty lines, with the long ones split at sentences."""
    tidy = (" ".join(line.split()) for line in [title, *text.splitlines()])
    return [part for line in tidy if line for part in _split(line)]
