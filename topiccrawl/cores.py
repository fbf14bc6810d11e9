"""Running plain functions on the machine's other cores, in a process pool of loky.

The caller takes the results in its own order, and computes whatever no process has delivered. So the outcome is
the same on any number of cores, and a process that dies costs only time.

Unlike the standard library's pool, loky does not run the user's script again in each process.
"""

import os
import pickle
import shutil
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from tempfile import NamedTemporaryFile, mkdtemp
from typing import Any, Self, TypeVar

from topiccrawl.collector import collect_rarely
from topiccrawl.errors import UserError
from topiccrawl.processes import HANG_UP

Result = TypeVar("Result")

# The caller cannot keep more processes than this busy.
_MOST_PROCESSES = 8
# A process takes about half a second to start, so shorter work does without.
_SECONDS_WORTH_SHARING = 1.0
_SECONDS_OF_TRIAL = 0.1
_JOBS_AHEAD_PER_PROCESS = 8
_ENVIRONMENT = {
    # Each process has one core, so it starts no threads or processes for its own work.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOPICCRAWL_CORES": "1",
    # A file in the current folder must not stand in for a module.
    "PYTHONSAFEPATH": "1",
    # loky would take a large model or network for a leak, and restart the process with a warning.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


def usable_cores() -> int:
    """How many cores to work on: those that this process may use, unless TOPICCRAWL_CORES says otherwise."""
    if not (wanted := os.environ.get("TOPICCRAWL_CORES", "").strip()):
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, _MOST_PROCESSES)
    if not (wanted.isdecimal() and int(wanted)):
        raise UserError(f"TOPICCRAWL_CORES={wanted}: the variable must be a whole number, 1 or more")
    return int(wanted)


class Job:
    """A call that was given to the pool. Without a `future`, no process was there to take it."""

    def __init__(self, future: Future[str] | None = None) -> None:
        self._future = future

    @cached_property
    def results(self) -> list[Any]:
        """Wait for the call. Gives a list of its one result, which is empty if no process has delivered it."""
        if not self._future or self._future.exception() or not self._future.result():
            return []
        path = Path(self._future.result())
        result = pickle.loads(path.read_bytes())
        path.unlink()
        return [result]


class Cores:
    """A pool of processes, which load `modules` first. None runs before `start`, nor on a single core."""

    def __init__(self, *modules: str) -> None:
        self._modules = modules
        self._count = usable_cores()
        self._pool: Any = None
        self._folder = ""
        #: An empty job, which is done as soon as one process has loaded the modules.
        self._first_job: Future[Any] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def start(self, spare: bool = False) -> None:
        """Start a process for each core, without waiting. With `spare`, one core is left to the caller, for `share`."""
        if self._pool or self._count == 1:
            return
        from loky import ProcessPoolExecutor

        try:
            self._folder = mkdtemp(prefix="topiccrawl-")
            arguments = (os.getpid(), self._folder, self._modules)
            self._pool = ProcessPoolExecutor(
                self._count - spare, initializer=_prepare_process, initargs=arguments, env=_ENVIRONMENT
            )
            self._first_job = self._pool.submit(int)
        except (OSError, NotImplementedError):  # The system allows no more processes, or has no semaphores.
            self._count = 1

    @property
    def is_ready(self) -> bool:
        return bool(self._first_job and self._first_job.done())

    def submit(self, function: Callable[..., object], *arguments: object) -> Job:
        """Give a module's function to the pool, if that is ready."""
        if self.is_ready:
            with suppress(RuntimeError):  # A process has died, or the pool is closed.
                return Job(self._pool.submit(_result_file, self._folder, function, *arguments))
        return Job()

    def map(
        self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]], total: int
    ) -> Iterator[Result]:
        """`function(*call)` for each of about `total` calls, in order. The processes start if the work proves long."""
        remaining, began = iter(calls), 0.0
        ahead: deque[tuple[tuple[Any, ...], Job]] = deque()
        for done in count():
            if done <= 1:  # The first call also loads what all of them need, so it is not timed.
                began = time.thread_time()
            elif _is_worth_sharing(time.thread_time() - began, done - 1, total - done):
                self.start()
            wanted = self._count * _JOBS_AHEAD_PER_PROCESS if self.is_ready else 1
            for call in islice(remaining, max(0, wanted - len(ahead))):
                ahead.append((call, self.submit(function, *call)))
            if not ahead:
                return
            call, job = ahead.popleft()
            yield from job.results or [function(*call)]

    def share(
        self, calls: Sequence[Callable[[], Result]], report: Callable[[int], object] = lambda _: None
    ) -> list[Result]:
        """The results of a few long calls. The caller takes them from the front, and the processes from the back.

        `report` hears how many calls have been started.
        """
        # The pool cannot give back a call that it has queued, so a thread for each process hands it one at a time.
        threads = ThreadPoolExecutor(spare := max(1, self._count - 1))
        try:
            offers: list[Future[Any]] = [Future() for _ in calls]
            if self._first_job:
                for _ in range(spare):
                    threads.submit(wait, [self._first_job])
                offers = [threads.submit(self._results_of, call) for call in reversed(calls)][::-1]
            own = {}
            for call, offer in zip(calls, offers, strict=True):
                if offer.cancel():
                    report(sum(other.running() or other.done() for other in offers))
                    own[offer] = [call()]
            return [
                (own.get(offer) or offer.result() or [call()])[0]
                for call, offer in zip(calls, offers, strict=True)
            ]
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _results_of(self, call: Callable[[], Result]) -> list[Result]:
        return self.submit(call).results


def _is_worth_sharing(seconds: float, timed: int, left: int) -> bool:
    return seconds > _SECONDS_OF_TRIAL and seconds / timed * left > _SECONDS_WORTH_SHARING


def _result_file(folder: str, function: Callable[..., object], *arguments: object) -> str:
    """Make the call in a process of the pool. Gives the name of a file with the result, or nothing after an error.

    A large result must not go through the pool's pipe. The process would stall there while the caller is busy, and
    if it were killed halfway, the pool would wait for ever.
    """
    # The caller meets the same error when it repeats the call.
    with suppress(Exception), NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(function(*arguments), file, pickle.HIGHEST_PROTOCOL)
        return file.name
    return ""


def _prepare_process(parent: int, folder: str, modules: Sequence[str]) -> None:
    """Make a process of the pool silent and deaf to the terminal. It ends with its parent, even with a killed one."""
    for number in (signal.SIGINT, signal.SIGTERM, HANG_UP):
        signal.signal(number, signal.SIG_IGN)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    threading.Thread(target=_end_with, args=[parent, folder], daemon=True).start()
    collect_rarely()
    for module in modules:
        import_module(module)


def _end_with(parent: int, folder: str) -> None:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
