"""The stages of a study's crawl, taken again with other seeds or thresholds. Nothing is written to the study."""

import asyncio
from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from topiccrawl.backlinks.answers import Answers
from topiccrawl.crawl.arguments import Remembered
from topiccrawl.crawl.task import Task, Wave
from topiccrawl.errors import UserError
from topiccrawl.expansion.arguments import ExpandArguments
from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.robustness.filters import Filters
from topiccrawl.expansion.robustness.result import Variant
from topiccrawl.expansion.robustness.variants import seeds_by_member, variants_of
from topiccrawl.expansion.stages import Stages
from topiccrawl.expansion.steps import BacklinkQuestion
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.registry import seeds_have_changed, stored_seeds
from topiccrawl.sites.seed import Seed
from topiccrawl.sites.tally import site_links
from topiccrawl.storage import Page, SiteLink, Skip, StoredStudy
from topiccrawl.storage.crawls import MEMBERS, RERUNS
from topiccrawl.storage.draft import Draft
from topiccrawl.storage.without_text import lacks_text
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of

#: Under this wave every stored visit counts as done, so no failure is tried again.
_ALL_DONE = Wave(0, 0)


@dataclass
class Outcome:
    members: set[str]
    links: list[SiteLink]
    #: The sites of which the rerun lacked a page, and those whose backlinks no provider has given.
    lacking: set[str]
    unanswered: set[str]


class Reruns:
    """What all reruns of one study share."""

    def __init__(self, study: StoredStudy) -> None:
        self.view = view = study.of(MEMBERS)
        _refuse_unready(view)
        self._kept = dict(view.own("criteria").items())
        self.last_run = [run for run in view.runs() if run.get("crawl") == MEMBERS][-1]
        # The provider is kept with the criteria, and the co-link baseline only with its run.
        given = Remembered(ExpandArguments, view.crawls()[MEMBERS].arguments, {}).values
        names = given.keys() & ExpandArguments.model_fields.keys() - {"provider"}
        self._arguments = {name: given[name] for name in names}
        self._arguments["colink"] = self.last_run["arguments"].get("colink", False)
        self.criteria = self._criteria(view, {})
        self.seeds = seeds_by_member(view, self.criteria)
        self.filters = Filters(view)
        self._shared: dict[Hashable, Any] = {}

    def variants(self, most_seeds: int, random_seed: int) -> list[Variant]:
        if not (found := variants_of(self.seeds, self.criteria, most_seeds, random_seed)):
            raise UserError(f"{self.view.name} has one seed and no threshold, so there is nothing to vary")
        return found

    def _criteria(self, view: StoredStudy, changed: dict[str, float]) -> Criteria:
        arguments = ExpandArguments.parse(self._arguments | changed)
        return Criteria.of(arguments, self._kept, {seed.site for seed in stored_seeds(view)})

    def start(self, variant: Variant, wave: Wave = _ALL_DONE) -> "Attempt":
        """Failures of the members' crawl are final. `wave` says which failures of the reruns' own crawl are."""
        own_wave = Wave(0, 0, self.view.crawls()[MEMBERS].refusals_since)
        sources = [(self.view, own_wave), (self.view.of(RERUNS), wave)]
        view = _View(self.view, sources, self.seeds.get(variant.seed, []))
        attempt = Attempt(view, self._criteria(view, variant.arguments), self.filters)
        attempt.stages.rule.share(self._shared)
        return attempt

    def outcome(self, variant: Variant) -> Outcome:
        with closing(self.start(variant)) as attempt:
            return asyncio.run(attempt.on_stored_pages())


class Attempt:
    """One rerun under way."""

    def __init__(self, view: "_View", criteria: Criteria, filters: Filters) -> None:
        self._view = view
        self._provider = criteria.arguments.provider or ""
        self._asked: set[str] = set()
        # The view already hides the visits that are to be tried again.
        self.stages = Stages(view, _ALL_DONE, criteria, Decisions(view), filters.under(criteria), self._note)

    async def _note(self, questions: list[BacklinkQuestion], is_settled: bool) -> None:
        """No provider is asked. Its stored answers count."""
        if is_settled:
            self._asked.update(target.site for target in questions[0].targets)

    async def on_stored_pages(self) -> Outcome:
        """Take the stages to their end. A page that the study lacks counts as a failed request."""
        stages, lacking = self.stages, set[str]()
        while tasks := await stages.advance():
            self._view.give_up(tasks)
            lacking.update(task.group if task.follows else site_of(task.url) for task in tasks)
        assert stages.steps
        members, answers = stages.steps.members.admitted, Answers(self._view)
        links = site_links(map(stages.walks.tally, members), list(members.values()))
        return Outcome(
            set(members),
            [link for link in links if link.target in members],
            lacking,
            {site for site in self._asked if not answers.of(self._provider, site).complete},
        )

    def close(self) -> None:
        self._view.close()


class _View(StoredStudy):
    """The members' crawl less some seeds, with the visits that were made for reruns beside its own."""

    def __init__(
        self, view: StoredStudy, sources: list[tuple[StoredStudy, Wave]], without: list[Seed]
    ) -> None:
        super().__init__(Draft(view.store, keeps_journal=False), view.location, view.crawl)
        seeds = self.own("seeds")
        seeds.update({key: None for key, seed in seeds.items() if Seed(**seed) in without})
        self._sources = sources
        self._given_up: dict[str, str] = {}

    def give_up(self, tasks: Iterable[Task]) -> None:
        self._given_up |= {page_key(task.url): task.url for task in tasks}

    def get_pages(self, keys: Sequence[str], text: bool = False, links: bool = False) -> dict[str, Page]:
        gaps = {key: url for key in keys if (url := self._given_up.get(key))}
        found = {key: Page(key, url, site_of(url), skip=Skip.NOT_ARCHIVED) for key, url in gaps.items()}
        for source, wave in self._sources:
            if rest := [key for key in keys if key not in found]:
                visits = source.get_pages(rest, text, links)
                found |= {key: visit for key, visit in visits.items() if wave.is_done(visit)}
        return found


def _refuse_unready(view: StoredStudy) -> None:
    if MEMBERS not in view.crawls():
        raise UserError(f"{view.name} has no crawl of member sites, and robustness is measured of those")
    if lacks_text(view):
        raise UserError(f"{view.name} is a copy without page text, so its sites cannot be judged again")
    if view.is_unfinished():
        raise UserError(f"the crawl of {view.name} is running or was stopped: let it finish first")
    if seeds_have_changed(view):
        raise UserError(f"the seeds of {view.name} have changed since its crawl: crawl again first")
    if "growth" not in view.own("state").names():
        raise UserError(f"an earlier version chose the members of {view.name}: crawl again first")
