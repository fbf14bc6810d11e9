"""Named collections of JSON values or of bytes, for all that a study holds beside pages, sites and links."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import zstandard

from topiccrawl.storage.rows import from_json, to_json
from topiccrawl.storage.store import BLOBS, DOCUMENTS, Store

_PART_BYTES = 8_000_000  # MongoDB takes 16 MB a document


class Documents:
    """A collection of JSON values by key, such as the seeds, the runs or the scholars."""

    def __init__(self, store: Store, collection: str, changed: Callable[[], None] = lambda: None) -> None:
        self._store = store
        self.name = collection
        self._where = {"collection": collection}
        self._changed = changed

    def get(self, key: str, default: Any = None) -> Any:
        rows = list(self._store.scan(DOCUMENTS, self._where | {"key": key}, ["value"]))
        return from_json(rows[0]["value"]) if rows else default

    def among(self, keys: Sequence[str]) -> dict[str, Any]:
        """The values of those keys that have one."""
        rows = self._store.get(DOCUMENTS, self._where, keys, ["key", "value"])
        return {row["key"]: from_json(row["value"]) for row in rows}

    def names(self) -> Iterator[str]:
        """Every key, in order."""
        return (row["key"] for row in self._store.scan(DOCUMENTS, self._where, ["key"]))

    def items(self) -> Iterator[tuple[str, Any]]:
        """Every key and value, in order of the keys."""
        for row in self._store.scan(DOCUMENTS, self._where, ["key", "value"]):
            yield row["key"], from_json(row["value"])

    def put(self, values: Mapping[str, Any]) -> None:
        rows = [self._where | {"key": key, "value": to_json(value)} for key, value in values.items()]
        self._store.put(DOCUMENTS, rows)
        self._changed()

    def add(self, key: str, value: Any) -> bool:
        """Store the value unless the key has one, and tell whether it was stored."""
        return self._store.insert(DOCUMENTS, self._where | {"key": key, "value": to_json(value)})

    def update(self, values: Mapping[str, Any]) -> None:
        """Store the values, and delete the keys whose value is None."""
        self.put({key: value for key, value in values.items() if value is not None})
        for key in (key for key, value in values.items() if value is None):
            self.delete(key)

    def delete(self, key: str) -> None:
        self._store.delete(DOCUMENTS, self._where | {"key": key})
        self._changed()

    def clear(self) -> None:
        self._store.delete(DOCUMENTS, self._where)
        self._changed()


class Blobs:
    """A collection of bytes of any size by key, compressed."""

    def __init__(self, store: Store, collection: str) -> None:
        self._store = store
        self._where = {"collection": collection}

    def get(self, key: str) -> bytes | None:
        """The bytes, or None if there are none or their writer was killed part-way."""
        parts = self._store.scan(BLOBS, self._where | {"key": key}, ["value"])
        try:
            return zstandard.decompress(b"".join(row["value"] for row in parts))
        except zstandard.ZstdError:
            return None

    def put(self, key: str, value: bytes) -> None:
        packed = zstandard.ZstdCompressor(level=1, write_checksum=True).compress(value)
        where = self._where | {"key": key}
        parts = (packed[start : start + _PART_BYTES] for start in range(0, len(packed), _PART_BYTES))
        with self._store.atomically():
            self._store.delete(BLOBS, where)
            self._store.put(
                BLOBS, [where | {"part": f"{n:06}", "value": part} for n, part in enumerate(parts)]
            )

    def clear(self) -> None:
        self._store.delete(BLOBS, self._where)
