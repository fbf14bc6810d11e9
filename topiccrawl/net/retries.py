"""How often a failure is worth another try."""

from scrapy.settings import BaseSettings

from topiccrawl.net.requests import UnansweredError
from topiccrawl.study.records import PASSING_SKIPS, Skip

# A timeout is slow to find out, so it uses up several tries at once.
_TRIES_USED = {Skip.TIMEOUT: 3}


class Retries:
    def __init__(self, settings: BaseSettings) -> None:
        self.tries = 1 + settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
        self._codes = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}

    def tries_used(self, error: UnansweredError) -> int:
        if error.final or error.skip not in PASSING_SKIPS:
            return self.tries
        return _TRIES_USED.get(error.skip, 1)

    def failure_of(self, status: int) -> UnansweredError | None:
        """The passing failure that an HTTP status stands for, if any."""
        if status < 500 and status != 429 and status not in self._codes:
            return None
        skip = Skip.SLOW_DOWN if status == 429 else Skip.SERVER_ERROR
        return UnansweredError(skip, f"HTTP {status}", final=status not in self._codes)
