"""Keeps the sites that some member links to strongly enough."""

from topiccrawl.expansion.arguments import Criteria
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.rules.strength import check_strength


class LinkStrengthPipeline(CandidateFilter):
    def check(self, candidate: Candidate, criteria: Criteria) -> Check | None:
        return check_strength(candidate.sources, criteria.arguments.min_links)
