"""The sites of an expansion as its steps admit and reject them."""

from collections.abc import Iterable

from topiccrawl.expansion.arguments import Criteria
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.study import Site
from topiccrawl.study.study import index_of
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import hosts_above, site_host


class Verdicts:
    def __init__(self, seeds: dict[str, Site], criteria: Criteria) -> None:
        self.members = dict(seeds)
        self.rejected: dict[str, Site] = {}
        self.index: SiteIndex = index_of(seeds.values())
        self._criteria = criteria

    def sites(self) -> list[Site]:
        return [*self.members.values(), *self.rejected.values()]

    def record(self, candidates: list[Candidate]) -> list[str]:
        """Take one step's judged candidates, and return the names of the new members."""
        passed = [candidate for candidate in candidates if not candidate.failed]
        takers = {candidate.site for candidate in passed if self._criteria.takes_subhosts(candidate.site)}
        tops = sorted((c for c in passed if not _lies_below(c.site, takers)), key=Candidate.rank)
        limit = self._criteria.arguments.max_sites
        room = limit - sum(member.status != "seed" for member in self.members.values())
        admitted = tops[: max(room, 0)]
        for candidate in admitted:
            self.members[candidate.site] = self._site(candidate)
        self._roll_up()
        for candidate in candidates:
            if self.index.host_owner(candidate.site):
                continue
            if not candidate.failed:
                candidate.checks.append(
                    Check("site limit", False, f"not among the strongest {limit:,} sites")
                )
            # It is listed under the first step that finds it, unless it meets only a later one's threshold.
            earlier = self.rejected.get(candidate.site)
            if earlier is None or _met_threshold(earlier.evidence["checks"]) < _met_threshold(
                candidate.checks
            ):
                self.rejected[candidate.site] = self._site(candidate)
        return [candidate.site for candidate in admitted]

    def _roll_up(self) -> None:
        """Of two members, one below the other, the shallower stays. A seed always stays."""
        takers = {name for name, member in self.members.items() if member.subhosts}
        self.members = {
            name: member
            for name, member in self.members.items()
            if member.status == "seed" or not _lies_below(name, takers)
        }
        self.index = index_of(self.members.values())
        self.rejected = {
            name: site for name, site in self.rejected.items() if not self.index.host_owner(name)
        }

    def _site(self, candidate: Candidate) -> Site:
        deciding = candidate.failed or (
            candidate.checks[0] if candidate.checks else Check("linked", True, "")
        )
        return Site(
            candidate.site,
            "rejected" if candidate.failed else "included",
            candidate.step,
            candidate.layer,
            f"{deciding.rule}: {deciding.detail}",
            url=candidate.url,
            subhosts=self._criteria.takes_subhosts(candidate.site),
            evidence={"checks": candidate.checks, "sources": candidate.sources},
        )


def _lies_below(site: str, takers: set[str]) -> bool:
    host = site_host(site)
    return any(name in takers and name != site for name in (host, *hosts_above(host)))


def _met_threshold(checks: Iterable[Check]) -> bool:
    """Whether the first check, the step's own threshold, was met."""
    return next((check.passed for check in checks), False)
