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


class HostDesk:
    """Gathers what many requests ask and tell about their hosts into one call."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._freed: list[tuple[str, float, float]] = []
        self._wanted: list[tuple[str, float, int, int]] = []
        self._answers: list[asyncio.Future[list[Any]]] = []

    def take(self, host: str, crawl_delay: float, gap: float, hold: float) -> asyncio.Future[list[Any]]:
        loop = asyncio.get_running_loop()
        if not self._wanted:
            loop.call_soon(self.send)
        self._wanted.append((host, crawl_delay, _milliseconds(gap), _milliseconds(hold)))
        self._answers.append(loop.create_future())
        return self._answers[-1]

    def free(self, host: str, crawl_delay: float, opens_at: float) -> None:
        if not self._freed:
            asyncio.get_running_loop().call_later(_FREE_WITHIN_SECONDS, self.send)
        self._freed.append((host, crawl_delay, opens_at))

    def send(self) -> None:
        freed = [
            (host, delay, _milliseconds(opens_at - time.time())) for host, delay, opens_at in self._freed
        ]
        wanted, answers = self._wanted, self._answers
        self._freed, self._wanted, self._answers = [], [], []
        try:
            replies = self._board.call("pace", to_json(freed), to_json(wanted)) if freed or wanted else []
        except (RoundEndedError, UserError) as error:
            replies = [error] * len(answers)
        for answer, reply in zip(answers, replies, strict=True):
            if not answer.cancelled():
                (answer.set_exception if isinstance(reply, Exception) else answer.set_result)(reply)


def _milliseconds(seconds: float) -> int:
    return max(0, math.ceil(seconds * 1000))
