"""Monitoring: when a stored page is due again, and whether it has changed."""

import re
import time
from datetime import datetime

from topiccrawl.crawl.task import Task, Visit
from topiccrawl.study import Page, Skip
from topiccrawl.study.records import PASSING_SKIPS, timestamp
from topiccrawl.urls.addresses import host_of

#: A page's own interval is the crawl's times its pace, which halves on a change and doubles without one.
QUICKEST_PACE, SLOWEST_PACE = 0.25, 32
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_NUMBERS = re.compile(r"\d[\d,.:]*")
_HEADER_VALUE = re.compile(r"[ -~]{1,500}")
_CLOCK_LENGTH, _MOST_CLOCKS = 80, 2


def keep_validators(visit: Visit) -> None:
    """Note the headers that let the next request for this page be conditional."""
    if visit.response is not None and not visit.page.skip:
        sent = {
            ask: (visit.response.headers.get(name) or b"").decode("latin-1")
            for name, ask in _VALIDATORS.items()
        }
        if usable := {ask: value for ask, value in sent.items() if _HEADER_VALUE.fullmatch(value)}:
            visit.page.notes["validators"] = usable


def is_due(page: Page, interval: float, wave: int) -> bool:
    """Whether a crawl that began with `wave` should ask for the stored page again."""
    check = page.notes.get("check", {})
    last = check.get("at") or datetime.fromisoformat(page.fetched_at).timestamp()
    # A tenth early is in time, or a job that runs once an interval would miss every other turn.
    wait = 0.9 * interval * check.get("pace", 1)
    return max(page.wave, check.get("wave", 0)) < wave and time.time() - last >= wait


def revisit_task(page: Page) -> Task:
    return Task(
        page.url, host_of(page.url), page.depth, headers=page.notes.get("validators"), notes={"revisit": True}
    )


def merge(stored: Page, fetched: Page, whole_text: str | None = None) -> Page | None:
    """Settle a revisit. A changed page takes the stored one's place, and None is returned.

    Otherwise `fetched` is left as a skip, which is never written over a page, and the page to keep is returned.
    `whole_text` is the fetched text with its menus, which is how other spiders store it.
    """
    text = fetched.text if whole_text is None or "link_blocks" in stored.notes else whole_text
    came = not fetched.skip and fetched.key == stored.key
    changed = came and has_changed(f"{stored.title}\n{stored.text}", f"{fetched.title}\n{text}")
    check = {"pace": 1, "at": 0, **stored.notes.get("check", {}), "wave": fetched.wave}
    if fetched.skip not in PASSING_SKIPS:
        pace = check["pace"] * (0.5 if changed else 2)
        check |= {"at": time.time(), "pace": min(max(pace, QUICKEST_PACE), SLOWEST_PACE)}
    stored.notes["check"] = check
    if came or fetched.status == 304:
        stored.fetched_at = timestamp()
    if not came:
        return stored
    stored.notes.pop("validators", None)
    stored.notes |= fetched.notes
    stored.title, stored.text, stored.links = fetched.title, fetched.text, fetched.links
    if not changed:
        fetched.skip = Skip.DUPLICATE
        return stored
    # It is no new page, so it stays in the wave whose budget paid for it.
    fetched.notes, fetched.wave, fetched.crawl = stored.notes, stored.wave, stored.crawl
    fetched.relevance, fetched.relevant = stored.relevance, stored.relevant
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
