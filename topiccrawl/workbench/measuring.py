"""Measuring robustness in a process of its own, so that the screens stay quick meanwhile."""

from topiccrawl.jobs import Job


class Measuring:
    """The run that this workbench last started. Its result is in the study."""

    def __init__(self, location: str, settings: list[str]) -> None:
        self._location = location
        self._settings = settings
        self._job: Job | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._job and self._job.is_running)

    def start(self, fetch: bool, contact: str) -> None:
        options = ["--fetch", *(f"-s{setting}" for setting in self._settings)] * fetch
        self._job = Job(["robustness", *options, "--", self._location], {"TOPICCRAWL_CONTACT": contact})

    def lines(self) -> list[str]:
        """What it has said so far."""
        return list(self._job.lines) if self._job else []

    def failure(self) -> str:
        """Why it has ended without a result, unless it was stopped."""
        return str((self._job and self._job.failure()) or "")

    def stop(self) -> None:
        """The pages that it has fetched are kept."""
        if self._job:
            self._job.stop()
            self._job.wait_or_kill()
