"""Turning a guide's choices into tasks, and keeping count of those that are under way."""

import math
import time
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from topiccrawl.crawl.task import Task
from topiccrawl.urls.addresses import host_of, page_key
from topiccrawl.urls.sites import site_of

if TYPE_CHECKING:
    from .memory import Memory

#: The window is how many URLs are under way at once. They are chosen without knowing what the others give, so the
#: window is a small share of the crawl so far.
LEAST_WINDOW, WINDOW_SHARE, MOST_PENDING = 8, 0.03, 200


class Dispatcher:
    """Makes tasks of the guide's best URLs, as far as the window has room.

    A task is late after `patience` seconds, and then leaves its place in the window to another. Its host counts as
    slow until one of its tasks is on time, and no other host waits for a slow one.
    """

    def __init__(self, memory: "Memory", patience: float, pages_per_site: int | None = None) -> None:
        self._memory, self._patience, self._pages_per_site = memory, patience, pages_per_site
        #: The tasks under way, by page key.
        self.pending: dict[str, Task] = {}
        self._pending_sites: Counter[str] = Counter()
        #: The start times of the tasks that are not late yet, oldest first.
        self._started: dict[str, float] = {}
        self._prompt_hosts: Counter[str] = Counter()
        self._slow_hosts: set[str] = set()
        #: When each host last finished a task on time.
        self._on_time_at: dict[str, float] = {}

    def next_task(self, is_free: Callable[[str], bool]) -> Task | None:
        """The best task for a free host, if the window has room."""
        self._note_late()
        if len(self._started) >= self._window() or len(self.pending) >= MOST_PENDING:
            return None
        guide = self._memory.guide
        # Tasks under way may fill a site or may fail, so its other URLs are not thrown away yet.
        undecided = self._hosts_at_their_cap()
        while url := guide.take(lambda host: host not in undecided and is_free(host), self._is_prompt):
            key, site, host = page_key(url), site_of(url), host_of(url)
            if key not in self._memory.known and self._has_room(site):
                depth = int(guide.web.targets["depth"][guide.web.numbers[key]])
                task = self.pending[key] = Task(url, host, depth, why=guide.explain(key))
                self._pending_sites[site] += 1
                self._prompt_hosts[host] += 1
                self._started[key] = time.monotonic()
                return task
        return None

    def next_batch(self, most: int) -> list[Task]:
        """A window of tasks for workers to share, with those of the last batch that gave no visit."""
        for key in self.pending.keys() & self._memory.known:
            self.settle(key)
        while len(self.pending) < min(most, self._window()) and self.next_task(lambda _: True):
            pass
        return list(self.pending.values())

    def settle(self, key: str) -> None:
        """Note that the task for this page is over."""
        self._note_late()
        if task := self.pending.pop(key, None):
            self._pending_sites[site_of(task.url)] -= 1
            if self._started.pop(key, None) is not None:
                self._prompt_hosts[task.group] -= 1
                self._slow_hosts.discard(task.group)
                self._on_time_at[task.group] = time.monotonic()

    def note_answer(self, host: str) -> None:
        """A host's first page may be a seed, which is no task of ours. Its further seeds hold up no other host."""
        self._on_time_at.setdefault(host, time.monotonic())

    def _hosts_at_their_cap(self) -> set[str]:
        if self._pages_per_site is None:
            return set()
        return {task.group for task in self.pending.values() if not self._has_room(site_of(task.url))}

    def _has_room(self, site: str) -> bool:
        pages = self._memory.site_pages[site] + self._pending_sites[site]
        return self._pages_per_site is None or pages < self._pages_per_site

    def _window(self) -> int:
        return max(LEAST_WINDOW, int(WINDOW_SHARE * len(self._memory.known)))

    def _is_prompt(self, host: str) -> bool:
        """Whether a busy host is worth waiting for. It stays busy after its task, until the page is stored."""
        is_storing = time.monotonic() - self._on_time_at.get(host, -math.inf) < self._patience
        return (self._prompt_hosts[host] > 0 or is_storing) and host not in self._slow_hosts

    def _note_late(self) -> None:
        limit = time.monotonic() - self._patience
        while self._started and self._started[oldest := next(iter(self._started))] < limit:
            del self._started[oldest]
            host = self.pending[oldest].group
            self._prompt_hosts[host] -= 1
            self._slow_hosts.add(host)
