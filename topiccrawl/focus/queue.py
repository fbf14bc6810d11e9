"""The URLs that wait, best first, with a queue for each host so that a busy host holds up no other."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush

import numpy as np

from .columns import Columns

_TARGET_BITS = 0xFFFF_FFFF
NOTABLE_CHANGE = 0.03  # A priority that changes by less than this share keeps its entry in the heap.

HostTest = Callable[[int], bool]


def _entries(targets: np.ndarray, priorities: np.ndarray) -> np.ndarray:
    """Integers that sort by falling priority, then by target. A heap of them is small and quick."""
    bits = priorities.astype(np.float32).view(np.int32).astype(np.int64)
    return (np.where(bits < 0, bits & 0x7FFF_FFFF, -bits) << 32) | targets


class LinkQueue:
    """Targets by priority. Changing a priority adds an entry, and the old one is dropped when it comes up."""

    def __init__(self, host_weight: Callable[[int], float]) -> None:
        self._host_weight = host_weight
        self._targets = Columns(entry=np.int64, priority=np.float32, closed=bool)
        self._queues: dict[int, list[int]] = {}
        #: A heap of each host's best target: its negated priority, the target and the host.
        self._hosts: list[tuple[float, int, int]] = []
        self._host_entries: dict[int, tuple[float, int, int]] = {}

    def waiting(self, targets: np.ndarray) -> np.ndarray:
        """Those of `targets` that were never taken or closed."""
        self._targets.grow_to(targets.max(initial=0) + 1)
        return targets[~self._targets["closed"][targets]]

    def close(self, target: int) -> None:
        self._targets.grow_to(target + 1)
        self._targets["closed"][target] = True

    def open(self, targets: np.ndarray) -> None:
        """Let closed targets wait again, from the next `rebuild` on."""
        self._targets.grow_to(targets.max(initial=0) + 1)
        self._targets["closed"][targets] = False

    def state(self, targets: int) -> tuple[np.ndarray, np.ndarray]:
        """For this many targets: the priority, which is minus infinity unless it waits, and whether it is closed."""
        self._targets.grow_to(targets)
        entry, priority, closed = (self._targets[name][:targets] for name in ("entry", "priority", "closed"))
        return np.where(closed | (entry == 0), np.float32(-np.inf), priority), closed.copy()

    def reset(self, closed: np.ndarray) -> None:
        """Start again with targets that have new numbers. Call `rebuild` next."""
        self._targets.keep(np.zeros(len(self._targets), bool))
        self._targets.append(len(closed), closed=closed)

    def rebuild(self, targets: np.ndarray, hosts: np.ndarray, priorities: np.ndarray) -> None:
        """Replace the queue's content with these waiting targets."""
        entries = self._record(targets, priorities)
        order = np.lexsort((entries, hosts))
        names, starts = np.unique(hosts[order], return_index=True)
        ordered, bounds = entries[order].tolist(), [*starts.tolist(), len(order)]
        self._queues = {host: ordered[bounds[n] : bounds[n + 1]] for n, host in enumerate(names.tolist())}
        best = order[starts]
        self._hosts = [
            (-priority * self._host_weight(host), target, host)
            for priority, target, host in zip(
                priorities[best].tolist(), targets[best].tolist(), self._queues, strict=True
            )
        ]
        self._host_entries = dict(zip(self._queues, self._hosts, strict=True))
        heapify(self._hosts)

    def update(self, targets: np.ndarray, hosts: np.ndarray, priorities: np.ndarray) -> None:
        """Add these waiting targets, or change their priorities."""
        old = self._targets["priority"][targets]
        changed = (np.abs(priorities - old) > NOTABLE_CHANGE * np.abs(old)) | (
            self._targets["entry"][targets] == 0
        )
        improved = set()
        entries = self._record(targets[changed], priorities[changed])
        for host, entry in zip(hosts[changed].tolist(), entries.tolist(), strict=True):
            queue = self._queues.setdefault(host, [])
            heappush(queue, entry)
            if queue[0] == entry:
                improved.add(host)
        for host in improved:
            self._list_host(host)

    def take(self, is_free: HostTest, sets_bar: HostTest, good_enough: float) -> int | None:
        """Remove and return the best target of a host that `is_free`, or None.

        A better target whose host is busy and `sets_bar` is waited for, unless the free one has the share
        `good_enough` of its priority. Otherwise spare slots would spend the budget on the worst links while
        the best hosts were being treated politely.
        """
        passed_over, bar, taken = [], -np.inf, None
        while self._hosts and taken is None and -self._hosts[0][0] >= bar:
            listed = heappop(self._hosts)
            _, target, host = listed
            if self._host_entries.get(host) is not listed:
                continue
            free = is_free(host)
            if not free and (bar > -np.inf or not sets_bar(host)):
                passed_over.append(listed)
            elif listed != self._host_entry(host):
                self._list_host(host)
            elif free:
                taken = target
                self.close(target)
                self._list_host(host)
            else:
                passed_over.append(listed)
                bar = -listed[0] - (1 - good_enough) * abs(listed[0])
        for listed in passed_over:
            heappush(self._hosts, listed)
        return taken

    def __bool__(self) -> bool:
        while self._hosts and self._host_entry(self._hosts[0][2]) is None:
            heappop(self._hosts)
        return bool(self._hosts)

    def _record(self, targets: np.ndarray, priorities: np.ndarray) -> np.ndarray:
        entries = self._targets["entry"][targets] = _entries(targets, priorities)
        self._targets["priority"][targets] = priorities
        return entries

    def _host_entry(self, host: int) -> tuple[float, int, int] | None:
        queue, current, closed = self._queues[host], self._targets["entry"], self._targets["closed"]
        while queue:
            target = queue[0] & _TARGET_BITS
            if current[target] == queue[0] and not closed[target]:
                return -float(self._targets["priority"][target]) * self._host_weight(host), target, host
            heappop(queue)
        return None

    def _list_host(self, host: int) -> None:
        if listed := self._host_entry(host):
            self._host_entries[host] = listed
            heappush(self._hosts, listed)
