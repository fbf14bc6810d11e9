"""Measuring robustness in a process of its own, so that the screens stay quick meanwhile."""

import os
import subprocess
import sys
from pathlib import Path

from topiccrawl.processes import DETACHED

_SECONDS_TO_STOP = 30
_ERROR = "Error: "


class Measuring:
    """The run that this workbench last started. Its result is in the study."""

    def __init__(self, location: str, settings: list[str], log: Path) -> None:
        self._location = location
        self._settings = settings
        self._log = log
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self, fetch: bool, contact: str) -> None:
        line = [sys.executable, "-m", "topiccrawl", "robustness"]
        line += ["--fetch", *(f"-s{setting}" for setting in self._settings)] * fetch
        # Other users of this machine can read a command line, and a URI may hold a password.
        variables = {"TOPICCRAWL_STUDY": self._location, "TOPICCRAWL_CONTACT": contact}
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                line,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=os.environ | variables | {"PYTHONIOENCODING": "utf-8"},
                **DETACHED,
            )

    def lines(self) -> list[str]:
        """What it has said so far."""
        return self._log.read_text("utf-8", "replace").splitlines() if self._process else []

    def failure(self) -> str:
        """Why it has ended without a result, unless it was stopped."""
        if not (self._process and self._process.poll()):
            return ""
        errors = [line.removeprefix(_ERROR) for line in self.lines() if line.startswith(_ERROR)]
        return errors[-1] if errors else "it ended early, and the study is unchanged"

    def stop(self) -> None:
        """The pages that it has fetched are kept."""
        if process := self._process:
            self._process = None
            process.terminate()
            try:
                process.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                process.kill()
