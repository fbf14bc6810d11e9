"""Writing pages in batches."""

import time

from topiccrawl.study.records import Page
from topiccrawl.study.study import Study

_BATCH_PAGES = 100
_BATCH_SECONDS = 0.25


class PageWriter:
    """Keeps the pages' order, so that a killed crawl leaves a beginning of what it would have stored."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._pages: list[Page] = []
        self._flushed_at = time.monotonic()
        #: The keys of the pages that are on their way here, through the item pipelines.
        self.awaited: set[str] = set()

    def add(self, page: Page) -> None:
        """Never fails: Scrapy would log an error in a pipeline and carry on. The crawl core flushes."""
        self._pages.append(page)
        self.awaited.discard(page.key)

    def flush_if_due(self) -> None:
        if len(self._pages) >= _BATCH_PAGES or time.monotonic() - self._flushed_at > _BATCH_SECONDS:
            self.flush()

    def flush(self) -> None:
        if self._pages:
            self._study.put_pages(self._pages)
            self._pages = []
        self._flushed_at = time.monotonic()
