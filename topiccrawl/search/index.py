"""The search index: an SQLite file with FTS5, for a study in either store.

It is a cache, and no part of the study. It is made at the first search and brought up to date at each later one, so
a crawl pays nothing for it, and a study is only ever read.
"""

import os
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import zstandard

from topiccrawl import __version__
from topiccrawl.console import progress
from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.reports.page_table import Portion, portions_of
from topiccrawl.reports.selection import PageFilter
from topiccrawl.search.folding import composed, fold
from topiccrawl.storage import Page, StoredStudy, is_mongodb
from topiccrawl.storage.rows import to_json

ENDING = ".search-index"
#: An index that was made under other rules is made anew. Raise the number when folding or the tables change.
_RULES = f"3 {__version__} {unicodedata.unidata_version}"
# Another process may be indexing a large study.
_WAIT_SECONDS = 3600
# `pages` is narrow, since every count joins it. `words` keeps no text, so `texts` has it for contexts and removals.
_TABLES = {
    "state": "TABLE state (revision)",
    "sites": "TABLE sites (site PRIMARY KEY, pages)",
    "pages": "TABLE pages (id INTEGER PRIMARY KEY, site, key, mark)",
    "texts": "TABLE texts (id INTEGER PRIMARY KEY, url, title, text)",
    "words": "VIRTUAL TABLE words USING fts5(text, content='', tokenize=ascii)",
}
_HITS = "FROM words CROSS JOIN pages ON pages.id = words.rowid WHERE words MATCH ?"


class Index:
    """The index of the pages that `export pages` gives. Each call connects anew, so any thread can make it."""

    def __init__(self, study: StoredStudy) -> None:
        self.path = _index_path(study)
        try:
            self._follow(study)
        except _DamagedError:
            self.path.write_bytes(b"")
            self._follow(study)

    def pages_by_site(self) -> dict[str, int]:
        with self._opened() as db:
            return dict(db.execute("SELECT site, pages FROM sites"))

    def hits_by_site(self, expression: str) -> dict[str, int]:
        with self._opened() as db:
            return dict(db.execute(f"SELECT site, COUNT(*) {_HITS} GROUP BY site", [expression]))

    def keys(self, expression: str) -> frozenset[str]:
        with self._opened() as db:
            return frozenset(key for (key,) in db.execute(f"SELECT key {_HITS}", [expression]))

    def texts(self, expression: str, site: str | None, start: int) -> Iterator[tuple[str, str, str, str]]:
        """The site, URL, title and text of the hits from number `start` on, the best first by BM25."""
        with self._opened() as db:
            select = f"SELECT id, site {_HITS} AND site = COALESCE(?, site) ORDER BY bm25(words), key"
            # No read stays open between two hits, so a slow reader holds up no other search.
            for number, owner in db.execute(select, [expression, site]).fetchall()[start:]:
                found = db.execute("SELECT url, title, text FROM texts WHERE id = ?", [number]).fetchall()
                yield from ((owner, url, title, _unpacked(text)) for url, title, text in found)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)) as db:
                yield db
        except sqlite3.Error as error:
            if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise _DamagedError(
                    f"the search index {self.path} is damaged. Delete it, and search again"
                ) from None
            raise UserError(f"cannot use the search index {self.path}: {error}") from error

    def _follow(self, study: StoredStudy) -> None:
        revision = f"{_RULES}\n{study.revision(['judged', 'captured'])} {to_json(study.crawls())}"
        with self._opened() as db:
            if _revision_of(db) == revision:
                return
            db.execute("BEGIN IMMEDIATE")
            with db:
                if not _revision_of(db).startswith(f"{_RULES}\n"):
                    _make_tables(db)
                _update(db, study)
                db.execute("REPLACE INTO state (rowid, revision) VALUES (1, ?)", [revision])


class _DamagedError(UserError):
    pass


def _index_path(study: StoredStudy) -> Path:
    """The index lies beside the study, so that it is deleted with it, or else in the user's cache."""
    view = f".{_digest(study.crawl)}" if study.crawl else ""
    if not is_mongodb(study.location):
        file = user_path(study.location).resolve()
        beside = file.with_name(f"{file.name}{view}{ENDING}")
        with suppress(OSError):
            # Whoever may not read the study may not read its index.
            beside.touch(file.stat().st_mode & 0o666 | 0o600)
            if os.access(beside, os.W_OK) and os.access(file.parent, os.W_OK):
                return beside
    folder = user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "topiccrawl"
    cached = folder / f"{_digest(study.store.identity())}{view}{ENDING}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        cached.touch(0o600)
    except OSError as error:
        raise UserError(
            f"cannot write the search index to {folder}: {error.strerror}. Set XDG_CACHE_HOME to another folder"
        ) from error
    return cached


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def _revision_of(db: sqlite3.Connection) -> str:
    is_made = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchall()
    return db.execute("SELECT revision FROM state").fetchall()[0][0] if is_made else ""


def _make_tables(db: sqlite3.Connection) -> None:
    for name, definition in _TABLES.items():
        db.execute(f"DROP TABLE IF EXISTS {name}")
        db.execute(f"CREATE {definition}")


def _update(db: sqlite3.Connection, study: StoredStudy) -> None:
    """Remove the pages that have left or changed, and add the new ones."""
    portions, wanted = _wanted(study)
    for number, site, key, mark in db.execute("SELECT id, site, key, mark FROM pages").fetchall():
        if wanted.get(key) == (site, mark):
            del wanted[key]
            continue
        (text,) = db.execute("SELECT text FROM texts WHERE id = ?", [number]).fetchone()
        db.execute(
            "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", [number, fold(_unpacked(text))]
        )
        db.execute("DELETE FROM texts WHERE id = ?", [number])
        db.execute("DELETE FROM pages WHERE id = ?", [number])
    report, pack = progress("Indexed", len(wanted), "pages"), zstandard.ZstdCompressor(level=1).compress
    new = (page for portion in portions for page in portion.only(wanted).pages(text=True))
    for done, page in enumerate(new, 1):
        text = composed(page.text)
        number = db.execute(
            "INSERT INTO pages (key, site, mark) VALUES (?, ?, ?)", [page.key, *wanted[page.key]]
        ).lastrowid
        db.execute(
            "INSERT INTO texts VALUES (?, ?, ?, ?)", [number, page.url, page.title, pack(text.encode())]
        )
        db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", [number, fold(text)])
        report(done)
    db.execute("DELETE FROM sites")
    db.execute("INSERT INTO sites SELECT site, COUNT(*) FROM pages GROUP BY site")


def _wanted(study: StoredStudy) -> tuple[list[Portion], dict[str, tuple[str, str]]]:
    """The pages to search, and by key the site that each counts for and a mark that changes when its text may."""
    index = study.site_index()
    found: dict[str, tuple[str, str, str]] = {}

    def note(page: Page) -> bool:
        version = f"{page.url} {page.fetched_at} {page.changed_at} {page.rendered}"
        found[page.key] = index.owner(page.url, page.site) or page.site, page.site, version
        return True

    portions = portions_of(study, PageFilter().among(study), note)
    # A page's text loses its site's template, so it depends on the pages that show the template too.
    samples = {host: keys for portion in portions for host, keys in portion.samples.items()}
    templates = {host: _digest(" ".join(found[key][2] for key in keys)) for host, keys in samples.items()}
    return portions, {
        key: (owner, _digest(version + templates[host])) for key, (owner, host, version) in found.items()
    }


def _unpacked(text: bytes) -> str:
    return zstandard.decompress(text).decode()
