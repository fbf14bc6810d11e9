"""The history of the user's decisions, and taking any of them back."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from topiccrawl.errors import UserError
from topiccrawl.focus.corrections import PAGE_VERDICTS, show_corrections
from topiccrawl.shell import quoted
from topiccrawl.sites.decisions import MERGES, VERDICTS
from topiccrawl.sites.effects import taking_effect
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.log import Change, Done, Entry, by_collection, collection_of, conflict

_AT_ONCE = 200


def history(study: StoredStudy) -> Iterator[tuple[Entry, int]]:
    """The entries, the newest first, each with the number of the one that has undone it, or 0."""
    entries = study.log.newest_first()
    while some := list(islice(entries, _AT_ONCE)):
        undone = study.log.undone_by(some)
        yield from ((entry, undone.get(entry.number, 0)) for entry in some)


def history_table(entries: Iterable[tuple[Entry, int]]) -> tuple[Sequence[str], list[list[Any]]]:
    """What `history` gives as a table, the oldest entry first."""
    rows = [
        [one.number, one.time, one.coder, one.act, one.what, one.note, one.undoes or None, undone_by or None]
        for one, undone_by in entries
    ]
    return ("entry", "time", "coder", "act", "what", "note", "undoes", "undone_by"), sorted(rows)


def undo(study: StoredStudy, number: int | None = None, note: str = "") -> Done:
    """Take an entry back: by default the coder's latest act that still stands."""
    entry = study.log.entry(_latest(study) if number is None else number)
    changes = by_collection(study.log.changes(entry))
    study.log.refuse_conflict(entry)
    verdicts, merges = (changes.get(collection_of(kind), []) for kind in (VERDICTS, MERGES))
    _refuse_circle(study, entry, merges)
    reseeded = [crawl for crawl in study.crawls() if study.of(crawl).own("seeds").name in changes]
    for seeds in (study.of(crawl).own("seeds") for crawl in reseeded):
        if not any((dict(seeds.items()) | {one.key: one.old for one in changes[seeds.name]}).values()):
            raise UserError(f"undoing entry {entry.number} would leave the crawl no seed. Add another first")

    with taking_effect(
        study, [*(one.key for one in verdicts + merges), *(one.old for one in merges if one.old)]
    ):
        added = study.log.undo(entry.number, note)
    show_corrections(study, [(one.new, one.old) for one in changes.get(collection_of(PAGE_VERDICTS), ())])
    return Done(added.number, [f"{added.what}."])


def latest_act(study: StoredStudy, among_last: int | None = None) -> Entry | None:
    """The coder's latest decision that still stands."""
    entries = islice(history(study), among_last)
    standing = (entry for entry, undone_by in entries if not (undone_by or entry.undoes))
    return next((entry for entry in standing if entry.coder == study.coder), None)


def _latest(study: StoredStudy) -> int:
    if entry := latest_act(study):
        return entry.number
    coders = {entry.coder for entry, _ in islice(history(study), _AT_ONCE)} - {"", study.coder}
    whose = f"by {study.coder}" if study.coder else "without a coder's name" if coders else "left"
    hint = (
        f". Name an entry of the history, or say who you are: --coder {quoted(min(coders))}" if coders else ""
    )
    raise UserError(f"there is no decision {whose} to undo{hint}")


def _refuse_circle(study: StoredStudy, entry: Entry, changes: list[Change]) -> None:
    """Bringing back the merge of A into B would make no sense once B has been merged into A."""
    merges = dict(study.decisions(MERGES).items()) | {one.key: one.old for one in changes}
    for change in changes:
        way = [change.key]
        while (into := merges.get(way[-1])) and into not in way:
            way.append(into)
        if into == change.key:
            others = study.log.entries_behind(change.collection, way).values()
            raise conflict(entry, study.log.entry(max(one for one in others if one != change.new_entry)))
