"""Reading the sites that a user includes or excludes: a list of them, or a sheet with a decision for each."""

from contextlib import suppress
from typing import NamedTuple
from unicodedata import normalize

from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.files.tables import MissingColumnsError, Table, read_table
from topiccrawl.seeds.reading import read_seeds
from topiccrawl.seeds.seed import Seed, parse_seed

_COLUMNS = {
    "site": ("url", "website", "host", "domain", "name", "网站", "网址"),
    "decision": ("keep", "include", "included", "verdict", "决定"),
    "exclude": ("excluded", "drop", "remove"),
    "status": (),
    "note": ("notes", "comment", "备注"),
}
_TICKS = {
    **dict.fromkeys("yes y true 1 x ✓ ✔ ja oui 是".split(), True),
    **dict.fromkeys("no n false 0 nein non 否".split(), False),
}
_WORDS = {
    **dict.fromkeys("include included in keep".split(), True),
    **dict.fromkeys("exclude excluded out drop reject rejected remove".split(), False),
}
_UNDECIDED = {"", "?", "-", "undecided", "maybe", "discovered"}


class Choice(NamedTuple):
    seed: Seed
    note: str


def read_choices(source: str, include: bool, note: str) -> list[Choice]:
    """The sites in `source` that are to be included, or else excluded. One bad entry refuses them all."""
    if (table := _table(source)) is None:
        found = read_seeds(source)
        if found.problems or not found.seeds:
            raise UserError(found.problems[0] if found.problems else f"{source!r} names no site")
        return [Choice(seed, note) for seed in found.seeds]
    choices = []
    rows = zip(table.column("site"), _decisions(table, include), table.column("note"), strict=True)
    for row, (written, decision, own_note) in enumerate(rows):
        if decision is include:
            if not (seed := parse_seed(written)):
                raise UserError(f"{table.where(row)}: {written[:80]!r} is not a URL or host name")
            choices.append(Choice(seed, own_note or note))
    if not choices:
        verb = "include" if include else "exclude"
        raise UserError(f"{source} marks no site to {verb}: write {verb} in its column decision")
    return choices


def _table(source: str) -> Table | None:
    """The sheet, if `source` is one with a header."""
    with suppress(OSError, MissingColumnsError):
        path = user_path(source)
        if path.is_file() and len((table := read_table(path, _COLUMNS, ["site"])).header) > 1:
            return table
    return None


def _decisions(table: Table, include: bool) -> list[bool | None]:
    """For each row, True to include, False to exclude, or None. With no mark at all, every row is meant."""
    column = next((name for name in ("decision", "exclude") if any(table.column(name))), None)
    if column is None:
        # The table of sites may have been cut down to the rows that are meant, or had its statuses changed.
        if len({status.lower() == "rejected" for status in table.column("status")}) > 1:
            raise UserError(
                f"{table.name} has both members and rejected sites. Add a column decision, "
                "and write include or exclude in the rows that you mean"
            )
        return [include] * len(table.rows)
    decisions: list[bool | None] = []
    for row, cell in enumerate(table.column(column)):
        word = normalize("NFKC", cell).lower().removesuffix(".0").rstrip(".")
        if word in _TICKS:
            decisions.append(_TICKS[word] == (column == "decision"))
        elif word in _WORDS or word in _UNDECIDED:
            decisions.append(_WORDS.get(word))
        else:
            raise UserError(f"{table.where(row)}: the decision {cell[:40]!r} is neither include nor exclude")
    return decisions
