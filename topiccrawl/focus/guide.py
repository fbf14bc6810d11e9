"""The guide is told each fetched page, and says which URL to fetch next."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import ThreadpoolController

from topiccrawl.text.words import Tokenizer

from . import shelf
from .auto import AutoScorer
from .fetched import Fetched
from .meaning import Meaning
from .queue import LinkQueue
from .relevance import TopicModel
from .scorers import BestFirst, BreadthFirst, LinkScorer
from .tgraph import TGraphScorer
from .web import NO_PARENT, NOT_FETCHED, Web

if TYPE_CHECKING:
    from topiccrawl.text.vectors import KeyedVectors

STRATEGIES: dict[str, type[LinkScorer]] = {
    "auto": AutoScorer,
    "tgraph": TGraphScorer,
    "bestfirst": BestFirst,
    "bfs": BreadthFirst,
}
# Everything is learned anew each time the crawl has grown by a fixed share, so that the cost for each page
# stays the same however large the crawl is. Small crawls can afford to do it more often. Each key is a number
# of links, and its value the share for crawls with fewer.
GROWTHS = {15_000: 0.07, 100_000: 0.25, np.inf: 0.5}
#: New pages wait to have their links scored together. The share SMALL_DELAY of all pages may wait, or LARGE_DELAY of
#: those past LARGE_CRAWL_PAGES if that is more, since one page teaches a large crawl little.
SMALL_DELAY, LARGE_DELAY, LARGE_CRAWL_PAGES = 0.004, 0.015, 500
REOPENED_PAGES = 200  # One relearning takes at most this many pages off the shelf.
_LOWEST = float(np.finfo(np.float32).min)
#: The matrices are small. Further threads would gain nothing, and would spin between one product and the next.
_on_one_thread = ThreadpoolController().wrap(limits=1, user_api="blas")

HostTest = Callable[[str], bool]


def _any_host(host: str) -> bool:
    return True


class Guide:
    """Holds all that a topic's crawl has learned.

    `vectors` are the user's word vectors, or whether to train some. With None, the scorer decides.
    """

    def __init__(
        self,
        description: Sequence[str] = (),
        scorer: type[LinkScorer] = AutoScorer,
        tokenizer: Tokenizer | None = None,
        vectors: "KeyedVectors | bool | None" = None,
        min_cosine: float | None = None,
    ) -> None:
        tokenizer = tokenizer or Tokenizer()
        self.web = Web(tokenizer, tokenizer.words(" ".join(description)))
        self.topic = TopicModel(self.web, description, min_cosine)
        vectors = scorer.uses_meaning if vectors is None else vectors
        self.meaning = (
            Meaning(self.web, train=vectors) if isinstance(vectors, bool) else Meaning(self.web, vectors)
        )
        self.scorer = scorer(self.web, self.topic, self.meaning)
        self.queue = LinkQueue(self.scorer.host_weight)
        #: Reads shelved pages again, given their URLs. It may leave some out.
        self.reread: Callable[[list[str]], Iterable[Fetched]] = lambda urls: ()
        self._scored_pages = 0
        #: Whether the queue holds priorities for this web, which it does not after `restored`.
        self._has_priorities = False
        self.relearn()

    def add(self, fetched: Fetched) -> int:
        """Judge a fetched page and return its number in `web.pages`. Its links are scored by `catch_up`."""
        page = self.web.add(fetched)
        for key in (*fetched.via, fetched.key):
            self.close(key)
        self.topic.judge_new(page)
        return page

    @_on_one_thread
    def catch_up(self, growth: float | None = None) -> None:
        """Score the links of the pages added since the last call. Several at once cost little more than one."""
        web = self.web
        if len(web.pages) == self._scored_pages:
            return
        growth = growth or next(share for links, share in GROWTHS.items() if len(web.links) < links)
        if len(web.pages) >= self._learned_from * (1 + growth) or shelf.is_full(web):
            self.relearn()
        else:
            self.queue.update(*self._scored(np.unique(self._show_new_pages())))

    def restored(self) -> None:
        """Go on from a web that was loaded whole."""
        self._scored_pages, self.web.load = len(self.web.pages), int(self.web.pages["load"].sum())
        self.queue.reset(self.web.targets["page"] != NOT_FETCHED)
        self.meaning.forget_numbers()
        self._has_priorities = False

    def is_up_to_date(self) -> bool:
        """Whether `relearn` has seen every page."""
        return self._has_priorities and self._learned_from == len(self.web.pages)

    def withdraw(self, pages: np.ndarray) -> None:
        """Take back the pages of this mask, so that their URLs can be fetched or added again. Relearn next."""
        if pages.any():
            self.queue.open(self.web.withdraw(np.flatnonzero(pages)))

    def correct(self, verdicts: np.ndarray) -> bool:
        """Take the user's verdict on each page: 1, 0 or NaN. Returns whether any has changed. If so, relearn next."""
        changed = not np.array_equal(self.web.pages["corrected"], verdicts, equal_nan=True)
        self.web.pages["corrected"][:] = verdicts
        return changed

    def reopen(self, urls: list[str]) -> None:
        """Read these pages' links again, where they were shelved. Relearn next."""
        for fetched in self.reread(urls) if urls else ():
            if (page := self.web.page_of(fetched.key)) is not None and not self.web.pages["load"][page]:
                self.web.add_links(page, fetched)

    def has_links(self) -> bool:
        """Whether any URL is left to take."""
        if not self.queue:
            self.catch_up()
        while not self.queue and self.web.pages["promise"].max(initial=-np.inf) > -np.inf:
            self.relearn()
        return bool(self.queue)

    def close(self, key: str) -> None:
        """Never offer this page."""
        if (target := self.web.numbers.get(key)) is not None:
            self.queue.close(target)

    @_on_one_thread
    def relearn(self) -> None:
        """Judge every page and score every link again, with all that is known now."""
        if len(self.web.pages) > self._scored_pages:
            self.queue.update(*self._scored(np.unique(self._show_new_pages())))
        self._tidy()
        self._learned_from = len(self.web.pages)
        self.topic.fit()
        self.meaning.refresh()
        self.scorer.relearn()
        self.queue.rebuild(*self._scored(np.flatnonzero(self.web.targets["parent"] != NO_PARENT)))
        self._has_priorities = True

    def take(self, is_free: HostTest = _any_host, worth_waiting: HostTest = _any_host) -> str | None:
        """The best URL whose host is free, unless a far better one's host is worth waiting for."""
        pages = len(self.web.pages)
        if pages - self._scored_pages > max(SMALL_DELAY * pages, LARGE_DELAY * (pages - LARGE_CRAWL_PAGES)):
            self.catch_up()
        if not self.has_links():
            return None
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

    def linking(self, key: str) -> list[str]:
        """The URLs of the pages that link to this one, but for those that are shelved."""
        web = self.web
        pages = web.links["page"][web.links["target"] == web.numbers.get(key, -1)]
        return [web.urls[target] for target in web.pages["target"][pages]]

    def standing(self, key: str) -> tuple[int, int]:
        """How many waiting URLs go before this one, and how many wait."""
        priorities, hosts = self.queue.state(len(self.web.targets))[0], self.web.targets["host"]
        waiting = np.flatnonzero(priorities > -np.inf)
        names, places = np.unique(hosts[waiting], return_inverse=True)
        priorities[waiting] *= np.array(list(map(self.scorer.host_weight, names.tolist())))[places]
        return int((priorities > priorities[self.web.numbers[key]]).sum()), len(waiting)

    def _tidy(self) -> None:
        """Shelve pages if the web is full, and else reopen those with a better link than any waiting one."""
        web = self.web
        if not self._has_priorities:
            return
        priorities, closed = self.queue.state(len(web.targets))
        if shelf.is_full(web):
            self.queue.reset(closed[shelf.shelve(web, priorities, closed)])
            self.meaning.forget_numbers()
        else:
            promise = web.pages["promise"]
            best = np.argsort(-promise, kind="stable")[:REOPENED_PAGES]
            best = best[promise[best] > priorities.max(initial=-np.inf)]
            promise[best] = -np.inf
            self.reopen([web.urls[target] for target in web.pages["target"][best]])

    def _show_new_pages(self) -> np.ndarray:
        first, self._scored_pages = self._scored_pages, len(self.web.pages)
        return self.scorer.update(np.arange(first, self._scored_pages))

    def _scored(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        targets = self.queue.waiting(targets)
        # A priority that is not a number equals nothing, not even itself, and the queue would never settle.
        priorities = np.nan_to_num(self.scorer.priorities(targets).astype(np.float32), nan=_LOWEST)
        return targets, self.web.targets["host"][targets], priorities
