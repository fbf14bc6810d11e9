"""What is kept of a bibliographic record, whichever database it came from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

from topiccrawl.text.chinese_institutions import is_in_china
from topiccrawl.text.institution_keys import country_code_of, spelling_key
from topiccrawl.text.institutions import institutions_in, is_chinese

from .countries import country_named, country_of_address

_DOI = re.compile(r"10\.\d{4,9}/\S+")
_YEAR = re.compile(r"\d{4}")
_FIRST_PAGE = re.compile(r"\w+")
_ARTICLES = ("the ", "a ", "an ")
_MOST_PARTS_IN_TITLE = 5


class Affiliation(NamedTuple):
    """An institution as one record spells it. The country is empty where it is not known."""

    name: str
    country: str


class Reference(msgspec.Struct):
    """What a cited reference says of its paper. A Struct, because that is the quickest kind to build.

    `keys` are DOIs and database ids. `volume` and `page` are written as in a `Record`. `titles` are the keys
    of the stretches that could be the title.
    """

    keys: Sequence[str] = ()
    author: str = ""
    year: str = ""
    volume: str = ""
    page: str = ""
    titles: Iterable[str] = ()


class Database(NamedTuple):
    """A source of records. Of two records of one paper, the one of lower `rank` is preferred."""

    rank: int
    split_references: Callable[[str], list[str]]
    parse_reference: Callable[[str], Reference]


# CNKI, Wanfang and reference managers give records with no id that can be trusted, and no references.
OTHER_DATABASE = Database(9, str.splitlines, lambda text: Reference())


class Format(NamedTuple):
    """A kind of export, and what to tell a user whose file lacks addresses or cited references."""

    name: str
    for_addresses: str = ""
    for_references: str = ""


@dataclass(slots=True)
class Record:
    """One record. `leads` are the affiliations of its first and corresponding authors."""

    database: Database
    id: str
    doi: str
    title: str
    first_author: str  # This is "Surname, Initials", or a whole Chinese name.
    year: str
    volume: str
    page: str
    affiliations: list[Affiliation]
    leads: list[Affiliation]
    references: str  # They stay as exported until citations are matched, as they are most of a record.
    corresponding_only: bool = False  # The record has no list of addresses, so co-authors' ones are missing.

    def __post_init__(self) -> None:
        # References write these in either case, and a spreadsheet drops the zeros in front of a number.
        self.volume, self.page = self.volume.lower(), self.page.lower().lstrip("0")


@dataclass
class Export:
    """The records of one file, and what was wrong with it."""

    name: str
    format: Format
    records: list[Record] = field(default_factory=list)
    cut_off: bool = False
    damaged_records: int = 0

    def add(self, record: Record) -> None:
        """Keep `record`, or count it as damaged if it says nothing of a paper."""
        if record.affiliations or spelling_key(record.id + record.doi + record.title):
            self.records.append(record)
        else:
            self.damaged_records += 1


def plain_record(
    *, doi: str, title: str, authors: str, date: str, volume: str, pages: str, addresses: Iterable[str]
) -> Record:
    """A record from a format that does not tie addresses to authors. The first address counts as the lead's."""
    each = (part.strip() for address in addresses for part in re.split("[;；\n]", address))
    by_address = [found for address in each if (found := affiliations_at(address))]
    year, page = _YEAR.search(date), _FIRST_PAGE.search(pages)
    return Record(
        OTHER_DATABASE,
        id="",
        doi=clean_doi(doi),
        title=" ".join(title.split()),
        first_author=surname_first(re.split("[;；/%\n]", authors)[0]),
        year=year[0] if year else "",
        volume=volume,
        page=page[0] if page else "",
        affiliations=list(chain.from_iterable(by_address)),
        leads=list(by_address[0]) if by_address else [],
        references="",
    )


@lru_cache(maxsize=2**16)
def affiliations_at(address: str) -> tuple[Affiliation, ...]:
    """The institutions at an address in English or Chinese, each with its country."""
    country = country_of_address(address)
    names = institutions_in(address.rpartition(",")[0] if country else address)
    return tuple(Affiliation(name, country or _country_in_name(name)) for name in names)


def _country_in_name(name: str) -> str:
    return country_named(country_code_of(name) or ("CN" if is_chinese(name) and is_in_china(name) else ""))


def surname_first(name: str) -> str:
    """`Ann Bee` and `Bee A.` as `Bee, ...`. Of a Chinese list of names, the first."""
    if is_chinese(name):
        return re.split(r"[,，、\s\[]", name.strip())[0]
    start, _, last = name.strip().rpartition(" ")
    if "," in name or not start:
        return name.strip()
    return f"{start}, {last}" if last.endswith(".") or len(last) == 1 else f"{last}, {start}"


def clean_doi(text: str) -> str:
    """The DOI in `text` in lower case, or an empty string."""
    found = _DOI.search(unquote(text) if text.startswith("http") else text)
    return found[0].lower().rstrip(".,;]") if found else ""


def title_key(title: str) -> str:
    """`spelling_key` without an opening article, which some databases leave out of cited titles."""
    return spelling_key(title.partition(" ")[2] if title[:4].lower().startswith(_ARTICLES) else title)


def possible_titles(parts: Iterable[str]) -> Iterator[str]:
    """The key of each short run of a reference's `parts`, since a title can hold the mark between parts."""
    parts = list(parts)
    keys = list(map(spelling_key, parts))
    for start, part in enumerate(parts):
        yield from accumulate(keys[start + 1 : start + _MOST_PARTS_IN_TITLE], initial=title_key(part))
