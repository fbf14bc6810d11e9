"""The focused crawl's mind: it is told each fetched page, and says which URL to fetch next."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from topiccrawl.text.words import Tokenizer

from .auto import AutoScorer
from .meaning import Meaning
from .queue import LinkQueue
from .relevance import TopicModel
from .scorers import BestFirst, BreadthFirst, LinkScorer
from .tgraph import TGraphScorer
from .web import NO_PARENT, Document, Web

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

STRATEGIES: dict[str, type[LinkScorer]] = {
    "auto": AutoScorer,
    "tgraph": TGraphScorer,
    "bestfirst": BestFirst,
    "bfs": BreadthFirst,
}
# Everything is learned anew each time the crawl has grown by a fixed share, so that the cost for each page
# stays the same however large the crawl is. Small crawls can afford to do it more often.
SMALL_GROWTH, LARGE_GROWTH, SMALL_CRAWL_LINKS = 0.07, 0.25, 15_000
_LOWEST = float(np.finfo(np.float32).min)

HostTest = Callable[[str], bool]


def _any_host(host: str) -> bool:
    return True


class Guide:
    """`vectors` are the user's word vectors, or whether to train some; None leaves that to the scorer."""

    def __init__(
        self,
        description: Sequence[str] = (),
        scorer: type[LinkScorer] = AutoScorer,
        tokenizer: Tokenizer | None = None,
        vectors: "KeyedVectors | bool | None" = None,
        min_cosine: float | None = None,
    ) -> None:
        self.web = Web(tokenizer or Tokenizer())
        self.topic = TopicModel(self.web, description, min_cosine)
        vectors = scorer.uses_meaning if vectors is None else vectors
        self.meaning = (
            Meaning(self.web, train=vectors) if isinstance(vectors, bool) else Meaning(self.web, vectors)
        )
        self.scorer = scorer(self.web, self.topic, self.meaning)
        self.queue = LinkQueue(self.scorer.host_weight)
        self._scored_pages = 0
        self.relearn()

    def add(self, document: Document) -> int:
        """Judge a fetched page and return its number in `web.pages`. Its links are scored by `catch_up`."""
        page = self.web.add(document)
        for key in (*document.via, document.key):
            self.close(key)
        self.topic.judge(page)
        return page

    def catch_up(self, growth: float | None = None) -> None:
        """Score the links of the pages added since the last call. Several at once cost little more than one."""
        web = self.web
        if len(web.pages) == self._scored_pages:
            return
        growth = growth or (SMALL_GROWTH if len(web.links) < SMALL_CRAWL_LINKS else LARGE_GROWTH)
        if len(web.pages) >= self._learned_from * (1 + growth):
            self.relearn()
        else:
            self.queue.update(*self._scored(np.unique(self._show_new_pages())))

    def close(self, key: str) -> None:
        """Never offer this page."""
        if (target := self.web.numbers.get(key)) is not None:
            self.queue.close(target)

    def relearn(self) -> None:
        """Judge every page and score every link again, with all that is known now."""
        if len(self.web.pages) > self._scored_pages:
            self._show_new_pages()
        self._learned_from = len(self.web.pages)
        self.topic.fit()
        self.meaning.refresh()
        self.scorer.relearn()
        self.queue.rebuild(*self._scored(np.flatnonzero(self.web.targets["parent"] != NO_PARENT)))

    def take(self, is_free: HostTest = _any_host, worth_waiting: HostTest = _any_host) -> str | None:
        """The best URL whose host is free, unless a far better one's host is worth waiting for."""
        self.catch_up()
        names = self.web.groups.spellings
        target = self.queue.take(
            lambda host: is_free(names[host]),
            lambda host: worth_waiting(names[host]),
            self.scorer.good_enough,
        )
        return None if target is None else self.web.urls[target]

    def explain(self, key: str) -> list[str]:
        """Why a URL has its priority. Ask before its page is added."""
        target = self.web.numbers.get(key)
        if target is None or (parent := self.web.targets["parent"][target]) == NO_PARENT:
            return []
        return [f"first seen on {self.web.urls[parent]}", *self.scorer.explain(target)]

    def _show_new_pages(self) -> np.ndarray:
        first, self._scored_pages = self._scored_pages, len(self.web.pages)
        return self.scorer.update(np.arange(first, self._scored_pages))

    def _scored(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        targets = self.queue.waiting(targets)
        # A priority that is not a number equals nothing, not even itself, and the queue would never settle.
        priorities = np.nan_to_num(self.scorer.priorities(targets).astype(np.float32), nan=_LOWEST)
        return targets, self.web.targets["host"][targets], priorities
