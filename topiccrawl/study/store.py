"""The few keyed, batched operations that a database must offer, and the tables that they work on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

#: Raise this with any change to the tables or to what their values mean, and add a migration.
FORMAT_VERSION = 1

#: Values are text, numbers, bytes or None.
Row = dict[str, Any]
#: Columns and the values that they must equal.
Where = Mapping[str, str | int]


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    others: tuple[str, ...]
    indexes: tuple[tuple[str, ...], ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.key + self.others


PAGES = Table(
    "pages",
    ("key",),
    (
        *("url", "site", "status", "skip", "title", "crawl", "wave", "depth", "fetched_at", "changed_at"),
        *("relevance", "relevant", "notes", "links", "text"),
    ),
    indexes=(("site", "key"), ("crawl", "skip"), ("wave", "key")),
)
SITES = Table(
    "sites",
    ("site",),
    (
        *("status", "step", "layer", "reason", "pages", "crawl_state", "url", "title"),
        *("subhosts", "aliases", "evidence"),
    ),
)
LINKS = Table("links", ("source", "target"), ("weight",))
DOCUMENTS = Table("documents", ("collection", "key"), ("value",))
TABLES = (DOCUMENTS, PAGES, SITES, LINKS)


class Store(Protocol):
    """Every operation raises `StudyError` when the database fails."""

    def is_empty(self) -> bool:
        """Whether the database has no tables at all."""

    def is_study(self) -> bool:
        """Whether the database has a study's tables."""

    def identity(self) -> str:
        """The same however the study's path or URI is spelt, and another for any copy of it."""

    def create_tables(self) -> None: ...

    def put(self, table: Table, rows: Sequence[Row]) -> None:
        """Write whole rows in order, each over any row with its key."""

    def replace(self, table: Table, rows: Iterable[Row]) -> None:
        """Exchange the table's content at one stroke."""

    def get(self, table: Table, keys: Sequence[str], columns: Sequence[str]) -> Iterator[Row]:
        """The rows that exist among `keys`, in a table whose key is one column."""

    def scan(self, table: Table, where: Where, columns: Sequence[str]) -> Iterator[Row]:
        """The matching rows, in order of their keys."""

    def count(self, table: Table, by: str, where: Where) -> dict[Any, int]:
        """How many matching rows have each value of the column `by`."""

    def delete(self, table: Table, where: Where) -> None: ...

    def close(self) -> None: ...
