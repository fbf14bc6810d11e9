"""Writing pages in batches."""

import time
from collections.abc import Callable
from dataclasses import fields, replace

from topiccrawl.storage.records import OF_CRAWL, Page
from topiccrawl.storage.stored_study import StoredStudy

_BATCH_PAGES = 100
_BATCH_SECONDS = 0.25
_FIXED_FIELDS = [
    *"skip title text full_text links crawl wave depth relevance relevant".split(),
    *(one.name for one in fields(Page) if one.metadata == OF_CRAWL),
]


class PageWriter:
    """Keeps the pages' order, so that a killed crawl leaves a beginning of what it would have stored."""

    def __init__(self, study: StoredStudy) -> None:
        self._study = study
        self._pages: list[Page] = []
        self._flushed_at = time.monotonic()
        #: The keys of the pages that are on their way here, through the item pipelines.
        self.awaited: set[str] = set()
        #: The captures of other crawls that are on their way here, as they are stored.
        self.borrowed: dict[str, Page] = {}
        #: While this is false, the pages are dropped and not written, because their work has gone to another worker.
        self.is_allowed: Callable[[], bool] = lambda: True
        self._visits: list[Page] = []
        self._captures: list[Page] = []

    def add(self, page: Page) -> None:
        """This only queues the page. Scrapy would log an error in a pipeline and carry on, so the run writes."""
        self.awaited.discard(page.key)
        if (stored := self.borrowed.pop(page.key, None)) is None:
            self._pages.append(page)
            return
        self._visits.append(page)
        # What a pipeline has added, such as a class, is kept. What other crawls have counted stays as it is.
        capture = replace(page, **{name: getattr(stored, name) for name in _FIXED_FIELDS})
        if capture != stored and not page.skip:
            self._captures.append(capture)

    def flush_if_due(self) -> None:
        if (
            len(self._pages) + len(self._visits) >= _BATCH_PAGES
            or time.monotonic() - self._flushed_at > _BATCH_SECONDS
        ):
            self.flush()

    def flush(self) -> None:
        if not self.is_allowed():
            self._pages, self._visits, self._captures = [], [], []
        if self._pages:
            self._study.put_pages(self._pages)
            self._pages = []
        if self._visits:
            self._study.put_captures(self._captures)
            self._study.put_visits(self._visits)
            self._visits, self._captures = [], []
        self._flushed_at = time.monotonic()
