"""The seeds and decisions as a crawl's last run knew them. They are worked out by going back through the log."""

from typing import Any

from topiccrawl.reports.repeating import Question
from topiccrawl.sites.decisions import MERGES, VERDICTS
from topiccrawl.sites.seed import Seed
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.documents import Documents


class Past:
    def __init__(self, view: StoredStudy, question: Question) -> None:
        self._view = view
        # Earlier versions did not store how many entries a run knew. For their studies, the entries' times decide.
        known, ended = view.own("state").get("entries"), question.runs[-1]["ended"]
        #: For each collection and key that a later entry has changed, the value before.
        self._before: dict[str, dict[str, Any]] = {}
        for entry in view.log.newest_first() if ended else ():
            if entry.time <= ended if known is None else entry.number <= known:
                break
            for change in view.log.changes(entry):
                self._before.setdefault(change.collection, {})[change.key] = change.old

    def _values(self, documents: Documents, is_now: bool = False) -> dict[str, Any]:
        values = dict(documents.items()) | ({} if is_now else self._before.get(documents.name, {}))
        return {key: value for key, value in sorted(values.items()) if value is not None}

    def seeds(self, is_now: bool = False) -> list[Seed]:
        return [Seed(**seed) for seed in self._values(self._view.own("seeds"), is_now).values()]

    def verdicts(self, is_now: bool = False) -> dict[str, bool]:
        """Whether each decided site was included."""
        stored = self._values(self._view.decisions(VERDICTS), is_now)
        return {site: one["include"] for site, one in stored.items()}

    def merges(self, is_now: bool = False) -> dict[str, str]:
        return self._values(self._view.decisions(MERGES), is_now)

    def has_later_decisions(self) -> bool:
        return (self.verdicts(), self.merges()) != (self.verdicts(is_now=True), self.merges(is_now=True))

    def has_later_seeds(self) -> bool:
        return self.seeds() != self.seeds(is_now=True)
