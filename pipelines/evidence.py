"""`admit=evidence`: adds users' signs to the judge's probability, and compares it with the threshold."""

from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.rules.evidence import verdict, with_signs


class EvidencePipeline(CandidateFilter):
    def check(self, candidate: Candidate, criteria: Criteria) -> Check | None:
        dossier = candidate.dossier
        if dossier is None or (candidate.failed and not dossier.portrait):
            return None
        candidate.probability = with_signs(dossier.probability, candidate.signs)
        return verdict(dossier, candidate.probability, criteria.arguments.min_probability)
