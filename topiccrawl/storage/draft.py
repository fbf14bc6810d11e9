"""A store as it would be after some writes, which the store itself does not get."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from topiccrawl.storage.rows import pack_row, unpack_row
from topiccrawl.storage.sqlite import SqliteStore
from topiccrawl.storage.store import JOURNAL, PAGES, TABLES, Row, Store, Table, Where

_ROWS_AT_ONCE = 500
_TABLE_NAMED = {table.name: table for table in TABLES}


class Draft:
    """The first write to a collection, or to a crawl's part of a table, copies that part to a temporary file.

    All other rows are read from `base`. Captures are too many to copy, so they cannot be written.
    """

    def __init__(self, base: Store, keeps_journal: bool) -> None:
        self.base = base
        self.is_empty, self.is_study, self.identity = base.is_empty, base.is_study, base.identity
        self._folder = TemporaryDirectory(prefix="topiccrawl-")
        self._scratch = SqliteStore(Path(self._folder.name) / "draft.sqlite")
        self._scratch.create_tables()
        self._keeps_journal = keeps_journal
        self._writes = 0
        #: What is read from the temporary file: whole tables, and in others some values of the first key column.
        self._tables: set[Table] = set()
        self._parts: dict[Table, set[Any]] = defaultdict(set)
        self._deferred: dict[Table, Callable[[], None]] = {}

    def defer(self, table: Table, fill: Callable[[], None]) -> None:
        """Call `fill` when the table is first used, since many commands never use it."""
        self._deferred[table] = fill

    def journal(self) -> Iterator[bytes]:
        """Every write so far, for `replay`."""
        for table in list(self._deferred):
            self._fill(table)
        return (row["write"] for row in self._scratch.scan(JOURNAL, {}, ["write"]))

    def _fill(self, table: Table) -> None:
        if fill := self._deferred.pop(table, None):
            fill()

    def _holders(self, table: Table, where: Where) -> list[Store]:
        """The stores that have the matching rows. Of two, the first is the base."""
        self._fill(table)
        if table in self._tables or where.get(table.key[0]) in self._parts[table]:
            return [self._scratch]
        return [self.base, self._scratch] if self._parts[table] and table.key[0] not in where else [self.base]

    def get(self, table: Table, where: Where, keys: Sequence[str], columns: Sequence[str]) -> Iterator[Row]:
        (holder,) = self._holders(table, where)
        return holder.get(table, where, keys, columns)

    def scan(self, table: Table, where: Where, columns: Sequence[str]) -> Iterator[Row]:
        if len(holders := self._holders(table, where)) == 1:
            return holders[0].scan(table, where, columns)
        old, new = (one.scan(table, where, list(dict.fromkeys([*table.key, *columns]))) for one in holders)
        unchanged = (row for row in old if row[table.key[0]] not in self._parts[table])
        rows = heapq.merge(unchanged, new, key=itemgetter(*table.key))
        return ({column: row[column] for column in columns} for row in rows)

    def count(self, table: Table, by: Sequence[str], where: Where) -> dict[tuple[Any, ...], int]:
        if len(holders := self._holders(table, where)) == 1:
            return holders[0].count(table, by, where)
        return Counter(tuple(row[column] for column in by) for row in self.scan(table, where, by))

    def put(self, table: Table, rows: Sequence[Row]) -> None:
        for part in {row[table.key[0]] for row in rows}:
            self._take_over(table, part)
        self._scratch.put(table, rows)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            self._note(table, "put", rows[start : start + _ROWS_AT_ONCE])

    def insert(self, table: Table, row: Row) -> bool:
        is_new = not any(self.scan(table, {column: row[column] for column in table.key}, table.key))
        self.put(table, [row] if is_new else [])
        return is_new

    def delete(self, table: Table, where: Where) -> None:
        """`where` is empty, or names the first key column. The table may be one that this format no longer has."""
        self._fill(table)
        if not where:
            self._tables.add(table)
        elif len(where) == 1:
            self._parts[table].add(where[table.key[0]])
        else:
            self._take_over(table, where[table.key[0]])
        if table in TABLES:
            self._scratch.delete(table, where)
        self._note(table, "delete", where)

    def _take_over(self, table: Table, part: Any) -> None:
        assert table is not PAGES
        where = {table.key[0]: part}
        if self._holders(table, where) == [self.base]:
            rows = self.base.scan(table, where, table.columns)
            while some := list(islice(rows, _ROWS_AT_ONCE)):
                self._scratch.put(table, some)
            self._parts[table].add(part)

    def _note(self, table: Table, method: str, argument: Sequence[Row] | Where) -> None:
        if self._keeps_journal:
            self._writes += 1
            write = pack_row([table.name, table.key, method, argument])
            self._scratch.put(JOURNAL, [{"format": "", "number": f"{self._writes:09}", "write": write}])

    def create_tables(self) -> None:
        """The temporary file has them all."""

    def atomically(self) -> AbstractContextManager[None]:
        return nullcontext()

    def close(self) -> None:
        """The base stays open."""
        self._scratch.close()
        self._folder.cleanup()


def replay(write: bytes, store: Store) -> None:
    """Make one write of a journal. A journal has the same result however much of it was replayed before."""
    name, key, method, argument = unpack_row(write)
    table = _TABLE_NAMED.get(name) or Table(name, tuple(key), ())
    (store.put if method == "put" else store.delete)(table, argument)
