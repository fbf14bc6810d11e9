"""The way from candidates to members, in counts that add up. Every row of the table of sites is counted once."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from topiccrawl.rules.evidence import EVIDENCE, KIND, NOT_READ
from topiccrawl.sites.decisions import CURATED, Decisions
from topiccrawl.storage import Site, StoredStudy


@dataclass
class Flow:
    """A site that the user has decided on counts as the rules had left it, and then under the decision."""

    #: The seeds, and those of them that the user has excluded.
    seeds: int = 0
    seeds_excluded: int = 0
    #: What the rules have made of the candidates. The rejected ones are by the first rule that they failed.
    admitted: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    unreadable_by_cause: Counter[str] = field(default_factory=Counter)
    waiting: int = 0
    #: The kinds of those that were rejected for their kind.
    kinds: Counter[str] = field(default_factory=Counter)
    #: The decisions that have overturned a verdict, and those that have agreed with one.
    put_in: int = 0
    taken_out: int = 0
    confirmed: int = 0
    #: The sites that the user has included or excluded, and that were no candidates.
    added: int = 0
    barred: int = 0

    @property
    def unreadable(self) -> int:
        return self.unreadable_by_cause.total()

    @property
    def unread(self) -> int:
        return self.unreadable + self.waiting

    @property
    def candidates(self) -> int:
        return self.admitted + self.rejected.total() + self.unread

    @property
    def weighed(self) -> int:
        """The candidates that the learned judge has admitted or found too unlikely."""
        return self.admitted + self.rejected[EVIDENCE]

    @property
    def unread_share(self) -> float:
        """The share of the unread among the candidates that no other rule keeps out."""
        return self.unread / max(self.unread + self.weighed, 1)

    @property
    def members(self) -> int:
        return self.seeds - self.seeds_excluded + self.admitted - self.taken_out + self.put_in + self.added


def as_ruled(study: StoredStudy, sites: Iterable[Site]) -> list[tuple[Site, Site]]:
    """Each site, with its row as the rules had left it."""
    sites = list(sites)
    earlier = Decisions(study).earlier_sites([site.site for site in sites if site.decided])
    return [(site, earlier.get(site.site, site)) for site in sites]


def is_candidate(site: Site, ruled: Site) -> bool:
    return not {site.step, ruled.step} & {"seed", CURATED}


def flow_of(study: StoredStudy) -> Flow:
    flow = Flow()
    for site, ruled in as_ruled(study, study.sites()):
        if site.step == "seed":
            flow.seeds += 1
            flow.seeds_excluded += not site.is_member
            flow.confirmed += site.decided and site.is_member
        elif is_candidate(site, ruled):
            _count_verdict(flow, ruled)
            flow.put_in += site.is_member and not ruled.is_member
            flow.taken_out += ruled.is_member and not site.is_member
            flow.confirmed += site.decided and site.is_member == ruled.is_member
        else:
            flow.added += site.is_member
            flow.barred += not site.is_member
    return flow


def _count_verdict(flow: Flow, site: Site) -> None:
    rule, _, detail = site.reason.partition(": ")
    if site.is_member:
        flow.admitted += 1
    elif rule != NOT_READ:
        flow.rejected[rule] += 1
        if rule == KIND and site.kind:
            flow.kinds[site.kind] += 1
    elif site.evidence.get("unjudged"):
        flow.unreadable_by_cause[detail.partition(";")[0]] += 1
    else:
        flow.waiting += 1
