"""The budget of a whole crawl, which stays exact with many requests in flight."""

from collections.abc import Iterable

from topiccrawl.crawl.task import Budget


class Allowance:
    """A task reserves its page before it is fetched, and gives it back if no page comes of it."""

    def __init__(self) -> None:
        self._budget: Budget | None = None
        self._reserved = 0

    def reset(self, budget: Budget | None) -> None:
        """Start a wave with what is left, or with None for no limit."""
        self._budget = budget

    def reserve(self) -> bool:
        if self._budget and self._reserved >= self._budget.room:
            return False
        self._reserved += 1
        return True

    def settle(self, skips: Iterable[str]) -> None:
        """End a reservation with the skip of each visit that it led to; a stored page's is empty."""
        self._reserved -= 1
        if self._budget:
            for skip in skips:
                self._budget.charge(skip)

    def is_spent(self) -> bool:
        return self._budget is not None and not self._budget.room
