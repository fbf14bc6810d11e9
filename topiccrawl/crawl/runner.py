"""Working off the backlog, with every host that has work kept busy."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from topiccrawl.crawl.allowance import Allowance
from topiccrawl.crawl.backlog import Backlog, Batch
from topiccrawl.crawl.task import Task, Visit
from topiccrawl.urls.addresses import host_of

_MAX_TASKS_HELD = 50_000
# Most hosts are waiting out their delay, so it takes several to fill one download slot.
_HOSTS_PER_SLOT = 8
_POLL_SECONDS = 0.1

IsFree = Callable[[str], bool]


@dataclass(slots=True)
class _Lease:
    batch: Batch
    unfinished: int


@dataclass(slots=True)
class _Host:
    tasks: deque[tuple[Task, _Lease | None]] = field(default_factory=deque)
    workers: int = 0


@dataclass
class Runner:
    backlog: Backlog
    allowance: Allowance
    #: Fetches and stores a task, and queues what it leads to.
    visit: Callable[[Task], Awaitable[Visit]]
    #: Gives a task that is chosen at the last moment, for one of the free hosts.
    top_up: Callable[[IsFree], Task | None]
    #: Called several times a second.
    tick: Callable[[], None]
    #: Requests at once, in all and for each host.
    slots: int
    slots_per_host: int

    def __post_init__(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._workers: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._failure: BaseException | None = None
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
                spent = self.allowance.is_spent()
                if not spent:
                    self._take_work()
                if not self._hosts and (spent or self.backlog.is_drained()):
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await self._changed.wait()
        finally:
            for worker in self._workers:
                worker.cancel()
            await asyncio.gather(*self._workers, return_exceptions=True)
            self.__post_init__()  # with several workers, a wave that broke off is drained again

    def _take_work(self) -> None:
        while self._has_room() and (batch := self.backlog.lease()):
            lease = _Lease(batch, len(batch.tasks))
            for task in batch.tasks:
                self._hand_to_host(task, lease)
        while self._has_room() and (chosen := self.top_up(self._is_free)):
            self._hand_to_host(chosen, None)

    def _has_room(self) -> bool:
        return self.held < _MAX_TASKS_HELD and len(self._hosts) < self.slots * _HOSTS_PER_SLOT

    def is_idle(self, host: str) -> bool:
        return host not in self._hosts

    def _is_free(self, host: str) -> bool:
        return host not in self._hosts or self._hosts[host].workers < self.slots_per_host

    def _hand_to_host(self, task: Task, lease: _Lease | None) -> None:
        name = host_of(task.url)
        host = self._hosts.get(name) or self._hosts.setdefault(name, _Host())
        host.tasks.append((task, lease))
        self.held += 1
        if host.workers < self.slots_per_host:
            host.workers += 1
            worker = asyncio.create_task(self._work(name, host))
            self._workers.add(worker)
            worker.add_done_callback(self._workers.discard)

    async def _work(self, name: str, host: _Host) -> None:
        try:
            while host.tasks and not self._failure:
                task, lease = host.tasks.popleft()
                if await self._reserve():
                    visit = await self.visit(task)
                    self._charge([page.skip for page in (visit.page, *visit.redirects)], lease)
                self._finish(lease)
        except Exception as error:
            self._failure = self._failure or error
        finally:
            host.workers -= 1
            if not host.workers:
                del self._hosts[name]
            self._changed.set()

    async def _reserve(self) -> bool:
        while not self.allowance.reserve():
            if self.allowance.is_spent():
                return False
            await asyncio.sleep(_POLL_SECONDS)
        return True

    def _charge(self, skips: list[str], lease: _Lease | None) -> None:
        self.allowance.settle(skips)
        if lease and lease.batch.budget:
            for skip in skips:
                lease.batch.budget.charge(skip)

    def _finish(self, lease: _Lease | None) -> None:
        self.held -= 1
        if lease:
            lease.unfinished -= 1
            if not lease.unfinished:
                self.backlog.release(lease.batch)
                self._changed.set()
