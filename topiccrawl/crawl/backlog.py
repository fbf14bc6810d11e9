"""All that a wave has discovered and not done, in a temporary database that spills to disk.

It is only a working copy. The study is the checkpoint, and each wave's plan fills the backlog anew.
"""

import sqlite3
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from topiccrawl.crawl.task import Budget, Task, Work
from topiccrawl.errors import UserError
from topiccrawl.storage.rows import from_json, to_json
from topiccrawl.urls.addresses import page_key

_MAX_BATCH = 200
_RECENT_URLS = 200_000
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -32000;
CREATE TABLE seen (key PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE queue (grp, turn, key, url, depth, extra, PRIMARY KEY (grp, turn, key)) WITHOUT ROWID;
CREATE TRIGGER only_unseen BEFORE INSERT ON queue BEGIN
    SELECT RAISE(IGNORE) FROM seen WHERE key = NEW.key;
    INSERT INTO seen VALUES (NEW.key);
END;
"""
_NEXT_OF_GROUP = """
SELECT turn, key, url, depth, extra FROM queue
WHERE grp = ?1 AND turn = (SELECT MIN(turn) FROM queue WHERE grp = ?1) ORDER BY key LIMIT ?2
"""
_ALL_OF_GROUP = "SELECT turn, key, url, depth, extra FROM queue WHERE grp = ?"
_PLAIN = ("", None, None, "", True)

#: A task's turn in its group, its key, URL and depth, and the rest of it.
_Row = tuple[int, str, str, int, str | None]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise UserError(f"cannot keep the queue in the temporary folder (set TMPDIR): {error}") from error


class Backlog:
    """Hands out each group's tasks in batches: of one depth, in order of their keys, and all sure to fit its budget.

    A group gets its next batch only when the last one is done. So a capped site gives the same pages as it would if
    they were fetched one by one.
    """

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self._budgets: dict[str, Budget] = {}
        self._waiting: OrderedDict[str, None] = OrderedDict()
        #: The groups whose batch is being fetched.
        self._leased: set[str] = set()
        # Most links of a page were on the last page too, and these need never reach the database.
        self._recent: set[str] = set()
        self._queued = 0

    def reset(self) -> None:
        """Forget all tasks, seen keys and budgets."""
        self.close()
        self._start()

    def mark_seen(self, keys: Iterable[str]) -> None:
        """Keep tasks with these page keys from being added."""
        with _explained():
            self._db.executemany("INSERT OR IGNORE INTO seen VALUES (?)", ((key,) for key in keys))

    def claim(self, key: str) -> bool:
        """Mark `key` as seen, and say whether it was new."""
        with _explained():
            return self._db.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount > 0

    def add(self, tasks: Iterable[Task]) -> None:
        """Queue the tasks whose page keys are new. Of several with one key, the first counts."""
        with _explained():
            added = self._db.executemany("INSERT INTO queue VALUES (?, ?, ?, ?, ?, ?)", self._new_rows(tasks))
        self._queued += max(0, added.rowcount)

    def _new_rows(self, tasks: Iterable[Task]) -> Iterator[tuple[str, *_Row]]:
        recent = self._recent
        for task in tasks:
            if task.url in recent:
                continue
            if len(recent) > _RECENT_URLS:
                recent.clear()
            recent.add(task.url)
            if task.group not in self._leased:
                self._waiting[task.group] = None
            extra = (task.kind, task.headers, task.why, task.role, task.follows)
            turn, key = task.depth if task.follows else 0, page_key(task.url)
            yield task.group, turn, key, task.url, task.depth, None if extra == _PLAIN else to_json(extra)

    def set_budget(self, group: str, budget: Budget) -> None:
        self._budgets[group] = budget

    def put(self, work: Work) -> None:
        self.add(work.tasks)
        if work.group not in self._leased:
            # The group's tasks may be queued already, and have only waited for a larger budget.
            self._waiting[work.group] = None
        if work.budget:
            self.set_budget(work.group, work.budget)

    def take(self, group: str) -> Work:
        """Remove all of a group that has no batch out, so that another process can do it."""
        with _explained():
            tasks = _tasks(group, self._db.execute(_ALL_OF_GROUP, (group,)).fetchall())
            self._db.execute("DELETE FROM queue WHERE grp = ?", (group,))
        self._queued -= len(tasks)
        self._waiting.pop(group, None)
        return Work(group, tasks, self._budgets.get(group))

    def lease(self) -> Work | None:
        """A batch of the group that has waited longest, or None if no group can go on just now."""
        while self._waiting:
            group, _ = self._waiting.popitem(last=False)
            if rows := self._next_rows(group):
                with _explained():
                    self._db.execute(
                        "DELETE FROM queue WHERE grp = ? AND turn = ? AND key <= ?", (group, *rows[-1][:2])
                    )
                self._queued -= len(rows)
                self._leased.add(group)
                return Work(group, _tasks(group, rows), self._budgets.get(group))
        return None

    def release(self, batch: Work) -> None:
        """Let the group of a finished batch go on."""
        self._leased.remove(batch.group)
        self._waiting[batch.group] = None

    def _next_rows(self, group: str) -> list[_Row]:
        budget = self._budgets.get(group)
        size = min(_MAX_BATCH, budget.room) if budget else _MAX_BATCH
        with _explained():
            return self._db.execute(_NEXT_OF_GROUP, (group, size)).fetchall()

    def is_leased(self, group: str) -> bool:
        return group in self._leased

    def is_open(self, group: str) -> bool:
        """Whether the group has a batch out or to come."""
        return group in self._leased or (group in self._waiting and bool(self._next_rows(group)))

    def open_groups(self) -> list[str]:
        return [group for group in (*self._leased, *self._waiting) if self.is_open(group)]

    def is_drained(self) -> bool:
        return not self._leased and not any(map(self._next_rows, self._waiting))

    def queued(self) -> int:
        """How many tasks wait, whether or not their budgets will reach them."""
        return self._queued

    def close(self) -> None:
        self._db.close()


def _tasks(group: str, rows: list[_Row]) -> list[Task]:
    return [Task(url, group, depth, *from_json(extra or "[]")) for _, _, url, depth, extra in rows]
