"""Which capture answers a request. The index is a temporary SQLite database that spills to disk as it grows."""

import math
import sqlite3
from datetime import UTC, datetime
from enum import IntEnum
from typing import Any, NamedTuple

from topiccrawl.cores import Cores
from topiccrawl.urls.addresses import page_key, web_url
from topiccrawl.warc import is_passing_failure
from topiccrawl.warc.captures import ArchiveFile, Capture, captures
from topiccrawl.warc.dates import Period, record_moment

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE captures (key, variant, url, worth, seconds, kind, digest, offset, file);
CREATE INDEX by_key ON captures (key, variant);
CREATE INDEX originals ON captures (digest) WHERE kind = 'response';
"""
# Another spelling of the URL serves too, unless it would only redirect to the page that is asked for.
_CANDIDATES = """
SELECT url, worth, seconds, kind, digest, file, offset FROM captures AS capture
WHERE key = :key AND variant = :variant AND (url = :url OR worth != :respelling)
  AND seconds BETWEEN :start AND :end
  AND (kind != 'revisit' OR EXISTS (SELECT 1 FROM captures WHERE digest = capture.digest AND kind = 'response'))
ORDER BY rowid DESC
"""
_COUNT = "SELECT COUNT(*) FROM captures WHERE seconds BETWEEN :start AND :end"
_ORIGINAL = "SELECT file, offset FROM captures WHERE digest = ? AND kind = 'response' ORDER BY worth DESC"
# Captures this close in time are tries of one visit, so the best of them answers and not the nearest.
_ONE_VISIT_SECONDS = 86_400


class _Worth(IntEnum):
    """Of several captures of a URL, the one with the highest worth answers. So a replay needs no retries."""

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
    moment: datetime | None


class _Row(NamedTuple):
    url: str
    worth: int
    #: The time since the epoch, or 0 for a record without a date.
    seconds: float
    kind: str
    digest: str | None
    file: int
    offset: int


class CaptureIndex:
    """With a `period`, the capture nearest to its middle answers. Without one, the best capture of any time does."""

    def __init__(self, period: Period | None = None) -> None:
        self._period = period
        start, end = (moment.timestamp() for moment in period) if period else (-math.inf, math.inf)
        self._bounds = {"start": start, "end": end}
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def add(self, files: list[ArchiveFile], cores: Cores) -> int:
        """Index these files, which a `Place` numbers in this order, and count their captures of the period."""
        rows = ((*row, file) for file, row in captures(files, cores, _row) if row)
        self._db.executemany("INSERT INTO captures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        return int(self._db.execute(_COUNT, self._bounds).fetchone()[0])

    def find(self, url: str, variant: str) -> Found | None:
        wanted = {"key": page_key(url), "variant": variant, "url": url, "respelling": _Worth.RESPELLING}
        rows = list(map(_Row._make, self._db.execute(_CANDIDATES, wanted | self._bounds)))
        if not rows:
            return None
        if self._period:
            rows = _nearest_visit(rows, self._period.middle.timestamp())
        else:
            rows.sort(key=lambda row: -row.seconds)
        row = max(rows, key=lambda row: (row.url == url, row.worth))
        head = body = Place(row.file, row.offset)
        if row.kind == "revisit":
            body = Place(*self._db.execute(_ORIGINAL, (row.digest,)).fetchone())
        moment = datetime.fromtimestamp(row.seconds, UTC) if row.seconds else None
        return Found(row.url, row.kind == "failure", head, body, moment)

    def close(self) -> None:
        self._db.close()


def _nearest_visit(rows: list[_Row], seconds: float) -> list[_Row]:
    """The captures within a day of the one nearest to `seconds`. Temporary failures count only if there is no other."""
    rows = sorted(rows, key=lambda row: (-min(row.worth, _Worth.REFUSAL), abs(row.seconds - seconds)))
    return [row for row in rows if abs(row.seconds - rows[0].seconds) <= _ONE_VISIT_SECONDS]


def _row(capture: Capture) -> tuple[Any, ...] | None:
    if not (url := web_url(capture.url)):
        return None
    key, digest = page_key(url), capture.digest or None
    worth = int(_worth(capture, url, key))
    seconds = moment.timestamp() if (moment := record_moment(capture.date)) else 0
    return key, capture.variant, url, worth, seconds, capture.kind, digest, capture.offset


def _worth(capture: Capture, url: str, key: str) -> _Worth:
    status = capture.status
    if capture.kind == "failure" or is_passing_failure(status):
        return _Worth.PASSING_FAILURE
    if status == 304:
        return _Worth.NOT_MODIFIED
    if status >= 400:
        return _Worth.REFUSAL
    if status >= 300:
        target = web_url(capture.location, url)
        return _Worth.RESPELLING if target and page_key(target) == key else _Worth.REDIRECT
    return _Worth.PART if capture.truncated or status == 206 else _Worth.PAGE
