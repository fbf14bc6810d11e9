"""Taking and freeing hosts in Redis."""

import asyncio
import math
import time
from typing import Any

from topiccrawl.cluster.board import Board, RoundEndedError
from topiccrawl.errors import UserError
from topiccrawl.study.rows import to_json

# A freed host travels with the next request for one, or else after this long.
_FREE_WITHIN_SECONDS = 0.05
# A hold runs out in Redis, so it is renewed this often.
_KEEP_SECONDS = 1


class HostDesk:
    """Gathers what many requests ask and tell about their hosts into one call."""

    def __init__(self, board: Board) -> None:
        self._board = board
        #: For each host, its Crawl-delay and when it may be asked again.
        self._freed: dict[str, tuple[float, float]] = {}
        self._timer: asyncio.TimerHandle | None = None
        #: The hosts that were asked for in the last while, and when that began.
        self._taken: set[str] = set()
        self._taken_since = 0.0
        self._wanted: list[tuple[str, float, int, int]] = []
        self._answers: list[asyncio.Future[list[Any]]] = []

    def keep(self, host: str) -> bool:
        """Go on holding a host that is ready again before it was given back, as it is with no delay."""
        now = time.time()
        if now - self._taken_since > _KEEP_SECONDS:
            self._taken, self._taken_since = set(), now
        if host in self._taken and host in self._freed and self._freed[host][1] <= now:
            del self._freed[host]
            return True
        return False

    def take(self, host: str, crawl_delay: float, gap: float, hold: float) -> asyncio.Future[list[Any]]:
        loop = asyncio.get_running_loop()
        if not self._wanted:
            loop.call_soon(self.send)
        self._wanted.append((host, crawl_delay, _milliseconds(gap), _milliseconds(hold)))
        self._taken.add(host)
        self._answers.append(loop.create_future())
        return self._answers[-1]

    def free(self, host: str, crawl_delay: float, opens_at: float) -> None:
        if not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_FREE_WITHIN_SECONDS, self._send_on_time)
        self._freed[host] = crawl_delay, max(opens_at, self._freed.get(host, (0, 0))[1])

    def _send_on_time(self) -> None:
        self._timer = None
        self.send()

    def send(self) -> None:
        freed = [
            (host, delay, _milliseconds(opens_at - time.time()))
            for host, (delay, opens_at) in self._freed.items()
        ]
        wanted, answers = self._wanted, self._answers
        self._freed, self._wanted, self._answers = {}, [], []
        try:
            replies = self._board.call("pace", to_json(freed), to_json(wanted)) if freed or wanted else []
        except (RoundEndedError, UserError) as error:
            replies = [error] * len(answers)
        for answer, reply in zip(answers, replies, strict=True):
            if not answer.cancelled():
                (answer.set_exception if isinstance(reply, Exception) else answer.set_result)(reply)


def _milliseconds(seconds: float) -> int:
    return max(0, math.ceil(seconds * 1000))
