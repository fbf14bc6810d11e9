"""A study in one SQLite file."""

import atexit
import os
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from topiccrawl.errors import StudyError
from topiccrawl.storage.store import DOCUMENTS, PAGES, TABLES, Row, Table, Where

_WAIT_FOR_WRITER_SECONDS = 120
# At its end, a process waits this long for its own last write, and for the reads of other processes.
_WAIT_FOR_THREAD_SECONDS = 10
_WAIT_FOR_READER_SECONDS = 1
_KEYS_IN_A_QUERY = 500
_ROWS_IN_A_FETCH = 20
_CACHE_KILOBYTES = 32_000
_PAGES_IN_JOURNAL = 8000

# `close_all` closes these stores, and empties the journals of these files, when the process ends.
_open_stores: WeakSet["SqliteStore"] = WeakSet()
_written: set[Path] = set()
_registering = threading.RLock()


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        # In a folder that takes no journal files, such as an archive, a closed study can still be read.
        frozen = path.exists() and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        self._file = path.resolve()
        self._uri = self._file.as_uri() + ("?immutable=1" if frozen else "")
        self._connections: list[sqlite3.Connection] = []
        self._idle_readers: list[sqlite3.Connection] = []
        self._cursors: set[sqlite3.Cursor] = set()
        # One thread uses a store, but `close_all` may come from another.
        self._in_use = threading.RLock()
        with _registering:
            _open_stores.add(self)
        with self._explained():
            self._db = self._connect()
            self._db.execute("PRAGMA synchronous = NORMAL")
            # A crawl writes all over the indexes. With SQLite's small defaults, a large study would slow it down.
            self._db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
            self._db.execute(f"PRAGMA wal_autocheckpoint = {_PAGES_IN_JOURNAL}")

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._uri,
            uri=True,
            timeout=_WAIT_FOR_WRITER_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        self._connections.append(connection)
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._in_use:
                yield
        except sqlite3.Error as error:
            raise StudyError(f"cannot use the study {self._path}: {error}") from error

    def _table_names(self) -> set[str]:
        with self._explained():
            return {name for (name,) in self._db.execute("SELECT name FROM sqlite_master")}

    def is_empty(self) -> bool:
        return not self._table_names()

    def is_study(self) -> bool:
        return {DOCUMENTS.name, PAGES.name} <= self._table_names()

    def identity(self) -> str:
        return f"{socket.gethostname()}:{self._file}"

    def create_tables(self) -> None:
        if not self._db.in_transaction:
            with self._explained():
                self._start_journal()
        with self.atomically():
            for table in TABLES:
                columns = f"{', '.join(table.columns)}, PRIMARY KEY ({', '.join(table.key)})"
                self._db.execute(f"CREATE TABLE IF NOT EXISTS {table.name} ({columns})")
                for index in _indexes(table):
                    name = "_".join((table.name, *index))
                    self._db.execute(
                        f"CREATE INDEX IF NOT EXISTS {name} ON {table.name} ({', '.join(index)})"
                    )

    def _start_journal(self) -> None:
        """With a write-ahead log, readers and the writer never block each other.

        SQLite does not wait for the lock that this change needs, and workers that start together all make it.
        """
        deadline = time.monotonic() + _WAIT_FOR_WRITER_SECONDS
        while True:
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def atomically(self) -> Iterator[None]:
        with self._explained():
            if self._db.in_transaction:
                yield
                return
            _written.add(self._file)
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def put(self, table: Table, rows: Sequence[Row]) -> None:
        if rows:
            with self.atomically():
                self._db.executemany(f"INSERT OR REPLACE {_into(table)}", rows)

    def insert(self, table: Table, row: Row) -> bool:
        with self.atomically():
            return bool(self._db.execute(f"INSERT OR IGNORE {_into(table)}", row).rowcount)

    def get(self, table: Table, where: Where, keys: Sequence[str], columns: Sequence[str]) -> Iterator[Row]:
        for start in range(0, len(keys), _KEYS_IN_A_QUERY):
            some = keys[start : start + _KEYS_IN_A_QUERY]
            among = f"{table.key[-1]} IN ({','.join('?' * len(some))})"
            yield from self._select(table, columns, _condition(where, among), [*where.values(), *some])

    def scan(self, table: Table, where: Where, columns: Sequence[str]) -> Iterator[Row]:
        condition = f"{_condition(where)} ORDER BY {', '.join(table.key)}"
        return self._select(table, columns, condition, list(where.values()))

    def _select(
        self, table: Table, columns: Sequence[str], condition: str, values: Sequence[Any]
    ) -> Iterator[Row]:
        """Reads use a connection of their own, because one that is in mid-read cannot write after another process."""
        with self._explained():
            reader = self._idle_readers.pop() if self._idle_readers else self._connect()
            cursor = reader.execute(f"SELECT {', '.join(columns)} FROM {table.name} {condition}", values)
            self._cursors.add(cursor)
        try:
            while True:
                with self._explained():
                    rows = cursor.fetchmany(_ROWS_IN_A_FETCH)
                for row in rows:
                    yield dict(zip(columns, row, strict=True))
                if len(rows) < _ROWS_IN_A_FETCH:
                    return
        finally:
            self._cursors.discard(cursor)
            self._idle_readers.append(reader)

    def count(self, table: Table, by: Sequence[str], where: Where) -> dict[tuple[Any, ...], int]:
        columns = ", ".join(by)
        query = f"SELECT {columns}, COUNT(*) FROM {table.name} {_condition(where)} GROUP BY {columns}"
        with self._explained():
            return {row[:-1]: row[-1] for row in self._db.execute(query, list(where.values()))}

    def delete(self, table: Table, where: Where) -> None:
        with self.atomically():
            self._db.execute(f"DELETE FROM {table.name} {_condition(where)}", list(where.values()))

    def close(self) -> None:
        with self._in_use:
            # A read that was left half-way would keep its connection open.
            for cursor in self._cursors.copy():
                cursor.close()
            self._cursors.clear()
            for connection in reversed(self._connections):
                connection.close()


@atexit.register
def close_all() -> None:
    """Leave each study as one file, as the process ends. Any other thread that then uses a store blocks."""
    _registering.acquire()
    for store in list(_open_stores):
        if store._in_use.acquire(timeout=_WAIT_FOR_THREAD_SECONDS):
            store.close()
    for file in list(_written):
        with suppress(sqlite3.Error, OSError):
            _empty_journal(file)


def _empty_journal(file: Path) -> None:
    """SQLite does this itself only when the last connection of any process closes.

    It is tried again and again, since a checkpoint that waits for a reader would block a running crawl.
    """
    deadline = time.monotonic() + _WAIT_FOR_READER_SECONDS
    if Path(f"{file}-wal").stat().st_size:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True, timeout=0)) as db:
            while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] and time.monotonic() < deadline:
                time.sleep(0.02)


def _indexes(table: Table) -> list[tuple[str, ...]]:
    """Each index that selects rows ends in the key, so that they come in order."""
    in_order = [tuple(dict.fromkeys((*columns, *table.key))) for columns in table.selections]
    return [index for index in (*in_order, *table.counts) if index != table.key]


def _into(table: Table) -> str:
    names, values = ", ".join(table.columns), ", ".join(f":{column}" for column in table.columns)
    return f"INTO {table.name} ({names}) VALUES ({values})"


def _condition(where: Where, *more: str) -> str:
    terms = [*(f"{column} = ?" for column in where), *more]
    return f"WHERE {' AND '.join(terms)}" if terms else ""
