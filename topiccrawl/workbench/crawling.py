"""Starting and stopping crawls. Each is the process that `topiccrawl crawl` is, and keeps its work in the study."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from threading import Thread

from topiccrawl.console import without_passwords
from topiccrawl.errors import UserError
from topiccrawl.processes import DETACHED
from topiccrawl.study import Study, open_study
from topiccrawl.study.workers import ask_to_stop, running

_LOG_BYTES_SHOWN = 20_000
_SECONDS_TO_STOP = 30
_ERROR = "Error: "


class CrawlProcess:
    """The crawl that this workbench last started. It also sees those that a terminal has started."""

    def __init__(self, location: str, settings: list[str], log: Path) -> None:
        self._location = location
        self._settings = settings
        self._log = log
        self._process: subprocess.Popen[bytes] | None = None
        self._watcher: Thread | None = None
        #: The name of its crawl.
        self.crawl = ""
        self.is_stopping = False

    def has_setting(self, name: str) -> bool:
        return any(setting.startswith(f"{name}=") for setting in self._settings)

    def _is_alive(self) -> bool:
        return self._watcher is not None and self._watcher.is_alive()

    def running_crawl(self, study: Study | None) -> str:
        """The name of the crawl that is running, if one is."""
        if self._is_alive():
            return self.crawl
        return next((worker.crawl for worker in running(study)), "") if study else ""

    def start(self, view: Study, spider: str, arguments: Mapping[str, object], contact: str) -> None:
        line = [sys.executable, "-m", "topiccrawl", "crawl", spider]
        line += (f"-a{name}={value}" for name, value in arguments.items())
        line += (f"-s{setting}" for setting in self._settings)
        variables = {"TOPICCRAWL_CONTACT": contact, "PYTHONIOENCODING": "utf-8"}
        # Other users of this machine can read a command line, so a URI with a password stays out of it.
        if without_passwords(self._location) == self._location:
            line.append(f"-astudy={self._location}")
        else:
            variables["TOPICCRAWL_STUDY"] = self._location
        with self._log.open("wb") as log:
            # The crawl does not hear the terminal's Ctrl-C, so it is asked to stop only once, by `close`.
            self._process = subprocess.Popen(
                line, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=os.environ | variables, **DETACHED
            )
        self.crawl, self.is_stopping = view.crawl, False
        self._watcher = Thread(target=self._watch, args=[self._process], daemon=True)
        self._watcher.start()

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        """A crawl that fails before its run has begun writes nothing, so the cause is noted in the study from here."""
        if not process.wait() or self.is_stopping:
            return
        errors = [line for line in self.messages().splitlines() if line.startswith(_ERROR)]
        with suppress(UserError), open_study(self._location) as study:
            record = study.crawls()[self.crawl]
            if errors and not (record.failure or running(study)):
                record.failure = errors[-1].removeprefix(_ERROR)
                study.documents("crawls").put({self.crawl: asdict(record)})

    def stop(self, study: Study | None) -> None:
        """Ask the crawl to end. It takes that as it takes Ctrl-C, and stores what it has."""
        is_heard = bool(study and ask_to_stop(study))
        if self._process and self._is_alive():
            # Windows kills the process here. A crawl that has no note in the study has nothing to store.
            if not is_heard and not self.is_stopping:
                self._process.terminate()
            self.is_stopping = True

    def messages(self) -> str:
        """The end of what it has printed."""
        if not self._process:
            return ""
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - _LOG_BYTES_SHOWN))
            return log.read().decode(errors="replace").strip()

    def close(self) -> bool:
        """Stop this workbench's own crawl, so that none goes on unseen. Returns whether one was running."""
        if not self._process or not self._is_alive():
            return False
        try:
            with open_study(self._location) as study:
                self.stop(study)
        except UserError:
            self.stop(None)
        try:
            self._process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.terminate()
        return True
