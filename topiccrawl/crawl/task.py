"""The units of a crawl's work."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from topiccrawl.storage.records import Page
from topiccrawl.urls.skips import FREE_SKIPS, PASSING_SKIPS, SETTING_SKIPS

if TYPE_CHECKING:
    from scrapy.http import Response

    from topiccrawl.pages.parse import ParsedPage

#: A budget allows this many failed requests for each page.
FAILURES_PER_PAGE = 5
#: The role of a task that asks for a stored page again.
REVISIT = "revisit"
_NO_LIMIT = 10**14


class Kind(StrEnum):
    PAGE = ""
    #: A site's entry page: if it is not found, the other `www.` form may have it.
    ENTRY = "entry"
    #: An entry page given without a scheme: HTTPS is tried, then HTTP.
    BARE = "bare"
    SITEMAP = "sitemap"

    @classmethod
    def of_entry(cls, is_bare: bool) -> "Kind":
        return cls.BARE if is_bare else cls.ENTRY


@dataclass(slots=True)
class Task:
    """A URL to visit. It becomes a Scrapy request only when its host is free."""

    url: str
    #: Tasks of one group share a budget and go by depth, then by key: a site, or else the URL's host.
    group: str
    depth: int = 0
    kind: str = Kind.PAGE
    headers: dict[str, str] | None = None
    #: These two become the page's fields of the same names.
    why: list[str] | None = None
    role: str = ""
    #: Whether `Crawl.follow` is asked for the tasks that it leads to. If not, its depth does not decide its turn.
    follows: bool = True

    def redirected(self, url: str) -> "Task":
        """The task for the target of its redirect. A redirect is no click, so the depth stays."""
        return replace(self, url=url, kind=Kind.SITEMAP if self.kind == Kind.SITEMAP else Kind.PAGE)


@dataclass(slots=True)
class Visit:
    """What came of a task."""

    task: Task
    #: The stored page or the skip, under the key of the last URL.
    page: Page
    #: The redirects that led there.
    redirects: list[Page] = field(default_factory=list)
    #: These two are None where the page came from the study.
    response: "Response | None" = None
    parsed: "ParsedPage | None" = None


@dataclass(slots=True)
class Budget:
    """What a site or a whole crawl has left to spend."""

    pages: int
    failures: int
    #: Tasks in flight. Each reserves one page, so that the budget stays exact however they end.
    reserved: int = 0

    @classmethod
    def of(cls, pages: int | None) -> "Budget":
        pages = _NO_LIMIT if pages is None else pages
        return cls(pages, pages * FAILURES_PER_PAGE)

    @property
    def room(self) -> int:
        """How many more tasks are sure to fit, however they end."""
        return max(0, min(self.pages, self.failures))

    @property
    def has_limit(self) -> bool:
        return self.pages < _NO_LIMIT // 2

    def charge(self, skip: str, count: int = 1) -> None:
        if not skip:
            self.pages -= count
        elif skip not in FREE_SKIPS:
            self.failures -= count

    def reserve(self) -> bool:
        if self.reserved >= self.room:
            return False
        self.reserved += 1
        return True

    def settle(self, skips: Iterable[str]) -> None:
        """End a reservation with the skip of each new visit that it led to. A stored page's skip is empty."""
        self.reserved -= 1
        for skip in skips:
            self.charge(skip)


@dataclass(slots=True)
class Work:
    """Tasks of one group, with the budget that they share."""

    group: str
    tasks: list[Task]
    budget: Budget | None = None


@dataclass(frozen=True, slots=True)
class Wave:
    """One round of planning and fetching. Waves are numbered through the whole study."""

    number: int
    #: The first wave of this run.
    first: int
    #: The first wave under today's User-Agent and limits. Without it, the first of this run.
    refusals_since: int | None = None

    def is_done(self, page: Page) -> bool:
        """Whether the visit is final. The next run retries a failure, and a change of settings retries a refusal."""
        if page.skip in PASSING_SKIPS or page.doubted:
            return page.wave >= self.first
        return page.skip not in SETTING_SKIPS or page.wave >= (self.refusals_since or self.first)
