"""The backlog in Redis. Changes are gathered, and sent when the next batch is asked for."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from scrapy import Spider

from topiccrawl.cluster.board import Board, RoundEndedError
from topiccrawl.cluster.queues import GroupQueue, SeenKeys
from topiccrawl.crawl.backlog import MAX_BATCH, Batch, RecentUrls
from topiccrawl.crawl.task import Budget, Task
from topiccrawl.study.rows import to_json
from topiccrawl.urls.addresses import page_key

_SENT_AT_ONCE = 2000
_LEASED_AT_ONCE = 50
_ENOUGH_BATCHES = 4
_GATHER_SECONDS = 0.09


class RedisBacklog:
    """`store_pages` is called before a batch is given back, so that a group never runs ahead of the study."""

    def __init__(self, board: Board, spider: Spider, store_pages: Callable[[], None]) -> None:
        self._board = board
        self._spider = spider
        self._store_pages = store_pages
        self._seen = SeenKeys(board.server, f"{board.prefix}seen")
        self._queued = 0
        self.begin_round()

    def begin_round(self) -> None:
        """Forget what this worker has left from the last round."""
        self._recent = RecentUrls()
        self._added: dict[str, Task] = {}
        self._budgets: dict[str, str] = {}
        self._released: list[tuple[str, str]] = []
        self._more_queued = 0
        self._leased: deque[Batch] = deque()
        self._out = 0
        self._next_exchange = 0.0

    def reset(self) -> None:
        self.begin_round()
        self._board.call("clear")

    def mark_seen(self, keys: Iterable[str]) -> None:
        self._send_tasks()
        remaining = iter(keys)
        while some := list(islice(remaining, _SENT_AT_ONCE)):
            with self._board.talking():
                self._seen.mark(some)

    def claim(self, key: str) -> bool:
        self._send_tasks()
        with self._board.talking():
            return not self._seen.request_seen(key)

    def add(self, tasks: Iterable[Task]) -> None:
        for task in self._recent.unmet(tasks):
            self._added.setdefault(page_key(task.url), task)
            if len(self._added) >= _SENT_AT_ONCE:
                self._send_tasks()

    def set_budget(self, group: str, budget: Budget) -> None:
        self._budgets[group] = _budget_text(budget)

    def lease(self) -> Batch | None:
        if not self._leased and self._exchange_is_due():
            self.exchange(wanted=_LEASED_AT_ONCE)
        return self._leased.popleft() if self._leased else None

    def _exchange_is_due(self) -> bool:
        """A worker that is short of work asks as soon as a batch ends. A busy one gathers what it has to say."""
        short_of_work = self._out < (_ENOUGH_BATCHES if self._released else 1)
        return short_of_work or time.monotonic() > self._next_exchange

    def release(self, batch: Batch) -> None:
        self._out -= 1
        self._released.append((batch.group, _budget_text(batch.budget) if batch.budget else ""))

    def is_drained(self) -> bool:
        return not self.exchange()

    def queued(self) -> int:
        return self._queued + self._more_queued

    def close(self) -> None:
        """The last worker to leave deletes the keys."""

    def exchange(self, wanted: int = 0) -> int:
        """Send all changes, and lease up to `wanted` batches. Gives the number of groups that have work."""
        if self._budgets:
            self._board.call("set_budgets", to_json(self._budgets))
            self._budgets = {}
        self._send_tasks()
        if self._released:
            self._store_pages()
        self._queued, active, *leases = self._board.call(
            "exchange", to_json(self._released), self._more_queued, wanted
        )
        self._released, self._more_queued = [], 0
        if wanted:
            self._next_exchange = time.monotonic() + _GATHER_SECONDS * (len(leases) < wanted)
        if leases:
            self._pop_batches({group.decode(): Budget(*left) if left else None for group, *left in leases})
        return active

    def _pop_batches(self, budgets: dict[str, Budget | None]) -> None:
        pipeline = self._board.server.pipeline(transaction=False)
        queues = [self._queue(pipeline, group) for group in budgets]
        with self._board.talking():
            for queue, budget in zip(queues, budgets.values(), strict=True):
                queue.peek(min(MAX_BATCH, budget.room) if budget else MAX_BATCH)
            for queue, (group, budget), first in zip(
                queues, budgets.items(), pipeline.execute(), strict=True
            ):
                if not first:
                    raise RoundEndedError  # only a new plan empties a leased queue
                self._leased.append(batch := Batch(group, queue.pop_level(first), budget))
                self._more_queued -= len(batch.tasks)
            pipeline.execute()
        self._out += len(budgets)

    def _send_tasks(self) -> None:
        if not self._added:
            return
        added, self._added = self._added, {}
        groups: dict[str, dict[str, Task]] = defaultdict(dict)
        with self._board.talking():
            for (key, task), seen in zip(added.items(), self._seen.requests_seen(list(added)), strict=True):
                if not seen:
                    groups[task.group][key] = task
            if groups:
                transaction = self._board.server.pipeline()
                for group, tasks in groups.items():
                    self._queue(transaction, group).push_many(tasks)
                    self._more_queued += len(tasks)
                self._board.call_within(transaction, "wake", to_json(list(groups)))
                transaction.execute()

    def _queue(self, server: Any, group: str) -> GroupQueue:
        return GroupQueue(server, self._spider, self._board.prefix, group)


def _budget_text(budget: Budget) -> str:
    return f"[{budget.pages},{budget.failures}]"
