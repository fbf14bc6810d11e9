"""The backlog in Redis. Changes are gathered, and sent when the next batch is asked for."""

from collections import defaultdict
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
        _, *leased = self.exchange(wanted=True)
        if not leased:
            return None
        group, budget = leased[0].decode(), Budget(*leased[1:]) if leased[1:] else None
        with self._board.talking():
            tasks = self._queue(self._board.server, group).pop_many(
                min(MAX_BATCH, budget.room) if budget else MAX_BATCH
            )
        if not tasks:
            raise RoundEndedError  # only a new plan empties a leased queue
        self._more_queued -= len(tasks)
        return Batch(group, tasks, budget)

    def release(self, batch: Batch) -> None:
        self._released.append((batch.group, _budget_text(batch.budget) if batch.budget else ""))

    def is_drained(self) -> bool:
        return not self.exchange()[0]

    def queued(self) -> int:
        return self._queued

    def close(self) -> None:
        """The last worker to leave deletes the keys."""

    def exchange(self, wanted: bool = False) -> list[Any]:
        """Send all changes. Gives the number of groups with work, then any leased group and its budget."""
        if self._budgets:
            self._board.call("set_budgets", to_json(self._budgets))
            self._budgets = {}
        self._send_tasks()
        if self._released:
            self._store_pages()
        self._queued, *reply = self._board.call(
            "exchange", to_json(self._released), self._more_queued, int(wanted)
        )
        self._released, self._more_queued = [], 0
        return reply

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
