"""The crawl of the member sites. It fetches what its stages lack, and stores what they have concluded."""

import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

import msgspec

from topiccrawl import __version__
from topiccrawl.backlinks.answers import Answers
from topiccrawl.backlinks.asker import Asker
from topiccrawl.backlinks.provider import ApiProvider
from topiccrawl.console import progress, say
from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.task import Kind, Task, Wave
from topiccrawl.crawl.walk import Itinerary
from topiccrawl.errors import UserError
from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.report import change_lines, store_earlier_members, verdict_lines
from topiccrawl.expansion.results import Results
from topiccrawl.expansion.stages import Stages
from topiccrawl.expansion.steps import BacklinkQuestion
from topiccrawl.expansion.walks import Walks, all_retries, stays_in_site
from topiccrawl.rules.candidate import Candidate
from topiccrawl.sites.corpus import corpus_lines
from topiccrawl.sites.decisions import Decisions, sites_revision
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.sites.tally import hosts_by_member
from topiccrawl.storage import Page
from topiccrawl.storage.rows import digest
from topiccrawl.storage.stored_study import index_of
from topiccrawl.text.wording import duration
from topiccrawl.urls.addresses import page_key

_SECONDS_BETWEEN_LOOKS_AT_DECISIONS = 0.5
_SECONDS_WORTH_TELLING = 5


