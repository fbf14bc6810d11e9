"""Who is crawling a study. Each process keeps a note in it, which is both the writer's lock and its progress."""

import os
import random
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.processes import stop_this_process
from topiccrawl.storage import StoredStudy, open_stored
from topiccrawl.text.wording import counted

COLLECTION = "workers"
#: The names of the workers that have been asked to stop.
_STOPS = "stop-requests"
_EVERY_SECONDS = 1
_RATE_OVER_NOTES = 10
#: A process on another machine counts as dead once its note is this old.
_STALE_SECONDS = 15
_TRIES_TO_ENTER = 4


@dataclass
class Worker:
    crawl: str
    #: The spider and its arguments. Workers that share a crawl through Redis must agree on them.
    job: dict[str, Any]
    shares: bool
    host: str = field(default_factory=socket.gethostname)
    pid: int = field(default_factory=os.getpid)
    at: float = field(default_factory=time.time)
    pages: int = 0
    rate: float = 0
    queued: int = 0
    busy_hosts: int = 0
    #: The crawl's own words on how far it is.
    progress: str = ""

    @property
    def name(self) -> str:
        return f"{self.host}, process {self.pid}"

    @property
    def is_here(self) -> bool:
        return self.host == socket.gethostname()

    def is_alive(self) -> bool:
        if not self.is_here:
            return time.time() - self.at < _STALE_SECONDS
        import psutil

        try:
            process = psutil.Process(self.pid)
            # A process that began after the note was written has only inherited the number.
            return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < self.at + 2
        except psutil.Error:
            return False


def running(study: StoredStudy) -> list[Worker]:
    """The processes that are crawling the study now."""
    workers = (Worker(**note) for _, note in study.documents(COLLECTION).items())
    return [worker for worker in workers if worker.is_alive()]


def ask_to_stop(study: StoredStudy) -> bool:
    """Ask each running worker to end as on SIGTERM, and tell whether there is any.

    The request goes through the study, because Windows has no signal that asks, and none reaches another machine.
    """
    if workers := running(study):
        study.documents(_STOPS).put({worker.name: True for worker in workers})
    return bool(workers)


class Presence:
    """One process's note. It has a thread and a connection of its own, so it goes on while the process plans."""

    def __init__(self, study: StoredStudy, worker: Worker) -> None:
        self._study = study
        self._worker = worker
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def enter(self) -> None:
        """Become the study's writer, or raise `UserError` with the name of the crawl that is."""
        notes, me = self._study.documents(COLLECTION), self._worker
        for name, note in list(notes.items()):
            if not Worker(**note).is_alive():
                notes.delete(name)
        self._study.documents(_STOPS).delete(me.name)  # An earlier process may have had the same number.
        deadline, tries = time.monotonic() + _STALE_SECONDS, 0
        while True:
            # Of two that start together, at least one sees the other's note, since each writes before it reads.
            me.at = time.time()
            notes.put({me.name: asdict(me)})
            rival = next(
                (one for one in running(self._study) if one.name != me.name and _clash(me, one)), None
            )
            if rival is None:
                return
            notes.delete(me.name)
            tries += 1
            may_be_dead = not rival.is_here and me.at - rival.at > 3 * _EVERY_SECONDS
            if tries >= _TRIES_TO_ENTER and not (may_be_dead and time.monotonic() < deadline):
                raise UserError(f"{self._study.name} {_clash(me, rival)}")
            if tries == _TRIES_TO_ENTER:
                say(f"Waiting to see whether the crawl on {rival.host} is still running.")
            time.sleep(random.uniform(0.02, 0.25))

    def keep_up(self, update: Callable[[Worker], None]) -> None:
        """Renew the note each second, with the figures that `update` fills in, and heed `ask_to_stop`."""
        self._thread = threading.Thread(target=self._renew, args=(update,), daemon=True)
        self._thread.start()

    def leave(self) -> None:
        self._stopped.set()
        if self._thread:
            self._thread.join(2 * _EVERY_SECONDS)
        with suppress(UserError):
            self._study.documents(COLLECTION).delete(self._worker.name)

    def _renew(self, update: Callable[[Worker], None]) -> None:
        me, is_stopping = self._worker, False
        history = deque([(time.time(), 0)], maxlen=_RATE_OVER_NOTES)
        while not self._stopped.wait(_EVERY_SECONDS):
            # The crawl itself tells the user of a study that fails.
            with suppress(UserError), open_stored(self._study.location) as study:
                while not self._stopped.is_set():
                    if study.documents(_STOPS).get(me.name):
                        study.documents(_STOPS).delete(me.name)
                        if not is_stopping:  # Scrapy takes a second signal as an order to hurry.
                            stop_this_process()
                        is_stopping = True
                    update(me)
                    me.at = time.time()
                    me.rate = (me.pages - history[0][1]) / (me.at - history[0][0])
                    history.append((me.at, me.pages))
                    study.documents(COLLECTION).put({me.name: asdict(me)})
                    self._stopped.wait(_EVERY_SECONDS)


def _clash(me: Worker, other: Worker) -> str:
    """Why the two cannot crawl one study together, if they cannot."""
    if not (me.shares and other.shares and me.crawl == other.crawl):
        return (
            f"is being crawled by {other.job['spider']} ({other.name}). Wait for that crawl or stop it; "
            "only workers of one crawl can share a study, through REDIS_URL"
        )
    for name in {**me.job, **other.job}:
        if other.job.get(name) != me.job.get(name):
            return (
                f"is being crawled with {name}={other.job.get(name)}, not {me.job.get(name)}. "
                "Give every worker the same arguments, or stop the others first"
            )
    return ""


def running_lines(study: StoredStudy) -> list[str]:
    """The running crawl's workers, rate and queue."""
    if not (workers := running(study)):
        return []
    rate, queued = sum(one.rate for one in workers), sum(one.queued for one in workers)
    return [
        f"Running ({workers[0].crawl}): {counted(len(workers), 'worker')}, {rate:.1f} pages/s, "
        f"{counted(queued, 'URL')} queued.",
        *(
            f"  {one.name}: {counted(one.pages, 'page')}, {one.rate:.1f}/s, {counted(one.busy_hosts, 'host')} busy"
            for one in workers
        ),
    ]
