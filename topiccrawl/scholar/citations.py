"""Joining the publications that a page spreads over lines for title, authors, venue and downloads."""

import re
from collections.abc import Sequence

from topiccrawl.scholar.names import names_in
from topiccrawl.scholar.years import ONLY_DATE, YEAR

_DOWNLOADS = re.compile(
    r"""(?:\W|pdf|ps|postscript|paper|code|slides|bib(?:tex)?|abstract|arxiv|doi|cite|video|poster|project|page|html)++
      | .{0,20}equal\ contribution.{0,40}""",
    re.IGNORECASE | re.VERBOSE,
)
_VENUE = re.compile(
    r"\b(?:Proc|Proceedings|Conference|Symposium|Workshop|Journal|Trans|Transactions|Press)\b"
)
_BETWEEN_AUTHORS = re.compile(r",? (?:and|&) |[,;，、] ?")
_SHORTEST_FULL_CITATION = 110


def _is_authors(text: str) -> bool:
    parts = _BETWEEN_AUTHORS.split(text.strip(" .,").replace("*", ""))
    return len(parts) > 1 and all(any(names_in(part)) for part in parts)


def _is_venue(text: str) -> bool:
    if ONLY_DATE.fullmatch(text) or len(text) >= _SHORTEST_FULL_CITATION or re.search('["“]|``', text):
        return False
    words = text.split()
    is_brief = len(words) <= 6 and text.isascii() and YEAR.search(text)
    return bool(is_brief or _VENUE.search(" ".join(words[:4])))


def join_citations(texts: Sequence[str]) -> list[str]:
    citations: list[str] = []
    # What the last citation still lacks. Its venue or year closes it.
    lacks: set[str] = set()
    for text in texts:
        if _DOWNLOADS.fullmatch(text):
            lacks = set()
            continue
        part = "authors" if _is_authors(text) else "venue" if _is_venue(text) else "title"
        if part in lacks:
            citations[-1] += f"{'' if citations[-1].endswith(('.', ',', '?')) else '.'} {text}"
        else:
            citations.append(text)
            lacks = {"authors", "title", "venue"}
        lacks = set() if part == "venue" or YEAR.search(text) else lacks - {part}
    return citations