class MemberCrawl(Crawl):
    """Verdicts are a function of the arguments, the decisions and the web, so a new threshold needs no download."""

    criteria: Criteria
    #: What the study keeps of the criteria beside the arguments.
    kept: dict[str, Any]
    #: The provider of this run, if it has one, and the steps for which it is asked.
    asker: Asker | None
    own_steps: tuple[str, ...]
    #: Whether only the product's own filters judge. A user's may have changed since the last run.
    has_known_filters: bool

    _wave: Wave
    _stages: Stages | None = None
    #: The revision of the decisions that the stages began with, and of those that they have now.
    _decided_at_start = _decided = ""
    #: The walks that this process fetches for, and the wave that it has planned itself.
    _walks: Walks | None = None
    _planned = 0
    _earlier_members: set[str] | None = None
    _excluded: Collection[str] = ()
    _excluded_as_of = (0.0, "")

    async def filter(self, candidates: list[Candidate]) -> None:
        """Add each filter's check to the candidates."""
        raise NotImplementedError

    def undrawn_pages(self) -> list[Page]:
        """Only the members whose rows show such pages are searched, so a run with nothing to do reads no page."""
        study = self.study
        if not (sites := [one for one in study.members() if one.undrawn or one.crawl_state == "script-only"]):
            return []
        hosts = chain.from_iterable(hosts_by_member(study.count_visits("site"), index_of(sites)).values())
        return [page for host in hosts for page in study.pages(host) if page.scripted]

    async def plan(self, wave: Wave) -> bool:
        self._note_wave(wave)
        state, goes_on = self.study.own("state"), bool(self.crew.budget.room)
        if wave.number == wave.first:
            store_earlier_members(self.study, self._earlier_members or ())
            # A retry that succeeds changes every later stage, so all failures are tried before the first stage.
            if goes_on and self._queue_retries(wave):
                return False
        settled = state.get("settled", {})
        is_same_code = self.has_known_filters or settled.get("first") == wave.first
        if settled and is_same_code and settled["basis"] == self._basis():
            return False
        state.delete("settled")
        while True:
            stages, lacking = await self._advance(goes_on)
            is_last = not (lacking and goes_on)
            if is_last or self._results.is_due(stages):
                await self._results.store(stages, goes_on)
                retries = all_retries(stages.walks.by_site.values(), stages.lookups)
                self.study.blobs("state").put("retries", msgspec.json.encode(retries))
            # A decision that was made meanwhile may have had its rows overwritten.
            if self._decided == sites_revision(self.study):
                break
        if not is_last:
            self._queue(stages, lacking)
        elif not self._may_ask_again(stages):
            state.put({"settled": {"basis": self._basis(), "first": wave.first}})
        return False

    def _note_wave(self, wave: Wave) -> None:
        self._wave = wave
        if self._earlier_members is None:
            self._results = Results(self.study, self.criteria)
            # These walks are apart from this worker's own stages, which may be behind the planner's.
            self._walks_for_others = Walks(self.study, wave)
            self._earlier_members = {site.site for site in self.study.members()}

    async def _advance(self, goes_on: bool) -> tuple[Stages, list[Task]]:
        """Decisions that come during a run count from the present stage on, so that they never hold the crawl up.

        The result must not depend on when they came, so at the end the stages are taken again from the first.
        """
        decided = sites_revision(self.study)
        stages = self._stages
        if stages is None or (stages.is_finished and decided != self._decided_at_start):
            decisions = Decisions(self.study)
            # Where no request is left to try them again, the failures of earlier runs stand.
            wave = self._wave if goes_on else Wave(self._wave.number, first=0)
            stages = Stages(self.study, wave, self.criteria, decisions, self.filter, self._ask)
            self._stages, self._decided_at_start, self._decided = stages, decided, decided
        elif decided != self._decided:
            self._decided = decided
            await stages.decide(Decisions(self.study))
        report, first = progress("Going through the stored pages of", noun="stages"), stages.number
        lacking = await stages.advance(lambda: report(stages.number) if stages.number > first + 1 else None)
        if lacking and not goes_on:
            stages.walks.lacking(past_gaps=True)
            await stages.judge()
        elif not stages.steps:  # The study shows its seeds from the start.
            await stages.judge()
        elif not lacking and decided != self._decided_at_start:
            return await self._advance(goes_on)
        return stages, lacking

    def _basis(self) -> str:
        """A digest of all that the stages rest on. Counts stand for the visits, as only a failure can change."""
        arguments = self.criteria.arguments.model_dump(mode="json", exclude={"seeds", "study"})
        given = (
            arguments,
            self.kept,
            stored_seeds(self.study),
            sites_revision(self.study),
            self.study.revision(["backlinks"]),
        )
        visits = sorted(self.study.count_visits("site", "skip").items())
        return digest(__version__, given, visits, self._wave.refusals_since, bool(self.asker))

    def _queue_retries(self, wave: Wave) -> bool:
        tasks = msgspec.json.decode(self.study.blobs("state").get("retries") or b"[]", type=list[Task])
        visits = self.study.get_pages([page_key(task.url) for task in tasks])
        decisions = Decisions(self.study)
        excluded = index_of(decisions.earlier_sites(decisions.excluded_sites).values())
        members = self.study.site_index()
        due = [
            task
            for task in tasks
            if (visit := visits.get(page_key(task.url)))
            and not wave.is_done(visit)
            and (members.owner(visit.url, visit.site) or not excluded.owner(visit.url, visit.site))
        ]
        # A seed may have been corrected since it failed, to one without a scheme.
        bare = {page_key(seed.front) for seed in stored_seeds(self.study) if seed.bare}
        self.backlog.add(
            replace(task, kind=Kind.BARE) if page_key(task.url) in bare else task for task in due
        )
        return bool(due)

    def _queue(self, stages: Stages, lacking: list[Task]) -> None:
        self.backlog.add(lacking)
        self._walks, self._planned = stages.walks, self._wave.number
        if not self.crew.alone:
            self.study.blobs("state").put("walks", msgspec.json.encode(stages.walks.under_way()))
        if line := self._results.stage_line(stages):
            say(f"{line}, {left}." if (left := self._time_left()) else f"{line}.")

    def begin(self, wave: Wave) -> None:
        """A worker that has not planned the wave makes the planner's walks again."""
        self._note_wave(wave)
        if self._planned == wave.number or self.crew.alone:
            return
        self._walks = self._walks_for_others
        stored = self.study.blobs("state").get("walks") or b"[]"
        for itinerary in msgspec.json.decode(stored, type=list[Itinerary]):
            self._walks.follow(itinerary)

    def next_batch(self, group: str) -> Iterable[Task]:
        if not (self._walks and (walk := self._walks.by_site.get(group))):
            return ()
        self.writer.flush()
        return filter(self.still_wants, walk.advance())

    def still_wants(self, task: Task) -> bool:
        """An exclude takes effect at once."""
        looked_at, revision = self._excluded_as_of
        if time.monotonic() - looked_at > _SECONDS_BETWEEN_LOOKS_AT_DECISIONS:
            self._excluded_as_of = time.monotonic(), sites_revision(self.study)
            if revision != self._excluded_as_of[1]:
                self._excluded = set(Decisions(self.study).excluded_sites)
        return task.group not in self._excluded

    def may_redirect(self, task: Task, url: str) -> bool:
        return stays_in_site(self._walks, task, url)

    async def _ask(self, questions: list[BacklinkQuestion], is_settled: bool) -> None:
        if not (self.asker and self.crew.budget.room):
            return
        # A paid provider is asked for one step at a time. Any other gets all targets at once, to read its file once.
        is_paid = isinstance(self.asker.provider, ApiProvider)
        asked = [
            one
            for one in questions
            if one.step in self.own_steps and (is_settled or (is_paid and one.is_firm))
        ]
        targets = {
            target.site: target
            for one in asked
            if one is questions[0] or not is_paid
            for target in one.targets
        }
        while self.asker.open_targets(targets.values(), Answers(self.study), self._wave):
            if not await self.asker.ask(self.study.whole, list(targets.values()), self._wave):
                break

    def _may_ask_again(self, stages: Stages) -> bool:
        """Whether the next run would have a question for the provider."""
        assert stages.steps
        is_open = any(stages.steps.state(step).unanswered for step in self.criteria.steps)
        return self.asker is not None and (self.asker.provider.renews or is_open)

    def finish(self, wave: Wave) -> None:
        """The last plan has stored the sites and links."""

    def stopped(self, wave: Wave) -> None:
        if self._stages:
            self._results.store_counts(self._stages)

    def conclude(self) -> None:
        if self.asker and (failure := self.asker.failure()):
            for line in verdict_lines(self.study):
                say(line)
            raise UserError(f"{failure}. Run the same command again to go on: no answer is asked for twice")

    def progress(self) -> str:
        stage = f"stage {self._stages.number + 1}" if self._stages else ""
        return ", ".join(filter(None, [stage, self._time_left()]))

    def pages_left(self) -> float:
        remainders = self._stages.remainders() if self._stages and self._stages.steps else []
        return min(self.crew.budget.pages, sum(likely.pages for likely, _ in remainders))

    def _time_left(self) -> str:
        """The time that the sites known so far will take."""
        if not (self._stages and self._stages.steps):
            return ""
        remainders = self._stages.remainders()
        likely, most = (self.paces.seconds_for(one[bound] for one in remainders) for bound in (0, 1))
        if likely < _SECONDS_WORTH_TELLING:
            return ""
        at_most = f" ({duration(most)} at most)" if most > 1.5 * likely else ""
        return f"about {duration(likely)} left for the sites so far{at_most}"

    def summary(self) -> list[str]:
        study, earlier = self.study, self._earlier_members or set()
        return [*corpus_lines(study), *verdict_lines(study), *change_lines(study, earlier)]

    def next_steps(self) -> list[str]:
        return [
            "topiccrawl map STUDY --out map",
            "topiccrawl export STUDY sites",
            "topiccrawl export STUDY near-misses",
            "topiccrawl why STUDY SITE",
        ]
