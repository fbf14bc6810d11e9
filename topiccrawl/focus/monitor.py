"""A monitoring run: revisits the pages that are due, and stores a text that many pages repeat only once."""

import re
import time
from collections import Counter
from datetime import datetime

from topiccrawl.crawl.task import REVISIT, Task, Visit, Wave
from topiccrawl.pages.copies import Originals
from topiccrawl.pages.parse import KEPT_FIELDS
from topiccrawl.storage import Page, Skip, StoredStudy
from topiccrawl.storage.records import timestamp
from topiccrawl.storage.writer import PageWriter
from topiccrawl.text.wording import tally
from topiccrawl.urls.addresses import host_of, page_key
from topiccrawl.urls.skips import PASSING_SKIPS

from .memory import stored_pages, visits_since

#: A page's own interval is the crawl's times its pace, which halves on a change and doubles without one.
QUICKEST_PACE, SLOWEST_PACE = 0.25, 32
_KEPT_ON_A_CHANGE = "notes wave crawl relevance relevant why via turn checked_at checked_wave pace".split()
_NUMBERS = re.compile(r"\d[\d,.:]*")
_CLOCK_LENGTH, _MOST_CLOCKS = 80, 2
_TEASER_LENGTH = 200


class Monitor:
    def __init__(self, study: StoredStudy, writer: PageWriter, interval: float) -> None:
        self.started = timestamp()
        self._study, self._writer, self._interval = study, writer, interval
        self._originals = Originals()
        self._read_wave: int | None = None
        self._outcomes: Counter[str] = Counter()

    def due(self, wave: Wave) -> list[Task]:
        """The revisits, which all come in a crawl's first wave, so that new links are judged on fresh pages."""
        if wave.number != wave.first:
            return []
        return [
            Task(page.url, host_of(page.url), page.depth, headers=page.validators or None, role=REVISIT)
            for page in visits_since(self._study, None, 0)
            if not page.skip and is_due(page, self._interval, wave.first)
        ]

    def begin(self, wave: Wave) -> None:
        """Index the pages that earlier runs, or other workers, have stored."""
        for page in visits_since(self._study, self._read_wave, wave.number, text=True):
            self._original_of(page)
        self._read_wave = wave.number

    def visited(self, visit: Visit) -> None:
        page, key = visit.page, page_key(visit.task.url)
        for record in visit.redirects:
            record.role = ""
        if page.role == REVISIT:
            page.role = ""
            (stored,) = stored_pages(self._study, [key])
            kept = merge(stored, page, visit.parsed.full_text if visit.parsed else None)
            unchanged = page.status == 304 or page.skip == Skip.DUPLICATE
            if kept is None:
                self._outcomes["changed"] += 1
                return
            self._outcomes["unchanged" if unchanged else page.skip or "moved"] += 1
            self._writer.add(kept)
        if not page.skip and (original := self._original_of(page)):
            page.skip, page.title, page.links = Skip.DUPLICATE, "", []
            page.text = page.full_text = ""
            page.detail = f"of {original}"

    def _original_of(self, page: Page) -> str | None:
        """The URL of an earlier page that this one copies. If there is none, this one is remembered."""
        # Short lines with links are menus and teasers, which differ between copies and agree between neighbours.
        linking = set(page.link_blocks or ())
        lines = enumerate(page.text.split("\n"))
        prose = " ".join(
            line for number, line in lines if number not in linking or len(line) > _TEASER_LENGTH
        )
        return self._originals.original_of(page.url, prose)

    def summary(self) -> list[str]:
        return [f"Revisited: {tally(self._outcomes)}." if self._outcomes else "No stored page was due."]


def is_due(page: Page, interval: float, wave: int) -> bool:
    """Whether a crawl that began with `wave` should ask for the stored page again."""
    last = page.checked_at or datetime.fromisoformat(page.fetched_at).timestamp()
    # A page is due a tenth early. Otherwise a job that runs once in each interval would skip it every other time.
    wait = 0.9 * interval * page.pace
    return max(page.wave, page.checked_wave) < wave and time.time() - last >= wait


def merge(stored: Page, fetched: Page, whole_text: str | None = None) -> Page | None:
    """Settle a revisit. A changed page takes the stored one's place, and None is returned.

    Otherwise `fetched` is left as a skip, which is never written over a page, and the page to keep is returned.
    `whole_text` is the fetched text with its menus, which is how the other spiders of version 0.1.0 stored it.
    """
    text = fetched.text if whole_text is None or stored.link_blocks is not None else whole_text
    came = not fetched.skip and fetched.key == stored.key
    changed = came and has_changed(f"{stored.title}\n{stored.text}", f"{fetched.title}\n{text}")
    stored.checked_wave = fetched.wave
    if fetched.skip not in PASSING_SKIPS:
        pace = stored.pace * (0.5 if changed else 2)
        stored.checked_at, stored.pace = time.time(), min(max(pace, QUICKEST_PACE), SLOWEST_PACE)
    if came or fetched.status == 304:
        stored.fetched_at = timestamp()
    if not came:
        return stored
    for name in ("validators", "selected", *KEPT_FIELDS):
        setattr(stored, name, getattr(fetched, name))
    if not changed:
        fetched.skip = Skip.DUPLICATE
        return stored
    # A changed page is not a new one, so it keeps its verdict and the wave whose budget paid for it.
    for name in _KEPT_ON_A_CHANGE:
        setattr(fetched, name, getattr(stored, name))
    return None


def has_changed(old: str, new: str) -> bool:
    """Whether two texts differ by more than the numbers in a short line or two, such as a clock or a counter."""
    before, after = old.split("\n"), new.split("\n")
    if len(before) != len(after):
        return True
    differing = [(one, other) for one, other in zip(before, after, strict=True) if one != other]
    return len(differing) > _MOST_CLOCKS or any(
        len(other) > _CLOCK_LENGTH or _NUMBERS.sub("0", one) != _NUMBERS.sub("0", other)
        for one, other in differing
    )
