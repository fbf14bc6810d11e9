"""Writing what the stages have concluded to the study: its sites, their tallies and the links between them."""

import time
from collections.abc import Iterable

from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.report import store_report
from topiccrawl.expansion.stages import Stages
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.tally import Tally, site_links, store_tally
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.text.wording import counted

#: While a crawl goes on, it spends at most one part in this many on writing its verdicts.
_TIME_SHARE = 10


class Results:
    def __init__(self, study: StoredStudy, criteria: Criteria) -> None:
        self._study = study
        self._criteria = criteria
        self._stored: dict[str, Tally] = {}
        self._stored_steps: object = None
        self._caught_up: Stages | None = None
        self._next_at = 0.0
        self._announced = -1

    def is_due(self, stages: Stages) -> bool:
        """Whether to store a stage that is not the last. The study never falls back to an earlier stage."""
        is_new = stages.steps is not None and stages.steps is not self._stored_steps
        return is_new and time.monotonic() > self._next_at and not self._is_behind(stages)

    def _is_behind(self, stages: Stages) -> bool:
        """Whether stages that were begun anew have read fewer pages so far than the stored members have."""
        if stages is self._caught_up or not stages.steps:
            return False
        walks = stages.walks.by_site
        walked = sum(walks[name].pages for name in walks.keys() & stages.steps.members.admitted)
        return walked < sum(site.pages for site in self._study.members())

    async def store(self, stages: Stages, goes_on: bool) -> None:
        started, study, steps = time.monotonic(), self._study, stages.steps
        assert steps
        growth = await stages.rule.complete() | {"unsettled": sorted(stages.unsettled)}
        sites = steps.members.all_sites()
        tallies = self._described(stages, steps.members.admitted.values(), goes_on)
        study.replace_web(sites, site_links(tallies, sites))
        study.own("state").put({"counting": self._criteria.arguments.count, "growth": growth})
        store_report(study, sites, {step: steps.state(step) for step in self._criteria.steps})
        self._stored_steps, self._caught_up = steps, stages
        self._next_at = time.monotonic() + _TIME_SHARE * (time.monotonic() - started)

    def store_counts(self, stages: Stages) -> None:
        """Bring the stored members' pages and links up to date, without judging anew. A stopped run must end fast."""
        if self._is_behind(stages):
            return
        study = self._study
        stages.walks.lacking(past_gaps=True)
        decisions = Decisions(study)
        out = {*decisions.excluded_sites, *decisions.merges}
        members = [site for site in study.members() if site.site not in out]
        walked = [site for site in members if site.site in stages.walks.by_site]
        links = site_links(self._described(stages, walked, goes_on=True), [*members, *study.sites(renames=1)])
        study.change_web(
            walked, (), links, [link for site in walked for link in study.links(source=site.site)]
        )

    def _described(self, stages: Stages, members: Iterable[Site], goes_on: bool) -> list[Tally]:
        """Fill in the members' rows from their walks, and store and return their tallies."""
        tallies = []
        with self._study.store.atomically():
            for site in members:
                tallies.append(tally := stages.walks.tally(site.site))
                walk = stages.walks.by_site.get(site.site)
                tally.describe(
                    site, walk.unfinished_state(goes_on) if walk else "pending" if goes_on else "capped"
                )
                if self._stored.get(site.site) is not tally:
                    store_tally(self._study, tally)
                    self._stored[site.site] = tally
        return tallies

    def stage_line(self, stages: Stages) -> str:
        """Words for the start of a stage, or nothing if they have been said."""
        if not (stages.steps and stages.walks.under_way()) or stages.number == self._announced:
            return ""
        self._announced = stages.number
        if self._is_behind(stages):
            return f"Stage {stages.number + 1} again, for the pages that it now lacks"
        members = stages.steps.members.admitted
        line = f"Stage {stages.number + 1}: {counted(len(members), 'member')}"
        if any(one.borders.site in members for one in stages.walks.under_way()):
            return f"{line}, up to {counted(stages.size, 'more page')} of each"
        return f"{line}, reading sites that are linked with them"
