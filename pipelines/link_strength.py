"""Keeps the sites that link, or are linked to, strongly enough."""

from topiccrawl.expansion.criteria import BACK_STEPS, STRENGTH_ARGUMENTS, Criteria
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.rules.strength import check_back_pages, check_strength


class LinkStrengthPipeline(CandidateFilter):
    def check(self, candidate: Candidate, criteria: Criteria) -> Check | None:
        if criteria.weighs_evidence or not (threshold := STRENGTH_ARGUMENTS.get(candidate.step)):
            return None
        needed = getattr(criteria.arguments, threshold)
        if candidate.step in BACK_STEPS:
            found = candidate.linking_pages
            check = check_back_pages(found, needed, BACK_STEPS[candidate.step], candidate.caveats)
        else:
            found = max(candidate.sources.values())
            check = check_strength(candidate.sources, needed)
        return check.against(threshold, found, needed)
