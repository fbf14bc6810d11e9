"""Rejects what the user's lists name, and under `admit=strength` the web's furniture and general sites."""

from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.rules.blocklist import IGNORE
from topiccrawl.rules.candidate import Candidate, Check


class BlocklistPipeline(CandidateFilter):
    def check(self, candidate: Candidate, criteria: Criteria) -> Check | None:
        if candidate.url in criteria.ignored:
            return Check(IGNORE, False, "its front page matches one of your patterns")
        check = criteria.blocklist.check(candidate.site)
        return None if check.passed and criteria.weighs_evidence else check
