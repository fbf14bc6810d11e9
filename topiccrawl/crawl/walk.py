"""Which of a site's pages count: those that a walk from its entry pages reaches within its budget.

The walk goes through the stored visits in the order in which the backlog hands them out. So a site's tally depends on
the web and the arguments alone, and not on kills, failures, workers or early starts. Where the walk meets a page
that has not been fetched, it says what is left to do.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from math import ceil
from typing import Any

import msgspec

from topiccrawl.crawl.backlog import MAX_BATCH
from topiccrawl.crawl.task import PAGES_PER_DOCUMENT, Budget, Kind, Task, Wave, Work
from topiccrawl.sites.tally import AllVisits, Tally, TallyCounter, hosts_by_member, store_tally, stored_tally
from topiccrawl.study import Link, Page, Site, Study
from topiccrawl.urls.addresses import origin_of, page_key
from topiccrawl.urls.links import SITEMAP_ANCHOR
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.skips import PASSING_SKIPS, Skip

# Looking a member up in its enum costs as much as making the task.
_PAGE, _SITEMAP = Kind.PAGE, Kind.SITEMAP


class Route(msgspec.Struct, array_like=True):
    """Where a walk starts."""

    #: Pairs of a URL and its `Kind`. Of several spellings of a page, the first counts.
    entries: list[tuple[str, str]]
    #: URLs that are added when all that the entries lead to is done. They are early, as others may displace them.
    late: list[str] = []
    #: Where the site's short links lead.
    short_links: dict[str, str] = {}


class Progress(msgspec.Struct):
    """How a walk ended. It is stored with the tally."""

    route: Route
    #: A digest of all that the walk rested on.
    basis: str = ""
    #: Pages are missing that the entries lead to, or only pages that come after those.
    is_blocking: bool = False
    is_open: bool = False
    is_capped: bool = False
    #: How many of the tally's keys came before the late entries.
    before_late: int = 0
    #: The walk came as far as the late entries: none of the pages before them is missing or over the budget.
    takes_late: bool = True
    #: The failures on the way, which the next run tries again.
    retries: list[Task] = []


@dataclass
class Walk:
    tally: Tally
    progress: Progress
    #: What is left to fetch, if the walk is open and has just been made.
    work: Work | None = None

    def describe(self, site: Site, goes_on: bool) -> None:
        """Fill in a member's row. If pages are left, it is pending as long as the crawl `goes_on`."""
        is_open = self.progress.is_open or not self.progress.basis
        is_capped = is_open or self.progress.is_capped
        self.tally.describe(site, "pending" if is_open and goes_on else "capped" if is_capped else "")

    def adds_nothing_to(self, earlier: "Walk") -> bool:
        """Whether the verdicts and routes that rest on the `earlier` walk stand after this one."""
        now, before = self.progress, earlier.progress
        return (
            self.tally.keys == earlier.tally.keys
            and now.route.short_links == before.route.short_links
            and now.takes_late <= before.takes_late
        )


def onward(page: Page, inner: Iterable[Link], group: str) -> list[Task]:
    """The tasks for a page's links within its site. A page that says nofollow leads nowhere."""
    if "nofollow" in page.robots:
        return []
    depth = page.depth + 1
    return [
        Task(link.url, group, depth, _SITEMAP if link.anchor == SITEMAP_ANCHOR else _PAGE) for link in inner
    ]


def digest(*values: Any) -> str:
    return blake2b(msgspec.json.encode(values), digest_size=12).hexdigest()


class Walks:
    """The walks of one plan. A site is walked again only if its visits, its route or its borders have changed.

    The sites in `frozen` are being fetched, and keep their stored tallies.
    """

    def __init__(
        self,
        study: Study,
        wave: Wave,
        counting: str,
        pages_allowed: Callable[[Site], int],
        frozen: Collection[str] = (),
    ) -> None:
        self._study = study
        self._wave = wave
        self._counting = counting
        self._pages_allowed = pages_allowed
        self._frozen = frozen
        #: For each `Page.site`, its visits by skip. A fact never changes, so neither does a site whose counts stay.
        self.stamps: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for (site, skip), count in sorted(study.count_visits("site", "skip").items()):
            self.stamps[site].append((skip, count))
        self._walks: dict[str, Walk | None] = {}
        self._unrouted: dict[tuple[str, str], Walk] = {}
        self._index: SiteIndex | None = None
        self._hosts: dict[str, list[str]] = {}

    def of(self, member: Site, index: SiteIndex, route: Route | None = None) -> Walk:
        """The member's walk along `route`, or else along its last."""
        if index is not self._index:
            self._index, self._hosts = index, hosts_by_member(self.stamps, index)
            self._all_visits = AllVisits(self._study, index)
        name, hosts = member.site, self._hosts.get(member.site, [])
        last = self._last(name)
        if last and name in self._frozen:
            return last
        route = route or (last.progress.route if last else None)
        borders = [member.subhosts, member.aliases, [index.folder_owners(host) for host in hosts]]
        stamps = [(host, self.stamps[host]) for host in hosts]
        pages = self._pages_allowed(member)
        basis = digest(route, pages, borders, stamps, self._counting, self._wave.refusals_since)
        if route is None:
            # A study of format 1 has pages without routes, and all of these count until their site has one.
            if (name, basis) not in self._unrouted:
                tally = self._all_visits.tally(member) if hosts else Tally(name, state="pending")
                self._unrouted[name, basis] = Walk(tally, Progress(Route([]), before_late=len(tally.keys)))
            return self._unrouted[name, basis]
        return last if last and last.progress.basis == basis else self._walk(member, index, route, basis)

    def work_of(self, member: Site, index: SiteIndex) -> Work | None:
        """What is left to fetch of a member that has been walked in this plan."""
        walk = self._last(member.site)
        if walk and walk.progress.is_open and walk.work is None:
            walk = self._walk(member, index, walk.progress.route, walk.progress.basis)
        return walk.work if walk else None

    def strays(self, member: Site, index: SiteIndex, early: list[Page]) -> list[Page]:
        """Those of the member's `early` visits that its walk did not come to."""
        walk = self._last(member.site)
        if walk is None or walk.progress.is_open:
            return []
        walker = self._walker(member, index)
        walker.walk(walk.progress.route)
        return [visit for visit in early if visit.key not in walker.counted]

    def _last(self, name: str) -> Walk | None:
        if name not in self._walks:
            tally = stored_tally(self._study, name)
            progress = _decode_progress(tally.progress) if tally else None
            self._walks[name] = Walk(tally, progress) if tally and progress else None
        return self._walks[name]

    def _walker(self, member: Site, index: SiteIndex) -> "_Walker":
        return _Walker(self._study, self._wave, member, index, self._pages_allowed(member), self._counting)

    def _walk(self, member: Site, index: SiteIndex, route: Route, basis: str) -> Walk:
        walk = self._walker(member, index).walk(route)
        walk.progress.basis = basis
        walk.tally.progress = msgspec.Raw(msgspec.json.encode(walk.progress))
        store_tally(self._study, walk.tally)
        self._walks[member.site] = walk
        return walk


