"""A `topiccrawl` command in a process of its own, for the workbench and the Python API.

Scrapy runs once in a process and needs the event loop, which a notebook's kernel has taken already. The process is
`cli/job.py`. It reads its arguments from its input, where they have no limit of size and no other user can see them,
and it stops as on Ctrl-C when that input goes on or ends. So a job never outlives the program that started it.
"""

import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from topiccrawl.console import STATUS_MARK, STATUS_VARIABLE, has_status_line, say, show_status
from topiccrawl.errors import ERROR_PREFIX, OUTAGE_STATUS, Interrupted, OutageError, UserError
from topiccrawl.processes import DETACHED

_LINES_KEPT = 300
_SECONDS_TO_STOP = 30
# On Windows, Ctrl-C ends no wait for a lock, so each wait is short.
_SECONDS_OF_A_WAIT = 0.1


class Job:
    """It starts at once. `hear` gets each line that it prints, and `at_end` the job, both in another thread."""

    def __init__(
        self,
        arguments: Sequence[str],
        variables: Mapping[str, str],
        hear: Callable[[str], object] = lambda _: None,
        at_end: Callable[["Job"], object] = lambda _: None,
    ) -> None:
        # With this path, the job finds every module that this program does, such as the user's own pipelines.
        own = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONIOENCODING": "utf-8"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "topiccrawl.cli.job"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, **own, **variables},
            **DETACHED,
        )
        #: The end of what it has printed.
        self.lines: deque[str] = deque(maxlen=_LINES_KEPT)
        self.is_stopping = False
        self._reader = Thread(target=self._read, args=[hear, at_end], daemon=True)
        self._reader.start()
        self._send(json.dumps(arguments))

    def _send(self, line: str) -> None:
        with suppress(OSError, ValueError):  # The job has ended already.
            print(line, file=self._process.stdin, flush=True)

    def _read(self, hear: Callable[[str], object], at_end: Callable[["Job"], object]) -> None:
        with suppress(BrokenPipeError), self._process:
            for line in self._process.stdout or ():
                hear(line := line.rstrip("\n"))
                if not line.startswith(STATUS_MARK):
                    self.lines.append(line)
        at_end(self)

    @property
    def is_running(self) -> bool:
        return self._reader.is_alive()

    def failure(self) -> UserError | None:
        """Why the job has failed. One that is running or was stopped has not."""
        if not (status := self._process.returncode) or self.is_stopping:
            return None
        _, is_told, cause = "\n".join(["", *self.lines]).rpartition(f"\n{ERROR_PREFIX}")
        kind = OutageError if status == OUTAGE_STATUS else UserError
        return kind(cause if is_told else f"it ended early, with the exit status {status}")

    def stop(self) -> None:
        """Ask the job to store what it has and end. This returns at once."""
        self.is_stopping = True
        self._send("stop")

    def wait_or_kill(self, seconds: float = _SECONDS_TO_STOP) -> None:
        self._reader.join(seconds)
        self._process.kill()


def perform(arguments: Sequence[str]) -> None:
    """Run a job, show what it prints, and raise its error. Ctrl-C stops it, and a second one kills it."""
    lines: SimpleQueue[str] = SimpleQueue()
    job = Job(arguments, {STATUS_VARIABLE: "1"} if has_status_line() else {}, lines.put)
    try:
        try:
            _show(job, lines)
        except KeyboardInterrupt:
            job.stop()
            _show(job, lines)
            raise
    except KeyboardInterrupt:
        raise Interrupted("The crawl was stopped. The same call goes on from there.") from None
    finally:
        job.wait_or_kill(0)
        show_status("")
    if error := job.failure():
        raise error


def _show(job: Job, lines: SimpleQueue[str]) -> None:
    """Pass on the job's lines until it ends, but not its closing error, which the caller raises."""
    has_failed = False
    while job.is_running or not lines.empty():
        with suppress(Empty):
            line = lines.get(timeout=_SECONDS_OF_A_WAIT)
            has_failed = has_failed or line.startswith(ERROR_PREFIX)
            if line.startswith(STATUS_MARK):
                show_status(line.removeprefix(STATUS_MARK))
            elif not has_failed:
                say(line)
