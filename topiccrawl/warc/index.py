"""Which capture answers a request. The index is a temporary SQLite database that spills to disk as it grows."""

import sqlite3
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from topiccrawl.urls.addresses import page_key, web_url
from topiccrawl.warc.captures import Capture

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE captures (key, variant, url, worth, date, kind, digest, file, offset);
CREATE INDEX by_key ON captures (key, variant);
CREATE INDEX originals ON captures (digest) WHERE kind = 'response';
"""
# Another spelling of the URL serves too, unless it would only redirect to the page that is asked for.
_BEST = """
SELECT url, kind, file, offset, digest FROM captures AS capture
WHERE key = :key AND variant = :variant AND (url = :url OR worth != :respelling)
  AND (kind != 'revisit' OR EXISTS (SELECT 1 FROM captures WHERE digest = capture.digest AND kind = 'response'))
ORDER BY url = :url DESC, worth DESC, date DESC, rowid DESC LIMIT 1
"""
_ORIGINAL = "SELECT file, offset FROM captures WHERE digest = ? AND kind = 'response' ORDER BY worth DESC"


class _Worth(IntEnum):
    """Of several captures of a URL, the best answers. A request that was retried so succeeds at once."""

    NOT_MODIFIED = 0
    PASSING_FAILURE = 1
    REFUSAL = 2
    RESPELLING = 3
    REDIRECT = 4
    PART = 5
    PAGE = 6


class Place(NamedTuple):
    file: int
    offset: int


class Found(NamedTuple):
    url: str
    is_failure: bool
    head: Place
    #: A revisit record leaves its body to an earlier one.
    body: Place


class CaptureIndex:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def add(self, file: int, captures: Iterable[Capture]) -> int:
        """Index the captures of the file with this number, and say how many they are."""
        insert = "INSERT INTO captures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return max(0, self._db.executemany(insert, _rows(file, captures)).rowcount)

    def find(self, url: str, variant: str) -> Found | None:
        wanted = {"key": page_key(url), "variant": variant, "url": url, "respelling": _Worth.RESPELLING}
        if (row := self._db.execute(_BEST, wanted).fetchone()) is None:
            return None
        captured_url, kind, file, offset, digest = row
        head = Place(file, offset)
        body = Place(*self._db.execute(_ORIGINAL, (digest,)).fetchone()) if kind == "revisit" else head
        return Found(captured_url, kind == "failure", head, body)

    def close(self) -> None:
        self._db.close()


def _rows(file: int, captures: Iterable[Capture]) -> Iterator[tuple[Any, ...]]:
    for capture in captures:
        if url := web_url(capture.url):
            key, digest = page_key(url), capture.digest or None
            worth = _worth(capture, url, key)
            yield key, capture.variant, url, worth, capture.date, capture.kind, digest, file, capture.offset


def _worth(capture: Capture, url: str, key: str) -> _Worth:
    status = capture.status
    if capture.kind == "failure" or status >= 500 or status in (408, 429):
        return _Worth.PASSING_FAILURE
    if status == 304:
        return _Worth.NOT_MODIFIED
    if status >= 400:
        return _Worth.REFUSAL
    if status >= 300:
        target = web_url(capture.location, url)
        return _Worth.RESPELLING if target and page_key(target) == key else _Worth.REDIRECT
    return _Worth.PART if capture.truncated or status == 206 else _Worth.PAGE
