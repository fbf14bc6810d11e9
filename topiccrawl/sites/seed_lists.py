"""Reading seeds from a list, a text file or a sheet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from topiccrawl.errors import UserError
from topiccrawl.files.paths import SHEET_ENDINGS, existing_path
from topiccrawl.files.sheets import Sheet, is_workbook, read_workbook
from topiccrawl.files.tables import header_key, read_sheets
from topiccrawl.files.text import decode, read_bytes
from topiccrawl.sites.hyphe import IN, Entity, read_corpus
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.text.wording import listed

#: A crawl takes about 14 KB of memory for each seed.
MAX_LINES = 1_000_000

_FILE_NAME = re.compile(r"(?!https?:)(?:[./~\\][^,]*|[^,]*\.(?:txt|csv|tsv|xlsx?|ods|gz|lst))", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_SEPARATOR = re.compile(r"([,;，；、])")
_ENDS_IN_PATH = re.compile(r"\.\w+(?::\d+)?/\S+$")
_TABBED_CELLS = re.compile(r"^[^#\n]*\S\t+[^#\s]", re.MULTILINE)
_LONGEST_URL = 4000
_ROWS_SAMPLED = 200
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")
# Best first, for a sheet with several columns of addresses.
_HEADERS = [
    *("seed", "homepage", "website", "官网", "主页", "网站", "url", "site", "webpage", "host", "domain"),
    *("网址", "域名", "link", "web", "address", "链接"),
]

#: Each entry as it is written, with the number of its line.
Entries = Iterator[tuple[int, str]]


@dataclass
class SeedList:
    seeds: list[Seed] = field(default_factory=list)
    #: One message for each line that names no seed, and for each sheet that is left out.
    problems: list[str] = field(default_factory=list)
    #: The names of a sheet's columns that hold addresses, with the one that was read first.
    columns: list[str] = field(default_factory=list)


def read_seeds(source: str, whole_domains: bool = False) -> SeedList:
    """The distinct seeds in a comma-separated list, or in the text, CSV or xlsx file that `source` names.

    `FILE#NAME` reads a sheet's column of that name.
    """
    source, column, found = source.strip(), "", SeedList()
    for mark in () if existing_path(source) else re.finditer("#", source[:_LONGEST_URL]):
        if mark.start() and (path := existing_path(source[: mark.start()])) and path.is_file():
            source, column = source[: mark.start()], source[mark.end() :]
            break
    if (path := existing_path(source)) and path.is_file():
        data = read_bytes(path)
        if not is_workbook(data) and data.count(b"\n") > MAX_LINES:
            raise UserError(f"{path.name} has more than the limit of {MAX_LINES:,} lines of seeds. Split it.")
        if (entities := read_corpus(source)) is not None:
            return _corpus_seeds(entities, whole_domains)
        place, entries = f"{path.name}, line", _file_entries(path, data, column, found)
    elif _FILE_NAME.fullmatch(source):
        raise UserError(f"there is no file {source}")
    else:
        place, entries = "entry", enumerate((entry for _, entry in _text_entries(source)), 1)
    for number, written in entries:
        if seed := parse_seed(written, whole_domains):
            found.seeds.append(seed)
        else:
            found.problems.append(f"{place} {number}: {written[:80]!r} is not a URL or host name")
    found.seeds = list(dict.fromkeys(found.seeds))
    return found


def _corpus_seeds(entities: list[Entity], whole_domains: bool) -> SeedList:
    found = SeedList()
    for entity in (entity for entity in entities if entity.status == IN):
        found.seeds += ((whole_domains and parse_seed(seed.url, True)) or seed for seed in entity.seeds)
        if not entity.seeds:
            found.problems.append(f"{entity.place}: {entity.name[:80]!r} has no prefix that names a site")
    if not found.seeds:
        found.problems.append("no web entity of this Hyphe corpus has the status IN")
    return found


def _file_entries(path: Path, data: bytes, column: str, found: SeedList) -> Entries:
    """Of a workbook, one sheet is read. Each other sheet that lists addresses is added to the problems."""
    if not (is_workbook(data) or any(suffix.lower() in SHEET_ENDINGS for suffix in path.suffixes)):
        text = decode(data, str(path))
        if not _TABBED_CELLS.search(text):
            return _text_entries(text)
    read = (
        read_workbook(data, str(path), hyperlinks=True) if is_workbook(data) else read_sheets(data, str(path))
    )
    if not (sheets := [_SeedSheet(sheet, column) for sheet in read if sheet.rows]):
        return iter(())
    best = max(sheets, key=lambda sheet: (sheet.is_list, sheet.has_header))
    found.columns = best.columns
    if column and header_key(column) not in map(header_key, best.columns[:1]):
        others = f": those with addresses are {listed(best.columns, 20)}" if best.columns else ""
        raise UserError(f"{path.name} has no column {column!r} with addresses{others}")
    found.problems += (
        f"{path.name}, sheet {sheet.name!r}: it lists addresses too, but only {best.name!r} is read"
        for sheet in sheets
        if sheet.is_list and sheet is not best
    )
    return best.entries()


def _text_entries(text: str) -> Entries:
    for number, line in enumerate(text.splitlines(), 1):
        if header_key(line).removesuffix("s") not in _HEADERS:
            yield from ((number, entry) for entry in _split(_COMMENT.sub("", line)))


def _split(line: str) -> list[str]:
    """The entries of one line or cell. Words beside an address are its label."""
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    first, *others = _SEPARATOR.split(line.strip())
    parts = [first]
    for separator, part in zip(others[::2], others[1::2], strict=True):
        within_url = _ENDS_IN_PATH.search(parts[-1][-_LONGEST_URL:]) and not re.search(r"^$|\s", part)
        if within_url and not parse_seed(part):
            parts[-1] += separator + part
        else:
            parts.append(part)
    entries = []
    for part in filter(None, map(str.strip, parts)):
        words = part.split()
        addresses = [word for word in words if "://" in word or (parse_seed(words[0]) and parse_seed(word))]
        entries += addresses or [part]
    return entries


class _Column(NamedTuple):
    """A column that holds addresses. The best one sorts first."""

    #: Its addresses are mostly on one site, as those of profiles are.
    is_one_site: bool
    #: The place of its header in `_HEADERS`.
    rank: int
    #: How many of the sheet's first rows have no address in it.
    gaps: int
    position: int
    #: The position of the header row, or -1.
    header: int


class _SeedSheet:
    """A sheet's column of addresses, told by its content and its header."""

    def __init__(self, sheet: Sheet, wanted: str) -> None:
        self.name = sheet.name
        rows = [
            (
                line,
                [_address(cell, sheet.hyperlinks.get((line, at))) for at, cell in enumerate(cells)]
                if sheet.hyperlinks
                else cells,
            )
            for line, cells in zip(sheet.line_numbers, sheet.rows, strict=True)
        ]
        self._rows = [
            (line, cells) for line, cells in rows if len(cells) > 1 or not cells[0].startswith("# ")
        ]
        top = [cells for _, cells in self._rows[:_ROWS_SAMPLED]]
        columns = list(filter(None, (_column(top, at) for at in range(max(map(len, top), default=0)))))
        most = len(top) - min((column.gaps for column in columns), default=0)
        full = [column for column in columns if (len(top) - column.gaps) * 2 >= most]
        names = {
            one: (one.header >= 0 and _cell(top[one.header], one.position)) or str(one.position + 1)
            for one in columns
        }
        columns.sort(
            key=lambda one: (header_key(names[one]) != header_key(wanted) or not wanted, one not in full, one)
        )
        self.columns = [names[one] for one in columns]
        self._column = columns[0] if columns else _Column(False, len(_HEADERS), len(top), 0, -1)
        self.has_header = self._column.rank < len(_HEADERS)
        #: Whether most rows have an address. A sheet of notes may name a few too.
        self.is_list = (len(top) - self._column.gaps) * 2 > len(top) - self._column.header - 1

    def entries(self) -> Entries:
        header = self._column.header
        names = [header_key(cell) for cell in self._rows[header][1]] if header >= 0 else []
        status = names.index("status") if "status" in names else None
        rows = self._rows[header + 1 :]
        # A mark that starts most rows belongs to their first column, as in a numbering or in hashtags.
        has_comments = (
            2 * sum(cells[0].startswith("#") for _, cells in rows) <= len(rows) or not self._column.position
        )
        for number, cells in rows:
            is_comment = has_comments and cells[0].startswith("#") and not cells[0][1:].strip().isdigit()
            # An export of a study's sites lists the rejected ones too.
            if not is_comment and (status is None or _cell(cells, status) != "rejected"):
                entries = _split(_COMMENT.sub("", _cell(cells, self._column.position)))
                yield from ((number, entry) for entry in entries or [", ".join(filter(None, cells))])


def _column(rows: list[list[str]], position: int) -> _Column | None:
    found = (next(filter(None, map(parse_seed, _split(_cell(cells, position)))), None) for cells in rows)
    valid = {at: seed.site for at, seed in enumerate(found) if seed}
    if not valid:
        return None
    gaps, first = len(rows) - len(valid), min(valid)
    is_one_site = len(valid) > 1 and len(set(valid.values())) <= max(1, len(valid) // 4)
    # In a sheet of several columns, a row with one cell is a title.
    above = [at for at in reversed(range(first)) if _filled(rows[at]) >= min(2, _filled(rows[first]))]
    for at in above:
        heading = header_key(_cell(rows[at], position))
        for rank, name in enumerate(_HEADERS):
            if name in heading:
                return _Column(is_one_site, rank, gaps, position, at)
    return _Column(
        is_one_site, len(_HEADERS), gaps, position, next((at for at in above if _filled(rows[at]) > 1), -1)
    )


def _address(cell: str, hyperlink: str | None) -> str:
    """The address behind a cell that shows only a word for it."""
    return hyperlink if hyperlink and parse_seed(hyperlink) and not parse_seed(cell) else cell


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
