"""Reading the sites that a user includes or excludes: a list of them, or a sheet with a decision for each."""

import re
from collections.abc import Iterable
from contextlib import suppress

from topiccrawl.errors import UserError
from topiccrawl.files.paths import existing_path
from topiccrawl.files.tables import (
    ANSWERS,
    Columns,
    MissingColumnsError,
    Table,
    answer_key,
    header_key,
    read_rows,
    read_table,
)
from topiccrawl.sites.naming import Choice
from topiccrawl.sites.registry import exact_seeds
from topiccrawl.sites.seed import parse_seed
from topiccrawl.sites.tags import OWN_COLUMNS

MARK_COLUMNS = {
    "decision": ("keep", "include", "included", "verdict", "action", "belongs", "决定"),
    "exclude": ("excluded", "drop", "remove"),
    "note": ("notes", "comment", "备注"),
}
_COLUMNS = {
    "site": ("url", "website", "homepage", "host", "domain", "link", "网站", "网址", "name"),
    "status": (),
    **MARK_COLUMNS,
}
_WORDS = {
    **dict.fromkeys("include included in keep".split(), True),
    **dict.fromkeys("exclude excluded out drop reject rejected remove".split(), False),
}
_OWN_KEYS = {*map(header_key, OWN_COLUMNS), "hits", "matches", "support", "depth"}
_UNDECIDED = {"", "?", "-", "undecided", "maybe", "discovered"}
# A mark alone in its cell, or after an address. "in" and "no" are left out, as they are country codes too.
_STRAY_MARK = re.compile(r"(?:\S+\.\S+\s+)?(include|exclude|keep|drop|yes)", re.IGNORECASE)


def read_choices(source: str, include: bool, note: str, columns: Columns = _COLUMNS) -> list[Choice]:
    """The sites in `source` that are to be included, or else excluded. One bad entry refuses them all.

    In a sheet, the first of `columns` holds the addresses.
    """
    subject = next(iter(columns))
    if (path := existing_path(source)) and path.is_file():
        with suppress(MissingColumnsError):
            if len((table := read_table(source, columns, [subject])).header) > 1:
                return _marked_rows(table, subject, include, note)
        _refuse_stray_marks(source, read_rows(source))
    return [Choice(seed, note) for seed in exact_seeds(source)]


def _marked_rows(table: Table, subject: str, include: bool, note: str) -> list[Choice]:
    choices = []
    rows = zip(table.column(subject), _decisions(table, include), table.column("note"), strict=True)
    for row, (written, decision, own_note) in enumerate(rows):
        if decision is include:
            if not (seed := parse_seed(written)):
                raise UserError(f"{table.where(row)}: {written[:80]!r} is not a URL or host name")
            choices.append(Choice(seed, own_note or note))
    if not choices:
        verb = "include" if include else "exclude"
        raise UserError(f"{table.name} marks no {subject} to {verb}: write {verb} in its column decision")
    return choices


def _decisions(table: Table, include: bool) -> list[bool | None]:
    """For each row, True to include, False to exclude, or None. With no mark at all, every row is meant."""
    if any(table.column("decision") + table.column("exclude")):
        return [_decision(table, row) for row in range(len(table.rows))]
    _refuse_stray_marks(table.name, zip(table.line_numbers, table.rows, strict=True))
    for place, name in enumerate(table.header):
        cells = {answer_key(row[place]) for row in table.rows} - _UNDECIDED
        if header_key(name) not in _OWN_KEYS and {ANSWERS.get(cell) for cell in cells} == {True, False}:
            raise UserError(
                f"{table.name}: the column {name!r} looks like decisions, but is not read as them. "
                "Call it decision, or leave it out to take every row"
            )
    # The table of sites may have been cut down to the rows that are meant, or had its statuses changed.
    if len({status.lower() == "rejected" for status in table.column("status")}) > 1:
        raise UserError(
            f"{table.name} has both members and rejected sites. Add a column decision, "
            "and write include or exclude in the rows that you mean"
        )
    return [include] * len(table.rows)


def _decision(table: Table, row: int) -> bool | None:
    marks = set()
    for column in filter(table.__contains__, ("decision", "exclude")):
        cell = table.rows[row][table.positions[column]]
        word = answer_key(cell)
        if word in ANSWERS:
            marks.add(ANSWERS[word] == (column == "decision"))
        elif word in _WORDS:
            marks.add(_WORDS[word])
        elif word not in _UNDECIDED:
            raise UserError(f"{table.where(row)}: the decision {cell[:40]!r} is neither include nor exclude")
    if len(marks) > 1:
        raise UserError(f"{table.where(row)}: one column includes the site, and another excludes it")
    return next(iter(marks), None)


def _refuse_stray_marks(name: str, rows: Iterable[tuple[int, list[str]]]) -> None:
    """Refuse a sheet with marks outside a known column. Taking all its rows would reverse some decisions."""
    for number, cells in rows:
        if mark := next(filter(None, map(_STRAY_MARK.fullmatch, cells)), None):
            raise UserError(
                f"{name}, line {number}: {mark[1]!r} looks like a decision, but is not read as one. "
                "Put the sites under the header site, and the marks under the header decision"
            )
