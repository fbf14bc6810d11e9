"""A study's content, the same on every store."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from topiccrawl.console import without_passwords
from topiccrawl.study.documents import Documents
from topiccrawl.study.records import Page, Site, SiteLink
from topiccrawl.study.rows import page_row, row_page, row_site, site_row
from topiccrawl.study.store import LINKS, PAGES, SITES, Store
from topiccrawl.urls.scope import SiteIndex


class Study:
    """One body of work: its seeds, pages, links, sites and verdicts. Get one from `open_study`."""

    def __init__(self, store: Store, location: str) -> None:
        self.store = store
        #: The path or URI. Show only `name`, which has no password.
        self.location = location
        self.name = without_passwords(location)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    def documents(self, collection: str) -> Documents:
        return Documents(self.store, collection)

    def is_unfinished(self) -> bool:
        """Whether a crawl is running or was stopped part-way."""
        return bool(list(self.documents("open-waves").items()))

    def pages(self, site: str | None = None, text: bool = False, links: bool = False) -> Iterator[Page]:
        """The stored pages, in order of their keys. `site` is a `Page.site`; see `site_index` for members."""
        where: dict[str, str | int] = {} if site is None else {"site": site}
        return (page for page in self.visits(text=text, links=links, **where) if not page.skip)

    def visits(self, *, text: bool = False, links: bool = False, **where: str | int) -> Iterator[Page]:
        """Stored pages and skipped URLs alike. `where` selects by `site`, `crawl` or `wave`."""
        return map(row_page, self.store.scan(PAGES, where, _page_columns(text, links)))

    def get_pages(self, keys: Sequence[str], text: bool = False, links: bool = False) -> dict[str, Page]:
        """The visits that exist among `keys`."""
        return {row["key"]: row_page(row) for row in self.store.get(PAGES, keys, _page_columns(text, links))}

    def count_visits(self, by: str, **where: str | int) -> dict[Any, int]:
        """How many visits have each `site`, `skip` or `crawl`. Stored pages have the skip ``""``."""
        return self.store.count(PAGES, by, where)

    def put_pages(self, pages: Sequence[Page]) -> None:
        """Write whole pages, text and links included. A skip never overwrites a stored page."""
        skipped = [page.key for page in pages if page.skip]
        stored = {row["key"] for row in self.store.get(PAGES, skipped, ["key", "skip"]) if not row["skip"]}
        stored.update(page.key for page in pages if not page.skip)
        self.store.put(PAGES, [page_row(page) for page in pages if not (page.skip and page.key in stored)])

    def sites(self, **where: str) -> Iterator[Site]:
        """Seeds and candidates by name. `where` selects by `site`, `status` or `step`."""
        return map(row_site, self.store.scan(SITES, where, SITES.columns))

    def members(self) -> list[Site]:
        return [*self.sites(status="seed"), *self.sites(status="included")]

    def site_index(self) -> SiteIndex:
        return index_of(self.members())

    def links(self, **where: str) -> Iterator[SiteLink]:
        """Links from members to sites, rejected ones too. `where` selects by `source` or `target`."""
        return (SiteLink(**row) for row in self.store.scan(LINKS, where, LINKS.columns))

    def replace_web(self, sites: Iterable[Site], links: Iterable[SiteLink]) -> None:
        """Store a new reading of the pages: all sites, and all links between them."""
        self.store.replace(LINKS, (link._asdict() for link in links))
        self.store.replace(SITES, map(site_row, sites))


def index_of(members: Iterable[Site]) -> SiteIndex:
    index = SiteIndex()
    for member in members:
        index.add(member.site, subhosts=member.subhosts)
        for alias in member.aliases:
            index.add(alias, member=member.site)
    return index


def _page_columns(text: bool, links: bool) -> list[str]:
    wanted = {"text": text, "links": links}
    return [column for column in PAGES.columns if wanted.get(column, True)]
