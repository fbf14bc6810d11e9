"""A worker's connection to Redis, and its place among the workers of one crawl."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from typing import Any
from uuid import uuid4

from redis import Redis, RedisError, exceptions
from redis.backoff import NoBackoff
from redis.lock import Lock
from redis.retry import Retry
from scrapy.settings import BaseSettings
from scrapy_redis import get_redis_from_settings

from topiccrawl.console import without_passwords
from topiccrawl.crawl.crew import WaveEndedError
from topiccrawl.errors import UserError

# Work whose reply was lost must not be taken twice, so nothing is retried.
_CONNECTION = {"retry": Retry(NoBackoff(), 0), "retry_on_timeout": False}
#: While a worker's key exists, the worker is alive. Its heartbeat renews it.
_ALIVE = "topiccrawl:worker:"


class RedisAwayError(WaveEndedError):
    """Redis does not answer."""


class Board:
    """A worker that is not heard of for `timeout` seconds counts as dead."""

    def __init__(self, settings: BaseSettings, study_identity: str, crawl: str) -> None:
        self.timeout = settings.getfloat("WORKER_TIMEOUT")
        if self.timeout < 1:
            raise UserError("WORKER_TIMEOUT must be at least 1 second")
        # The query is left out, because a password under a misspelt name would not be masked.
        self.name = without_passwords(settings["REDIS_URL"]).partition("?")[0]
        self.worker = uuid4().hex[:12]
        #: The Redis client. It is untyped, since its type hints mix up a pipeline's answers with a client's.
        self.server: Any = self._connect(settings.copy())
        prefix = f"topiccrawl:{blake2b(f'{study_identity} {crawl}'.encode(), digest_size=6).hexdigest()}:"
        #: A hash with the wave, the budget, the memo and how the crawl ended.
        self.state = f"{prefix}state"
        #: A stream with one entry for each group that is not done. Workers read it as one consumer group.
        self.work = f"{prefix}work"
        #: A set of the wave's claimed pages.
        self.seen = f"{prefix}seen"
        self._workers = f"{prefix}workers"
        #: The worker that holds this lock plans the next wave. Its heartbeat renews the lock.
        self.planner = Lock(self.server, f"{prefix}planner", self.timeout, blocking=False, thread_local=False)
        self._joining = Lock(self.server, f"{prefix}door", self.timeout, sleep=0.02)
        #: The times of the last heartbeat and of the last late one. The monotonic clock would miss a machine's sleep.
        self._last_beat = self._last_late_beat = 0.0
        self._left = threading.Event()
        self._beating = threading.Lock()

    def _connect(self, settings: BaseSettings) -> Redis:
        settings.frozen = False
        try:
            settings.set("REDIS_PARAMS", _CONNECTION | settings.getdict("REDIS_PARAMS"), "cmdline")
        except (ValueError, TypeError):
            raise UserError('REDIS_PARAMS must look like {"socket_timeout": 30}') from None
        try:
            server: Redis = get_redis_from_settings(settings)
            server.ping()
        except (RedisError, TypeError) as error:  # the second is for a parameter that the client lacks
            raise self.unusable(error) from None
        except ValueError:  # its text can hold a part of the password
            raise UserError(
                "REDIS_URL must look like redis://:PASSWORD@HOST:6379/0, with the password %-encoded"
            ) from None
        return server

    def unusable(self, cause: object) -> UserError:
        return UserError(f"cannot use Redis at {self.name}: {without_passwords(str(cause))}")

    @contextmanager
    def talking(self) -> Iterator[None]:
        """Around calls to Redis: turns their errors into ones that end the wave, or the run with a message."""
        try:
            yield
        except (exceptions.ConnectionError, exceptions.TimeoutError) as error:
            raise RedisAwayError(str(error)) from None
        except exceptions.LockError:
            raise WaveEndedError from None
        except RedisError as error:
            if isinstance(error, exceptions.OutOfMemoryError) or "maxmemory" in str(error):
                raise self.unusable(
                    "it is full. Raise its maxmemory and run the same command again"
                ) from None
            if "NOGROUP" in str(error):  # Redis has restarted empty
                raise WaveEndedError from None
            raise self.unusable(str(error).rpartition("caused error: ")[2]) from None

    def join(self) -> bool:
        """Take part in the crawl. False while the workers of one that has ended are still leaving."""
        with self.talking(), self._joining:
            if not self.living():
                self._clear()
            elif self.server.hexists(self.state, "ending"):
                return False
            self._report_alive()
        # The heartbeat needs a thread, since planning and waiting for MongoDB block the event loop.
        threading.Thread(target=self._beat, daemon=True).start()
        return True

    def living(self) -> set[str]:
        workers = [worker.decode() for worker in self.server.smembers(self._workers)]
        signs = self.server.mget([_ALIVE + worker for worker in workers]) if workers else []
        return {worker for worker, sign in zip(workers, signs, strict=True) if sign}

    def is_alive(self, worker: str) -> bool:
        return bool(self.server.exists(_ALIVE + worker))

    def was_silent_since(self, moment: float) -> bool:
        """Whether the others may have taken this worker for dead at some time after `moment`."""
        return time.time() - self._last_beat > self.timeout or self._last_late_beat > moment

    def leave(self) -> None:
        """The last worker to leave deletes the crawl's keys."""
        with self._beating:
            self._left.set()
        with suppress(WaveEndedError, UserError), self.talking(), self._joining:
            self.server.delete(_ALIVE + self.worker)
            if not self.living():
                self._clear()
        self.server.close()

    def _report_alive(self) -> None:
        sent = time.time()
        self.server.set(_ALIVE + self.worker, 1, px=round(self.timeout * 1000))
        self.server.sadd(self._workers, self.worker)
        if time.time() - self._last_beat > self.timeout:
            self._last_late_beat = time.time()
        self._last_beat = sent

    def _beat(self) -> None:
        while not self._left.wait(min(1.0, self.timeout / 4)):
            with self._beating, suppress(RedisError):  # the main thread meets these errors too
                if not self._left.is_set():
                    self._report_alive()
                    self.planner.reacquire()

    def _clear(self) -> None:
        self.server.unlink(self.state, self.work, self.seen, self._workers, self.planner.name)
