"""The few keyed, batched operations that a database must offer, and the tables that they work on."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

#: Raise this with any change to the tables or to what their values mean, and add a step to `migration.STEPS`.
FORMAT_VERSION = 3

#: Values are text, numbers, bytes or None.
Row = dict[str, Any]
#: Columns and the values that they must equal.
Where = Mapping[str, str | int]


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    others: tuple[str, ...]
    #: The columns by which rows are selected, other than the key's first, and those by which they are counted.
    selections: tuple[tuple[str, ...], ...] = ()
    counts: tuple[tuple[str, ...], ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.key + self.others


#: The captures, which all crawls share. `crawl`, `wave` and `depth` are those of the crawl that downloaded one.
PAGES = Table(
    "pages",
    ("key",),
    (
        *("url", "site", "status", "skip", "title", "crawl", "wave", "depth", "fetched_at", "changed_at"),
        *("relevance", "relevant", "notes", "links", "text"),
    ),
    selections=(("site",),),
    counts=(("crawl", "skip"),),
)
#: What each crawl made of a capture. `asked` is 0 where a topic only judged another crawl's page, and `earlier`
#: holds the capture that the crawl counted, once a newer one has taken its place.
VISITS = Table(
    "visits",
    ("crawl", "key"),
    ("site", "skip", "wave", "depth", "asked", "relevance", "relevant", "details", "earlier"),
    selections=(("crawl", "site"), ("crawl", "wave")),
    counts=(("crawl", "asked", "site", "skip", "wave"),),
)
#: Each crawl's sites. `renames` is 1 where a site's links are not simply those to its host.
VERDICTS = Table(
    "verdicts",
    ("crawl", "site"),
    ("status", "step", "renames", "record"),
    selections=(("crawl", "status"), ("crawl", "renames")),
)
#: Each crawl's links between sites. `domain` is the target's, by which a decision finds the links that it changes.
LINKS = Table(
    "site_links",
    ("crawl", "source", "target"),
    ("weight", "domain"),
    selections=(("crawl", "target"), ("crawl", "domain")),
)
BLOBS = Table("blobs", ("collection", "key", "part"), ("value",))
DOCUMENTS = Table("documents", ("collection", "key"), ("value",), selections=(("collection",),))
#: The writes that bring the study to a `format`, while a migration is under way.
JOURNAL = Table("journal", ("format", "number"), ("write",))
TABLES = (DOCUMENTS, PAGES, VISITS, VERDICTS, LINKS, BLOBS, JOURNAL)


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

    def insert(self, table: Table, row: Row) -> bool:
        """Write a row unless there is one with its key, and tell whether it was written. Of two writers, one wins."""

    def atomically(self) -> AbstractContextManager[None]:
        """Make the writes inside one step, where the database can. Reads inside may not see them."""

    def get(self, table: Table, where: Where, keys: Sequence[str], columns: Sequence[str]) -> Iterator[Row]:
        """The rows whose last key column is among `keys`. `where` gives the key's other columns."""

    def scan(self, table: Table, where: Where, columns: Sequence[str]) -> Iterator[Row]:
        """The matching rows, in order of their keys."""

    def count(self, table: Table, by: Sequence[str], where: Where) -> dict[tuple[Any, ...], int]:
        """How many matching rows have each combination of values in the columns `by`."""

    def delete(self, table: Table, where: Where) -> None: ...

    def close(self) -> None: ...
