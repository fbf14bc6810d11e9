"""The reading of one site: from its entry pages through its own links, within a budget that grows stage by stage.

A walk goes through the stored visits, and where one is missing, it says what to fetch. It depends on its itinerary and
the web alone, and not on kills, failures or workers. So any process can make it again, and ends up with the same pages.
"""

import math
from collections.abc import Hashable

import msgspec

from topiccrawl.crawl.frontier import Frontier
from topiccrawl.crawl.novelty import Novelty
from topiccrawl.crawl.paces import Remainder
from topiccrawl.crawl.task import Budget, Kind, Task, Wave
from topiccrawl.pages.documents import is_named_as_document
from topiccrawl.rules.dossier import FIRST_PAGES
from topiccrawl.sites.chapters import listed_chapters
from topiccrawl.sites.counting import TallyCounter
from topiccrawl.sites.redirects import leads_back, next_url
from topiccrawl.sites.tally import Tally
from topiccrawl.storage import Link, Page, Site, StoredStudy
from topiccrawl.storage.stored_study import index_of
from topiccrawl.urls.addresses import host_of, origin_of, page_key
from topiccrawl.urls.links import SITEMAP_ANCHOR
from topiccrawl.urls.sites import site_of
from topiccrawl.urls.skips import FREE_SKIPS, PASSING_SKIPS, Skip

#: At most one in this many of a site's pages is a PDF or Word file.
PAGES_PER_DOCUMENT = 5
#: A leg allows as many failed requests and redirects as pages, and never fewer than this.
_LEAST_FAILURES = 6
#: A batch is chosen before any of its pages is read, so it starts small. It grows by one for this many pages read.
_PAGES_PER_BATCH_PAGE, _LARGEST_BATCH = 4, 32
#: The latest page has this share in the rate at which a site shows new URLs.
_LATEST_SHARE = 0.3


class Borders(msgspec.Struct, frozen=True):
    """Which URLs are a site's own. When this changes, the walk starts anew."""

    site: str
    #: Its front page.
    url: str
    subhosts: bool = False
    aliases: tuple[str, ...] = ()
    #: The other sites that lie within it, each with whether it takes its subhosts.
    others: tuple[tuple[str, bool], ...] = ()
    #: Whether the subhosts that it lists as its chapters are other sites.
    has_chapters: bool = False


class Leg(msgspec.Struct, array_like=True):
    """One stage of a walk."""

    pages: int
    #: Pairs of a URL and its `Kind`, to be read beside those that the site's own links have shown.
    entries: list[tuple[str, str]]


class Itinerary(msgspec.Struct):
    """All that decides a walk, beside the web."""

    borders: Borders
    #: The most pages of all legs together.
    limit: int
    counting: str = "content"
    ends_early: bool = False
    legs: list[Leg] = []


