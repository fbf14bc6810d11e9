"""Studies of earlier formats. They are read as if they had today's, and migrated when something is first written.

A step takes a study from one format to the next by plain writes to a draft. Reading uses that draft. Migrating stores
the draft's journal, then writes the new format's number, and only then replays the journal. So a migration that is
killed, or that fills the disk, leaves the old study untouched or the new one whole, also without transactions.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from typing import Any, NamedTuple

from topiccrawl.console import say
from topiccrawl.storage import format1, format2
from topiccrawl.storage.documents import Documents
from topiccrawl.storage.draft import Draft, replay
from topiccrawl.storage.store import FORMAT_VERSION, JOURNAL, Row, Store, Table, Where
from topiccrawl.storage.stored_study import StoredStudy

_SECONDS_BETWEEN_SIGNS_OF_LIFE, _STALE_SECONDS = 1, 15


class Step(NamedTuple):
    #: The release that stored the format which the step starts from.
    release: str
    #: Writes the changes, and returns lines for the user about what no longer holds.
    upgrade: Callable[[Draft], list[str]]


#: By the format that each starts from.
STEPS = {1: Step("0.1", format1.upgrade), 2: Step("0.2", format2.upgrade)}


class _Standing(NamedTuple):
    format: int
    #: The migration to this format has not replayed its journal to the end.
    has_journal: bool


def _standing(store: Store) -> _Standing:
    meta = dict(Documents(store, "meta").items())
    version = meta.get("format", FORMAT_VERSION)
    return _Standing(version, _journal_mark(version) in meta)


def _journal_mark(version: int) -> str:
    return f"journal-{version}"


def _is_current(store: Store) -> bool:
    return _standing(store) == (FORMAT_VERSION, False)


def as_current(store: Store) -> Store:
    """The store, or for a study of an earlier format, one that shows it in today's."""
    return store if _is_current(store) else _EarlierStore(store)


def say_dropped(study: StoredStudy) -> None:
    """Tell what an earlier format held and today's does not, for commands that repeat a study which they only read."""
    for line in study.store.notes if isinstance(study.store, _EarlierStore) else ():
        say(line)


def _journal(store: Store, version: int) -> Iterator[bytes]:
    return (row["write"] for row in store.scan(JOURNAL, {"format": str(version)}, ["write"]))


def _drafted(store: Store, keeps_journal: bool) -> tuple[_Standing, Draft, list[str]]:
    """The draft is made again if another process has migrated the study meanwhile."""
    while True:
        standing, draft = _standing(store), Draft(store, keeps_journal)
        for write in _journal(store, standing.format) if standing.has_journal else ():
            replay(write, draft)
        notes = [
            line for number in range(standing.format, FORMAT_VERSION) for line in STEPS[number].upgrade(draft)
        ]
        if _standing(store) == standing:
            return standing, draft, notes
        draft.close()


def _migrate(store: Store) -> None:
    meta, said_at = Documents(store, "meta"), 0.0

    def still_here() -> None:
        nonlocal said_at
        if time.time() - said_at > _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            meta.put({"migrating": (said_at := time.time())})

    with store.atomically():
        # MongoDB has no transaction to wait for, so a process that is migrating says so.
        while not _is_current(store) and time.time() - meta.get("migrating", 0) < _STALE_SECONDS:
            time.sleep(0.2)
        if _is_current(store):
            return
        still_here()
        standing, draft, notes = _drafted(store, keeps_journal=True)
        with closing(draft):
            if step := STEPS.get(standing.format):
                say(
                    f"Bringing the study from format {standing.format} to format {FORMAT_VERSION}, "
                    f"which version {step.release} cannot open."
                )
                for line in notes:
                    say(line)
                store.create_tables()
                store.delete(JOURNAL, {"format": str(FORMAT_VERSION)})
                for number, write in enumerate(draft.journal()):
                    store.put(
                        JOURNAL, [{"format": str(FORMAT_VERSION), "number": f"{number:09}", "write": write}]
                    )
                    still_here()
                meta.put({_journal_mark(FORMAT_VERSION): True, "format": FORMAT_VERSION})
            for write in draft.journal():
                replay(write, store)
                still_here()
        for version in (standing.format, FORMAT_VERSION):
            meta.delete(_journal_mark(version))
        store.delete(JOURNAL, {})
        meta.delete("migrating")


class _EarlierStore:
    """Reads from the draft until the first write, which migrates the study."""

    def __init__(self, store: Store) -> None:
        self._store = store
        standing, self._draft, self.notes = _drafted(store, keeps_journal=False)
        self.stored_format = standing.format
        # A copy takes these rows as they are read here.
        meta = Documents(self._draft, "meta")
        meta.put({"format": FORMAT_VERSION})
        for key in ("migrating", _journal_mark(standing.format), _journal_mark(FORMAT_VERSION)):
            meta.delete(key)
        self._reading: Store = self._draft
        self.is_empty, self.is_study, self.identity = store.is_empty, store.is_study, store.identity

    def _writing(self) -> Store:
        if self._reading is self._draft:
            _migrate(self._store)
            self._reading, self.stored_format, self.notes = self._store, FORMAT_VERSION, []
        return self._store

    def get(self, table: Table, where: Where, keys: Sequence[str], columns: Sequence[str]) -> Iterator[Row]:
        return self._reading.get(table, where, keys, columns)

    def scan(self, table: Table, where: Where, columns: Sequence[str]) -> Iterator[Row]:
        return self._reading.scan(table, where, columns)

    def count(self, table: Table, by: Sequence[str], where: Where) -> dict[tuple[Any, ...], int]:
        return self._reading.count(table, by, where)

    def create_tables(self) -> None:
        self._writing()

    def atomically(self) -> AbstractContextManager[None]:
        return self._writing().atomically()

    def put(self, table: Table, rows: Sequence[Row]) -> None:
        self._writing().put(table, rows)

    def insert(self, table: Table, row: Row) -> bool:
        return self._writing().insert(table, row)

    def delete(self, table: Table, where: Where) -> None:
        self._writing().delete(table, where)

    def close(self) -> None:
        self._draft.close()
        self._store.close()
