"""The log of the user's decisions. Each act is one entry, and undoing it is a further one.

An entry lists the values that it changes, each with the value before. The collections that `StoredStudy.decisions`
reads hold the result of all entries so far, so that no reader has to go through a long log. Only the log writes them.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from itertools import islice
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec

from topiccrawl.errors import UserError
from topiccrawl.storage.documents import Blobs, Documents
from topiccrawl.storage.records import timestamp
from topiccrawl.storage.store import Store

#: The collection of the entries, the start of the names of the log's other collections, and that of its blobs.
LOG = "log"
_SECONDS_OF_A_TURN = 15
#: The revision in "meta" that changes with every entry. Each collection has one under its own name too.
DECIDED = "decided"
MAX_NOTE_CHARACTERS = 2000
_UNDONE = f"{LOG}/undone"
_READ_AT_ONCE = 200

#: For each collection, the new value of each key. None takes a value away.
Values = Mapping[str, Mapping[str, Any]]


class Entry(msgspec.Struct, omit_defaults=True):
    number: int
    #: It is only a date, or empty, for the decisions that a study of an earlier format held.
    time: str
    coder: str
    #: The kind of act in one word, such as exclude, and what was done as a sentence without its full stop.
    act: str
    what: str
    note: str = ""
    #: The number of the entry that this one takes back.
    undoes: int = 0
    #: The key of the blob with its changes, which can be too many for one document.
    blob: str = ""


class Change(msgspec.Struct, array_like=True):
    collection: str
    key: str
    old: Any
    new: Any
    #: The entries whose values these are. 0 stands for none.
    old_entry: int
    new_entry: int


class Done(NamedTuple):
    """What an act has come to."""

    #: Its entry. An act that changed nothing, as on a double click, has the entry that had done it, or else 0.
    number: int
    #: What to tell the user.
    lines: list[str]


class Log:
    def __init__(self, store: Store, coder: str = "") -> None:
        self._store = store
        self._coder = coder
        self._entries = Documents(store, LOG)
        self._state = Documents(store, f"{LOG}/state")
        self._blobs = Blobs(store, LOG)

    def __len__(self) -> int:
        return int(self._state.get("last", 0))

    def entry(self, number: int) -> Entry:
        if not (found := self.entries([number])):
            known = f"its entries are 1 to {len(self)}" if len(self) else "it has no entry yet"
            raise UserError(f"the history has no entry {number}: {known}")
        return found[0]

    def entries(self, numbers: Iterable[int]) -> list[Entry]:
        """Those that exist, in the order asked for."""
        keys = list(map(_key, numbers))
        stored = self._entries.among(keys)
        return [msgspec.convert(stored[key], Entry) for key in keys if key in stored]

    def newest_first(self) -> Iterator[Entry]:
        numbers = iter(range(len(self), 0, -1))
        while some := list(islice(numbers, _READ_AT_ONCE)):
            yield from self.entries(some)

    def changes(self, entry: Entry) -> list[Change]:
        return msgspec.json.decode(self._blobs.get(entry.blob) or b"[]", type=list[Change])

    def undone_by(self, entries: Iterable[Entry]) -> dict[int, int]:
        """For those of the entries that have been taken back, the entry that did so."""
        found = Documents(self._store, _UNDONE).among([str(entry.number) for entry in entries])
        return {int(number): by for number, by in found.items()}

    def entries_behind(self, collection: str, keys: Iterable[str]) -> dict[str, int]:
        """For each key that an entry in force has set or emptied, that entry's number."""
        return self._authors(collection).among(list(keys))

    def record(self, act: str, what: str, values: Values, note: str = "", time: str | None = None) -> Done:
        """Add an entry that sets the values, unless they all hold already. It needs a transaction of its own."""
        if len(note) > MAX_NOTE_CHARACTERS:
            raise UserError(f"a note can have {MAX_NOTE_CHARACTERS:,} characters at most")
        values = msgspec.json.decode(msgspec.json.encode(values))  # They are compared as they are stored.

        def changes(number: int) -> Iterator[Change]:
            for collection, new in values.items():
                old = Documents(self._store, collection).among(list(new))
                changed = [key for key in new if old.get(key) != new[key]]
                authors = self.entries_behind(collection, changed)
                for key in changed:
                    yield Change(collection, key, old.get(key), new[key], authors.get(key, 0), number)

        if entry := self._add(
            Entry(0, timestamp() if time is None else time, self._coder, act, what, note), changes
        ):
            return Done(entry.number, [f"{what}."])
        earlier = (number for name in values for number in self.entries_behind(name, values[name]).values())
        return Done(max(earlier, default=0), [f"{what}. That was so already."])

    def undo(self, number: int, note: str = "") -> Entry:
        """Take an entry back, unless a later one has changed the same things. Undoing an undo does the act again."""
        entry = self.entry(number)
        done, first, is_undo = self.changes(entry), entry, True
        while first.undoes:
            first, is_undo = self.entry(first.undoes), not is_undo

        def changes(own_number: int) -> Iterator[Change]:
            self.refuse_conflict(entry)
            for one in done:
                yield Change(one.collection, one.key, one.new, one.old, one.new_entry, one.old_entry)
            yield Change(_UNDONE, str(number), None, own_number, 0, own_number)

        act, what = ("undo", f"Undone: {first.what}") if is_undo else ("redo", f"Done again: {first.what}")
        added = self._add(Entry(0, timestamp(), self._coder, act, what, note, number), changes)
        assert added
        return added

    def refuse_conflict(self, entry: Entry) -> None:
        """Raise `UserError` with the entry that keeps this one from being undone, if there is one."""
        if by := self.undone_by([entry]):
            raise UserError(f"entry {entry.number} has been undone already, by entry {by[entry.number]}")
        for collection, some in by_collection(self.changes(entry)).items():
            authors = self.entries_behind(collection, (one.key for one in some))
            if changed := next((one for one in some if authors.get(one.key, 0) != one.new_entry), None):
                author = authors.get(changed.key, 0)
                raise conflict(entry, self.entry(author) if author > entry.number else self._last_on(changed))

    def _last_on(self, change: Change) -> Entry:
        return next(
            entry
            for entry in self.newest_first()
            if any(
                (one.collection, one.key) == (change.collection, change.key) for one in self.changes(entry)
            )
        )

    def _add(self, entry: Entry, changes_of: Callable[[int], Iterable[Change]]) -> Entry | None:
        """Of two writers that want one number, the second works its changes out again after those of the first."""
        while True:
            with self._store.atomically(), self._turn():
                entry.number = self._apply_from(len(self) + 1)
                if not (changes := list(changes_of(entry.number))):
                    return None
                stored = msgspec.json.encode(changes)
                entry.blob = f"{_key(entry.number)} {blake2b(stored, digest_size=8).hexdigest()}"
                self._blobs.put(entry.blob, stored)
                if self._entries.add(_key(entry.number), entry):
                    self._apply(entry.number, changes)
                    self._apply_from(entry.number + 1)
                    return entry

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Let one writer in at a time. MongoDB has no transaction that would, so each leaves a note while it writes.

        A note that stays too long is that of a killed writer, and is taken away.
        """
        mine, seen, since = uuid4().hex, None, 0.0
        while not self._state.add("writer", mine):
            if seen != (seen := self._state.get("writer")):
                since = time.monotonic()
            elif seen and time.monotonic() - since > _SECONDS_OF_A_TURN:
                self._state.delete("writer")
            time.sleep(0.02)
        try:
            yield
        finally:
            self._state.delete("writer")

    def _apply_from(self, number: int) -> int:
        """Apply the entries from `number` on, and give the first free number.

        On MongoDB, a writer may have been killed after it had stored its entry. One that was slow enough to lose its
        turn may have written over the values of a later entry.
        """
        while found := self.entries([number]):
            self._apply(number, self.changes(found[0]))
            number += 1
        return number

    def _apply(self, number: int, changes: list[Change]) -> None:
        collections = by_collection(changes)
        for collection, some in collections.items():
            Documents(self._store, collection).update({one.key: one.new for one in some})
            self._authors(collection).update({one.key: one.new_entry or None for one in some})
        Documents(self._store, "meta").put(dict.fromkeys([DECIDED, *collections], f"entry {number}"))
        self._state.put({"last": number})

    def _authors(self, collection: str) -> Documents:
        return Documents(self._store, f"{LOG}/authors of {collection}")


def conflict(entry: Entry, later: Entry) -> UserError:
    by = f", by {later.coder}" if later.coder else ""
    return UserError(
        f"entry {entry.number} ({entry.what}) cannot be undone, as the later entry {later.number} "
        f"({later.what}{by}) conflicts with that. Undo entry {later.number} first"
    )


def collection_of(kind: str) -> str:
    """The collection that holds the decisions of one kind."""
    return f"decisions/{kind}"


def by_collection(changes: Iterable[Change]) -> dict[str, list[Change]]:
    found = defaultdict(list)
    for change in changes:
        found[change.collection].append(change)
    return found


def _key(number: int) -> str:
    return f"{number:09}"
