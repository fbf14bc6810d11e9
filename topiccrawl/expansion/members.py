"""The sites of an expansion as its steps admit and reject them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain

from topiccrawl.expansion.criteria import Criteria
from topiccrawl.rules.candidate import Candidate, Check, Verdict
from topiccrawl.rules.signs import EVIDENCE
from topiccrawl.sites.decisions import CURATION, Decision, apply_decisions
from topiccrawl.study import Site
from topiccrawl.study.study import index_of
from topiccrawl.urls.rollup import lies_below
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import site_host, site_of
from topiccrawl.urls.universities import is_academic

#: The rule that rejects a passing site for lack of room under `max_sites`.
SITE_LIMIT = "site limit"


class Members:
    """The first members are the seeds and the sites that the user has included, less the excluded ones."""

    def __init__(self, seeds: dict[str, Site], decisions: dict[str, Decision], criteria: Criteria) -> None:
        sites = dict(seeds)
        apply_decisions(sites, decisions)
        for name in sites.keys() - seeds.keys():
            sites[name].subhosts = criteria.takes_subhosts(name)
        self.admitted = {name: site for name, site in sites.items() if site.is_member}
        self.rejected: dict[str, Site] = {}
        self.index: SiteIndex = index_of(self.admitted.values())
        self._criteria = criteria
        self._excluded = {name: site for name, site in sites.items() if not site.is_member}
        self._excluded_index = index_of(self._excluded.values())
        self._decisions = decisions
        #: The user's word on each site that has it: True for include.
        self.decided = {name: decision.include for name, decision in decisions.items() if not decision.into}
        self._verdicts: list[Verdict] = []

    def all_sites(self) -> list[Site]:
        """Every site, with the verdicts on it and on the hosts that rolled up into it."""
        seeds = {name: site for name, site in self._excluded.items() if site.step == "seed"}
        sites = self._excluded | self.rejected | seeds | self.admitted
        apply_decisions(sites, {name: self._decisions[name] for name in self._excluded})
        verdicts = defaultdict(list)
        for verdict in self._verdicts:
            verdicts[self.index.host_owner(verdict.site) or verdict.site].append(verdict)
        for name, some in verdicts.items():
            sites[name].evidence["verdicts"] = some
        return list(sites.values())

    def step_set(self, step: str, found: Iterable[str]) -> list[str]:
        """A step's set: the members that hold what it `found`, and the near misses that the user let in."""
        included = (name for name, site in self.admitted.items() if site.decided and site.step == step)
        return sorted({*included, *filter(None, map(self.index.host_owner, found))})

    def check_exclusions(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            name = self._excluded_index.owner(candidate.url, candidate.site)
            if old := next((alias for alias in candidate.aliases if alias in self._excluded), None):
                candidate.checks.append(Check(CURATION, False, f"{old}, another name of it, is excluded"))
            # Excluding a department leaves its people and labs to be judged one by one.
            elif name and ("/" in name or name == candidate.site or not self._stands_alone(candidate.site)):
                candidate.checks.append(Check(CURATION, False, f"{name} is excluded"))

    def add_aliases(self, member: str | None, names: Iterable[str]) -> None:
        """Let the links to `names` count for the member, if there is one. Another member keeps its name."""
        if member:
            site = self.admitted[member]
            unknown = sorted({*names} - {*site.aliases})
            new = [name for name in unknown if name not in self.admitted and name not in self._excluded]
            site.aliases = sorted([*site.aliases, *new])
            for name in new:
                self.index.add(name, member=member)

    def _stands_alone(self, site: str) -> bool:
        """Under evidence, a person's folder or a lab's host is a site even where its department is one."""
        criteria = self._criteria
        return criteria.weighs_evidence and (
            "/" in site or is_academic(site_host(site), criteria.universities)
        )

    def _rolls_up(self, site: str, takers: Collection[str]) -> bool:
        return not self._stands_alone(site) and lies_below(site, takers)

    def _holder(self, candidate: Candidate) -> str | None:
        """The member that a site with other names turns out to be, or to be part of."""
        return self.index.owner(candidate.url, site_of(candidate.url)) if candidate.aliases else None

    def record(self, candidates: list[Candidate]) -> list[str]:
        """Take one step's judged candidates, and return the names of the new members."""
        criteria = self._criteria
        holders = [(self._holder(candidate), candidate) for candidate in candidates]
        for holder, candidate in holders:
            self.add_aliases(holder, candidate.aliases)
        candidates = [candidate for holder, candidate in holders if not holder]
        passed = [candidate for candidate in candidates if not candidate.failed]
        takers = {candidate.site for candidate in passed if criteria.takes_subhosts(candidate.site)}
        tops = sorted((c for c in passed if not self._rolls_up(c.site, takers)), key=Candidate.rank)
        limit = criteria.arguments.max_sites
        room = limit - sum(not _is_fixed(member) for member in self.admitted.values())
        admitted = tops[: max(room, 0)]
        for candidate in admitted:
            self.admitted[candidate.site] = _site(candidate, criteria)
        self._roll_up()
        for candidate in candidates:
            if holder := self.index.host_owner(candidate.site):
                self.add_aliases(holder, candidate.aliases)
                self._verdicts.append(self._verdict(candidate))
            else:
                self._reject(candidate)
        return [candidate.site for candidate in admitted]

    def _verdict(self, candidate: Candidate) -> Verdict:
        name = candidate.site
        return candidate.verdict(self._criteria.takes_subhosts(name) and not self._stands_alone(name))

    def _reject(self, candidate: Candidate) -> None:
        if candidate.rejection is None:
            failing = candidate
            if not candidate.failed:
                detail = f"not among the strongest {self._criteria.arguments.max_sites:,} sites"
                failing = replace(candidate, checks=[*candidate.checks, Check(SITE_LIMIT, False, detail)])
            candidate.rejection = _site(failing, self._criteria), self._verdict(failing)
        site, verdict = candidate.rejection
        self._verdicts.append(verdict)
        # It is listed under the first step that finds it, unless it does better in a later one.
        earlier = self.rejected.get(site.site)
        if earlier is None or _standing(earlier.evidence["checks"]) < _standing(site.evidence["checks"]):
            self.rejected[site.site] = site

    def _roll_up(self) -> None:
        """Of two members, one below the other, the shallower stays. A seed always stays."""
        takers = {name for name, member in self.admitted.items() if member.subhosts}
        self.admitted = {
            name: member
            for name, member in self.admitted.items()
            if _is_fixed(member) or not self._rolls_up(name, takers)
        }
        self.index = index_of(self.admitted.values())
        self.rejected = {
            name: site for name, site in self.rejected.items() if not self.index.host_owner(name)
        }


def _site(candidate: Candidate, criteria: Criteria) -> Site:
    failed = candidate.failed
    with_threshold = (check for check in candidate.checks if check.argument)
    deciding = failed or next(chain(with_threshold, candidate.checks), Check("linked", True, ""))
    examples = {"examples": candidate.examples} if candidate.examples else {}
    site = Site(
        candidate.site,
        "rejected" if failed else "included",
        candidate.step,
        candidate.layer,
        f"{deciding.rule}: {deciding.detail}",
        url=candidate.url,
        subhosts=criteria.takes_subhosts(candidate.site),
        aliases=list(candidate.aliases),
        evidence={"checks": candidate.checks, "sources": candidate.sources, **examples},
    )
    if (dossier := candidate.dossier) and candidate.yardstick:
        site.kind, site.topic_score = candidate.yardstick.summary(dossier)
        site.evidence["anchors"] = dossier.anchors()
        if any(check.rule == EVIDENCE for check in candidate.checks):
            site.evidence["signs"] = [
                (name, round(points, 1), detail) for name, points, detail in candidate.signs
            ]
        if dossier.portrait:
            site.title, site.evidence["snippet"] = dossier.portrait.title, dossier.portrait.snippet
    return site


def _is_fixed(member: Site) -> bool:
    return member.status == "seed" or member.decided


def _standing(checks: Iterable[Check]) -> float:
    """A site's points, or under the published rules, whether it met its step's own threshold."""
    first = next((check for check in checks if check.argument), None)
    return float("-inf") if first is None else first.found if first.rule == EVIDENCE else first.passed
