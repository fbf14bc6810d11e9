"""Workers that share a crawl through Redis. None is the master: whoever is free first plans the next wave."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from topiccrawl.cluster.allowance import SharedAllowance
from topiccrawl.cluster.backlog import RedisBacklog
from topiccrawl.cluster.board import Board, RoundEndedError
from topiccrawl.cluster.host_desk import HostDesk
from topiccrawl.cluster.membership import POLL_SECONDS, Membership
from topiccrawl.cluster.pacer import SharedPacer
from topiccrawl.console import say, without_passwords
from topiccrawl.crawl.task import Wave
from topiccrawl.crawl.waves import Fetch, Plan, WaveLog
from topiccrawl.errors import UserError
from topiccrawl.study.rows import from_json, to_json

if TYPE_CHECKING:
    from topiccrawl.crawl.spider import StudySpider

# A dead worker's groups wait for the others to drain, but no longer than makes a new plan worth its cost.
_LEAST_STALL_SECONDS = 30
_STALL_IN_PLANS = 10

#: The phase that an order led to, then names and values to note with it.
Outcome = tuple[str, *tuple[str | float, ...]]


class RedisCrew:
    alone = False

    def __init__(self, spider: "StudySpider", store_pages: Callable[[], None]) -> None:
        settings = spider.settings
        if (timeout := settings.getfloat("WORKER_TIMEOUT")) < 1:
            raise UserError("WORKER_TIMEOUT must be at least 1 second")
        self.board = Board(settings, spider.study.store.identity(), spider.crawl)
        self.backlog = RedisBacklog(self.board, spider, store_pages)
        self.allowance = SharedAllowance(self.board)
        self.hosts = HostDesk(self.board)
        self.memo: dict[str, Any] = {}
        self._store_pages = store_pages
        arguments = spider.arguments.model_dump(mode="json", exclude={"seeds", "study"})
        job = from_json(without_passwords(to_json({"spider": spider.name, **arguments})))
        self._membership = Membership(self.board, job, timeout, settings.getfloat("DOWNLOAD_DELAY"))
        settings["EXTENSIONS"].update({"topiccrawl.net.pacer.Pacer": None, SharedPacer: 0}, "cmdline")

    async def run(self, log: WaveLog, plan: Plan, fetch: Fetch, finish: Callable[[], None]) -> None:
        await self._membership.join()
        say(f"Sharing this crawl with any other workers through {self.board.name}.")
        outcome: Outcome = ("",)
        while True:
            order, detail = await self._membership.report(*outcome)
            outcome = ("",)
            self.backlog.begin_round()
            self.allowance.begin_round()
            try:
                if order in ("plan", "finished"):
                    self.memo.update(from_json(self.board.call("memo")))
                if order == "finished":
                    return
                if order == "failed":
                    raise UserError(detail)
                if order == "wait":
                    await asyncio.sleep(POLL_SECONDS)
                elif order == "plan":
                    outcome = await self._lead(log, plan, finish, _wave(detail) if detail else None)
                else:
                    await fetch(_wave(detail))
                    outcome = ("drained",)
            except RoundEndedError:
                self._store_pages()
                say("A worker or Redis dropped out. What is left will be planned again from the study.")
                await self._membership.recover()

    async def _lead(
        self, log: WaveLog, plan: Plan, finish: Callable[[], None], completed: Wave | None
    ) -> Outcome:
        """Plan the next wave or end the crawl. An error here would meet every worker, so it ends them all."""
        started = time.monotonic()
        try:
            wave = await log.plan_next(plan, finish, completed)
        except RoundEndedError:
            raise
        except Exception as error:
            message = str(error) if isinstance(error, UserError) else f"a worker's plan failed: {error!r}"
            await self._membership.report("failed", "error", without_passwords(message))
            raise
        memo = "memo", to_json(self.memo)
        if wave is None:
            return "finished", *memo
        self.backlog.exchange()
        stall = max(_LEAST_STALL_SECONDS, _STALL_IN_PLANS * (time.monotonic() - started))
        return "fetching", "wave", to_json([wave.number, wave.first]), "stall_seconds", stall, *memo

    def close(self) -> None:
        self.hosts.send()
        self._membership.leave()
        self.board.server.close()


def _wave(text: str) -> Wave:
    return Wave(*from_json(text))
