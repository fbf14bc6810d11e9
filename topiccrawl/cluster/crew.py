"""Workers that share a crawl through Redis. None is the master: whoever is free first plans the next wave.

A plan becomes a stream with one entry for each group. A worker takes whole groups and works them off in its own
backlog. An entry is deleted only when its pages are in the study, so a dead worker's entries are simply taken again.
"""

import asyncio
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple
from hashlib import blake2b
from typing import Any

import msgspec
import zstandard
from redis.exceptions import LockError
from scrapy.crawler import Crawler
from scrapy_redis.dupefilter import RFPDupeFilter

from topiccrawl.cluster.board import Board, RedisAwayError
from topiccrawl.cluster.shared import SharedBudget, SharedPacer
from topiccrawl.console import say, without_passwords
from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.crew import Crew, Fetch, PlanNext, WaveEndedError
from topiccrawl.crawl.task import Task, Wave, Work
from topiccrawl.errors import OutageError, UserError
from topiccrawl.storage.rows import from_json, to_json
from topiccrawl.urls.addresses import page_key

#: A Redis that was there is given this long to come back.
PATIENCE_SECONDS = 120
_POLL_SECONDS = 0.1
_CONSUMERS = "workers"
_TAKEN_AT_ONCE = 200
_MOST_GROUPS_HELD = 2000
_FEW_GROUPS = 20
_decode_work = msgspec.json.Decoder(Work).decode


class SeenKeys(RFPDupeFilter):
    """scrapy-redis's duplicate filter, which knows a page by 12 bytes of its key: too many for two to collide."""

    def request_fingerprint(self, key: str) -> bytes:
        return blake2b(key.encode(), digest_size=12).digest()


