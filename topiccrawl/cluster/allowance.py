"""`max_pages` over all workers."""

import time
from collections.abc import Iterable

from topiccrawl.cluster.board import Board
from topiccrawl.crawl.allowance import Allowance
from topiccrawl.crawl.task import Budget

_NO_LIMIT = -1
# Near the end of the budget thousands of hosts ask for the last pages, and one answer serves them all.
_FRESH_SECONDS = 0.05


class SharedAllowance(Allowance):
    """What a worker settles travels with its next question, so a page costs one call, and none without a limit."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self.begin_round()

    def begin_round(self) -> None:
        self._room: int | None = None
        self._settled = 0
        self._change = Budget(0, 0)
        self._refused_at = 0.0

    def reset(self, budget: Budget | None) -> None:
        self.begin_round()
        self._board.call("set_allowance", *((budget.pages, budget.failures) if budget else ()))

    def reserve(self) -> bool:
        return self._account(wanted=True)

    def settle(self, skips: Iterable[str]) -> None:
        self._settled += 1
        for skip in skips:
            self._change.charge(skip)

    def is_spent(self) -> bool:
        self._account(wanted=False)
        return self._room == 0

    def _account(self, wanted: bool) -> bool:
        if self._room == _NO_LIMIT:
            return True
        if not self._settled and time.monotonic() - self._refused_at < _FRESH_SECONDS:
            return False
        spent = -self._change.pages, -self._change.failures
        granted, self._room = self._board.call("account", self._settled, *spent, int(wanted))
        self._settled, self._change = 0, Budget(0, 0)
        self._refused_at = time.monotonic() if wanted and not granted else 0.0
        return bool(granted)
