"""Working off the backlog, with one queue for each host, so that no host waits for another."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse

from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.task import Task, Work
from topiccrawl.crawl.visitor import Visitor
from topiccrawl.urls.addresses import host_of

_MAX_TASKS_HELD = 50_000
# Most hosts are waiting out their delay, so it takes several to fill one download slot.
_HOSTS_PER_SLOT = 8
_POLL_SECONDS = 0.1
#: This many of each host's next tasks are announced, so that an archive can read their pages ahead.
_TASKS_ANNOUNCED = 8

IsFree = Callable[[str], bool]


@dataclass(slots=True)
class _Lease:
    batch: Work
    unfinished: int


@dataclass(slots=True)
class _Host:
    tasks: deque[tuple[Task, _Lease | None]] = field(default_factory=deque)
    workers: int = 0


@dataclass
class HostQueues:
    crawl: Crawl
    visitor: Visitor
    #: Called several times a second.
    tick: Callable[[], None]
    #: Requests at once, in all and for each host.
    slots: int
    slots_per_host: int
    #: Whether work is also taken on a timer. A replay does without, so that its order never depends on the clock.
    polls: bool = True

    def __post_init__(self) -> None:
        self.crew = self.crawl.crew
        self._reset()

    def _reset(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._workers: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._failure: BaseException | None = None
        #: The groups that have just finished a batch.
        self._released: list[str] = []
        #: Tasks that have left the backlog and are not finished.
        self.held = 0

    @property
    def busy_hosts(self) -> int:
        return len(self._hosts)

    async def drain(self) -> None:
        """Return when no task is left or the budget is spent. The first error stops everything."""
        try:
            while True:
                self._changed.clear()
                if self._failure:
                    raise self._failure
                self.tick()
                self._ask_for_batches()
                more_may_come = self.crew.exchange()
                if room := self.crew.budget.room:
                    self._take_work()
                if not self._hosts and not (room and (more_may_come or not self.crew.backlog.is_drained())):
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS if self.polls or not self._hosts else None):
                        await self._changed.wait()
        finally:
            for worker in self._workers:
                worker.cancel()
            await asyncio.gather(*self._workers, return_exceptions=True)
            self._reset()  # With several workers, a wave that broke off is followed by another.

    def _ask_for_batches(self) -> None:
        released, self._released = self._released, []
        for group in filterfalse(self.crew.backlog.is_open, released):
            self.crew.add(self.crawl.next_batch(group))

    def _take_work(self) -> None:
        while self._has_room() and (batch := self.crew.backlog.lease()):
            self.visitor.expect(batch.tasks)
            lease = _Lease(batch, len(batch.tasks))
            for task in batch.tasks:
                self._hand_to_host(task, lease)
        while self.crew.alone and self._has_room() and (chosen := self.crawl.top_up(self.is_free)):
            self._hand_to_host(chosen, None)

    def _has_room(self) -> bool:
        return self.held < _MAX_TASKS_HELD and len(self._hosts) < self.slots * _HOSTS_PER_SLOT

    def is_free(self, host: str) -> bool:
        return host not in self._hosts or self._hosts[host].workers < self.slots_per_host

    def _hand_to_host(self, task: Task, lease: _Lease | None) -> None:
        name = host_of(task.url)
        host = self._hosts.get(name) or self._hosts.setdefault(name, _Host())
        host.tasks.append((task, lease))
        if len(host.tasks) <= _TASKS_ANNOUNCED:
            self.visitor.announce(task)
        self.held += 1
        if host.workers < self.slots_per_host:
            self._start_worker(name)

    def _start_worker(self, name: str) -> None:
        self._hosts[name].workers += 1
        worker = asyncio.create_task(self._work(name, self._hosts[name]))
        self._workers.add(worker)
        worker.add_done_callback(self._workers.discard)

    async def _work(self, name: str, host: _Host) -> None:
        try:
            while host.tasks and not self._failure:
                task, lease = host.tasks.popleft()
                if len(host.tasks) >= _TASKS_ANNOUNCED:
                    self.visitor.announce(host.tasks[_TASKS_ANNOUNCED - 1][0])
                skips = await self.visitor.visit(task) if self.crawl.still_wants(task) else []
                self.held -= 1
                if lease:
                    self._finish(lease, skips)
        except Exception as error:
            self._failure = self._failure or error
        finally:
            host.workers -= 1
            if not host.workers:
                del self._hosts[name]
            self._changed.set()

    def _finish(self, lease: _Lease, skips: list[str]) -> None:
        if lease.batch.budget:
            for skip in skips:
                lease.batch.budget.charge(skip)
        lease.unfinished -= 1
        if not lease.unfinished:
            self.crew.backlog.release(lease.batch)
            self._released.append(lease.batch.group)
            self._changed.set()
