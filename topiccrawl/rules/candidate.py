"""A site under judgement: the item that the filter pipelines see."""

from dataclasses import dataclass, field
from typing import NamedTuple

from topiccrawl.rules.dossier import Dossier, Yardstick
from topiccrawl.rules.signs import Sign
from topiccrawl.storage import Site

#: The rules that reject a site which passed all filters: `max_sites` was reached, or it kept joining and leaving.
SITE_LIMIT, UNSETTLED = "site limit", "unsettled"


class Check(NamedTuple):
    rule: str
    passed: bool
    #: The evidence, in words.
    detail: str
    #: Where the rule has a threshold: the argument that sets it, what was found, and what was needed.
    argument: str = ""
    found: float = 0
    needed: float = 0

    def against(self, argument: str, found: float, needed: float) -> "Check":
        """The same check, with the figures of its threshold."""
        return self._replace(argument=argument, found=found, needed=needed)


class Verdict(NamedTuple):
    """What one step made of one candidate. A site keeps them all, though it is listed under one step only."""

    site: str
    step: str
    layer: int
    #: The checks that failed or that have a threshold.
    checks: list[Check]
    subhosts: bool

    @property
    def failed(self) -> dict[str, str]:
        """Each rule that it failed, with the evidence in words."""
        return {check.rule: check.detail for check in self.checks if not check.passed}

    @property
    def thresholds(self) -> dict[str, Check]:
        return {check.argument: check for check in self.checks if check.argument}


def verdicts_of(site: Site) -> list[Verdict]:
    """The verdicts on a stored site, and on the hosts that rolled up into it."""
    return [
        Verdict(name, step, layer, [Check(*check) for check in checks], subhosts)
        for name, step, layer, checks, subhosts in site.evidence.get("verdicts", ())
    ]


@dataclass(slots=True)
class Candidate:
    """A filter appends its `Check`, and never drops the item: the first failed check is the reason."""

    site: str
    step: str
    layer: int
    #: Its front page, at the address under which it was most often seen.
    url: str
    #: The link strength between it and each member whose links made it a candidate.
    sources: dict[str, int]
    checks: list[Check] = field(default_factory=list)
    #: In the back steps: its distinct pages that link to any of `sources`, and what that count may miss.
    linking_pages: int = 0
    caveats: list[str] = field(default_factory=list)
    #: Its links from academic hosts, once a provider has counted them, and why there may be more.
    academic_links: int | None = None
    academic_gap: str = ""
    #: Lines for `why`, such as the pages that link.
    examples: list[str] = field(default_factory=list)
    #: A provider has named only its host, so the scheme of `url` is a guess.
    is_bare: bool = False
    #: Its mirrors, and the names that it had before it moved.
    aliases: list[str] = field(default_factory=list)
    #: Under `admit=evidence`: what is known of it, the examples, users' signs, and its probability with those signs.
    dossier: Dossier | None = None
    yardstick: Yardstick | None = None
    signs: list[Sign] = field(default_factory=list)
    probability: float | None = None

    @property
    def failed(self) -> Check | None:
        for check in self.checks:  # This runs several times for each candidate, and a generator is slower.
            if not check.passed:
                return check
        return None

    def fails_only(self, rule: str) -> bool:
        """Whether no other rule than this one stands in its way."""
        return all(check.passed or check.rule == rule for check in self.checks)

    def verdict(self, subhosts: bool) -> Verdict:
        checks = [check for check in self.checks if check.argument or not check.passed]
        return Verdict(self.site, self.step, self.layer, checks, subhosts)

    def rank(self) -> tuple[float, int, str]:
        """A sort key that puts the strongest candidate first."""
        strongest = self.probability or max([self.linking_pages, *self.sources.values()])
        return -strongest, -sum(self.sources.values()), self.site
