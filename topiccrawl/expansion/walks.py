"""The walks of all sites of a crawl, and the single pages that it looks up beside them."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from operator import attrgetter

from topiccrawl.crawl.task import Kind, Task, Wave
from topiccrawl.crawl.walk import Borders, Itinerary, Leg, Walk
from topiccrawl.rules.dossier import FIRST_PAGES
from topiccrawl.sites.redirects import Trail
from topiccrawl.sites.tally import Tally
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.stored_study import index_of
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import hosts_above, site_host, site_of
from topiccrawl.urls.skips import PASSING_SKIPS

#: Ends the name of a group of single pages. No site has a space in its name, so no walk has such a group.
_SINGLE_PAGES = " pages"


class Walks:
    def __init__(self, study: StoredStudy, wave: Wave) -> None:
        self._study = study
        self._wave = wave
        self.by_site: dict[str, Walk] = {}
        self._under_way: dict[str, Walk] = {}
        self._of_stored: dict[Borders, Walk] = {}
        #: Where the short links that have been looked up lead.
        self.short_links: dict[str, str] = {}

    def follow(self, itinerary: Itinerary) -> Walk:
        """The walk of an itinerary. The site's present walk goes on if the itinerary only adds legs to it."""
        name = itinerary.borders.site
        walk = self.by_site.get(name)
        if walk and _continues(itinerary, walk.itinerary):
            walk.extend(itinerary)
        else:
            walk = self.by_site[name] = Walk(self._study, self._wave, itinerary)
        self._under_way[name] = walk
        return walk

    def of_stored(self, site: Site) -> Walk:
        """The first pages of a site for which nothing may be fetched, as far as the study has them."""
        borders = Borders(site.site, site.url, site.subhosts, tuple(site.aliases))
        if borders not in self._of_stored:
            legs = [Leg(FIRST_PAGES, [(site.url, Kind.ENTRY)])]
            self._of_stored[borders] = Walk(
                self._study, self._wave, Itinerary(borders, FIRST_PAGES, legs=legs)
            )
            self._of_stored[borders].advance(past_gaps=True)
        return self._of_stored[borders]

    def legs(self, name: str) -> list[Leg]:
        return self.by_site[name].itinerary.legs if name in self.by_site else []

    def lacking(self, past_gaps: bool = False) -> list[Task]:
        """Take the walks as far as the study allows, and give the pages that they wait for."""
        lacking = {name: walk.advance(past_gaps) for name, walk in self._under_way.items()}
        self._under_way = {name: walk for name, walk in self._under_way.items() if lacking[name]}
        return [task for tasks in lacking.values() for task in tasks]

    def under_way(self) -> list[Itinerary]:
        return [walk.itinerary for walk in self._under_way.values()]

    def drop(self, name: str) -> None:
        """Fetch no more for the site."""
        self._under_way.pop(name, None)

    def rest(self, but: Container[str]) -> None:
        """Free the memory of the finished walks, except for those of the sites in `but`."""
        for name, walk in self.by_site.items():
            if name not in but:
                walk.rest()

    def tally(self, name: str) -> Tally:
        walk = self.by_site.get(name)
        return walk.tally(self.short_links) if walk else Tally(name, state="pending")


def stays_in_site(walks: Walks | None, task: Task, url: str) -> bool:
    """Whether a redirect to `url` stays within the task's site. No other is followed at once."""
    walk = walks.by_site.get(task.group) if walks else None
    return walk.holds(url, site_of(url)) if walk else site_of(url) == site_of(task.url)


def _continues(later: Itinerary, earlier: Itinerary) -> bool:
    terms = attrgetter("borders", "limit", "ends_early")
    return terms(later) == terms(earlier) and later.legs[: len(earlier.legs)] == earlier.legs


def borders_of(sites: Mapping[str, Site], has_chapters: Callable[[Site], bool]) -> dict[str, Borders]:
    """Each site's borders, less the others that lie within it and the parts that the user has excluded."""
    index = index_of(sites.values())
    within: dict[str, set[tuple[str, bool]]] = defaultdict(set)
    for site in sites.values():
        within[site.site].update((part, "/" not in part) for part in site.without)
        for name in site.names:
            if "/" in name:
                above = f"http://{name.rpartition('/')[0]}/"
                holder = index.owner(above)
            else:
                holders = map(index.host_owner, hosts_above(site_host(name)))
                holder = next((one for one in holders if one and sites[one].subhosts), None)
            if holder and holder != site.site:
                within[holder].add((name, site.subhosts and name == site.site))
    return {
        name: Borders(
            name,
            site.url,
            site.subhosts,
            tuple(site.aliases),
            tuple(sorted(within[name])),
            has_chapters(site),
        )
        for name, site in sites.items()
    }


class Lookups:
    """Pages that are wanted for where they lead: the seeds' front pages, short links and search hits."""

    def __init__(self, wave: Wave) -> None:
        self._wave = wave
        self._open: dict[str, tuple[Task, Callable[[], Trail]]] = {}
        #: Where each URL that has been looked up leads.
        self.trails: dict[str, Trail] = {}
        #: The failures on the way, which the next run tries again.
        self.retries: list[Task] = []

    def add(self, task: Task, trail: Callable[[], Trail]) -> None:
        if task.url not in self.trails:
            self._open.setdefault(task.url, (task, trail))

    def lacking(self) -> list[Task]:
        lacking = []
        for url, (first, find) in list(self._open.items()):
            trail = find()
            tasks = {visit.key: _task_at(visit.url, first) for visit in trail.visits}
            if stale := [tasks[visit.key] for visit in trail.visits if not self._wave.is_done(visit)]:
                lacking.append(stale[0])
            elif trail.is_lacking:
                lacking.append(_task_at(trail.url, first))
            else:
                self.trails[url] = trail
                self.retries += (
                    tasks[one.key] for one in trail.visits if one.skip in PASSING_SKIPS or one.doubted
                )
                del self._open[url]
        return lacking


def _task_at(url: str, first: Task) -> Task:
    """The task for one URL of a trail. The trail's first URL keeps its spelling and its kind."""
    return single(first if page_key(url) == page_key(first.url) else Task(url, ""))


def single(task: Task) -> Task:
    """The task as one that no walk waits for."""
    return replace(task, group=site_of(task.url) + _SINGLE_PAGES, follows=False)


def all_retries(walks: Iterable[Walk], lookups: Lookups) -> list[Task]:
    return [*(single(task) for walk in walks for task in walk.retries), *lookups.retries]
