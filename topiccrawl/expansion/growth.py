"""The steps that grow seeds into a community, as a function of what the study holds."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from topiccrawl.backlinks.answers import Answers, Evidence
from topiccrawl.backlinks.provider import Target
from topiccrawl.crawl.task import Task, Wave
from topiccrawl.crawl.walk import Walks
from topiccrawl.expansion.back import Inlinks, LinkingSites
from topiccrawl.expansion.criteria import BACK, BACK_FORWARD, COLINK, FORWARD, FORWARD_BACK, Criteria
from topiccrawl.expansion.dossiers import Dossiers, StepMemo
from topiccrawl.expansion.looks import Errands, present_sites
from topiccrawl.expansion.members import Members
from topiccrawl.expansion.report import StepState
from topiccrawl.rules.candidate import Candidate
from topiccrawl.rules.evaluation import EVALUATION, is_judge
from topiccrawl.rules.strength import STRENGTH
from topiccrawl.sites.seed import parse_seed
from topiccrawl.sites.tally import Tally
from topiccrawl.study import Site, Study
from topiccrawl.study.study import index_of
from topiccrawl.text.wording import commonest, counted
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import front_page, site_of


@dataclass
class Question:
    """The sites whose backlinks a step needs."""

    step: str
    targets: list[Target]
    #: No page that is yet to be fetched can change the targets.
    is_firm: bool = False


@dataclass
class Judging:
    """What the steps are judged from."""

    study: Study
    wave: Wave
    criteria: Criteria
    walks: Walks
    #: Passes candidates through the pipelines, each of which adds its check.
    filter: Callable[[list[Candidate]], Awaitable[None]]
    #: Whether `max_pages` leaves room for more pages.
    goes_on: bool
    #: What earlier plans of this run have worked out, by step and layer.
    memos: dict[tuple[str, int], StepMemo]


class Growth:
    """Takes the steps in order, and records their verdicts in `members`."""

    def __init__(self, judging: Judging, members: Members) -> None:
        self._study = study = judging.study
        self._wave = wave = judging.wave
        self._criteria = criteria = judging.criteria
        self._walks = judging.walks
        self._filter = judging.filter
        self.members = members
        #: In the order in which they arise.
        self.questions: list[Question] = []
        #: What providers and search hits say of each linking site.
        self.inlinks: list[Inlinks] = []
        #: Linking hosts that are crawled to count their links, by name.
        self.measured: dict[str, Site] = {}
        self.errands = Errands(study, wave)
        #: Under `admit=evidence` it makes the candidates.
        self._dossiers = (
            Dossiers(members, criteria, self.errands, self.tally, self._judge, judging.goes_on, judging.memos)
            if criteria.weighs_evidence
            else None
        )

    @cached_property
    def answers(self) -> Answers:
        return Answers(self._study)

    def tally(self, member: str) -> Tally:
        return self._walks.of(self.members.admitted[member], self.members.index).tally

    async def run(self) -> None:
        steps, members = self._criteria.steps, self.members
        starts = list(members.admitted)
        forward_set = await self._forward(starts) if FORWARD in steps else []
        if COLINK in steps:
            for hop in range(1, self._criteria.arguments.hops + 1):
                await self._follow_links(COLINK, hop, list(members.admitted))
        back_set = await self._back(BACK, 1, starts, starts) if BACK in steps else []
        if BACK_FORWARD in steps:
            await self._follow_links(BACK_FORWARD, 2, members.step_set(BACK, back_set))
        if FORWARD_BACK in steps:
            await self._back(FORWARD_BACK, 2, members.step_set(FORWARD, forward_set), list(members.admitted))
        if self._dossiers:
            self._dossiers.describe_starts()

    async def _forward(self, starts: list[str]) -> list[str]:
        """Make every hop, and return the sites that the first admits."""
        layers = [starts]
        for hop in range(1, self._criteria.arguments.hops + 1):
            layers.append(await self._follow_links(FORWARD, hop, layers[-1]))
        return layers[1] if len(layers) > 1 else []

    async def _follow_links(self, step: str, layer: int, sources: list[str]) -> list[str]:
        """Judge the sites that the members `sources` link to, and return the admitted ones."""
        if self._dossiers:
            return self.members.record(await self._dossiers.candidates(step, layer, sources))
        tallies, index = [self.tally(name) for name in sources], self.members.index
        await self._judge(candidates := linked_sites(tallies, index, step, layer))
        if moved := self._moves(candidates):
            await self._judge(candidates := linked_sites(tallies, index, step, layer, moved))
        return self.members.record(candidates)

    def _moves(self, candidates: list[Candidate]) -> dict[str, Site]:
        """The new sites of the passing candidates that have moved, by their old names.

        A new member's own crawl fetches its front page, so the published rules need no look of their own.
        """

        def site_at(url: str) -> Site:
            seed = parse_seed(url)
            name, front = (seed.site, seed.front) if seed else (site_of(url), front_page(url))
            return Site(name, "rejected", url=front, subhosts=self._criteria.takes_subhosts(name))

        passed = sorted((one for one in candidates if not one.failed), key=Candidate.rank)
        sites = (
            Site(one.site, "rejected", url=one.url, subhosts=self._criteria.takes_subhosts(one.site))
            for one in passed[: self._criteria.arguments.max_sites]
        )
        return present_sites(self.errands.arrive(site, site_at, is_crawled=True)[0] for site in sites)

    async def _back(self, step: str, layer: int, targets: list[str], passed_over: list[str]) -> list[str]:
        """Judge the sites that link to the members `targets`, and return those that pass, members or not."""
        members = self.members
        sites = [members.admitted[name] for name in targets]
        asked = [Target(name, site.subhosts) for site in sites for name in (site.site, *site.aliases)]
        self.questions.append(Question(step, asked, is_firm=step == BACK))
        site_at = self._dossiers.site_at if self._dossiers else None
        linking = LinkingSites(members.index, sites, set(passed_over), site_at)
        linking.gather(self._study, self.answers, self._wave)
        for name in sorted(members.admitted.keys() - passed_over):
            linking.add_member(members.admitted[name], self.tally(name))
        self.inlinks += linking.found.values()

        judged = await self._judge_inlinks(step, layer, linking.found.values(), targets)
        if not self._dossiers and (hosts := self._worth_measuring(linking.found, judged)):
            self._measure(hosts, set(targets))
            judged |= await self._judge_inlinks(step, layer, hosts, targets)
        candidates = [judged[name] for name in sorted(judged)]
        self._ask_for_evaluation(step, candidates)
        known = [one.site for one in candidates if one.site in members.admitted and not one.failed]
        return known + members.record([one for one in candidates if one.site not in members.admitted])

    async def _judge_inlinks(
        self, step: str, layer: int, found: Iterable[Inlinks], targets: list[str]
    ) -> dict[str, Candidate]:
        unanswered = self.state(step).unanswered
        candidates = [inlinks.candidate(step, layer) for inlinks in found]
        for candidate in candidates:
            if unanswered:
                candidate.caveats.append(f"the provider has yet to answer for {counted(unanswered, 'site')}")
            if self._criteria.arguments.full_counts:
                self._count_academic_links(candidate)
        if self._dossiers:
            candidates = await self._dossiers.candidates(step, layer, targets, candidates)
        else:
            await self._judge(candidates)
        return {candidate.site: candidate for candidate in candidates}

    async def _judge(self, candidates: list[Candidate]) -> None:
        await self._filter(candidates)
        self.members.check_exclusions(candidates)

    def _worth_measuring(
        self, found: Mapping[str, Inlinks], judged: Mapping[str, Candidate]
    ) -> list[Inlinks]:
        """The hosts that only lack a count of their links: first those that link to most of the set."""
        hosts = [
            inlinks
            for name, inlinks in found.items()
            if name not in self.members.admitted
            and (failed := judged[name].failed)
            and judged[name].fails_only(STRENGTH)
            and inlinks.may_have(failed.needed)
        ]
        hosts.sort(key=lambda inlinks: (-len(inlinks.uncounted), inlinks.site))
        return hosts[: self._criteria.arguments.max_measured]

    def _measure(self, hosts: list[Inlinks], targets: set[str]) -> None:
        sites = {host.site: Site(host.site, "rejected", url=host.url) for host in hosts}
        self.measured |= sites
        index = index_of([*self.members.admitted.values(), *sites.values()])
        for host in hosts:
            host.add_tally(self._walks.of(sites[host.site], index).tally, index, targets)

    def _count_academic_links(self, candidate: Candidate) -> None:
        criteria = self._criteria
        answer = self.answers.of(criteria.arguments.provider or "", candidate.site)
        if answer.complete:
            candidate.academic_gap = answer.gap
            candidate.academic_links = sum(
                link.pages
                for link in answer.links
                if link.evidence != Evidence.HIT
                and is_judge(site_of(link.url), criteria.arguments.evaluators, criteria.universities)
            )

    def _ask_for_evaluation(self, step: str, candidates: list[Candidate]) -> None:
        if self._criteria.arguments.full_counts:
            targets = [
                Target(candidate.site, self._criteria.takes_subhosts(candidate.site))
                for candidate in candidates
                if any(check.rule == EVALUATION for check in candidate.checks)
                and candidate.fails_only(EVALUATION)
            ]
            self.questions.append(Question(step, targets))

    def state(self, step: str) -> StepState:
        """How far the step's questions are answered."""
        provider = self._criteria.arguments.provider or ""
        asked = {target.site for one in self.questions if one.step == step for target in one.targets}
        answers = [self.answers.of(provider, site) for site in asked]
        gaps = Counter(answer.gap for answer in answers if answer.gap)
        return StepState(provider, len(asked), sum(not answer.complete for answer in answers), gaps)

    def entries(self) -> list[Task]:
        """Where providers' answers lead into a site that is crawled, as a member or to be measured."""
        tasks = []
        for inlinks in self.inlinks:
            for task in (*inlinks.entries, *(Task(url, "") for url in sorted(inlinks.hits))):
                owner = self.members.index.owner(task.url, site_of(task.url))
                if owner or inlinks.site in self.measured:
                    tasks.append(Task(task.url, owner or inlinks.site, kind=task.kind))
        return tasks


