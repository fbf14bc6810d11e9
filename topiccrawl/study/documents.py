"""Named collections of JSON values, for all that a study holds beside pages, sites and links."""

from collections.abc import Iterator, Mapping
from typing import Any

from topiccrawl.study.rows import from_json, to_json
from topiccrawl.study.store import DOCUMENTS, Store


class Documents:
    """A collection of JSON values by key, such as the seeds, the runs or the scholars."""

    def __init__(self, store: Store, collection: str) -> None:
        self._store = store
        self._where = {"collection": collection}

    def get(self, key: str, default: Any = None) -> Any:
        rows = list(self._store.scan(DOCUMENTS, self._where | {"key": key}, ["value"]))
        return from_json(rows[0]["value"]) if rows else default

    def items(self) -> Iterator[tuple[str, Any]]:
        """Every key and value, in order of the keys."""
        for row in self._store.scan(DOCUMENTS, self._where, ["key", "value"]):
            yield row["key"], from_json(row["value"])

    def put(self, values: Mapping[str, Any]) -> None:
        rows = [self._where | {"key": key, "value": to_json(value)} for key, value in values.items()]
        self._store.put(DOCUMENTS, rows)

    def delete(self, key: str) -> None:
        self._store.delete(DOCUMENTS, self._where | {"key": key})

    def clear(self) -> None:
        self._store.delete(DOCUMENTS, self._where)
