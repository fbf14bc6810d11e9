"""Which busy hosts are worth waiting for."""

import time


class Turns:
    """Times each host's turn, from handing it a URL to getting the visit back.

    A host is slow while its present or its last turn has taken longer than `patience` seconds.
    """

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._started: dict[str, float] = {}
        self._slow: set[str] = set()

    def start(self, host: str) -> None:
        self._started[host] = time.monotonic()

    def end(self, host: str) -> None:
        (self._slow.add if self._is_late(host) else self._slow.discard)(host)
        self._started.pop(host, None)

    def is_prompt(self, host: str) -> bool:
        return host not in self._slow and not self._is_late(host)

    def _is_late(self, host: str) -> bool:
        now = time.monotonic()
        return now - self._started.setdefault(host, now) > self._patience
