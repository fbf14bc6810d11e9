"""A crawl as a series of waves: plan from the study, fetch, and plan again until nothing is left."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from topiccrawl.crawl.allowance import Allowance
from topiccrawl.crawl.backlog import Backlog
from topiccrawl.crawl.local_backlog import LocalBacklog
from topiccrawl.crawl.task import Wave
from topiccrawl.study import Study

#: Fills the backlog and the allowance for a wave, and says whether there is anything to fetch.
Plan = Callable[[Wave], Awaitable[bool]]
Fetch = Callable[[Wave], Awaitable[None]]


class WaveLog:
    """Which wave each kind of crawl has open in a study."""

    def __init__(self, study: Study, crawl: str) -> None:
        self._open = study.documents("open-waves")
        self._meta = study.documents("meta")
        self._crawl = crawl

    def interrupted(self) -> Wave | None:
        """The wave that a crawl of this kind left unfinished."""
        stored = self._open.get(self._crawl)
        return Wave(*stored) if stored else None

    def open(self, after: Wave | None = None) -> Wave:
        """Open the next wave: that of the crawl which `after` belongs to, or the first of a new one."""
        number = self._meta.get("last-wave", 0) + 1
        wave = Wave(number, after.first if after else number)
        self._meta.put({"last-wave": number})
        self._open.put({self._crawl: [wave.number, wave.first]})
        return wave

    def close(self) -> None:
        self._open.delete(self._crawl)

    async def plan_next(self, plan: Plan, finish: Callable[[], None], completed: Wave | None) -> Wave | None:
        """Plan the wave to fetch next: the open one unless it is `completed`, or else a new one. None at the end."""
        last = self.interrupted()
        if last and last != completed and await plan(last):
            return last
        wave = self.open(after=last)  # an interrupted wave may be complete, and yet never judged
        if await plan(wave):
            return wave
        finish()
        self.close()
        return None


class Crew(Protocol):
    """Who shares the work of a crawl."""

    #: Whether this process is the only one.
    alone: bool

    @property
    def backlog(self) -> Backlog: ...

    @property
    def allowance(self) -> Allowance: ...

    #: What a plan tells later plans of this run, and every worker at the end. It travels as JSON.
    memo: dict[str, Any]

    async def run(self, log: WaveLog, plan: Plan, fetch: Fetch, finish: Callable[[], None]) -> None:
        """Go through the waves, and have `finish` called once after the last."""

    def close(self) -> None: ...


class SingleProcess:
    alone = True

    def __init__(self) -> None:
        self.backlog: Backlog = LocalBacklog()
        self.allowance = Allowance()
        self.memo: dict[str, Any] = {}

    async def run(self, log: WaveLog, plan: Plan, fetch: Fetch, finish: Callable[[], None]) -> None:
        wave = None
        while wave := await log.plan_next(plan, finish, completed=wave):
            await fetch(wave)

    def close(self) -> None:
        self.backlog.close()
