"""`admit=evidence`: the likeliest candidates are read, and the judge compares all that have been read."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from topiccrawl.crawl.task import Kind, Task
from topiccrawl.expansion.accounts import own_accounts
from topiccrawl.expansion.back import Inlinks
from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.grounds import Grounds
from topiccrawl.expansion.identities import Identities
from topiccrawl.expansion.judging import Judging
from topiccrawl.expansion.members import Members
from topiccrawl.expansion.portraits import Portraits
from topiccrawl.expansion.rule import Filter, Rule
from topiccrawl.expansion.walks import Walks
from topiccrawl.rules import evidence
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.rules.dossier import FIRST_PAGES, Dossier, Mention, Yardstick
from topiccrawl.rules.kinds import kind_of_address
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.text.wording import commonest
from topiccrawl.urls.filters import is_file
from topiccrawl.urls.sites import site_host, site_of
from topiccrawl.urls.skips import Skip
from topiccrawl.urls.universities import is_academic

#: The study stores this name with its members, to tell them from those that version 0.2's points chose.
JUDGE = "learned"
#: A stage reads a share of what is left of `max_looks`, so that later stages have some: a small share while the
#: members have more pages to show, and then a larger one. It never stops short of the least number.
_SHARE_WHILE_DEEPENING, _LATER_SHARE, _LEAST_LOOKS = 0.1, 0.4, 50
#: This share of `max_looks` is kept back while back steps are still to come.
_SHARE_OF_BACK_STEPS = 1 / 3
# A replay knows a dead host only as missing, and must give the reason that the recorded crawl gave.
_NO_ANSWER = (Skip.UNREACHABLE, Skip.ROBOTS_DOWN, Skip.TIMEOUT, Skip.SERVER_ERROR, Skip.NOT_ARCHIVED)


class ByEvidence(Rule):
    ends_early = True
    first_stage = FIRST_PAGES
    largest_while_growing = 30

    def __init__(self, study: StoredStudy, criteria: Criteria, walks: Walks, pipelines: Filter) -> None:
        super().__init__(study, criteria, walks, pipelines)
        self._topic = criteria.arguments.topic or ""
        self._identities = Identities(criteria, walks)
        self._portraits = Portraits(study, self._topic, criteria.arguments.encoder)
        #: The candidates that have had their turn to be read, whatever came of it.
        self._looked_at: set[str] = set()
        self._entries: list[Task] = []
        self._judging = Judging({}, (), (), {}, {}, site_of, "", None)
        self._linkers: dict[str, Candidate] = {}
        self._obstacles: dict[str, tuple[str, str] | None] = {}

    def share(self, kept: dict[Hashable, Any]) -> None:
        self._portraits.shared = kept

    def site_at(self, url: str) -> Site:
        return self._identities.site_at(url)

    def stands_alone(self, site: str) -> bool:
        """A person's folder or a lab's host is a site even where its department is one."""
        return "/" in site or is_academic(site_host(site), self._criteria.universities)

    def has_chapters(self, site: Site) -> bool:
        arguments = self._criteria.arguments
        grows = arguments.hops != 0 and arguments.unit != "domain"
        return grows and site.subhosts and not self.stands_alone(site.site)

    # Judging the sites that have been read

    def start(self, members: Members, earlier: Members) -> None:
        super().start(members, earlier)
        identities, walks, readings = self._identities, self._walks.by_site, self._portraits.readings
        self._starts, self._read_before = dict(members.admitted), frozenset(self._looked_at)
        #: For each member whose links bring up candidates, the step and the layer of those.
        self._sources: dict[str, tuple[str, int]] = {}
        linkers, self._linkers = self._linkers, {}
        self._judged: dict[str, Candidate] = {}
        read = {name: walks[name] for name in (*self._starts, *sorted(self._looked_at)) if name in walks}
        read |= {
            name: self._walks.of_stored(site) for name, site in members.excluded.items() if name not in read
        }
        self._portraits.update(read)
        identities.find_moves(sorted(self._looked_at), members)
        # The votes are those of the last judging's members, so the stages end only when two judgings agree.
        voters = [name for name in {**earlier.admitted, **self._starts} if name not in members.excluded]
        identities.find_chapters(voters, readings)
        members.chapters = identities.chapters
        self._mentions = identities.mentions_by(voters)
        for name, mentions in self._mentions.items():
            if aliases := [alias for mention in mentions for alias in mention.aliases]:
                members.add_aliases(members.index.owner(f"http://{name}/"), aliases)
        gone = identities.moved.keys() | identities.sections.keys()
        self._judging = Judging(
            {name: readings[name] for name in read if name in readings and name not in gone},
            examples=self._starts,
            excluded=members.excluded,
            mentions=self._mentions,
            linkers={name: linker.sources for name, linker in linkers.items()},
            site_of=partial(identities.name_at, members),
            topic=self._topic,
            earlier=self._judging,
        )
        examples = [
            Dossier(name, portrait=readings[name].portrait) for name in self._starts if name in readings
        ]
        self._yardstick = Yardstick(examples, self._topic)

    async def linked(self, step: str, layer: int, sources: Sequence[str]) -> list[Candidate]:
        """Only the sites that have been read can join, so the others wait for `complete`."""
        self._sources = dict.fromkeys(sources, (step, layer)) | self._sources
        linked = self._identities.mentions_by(sources)
        candidates = []
        for name in sorted(linked.keys() & self._judging.probability.keys() - self._judged.keys()):
            if self._identities.is_outside(self._members, name, linked[name][0].front):
                # All members' links count, and not only those of the step's own.
                mentions = {
                    (one.member, one.url): one for one in (*self._mentions.get(name, ()), *linked[name])
                }
                candidates.append(self._candidate(Dossier(name, list(mentions.values())), step, layer))
        self._judged |= {one.site: one for one in await self._check(candidates)}
        return candidates

    async def linking(
        self,
        found: Mapping[str, Inlinks],
        targets: Sequence[str],
        candidate_of: Callable[[Inlinks], Candidate],
    ) -> list[Candidate]:
        linkers: dict[str, Candidate] = {}
        for name, inlinks in sorted(found.items()):
            linker = candidate_of(inlinks)
            if new := self._identities.moved.get(name):
                linker = replace(linker, site=new.site, url=new.url, aliases=[name])
            linker.aliases += self.site_at(linker.url).aliases
            linkers.setdefault(linker.site, linker)
        self._linkers = linkers | self._linkers
        candidates = [
            self._weighed(linker, Dossier(name, self._mentions.get(name, []), _links_to(linker)))
            for name, linker in linkers.items()
            if name in self._judging.probability
        ]
        self._judged = {one.site: one for one in await self._check(candidates)} | self._judged
        return candidates

    def _candidate(self, dossier: Dossier, step: str, layer: int) -> Candidate:
        """The candidate for a site that members link to."""
        name, fronts = dossier.site, Counter[str]()
        for mention in dossier.mentions:
            fronts[mention.front] += mention.pages
        walk = self._walks.by_site.get(name)
        front = walk.itinerary.borders.url if walk else commonest(fronts)
        sources = dict(sorted((mention.member, mention.pages) for mention in dossier.mentions))
        aliases = sorted({alias for mention in dossier.mentions for alias in mention.aliases} - {name})
        return self._weighed(Candidate(name, step, layer, front, sources, aliases=aliases), dossier)

    def _weighed(self, candidate: Candidate, dossier: Dossier) -> Candidate:
        """The candidate with all that the pipelines need, and with any obstacle as its first check."""
        name = candidate.site
        if name in self._judging.probability:
            dossier.portrait = self._portraits.readings[name].portrait
            dossier.probability = self._judging.probability[name]
            if name in self._judging.foreign:
                dossier.silence = f"in a language that no example has ({dossier.portrait.language})"
            elif name in self._judging.terse:
                dossier.silence = "its first pages have few different words"
        of_kind = self._kind_obstacle(name)
        obstacle = Check(evidence.KIND, False, of_kind[1]) if of_kind else evidence.link_obstacle(dossier)
        candidate.dossier, candidate.yardstick = dossier, self._yardstick
        candidate.checks = [obstacle] if obstacle else []
        return candidate

    def _kind_obstacle(self, name: str) -> tuple[str, str] | None:
        if name not in self._obstacles:
            self._obstacles[name] = evidence.kind_obstacle(name, self._starts, self._criteria.universities)
        return self._obstacles[name]

    # The sites that have not been read

    def to_deepen(self, is_open: Callable[[str], bool]) -> Mapping[str, Site]:
        return {name: site for name, site in self._members.admitted.items() if is_open(name)}

    def to_read(self, is_deepening: bool, more_steps_follow: bool) -> Mapping[str, Site]:
        most = math.ceil(self._criteria.arguments.max_looks * (1 - _SHARE_OF_BACK_STEPS * more_steps_follow))
        if (left := most - len(self._looked_at)) <= 0:
            return {}
        share = _SHARE_WHILE_DEEPENING if is_deepening else _LATER_SHARE
        unread = self._unread(lambda name: name not in self._looked_at and not self._kind_obstacle(name))
        unread.sort(key=lambda dossier: -dossier.probability)
        wanted = filter(self._may_be_read, map(self._unread_candidate, unread))
        chosen = list(islice(wanted, min(left, max(int(share * left), _LEAST_LOOKS))))
        self._looked_at.update(one.site for one in chosen)
        self._entries = [
            Task(url, one.site) for one in chosen if one.dossier and (url := _most_linked(one.dossier))
        ]
        return {one.site: self._identities.site(one.site, one.url, one.aliases) for one in chosen}

    def _unread(self, is_wanted: Callable[[str], bool]) -> list[Dossier]:
        """The candidates that the steps have passed over, by name, with their probability by links alone."""
        members, identities = self._members, self._identities
        identities.find_chapters(members.admitted, self._portraits.readings)
        members.chapters = identities.chapters
        linked = identities.mentions_by(members.admitted)
        dossiers = []
        for name in sorted(filter(is_wanted, (linked.keys() | self._linkers.keys()) - self._judged.keys())):
            mentions, linker = linked.get(name, []), self._linkers.get(name)
            is_reached = linker or any(one.member in self._sources for one in mentions)
            if is_reached and identities.is_outside(
                members, name, linker.url if linker else mentions[0].front
            ):
                dossiers.append(Dossier(name, mentions, _links_to(linker) if linker else {}))
        self._judging.rate_by_links(dossiers)
        return dossiers

    def _unread_candidate(self, dossier: Dossier) -> Candidate:
        """The candidate for a site that was not read. It is listed under the first step that reached it."""
        steps = [self._sources[one.member] for one in dossier.mentions if one.member in self._sources]
        if steps:
            return self._candidate(dossier, *min(steps, key=lambda step: step[1]))
        return self._weighed(self._linkers[dossier.site], dossier)

    def _may_be_read(self, candidate: Candidate) -> bool:
        """No request is spent on a site that an obstacle, a decision or the user's own lists keep out."""
        self._members.check_exclusions([candidate])
        criteria = self._criteria
        return not (
            candidate.failed
            or criteria.blocklist.entry_for(candidate.site)
            or candidate.url in criteria.ignored
        )

    def entries(self) -> Iterable[Task]:
        walks, sections = self._walks.by_site, self._identities.sections
        return [
            *self._entries,
            *(
                Task(walks[host].itinerary.borders.url, name, kind=Kind.ENTRY)
                for host, name in sections.items()
            ),
        ]

    # The study's tables

    async def complete(self) -> dict[str, object]:
        members, judging, arguments = self._members, self._judging, self._criteria.arguments
        unread = self._unread(lambda name: name not in judging.probability)
        for dossier in unread:
            dossier.unread = self._why_unread(dossier.site)
        members.check_exclusions(candidates := list(map(self._unread_candidate, unread)))
        await self._pipelines(candidates)
        members.reject(candidates)
        grounds = Grounds(judging)
        by_name = {one.site: one for one in candidates} | self._judged
        for name, site in (members.excluded | members.rejected | members.admitted).items():
            self._describe(site, by_name.get(name), grounds)
        judging.store(self._study, [*self._starts, *members.excluded])
        waiting = sum(self._is_waiting(one.site) for one in candidates if one.fails_only(evidence.NOT_READ))
        return {
            "judge": JUDGE,
            "encoder": arguments.encoder,
            "min_probability": arguments.min_probability,
            "read": len(self._looked_at),
            "waiting": waiting,
            "is_cut_short": len(self._looked_at) >= arguments.max_looks and waiting > 0,
            "foreign": sum(name in members.rejected for name in judging.foreign),
        }

    def _is_waiting(self, name: str) -> bool:
        """Whether the last judging came before the site's reading."""
        return name not in self._read_before or not ((tally := self._walks.tally(name)).pages or tally.skips)

    def _why_unread(self, name: str) -> str:
        if self._is_waiting(name):
            is_spent = (
                len(self._looked_at) >= self._criteria.arguments.max_looks and name not in self._looked_at
            )
            return (
                "the limit on candidates was reached before its turn" if is_spent else "it waits to be read"
            )
        tally = self._walks.tally(name)
        if tally.pages:
            return "its scripts could not be run" if tally.state == "script-only" else "it shows no text"
        skip = commonest(tally.skips)
        return "it did not answer" if skip in _NO_ANSWER else f"it gave no page ({skip})"

    def _describe(self, site: Site, candidate: Candidate | None, grounds: Grounds) -> None:
        name = site.site
        obstacle = None if name in self._starts else self._kind_obstacle(name)
        site.kind = obstacle[0] if obstacle else kind_of_address(name, self._criteria.universities)
        if site.is_member:
            site.accounts = own_accounts(self._walks.tally(name))
        if candidate and (dossier := candidate.dossier):
            site.evidence |= {"anchors": dossier.anchors(), "grounds": grounds.lines(dossier)}
            if candidate.signs:
                site.evidence["signs"] = list(candidate.signs)
            # The judge could say little of such a site, so it is for the user to look at.
            if dossier.silence or not (dossier.portrait or self._is_waiting(name)):
                site.evidence["unjudged"] = True
        if name in self._judging.probability:
            portrait = self._portraits.readings[name].portrait
            site.title, site.evidence["snippet"] = portrait.title, portrait.snippet
            site.kind, site.topic_score = site.kind or portrait.kind, self._judging.topic_score(name)
            if portrait.is_list and name in self._starts:
                site.evidence["grounds"] = ["only a list of links, so a source of candidates and no example"]


def _links_to(linker: Candidate) -> dict[str, int]:
    """A provider that names a linking host has seen at least one page."""
    return {member: max(pages, 1) for member, pages in linker.sources.items()}


def _most_linked(dossier: Dossier) -> str:
    """The inner page that members link to most, unless they link to the front page. It shows why they link."""
    voters: list[Mention] = [one for one in dossier.mentions if one.vote]
    best = max(voters, key=lambda one: (one.is_front, one.pages), default=None)
    return best.url if best and not best.is_front and not is_file(best.url) else ""
