"""A study in one MongoDB database."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import takewhile
from typing import Any, TypeVar
from urllib.parse import unquote

from pymongo import IndexModel, MongoClient, ReplaceOne
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError, ConnectionFailure, OperationFailure, PyMongoError

from topiccrawl.console import say, without_passwords
from topiccrawl.errors import StudyError
from topiccrawl.storage.store import DOCUMENTS, TABLES, Row, Table, Where

#: A server that was there is given this long to come back before the work stops.
PATIENCE_SECONDS = 120
_TIMEOUTS_MS = {"serverSelectionTimeoutMS": 5_000, "socketTimeoutMS": 600_000}
_SHUTDOWN_CODES = {91, 11600, 11602}
_BATCH = 1000
_KEY_SEPARATOR = "\x01"  # This sorts before any character of a key, so joined keys keep their order.

Result = TypeVar("Result")


class MongoStore:
    def __init__(self, uri: str) -> None:
        self._name = without_passwords(uri)
        self._patience = 0
        defaults: dict[str, Any] = {k: v for k, v in _TIMEOUTS_MS.items() if k.lower() not in uri.lower()}
        with self._explained():
            self._client: MongoClient[Row] = MongoClient(uri, **defaults)
            if not unquote(uri.split("://")[1].partition("/")[2].partition("?")[0]):
                raise StudyError(f"{self._name} names no database: write mongodb://HOST/DATABASE")
            self._db = self._client.get_default_database()
            self._client.admin.command("ping")
        self._patience = PATIENCE_SECONDS

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (PyMongoError, ValueError) as error:
            cause = without_passwords(str(error).split(" (configured timeouts")[0].split(", full error")[0])
            raise StudyError(f"cannot use the study {self._name}: {cause}") from None

    def _patiently(self, operation: Callable[[], Result]) -> Result:
        """Run `operation`, which is safe to repeat, through a short absence of the server."""
        deadline = time.monotonic() + self._patience
        told = False
        with self._explained():
            while True:
                try:
                    return operation()
                except (ConnectionFailure, OperationFailure) as error:
                    if not _is_away(error) or time.monotonic() > deadline:
                        self._patience = 0  # Closing down need not wait all over again.
                        raise
                    if not told:
                        told = True
                        say(f"MongoDB does not answer; waiting up to {self._patience} s for it.")
                    time.sleep(0.5)

    def is_empty(self) -> bool:
        return not self._patiently(self._db.list_collection_names)

    def is_study(self) -> bool:
        return DOCUMENTS.name in self._patiently(self._db.list_collection_names)

    def identity(self) -> str:
        documents = self._patiently(lambda: next(self._db.list_collections(filter={"name": DOCUMENTS.name})))
        return documents["info"]["uuid"].hex()

    def create_tables(self) -> None:
        self._patiently(self._create_indexes)

    def _create_indexes(self) -> None:
        # The documents come first: they are what tells a worker that starts at the same time that this is a study.
        for table in TABLES:
            if indexes := list(map(IndexModel, _indexes(table))):
                self._db[table.name].create_indexes(indexes)

    def atomically(self) -> AbstractContextManager[None]:
        """A lone MongoDB server has no transactions, so callers order their writes to be safe without."""
        return nullcontext()

    def put(self, table: Table, rows: Sequence[Row]) -> None:
        collection = self._db[table.name]
        documents = [{"_id": _id(table, row), **row} for row in rows]
        # Most rows are new, and the server inserts several times faster than it replaces.
        if documents and table is not DOCUMENTS:
            documents = documents[self._patiently(lambda: _insert_while_new(collection, documents)) :]
        if writes := [ReplaceOne({"_id": document["_id"]}, document, upsert=True) for document in documents]:
            self._patiently(lambda: collection.bulk_write(writes, ordered=True))

    def insert(self, table: Table, row: Row) -> bool:
        query, update = {"_id": _id(table, row)}, {"$setOnInsert": row}
        result = self._patiently(lambda: self._db[table.name].update_one(query, update, upsert=True))
        return result.upserted_id is not None

    def get(self, table: Table, where: Where, keys: Sequence[str], columns: Sequence[str]) -> Iterator[Row]:
        for start in range(0, len(keys), _BATCH):
            ids = [_id(table, {**where, table.key[-1]: key}) for key in keys[start : start + _BATCH]]
            yield from self._find(table, {"_id": {"$in": ids}}, columns)

    def scan(self, table: Table, where: Where, columns: Sequence[str]) -> Iterator[Row]:
        return self._find(table, _query(table, where), columns)

    def _find(self, table: Table, query: Row, columns: Sequence[str]) -> Iterator[Row]:
        """Read batch by batch from the last key on, since a cursor would not outlive a restart or a pause."""
        after: Row = {}
        # Any other index would have every batch sort all the matching rows again.
        in_key_order = (one for one in _indexes(table) if one[-1] == "_id" and query.keys() >= {*one[:-1]})
        hint = next(in_key_order, ["_id"])

        def next_batch() -> list[Row]:
            found = self._db[table.name].find({"$and": [query, after]}, list(columns), batch_size=_BATCH)
            return list(found.hint(hint).sort("_id").limit(_BATCH))

        while batch := self._patiently(next_batch):
            after = {"_id": {"$gt": batch[-1]["_id"]}}
            for row in batch:
                del row["_id"]
                yield row
            if len(batch) < _BATCH:
                return

    def count(self, table: Table, by: Sequence[str], where: Where) -> dict[tuple[Any, ...], int]:
        stages: list[Row] = [
            {"$match": _query(table, where)},
            {"$group": {"_id": {column: f"${column}" for column in by}, "n": {"$sum": 1}}},
        ]
        # Unasked, the server would read every page's text where an index has all that is needed.
        covering = next((index for index in _indexes(table) if {*by, *where} <= set(index)), None)
        options: Row = {"hint": dict.fromkeys(covering, 1)} if covering else {}
        groups = self._patiently(lambda: list(self._db[table.name].aggregate(stages, **options)))
        return {tuple(group["_id"][column] for column in by): group["n"] for group in groups}

    def delete(self, table: Table, where: Where) -> None:
        self._patiently(lambda: self._db[table.name].delete_many(_query(table, where)))

    def close(self) -> None:
        self._client.close()


def _is_away(error: PyMongoError) -> bool:
    if isinstance(error, BulkWriteError):
        faults = error.details["writeErrors"] + error.details["writeConcernErrors"]
        return all(fault["code"] in _SHUTDOWN_CODES for fault in faults)
    return not isinstance(error, OperationFailure) or error.code in _SHUTDOWN_CODES


def _insert_while_new(collection: Collection[Row], documents: list[Row]) -> int:
    """Insert up to the first document that fails, as one with a known key does, and say how many went in."""
    try:
        return len(collection.insert_many(documents, ordered=True).inserted_ids)
    except BulkWriteError as error:
        return 0 if error.details["writeConcernErrors"] else error.details["nInserted"]


def _id(table: Table, row: Where) -> str:
    return _KEY_SEPARATOR.join(str(row[column]) for column in table.key)


def _indexes(table: Table) -> list[list[str]]:
    """Each index that selects rows ends in the id, so that they come in order. Others only serve counts."""
    return [[*index, "_id"] for index in table.selections] + [list(index) for index in table.counts]


def _query(table: Table, where: Where) -> Row:
    """Where the first key columns are given, the ids are narrowed down too, which needs no other index."""
    given = [str(where[column]) for column in takewhile(where.__contains__, table.key)]
    start = _KEY_SEPARATOR.join(given)
    if len(given) == len(table.key):
        return {**where, "_id": start}
    return {**where, "_id": {"$gt": f"{start}\x01", "$lt": f"{start}\x02"}} if given else dict(where)
