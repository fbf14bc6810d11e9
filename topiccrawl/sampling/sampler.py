"""Growing all samples side by side, in rounds, within one budget.

What a round picks depends only on what the earlier rounds found. So a process that starts afresh goes through the
rounds that the study already answers, and arrives at the very same samples.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from topiccrawl.crawl.task import Budget, Task
from topiccrawl.sampling.sample import Lead, Sample, draw_leads
from topiccrawl.sampling.stored import SampleLog
from topiccrawl.storage import Link, Page, Skip, StoredStudy
from topiccrawl.urls.addresses import host_of, page_key
from topiccrawl.urls.sites import site_of

#: Pages that other samples have paid for are free, until a sample is this many times its share.
MAX_OVERLAP = 10
# This bounds the memory, and a crawl that is stopped loses little of its last round.
_PAGES_IN_A_ROUND = 10_000
_PAGES_IN_A_READ = 200


@dataclass(frozen=True)
class Limits:
    max_pages: int
    pages_per_sample: int | None
    pages_per_site: int | None
    last_level: int | None
    max_redirects: int
    #: Whether links to a site are followed.
    in_scope: Callable[[str], bool]


class _Outcome(NamedTuple):
    is_page: bool
    redirect: Link | None


class _Pick(NamedTuple):
    sample: Sample
    key: str
    lead: Lead


class Sampler:
    def __init__(self, study: StoredStudy, samples: list[Sample], limits: Limits, log: SampleLog) -> None:
        #: Sampled pages by site.
        self.site_pages: Counter[str] = Counter()
        self._study = study
        self._limits = limits
        self._log = log
        self._budget = Budget.of(limits.max_pages)
        self._growing = samples
        self._even_share = limits.max_pages // len(samples) + 1
        self._outcomes: dict[str, _Outcome] = {}
        self._picks: list[_Pick] = []
        #: The picks of this round that no sample has tried before, and how many of them each site has.
        self._awaited: dict[str, _Pick] = {}
        self._awaited_sites: Counter[str] = Counter()

    def advance(self, is_done: Callable[[Page], bool]) -> list[Task]:
        """Go as far as the study's visits allow, and return what must be fetched to go on."""
        while self._picks or self._open_round():
            if tasks := self._read_awaited(is_done):
                return tasks
            self._close_round()
        return []

    def _open_round(self) -> bool:
        """Pick for each sample that has room. False when none has."""
        while not self._picks:
            hungry = [(sample, share) for sample, share in self._shares() if sample.paid < share]
            if not hungry or not self._budget.room:
                return False
            for sample, _ in hungry:
                sample.descend_if_done()
            # The samples go level by level together. One that ran ahead would pay for the others' deeper pages.
            level = min(sample.level for sample, _ in hungry)
            due = [(sample, share) for sample, share in hungry if sample.level == level]
            self._draw(due)
            for sample, share in due:
                self._pick(sample, share, most=1 + _PAGES_IN_A_ROUND // len(due))
        self._log.add_round((pick.sample.name, pick.sample.level, pick.key) for pick in self._picks)
        return True

    def _shares(self) -> list[tuple[Sample, int]]:
        """How many pages each growing sample may pay for. What the others have left over is shared out too."""
        self._growing = [
            sample
            for sample in self._growing
            if sample.can_go_on(self._limits.last_level) and sample.size < self._largest_size(sample)
        ]
        pages = self._budget.pages + sum(sample.paid for sample in self._growing)
        each, odd = divmod(pages, len(self._growing) or 1)
        return [(sample, each + (place < odd)) for place, sample in enumerate(self._growing)]

    def _largest_size(self, sample: Sample) -> int:
        return self._limits.pages_per_sample or MAX_OVERLAP * max(self._even_share, sample.paid)

    def _pick(self, sample: Sample, share: int, most: int) -> None:
        """Take leads of one level, as many as are sure to fit if every one gives a page."""
        to_pay = min(most, share - sample.paid, self._budget.room - len(self._awaited))
        to_take = self._largest_size(sample) - sample.size
        held_back: list[Lead] = []
        while to_pay and to_take:
            if sample.needs_draw and not held_back:
                self._draw([(sample, share)])
            if not sample.leads:
                break
            lead = sample.leads.popleft()
            key = sys.intern(page_key(lead.url))
            if key in sample.tried:
                continue
            if key not in self._outcomes and key not in self._awaited:
                if not self._reserve_on_site(lead, held_back):
                    continue
                self._awaited[key] = _Pick(sample, key, lead)
                to_pay -= 1
            sample.tried.add(key)
            self._picks.append(_Pick(sample, key, lead))
            to_take -= 1
        sample.leads.extendleft(reversed(held_back))

    def _draw(self, shares: list[tuple[Sample, int]]) -> None:
        wanted = {one: min(share - one.paid, self._largest_size(one) - one.size) for one, share in shares}
        draw_leads(wanted, self._links_of, self._admits)

    def _admits(self, site: str) -> bool:
        return self._limits.in_scope(site) and self.site_pages.get(site, 0) != self._limits.pages_per_site

    def _reserve_on_site(self, lead: Lead, held_back: list[Lead]) -> bool:
        """Whether the lead fits its site's cap. One that fits only if another fails is held back."""
        if self._limits.pages_per_site is None:
            return True
        site = site_of(lead.url)
        room = self._limits.pages_per_site - self.site_pages[site]
        if room > self._awaited_sites[site]:
            self._awaited_sites[site] += 1
            return True
        if room > 0:
            held_back.append(lead)
        return False

    def _links_of(self, keys: list[str]) -> Iterator[list[Link]]:
        for some in _in_reads(keys):
            pages = self._study.get_pages(some, links=True)
            yield from (pages[key].links for key in some)

    def _read_awaited(self, is_done: Callable[[Page], bool]) -> list[Task]:
        """Charge the awaited picks that are done, and return the others."""
        for some in _in_reads(list(self._awaited)):
            visits = [visit for visit in self._study.get_pages(some).values() if is_done(visit)]
            moved = [visit.key for visit in visits if visit.skip == Skip.REDIRECT]
            redirects = self._study.get_pages(moved, links=True)
            for visit in visits:
                sample, key, _ = self._awaited.pop(visit.key)
                target = redirects[key].links[0] if key in redirects else None
                self._outcomes[key] = _Outcome(not visit.skip, target)
                self._budget.charge(visit.skip)
                if not visit.skip:
                    sample.paid += 1
                    self.site_pages[visit.site] += 1
        return [
            Task(lead.url, host_of(lead.url), sample.level, lead.kind)
            for sample, _, lead in self._awaited.values()
        ]

    def _close_round(self) -> None:
        for sample, key, lead in self._picks:
            is_page, target = self._outcomes[key]
            if is_page:
                sample.add_page(key)
            elif target and self._may_follow(target, sample, lead):
                # A redirect does not count as a click, so its target stays on the same level.
                sample.leads.appendleft(Lead(target.url, redirects=lead.redirects + 1))
        self._picks = []
        self._awaited_sites.clear()

    def _may_follow(self, target: Link, sample: Sample, lead: Lead) -> bool:
        in_scope = not sample.level or self._limits.in_scope(target.site)
        return in_scope and lead.redirects < self._limits.max_redirects


def _in_reads(keys: list[str]) -> Iterator[list[str]]:
    return (keys[start : start + _PAGES_IN_A_READ] for start in range(0, len(keys), _PAGES_IN_A_READ))
