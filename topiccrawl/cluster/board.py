"""A worker's line to Redis, where a script keeps the state that the workers of one crawl share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from importlib.resources import files
from typing import Any
from uuid import uuid4

from redis import RedisError, exceptions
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
        self.name = without_passwords(settings["REDIS_URL"])
        self.worker = uuid4().hex[:12]
        digest = blake2b(f"{study_identity} {crawl}".encode(), digest_size=6).hexdigest()
        #: Every key of this crawl begins so.
        self.prefix = f"topiccrawl:{digest}:"
        #: Set when the connection has failed, after which Redis may be empty or out of date.
        self.broke = False
        #: The heartbeat's thread shares the connection.
        self.lock = threading.RLock()
        settings = settings.copy()
        settings.frozen = False
        settings.set("REDIS_PARAMS", _CONNECTION | settings.getdict("REDIS_PARAMS"), "cmdline")
        try:
            self.server = get_redis_from_settings(settings)
            self.server.ping()
        except RedisError as error:
            raise self.unusable(error) from None
        except ValueError:  # its text can hold a part of the password
            raise UserError(
                "REDIS_URL must look like redis://:PASSWORD@HOST:6379/0, with the password %-encoded"
            ) from None
        data = files(__package__) / "data"
        source = [(data / f"{part}.lua").read_text("utf-8") for part in _PARTS]
        self._script = self.server.register_script("\n".join([*source, _DISPATCH]))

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
        transaction.eval(self._script.script, 1, self.prefix, operation, self.worker, *arguments)
