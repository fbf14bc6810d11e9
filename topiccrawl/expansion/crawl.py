"""The crawl of the member sites: judge from the tallies, fetch what the members lack, and judge again."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import msgspec

from topiccrawl import __version__
from topiccrawl.backlinks.asker import Asker
from topiccrawl.backlinks.provider import ApiProvider
from topiccrawl.console import say
from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.task import Budget, Task, Visit, Wave, Work
from topiccrawl.crawl.walk import Walks, digest, onward
from topiccrawl.errors import OutageError, UserError
from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.dossiers import StepMemo
from topiccrawl.expansion.early import EarlyTiming, early_work
from topiccrawl.expansion.growth import Growth, Judging
from topiccrawl.expansion.plan import Plan
from topiccrawl.expansion.report import verdict_lines
from topiccrawl.rules.candidate import Candidate
from topiccrawl.sites.decisions import decisions_of
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.sites.tally import hosts_by_member
from topiccrawl.study import Page, Site, SiteLink
from topiccrawl.study.study import index_of, others_index
from topiccrawl.text.wording import counted, duration
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import site_of


class MemberCrawl(Crawl):
    """Verdicts are a function of the arguments, the decisions and the web, so a new threshold needs no download."""

    criteria: Criteria
    #: What the study keeps of the criteria beside the arguments.
    kept: dict[str, Any]
    #: The provider of this run, if it has one, and the steps for which it is asked.
    asker: Asker | None
    own_steps: tuple[str, ...]
    #: Seconds between two requests to a host.
    delay: float
    #: Whether only the product's own filters judge. A user's may have changed since the last run.
    has_known_filters: bool

    _index: SiteIndex
    _announced: frozenset[str] = frozenset()

    @cached_property
    def _memos(self) -> dict[tuple[str, int], StepMemo]:
        return {}

    @cached_property
    def _tried(self) -> set[str]:
        """The failed URLs that are known to have had their try in this run."""
        return set()

    @cached_property
    def _early_timing(self) -> EarlyTiming:
        return EarlyTiming()

    async def filter(self, candidates: list[Candidate]) -> None:
        """Add each filter's check to the candidates."""
        raise NotImplementedError

    def undrawn_pages(self) -> list[Page]:
        """The members say which of them have such pages, so that an idle rerun reads no page."""
        study = self.study
        if not (sites := [one for one in study.members() if one.undrawn or one.crawl_state == "script-only"]):
            return []
        hosts = chain.from_iterable(hosts_by_member(study.count_visits("site"), index_of(sites)).values())
        return [page for host in hosts for page in study.pages(host) if page.scripted]

    async def plan(self, wave: Wave) -> bool:
        state = self.study.own("state")
        walks = self._walks(wave)
        settled = state.get("settled", {})
        is_same_code = self.has_known_filters or settled.get("first") == wave.first
        if is_same_code and settled.get("basis") == self._basis(wave, walks):
            stored = self.study.blobs("state").get("retries")
            if stored is not None:
                self._queue_retries(wave, msgspec.json.decode(stored, type=list[Task]))
                return False

        goes_on = bool(self.crew.budget.room)
        state.delete("settled")
        plan, basis = await self._judge_and_store(wave, walks, goes_on)
        if goes_on:
            self._queue(wave, plan)
        has_work = not self.backlog.is_drained()
        retries = plan.retries()
        self._queue_retries(wave, retries)
        has_asked = goes_on and await self._ask(wave, plan.growth)
        if goes_on and not (has_work or has_asked) and plan.drop_strays():
            return True
        if not (has_work or has_asked or self._may_ask_again(plan.growth)):
            self.study.blobs("state").put("retries", msgspec.json.encode(retries))
            state.put({"settled": {"basis": basis, "first": wave.first}})
        return has_asked

    def _basis(self, wave: Wave, walks: Walks) -> str:
        """A digest of all that a plan rests on. While it stays, nothing is judged again."""
        arguments = self.criteria.arguments.model_dump(mode="json", exclude={"seeds", "study"})
        given = arguments, self.kept, stored_seeds(self.study), self.study.revision(["decided", "backlinks"])
        has_room = bool(self.crew.budget.room)
        return digest(__version__, given, walks.stamps, wave.refusals_since, has_room, bool(self.asker))

    def _walks(self, wave: Wave, frozen: Collection[str] = ()) -> Walks:
        criteria = self.criteria
        return Walks(self.study, wave, criteria.arguments.count, criteria.pages_allowed, frozen)

    async def _judge_and_store(self, wave: Wave, walks: Walks, goes_on: bool) -> tuple[Plan, str]:
        """A decision that was made meanwhile may have had its rows overwritten, so then all is done again."""
        judging = Judging(self.study, wave, self.criteria, walks, self.filter, goes_on, self._memos)
        while True:
            basis, decided = self._basis(wave, walks), self.study.revision(["decided"])
            plan = await Plan.make(judging)
            plan.store()
            if decided == self.study.revision(["decided"]):
                return plan, basis

    def _queue(self, wave: Wave, plan: Plan) -> None:
        layer = plan.first_open_layer()
        works = plan.open_work(name for name, site in plan.crawled.items() if (site.layer or 0) <= layer)
        for work in works:
            self.backlog.put(work)
        self._announce([work for work in works if plan.crawled[work.group].is_member])
        if hosts := sum(not plan.crawled[work.group].is_member for work in works):
            say(f"Crawling {counted(hosts, 'linking host')}, to count their links.")
        if layer > 0:  # Until the seeds are read, it is not known which candidates are worth a look.
            self._queue_errands(plan.growth)
        for inlinks in plan.growth.inlinks:
            if inlinks.due and not plan.index.host_owner(inlinks.site):
                budget = Budget.of(self.criteria.member_pages)
                for visit in filter(wave.is_done, self.study.visits(site=inlinks.site)):
                    budget.charge(visit.skip)
                self.backlog.put(
                    Work(inlinks.site, [Task(url, inlinks.site) for url in sorted(inlinks.due)], budget)
                )

    def _queue_errands(self, growth: Growth) -> None:
        errands = growth.errands.due.values()
        self.backlog.add(replace(task, group=f"{task.group} errand") for task in errands)
        if sites := len({task.group for task in errands}):
            say(f"Looking at {counted(len(errands), 'page')} of {counted(sites, 'linked site')}.")

    def _queue_retries(self, wave: Wave, tasks: list[Task]) -> None:
        """They have groups of their own, since their sites' budgets have paid for them already."""
        unsure = [(page_key(task.url), task) for task in tasks if task.url not in self._tried]
        visits = self.study.get_pages([key for key, _ in unsure])
        for key, task in unsure:
            if key in visits and wave.is_done(visits[key]):
                self._tried.add(task.url)
            elif key in visits:
                self.backlog.add([replace(task, group=f"{task.group} again")])

    async def plan_early(self, wave: Wave, open_groups: set[str]) -> list[Work]:
        """Start the sites that a finished member has brought in, while the slow ones go on."""
        if not self._early_timing.is_due(digest(sorted(open_groups), self.study.revision(["decided"]))):
            return []
        try:
            plan, _ = await self._judge_and_store(wave, self._walks(wave, open_groups), goes_on=True)
        except OutageError:
            return []  # The slow seeds may yet answer.
        return early_work(plan, open_groups, self.budget_left(wave).room)

    def _announce(self, works: list[Work]) -> None:
        pages_left = [
            work.budget.pages for work in works if work.budget and work.group not in self._announced
        ]
        self._announced |= {work.group for work in works}
        if pages_left:
            most = min(sum(pages_left), self.crew.budget.pages)
            seconds = min(max(pages_left), most) * self.delay
            took = f"about {duration(seconds)} at the full budget, plus any dead links and slow hosts"
            sites = counted(len(pages_left), "site")
            say(f"Crawling {sites}: up to {counted(most, 'page')}, {took if seconds else 'with no delay'}.")

    def begin(self, wave: Wave) -> None:
        self._early_timing.restart()
        measured = (Site(name, "rejected") for name in self.study.own("state").get("measured", ()))
        self._index = index_of([*self.study.members(), *measured])

    def may_redirect(self, task: Task, url: str) -> bool:
        """Only within the task's site. An errand or a retry, which follows no links, is in no site's group."""
        return self._site_at(url) == (task.group if task.follows else self._site_at(task.url))

    def _site_at(self, url: str) -> str:
        site = site_of(url)
        return self._index.owner(url, site) or site

    def follow(self, visit: Visit) -> Iterable[Task]:
        owner, member = self._index.owner, visit.task.group
        visit.page.depth = visit.task.depth
        tasks = onward(
            visit.page, (link for link in visit.page.links if owner(link.url, link.site) == member), member
        )
        return [replace(task, early=True) for task in tasks] if visit.task.early else tasks

    async def _ask(self, wave: Wave, growth: Growth) -> bool:
        """Put the first open question to the provider, unless pages yet to come could make it needless."""
        if self.asker is None:
            return False
        questions = [
            (question, targets)
            for question in growth.questions
            if question.step in self.own_steps
            and (targets := self.asker.open_targets(question.targets, growth.answers, wave))
        ]
        if not questions:
            return False
        settled = self.backlog.is_drained()
        if isinstance(self.asker.provider, ApiProvider):
            first, targets = questions[0]
            return (settled or first.is_firm) and await self.asker.ask(self.study.whole, targets, wave)
        # One pass over a large file serves all steps.
        targets = list({target.site: target for _, some in questions for target in some}.values())
        return settled and await self.asker.ask(self.study.whole, targets, wave)

    def _may_ask_again(self, growth: Growth) -> bool:
        """Whether the next run would have a question for the provider, or a search hit to try again."""
        is_open = any(growth.state(step).unanswered for step in self.criteria.steps)
        has_unread = any(inlinks.unread for inlinks in growth.inlinks)
        return has_unread or (self.asker is not None and (self.asker.provider.renews or is_open))

    def finish(self, wave: Wave) -> None:
        """The last plan has stored the sites and links."""

    def stopped(self, wave: Wave) -> None:
        """Bring the members' pages and links up to date, without judging anew."""
        walks, members = self._walks(wave), self.study.members()
        index, others = index_of(members), others_index(self.study.sites(renames=1))
        links: list[SiteLink] = []
        for site in members:
            walk = walks.of(site, index)
            walk.describe(site, goes_on=True)
            links += walk.tally.site_links(index, others)
        decided = decisions_of(self.study)
        excluded = {name for name, decision in decided.items() if not decision.include or decision.into}
        members = [site for site in members if site.site not in excluded]
        self.study.change_web(
            members, (), [link for link in links if link.source not in excluded], self.study.links()
        )

    def conclude(self) -> None:
        if self.asker and (failure := self.asker.failure()):
            for line in verdict_lines(self.study):
                say(line)
            raise UserError(f"{failure}. Run the same command again to go on: no answer is asked for twice")

    def summary(self) -> list[str]:
        return verdict_lines(self.study)

    def next_steps(self) -> list[str]:
        return [
            "topiccrawl map STUDY --out map",
            "topiccrawl export STUDY sites",
            "topiccrawl export STUDY near-misses",
            "topiccrawl why STUDY SITE",
        ]