def linked_sites(
    tallies: Iterable[Tally], index: SiteIndex, step: str, layer: int, moved: Mapping[str, Site] | None = None
) -> list[Candidate]:
    """The candidates of a forward step, by name: the sites other than members that the `tallies` link to."""
    new_names, aliases = SiteIndex(), defaultdict(list)
    strengths: dict[str, dict[str, int]] = defaultdict(dict)
    fronts: dict[str, Counter[str]] = defaultdict(Counter)
    for old, new in (moved or {}).items():
        new_names.add(new.site)
        new_names.add(old, member=new.site)
        aliases[new.site].append(old)
        fronts[new.site][new.url] += 1
    for tally in tallies:
        for site, strength in tally.strengths(index, new_names).items():
            if site in aliases:
                strengths[site][tally.site] = strength
            elif site in tally.targets and not index.host_owner(site):
                strengths[site][tally.site] = strength
                target = tally.targets[site]
                if not index.folder_owners(site):
                    fronts[site][target.front] += target.front_links
                    continue
                for link in tally.outlinks(site):
                    if not index.owner(link.url, site):
                        fronts[site][front_page(link.url)] += len(link.sources)
    return [
        Candidate(
            site,
            step,
            layer,
            commonest(seen),
            strengths[site] or {site: 0},
            aliases=aliases.get(site, []),
        )
        for site, seen in sorted(fronts.items())
    ]
