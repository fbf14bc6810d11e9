"""The frontier's long-term part: all that is discovered and not done, by group.

It is only a working copy. The study is the checkpoint, and each wave's plan fills the backlog anew.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from topiccrawl.crawl.task import Budget, Task

MAX_BATCH = 200
_RECENT_URLS = 200_000


@dataclass(slots=True)
class Batch:
    """The next tasks of one group, all of one depth and all sure to fit its budget.

    A group has one batch out at a time. So its hosts can be crawled side by side, and a capped crawl
    still gets the very pages that it would get one by one.
    """

    group: str
    tasks: list[Task]
    #: The group's budget, if it has one. The holder of the batch charges it.
    budget: Budget | None


class RecentUrls:
    """Most links of a page were on the last page too; these need never reach the database."""

    def __init__(self) -> None:
        self._urls: set[str] = set()

    def unmet(self, tasks: Iterable[Task]) -> Iterator[Task]:
        urls = self._urls
        for task in tasks:
            if task.url not in urls:
                if len(urls) > _RECENT_URLS:
                    urls.clear()
                urls.add(task.url)
                yield task


class Backlog(Protocol):
    def reset(self) -> None:
        """Forget all tasks, seen keys and budgets of groups."""

    def mark_seen(self, keys: Iterable[str]) -> None:
        """Keep tasks with these page keys from being added."""

    def claim(self, key: str) -> bool:
        """Mark `key` as seen, and say whether it was new."""

    def add(self, tasks: Iterable[Task]) -> None:
        """Queue the tasks whose page keys are new. Of several with one key, the first counts."""

    def set_budget(self, group: str, budget: Budget) -> None: ...

    def lease(self) -> Batch | None:
        """A batch of the group that has waited longest, or None if no group can go on just now."""

    def release(self, batch: Batch) -> None:
        """Let the group of a finished batch go on."""

    def is_drained(self) -> bool:
        """Whether no batch is out and none is to be had."""

    def queued(self) -> int:
        """How many tasks wait, whether or not their budgets will reach them."""

    def close(self) -> None: ...
