"""Which papers of a set cite which."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from topiccrawl.text.institution_keys import spelling_key

from .papers import SHORTEST_TITLE, Paper
from .records import Database, Record, Reference, title_key

BY_IDENTIFIER, BY_PLACE, BY_TITLE = "identifier", "author_year_volume_page", "title"
_PARTICLES = re.compile(r"(?:(?:van|von|de[nrl]?|d[aiu]|l[ae]|dos|el|al|ten|ter)[ -])*", re.IGNORECASE)

# A paper's position in the list of papers, and the way in which a reference was matched to it.
Found = tuple[int, str]


@dataclass
class Citations:
    """Pairs of positions in the list of papers, citing then cited, and how they were found."""

    pairs: list[tuple[int, int]]
    references: int
    matched_by: dict[str, int]


class PaperIndex:
    """Finds the paper that a reference means. A reference that fits two papers equally matches neither."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        self._by_key: dict[str, Found | None] = {}
        self._by_place: dict[tuple[str, str, str], list[tuple[int, Record]]] = {}
        self._by_title: dict[str, dict[str, list[tuple[int, Record]]]] = {}
        for position, paper in enumerate(papers):
            found = (position, BY_IDENTIFIER)
            for record in paper:
                for key in filter(None, (record.id, record.doi)):
                    if self._by_key.setdefault(key, found) is not found:
                        self._by_key[key] = None
                # Proceedings often have no volume and number every paper from page 1.
                if record.page and (record.volume or record.page != "1"):
                    place = (record.year, record.volume, record.page)
                    self._by_place.setdefault(place, []).append((position, record))
                # A short Chinese title is as distinctive as a long one in Latin letters.
                if len(title := title_key(record.title)) >= SHORTEST_TITLE or not title.isascii():
                    of_year = self._by_title.setdefault(record.year, {})
                    of_year.setdefault(title, []).append((position, record))

    def find(self, reference: Reference) -> Found | None:
        for key in reference.keys:
            if found := self._by_key.get(key):
                return found
        place = (reference.year, reference.volume, reference.page)
        if place in self._by_place and (position := _only_fit(reference, self._by_place[place])) is not None:
            return position, BY_PLACE
        if reference.titles and (of_year := self._by_title.get(reference.year)):
            for title in filter(of_year.__contains__, reference.titles):
                if (position := _only_fit(reference, of_year[title], by_title=True)) is not None:
                    return position, BY_TITLE
        return None


def _only_fit(
    reference: Reference, candidates: list[tuple[int, Record]], by_title: bool = False
) -> int | None:
    """The one candidate whose first author is the reference's, however the name is spaced or punctuated."""
    author = spelling_key(reference.author)
    # One source's surname is "van der Berg" and another's "Berg", so a surname may follow such small words.
    particles = _PARTICLES.match(reference.author)
    starts = list(accumulate(map(len, re.findall(r"\w+", particles[0] if particles else "")), initial=0))
    fits = set()
    for position, record in candidates:
        if record.doi and any(reference.keys) and record.doi not in reference.keys:
            continue
        surname, _, given = record.first_author.partition(",")
        expected = spelling_key(surname)
        if not by_title and not reference.volume:
            expected += spelling_key(given)[:1]
        if expected and (
            expected in author if by_title else any(author.startswith(expected, at) for at in starts)
        ):
            fits.add(position)
    return fits.pop() if len(fits) == 1 else None


def match_citations(papers: Sequence[Paper]) -> Citations:
    """Match every reference within the set. A paper cites another at most once, and never itself."""
    index = PaperIndex(papers)

    @cache
    def finder(database: Database) -> Callable[[str], Found | None]:
        # The same reference recurs in many papers, word for word.
        find, parse = index.find, database.parse_reference
        return cache(lambda text: find(parse(text)))

    pairs: list[tuple[int, int]] = []
    matched_by: Counter[str] = Counter()
    total = 0
    for citing, paper in enumerate(papers):
        cited: dict[int, str] = {}
        longest = 0
        for record in paper:
            texts = record.database.split_references(record.references) if record.references else []
            longest = max(longest, len(texts))
            for position, way in filter(None, map(finder(record.database), texts)):
                if position != citing and cited.get(position) != BY_IDENTIFIER:
                    cited[position] = way
        total += longest
        pairs += [(citing, position) for position in cited]
        matched_by.update(cited.values())
    return Citations(pairs, total, {way: matched_by[way] for way in (BY_IDENTIFIER, BY_PLACE, BY_TITLE)})
