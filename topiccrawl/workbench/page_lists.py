"""The pages of each topic in the order of review, held in memory because a topic can have 100,000."""

import time
from collections.abc import Set
from threading import Lock
from typing import NamedTuple

from topiccrawl.storage import StoredStudy
from topiccrawl.storage.store import PAGES, VISITS

#: A running crawl judges pages all the time, and a list that changed under the reader would be of no use.
_SECONDS_KEPT = 20


class RankedPages(NamedTuple):
    #: The pages' keys, those nearest to the line between relevant and not first.
    doubtful: list[str]
    #: The relevant pages' keys, the most relevant first.
    relevant: list[str]
    made_at: float
    pages: int
    last_run: float
    #: The pages that had the user's verdict, and not the crawl's, when the lists were made.
    corrected: frozenset[str]


class PageLists:
    def __init__(self) -> None:
        self._lists: dict[str, RankedPages] = {}
        self._texts: dict[str, str] = {}
        self._lock = Lock()

    def judged(self, topic: StoredStudy, corrected: Set[str], is_running: bool) -> RankedPages:
        with self._lock:
            known = self._lists.get(topic.crawl)
            if known and not known.corrected <= corrected:
                known = None
            if known and is_running and time.monotonic() - known.made_at < _SECONDS_KEPT:
                return known
            pages, last_run = topic.count_visits("skip").get("", 0), topic.crawls()[topic.crawl].last_run
            if not known or (known.pages, known.last_run) != (pages, last_run):
                known = self._lists[topic.crawl] = RankedPages(
                    *_ranked(topic), time.monotonic(), pages, last_run, frozenset(corrected)
                )
            return known

    def forget(self, topic: StoredStudy) -> None:
        self._lists.pop(topic.crawl, None)

    def search(self, study: StoredStudy, keys: list[str], query: str) -> list[str]:
        """The keys of the pages whose address or title holds every word of `query`."""
        if not (words := query.casefold().split()):
            return keys
        for row in study.store.get(
            PAGES, {}, [key for key in keys if key not in self._texts], ["key", "url", "title"]
        ):
            self._texts[row["key"]] = f"{row['url']} {row['title']}".casefold()
        for word in words:
            keys = [key for key in keys if word in self._texts.get(key, "")]
        return keys


def _ranked(topic: StoredStudy) -> tuple[list[str], list[str]]:
    rows = topic.store.scan(VISITS, {"crawl": topic.crawl}, ["key", "relevance", "relevant"])
    judged = sorted(
        (-row["relevance"], row["key"], row["relevant"]) for row in rows if row["relevance"] is not None
    )
    relevant = [key for _, key, is_relevant in judged if is_relevant]
    others = [key for _, key, is_relevant in judged if not is_relevant]
    # The weakest relevant pages and the strongest others take turns.
    both = min(len(relevant), len(others))
    weakest = relevant[::-1]
    doubtful = [key for pair in zip(weakest, others, strict=False) for key in pair]
    return [*doubtful, *weakest[both:], *others[both:]], relevant