class RedisCrew(Crew):
    alone = False

    def __init__(self, crawler: Crawler, crawl: Crawl) -> None:
        super().__init__()
        self._crawl = crawl
        self.board = Board(crawler.settings, crawl.study.store.identity(), crawl.study.crawl)
        self._seen = SeenKeys(self.board.server, self.board.seen)
        self._wave: Wave | None = None
        #: The entry of each group that this worker holds: its id and its content.
        self._held: dict[str, tuple[bytes, bytes]] = {}
        self._next_exchange = 0.0
        # In this time every worker notices that Redis has restarted empty, and the hosts' forgotten delays run out.
        self._settling_seconds = max(2.0, 1.1 * crawler.settings.getfloat("DOWNLOAD_DELAY"))
        crawl.writer.is_allowed = self._holds_its_work
        crawler.settings["EXTENSIONS"].update({"topiccrawl.net.pacer.Pacer": None, SharedPacer: 0}, "cmdline")

    async def run(self, plan_next: PlanNext, fetch: Fetch) -> None:
        try:
            while not self.board.join():
                await asyncio.sleep(_POLL_SECONDS)
        except RedisAwayError as error:
            raise self.board.unusable(error) from None
        say(f"Sharing this crawl with any other workers through {self.board.name}.")
        while True:
            try:
                if await self._take_turn(plan_next, fetch):
                    return
            except WaveEndedError:
                self._crawl.writer.flush()
                if not self._holds_its_work():
                    self._held = {}
                say("A worker or Redis dropped out. What is left will be planned again from the study.")
                await self._wait_for_redis()

    async def _take_turn(self, plan_next: PlanNext, fetch: Fetch) -> bool:
        """Fetch while the stream has entries, and else plan or wait for the planner. True at the crawl's end."""
        with self._planning() as may_plan:
            state, entries = self._read_state()
            if may_plan and not entries and "ending" not in state:
                await self._lead(plan_next)
                state, entries = self._read_state()
        if "ending" in state:
            if state["ending"]:
                raise (OutageError if "outage" in state else UserError)(state["ending"])
            return True
        if entries and self._wave:
            self.backlog.reset()
            self.budget = SharedBudget(self.board, int(state["pages"]), int(state["failures"]))
            await fetch(self._wave)
            self._finish_wave()
        await asyncio.sleep(0 if entries and self.budget.room else _POLL_SECONDS)
        return False

    def _holds_its_work(self) -> bool:
        """A worker that was taken for dead has lost its groups to the others, and its part of `max_pages` too."""
        return not (isinstance(self.budget, SharedBudget) and self.budget.is_void)

    def _read_state(self) -> tuple[dict[str, str], int]:
        board = self.board
        with board.talking():
            stored, entries = board.server.pipeline().hgetall(board.state).xlen(board.work).execute()
        state = {name.decode(): value.decode() for name, value in stored.items()}
        if "wave" in state:
            self._wave, self.memo = Wave(*from_json(state["wave"])), from_json(state["memo"])
        return state, entries if "wave" in state else 0

    @contextmanager
    def _planning(self) -> Iterator[bool]:
        with self.board.talking():
            is_mine = self.board.planner.acquire()
        try:
            yield is_mine
        finally:
            if is_mine:
                with suppress(RedisAwayError), self.board.talking(), suppress(LockError):
                    self.board.planner.release()

    async def _lead(self, plan_next: PlanNext) -> None:
        """Plan the next wave or end the crawl. Any worker would meet the same error, so one ends them all."""
        board = self.board
        try:
            wave = await plan_next(self._wave)
        except WaveEndedError:
            raise
        except Exception as error:
            message = str(error) if isinstance(error, UserError) else f"a worker's plan failed: {error!r}"
            outage = {"outage": 1} if isinstance(error, OutageError) else {}
            with board.talking():
                board.server.hset(board.state, mapping={"ending": without_passwords(message), **outage})
            raise
        state: dict[str, Any] = {"memo": to_json(self.memo)}
        if wave:
            state |= {
                "wave": to_json(astuple(wave)),
                "pages": self.budget.pages,
                "failures": self.budget.failures,
            }
        else:
            state["ending"] = ""
        with board.talking():
            if not board.planner.owned():
                raise WaveEndedError
            changes = board.server.pipeline().unlink(board.work, board.seen)
            changes.xgroup_create(board.work, _CONSUMERS, id="0", mkstream=True).hset(
                board.state, mapping=state
            )
            for work in map(self.backlog.take, self.backlog.open_groups() if wave else ()):
                changes.xadd(board.work, {"work": zstandard.compress(msgspec.json.encode(work), 1)})
                keys = (page_key(task.url) for task in work.tasks)
                changes.sadd(board.seen, *map(self._seen.request_fingerprint, keys))
            changes.execute()

    def exchange(self) -> bool:
        if not self._holds_its_work():
            raise WaveEndedError
        # A group can change hands only between two batches, and with few groups each chance counts.
        is_between = len(self._held) <= _FEW_GROUPS and not all(map(self.backlog.is_leased, self._held))
        if time.monotonic() < self._next_exchange and not (is_between or self.backlog.is_drained()):
            return True
        self._next_exchange = time.monotonic() + _POLL_SECONDS
        board = self.board
        self._complete([group for group in self._held if not self.backlog.is_open(group)])
        with board.talking():
            wave, entries = board.server.pipeline().hget(board.state, "wave").xlen(board.work).execute()
            if wave is None or Wave(*from_json(wave)) != self._wave:
                if self._held or wave is None:
                    raise WaveEndedError
                return False
            workers = board.living() | {board.worker}
            spare = min(math.ceil(entries / len(workers)), _MOST_GROUPS_HELD) - len(self._held)
            taken = self._take(min(spare, _TAKEN_AT_ONCE), workers) if spare > 0 and self.budget.room else []
            # A small surplus stays, since another worker would have to read its stored pages again.
            if -spare > len(self._held) // 4:
                self._hand_back(-spare)
            # A plan may have been published between the two reads, and its entries are not this wave's.
            if taken and board.server.hget(board.state, "wave") != wave:
                self._held = _by_group(taken)
                self._hand_back(len(taken))
                return False
        for entry, content in taken:
            self.backlog.put(work := _work(content))
            self._held[work.group] = entry, content
        return bool(entries)

    def _take(self, most: int, living: set[str]) -> list[tuple[bytes, bytes]]:
        """Entries that no worker has read, or else those of a dead one."""
        board, server = self.board, self.board.server
        streams = server.xreadgroup(_CONSUMERS, board.worker, {board.work: ">"}, count=most)
        # Redis's newer protocol gives the streams as a dictionary, and its older one as a list of pairs.
        entries = next(iter(streams.values()))[0] if isinstance(streams, dict) and streams else None
        entries = entries or (streams[0][1] if streams else [])
        holders = [] if entries else server.xpending(board.work, _CONSUMERS)["consumers"]
        for holder in (one["name"].decode() for one in holders):
            if holder not in living:
                lost = server.xpending_range(board.work, _CONSUMERS, "-", "+", most, holder)
                # Claiming an entry resets its idle time, so of two workers that try, only the first gets it.
                ids = [one["message_id"] for one in lost]
                entries += server.xclaim(board.work, _CONSUMERS, board.worker, 500, ids) if ids else []
        return [(entry, fields[b"work"]) for entry, fields in entries if fields]

    def _hand_back(self, count: int) -> None:
        """Put groups back for a worker that has joined. It goes through their stored pages, and then on."""
        groups = [group for group in self._held if not self.backlog.is_leased(group)][:count]
        if groups:
            self._crawl.writer.flush()
            changes = self.board.server.pipeline()
            for group in groups:
                self.backlog.take(group)
                entry, content = self._held.pop(group)
                changes.xadd(self.board.work, {"work": content})
                self._delete(changes, entry)
            changes.execute()

    def _complete(self, groups: list[str]) -> None:
        if groups:
            self._crawl.writer.flush()
            board, ids = self.board, [self._held.pop(group)[0] for group in groups]
            with board.talking():
                self._delete(changes := board.server.pipeline(), *ids)
                changes.execute()

    def _delete(self, changes: Any, *entries: bytes) -> None:
        changes.xack(self.board.work, _CONSUMERS, *entries).xdel(self.board.work, *entries)

    def _finish_wave(self) -> None:
        """Once the budget is spent, no group goes on. The next plan counts what is really left."""
        self._complete(list(self._held))
        if not self.budget.room:
            with self.board.talking():
                taken = self._take(_MOST_GROUPS_HELD, self.board.living())
            self._held = _by_group(taken)
            self._complete(list(self._held))

    async def _wait_for_redis(self) -> None:
        """Wait until Redis answers, and give up this worker's groups. The next plan finds them in the study."""
        deadline, is_told = time.monotonic() + PATIENCE_SECONDS, False
        held = self._held
        while True:
            try:
                self._held = dict(held)
                self._complete(list(held))
                self._read_state()
                break
            except RedisAwayError as error:
                if time.monotonic() > deadline:
                    raise self.board.unusable(error) from None
                if not is_told:
                    say(f"Redis does not answer; waiting up to {PATIENCE_SECONDS} s for it.")
                is_told = True
                await asyncio.sleep(0.5)
        with suppress(WaveEndedError), self.board.talking():
            # An entry whose reply was lost is held in Redis and not here.
            board = self.board
            if lost := board.server.xpending_range(board.work, _CONSUMERS, "-", "+", 10**6, board.worker):
                self._delete(changes := board.server.pipeline(), *(one["message_id"] for one in lost))
                changes.execute()
        await asyncio.sleep(self._settling_seconds)

    def add(self, tasks: Iterable[Task]) -> None:
        """A task of another worker's group is left to the next plan."""
        self.backlog.add(task for task in tasks if task.group in self._held)

    def claim(self, key: str, is_elsewhere: bool) -> bool:
        """Only a redirect to another host is claimed in Redis, or a dead worker's claims would block its successor."""
        with self.board.talking():
            return self.backlog.claim(key) and not (is_elsewhere and self._seen.request_seen(key))

    def close(self) -> None:
        self.board.leave()
        super().close()


def _work(content: bytes) -> Work:
    return _decode_work(zstandard.decompress(content))


def _by_group(entries: list[tuple[bytes, bytes]]) -> dict[str, tuple[bytes, bytes]]:
    return {_work(content).group: (entry, content) for entry, content in entries}
