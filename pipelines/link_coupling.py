"""Keeps the sites that enough members link to: in the back-forward step, and as the co-link baseline."""

from topiccrawl.expansion.criteria import COUPLING_ARGUMENTS, Criteria
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.rules.strength import check_coupling


class LinkCouplingPipeline(CandidateFilter):
    def check(self, candidate: Candidate, criteria: Criteria) -> Check | None:
        if criteria.weighs_evidence or not (threshold := COUPLING_ARGUMENTS.get(candidate.step)):
            return None
        needed = getattr(criteria.arguments, threshold)
        return check_coupling(candidate.sources, needed).against(threshold, len(candidate.sources), needed)
