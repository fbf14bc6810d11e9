"""The study's record of each run: its arguments, product version and times."""

from typing import Any
from uuid import uuid4

from topiccrawl import __version__
from topiccrawl.console import without_passwords
from topiccrawl.study.records import timestamp
from topiccrawl.study.study import Study


class RunRecord:
    def __init__(self, study: Study, spider: str, arguments: dict[str, Any]) -> None:
        self._runs = study.documents("runs")
        self._key = ""
        safe = {name: without_passwords(v) if isinstance(v, str) else v for name, v in arguments.items()}
        self._run = {"spider": spider, "arguments": safe, "version": __version__}

    def start(self) -> None:
        self._key = f"{sum(1 for _ in self._runs.items()) + 1:06}-{uuid4().hex[:8]}"
        self._save(started=timestamp(), ended="", outcome="running, or killed")

    def end(self, outcome: str) -> None:
        if self._key:
            self._save(ended=timestamp(), outcome=outcome)

    def _save(self, **changes: str) -> None:
        self._run.update(changes)
        self._runs.put({self._key: self._run})


def runs_of(study: Study) -> list[dict[str, Any]]:
    """Every run, oldest first."""
    return [run for _, run in study.documents("runs").items()]
