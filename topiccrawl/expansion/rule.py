"""What the two admission rules have to do, so that the stages and the steps need not know which one is in force."""

import sys
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from topiccrawl.crawl.task import Task
from topiccrawl.expansion.back import Inlinks
from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.members import Members
from topiccrawl.expansion.walks import Walks
from topiccrawl.rules.candidate import Candidate
from topiccrawl.storage import Site, StoredStudy

#: Passes candidates through the pipelines, each of which adds its check.
Filter = Callable[[list[Candidate]], Awaitable[None]]


class Rule:
    """One object serves all stages of a run. Each judging begins with `start`, and then takes the steps."""

    #: Whether a site's walk ends when its pages bring nothing new.
    ends_early = False
    #: The pages that the first stage gives a site. A count of links says little of fewer.
    first_stage = 30
    #: Stages double, but while sites still join, none gives a site more pages than this.
    largest_while_growing = sys.maxsize

    def __init__(self, study: StoredStudy, criteria: Criteria, walks: Walks, pipelines: Filter) -> None:
        self._study = study
        self._criteria = criteria
        self._walks = walks
        self._pipelines = pipelines

    def share(self, kept: dict[Hashable, Any]) -> None:
        """Keep in `kept` what would be slow to work out again for another run over the same pages and topic."""

    def site_at(self, url: str) -> Site:
        """The site that holds a URL outside the members."""
        raise NotImplementedError

    def stands_alone(self, site: str) -> bool:
        """Whether a site is one of its own even where it lies within an admitted or excluded one."""
        return False

    def has_chapters(self, site: Site) -> bool:
        """Whether the subhosts that a member lists are candidates."""
        return False

    def start(self, members: Members, earlier: Members) -> None:
        """A judging begins. `members` has only the seeds and decisions so far, and `earlier` is the last result."""
        self._members = members

    async def linked(self, step: str, layer: int, sources: Sequence[str]) -> list[Candidate]:
        """The judged candidates that the members `sources` link to."""
        raise NotImplementedError

    async def linking(
        self,
        found: Mapping[str, Inlinks],
        targets: Sequence[str],
        candidate_of: Callable[[Inlinks], Candidate],
    ) -> list[Candidate]:
        """The judged candidates among the sites `found` to link to the members `targets`, by name."""
        raise NotImplementedError

    def to_deepen(self, is_open: Callable[[str], bool]) -> Mapping[str, Site]:
        """The sites whose budgets grow in this stage."""
        raise NotImplementedError

    def crawled(self) -> Mapping[str, Site]:
        """The members, and any other site that is crawled like one."""
        return self._members.admitted

    def to_read(self, is_deepening: bool, more_steps_follow: bool) -> Mapping[str, Site]:
        """The candidates whose first pages are read in this stage."""
        return {}

    def entries(self) -> Iterable[Task]:
        """URLs that belong in the walks of their groups."""
        return ()

    async def complete(self) -> dict[str, object]:
        """Add to the last judging all that only the study's tables need. Returns the fields of `Growth`."""
        return {}

    async def _check(self, candidates: list[Candidate]) -> list[Candidate]:
        await self._pipelines(candidates)
        self._members.check_exclusions(candidates)
        return candidates
