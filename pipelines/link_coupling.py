"""Keeps the sites that enough members link to: in the back-forward step, and as the co-link baseline."""

from topiccrawl.expansion.arguments import Criteria
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.expansion.steps import BACK_FORWARD, COLINK
from topiccrawl.rules.candidate import Candidate, Check, Measure
from topiccrawl.rules.coupling import check_coupling

_THRESHOLDS = {BACK_FORWARD: "min_coupling", COLINK: "min_colinks"}


class LinkCouplingPipeline(CandidateFilter):
    def check(self, candidate: Candidate, criteria: Criteria) -> Check | None:
        if not (threshold := _THRESHOLDS.get(candidate.step)):
            return None
        needed = getattr(criteria.arguments, threshold)
        check = check_coupling(candidate.sources, needed)
        candidate.measures[threshold] = Measure(check.rule, len(candidate.sources), needed)
        return check
