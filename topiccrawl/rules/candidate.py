"""A site under judgement: the item that the filter pipelines see."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Check(NamedTuple):
    rule: str
    passed: bool
    #: The evidence, in words.
    detail: str


class Measure(NamedTuple):
    """What a rule held against one of its thresholds."""

    rule: str
    found: int
    needed: int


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
    #: By the argument that sets the threshold.
    measures: dict[str, Measure] = field(default_factory=dict)
    #: In the back steps: its distinct pages that link to any of `sources`, and what that count may miss.
    linking_pages: int = 0
    caveats: list[str] = field(default_factory=list)
    #: Its links from academic hosts, once a provider has counted them, and why there may be more.
    academic_links: int | None = None
    academic_gap: str = ""
    #: Lines for `why`, such as the pages that link.
    examples: list[str] = field(default_factory=list)

    @property
    def failed(self) -> Check | None:
        return next((check for check in self.checks if not check.passed), None)

    def fails_only(self, rule: str) -> bool:
        """Whether no other rule than this one stands in its way."""
        return all(check.passed or check.rule == rule for check in self.checks)

    def rank(self) -> tuple[int, int, str]:
        """Sorts the strongest first."""
        strongest = max([self.linking_pages, *self.sources.values()])
        return -strongest, -sum(self.sources.values()), self.site
