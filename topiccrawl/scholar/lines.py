"""A page as plain lines, so that nothing depends on one site's markup, and the labels that lines carry."""

import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

MODEL_KIND = "scholar"
LABELS = (
    "basic",
    "education",
    "work",
    "interests",
    "publications",
    "projects",
    "awards",
    "teaching",
    "service",
    "students",
    "other",
)
LONGEST_LINE = 1000
MOST_LINES = 20_000
# Not after an initial or a short form such as `Prof.` and `Ph.D.`.
_SENTENCE_END = re.compile(
    r"(?<=[。！？])|(?<=[a-z\d)]{4}[.!?]) (?=[A-Z])|(?<=[A-Z]{2}[A-Z)]\.) (?=[A-Z])"
    r"|(?<=[.!]) (?=(?:I(?!\.)|My|Before|Previously|Prior|During|After|Currently|From|Since|In \d+)\b)"
)
_NARROWEST_PAGE = 60
_ENTRY_START = re.compile(r"[•·●▪◦*–-] |\[\w{1,4}\]|\d{1,3}[.)] |(?:19|20)\d\d ?[-–—]")
_ENTRY_END = re.compile(r"(?:(?:19|20)\d\d\W{0,2}|[Pp]resent|\w{3}[.。\]])$")


class LabelledPage(NamedTuple):
    lines: list[str]
    labels: list[str]


def sentences(line: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(line) if (sentence := part.strip())]


def _split(line: str) -> Iterator[str]:
    if len(line) <= LONGEST_LINE:
        yield line
        return
    for sentence in sentences(line):
        for start in range(0, len(sentence), 50 * LONGEST_LINE):  # Wrapping one endless word is quadratic.
            yield from textwrap.wrap(sentence[start : start + 50 * LONGEST_LINE], LONGEST_LINE)


def _unwrapped(lines: list[str]) -> list[str]:
    """Join the lines that a printed page broke at its right margin."""
    width = sorted(map(len, lines))[len(lines) * 9 // 10] if lines else 0
    joined: list[list[str]] = []
    for above, line in pairwise(["", *lines]):
        is_full = len(above) >= max(_NARROWEST_PAGE, 0.8 * width) and not _ENTRY_END.search(above[-12:])
        if above and not _ENTRY_START.match(line) and (is_full or (line[0].islower() and len(above) > 40)):
            joined[-1].append(line)
        else:
            joined.append([line])
    return list(map(" ".join, joined))


def page_lines(text: str, title: str = "", is_printed: bool = False) -> list[str]:
    """The title, then the text's non-empty lines, with the long ones split at sentences.

    The lines of a text that `is_printed`, as a PDF is, are first joined into paragraphs.
    """
    lines = [tidy for line in text.splitlines() if (tidy := " ".join(line.replace("\u200b", "").split()))]
    lines = [" ".join(title.split()), *(_unwrapped(lines) if is_printed else lines)]
    return [part for line in lines if line for part in _split(line)]
