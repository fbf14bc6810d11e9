"""The user's decisions about sites, as the log has left them. They stand above every rule, and outlast every crawl.

A verdict puts a site in or out. A merge says that two sites are one, and is no verdict: the whole has the name and
the verdict of the site that the other was merged into, and is a seed if either was.
"""

from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.crawls import TOPIC
from topiccrawl.storage.log import collection_of
from topiccrawl.storage.stored_study import index_of

#: The rule that a decision is shown as, and the step of a site that no step had found.
CURATION, CURATED = "curation", "curated"
#: The kinds of decision: each site's verdict, and the site that each has been merged into.
VERDICTS, MERGES = "sites", "merges"
#: Beside them, and not in the log: each site's row as the rules had left it when the user decided on it.
EARLIER_ROWS = "earlier-rows"
#: A key in the evidence of a site whose row is that of a site merged into it, such as a seed.
BORROWED = "borrowed"


@dataclass
class Decision:
    include: bool
    note: str
    date: str
    coder: str = ""

    def describe(self) -> str:
        note = f" ({self.note})" if self.note else ""
        return f"{'included' if self.include else 'excluded'} by {self.coder or 'you'} on {self.date}{note}"


class Decisions:
    """The verdicts and merges that are in force in a study."""

    def __init__(self, study: StoredStudy) -> None:
        self._study = study
        #: Each merged site, and the site that it is part of now.
        self.merges = merges_of(study)
        #: The sites that have been merged into each.
        self.parts: dict[str, list[str]] = {}
        for name, into in self.merges.items():
            self.parts.setdefault(into, []).append(name)
        self._earlier: dict[str, Any] = {}

    @cached_property
    def verdicts(self) -> dict[str, Decision]:
        """The verdicts by site. That on a merged site has no effect until the merge is undone."""
        stored = self._study.decisions(VERDICTS).items()
        return {name: Decision(**one) for name, one in stored if name not in self.merges}

    @cached_property
    def excluded_sites(self) -> list[str]:
        return [name for name, decision in self.verdicts.items() if not decision.include]

    def is_excluded(self, name: str) -> bool:
        """Whether the site is, or the one that it has been merged into."""
        decision = self.verdicts.get(self.merges.get(name, name))
        return decision is not None and not decision.include

    def earlier_sites(self, names: Collection[str]) -> dict[str, Site]:
        """The rows that decided and merged sites had from the rules."""
        if lacking := [name for name in names if name not in self._earlier]:
            self._earlier |= self._study.decisions(EARLIER_ROWS).among(lacking)
        return {name: msgspec.convert(self._earlier[name], Site) for name in names}

    def names_of(self, parts: Collection[str]) -> set[str]:
        """The names that merged sites bring with them."""
        return {name for part in self.earlier_sites(parts).values() for name in part.names}

    def wholes(self) -> dict[str, Site]:
        """For each name of a merged site, the site that it is part of, with all its names."""
        found: dict[str, Site] = {}
        for name, site in self.earlier_sites(self.parts).items():
            names = sorted(self.names_of(self.parts[name]) - {name})
            found |= dict.fromkeys(
                names, Site(name, "rejected", url=site.url, subhosts=site.subhosts, aliases=names)
            )
        return found

    def apply(self, sites: dict[str, Site], only: Set[str] | None = None) -> None:
        """Apply all decisions to `sites`, or `only` those on some, and add the decided sites that it lacks."""
        for name in self.parts.keys() if only is None else only & self.parts.keys():
            self._join(sites, name)
        decided = [name for name in self.verdicts if only is None or name in only]
        for name, site in self.earlier_sites([name for name in decided if name not in sites]).items():
            sites[name] = _unreached(site)
            self._join(sites, name)
        for name in decided:
            sites[name] = with_verdict(sites[name], self.verdicts[name])
        leave_out(sites.values(), self.excluded_sites if only is None else ())

    def _join(self, sites: dict[str, Site], name: str) -> None:
        """Make one row of those of a site and its parts."""
        parts = self.parts.get(name, [])
        rows = [sites.pop(one) for one in (name, *parts) if one in sites]
        if not rows:
            return
        aliases = {*self.names_of(parts), *(alias for row in rows for alias in row.aliases)}
        site = next((row for row in rows if row.step == "seed"), rows[0])
        if site.site != name:
            own = rows[0] if rows[0].site == name else self.earlier_sites([name])[name]
            site = replace(
                site, site=name, url=own.url, title=own.title, subhosts=own.subhosts, crawl_state=""
            )
            site.evidence = site.evidence | {BORROWED: True}
        sites[name] = replace(site, aliases=sorted(aliases - {name}))


def _unreached(earlier: Site) -> Site:
    """The row of a decided site that is no seed, and that the crawl at hand has not come to."""
    # What the steps once made of it says nothing about today's candidates.
    evidence = {name: value for name, value in earlier.evidence.items() if name != "verdicts"}
    step, layer = (CURATED, 1) if earlier.step == "seed" else (earlier.step, earlier.layer)
    return replace(earlier, step=step, layer=layer, evidence=evidence)


def merges_of(study: StoredStudy) -> dict[str, str]:
    """Each merged site, and the site that it is part of now, after any further merges."""
    direct, merges = dict(study.decisions(MERGES).items()), {}
    for name in direct:
        passed = [name]
        while (into := direct.get(passed[-1])) and into not in passed:
            passed.append(into)
        # Two people may have merged two sites into each other at the same moment, and then neither merge holds.
        if passed[-1] not in direct:
            merges[name] = passed[-1]
    return merges


def site_collections(view: StoredStudy) -> list[str]:
    """The collections of the decisions that bear on who a crawl's members are."""
    return [collection_of(VERDICTS), collection_of(MERGES), view.own("seeds").name]


def sites_revision(view: StoredStudy) -> str:
    return view.revision(site_collections(view))


def with_verdict(site: Site, decision: Decision) -> Site:
    checks = [one for one in site.evidence.get("checks", ()) if one[0] != CURATION]
    site = replace(site, decided=True, evidence=site.evidence | {"checks": checks})
    site.reason = f"{CURATION}: {decision.describe()}"
    if decision.include:
        site.status = "seed" if site.step == "seed" else "included"
    else:
        site.status, site.crawl_state, site.pages, site.without = "rejected", "", 0, []
    return site


def leave_out(sites: Iterable[Site], excluded: Iterable[str]) -> None:
    """Take each excluded folder or host out of the member that lies around it."""
    members = {site.site: site for site in sites if site.is_member}
    for member in members.values():
        member.without = []
    index = index_of(members.values())
    for name in excluded:
        front = f"http://{name}/"
        owner = index.owner(front) if "/" in name else index.host_owner(name)
        if owner and name not in members[owner].names:
            members[owner].without.append(name)


def crawl_step(view: StoredStudy) -> str:
    """The step of the sites that a crawl other than the members' brings in."""
    return "focused" if view.crawl.startswith(TOPIC) else view.crawl


def visited_reason(view: StoredStudy, status: str) -> str:
    relevant = "relevant " if view.crawl.startswith(TOPIC) else ""
    return "a seed" if status == "seed" else f"the {crawl_step(view)} crawl stored a {relevant}page here"
