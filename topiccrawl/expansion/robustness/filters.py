"""The filter pipelines outside a crawl: the product's run again, and the user's own count by their stored results."""

from types import SimpleNamespace

from scrapy.utils.misc import load_object

from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.expansion.rule import Filter
from topiccrawl.rules import evidence
from topiccrawl.rules.blocklist import BLOCKLIST, FORMER_BLOCKLIST, IGNORE
from topiccrawl.rules.candidate import SITE_LIMIT, UNSETTLED, Candidate, Check, verdicts_of
from topiccrawl.rules.domains import DOMAIN_STRUCTURE
from topiccrawl.rules.evaluation import EVALUATION
from topiccrawl.rules.signs import Sign
from topiccrawl.rules.strength import COUPLING, STRENGTH
from topiccrawl.settings import ITEM_PIPELINES_BASE
from topiccrawl.sites.decisions import CURATION
from topiccrawl.storage import StoredStudy

#: A stored check of any other rule is the user's.
PRODUCT_RULES = {
    *(evidence.EVIDENCE, evidence.NOT_READ, evidence.KIND, evidence.PLACE, evidence.LINK_BACK),
    *(STRENGTH, COUPLING, DOMAIN_STRUCTURE, EVALUATION, BLOCKLIST, FORMER_BLOCKLIST, IGNORE),
    *(CURATION, SITE_LIMIT, UNSETTLED),
}


class Filters:
    def __init__(self, view: StoredStudy) -> None:
        self._signs: dict[str, list[Sign]] = {}
        #: The user's checks that each site has failed, in each step that has judged it.
        self._failed: dict[str, dict[str, list[Check]]] = {}
        #: Whether the user's own signs or filters have left any result.
        self.has_own = False
        for site in view.sites():
            if signs := site.evidence.get("signs"):
                self._signs[site.site] = [Sign(*sign) for sign in signs]
            rules = {check[0] for check in site.evidence.get("checks", ())}
            for verdict in verdicts_of(site):
                own = [one for one in verdict.checks if not one.passed and one.rule not in PRODUCT_RULES]
                rules.update(one.rule for one in own)
                if own or evidence.NOT_READ not in verdict.failed:
                    self._failed.setdefault(verdict.site, {})[verdict.step] = own
            self.has_own |= bool(signs or rules - PRODUCT_RULES)

    def has_missed(self, site: str) -> bool:
        """Whether the user has signs or filters that have left no result for the site, as it was never read."""
        return self.has_own and site not in self._failed

    def under(self, criteria: Criteria) -> Filter:
        """A function that adds every filter's check to candidates, as the pipelines of a crawl would."""
        classes = map(load_object, sorted(ITEM_PIPELINES_BASE, key=ITEM_PIPELINES_BASE.__getitem__))
        spider = SimpleNamespace(criteria=criteria)
        pipelines = [one(spider) for one in classes if issubclass(one, CandidateFilter)]

        async def judge(candidates: list[Candidate]) -> None:
            for candidate in candidates:
                by_step = self._failed.get(candidate.site, {})
                candidate.checks += by_step.get(candidate.step, next(iter(by_step.values()), []))
                candidate.signs += self._signs.get(candidate.site, ())
                for pipeline in pipelines:
                    pipeline.process_item(candidate)

        return judge
