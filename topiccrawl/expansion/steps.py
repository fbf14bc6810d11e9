"""The steps that lead from the seeds to the members, taken once on what the walks have read so far."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count, islice

from topiccrawl.backlinks.answers import Answers, Evidence
from topiccrawl.backlinks.provider import Target
from topiccrawl.crawl.task import Task
from topiccrawl.expansion.back import Inlinks, LinkingSites
from topiccrawl.expansion.criteria import BACK, BACK_FORWARD, COLINK, FORWARD, FORWARD_BACK, Criteria
from topiccrawl.expansion.members import Members
from topiccrawl.expansion.report import StepState
from topiccrawl.expansion.rule import Rule
from topiccrawl.expansion.walks import Walks
from topiccrawl.rules.candidate import Candidate
from topiccrawl.rules.evaluation import EVALUATION, is_evaluator
from topiccrawl.sites.redirects import Trail
from topiccrawl.storage import Site
from topiccrawl.text.wording import counted
from topiccrawl.urls.sites import site_of


@dataclass
class BacklinkQuestion:
    """The sites whose backlinks a step needs."""

    step: str
    targets: list[Target]
    #: No page that is yet to be fetched can change the targets.
    is_firm: bool = False


@dataclass
class Backlinks:
    """What providers have answered. An answer counts from the stage that asks for it, even if it was stored before."""

    answers: Answers
    asked: set[str]
    #: Where the search hits among the answers lead.
    trails: Mapping[str, Trail]


class Steps:
    """Records the verdicts of each step in `members`."""

    def __init__(
        self, criteria: Criteria, rule: Rule, walks: Walks, backlinks: Backlinks, members: Members
    ) -> None:
        self._criteria = criteria
        self._rule = rule
        self._walks = walks
        self._backlinks = backlinks
        self.members = members
        self.questions: list[BacklinkQuestion] = []
        #: What providers and search hits say of each linking site.
        self.inlinks: list[Inlinks] = []

    async def take(self) -> None:
        steps, members, hops = self._criteria.steps, self.members, self._criteria.hops
        starts = list(members.admitted)
        forward_set = await self._forward(starts, 1, hops) if FORWARD in steps else []
        for hop in range(1, (hops or 0) + 1) if COLINK in steps else ():
            await self._follow_links(COLINK, hop, list(members.admitted))
        back_set = await self._back(BACK, 1, starts, starts) if BACK in steps else []
        last: list[str] = []
        if BACK_FORWARD in steps:
            last += await self._follow_links(BACK_FORWARD, 2, members.step_set(BACK, back_set))
        if FORWARD_BACK in steps:
            targets = members.step_set(FORWARD, forward_set)
            last += await self._back(FORWARD_BACK, 2, targets, list(members.admitted))
        if hops is None and FORWARD in steps:
            await self._forward(last, 3, hops)

    async def _forward(self, sources: list[str], layer: int, hops: int | None) -> list[str]:
        """Make the `hops`, or go on until nothing joins. Returns the sites that the first hop admits."""
        layers = [sources]
        for hop in islice(count(layer), hops):
            if not layers[-1]:
                break
            layers.append(await self._follow_links(FORWARD, hop, layers[-1]))
        return layers[1] if len(layers) > 1 else []

    async def _follow_links(self, step: str, layer: int, sources: list[str]) -> list[str]:
        """Judge the sites that the members `sources` link to, and return the admitted ones."""
        sources = [name for name in sources if name in self.members.admitted]
        return self.members.record(await self._rule.linked(step, layer, sources))

    async def _back(
        self, step: str, layer: int, targets: list[str], passed_over: Collection[str]
    ) -> list[str]:
        """Judge the sites that link to the members `targets`, and return those that pass, members or not."""
        members, backlinks = self.members, self._backlinks
        sites = [members.admitted[name] for name in targets]
        asked = [Target(name, site.subhosts) for site in sites for name in site.names]
        self.questions.append(BacklinkQuestion(step, asked, is_firm=step == BACK))
        linking = LinkingSites(members.index, sites, set(passed_over), self._site_at)
        linking.gather(backlinks.answers, backlinks.asked, backlinks.trails)
        for name in sorted(members.admitted.keys() - passed_over):
            linking.add_member(members.admitted[name], self._walks.tally(name))
        self.inlinks += linking.found.values()

        candidate_of = partial(self._candidate, step, layer, self.state(step).unanswered)
        candidates = await self._rule.linking(linking.found, targets, candidate_of)
        self._ask_for_evaluation(step, candidates)
        known = [one.site for one in candidates if one.site in members.admitted and not one.failed]
        return known + members.record([one for one in candidates if one.site not in members.admitted])

    def _site_at(self, url: str) -> Site:
        site = self._rule.site_at(url)
        return self.members.merged.get(site.site, site)

    def _candidate(self, step: str, layer: int, unanswered: int, inlinks: Inlinks) -> Candidate:
        candidate, criteria = inlinks.candidate(step, layer), self._criteria
        if unanswered:
            candidate.caveats.append(f"the provider has yet to answer for {counted(unanswered, 'site')}")
        if criteria.arguments.full_counts and candidate.site in self._backlinks.asked:
            answer = self._backlinks.answers.of(criteria.arguments.provider or "", candidate.site)
            if answer.complete:
                candidate.academic_gap = answer.gap
                candidate.academic_links = sum(
                    link.pages
                    for link in answer.links
                    if link.evidence != Evidence.HIT
                    and is_evaluator(site_of(link.url), criteria.arguments.evaluators, criteria.universities)
                )
        return candidate

    def _ask_for_evaluation(self, step: str, candidates: list[Candidate]) -> None:
        if self._criteria.arguments.full_counts:
            targets = [
                Target(candidate.site, self._criteria.takes_subhosts(candidate.site))
                for candidate in candidates
                if any(check.rule == EVALUATION for check in candidate.checks)
                and candidate.fails_only(EVALUATION)
            ]
            self.questions.append(BacklinkQuestion(step, targets))

    def state(self, step: str) -> StepState:
        """How far the step's questions are answered."""
        provider = self._criteria.arguments.provider or ""
        asked = {target.site for one in self.questions if one.step == step for target in one.targets}
        answers = [self._backlinks.answers.of(provider, site) for site in asked]
        gaps = Counter(answer.gap for answer in answers if answer.gap)
        return StepState(provider, len(asked), sum(not answer.complete for answer in answers), gaps)

    def entries(self) -> list[Task]:
        """Where providers' answers lead into the linking sites."""
        return [
            Task(task.url, self.members.index.owner(task.url) or inlinks.site, kind=task.kind)
            for inlinks in self.inlinks
            for task in (*inlinks.entries, *(Task(url, "") for url in sorted(inlinks.hits)))
        ]
