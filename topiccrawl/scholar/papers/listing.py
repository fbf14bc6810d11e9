"""What each line of a list of publications is: authors, a title, a venue, a whole citation, or a remark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from topiccrawl.scholar.entries import NUMBERING
from topiccrawl.scholar.headings import is_heading
from topiccrawl.scholar.lines import LabelledPage
from topiccrawl.scholar.papers.authors import authors_at, is_all_names
from topiccrawl.scholar.papers.citations import LINKS, TAG, opens_with_venue
from topiccrawl.scholar.years import ONLY_DATE, YEAR


class LineForm(Enum):
    #: Authors alone, or before a venue.
    AUTHORS = auto()
    #: Authors, title and more on one line.
    CITATION = auto()
    VENUE = auto()
    #: Any other line that is short enough to be a title.
    TITLE = auto()
    PROSE = auto()
    HEADING = auto()
    DATE = auto()
    LINKS = auto()


@dataclass(slots=True)
class Line:
    text: str
    label: str
    kind: LineForm
    #: For `AUTHORS`, where the names end.
    names_end: int = 0
    #: The year that heads this part of the list.
    year: int | None = None
    #: Whether the line is already part of a publication.
    is_taken: bool = False


LONGEST_TITLE = 250
#: The model may give these labels to a publication whose form leaves no doubt.
MISTAKEN_FOR = ("projects", "other", "interests", "teaching", "service")
REMARK = re.compile(
    r"""\W*(?:(?:Best|Outstanding|Distinguished|Winner)\b.{0,60}\b(?:Award|Paper|Prize)
           |(?:Oral|Spotlight|Highlight)\b|\(.*\)$|a\.k\.a
           |(?:Also|Preliminary|Earlier|Extended|Revised|Reprinted)\b.{0,30}(?:version|appear|\bin\b))""",
    re.VERBOSE,
)
_BOILERPLATE = re.compile(
    r"""@\w+\ ?\{|\w+\ ?=\ ?[{"\d]|Your\ browser|\W*(?:indicates|denotes|refers)\b
       |.{0,40}(?:[Ee]qual(?:ly)?\ [Cc]ontribut\w+|[Cc]orresponding\ [Aa]uthors?).{0,60}$""",
    re.VERBOSE,
)
_PROSE = re.compile(
    r"""(?:^|\.\ )(?:We|I|My|He|She|His|Her|Our|This|These|Here|Please|See|Click|For\ a|However|Abstract|TL;DR
                   |In\ this|It)\b(?!-).*[.:]$
       |^This\ (?:paper|work)|\b(?:we|my|here|I.ve|Google\ Scholar)\b|(?:full|complete)\ (?:\w+\ )?list
       |\b(?:is|are|was|were)\ (?:accepted|presented|invited|available|the\ (?:co-?)?author)
       |发表.*篇|\d+余?项|如下""",
    re.VERBOSE,
)
_BEFORE_AUTHORS = re.compile(r"\(?(?:[Ww]ith|[Bb]y|Authors?:) ")
_TEAM = re.compile(r"(?:[\w-]+ ){1,4}(?i:team|collaboration|consortium)\b[^.:]{0,40}")
_YEAR_BEFORE_TITLE = re.compile(r"\(\d{4}[a-z]?\)\.? \w+ \w+ \w")
_SHORT_TITLE = re.compile(r"\w{3}[.?] \D+ ")
_LINES_NEAR, _LONGEST_BIBTEX = 3, 25


def _is_venue(text: str) -> bool:
    words = text.count(" ") + 1
    if words > 4 and text.isascii() and (words > 40 or '"' in text or "“" in text):
        return False
    return opens_with_venue(text) or (words <= 6 and text.isascii() and bool(YEAR.search(text)))


def _with_authors(text: str, label: str, owner: str) -> Line | None:
    """The line, if it opens with authors. What follows them tells whether it holds the title too."""
    start = lead_in.end() if (lead_in := _BEFORE_AUTHORS.match(text)) else 0
    authors = authors_at(text, start or (tag.end() if (tag := TAG.match(text)) else 0))
    if len(authors.names) < 2 and (is_all_names(text) or (len(text) < 80 and _TEAM.fullmatch(text))):
        return Line(text, label, LineForm.AUTHORS, len(text))
    if not (authors.are_sure(owner) or (start and authors.names)):
        return None
    rest = text[authors.end :].lstrip(" .,;:)")
    if len(rest) < 3 or is_all_names(text[start:]):
        return Line(text[start:], label, LineForm.AUTHORS, len(text) - start)
    is_aside = (rest[0] in "([" and not YEAR.match(rest, 1) and len(rest) < 50) or LINKS.fullmatch(rest)
    has_title = _SHORT_TITLE.search(rest, 0, 40) or _YEAR_BEFORE_TITLE.match(rest)
    if start or is_aside or (_is_venue(rest) and not has_title):
        return Line(text[start:], label, LineForm.AUTHORS, authors.end - start)
    is_citation = len(authors.names) > 1 or YEAR.search(rest) or label == "publications"
    return Line(text, label, LineForm.CITATION) if is_citation else None


def _read_line(line: str, label: str, owner: str) -> Line:
    text = line[number.end() :] if (number := NUMBERING.match(line)) else line
    is_boilerplate = _BOILERPLATE.match(text)
    if (len(text) < 120 and LINKS.fullmatch(text or ".")) or (is_boilerplate and len(text) < 100):
        return Line(text, label, LineForm.LINKS)
    if len(text) < 30 and ONLY_DATE.fullmatch(text):
        return Line(text, label, LineForm.DATE if YEAR.search(text) else LineForm.LINKS)
    if is_heading(text):
        return Line(text, label, LineForm.HEADING)
    if found := _with_authors(text, label, owner):
        return found
    if is_boilerplate:
        return Line(text, label, LineForm.LINKS)
    if _is_venue(text):
        return Line(text, label, LineForm.VENUE)
    is_prose = _PROSE.search(text) or REMARK.match(text) or len(text) > 2 * LONGEST_TITLE
    return Line(text, label, LineForm.PROSE if is_prose else LineForm.TITLE)


def _is_lone_author(above: Line, line: Line) -> bool:
    """Whether `line`, which stands above a venue, is one name below a title."""
    if not (above.kind is line.kind is LineForm.TITLE and len(line.text) < 35 and above.text.count(" ") > 2):
        return False
    return not above.text.endswith(".") and authors_at(line.text).end == len(line.text)


def _outside_bibtex(lines: list[str]) -> Iterator[int]:
    """The places of the lines that are no part of a BibTeX entry, which repeats the publication above it."""
    entry_ends = 0
    for place, text in enumerate(lines):
        if text.startswith("@") and "{" in text[:20] and text.count("{") > text.count("}"):
            ahead = enumerate(lines[place : place + _LONGEST_BIBTEX], place)
            entry_ends = next((end + 1 for end, line in ahead if line == "}" or line.endswith("}}")), 0)
        if place >= entry_ends:
            yield place


def read_listing(page: LabelledPage, owner: str) -> list[Line]:
    """The page's lines with their kinds, without those that only offer files."""
    lines: list[Line] = []
    year = None
    surname = owner.rpartition(" ")[2]
    for place in _outside_bibtex(page.lines):
        text, label = page.lines[place], page.labels[place]
        if "publications" not in page.labels[max(0, place - _LINES_NEAR) : place + _LINES_NEAR + 1]:
            year = None
            may_list_authors = text.count(",") > 3 or (surname and surname in text and "," in text)
            if not (label in MISTAKEN_FOR and may_list_authors):  # Reading every line closely would be slow.
                lines.append(
                    Line(text, label, LineForm.TITLE if len(text) < LONGEST_TITLE else LineForm.PROSE)
                )
                continue
        line = _read_line(text, label, owner)
        last = lines[-1] if lines else None
        if line.kind is LineForm.HEADING:
            year = None
        elif line.kind is LineForm.DATE and len(line.text) == 4:
            year = int(line.text)
        elif last and line.kind is last.kind is LineForm.AUTHORS:
            # Either one list of authors has two lines, or the first is a title that looks like names.
            if last.text.endswith((",", " and")) or min(last.text.count(","), line.text.count(",")) > 1:
                last.names_end = len(last.text) + 1 + line.names_end
                last.text += " " + line.text
                continue
            if last.text.count(",") <= 1 and not (surname and surname in last.text):
                last.kind = LineForm.TITLE
        elif last and line.kind is LineForm.VENUE and len(lines) > 1 and _is_lone_author(lines[-2], last):
            last.kind, last.names_end = LineForm.AUTHORS, len(last.text)
        line.year = year
        if line.kind is not LineForm.LINKS:
            lines.append(line)
    return lines
