"""One judging of the member sites from their tallies, and what it leaves to fetch of each."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from topiccrawl.crawl.task import Kind, Task, Work
from topiccrawl.crawl.walk import Route, Walk, Walks
from topiccrawl.errors import OutageError
from topiccrawl.expansion.dossiers import accounts_of
from topiccrawl.expansion.growth import Growth, Judging
from topiccrawl.expansion.members import Members
from topiccrawl.expansion.report import store_report
from topiccrawl.expansion.routes import routes_of
from topiccrawl.sites.decisions import CURATED, Decision, decisions_of
from topiccrawl.sites.moves import SeedSite, seed_sites
from topiccrawl.study import Site
from topiccrawl.study.study import index_of, others_index
from topiccrawl.urls.scope import SiteIndex

#: New entries can change a walk, and that the verdicts and other entries. It settles after one or two rounds.
_MOST_ROUNDS = 6


@dataclass
class Plan:
    judging: Judging
    growth: Growth
    #: The members, and the linking hosts that are crawled to count their links.
    crawled: dict[str, Site]
    index: SiteIndex
    walked: dict[str, Walk]

    @classmethod
    async def make(cls, judging: Judging) -> Self:
        """Judge the candidates and walk the members in turn, until neither changes the other."""
        study, criteria, walks = judging.study, judging.criteria, judging.walks
        seeds = seed_sites(study, criteria.takes_subhosts)
        moves = [move for seed in seeds.values() for move in seed.moves if move.doubted]
        if (portal := max(seed.portal for seed in seeds.values())) and all(map(judging.wave.is_done, moves)):
            raise OutageError(f"unrelated seeds all redirect to {portal}, as behind a network's sign-in page")
        decisions = decisions_of(study)
        entries = _given_entries(seeds, decisions)
        for _ in range(_MOST_ROUNDS):
            starts = {name: replace(seed.site, evidence={}) for name, seed in seeds.items()}
            members = Members(starts, decisions, criteria)
            growth = Growth(judging, members)
            await growth.run()
            measured = {
                name: site for name, site in growth.measured.items() if not members.index.host_owner(name)
            }
            crawled = members.admitted | measured
            index = index_of(crawled.values()) if measured else members.index
            before = await _walk_all(walks, crawled, index, {})
            routes = routes_of(crawled, index, before, [*entries, *growth.entries()], growth.errands)
            walked = await _walk_all(walks, crawled, index, routes)
            if all(walked[name].adds_nothing_to(before[name]) for name in crawled):
                break
        return cls(judging, growth, crawled, index, walked)

    def store(self) -> None:
        """Make the plan's sites and links those of the study."""
        study, criteria, members = self.judging.study, self.judging.criteria, self.growth.members
        sites = members.all_sites()
        others = others_index(sites)
        for name, site in members.admitted.items():
            self.walked[name].describe(site, self.judging.goes_on)
            site.accounts = accounts_of(self.walked[name].tally) if criteria.weighs_evidence else []
        tallies = (self.walked[name].tally for name in members.admitted)
        study.replace_web(sites, (link for one in tallies for link in one.site_links(members.index, others)))
        measured = [name for name, site in self.crawled.items() if not site.is_member]
        study.own("state").put({"counting": criteria.arguments.count, "measured": measured})
        store_report(study, sites, {step: self.growth.state(step) for step in criteria.steps})

    def open_work(self, names: Iterable[str]) -> list[Work]:
        """What is left to fetch of the sites with these names."""
        sites = (self.crawled[name] for name in names if self.walked[name].progress.is_open)
        return list(filter(None, (self.judging.walks.work_of(site, self.index) for site in sites)))

    def blocking(self) -> set[str]:
        """The sites that lack pages which their entries lead to."""
        return {name for name, walk in self.walked.items() if walk.progress.is_blocking}

    def first_open_layer(self) -> float:
        """The sites of later layers rest on pages that are yet to come, and so do their entries."""
        sites = (self.crawled[name] for name in self.blocking())
        return min((site.layer or 0 for site in sites if site.is_member), default=float("inf"))

    def retries(self) -> list[Task]:
        """The failures that the plan has met, which the next run tries again."""
        of_walks = (task for walk in self.walked.values() for task in walk.progress.retries)
        return [*of_walks, *self.growth.errands.failed.values()]

    def drop_strays(self) -> bool:
        """Take back the pages that were fetched early and that no walk comes to. True if there were any."""
        study, early = self.judging.study, defaultdict(list)
        for visit in study.visits(early=1):
            early[self.index.owner(visit.url, visit.site)].append(visit)
        strays = [
            visit
            for name, site in self.crawled.items()
            if name in early
            for visit in self.judging.walks.strays(site, self.index, early[name])
        ]
        # A site that was started early may not be admitted after all. One that the user has excluded keeps its pages.
        decided = index_of(one.earlier_site() for one in decisions_of(study).values())
        strays += (visit for visit in early[None] if not decided.owner(visit.url, visit.site))
        study.drop_visits(strays)
        dropped = {visit.key for visit in strays}
        study.put_visits(
            [replace(one, early=False) for some in early.values() for one in some if one.key not in dropped]
        )
        return bool(strays)


def _given_entries(seeds: Mapping[str, SeedSite], decisions: Mapping[str, Decision]) -> list[Task]:
    """The entry pages that the user has named, as seeds or in decisions, and those that the seeds have moved to."""
    merged = {name: decision.into for name, decision in decisions.items() if decision.into}
    entries = [
        Task(url, merged.get(name, name), kind=Kind.of_entry(seed.bare))
        for name, found in seeds.items()
        for seed in found.seeds
        for url in (seed.url, seed.front)
    ]
    entries += (Task(move.url, name, kind=Kind.ENTRY) for name in seeds for move in seeds[name].moves)
    entries += (
        Task(decision.was["url"], merged.get(name, name), kind=Kind.of_entry(name not in merged))
        for name, decision in decisions.items()
        if name in merged or decision.was["step"] == CURATED
    )
    return entries


async def _walk_all(
    walks: Walks, sites: Mapping[str, Site], index: SiteIndex, routes: Mapping[str, Route]
) -> dict[str, Walk]:
    walked = {}
    for name, site in sites.items():
        walked[name] = walks.of(site, index, routes.get(name))
        await asyncio.sleep(0)  # An early plan must not hold up the hosts whose turn has come.
    return walked
