"""What is kept of a bibliographic record, whichever database it came from."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

_DOI = re.compile(r"10\.\d{4,9}/\S+")


class Affiliation(NamedTuple):
    """An institution as one record spells it. The country is empty where it is not known."""

    name: str
    country: str


class Reference(NamedTuple):
    """What a cited reference says of its paper. `titles` are spelling keys of what could be the title."""

    keys: Iterable[str] = ()
    author: str = ""
    year: str = ""
    volume: str = ""
    page: str = ""
    titles: Iterable[str] = ()


class Database(NamedTuple):
    """A source of records. Of two records of one paper, the one of lower `rank` is preferred."""

    rank: int
    name: str
    split_references: Callable[[str], list[str]]
    parse_reference: Callable[[str], Reference]


@dataclass(slots=True)
class Record:
    """One record. `leads` are the affiliations of its first and corresponding authors."""

    database: Database
    id: str
    doi: str
    title: str
    first_author: str  # "Surname, Initials"
    year: str
    volume: str
    page: str
    affiliations: list[Affiliation]
    leads: list[Affiliation]
    references: str  # Left as exported until citations are matched: this is most of a record's size.
    corresponding_only: bool = False  # It has no list of addresses, so co-authors' ones are missing.


@dataclass
class Export:
    """The records of one file, and what was wrong with it."""

    name: str
    format: str
    records: list[Record] = field(default_factory=list)
    cut_off: bool = False
    damaged_records: int = 0


def clean_doi(text: str) -> str:
    """The DOI in `text` in lower case, or an empty string."""
    found = _DOI.search(unquote(text) if text.startswith("http") else text)
    return found[0].lower().rstrip(".,;]") if found else ""
