"""One worker's place in a crawl: joining, its heartbeat, asking for orders, and leaving."""

import asyncio
import threading
import time
from contextlib import suppress
from typing import Any

from topiccrawl.cluster.board import Board, RedisAwayError, RoundEndedError
from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.study.rows import from_json, to_json

#: A Redis that was there is given this long to come back.
PATIENCE_SECONDS = 120
POLL_SECONDS = 0.1


class Membership:
    """`job` is what all workers must agree on. One that is not heard of for `timeout` seconds counts as dead."""

    def __init__(self, board: Board, job: dict[str, Any], timeout: float, download_delay: float) -> None:
        self._board = board
        self._job = job
        self._attendance = to_json(dict(sorted(job.items()))), round(timeout * 1000)
        self._beat_seconds = min(1.0, timeout / 4)
        # Enough for every worker to show up in an emptied Redis, and for the gaps that it forgot to pass.
        self._settling_seconds = max(2 * self._beat_seconds, 1.1 * download_delay)
        self._busy = False
        self._left = threading.Event()

    async def join(self) -> None:
        try:
            while not (running := self._board.call("join", *self._attendance)):
                await asyncio.sleep(POLL_SECONDS)
        except RedisAwayError as error:
            raise self._board.unusable(error) from None
        theirs = from_json(running)
        for name in {**self._job, **theirs}:
            if theirs.get(name) != self._job.get(name):
                raise UserError(
                    f"this study is being crawled with {name}={theirs.get(name)}, not {self._job.get(name)}. "
                    "Give every worker the same arguments, or stop the others first"
                )
        # Planning blocks the event loop, and so does waiting for MongoDB.
        threading.Thread(target=self._beat, daemon=True).start()

    async def report(self, phase: str, *fields: str | float) -> tuple[str, str]:
        """Say which phase the last order led to, if any, and get the next order with its detail."""
        away_since = None
        while True:
            try:
                if away_since:
                    self._tell("beat", int(self._busy))
                    await asyncio.sleep(self._settling_seconds)
                with self._board.lock:
                    order, detail = (part.decode() for part in self._tell("report", phase, *fields))
                    self._busy = order in ("plan", "fetch")
                return order, detail
            except RedisAwayError as error:
                if not away_since:
                    say(f"Redis does not answer; waiting up to {PATIENCE_SECONDS} s for it.")
                away_since = away_since or time.monotonic()
                if time.monotonic() - away_since > PATIENCE_SECONDS:
                    raise self._board.unusable(error) from None
                await asyncio.sleep(self._beat_seconds / 2)

    async def recover(self) -> None:
        """After a round has ended under this worker: see that the wave is planned again."""
        self._board.broke = True
        await asyncio.sleep(self._settling_seconds)

    def leave(self) -> None:
        with self._board.lock, suppress(RoundEndedError, UserError):
            self._left.set()
            self._board.call("leave")

    def _beat(self) -> None:
        while not self._left.wait(self._beat_seconds):
            with self._board.lock, suppress(RoundEndedError, UserError):  # the main thread meets these too
                if not self._left.is_set():
                    self._tell("beat", int(self._busy))

    def _tell(self, operation: str, *arguments: str | float) -> Any:
        with self._board.lock:
            reply = self._board.call(operation, *self._attendance, int(self._board.broke), *arguments)
            self._board.broke = False
            return reply
