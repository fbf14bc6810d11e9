"""The distinct papers in a set of exports."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from topiccrawl.collector import no_garbage_collection
from topiccrawl.errors import UserError
from topiccrawl.files.text import FilePath
from topiccrawl.text.institution_keys import spelling_key
from topiccrawl.text.institutions import is_chinese

from ..options import Progress
from .readers.formats import NotAnExportError, read_export
from .readers.sources import find_sources
from .records import Export, Record, title_key

# Shorter titles, such as "Editorial" and "Introduction", do not tell one paper from another.
SHORTEST_TITLE = 20
# A title or DOI that this many papers share is of no use in finding duplicates either.
_MOST_NAMESAKES = 20
# Two spellings of a title have at least this share of their runs of three letters in common.
_LEAST_LIKENESS = 0.8

# A paper's records, one from each database that has it. The first gives its institutions.
Paper = list[Record]


@dataclass
class Collection:
    """Papers, the exports that they came from, and the files that were not exports."""

    papers: list[Paper] = field(default_factory=list)
    exports: list[Export] = field(default_factory=list)
    skipped_files: list[str] = field(default_factory=list)


def read_papers(
    paths: Sequence[FilePath], skip: FilePath | None = None, progress: Progress = lambda _: None
) -> Collection:
    """Read exports from files, folders and archives, and remove duplicates."""
    collection = Collection()
    with no_garbage_collection():
        for source in find_sources(paths, skip):
            try:
                export = read_export(source.data, source.name)
            except NotAnExportError:
                if not source.found:
                    raise
                collection.skipped_files.append(source.name)
            else:
                collection.exports.append(export)
                progress(f"{export.name}: {len(export.records):,} records ({export.format.name})")
        collection.papers = distinct_papers(
            record for export in collection.exports for record in export.records
        )
    if not collection.papers:
        cause = " The export is cut off." if any(export.cut_off for export in collection.exports) else ""
        raise UserError(f"No bibliographic record was found in {', '.join(map(str, paths))}.{cause}")
    return collection


def distinct_papers(records: Iterable[Record]) -> list[Paper]:
    """Group records by paper, in an order that does not depend on the order of the files.

    A database's own ids decide between its records, since a meeting abstract or a chapter can share the DOI
    or title of another record. Otherwise the DOI decides, then the title with the year. An id or DOI never
    joins records that describe different papers.
    """
    described = [(record, _description(record)) for record in sorted(records, key=_fullest_first)]
    _drop_false_ids(described)
    papers: list[Paper] = []
    by_key: dict[str, list[Paper]] = {}
    for record, description in described:
        keys = [
            key for key in (record.id, record.doi, record.title and f"{description} {record.year}") if key
        ]
        paper = next((paper for key in keys for paper in by_key.get(key, ()) if _fits(record, paper)), None)
        if paper is None:
            papers.append(paper := [record])
        elif all(other.database is not record.database for other in paper):
            paper.append(record)
        else:
            continue
        for key in keys:
            if len(namesakes := by_key.setdefault(key, [])) < _MOST_NAMESAKES:
                namesakes.append(paper)
    return papers


def _description(record: Record) -> str:
    """A key for a record's paper: its title, and more fields where another paper could have the same title."""
    title = title_key(record.title)
    if is_chinese(title):  # The Chinese databases disagree about volumes.
        return f"{title} {spelling_key(record.first_author)}"
    if len(title) < SHORTEST_TITLE:
        return f"{title} {spelling_key(record.first_author)} {record.volume} {record.page}"
    return title


def _drop_false_ids(described: list[tuple[Record, str]]) -> None:
    """Empty each id that different papers have. A converter gives every record the id `CNKI:0`."""
    first_with: dict[str, tuple[Record, str]] = {}
    false_ids = set()
    for record, description in described:
        first, expected = first_with.setdefault(record.id, (record, description))
        corrected = record.doi and record.doi == first.doi
        if record.id and description != expected and not (corrected and _could_be_one(record, first)):
            false_ids.add(record.id)
    for record, _ in described:
        if record.id in false_ids:
            record.id = ""


def _fullest_first(record: Record) -> tuple:
    return (
        not record.affiliations,
        record.corresponding_only,
        record.database.rank,
        -len(record.references),
        record.id,
        record.title,
        record.affiliations,
    )


def _fits(record: Record, paper: Paper) -> bool:
    for other in paper:
        if other.database is record.database and other.id and record.id:
            return other.id == record.id
    if any(record.doi and other.doi and record.doi != other.doi for other in paper):
        return False
    return _could_be_one(record, paper[0])


def _could_be_one(one: Record, other: Record) -> bool:
    """Whether two records that share a DOI or a title may be one paper, going by their other fields."""
    title, other_title = title_key(one.title), title_key(other.title)
    pages_differ = bool(one.page and other.page) and one.page != other.page
    if title == other_title and title:
        # The parts of a serial share a title. But Western databases also disagree about pages among themselves.
        pages_count = one.database is other.database or is_chinese(title)
        return not (pages_differ and pages_count) or bool(one.doi and one.doi == other.doi)
    if pages_differ:
        return False
    if not title or not other_title or is_chinese(title) != is_chinese(other_title):
        return True  # A title that is missing or translated cannot be compared.
    surname = spelling_key(one.first_author.partition(",")[0])
    if one.page and other.page and surname and surname in spelling_key(other.first_author):
        return one.database is not other.database or _are_alike(title, other_title)
    return _are_alike(title, other_title)


def _are_alike(*titles: str) -> bool:
    """Whether two titles differ only by a subtitle or a few letters. "Part 1" and "Part 2" are not alike."""
    shorter, longer = sorted(titles, key=len)
    if len(shorter) >= SHORTEST_TITLE and longer.startswith(shorter) and len(longer) > len(shorter) + 3:
        return True
    if re.findall(r"\d+|i+$", shorter) != re.findall(r"\d+|i+$", longer):
        return False
    few, many = ({title[start : start + 3] for start in range(len(title))} for title in (shorter, longer))
    return len(few & many) >= _LEAST_LIKENESS * len(many)
