"""The growth of the members, stage by stage: their walks go deeper, new candidates are read, and all are judged.

The stages are a function of the seeds, the arguments, the decisions and the web. They run on the stored visits, and
pause where one is lacking. So a run that resumes, or another worker, passes through the same stages.
"""

import math
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

from topiccrawl.backlinks.answers import Answers
from topiccrawl.crawl.paces import Remainder
from topiccrawl.crawl.task import Kind, Task, Wave
from topiccrawl.crawl.walk import Borders, Itinerary, Leg
from topiccrawl.errors import OutageError
from topiccrawl.expansion.by_strength import ByStrength
from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.entries import given_entries, linked_entries
from topiccrawl.expansion.hits import hit_trail
from topiccrawl.expansion.members import Members
from topiccrawl.expansion.rule import Filter, Rule
from topiccrawl.expansion.steps import BacklinkQuestion, Backlinks, Steps
from topiccrawl.expansion.walks import Lookups, Walks, borders_of
from topiccrawl.rules.dossier import FIRST_PAGES
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.moves import front_trail, seed_sites
from topiccrawl.sites.redirects import trail_of
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.urls.addresses import host_of, page_key
from topiccrawl.urls.redirectors import is_short_link, unwrapped
from topiccrawl.urls.sites import site_of

#: Of several spellings of a page, the one with most ways to try is taken.
_PREFERENCE: dict[str, int] = {Kind.BARE: 0, Kind.ENTRY: 1}

#: Puts the first of the questions to the provider, if there is one. The flag says that no page is left to fetch.
Ask = Callable[[list[BacklinkQuestion], bool], Awaitable[None]]


def _rule_of(criteria: Criteria) -> type[Rule]:
    if not criteria.weighs_evidence:
        return ByStrength
    from topiccrawl.expansion.by_evidence import ByEvidence  # NumPy and SciPy load slowly.

    return ByEvidence


