"""A site under judgement: the item that the filter pipelines see."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Check(NamedTuple):
    rule: str
    passed: bool
    #: The evidence, in words.
    detail: str


@dataclass(slots=True)
class Candidate:
    """A filter appends its `Check`, and never drops the item: the first failed check is the reason."""

    site: str
    step: str
    layer: int
    #: Its front page, at the address under which it was most often seen.
    url: str
    #: The link strength between it and each member that brought it up.
    sources: dict[str, int]
    checks: list[Check] = field(default_factory=list)

    @property
    def failed(self) -> Check | None:
        return next((check for check in self.checks if not check.passed), None)

    def rank(self) -> tuple[int, int, str]:
        """Sorts the strongest first."""
        return -max(self.sources.values(), default=0), -sum(self.sources.values()), self.site