_decode_progress = msgspec.json.Decoder(Progress | None).decode


class _Walker:
    def __init__(
        self, study: Study, wave: Wave, member: Site, index: SiteIndex, pages: int, counting: str
    ) -> None:
        self._study = study
        self._wave = wave
        self._group = member.site
        self._counter = TallyCounter(member, index, counting)
        self._budget = replace(Budget.of(pages), documents=ceil(pages / PAGES_PER_DOCUMENT))
        self._levels: dict[int, dict[str, Task]] = defaultdict(dict)
        self._urls: set[str] = set()
        self._seen: set[str] = set()
        self.counted: set[str] = set()
        self._retries: list[Task] = []
        self._work: Work | None = None

    def walk(self, route: Route) -> Walk:
        progress = Progress(route, retries=self._retries)
        self._go(Task(url, self._group, kind=kind) for url, kind in route.entries)
        self._go(self._sitemap())
        progress.is_blocking, progress.before_late = self._work is not None, self._counter.counted
        progress.takes_late = not (progress.is_blocking or any(self._levels.values()))
        self._go(Task(url, self._group, early=True) for url in route.late)
        progress.is_open, progress.is_capped = self._work is not None, any(self._levels.values())
        progress.is_capped |= self._budget.documents < 0 < self._counter.documents
        return Walk(self._counter.total(route.short_links), progress, self._work)

    def _sitemap(self) -> Iterator[Task]:
        """A site whose pages showed no way on, as when scripts draw the links, may have a sitemap."""
        counter = self._counter
        if counter.pages and "/" not in self._group and (not counter.has_links or counter.is_script_only):
            yield Task(f"{origin_of(counter.first_url)}/sitemap.xml", self._group, kind=Kind.SITEMAP)

    def _go(self, tasks: Iterable[Task]) -> None:
        if self._work:
            return  # What follows a missing page is not known yet.
        self._add(tasks)
        while self._levels and self._budget.room:
            level = self._levels[depth := min(self._levels)]
            keys = sorted(level)
            while keys and (size := min(MAX_BATCH, self._budget.room)):
                visits = self._study.get_pages(keys[:size], links=True)
                for key in keys[:size]:
                    task, documents = level.pop(key), self._budget.documents
                    if self._budget.admits(task.url):
                        self._step(task, visits.get(key), documents)
                del keys[:size]
            if not level:
                del self._levels[depth]

    def _add(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            if task.url not in self._urls:
                self._urls.add(task.url)
                if (key := page_key(task.url)) not in self._seen:
                    self._seen.add(key)
                    self._levels[task.depth][key] = task

    def _step(self, task: Task, visit: Page | None, documents: int) -> None:
        """`documents` is the budget's share before this task, which it takes again when it is handed out."""
        may_pass = visit is not None and (visit.skip in PASSING_SKIPS or visit.doubted)
        if visit is None or not (may_pass or self._wave.is_done(visit)):
            if self._work is None:
                queued = (task for level in self._levels.values() for task in level.values())
                budget = replace(self._budget, documents=documents)
                self._work = Work(self._group, [task, *queued], budget, sorted(self.counted))
            # Its place is kept, so that the pages after it count only if they still will.
            self._budget.charge("")
            return
        if may_pass:
            self._retries.append(replace(task, follows=False, early=False))
        visit.depth = task.depth
        self.counted.add(visit.key)
        self._budget.charge(visit.skip)
        inner = self._counter.add(visit)
        if visit.skip == Skip.REDIRECT and inner and (key := page_key(inner[0].url)) not in self._seen:
            self._seen.add(key)  # A redirect is no click, so its target takes its place at the same depth.
            target = replace(task, url=inner[0].url, kind=_SITEMAP if task.kind == _SITEMAP else _PAGE)
            self._step(target, self._study.get_pages([key], links=True).get(key), documents)
        else:
            self._add(onward(visit, (link for link in inner if link.url not in self._urls), self._group))
