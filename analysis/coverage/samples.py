"""Samples pooled into their distinct pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.sampling.ranges import address_of
from topiccrawl.sampling.stored import address_names, sampled_pages, stored_design
from topiccrawl.sampling.suffixes import is_under
from topiccrawl.storage import Skip, StoredStudy, is_study, open_stored
from topiccrawl.warc.captures import ARCHIVE_NAME

from .lists import is_filler
from .sources import read_urls
from .spellings import at_host, full_url, identify

MAX_LISTED_PAGES = 5_000_000


@dataclass
class Pool:
    """Pages and sites are numbered in the order in which they are met."""

    urls: list[str] = field(default_factory=list)
    page_sites: list[int] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)
    #: Every identity and site name under which a collection may hold a page or site.
    page_numbers: dict[str, int] = field(default_factory=dict)
    site_numbers: dict[str, int] = field(default_factory=dict)
    groups: dict[str, set[int]] = field(default_factory=dict)
    #: The host names of each sampled address.
    servers: dict[str, set[str]] = field(default_factory=dict)
    #: How the samples were drawn: bfs, ip, crawl (a study with no samples) or list.
    methods: set[str] = field(default_factory=set)
    studies: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    #: Entries of URL lists that are no URL.
    unreadable: int = 0

    def add(self, group: str, spellings: Sequence[str]) -> None:
        """Add a page under the first of its URLs, unless it is known under any."""
        sites, identities = zip(*filter(None, map(identify, spellings)), strict=True)
        page = next((self.page_numbers[known] for known in identities if known in self.page_numbers), None)
        if page is None:
            page = len(self.urls)
            site = next((self.site_numbers[known] for known in sites if known in self.site_numbers), None)
            if site is None:
                site = len(self.sites)
                self.sites.append(sites[0])
            self.urls.append(spellings[0])
            self.page_sites.append(site)
        for name, identity in zip(sites, identities, strict=True):
            self.page_numbers.setdefault(identity, page)
            self.site_numbers.setdefault(name, self.page_sites[page])
        self.groups.setdefault(group, set()).add(page)

    def page_number(self, url: str) -> int | None:
        found = identify(url)
        return self.page_numbers.get(found[1]) if found else None


def pool_samples(sources: Sequence[str]) -> Pool:
    """Pool studies, or else URL lists, each of which is one sample."""
    pool = Pool()
    for source in sources:
        if not is_study(source) and (ARCHIVE_NAME.fullmatch(source) or any(map(is_study, sources))):
            if not user_path(source).exists():
                raise UserError(f"there is no study at {source}")
            raise UserError(
                f"{source} is no sample study. If it is part of the collection, put --collection before it"
            )
    for source in sources:
        before = len(pool.groups)
        if is_study(source):
            with open_stored(source) as study:
                _add_study(pool, study, f"{study.name}: " if len(sources) > 1 else "")
            pool.studies.append(source)
        else:
            _add_list(pool, source)
        if len(pool.groups) == before:
            raise UserError(f"{source} holds no sampled page. Draw samples with `topiccrawl crawl coverage`")
    return pool


def _add_list(pool: Pool, source: str) -> None:
    pool.methods.add("list")
    for block in read_urls(source):
        for entry in block:
            if url := full_url(entry):
                pool.add(source, [url])
            elif not is_filler(entry):
                pool.unreadable += 1
        if len(pool.urls) > MAX_LISTED_PAGES:
            raise UserError(f"{source} has over {MAX_LISTED_PAGES:,} URLs: is it the collection?")


def _add_study(pool: Pool, study: StoredStudy, prefix: str) -> None:
    design = stored_design(study)
    pool.methods.add(design.method if design else "crawl")
    if study.is_unfinished():
        pool.unfinished.append(study.name)
    if design:
        pages = ((prefix + page.sample, page.url, page.site) for page in sampled_pages(study))
    else:
        pages = ((study.name, page.url, page.site) for page in study.pages())
    names = dict(address_names(study).items())
    suffixes = design.suffixes if design else []
    for group, url, site in pages:
        hosts: list[str] = []
        if address := address_of(site):
            hosts = names.get(str(address), [])
            pool.servers.setdefault(str(address), set()).update(hosts)
        elif suffixes and not is_under(site, suffixes):
            continue  # This is a start page outside the sampled web.
        pool.add(group, [*(at_host(url, host) for host in hosts), url])
    _add_old_addresses(pool, study)


def _add_old_addresses(pool: Pool, study: StoredStudy) -> None:
    """A collection may hold a page, and a link may name it, under a URL that now redirects to it."""
    moves = {visit.url: visit.links[0].url for visit in study.visits(skip=Skip.REDIRECT, links=True)}
    for url in moves:
        page = next((page for page in map(pool.page_number, _chain(url, moves)) if page is not None), None)
        if page is not None and (found := identify(url)):
            pool.page_numbers.setdefault(found[1], page)


def _chain(url: str, moves: dict[str, str]) -> Iterator[str]:
    seen = {url}
    while url in moves and (url := moves[url]) not in seen:
        seen.add(url)
        yield url
