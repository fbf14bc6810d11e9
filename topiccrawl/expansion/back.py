"""The candidates of a back step: the sites whose pages link to a set of members."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain

from topiccrawl.backlinks.answers import Answers, Backlink, Evidence
from topiccrawl.crawl.task import Kind, Task
from topiccrawl.expansion.hits import read_hit
from topiccrawl.rules.candidate import Candidate
from topiccrawl.sites.redirects import Trail
from topiccrawl.sites.tally import Tally
from topiccrawl.storage import Site
from topiccrawl.text.wording import commonest, counted
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import front_page

_EXAMPLES_KEPT = 3
#: A linking host, and a provider's count of its pages.
_Count = tuple[str, int]


@dataclass
class Inlinks:
    """What is known of one site's links to the set."""

    site: str
    fronts: Counter[str] = field(default_factory=Counter)
    #: For each member, the keys of the pages that link to it.
    pages: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    #: Providers' counts of linking pages, by member, name asked for and host.
    counts: dict[tuple[str, str, str], int] = field(default_factory=dict)
    #: The members that it is said to link to, with no count.
    uncounted: set[str] = field(default_factory=set)
    #: Its search hits that only name a member, and those that could not be read.
    mentions: set[str] = field(default_factory=set)
    unread: set[str] = field(default_factory=set)
    #: The pages from which a crawl of it would start.
    entries: list[Task] = field(default_factory=list)
    #: Its search hits.
    hits: set[str] = field(default_factory=set)
    #: How many of its pages were read, if it was crawled.
    pages_read: int | None = None

    @property
    def url(self) -> str:
        return commonest(self.fronts)

    def add_tally(self, tally: Tally, index: SiteIndex, members: Collection[str]) -> None:
        """Count the links on the site's crawled pages."""
        self.pages_read = tally.pages
        for member, outlinks in tally.links_to(index).items():
            if member in members:
                self.pages[member].update(
                    tally.keys[source] for outlink in outlinks for source in outlink.sources
                )

    def candidate(self, step: str, layer: int) -> Candidate:
        by_member: dict[str, list[_Count]] = defaultdict(list)
        for (member, _, host), count in self.counts.items():
            by_member[member].append((host, count))
        members = sorted({*self.pages, *by_member, *self.uncounted})
        sources = {one: max(len(self.pages.get(one, ())), _least_pages(by_member[one])) for one in members}
        linking = sorted(set().union(*self.pages.values()))
        candidate = Candidate(self.site, step, layer, self.url, sources, caveats=self._caveats())
        candidate.is_bare = any(task.kind == Kind.BARE for task in self.entries)
        candidate.linking_pages = max(len(linking), _least_pages(chain(*by_member.values())))
        candidate.examples = [f"links: {key}" for key in linking[:_EXAMPLES_KEPT]]
        candidate.examples += [f"only mentions: {url}" for url in sorted(self.mentions)[:_EXAMPLES_KEPT]]
        return candidate

    def may_have(self, pages: float) -> bool:
        """Whether a crawl of the site could find that this many of its pages link to the set."""
        return bool(self.uncounted) or sum(self.counts.values()) >= pages

    def _caveats(self) -> list[str]:
        caveats = []
        if self.mentions:
            caveats.append(counted(len(self.mentions), "bare mention"))
        if self.unread:
            caveats.append(f"{counted(len(self.unread), 'search hit')} could not be read")
        may_overlap = len({host for _, _, host in self.counts}) < len(self.counts)
        if self.pages_read and (self.uncounted or may_overlap):
            caveats.append(f"counted in {counted(self.pages_read, 'crawled page')}")
        elif self.uncounted and self.pages_read is None:
            caveats.append("a linking host that was not crawled to count its links")
        elif self.uncounted:
            caveats.append("a linking host whose pages could not be read")
        elif may_overlap:
            caveats.append("the highest of the provider's counts, which may count the same pages")
        return caveats


class LinkingSites:
    """Gathers the providers' answers about `targets` by linking site. The sites in `passed_over` are left out.

    `site_at` gives the site of a URL outside the members.
    """

    def __init__(
        self,
        index: SiteIndex,
        targets: Iterable[Site],
        passed_over: Collection[str],
        site_at: Callable[[str], Site],
    ) -> None:
        self.found: dict[str, Inlinks] = {}
        self._index = index
        self._targets = {target.site: target for target in targets}
        self._passed_over = passed_over
        self._outsider_at = site_at

    def gather(self, answers: Answers, asked: Collection[str], trails: Mapping[str, Trail]) -> None:
        """Take the answers about the `asked` names. `trails` has the search hits that have been looked up."""
        hits = []
        for member, target in self._targets.items():
            for name in filter(asked.__contains__, (member, *target.aliases)):
                for link in answers.links_to(name):
                    if link.evidence != Evidence.HIT:
                        if inlinks := self._of(link.url):
                            _add_report(inlinks, link, member, name)
                    elif self._site_at(link.url)[0] not in self._passed_over:
                        hits.append(link.url)
        for hit in (read_hit(url, trails.get(url), self._index) for url in dict.fromkeys(hits)):
            if inlinks := self._of(hit.url):
                linked = (hit.members or set()) & self._targets.keys()
                for member in linked:
                    inlinks.pages[member].add(page_key(hit.url))
                if not linked:
                    (inlinks.unread if hit.members is None else inlinks.mentions).add(hit.url)
                inlinks.hits.add(hit.url)

    def add_member(self, member: Site, tally: Tally) -> None:
        """A member of an earlier step is crawled in any case, so its own pages are evidence too."""
        inlinks = self.found.get(member.site) or Inlinks(member.site, Counter([member.url]))
        inlinks.add_tally(tally, self._index, self._targets)
        if inlinks.pages:
            self.found[member.site] = inlinks

    def _site_at(self, url: str) -> tuple[str, str]:
        """The name and front page of the site that holds `url`."""
        if member := self._index.owner(url):
            return member, front_page(url)
        site = self._outsider_at(url)
        return site.site, site.url

    def _of(self, url: str) -> Inlinks | None:
        site, front = self._site_at(url)
        if site in self._passed_over:
            return None
        inlinks = self.found.get(site) or self.found.setdefault(site, Inlinks(site))
        inlinks.fronts[front] += 1
        return inlinks


def _least_pages(counts: Iterable[_Count]) -> int:
    """Counts do not say which pages they count, so of a host's counts only the highest is sure."""
    highest: Counter[str] = Counter()
    for host, count in counts:
        highest[host] = max(highest[host], count)
    return highest.total()


def _add_report(inlinks: Inlinks, link: Backlink, member: str, asked: str) -> None:
    if link.evidence == Evidence.PAGE:
        inlinks.pages[member].add(page_key(link.url))
    elif link.evidence == Evidence.COUNT:
        key = member, asked, link.url
        inlinks.counts[key] = max(inlinks.counts.get(key, 0), link.pages)
    else:
        inlinks.uncounted.add(member)
    # A provider that names hosts does not say which scheme they answer under.
    inlinks.entries.append(
        Task(link.url, "", kind=Kind.PAGE if link.evidence == Evidence.PAGE else Kind.BARE)
    )
