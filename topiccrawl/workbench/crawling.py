"""Starting and stopping crawls. Each is the process that `topiccrawl crawl` is, and keeps its work in the study."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict

from topiccrawl.errors import UserError
from topiccrawl.jobs import Job
from topiccrawl.storage import StoredStudy, open_stored
from topiccrawl.storage.workers import ask_to_stop, running


class CrawlProcess:
    """The crawl that this workbench last started. It also sees those that a terminal has started."""

    def __init__(self, location: str, settings: list[str]) -> None:
        self._location = location
        self._settings = settings
        self._job: Job | None = None
        #: The name of its crawl.
        self.crawl = ""

    def has_setting(self, name: str) -> bool:
        return any(setting.startswith(f"{name}=") for setting in self._settings)

    @property
    def is_stopping(self) -> bool:
        return bool(self._job and self._job.is_stopping)

    def running_crawl(self, study: StoredStudy | None) -> str:
        """The name of the crawl that is running, if one is."""
        if self._job and self._job.is_running:
            return self.crawl
        return next((worker.crawl for worker in running(study)), "") if study else ""

    def start(self, view: StoredStudy, spider: str, arguments: Mapping[str, object], contact: str) -> None:
        line = ["crawl", spider, f"-astudy={self._location}"]
        line += (f"-a{name}={value}" for name, value in arguments.items())
        line += (f"-s{setting}" for setting in self._settings)
        self.crawl = view.crawl
        self._job = Job(line, {"TOPICCRAWL_CONTACT": contact}, at_end=self._note_failure)

    def _note_failure(self, job: Job) -> None:
        """A crawl that fails before its run has begun writes nothing, so the cause is noted in the study from here."""
        if not (error := job.failure()):
            return
        with suppress(UserError), open_stored(self._location) as study:
            record = study.crawls()[self.crawl]
            if not (record.failure or running(study)):
                record.failure = str(error)
                study.documents("crawls").put({self.crawl: asdict(record)})

    def stop(self, study: StoredStudy | None) -> None:
        """Ask the crawl to end. It takes that as it takes Ctrl-C, and stores what it has."""
        if self._job and self._job.is_running:
            self._job.stop()
        elif study:
            ask_to_stop(study)

    def messages(self) -> str:
        """The end of what it has printed."""
        return "\n".join(self._job.lines).strip() if self._job else ""

    def close(self) -> bool:
        """Stop this workbench's own crawl, so that none goes on unseen. Returns whether one was running."""
        if not (self._job and self._job.is_running):
            return False
        self._job.stop()
        self._job.wait_or_kill()
        return True
