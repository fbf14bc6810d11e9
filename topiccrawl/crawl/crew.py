"""Who shares the work of a crawl. Here it is one process; `cluster` has the crew of several."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from topiccrawl.crawl.backlog import Backlog
from topiccrawl.crawl.task import Budget, Task, Wave

#: Plans the wave after the given one, or with None the run's first. It ends the crawl if no work is left.
PlanNext = Callable[[Wave | None], Awaitable[Wave | None]]
Fetch = Callable[[Wave], Awaitable[None]]


class WaveEndedError(Exception):
    """This worker has lost its share of the wave. The next plan finds the rest again in the study."""


class Crew:
    #: Whether this process is the only one.
    alone = True

    def __init__(self) -> None:
        self.backlog = Backlog()
        #: What is left of `max_pages`.
        self.budget = Budget.of(None)
        #: What a plan tells later plans of this run, and every worker at the end. It travels as JSON.
        self.memo: dict[str, Any] = {}

    async def run(self, plan_next: PlanNext, fetch: Fetch) -> None:
        wave = None
        while wave := await plan_next(wave):
            await fetch(wave)

    def exchange(self) -> bool:
        """Trade work with the other workers, and say whether the wave may still bring this one some."""
        return False

    def add(self, tasks: Iterable[Task]) -> None:
        """Queue what a visit leads to."""
        self.backlog.add(tasks)

    def claim(self, key: str, is_elsewhere: bool) -> bool:
        """Whether this process is the first in the wave to ask for the target of a redirect."""
        return self.backlog.claim(key)

    def close(self) -> None:
        self.backlog.close()
