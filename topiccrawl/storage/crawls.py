"""The study's record of each crawl, and of each of its runs."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from topiccrawl import __version__
from topiccrawl.console import without_passwords
from topiccrawl.storage.documents import Documents
from topiccrawl.storage.records import timestamp

#: The crawl that finds the member sites. `forward`, `backlink` and `expand` all run it.
MEMBERS = "sites"
#: The crawl of a topic is named by this and the topic's name.
TOPIC = "topic:"
#: The crawl that fetches the pages which the reruns of `robustness` lack. It has no sites of its own.
RERUNS = "reruns"
#: A crawl's blobs that say, for each member, which pages it has and what they link to.
TALLIES = "tallies"


@dataclass
class CrawlRecord:
    #: The spider and the start of its last run.
    spider: str = ""
    last_run: float = 0
    finished: bool = False
    #: The error that ended its last run, if one did, and whether that was the network's fault.
    failure: str = ""
    is_outage: bool = False
    #: The arguments that the user has given it over all its runs, as they were typed.
    arguments: dict[str, Any] = field(default_factory=dict)
    #: A digest of the settings that make it refuse URLs, and the first wave that ran under them.
    refusals: str = ""
    refusals_since: int = 0


class RunRecord:
    """`runs` is the study's collection of that name."""

    def __init__(
        self, runs: Documents, spider: str, crawl: str, arguments: dict[str, Any], settings: dict[str, Any]
    ) -> None:
        self._runs = runs
        self._key = ""
        safe = {name: without_passwords(v) if isinstance(v, str) else v for name, v in arguments.items()}
        self._run: dict[str, Any] = {
            "spider": spider,
            "crawl": crawl,
            "arguments": safe,
            "version": __version__,
        }
        self._run["settings"] = {name: without_passwords(str(value)) for name, value in settings.items()}

    def start(self) -> None:
        self._key = f"{sum(1 for _ in self._runs.items()) + 1:06}-{uuid4().hex[:8]}"
        self._save(started=timestamp(), ended="", outcome="running, or killed")

    def end(self, outcome: str) -> None:
        if self._key:
            self._save(ended=timestamp(), outcome=outcome)

    def _save(self, **changes: str) -> None:
        self._run.update(changes)
        self._runs.put({self._key: self._run})