class Walk:
    """`wave` says which stored failures are final. That is the same for all waves of a run."""

    def __init__(self, study: StoredStudy, wave: Wave, itinerary: Itinerary) -> None:
        self.itinerary = itinerary
        self._study = study
        self._wave = wave
        self._start()

    def _start(self) -> None:
        itinerary, borders = self.itinerary, self.itinerary.borders
        self.site = borders.site
        site = Site(
            borders.site, "", url=borders.url, subhosts=borders.subhosts, aliases=list(borders.aliases)
        )
        self._index = index_of([site, *(Site(name, "", subhosts=takes) for name, takes in borders.others)])
        self._forget_links()
        self._is_resting = False
        self._budget = Budget.of(itinerary.limit)
        self._documents_left = math.ceil(itinerary.limit / PAGES_PER_DOCUMENT)
        self._legs_begun = 0
        self._leg = Budget(0, 0)
        self._batch: list[Task] = []
        self._entered_hosts: set[str] = set()
        self._chapters: set[str] = set()
        self._next_of_front = page_key(borders.url)
        #: Where the tally's short links were known to lead when it was made.
        self._resolved: list[str | None] = []
        self._discovery_rate = 1.0
        self.crawl_delay = 0.0
        #: The keys of its first pages that have text, by that text's hash.
        self.first_pages: dict[int, str] = {}
        #: The subhosts that it has listed as its chapters.
        self.listed: set[str] = set()
        #: Where its front page sends a browser, if that is another site.
        self.moved_to = ""
        #: The failures on the way, which the next run tries again.
        self.retries: list[Task] = []

    def _forget_links(self) -> None:
        itinerary = self.itinerary
        self._counter = TallyCounter(Site(self.site, "", url=itinerary.borders.url), itinerary.counting)
        self._frontier = Frontier(self.site, itinerary.ends_early)
        self._novelty = Novelty()
        self._tally: Tally | None = None

    def rest(self) -> None:
        """Free the memory of its links, if it has come to the end of its legs. Most candidates never go on."""
        if self.first_pages and not (self._is_resting or self._is_under_way):
            self._forget_links()
            self._is_resting = True

    def _wake(self) -> None:
        """If `rest` has freed the walk's memory, make the walk again from the study."""
        if self._is_resting:
            self._start()
            self.advance()

    def extend(self, itinerary: Itinerary) -> None:
        """Go on by an itinerary that begins as the present one does."""
        self._wake()
        self.itinerary = itinerary

    @property
    def extent(self) -> Hashable:
        """All that `holds` depends on."""
        return self.itinerary.borders, frozenset(self._chapters)

    def holds(self, url: str, site: str) -> bool:
        return site not in self._chapters and self._index.owner(url, site) == self.site

    def knows(self, url: str) -> bool:
        self._wake()
        return self._frontier.knows(page_key(url))

    @property
    def pages(self) -> int:
        return self.itinerary.limit - self._budget.pages

    @property
    def has_room(self) -> bool:
        return bool(self._budget.room)

    @property
    def _is_under_way(self) -> bool:
        return bool(self._batch) or self._legs_begun < len(self.itinerary.legs)

    @property
    def is_open(self) -> bool:
        """Whether another leg would read more."""
        self._wake()
        return self.has_room and (self._is_under_way or self._frontier.is_open() or bool(self._sitemap()))

    def advance(self, past_gaps: bool = False) -> list[Task]:
        """Go on as far as the study has the pages, and give those that it lacks for its legs.

        `past_gaps` is for the end of a run that was cut short: the fetched pages of an unfinished batch count too.
        """
        self._wake()
        while self._batch or self._next_batch():
            keys = [page_key(task.url) for task in self._batch]
            visits = self._study.get_pages(keys, text=True, links=True)
            visits = {key: visit for key, visit in visits.items() if self._wave.is_done(visit)}
            lacking = [task for key, task in zip(keys, self._batch, strict=True) if key not in visits]
            if lacking and not (past_gaps and visits):
                return lacking
            # The targets of the batch's redirects join the tasks that stay.
            batch, self._batch = self._batch, lacking
            for key, task in zip(keys, batch, strict=True):
                if key in visits:
                    self._count(task, visits[key])
        return []

    def _next_batch(self) -> bool:
        legs = self.itinerary.legs
        while self.has_room:
            if self._leg.room:
                if not self._frontier.is_open() and (sitemap := self._sitemap()):
                    self._frontier.add(sitemap, kind=Kind.SITEMAP)
                size = min(1 + self._counter.pages // _PAGES_PER_BATCH_PAGE, _LARGEST_BATCH)
                in_leg = min(math.ceil(self._leg.pages / self._page_cost), self._leg.failures)
                if taken := self._frontier.take(min(in_leg, self._budget.room), of_a_host=size):
                    self._batch.extend(filter(self._may_try, taken))
                    if self._batch:
                        return True
                    continue
            if self._legs_begun == len(legs):
                break
            self._begin(legs[self._legs_begun])
        return False

    @property
    def _page_cost(self) -> int:
        """What a request costs of a leg. It is more under a long Crawl-delay, so that such a site holds up no stage."""
        return max(1, round(self.crawl_delay))

    def _begin(self, leg: Leg) -> None:
        self._legs_begun += 1
        self._leg = Budget(leg.pages, max(leg.pages, _LEAST_FAILURES))
        for url, kind in leg.entries:
            if kind:  # A subhost that is given as an entry page is a part of the site, and no chapter.
                self._entered_hosts.add(site_of(url))
            self._frontier.add(url, kind=kind)
        self._chapters -= self._entered_hosts

    def _may_try(self, task: Task) -> bool:
        """A URL may have proved to be another site's since it was found. A document uses up a share of its own."""
        if task.kind == Kind.PAGE and not self.holds(task.url, site_of(task.url)):
            return False
        if not is_named_as_document(task.url):
            return True
        self._documents_left -= 1
        return self._documents_left >= 0

    def _sitemap(self) -> str | None:
        """A site whose pages showed no way on, as when scripts draw the links, may have a sitemap."""
        counter = self._counter
        if not counter.pages or "/" in self.site or (counter.has_links and not counter.is_script_only):
            return None
        url = f"{origin_of(counter.first_url)}/sitemap.xml"
        return None if self.knows(url) else url

    def _count(self, task: Task, visit: Page) -> None:
        self._tally, visit.depth = None, task.depth
        if task.kind == Kind.SITEMAP and not task.depth and visit.skip == Skip.NOT_ARCHIVED:
            # The sitemap's address was a guess, so the archive has lost nothing of the site.
            visit.skip = Skip.NOT_FOUND
        self.crawl_delay = max(self.crawl_delay, visit.crawl_delay)
        self._budget.charge(visit.skip)
        self._leg.charge(visit.skip, self._page_cost)
        if visit.skip in PASSING_SKIPS or visit.doubted:
            self.retries.append(task)
        is_readable = visit.text and not (visit.skip or visit.refresh or visit.scripted)
        if is_readable and len(self.first_pages) < FIRST_PAGES:
            self.first_pages.setdefault(hash(visit.text), visit.key)
        if self.itinerary.borders.has_chapters:
            self.listed |= (listed := listed_chapters(self.site, visit.links) - self._entered_hosts)
            self._chapters |= listed
        inner: list[Link] = []
        outside: list[Link] = []
        for link in visit.links:
            (inner if self.holds(link.url, link.site) else outside).append(link)
        new_links = self._counter.add(visit, outside)
        if visit.key == self._next_of_front:
            self._note_move(visit)
        if visit.skip == Skip.REDIRECT:
            if inner and self._frontier.claim(page_key(inner[0].url), visit.key):
                self._batch.append(task.redirected(inner[0].url))
            elif outside:
                self._frontier.note(task, self._novelty.of(visit, new_links), not visit.skip)
        elif visit.skip not in FREE_SKIPS:
            self._frontier.note(task, brought := self._novelty.of(visit, new_links), not visit.skip)
            followed = [] if "nofollow" in visit.robots else inner
            found = sum(self._discover(link, task.depth + 1) for link in followed)
            # The links of a page that brought nothing new are unlikely to be read.
            found *= bool(brought) or not self.itinerary.ends_early
            self._discovery_rate += _LATEST_SHARE * (found - self._discovery_rate)

    def _discover(self, link: Link, depth: int) -> bool:
        kind = Kind.SITEMAP if link.anchor == SITEMAP_ANCHOR else Kind.PAGE
        return self._frontier.add(link.url, depth, kind)

    def _note_move(self, visit: Page) -> None:
        if target := next_url(visit):
            if self.holds(target, site_of(target)):
                self._next_of_front = page_key(target)
            elif not leads_back(target, visit.url):
                self.moved_to = target

    def tally(self, short_links: dict[str, str]) -> Tally:
        """What its pages add up to. It is the same object until they, or the targets of its `short_links`, change."""

        def resolved() -> list[str | None]:
            return list(map(short_links.get, self._tally.short_links if self._tally else ()))

        self._wake()
        if not self._tally or resolved() != self._resolved:
            self._tally = self._counter.total(short_links, self.holds)
            self._resolved = resolved()
        return self._tally

    def unfinished_state(self, goes_on: bool) -> str:
        """The crawl state of a site of which something is unread. It is pending as long as the crawl `goes_on`."""
        if self.is_open:
            return "pending" if goes_on else "capped"
        has_unread = len(self._frontier) or self._batch or self._documents_left < 0 < self._counter.documents
        return "capped" if has_unread else ""

    def remainder(self) -> tuple[Remainder, Remainder]:
        """The pages that are likely still to come, and the most that its limit allows."""
        most = self._budget.pages if self.is_open else 0
        waiting = max(self._frontier.likely_read() + len(self._batch), 1)
        # The waiting URLs lead to more. While each leads to several, the guess is their geometric mean with the limit.
        likely = waiting / max(1 - self._discovery_rate, 1e-9)
        likely = min(likely, max(waiting, math.sqrt(waiting * most)), most)
        host = host_of(self.itinerary.borders.url)
        return Remainder(host, likely, self.crawl_delay), Remainder(host, most, self.crawl_delay)
