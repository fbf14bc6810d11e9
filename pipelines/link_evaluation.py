"""Under the academic profile, keeps a back step's doubtful sites only if academic hosts link to them."""

from topiccrawl.expansion.criteria import BACK_STEPS, Criteria
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.rules.evaluation import EVALUATION, check_evaluation, doubtful_suffix

_THRESHOLDS = {"country": "min_country_links", "org": "min_org_links"}


class LinkEvaluationPipeline(CandidateFilter):
    """It comes after the other filters, so that no query is paid for about a site that they reject."""

    def check(self, candidate: Candidate, criteria: Criteria) -> Check | None:
        if candidate.step not in BACK_STEPS or candidate.failed:
            return None
        if criteria.weighs_evidence or not criteria.academic:
            return None
        kind = doubtful_suffix(candidate.site)
        if not kind or not (needed := getattr(criteria.arguments, _THRESHOLDS[kind])):
            return None
        if not criteria.arguments.full_counts:
            return Check(EVALUATION, True, "not evaluated, as the provider has no full link counts")
        if candidate.academic_links is None:
            return Check(EVALUATION, False, "not decided, as the provider has yet to answer")
        if candidate.academic_gap and candidate.academic_links < needed:
            return Check(EVALUATION, True, f"not evaluated: {candidate.academic_gap}")
        found = candidate.academic_links
        return check_evaluation(found, needed).against(_THRESHOLDS[kind], found, needed)
