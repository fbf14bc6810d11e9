"""Copying a study from one store to another."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from topiccrawl.errors import UserError
from topiccrawl.storage import COPYING_FROM, StoredStudy, open_store, workers
from topiccrawl.storage.crawls import TALLIES
from topiccrawl.storage.documents import Blobs
from topiccrawl.storage.log import LOG
from topiccrawl.storage.migration import say_dropped
from topiccrawl.storage.store import BLOBS, DOCUMENTS, LINKS, PAGES, VERDICTS, VISITS, Row, Table
from topiccrawl.storage.without_text import NO_TEXT, Redaction

_LARGE_ROWS_AT_ONCE = 1000
# Each write touches most of a table's indexes again, so many small writes would take ever longer.
_SMALL_ROWS_AT_ONCE = 20_000
# In this order, the copy of a running crawl has a capture for each visit, and knows the latest wave.
_ORDER = (VISITS, PAGES, VERDICTS, LINKS, BLOBS, DOCUMENTS)


def copy_study(
    source: StoredStudy, location: str, progress: Callable[[str, int], None], keep_text: bool = True
) -> Counter[str]:
    """Copy `source` to a new study, and count the rows of each table. An unfinished copy refuses to be opened."""
    copied: Counter[str] = Counter()
    with StoredStudy(open_store(location, create=True), location) as target:
        meta = target.documents("meta")
        if not target.store.is_empty() and not (target.store.is_study() and meta.get(COPYING_FROM)):
            raise UserError(f"{target.name} exists already, and a copy overwrites nothing: name a new study")
        target.store.create_tables()
        meta.put({COPYING_FROM: source.name})
        _empty(target)
        say_dropped(source)
        redaction = Redaction()
        for table in _ORDER:
            rows = _rows(source, table)
            if not keep_text:
                rows = filter(None, map(partial(redaction.row, table), rows))
            size = _SMALL_ROWS_AT_ONCE if table in (VISITS, LINKS) else _LARGE_ROWS_AT_ONCE
            while batch := list(islice(rows, size)):
                target.store.put(table, batch)
                copied[table.name] += len(batch)
                progress(table.name, copied[table.name])
        if not keep_text:
            _copy_blobs(source, target, redaction)
            meta.put({NO_TEXT: True})
        meta.delete(COPYING_FROM)
    return copied


def _copy_blobs(source: StoredStudy, target: StoredStudy, redaction: Redaction) -> None:
    """Those of the log and the members' tallies. A blob may have several rows, so each is read whole."""
    for entry in target.log.newest_first():
        if changes := Blobs(source.store, LOG).get(entry.blob):
            Blobs(target.store, LOG).put(entry.blob, redaction.changes(changes))
    for crawl in source.crawls():
        old, new = source.of(crawl).blobs(TALLIES), target.of(crawl).blobs(TALLIES)
        for site in source.of(crawl).members():
            if stored := old.get(site.site):
                new.put(redaction.text(site.site), redaction.tally(stored))


def _empty(target: StoredStudy) -> None:
    """Remove what an unfinished copy has left, except its mark."""
    for table in _ORDER[:-1]:
        target.store.delete(table, {})
    for row in list(target.store.scan(DOCUMENTS, {}, DOCUMENTS.key)):
        if row != {"collection": "meta", "key": COPYING_FROM}:
            target.store.delete(DOCUMENTS, row)


def _rows(source: StoredStudy, table: Table) -> Iterator[Row]:
    rows = source.store.scan(table, {}, table.columns)
    return (row for row in rows if row.get("collection") != workers.COLLECTION)
