"""What one step made of one candidate. A site keeps them all, though it is listed under one step only."""

from typing import NamedTuple, Self

from topiccrawl.rules.candidate import Candidate, Measure
from topiccrawl.study import Site


class Judgement(NamedTuple):
    site: str
    step: str
    layer: int
    #: Each rule that it failed, with the evidence in words.
    failed: dict[str, str]
    measures: dict[str, Measure]
    subhosts: bool

    @classmethod
    def of(cls, candidate: Candidate, subhosts: bool) -> Self:
        failed = {check.rule: check.detail for check in candidate.checks if not check.passed}
        return cls(candidate.site, candidate.step, candidate.layer, failed, candidate.measures, subhosts)


def judgements_of(site: Site) -> list[Judgement]:
    """Those of a stored site, and of the hosts that rolled up into it."""
    return [
        Judgement(name, step, layer, failed, {key: Measure(*one) for key, one in measures.items()}, subhosts)
        for name, step, layer, failed, measures, subhosts in site.evidence.get("judged", ())
    ]
