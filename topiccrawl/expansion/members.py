"""The sites of an expansion as its steps admit and reject them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from itertools import chain

from topiccrawl.expansion.criteria import Criteria
from topiccrawl.rules.candidate import SITE_LIMIT, UNSETTLED, Candidate, Check, Verdict
from topiccrawl.rules.evidence import EVIDENCE
from topiccrawl.sites.decisions import CURATION, Decisions, leave_out, with_verdict
from topiccrawl.storage import Site
from topiccrawl.storage.stored_study import index_of
from topiccrawl.urls.rollup import lies_below
from topiccrawl.urls.scope import SiteIndex


class Members:
    """The first members are the seeds and the sites that the user has included, less the excluded ones."""

    def __init__(
        self,
        seeds: dict[str, Site],
        decisions: Decisions,
        criteria: Criteria,
        stands_alone: Callable[[str], bool],
        unsettled: Collection[str] = (),
    ) -> None:
        self._stands_alone = stands_alone
        self._unsettled = unsettled
        sites = dict(seeds)
        decisions.apply(sites)
        for name in sites.keys() - seeds.keys():
            sites[name].subhosts = criteria.takes_subhosts(name)
        self.admitted = {name: site for name, site in sites.items() if site.is_member}
        self.rejected: dict[str, Site] = {}
        self.index: SiteIndex = index_of(self.admitted.values())
        self._criteria = criteria
        self.excluded = {name: site for name, site in sites.items() if not site.is_member}
        self._excluded_index = index_of(self.excluded.values())
        self._decisions = decisions
        #: For each name of a site that the user has merged into another, that other.
        self.merged = decisions.wholes()
        #: The listed subhosts of members that are judged as sites of their own.
        self.chapters: Collection[str] = ()
        self._verdicts: list[Verdict] = []

    def all_sites(self) -> list[Site]:
        """Every site, with the verdicts on it and on the hosts that rolled up into it."""
        seeds = {name: site for name, site in self.excluded.items() if site.step == "seed"}
        sites = self.excluded | self.rejected | seeds | self.admitted
        sites |= {name: with_verdict(sites[name], self._decisions.verdicts[name]) for name in self.excluded}
        verdicts = defaultdict(list)
        for verdict in self._verdicts:
            verdicts[self._holder_of_host(verdict.site) or verdict.site].append(verdict)
        for name, some in verdicts.items():
            sites[name].evidence["verdicts"] = some
        return list(sites.values())

    def step_set(self, step: str, found: Iterable[str]) -> list[str]:
        """A step's set: the members that hold what it `found`, and the near misses that the user let in."""
        included = (name for name, site in self.admitted.items() if site.decided and site.step == step)
        return sorted({*included, *filter(None, map(self.index.host_owner, found))})

    def check_exclusions(self, candidates: list[Candidate]) -> None:
        """Add a failed check to the candidates that the user has excluded, or that kept joining and leaving."""
        for candidate in candidates:
            name = self._excluded_index.owner(candidate.url, candidate.site)
            if old := next((alias for alias in candidate.aliases if alias in self.excluded), None):
                candidate.checks.append(Check(CURATION, False, f"{old}, another name of it, is excluded"))
            # Excluding a department leaves its people and labs to be judged one by one.
            elif name and ("/" in name or name == candidate.site or not self._stands_alone(candidate.site)):
                candidate.checks.append(Check(CURATION, False, f"{name} is excluded"))
            if candidate.site in self._unsettled:
                candidate.checks.append(
                    Check(UNSETTLED, False, "it kept joining and leaving as the others did")
                )

    def add_aliases(self, member: str | None, names: Iterable[str]) -> None:
        """Let the links to `names` count for the member, if there is one. Another member keeps its name."""
        if member:
            site = self.admitted[member]
            unknown = sorted({*names} - {*site.aliases})
            new = [name for name in unknown if name not in self.admitted and name not in self.excluded]
            site.aliases = sorted([*site.aliases, *new])
            for name in new:
                self.index.add(name, member=member)

    def _holder_of_host(self, site: str) -> str | None:
        """The member that a judged site has rolled up into. A chapter that was turned down keeps its own row."""
        return None if site in self.chapters and site not in self.admitted else self.index.host_owner(site)

    def _rolls_up(self, site: str, takers: Collection[str]) -> bool:
        return not (self._stands_alone(site) or site in self.chapters) and lies_below(site, takers)

    def _holder(self, candidate: Candidate) -> str | None:
        """The member that a site with other names turns out to be, or to be part of."""
        is_renamed = candidate.aliases and candidate.site not in self.chapters
        return self.index.owner(candidate.url) if is_renamed else None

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
            self.admitted[candidate.site] = self._site(candidate)
        if admitted:
            self._roll_up()
        self.reject(candidates)
        return [candidate.site for candidate in admitted]

    def reject(self, candidates: list[Candidate]) -> None:
        """Keep the verdicts on judged candidates. Those that no member holds are rejected."""
        for candidate in candidates:
            if holder := self._holder_of_host(candidate.site):
                self.add_aliases(holder, candidate.aliases)
                self._verdicts.append(self._verdict(candidate))
            else:
                self._reject(candidate)

    def _site(self, candidate: Candidate) -> Site:
        site = _row_of(candidate, self._criteria)
        if parts := self._decisions.parts.get(site.site):
            site.aliases = sorted({*site.aliases, *self._decisions.names_of(parts)} - {site.site})
        return site

    def _verdict(self, candidate: Candidate) -> Verdict:
        name = candidate.site
        return candidate.verdict(self._criteria.takes_subhosts(name) and not self._stands_alone(name))

    def _reject(self, candidate: Candidate) -> None:
        if not candidate.failed:
            detail = f"not among the strongest {self._criteria.arguments.max_sites:,} sites"
            candidate = replace(candidate, checks=[*candidate.checks, Check(SITE_LIMIT, False, detail)])
        site, verdict = self._site(candidate), self._verdict(candidate)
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
        leave_out(self.admitted.values(), self.excluded)
        self.index = index_of(self.admitted.values())
        self.rejected = {name: site for name, site in self.rejected.items() if not self._holder_of_host(name)}


def _row_of(candidate: Candidate, criteria: Criteria) -> Site:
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
    site.probability = None if candidate.probability is None else round(candidate.probability, 3)
    return site


def _is_fixed(member: Site) -> bool:
    return member.status == "seed" or member.decided


def _standing(checks: Iterable[Check]) -> float:
    """A site's probability, or under the published rules, whether it met its step's own threshold."""
    first = next((check for check in checks if check.argument), None)
    return float("-inf") if first is None else first.found if first.rule == EVIDENCE else first.passed
