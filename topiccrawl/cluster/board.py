"""A worker's line to Redis, where a script keeps the state that the workers of one crawl share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from importlib.resources import files
from typing import Any
from uuid import uuid4

from redis import Redis, RedisError, exceptions
from redis.backoff import NoBackoff
from redis.client import Pipeline
from redis.retry import Retry
from scrapy.settings import BaseSettings
from scrapy_redis import get_redis_from_settings

from topiccrawl.console import without_passwords
from topiccrawl.errors import UserError

_PARTS = ("rounds", "backlog", "hosts")
_DISPATCH = "return op[ARGV[1]](unpack(ARGV, 3))"
# A lease whose reply was lost must not be taken twice, and a restart must not pass unnoticed. So nothing is
# retried, and one connection is kept, where a pool would replace it silently.
_CONNECTION = {"retry": Retry(NoBackoff(), 0), "retry_on_timeout": False, "single_connection_client": True}


class RoundEndedError(Exception):
    """What this worker holds is void. The wave will be planned again from the study."""


class RedisAwayError(RoundEndedError):
    """Redis does not answer."""


class Board:
    def __init__(self, settings: BaseSettings, study_identity: str, crawl: str) -> None:
        # Without its query, where a password under a misspelt name would not be masked.
        self.name = without_passwords(settings["REDIS_URL"]).partition("?")[0]
        self.worker = uuid4().hex[:12]
        digest = blake2b(f"{study_identity} {crawl}".encode(), digest_size=6).hexdigest()
        #: Every key of this crawl begins so.
        self.prefix = f"topiccrawl:{digest}:"
        #: Set when the connection has failed, after which Redis may be empty or out of date.
        self.broke = False
        #: The heartbeat's thread shares the connection.
        self.lock = threading.RLock()
        self.server = self._connect(settings.copy())
        data = files(__package__) / "data"
        source = [(data / f"{part}.lua").read_text("utf-8") for part in _PARTS]
        self._source = "\n".join([*source, _DISPATCH])
        self._script = self.server.register_script(self._source)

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
        with self.lock:
            try:
                yield
            except (exceptions.ConnectionError, exceptions.TimeoutError) as error:
                self.broke = True
                raise RedisAwayError(str(error)) from None
            except exceptions.OutOfMemoryError:
                raise self.unusable(
                    "it is full. Raise its maxmemory and run the same command again"
                ) from None
            except RedisError as error:
                raise self.unusable(str(error).rpartition("caused error: ")[2]) from None

    def call(self, operation: str, *arguments: str | float) -> Any:
        """Run one of the script's operations, atomically."""
        with self.talking():
            reply = self._script([self.prefix], [operation, self.worker, *arguments])
        if reply is None:
            raise RoundEndedError
        return reply

    def call_within(self, transaction: Pipeline, operation: str, *arguments: str | float) -> None:
        """Sends the script itself: a Redis that has just restarted would run all of the transaction but this."""
        transaction.eval(self._source, 1, self.prefix, operation, self.worker, *arguments)
