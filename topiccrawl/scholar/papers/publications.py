"""A page's publications, whether each stands on one line or has lines for title, authors, venue and downloads.

This reads only text, so it serves every theme and every stored page. A line of authors is the surest sign of
a publication: the title is the line before it or after it, as the page's other publications have it.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import TypedDict

from topiccrawl.scholar.headings import is_heading, opens_section
from topiccrawl.scholar.lines import LabelledPage
from topiccrawl.scholar.papers.citations import (
    SHORT_VENUE,
    VENUE_WORD,
    Citation,
    doi_of,
    parse_citation,
    plain_title,
    venue_name,
)
from topiccrawl.scholar.papers.listing import (
    LONGEST_TITLE,
    MISTAKEN_FOR,
    REMARK,
    Line,
    LineForm,
    read_listing,
)
from topiccrawl.scholar.years import YEAR, short_year, year_published


class Publication(TypedDict):
    text: str
    start: int | None
    end: int | None
    title: str
    authors: str
    venue: str
    year: int | None
    doi: str


class _Layout(Enum):
    """How a page orders the lines of a publication."""

    TITLE_AUTHORS = auto()
    TITLE_VENUE_AUTHORS = auto()
    AUTHORS_TITLE = auto()


_RECOMMENDED = "Recommended citation:"
_OTHER_OUTPUTS = re.compile(
    r"""(?:[\w-]+\ ){0,2}(?:talks?|presentations|lectures|software|code|tools|datasets|tutorials|press|media)
        (?:\ (?:and|&)\ (?!publ|paper)\w+)?:?
      | .{0,4}(?:学术报告|软件|软件著作权)\W?""",
    re.IGNORECASE | re.VERBOSE,
)
_CITATIONS_OF_A_RULE, _HEADER_LINES, _MOST_TITLE_WORDS = 8, 15, 20


def _is_dated(text: str) -> bool:
    return bool(YEAR.search(text) or SHORT_VENUE.search(text))


def _names_source(text: str) -> bool:
    return _is_dated(text) or bool(VENUE_WORD.search(text))


def _free(lines: Sequence[Line], place: int, *kinds: LineForm) -> Line | None:
    """The line at `place`, if it is of one of these kinds and no publication has it yet."""
    is_free = 0 <= place < len(lines) and lines[place].kind in kinds and not lines[place].is_taken
    return lines[place] if is_free else None


def _title_before(lines: Sequence[Line], place: int, venue_between: bool = False) -> Line | None:
    """The title above some authors. A venue, a remark or a summary may stand between them."""
    near = _free(
        lines, place - 1, LineForm.TITLE, LineForm.VENUE, LineForm.PROSE, LineForm.DATE, LineForm.CITATION
    )
    if near and venue_between and (far := _free(lines, place - 2, LineForm.TITLE)):
        return far
    if near is None or (near.kind is LineForm.TITLE and " " in near.text):
        return near
    is_aside = (
        near.kind is LineForm.TITLE
        or (near.kind is LineForm.PROSE and (near.text.endswith((".", "…")) or REMARK.match(near.text)))
        or (near.kind is not LineForm.CITATION and _is_dated(near.text))
    )
    far = _free(lines, place - 2, LineForm.TITLE) if is_aside else None
    if far and not far.text.endswith("."):
        return far
    is_title = near.kind is not LineForm.DATE and len(near.text) < LONGEST_TITLE
    return near if is_title and not (near.kind is LineForm.CITATION and YEAR.search(near.text)) else far


def _layout(lines: Sequence[Line], places: Sequence[int]) -> _Layout:
    """The order that fits most of the lines of authors at `places`."""
    above = sum(bool(_free(lines, place - 1, LineForm.TITLE)) for place in places)
    below = sum(
        bool(_free(lines, place + 1, LineForm.TITLE)) and lines[place].names_end > len(lines[place].text) - 9
        for place in places
    )
    between = sum(bool(_free(lines, place - 1, LineForm.VENUE)) for place in places)
    # Authors, title, venue and title, venue, authors differ only in how the list starts.
    if between > above and _title_before(lines, places[0]):
        return _Layout.TITLE_VENUE_AUTHORS
    return _Layout.AUTHORS_TITLE if below > above else _Layout.TITLE_AUTHORS


def _publication(citation: Citation, parts: Sequence[Line], dated: str) -> Publication:
    text = parts[0].text
    for part in parts[1:]:
        text += f"{'' if text.endswith(('.', ',', '?')) else '.'} {part.text}"
    for part in parts:
        part.is_taken = True
    year = year_published(dated) or short_year(dated) or parts[0].year
    title, authors, venue = citation
    return Publication(
        text=text,
        start=year,
        end=year,
        title=title,
        authors=authors,
        venue=venue,
        year=year,
        doi=doi_of(text),
    )


def _venue_at(lines: Sequence[Line], place: int, layout: _Layout) -> Line | None:
    """The line below a title and its authors, unless it is a summary or the next title."""
    line = _free(lines, place, LineForm.VENUE, LineForm.TITLE, LineForm.DATE)
    if line is None or line.kind is LineForm.DATE:
        return line if line and len(line.text) > 4 else None  # A bare year heads the next publications.
    may_be_title = layout is not _Layout.AUTHORS_TITLE and _free(lines, place + 1, LineForm.AUTHORS)
    is_name = line.text.count(" ") < 6 and line.text[:1].isupper()
    return line if not may_be_title and (is_name or _names_source(line.text)) else None


def _around_authors(lines: Sequence[Line], place: int, layout: _Layout, owner: str) -> Publication | None:
    """The publication whose authors stand at `place`."""
    authors = lines[place]
    names, venue = authors.text[: authors.names_end].rstrip(" ,;"), authors.text[authors.names_end :]
    if layout is _Layout.AUTHORS_TITLE:
        if not (title_line := _free(lines, place + 1, LineForm.TITLE)):
            return None
        title, _, venue = parse_citation(title_line.text, owner)
        parts, after = [authors, title_line], place + 2
    else:
        if not (title_line := _title_before(lines, place, layout is _Layout.TITLE_VENUE_AUTHORS)):
            return None
        title, parts, after = plain_title(title_line.text), [title_line, authors], place + 1
        between = lines[place - 1]
        if between is not title_line and between.kind in (LineForm.VENUE, LineForm.DATE):
            parts.insert(1, between)
            venue = between.text
    if venue.lstrip(" .,").startswith("(") and not _is_dated(venue):  # A remark on the authors.
        venue = ""
    if not venue_name(venue) and (below := _venue_at(lines, after, layout)):
        parts.append(below)
        venue = below.text
    # The owner's name alone also stands in a page's header.
    is_header = names == owner and place < _HEADER_LINES and not _names_source(venue)
    is_listed = any(part.label == "publications" for part in parts)
    if is_header or not title or not (is_listed or (YEAR.search(venue) and title_line.label in MISTAKEN_FOR)):
        return None
    dated = " ".join(part.text for part in parts).replace(title, "", 1)
    return _publication(Citation(title, names, venue_name(venue)), parts, dated)


def _from_line(lines: Sequence[Line], place: int, owner: str, bare_titles: bool) -> Publication | None:
    """The publication that starts at a line which no line of authors has claimed."""
    line = lines[place]
    if line.text.startswith(_RECOMMENDED):
        return None
    citation, parts = parse_citation(line.text, owner), [line]
    venue = _free(lines, place + 1, LineForm.VENUE, LineForm.DATE) if not citation.venue else None
    if venue and (venue.kind is LineForm.VENUE or len(venue.text) > 4):
        title = citation.title if citation.authors else plain_title(line.text)
        citation, parts = Citation(title, citation.authors, venue_name(venue.text)), [line, venue]
    # The academicpages theme names the authors only in a citation below the summary.
    for later in lines[place + 2 : place + 5] if len(parts) > 1 else ():
        if later.text.startswith(_RECOMMENDED):
            cited = parse_citation(later.text.removeprefix(_RECOMMENDED).strip(), owner)
            citation = citation._replace(authors=cited.authors)
            break
    dated = " ".join(part.text for part in parts).replace(citation.title, "", 1)
    if not (citation.authors or (citation.venue and _names_source(dated))):
        is_bare_title = bare_titles and line.kind is LineForm.TITLE and not opens_section(line.text)
        if not is_bare_title or line.text.endswith((":", "：")) or line.text.count(" ") > _MOST_TITLE_WORDS:
            return None
        citation = Citation(plain_title(line.text))
    return _publication(citation, parts, dated) if citation.title else None


def _is_publication(entry: Publication, line: Line, is_among_citations: bool, needs_authors: bool) -> bool:
    """Whether a line says enough to be a publication, beside what the page says of its others."""
    if is_heading(entry["title"]) or line.text.startswith("In "):
        return False
    if not is_among_citations and (entry["authors"] or not needs_authors):
        return True
    if entry["authors"]:
        # A list of students is names and institutions too.
        is_plain = line.kind is LineForm.CITATION and "Universit" not in line.text
        return bool(entry["year"] or is_plain or (entry["venue"] and not needs_authors))
    has_own_year = entry["year"] != line.year
    if not needs_authors:
        return has_own_year and bool(entry["venue"])
    is_whole = has_own_year and entry["title"].count(" ") > 2 and "http" not in entry["title"]
    return is_whole and bool(VENUE_WORD.search(entry["venue"]) or line.text[0] in '"“`')


def _sections(lines: Sequence[Line]) -> Iterator[tuple[range, bool]]:
    """The stretches between headings, and whether each lists talks, software or the like."""
    start, is_other = 0, False
    for place, line in enumerate(lines):
        names_other = len(line.text) < 30 and not line.is_taken and bool(_OTHER_OUTPUTS.fullmatch(line.text))
        if line.kind is LineForm.HEADING or (names_other and line.kind is LineForm.TITLE):
            yield range(start, place), is_other
            start, is_other = place + 1, names_other
        elif is_other and line.is_taken:  # That was a button below a paper, and no heading.
            yield range(start, place), False
            start, is_other = place, False
    yield range(start, len(lines)), is_other


def publications_of(page: LabelledPage, owner: str = "") -> tuple[list[Publication], list[str]]:
    """The page's publications in order, and the lines that list its talks, software and other outputs."""
    lines = read_listing(page, owner)
    places = [place for place, line in enumerate(lines) if line.kind is LineForm.AUTHORS]
    layout = _layout(lines, places)
    found = {place: entry for place in places if (entry := _around_authors(lines, place, layout, owner))}
    # Where a list names its authors as a rule, a line without any is a summary, a remark or a tag.
    needs_authors = len(found) + sum(line.kind is LineForm.CITATION for line in lines) >= _CITATIONS_OF_A_RULE
    outputs: list[str] = []
    for section, is_other in _sections(lines):
        is_cited = any(place in found or lines[place].kind is LineForm.CITATION for place in section)
        for place in section:
            line = lines[place]
            if line.is_taken or line.label != "publications":
                continue
            if is_other:
                outputs.append(line.text)
            elif line.kind in (LineForm.CITATION, LineForm.TITLE):
                has_abstract = any(
                    below.text.startswith("Abstract:") for below in lines[place + 1 : place + 2]
                )
                entry = _from_line(lines, place, owner, has_abstract or not (is_cited or len(found) > 2))
                if entry and (has_abstract or _is_publication(entry, line, is_cited, needs_authors)):
                    found[place] = entry
    return [found[place] for place in sorted(found)], outputs