class Stages:
    def __init__(
        self,
        study: StoredStudy,
        wave: Wave,
        criteria: Criteria,
        decisions: Decisions,
        pipelines: Filter,
        ask: Ask,
    ) -> None:
        self._study = study
        self._wave = wave
        self._criteria = criteria
        self._ask = ask
        self._decisions = decisions
        self.walks = Walks(study, wave)
        self.lookups = Lookups(wave)
        self.rule = _rule_of(criteria)(study, criteria, self.walks, pipelines)
        self._backlinks = Backlinks(Answers(study), set(), self.lookups.trails)
        self._pauses = self._run()
        #: How many stages have ended, and the pages that the present one adds to a member's budget.
        self.number, self.size = 0, self.rule.first_stage
        #: The last judging, once there is one.
        self.steps: Steps | None = None
        #: The sites that kept joining and leaving, and were left out for that.
        self.unsettled: frozenset[str] = frozenset()
        self.is_finished = False

    async def advance(self, at_stage: Callable[[], None] = lambda: None) -> list[Task]:
        """Go on until pages are lacking, and give them. There are none when the growth is finished."""
        while not (lacking := self.lookups.lacking() + self.walks.lacking()) and not self.is_finished:
            self.is_finished = await anext(self._pauses, True) is True
            at_stage()
        return lacking

    async def decide(self, decisions: Decisions) -> None:
        """Let other decisions hold from here on."""
        self._decisions = decisions
        for name in decisions.excluded_sites:
            self.walks.drop(name)
        if self.steps:
            await self.judge()

    def remainders(self) -> list[tuple[Remainder, Remainder]]:
        """For each crawled site, the pages that are likely still to come, and the most that can."""
        walks, size = self.walks.by_site, self._criteria.member_pages
        return [
            walks[name].remainder()
            if name in walks
            else (Remainder(name, math.sqrt(size)), Remainder(name, self._criteria.pages_allowed(site)))
            for name, site in self.rule.crawled().items()
        ]

    async def _run(self) -> AsyncIterator[None]:
        """Each `yield` waits until the study has all pages that the walks and lookups need."""
        for seed in stored_seeds(self._study):
            if not self._decisions.is_excluded(seed.site):
                task = Task(seed.front, "", kind=Kind.of_entry(seed.bare))
                self.lookups.add(task, partial(front_trail, self._study, seed))
        yield
        self._refuse_portal()
        await self.judge()
        await self._ask(self._steps.questions, False)
        # The members after each judging since the last page was read. A repeat shows that they have settled, or cycle.
        history = [self._names()]
        with_late = False
        while True:
            self._redraw_borders()
            yield
            has_read = self._deepen(with_late)
            yield
            has_read |= self._read_candidates(is_deepening=has_read) | self._look_up_short_links()
            yield
            if not has_read and history[-2:] == [self._names()] * 2:
                if not (await self._ask_next_question() or self._deepen(with_late := True)):
                    return
                has_read = True
                yield
            walked = self._names() & self.walks.by_site.keys()
            await self.judge()
            history = [self._names()] if has_read else await self._break_cycle([*history, self._names()])
            self._resize(walked)
            self.number += has_read

    def _resize(self, walked: Collection[str]) -> None:
        """Set the next stage's size. It stays small while there are new members, which are not among the `walked`."""
        deepened = self.rule.to_deepen(self._is_open)
        is_growing = any(site.is_member and name not in walked for name, site in deepened.items())
        self.size = min(2 * self.size, self._criteria.seed_pages)
        if is_growing:
            self.size = min(self.size, self.rule.largest_while_growing)

    async def _break_cycle(self, history: list[frozenset[str]]) -> list[frozenset[str]]:
        """If a set of members has come round again, only the sites that are common to the cycle stay."""
        if history[-1] == history[-2] or history[-1] not in history[:-1]:
            return history
        cycle = history[history.index(history[-1]) :]
        self.unsettled |= frozenset.union(*cycle) - frozenset.intersection(*cycle)
        await self.judge()
        return [self._names()]

    @property
    def _steps(self) -> Steps:
        assert self.steps
        return self.steps

    def _names(self) -> frozenset[str]:
        return frozenset(self._steps.members.admitted)

    async def judge(self) -> None:
        """Judge all sites anew, on what their walks have read."""
        criteria = self._criteria
        self._seeds = seed_sites(self._study, criteria.takes_subhosts)
        starts = {name: replace(seed.site, evidence={}) for name, seed in self._seeds.items()}
        members = Members(starts, self._decisions, criteria, self.rule.stands_alone, self.unsettled)
        self.walks.short_links |= {
            url: target
            for url, trail in self.lookups.trails.items()
            if is_short_link(url) and site_of(target := unwrapped(trail.url)) != site_of(url)
        }
        self._keep_names(members)
        self.rule.start(members, self.steps.members if self.steps else members)
        steps = Steps(criteria, self.rule, self.walks, self._backlinks, members)
        await steps.take()
        self._keep_names(members)
        self.steps = steps
        self.walks.rest(but=self.rule.crawled())

    def _keep_names(self, members: Members) -> None:
        """Give each member the other names that its walk has had, or its links to them would make candidates."""
        for name in filter(self.walks.by_site.__contains__, members.admitted):
            if aliases := self.walks.by_site[name].itinerary.borders.aliases:
                members.add_aliases(name, aliases)

    def _refuse_portal(self) -> None:
        seeds = seed_sites(self._study, self._criteria.takes_subhosts)
        if portal := max(seed.portal for seed in seeds.values()):
            raise OutageError(f"unrelated seeds all redirect to {portal}, as behind a network's sign-in page")

    def _is_open(self, name: str) -> bool:
        return name not in self.walks.by_site or self.walks.by_site[name].is_open

    def _redraw_borders(self) -> None:
        """A walk whose site has gained a name, or lost a part to another member, is made again."""
        crawled = self.rule.crawled()
        all_borders = borders_of(crawled, self.rule.has_chapters)
        for name in filter(self.walks.by_site.__contains__, crawled):
            self._walk(crawled[name], all_borders[name], [])

    def _deepen(self, with_late: bool) -> bool:
        """Add a leg to the walks of the members that have more to read, and say whether there are any."""
        crawled, steps = self.rule.crawled(), self._steps
        linked = linked_entries(steps.members, self.walks.tally, with_late)
        given = chain(
            given_entries(self._seeds, self._decisions), steps.entries(), self.rule.entries(), linked
        )
        entries = self._new_entries(crawled, given)
        deepened = self.rule.to_deepen(lambda name: name in entries or self._is_open(name))
        all_borders = borders_of(crawled, self.rule.has_chapters)
        for name, site in deepened.items():
            self._walk(site, all_borders[name], [Leg(self.size, entries.get(name, []))])
        return bool(deepened)

    def _read_candidates(self, is_deepening: bool) -> bool:
        steps = self._steps
        more_steps_follow = any(self._unasked(question) for question in steps.questions)
        sites = self.rule.to_read(is_deepening, more_steps_follow)
        entries = self._new_entries(sites, chain(steps.entries(), self.rule.entries()))
        for name, site in sites.items():
            borders = borders_of({name: site}, self.rule.has_chapters)[name]
            self._walk(site, borders, [Leg(FIRST_PAGES, entries.get(name, [])[: FIRST_PAGES - 1])])
        return bool(sites)

    def _new_entries(
        self, sites: Mapping[str, Site], given: Iterable[Task]
    ) -> dict[str, list[tuple[str, str]]]:
        """For each of the `sites` that has room, its front page and the `given` URLs, unless its walk knows them."""
        tasks: dict[str, dict[str, Task]] = defaultdict(dict)
        for task in chain((Task(site.url, name, kind=Kind.ENTRY) for name, site in sites.items()), given):
            walk = self.walks.by_site.get(task.group)
            if task.group in sites and not (walk and (not walk.has_room or walk.knows(task.url))):
                known = tasks[task.group].setdefault(key := page_key(task.url), task)
                if _PREFERENCE.get(task.kind, 2) < _PREFERENCE.get(known.kind, 2):
                    tasks[task.group][key] = task
        return {name: [(task.url, task.kind) for task in some.values()] for name, some in tasks.items()}

    def _walk(self, site: Site, borders: Borders, new_legs: list[Leg]) -> None:
        criteria, legs = self._criteria, [*self.walks.legs(site.site), *new_legs]
        self.walks.follow(
            Itinerary(
                borders, criteria.pages_allowed(site), criteria.arguments.count, self.rule.ends_early, legs
            )
        )

    def _look_up_short_links(self) -> bool:
        """Resolve the members' short links. A shortener gets no more requests in a stage than a member does."""
        by_host = defaultdict(list)
        urls = {url for name in self.rule.crawled() for url in self.walks.tally(name).short_links}
        for url in sorted(urls - self.lookups.trails.keys()):
            by_host[host_of(url)].append(url)
        for url in chain.from_iterable(some[: self.size] for some in by_host.values()):
            self.lookups.add(
                Task(url, ""), partial(trail_of, self._study, url, lambda _, to: is_short_link(to))
            )
        return bool(by_host)

    def _unasked(self, question: BacklinkQuestion) -> set[str]:
        return {target.site for target in question.targets} - self._backlinks.asked

    async def _ask_next_question(self) -> bool:
        """Ask for the next step's backlinks, if any are due. This comes last, as pages may make a query needless."""
        if not (questions := list(filter(self._unasked, self._steps.questions))):
            return False
        await self._ask(questions, True)
        self._backlinks.answers = Answers(self._study)
        self._backlinks.asked |= self._unasked(questions[0])
        await self.judge()
        for inlinks in self._steps.inlinks:
            for url in sorted(inlinks.hits)[: self._criteria.member_pages]:
                self.lookups.add(Task(url, ""), partial(hit_trail, self._study, url))
        return True
