"""A study's content, the same on every store."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, islice
from typing import Any, Self
from uuid import uuid4

from topiccrawl.console import without_passwords
from topiccrawl.errors import UserError
from topiccrawl.storage.crawls import MEMBERS, RERUNS, TOPIC, CrawlRecord
from topiccrawl.storage.documents import Blobs, Documents
from topiccrawl.storage.log import DECIDED, Log, collection_of
from topiccrawl.storage.records import Page, Site, SiteLink
from topiccrawl.storage.rows import (
    as_visited,
    pack_row,
    page_row,
    row_page,
    row_site,
    site_row,
    take_verdict,
    visit_row,
)
from topiccrawl.storage.store import FORMAT_VERSION, LINKS, PAGES, VERDICTS, VISITS, Row, Store, Where
from topiccrawl.urls.scope import NO_MEMBER, SiteIndex
from topiccrawl.urls.sites import own_domain, site_host
from topiccrawl.urls.skips import FACT_SKIPS, Skip

#: The revision that changes when a crawl, and not a decision, has written sites or links.
CRAWLED = "crawled"
_ROWS_AT_ONCE = 200
_LINKS_AT_ONCE = 10_000
#: The captures that hold something which a crawl may have counted.
_WITH_LINKS = ("", Skip.REDIRECT, Skip.SITEMAP)


class StoredStudy:
    """A study as the engine reads and writes it, or one crawl's view of it. `open_stored` gives one, and `of` a view.

    A view has only the visits, sites and links of its crawl. The whole study has every capture, with the verdicts
    of its latest topic. Its sites and links are the members where it has any, and else those of that topic.
    """

    def __init__(self, store: Store, location: str, crawl: str = "", coder: str = "") -> None:
        self.store = store
        #: The path or URI. Show only `name`, which has no password.
        self.location = location
        self.name = without_passwords(location)
        self.crawl = crawl
        #: The name under which decisions are logged.
        self.coder = coder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def format(self) -> int:
        """The format in which it is stored."""
        return getattr(self.store, "stored_format", FORMAT_VERSION)

    # Crawls

    def of(self, crawl: str) -> "StoredStudy":
        return StoredStudy(self.store, self.location, crawl, self.coder)

    @property
    def whole(self) -> "StoredStudy":
        return self.of("")

    def crawls(self) -> dict[str, CrawlRecord]:
        """Every crawl by name. The one that ran last comes last."""
        records = {name: CrawlRecord(**record) for name, record in self.documents("crawls").items()}
        return dict(sorted(records.items(), key=lambda item: item[1].last_run))

    def runs(self) -> list[dict[str, Any]]:
        """Every run of every crawl, oldest first."""
        return [run for _, run in self.documents("runs").items()]

    def topics(self) -> list[str]:
        """The names of the topics. The one that ran last comes last."""
        return [name.removeprefix(TOPIC) for name in self.crawls() if name.startswith(TOPIC)]

    def topic(self, name: str | None = None) -> "StoredStudy":
        """The view of a topic, by default the latest."""
        topics = self.topics()
        if not topics:
            raise UserError(f"{self.name} has no topic: `topiccrawl crawl focused` makes one")
        known = {topic.casefold(): topic for topic in topics}
        if name and name.casefold() not in known:
            raise UserError(f"{self.name} has no topic {name}; its topics are {', '.join(topics)}")
        return self.of(TOPIC + (known[name.casefold()] if name else topics[-1]))

    @property
    def shown(self) -> "StoredStudy":
        """The view whose sites and links this study shows."""
        if self.crawl:
            return self
        names = list(self.crawls())
        best = max(
            reversed(names), key=lambda name: (name == MEMBERS, name.startswith(TOPIC)), default=MEMBERS
        )
        return self.of(best)

    def is_unfinished(self) -> bool:
        """Whether the crawl, or in the whole study any crawl, is running or was stopped part-way."""
        crawls = self.crawls()
        # No table of the study waits for the pages of reruns.
        names = crawls.keys() & {self.crawl} if self.crawl else crawls.keys() - {RERUNS}
        return any(not crawls[name].finished for name in names)

    # Documents

    def documents(self, collection: str) -> Documents:
        """JSON values that belong to the whole study."""
        return Documents(self.store, collection)

    def own(self, collection: str) -> Documents:
        """JSON values that belong to this view's crawl."""
        return Documents(self.store, f"{self.shown.crawl}/{collection}")

    def blobs(self, collection: str) -> Blobs:
        """Bytes that belong to this view's crawl."""
        return Blobs(self.store, f"{self.shown.crawl}/{collection}")

    @property
    def log(self) -> Log:
        """The user's decisions, one entry for each act."""
        return Log(self.store, self.coder)

    def decisions(self, kind: str) -> Documents:
        """The user's decisions of one kind that hold now, by subject. Change them through `log`."""
        return Documents(self.store, collection_of(kind))

    def answers(self, collection: str) -> Documents:
        """What providers have answered. Their `revision` has the name of the collection."""
        return Documents(self.store, collection, lambda: self._revise(collection))

    def revision(self, of: Sequence[str] = (DECIDED, "judged")) -> str:
        """Text that changes whenever a decision, or a site or link of any crawl, does."""
        return " ".join(self.documents("meta").get(part, "") for part in of)

    def _revise(self, part: str) -> None:
        self.documents("meta").put({part: uuid4().hex})

    # Pages

    def pages(self, site: str | None = None, text: bool = False, links: bool = False) -> Iterator[Page]:
        """The stored pages, in order of their keys. `site` is a `Page.site`; see `site_index` for members."""
        return self.visits(text=text, links=links, skip="", **({} if site is None else {"site": site}))

    def visits(self, *, text: bool = False, links: bool = False, **where: str | int) -> Iterator[Page]:
        """Stored pages and skipped URLs alike. `where` selects by `site`, `skip` or `wave`."""
        columns = _page_columns(text, links)
        if not self.crawl:
            return self._judged(self.store.scan(PAGES, where, columns))
        return self._visited(self.store.scan(VISITS, self._mine(where), VISITS.columns), columns)

    def get_pages(self, keys: Sequence[str], text: bool = False, links: bool = False) -> dict[str, Page]:
        """The visits that exist among `keys`, which may name one twice."""
        keys, columns = list(dict.fromkeys(keys)), _page_columns(text, links)
        if self.crawl:
            pages = self._visited(self.store.get(VISITS, self._mine(), keys, VISITS.columns), columns)
        else:
            pages = self._judged(self.store.get(PAGES, {}, keys, columns))
        return {page.key: page for page in pages}

    def captured(self, keys: Sequence[str]) -> dict[str, str]:
        """The skip of each capture that exists among `keys`, whichever crawl made it."""
        return {row["key"]: row["skip"] for row in self.store.get(PAGES, {}, keys, ["key", "skip"])}

    def count_visits(self, *by: str, **where: str | int) -> dict[Any, int]:
        """How many visits have each `site`, `skip` or `wave`, or each tuple of them. A page's skip is ``""``."""
        table, where = (VISITS, self._mine({"asked": 1, **where})) if self.crawl else (PAGES, where)
        counts = self.store.count(table, by, where)
        return counts if len(by) > 1 else {values[0]: count for values, count in counts.items()}

    def _mine(self, where: Where | None = None) -> dict[str, str | int]:
        return {"crawl": self.crawl, **(where or {})}

    def _visited(self, visits: Iterator[Row], columns: list[str]) -> Iterator[Page]:
        while some := list(islice(visits, _ROWS_AT_ONCE)):
            keys = [visit["key"] for visit in some]
            captures = {row["key"]: row for row in self.store.get(PAGES, {}, keys, columns)}
            yield from (as_visited(captures[one["key"]], one) for one in some if one["key"] in captures)

    def _judged(self, captures: Iterator[Row]) -> Iterator[Page]:
        topics = self.topics()
        while some := {row["key"]: row_page(row) for row in islice(captures, _ROWS_AT_ONCE)}:
            if topics:
                for page in some.values():
                    page.relevance = page.relevant = None
                columns = ["key", "relevance", "relevant"]
                for visit in self.store.get(VISITS, {"crawl": TOPIC + topics[-1]}, list(some), columns):
                    take_verdict(some[visit["key"]], visit)
            yield from some.values()

    def put_pages(self, pages: Sequence[Page]) -> None:
        """Write whole pages as captures, and as visits of their crawl. A skip never overwrites a stored page."""
        skips = self.captured([page.key for page in pages])
        self._keep_counted([one.key for one in pages if skips.get(one.key) in _WITH_LINKS])
        failed = [page.key for page in pages if page.skip and skips.get(page.key) == ""]
        has_page = {key for key, visit in self.get_pages(failed).items() if not visit.skip}
        has_page.update(page.key for page in pages if not page.skip)
        visits = [page for page in pages if not (page.skip and page.key in has_page)]
        with self.store.atomically():
            self.put_captures([page for page in visits if _outranks(page.skip, skips.get(page.key))])
            # A page that a program writes for no crawl in particular counts for the members.
            rows = [visit_row(self.crawl or page.crawl or MEMBERS, page) for page in visits]
            self.store.put(VISITS, rows)

    def _keep_counted(self, keys: list[str]) -> None:
        """Give the other crawls their own copies of the captures that are about to be replaced."""
        if not keys or not (others := self.crawls().keys() - {self.crawl}):
            return
        captures = {row["key"]: row for row in self.store.get(PAGES, {}, keys, PAGES.columns)}
        for crawl in others:
            visits = self.store.get(VISITS, {"crawl": crawl}, keys, VISITS.columns)
            kept = [one | {"earlier": pack_row(captures[one["key"]])} for one in visits if not one["earlier"]]
            self.store.put(VISITS, kept)

    def put_captures(self, pages: Sequence[Page]) -> None:
        """Write only what crawls share of whole pages, for example after giving each a class."""
        self.store.put(PAGES, list(map(page_row, pages)))
        if pages:
            self._revise("captured")

    def put_visits(self, pages: Sequence[Page]) -> None:
        """Write only this crawl's part of stored pages, such as their verdicts. They need no text or links."""
        known = self.store.get(VISITS, self._mine(), [page.key for page in pages], ["key", "earlier"])
        earlier = {row["key"]: row["earlier"] for row in known}
        self.store.put(VISITS, [visit_row(self.crawl, page, earlier.get(page.key)) for page in pages])

    # Sites and links

    def sites(self, **where: str | int) -> Iterator[Site]:
        """Seeds and candidates by name. `where` selects by `site`, `status` or `step`."""
        return map(row_site, self.store.scan(VERDICTS, self.shown._mine(where), ["record"]))

    def get_sites(self, names: Sequence[str]) -> dict[str, Site]:
        sites = map(row_site, self.store.get(VERDICTS, self.shown._mine(), names, ["record"]))
        return {site.site: site for site in sites}

    def members(self) -> list[Site]:
        return [*self.sites(status="seed"), *self.sites(status="included")]

    def site_index(self) -> SiteIndex:
        return index_of(self.members())

    def links(self, **where: str) -> Iterator[SiteLink]:
        """Links from members to sites, rejected ones too. `where` selects by `source`, `target` or its `domain`."""
        return (SiteLink(**row) for row in self.store.scan(LINKS, self.shown._mine(where), SiteLink._fields))

    def replace_web(self, sites: Iterable[Site], links: Iterable[SiteLink]) -> None:
        """Make these the crawl's sites and links. Those of one source come together. Only changed rows are written."""
        view = self.shown
        rows = self.store.scan(VERDICTS, view._mine(), ["site", "record"])
        stored = {row["site"]: hash(row["record"]) for row in rows}
        changed = [
            site for site in sites if stored.pop(site.site, None) != hash(site_row("", site)["record"])
        ]
        sources = {source for (source,) in self.store.count(LINKS, ["source"], view._mine())}
        new_links: list[SiteLink] = []
        old_links: list[SiteLink] = []
        for source, some in groupby(links, key=lambda link: link.source):
            new, old = set(some), set(view.links(source=source) if source in sources else ())
            sources.discard(source)
            new_links += sorted(new - old)
            old_links += old - new
        old_links += (link for source in sources for link in view.links(source=source))
        view.change_web(changed, stored, new_links, old_links)

    def change_web(
        self,
        sites: list[Site],
        gone: Iterable[str],
        links: Iterable[SiteLink],
        old_links: Iterable[SiteLink],
        is_decision: bool = False,
    ) -> None:
        """Write `sites`, remove the sites named in `gone`, and put `links` in the place of `old_links`."""
        mine = self.shown._mine()
        weights = {link[:2]: link.weight for link in old_links}
        changed = [link for link in links if weights.pop(link[:2], None) != link.weight]
        if not (sites or gone or changed or weights):
            return
        domain_of = cache(lambda site: own_domain(site_host(site)))
        with self.store.atomically():
            for start in range(0, len(changed), _LINKS_AT_ONCE):
                rows = [
                    {
                        **mine,
                        "source": source,
                        "target": target,
                        "weight": weight,
                        "domain": domain_of(target),
                    }
                    for source, target, weight in changed[start : start + _LINKS_AT_ONCE]
                ]
                self.store.put(LINKS, rows)
            for source, target in weights:
                self.store.delete(LINKS, mine | {"source": source, "target": target})
            self.store.put(VERDICTS, [site_row(str(mine["crawl"]), site) for site in sites])
            for name in gone:
                self.store.delete(VERDICTS, mine | {"site": name})
            if not is_decision:
                self._revise(CRAWLED)
            self._revise("judged")


def index_of(members: Iterable[Site]) -> SiteIndex:
    index = SiteIndex()
    for member in members:
        index.add(member.site, subhosts=member.subhosts)
        for alias in member.aliases:
            index.add(alias, member=member.site)
        for part in member.without:
            index.add(part, subhosts="/" not in part, member=NO_MEMBER)
    return index


def others_index(sites: Iterable[Site]) -> SiteIndex:
    """The rejected sites that are more than a host's name says: folders, and those with other names."""
    renaming = (site for site in sites if not site.is_member and (site.aliases or "/" in site.site))
    return index_of(replace(site, subhosts=False) for site in renaming)


def _outranks(skip: str, stored: str | None) -> bool:
    """Whether a new capture takes the place of the stored one: a page always, and a failure never that of a fact."""
    return not skip or stored is None or (stored != "" and (skip in FACT_SKIPS or stored not in FACT_SKIPS))


def _page_columns(text: bool, links: bool) -> list[str]:
    wanted = {"text": text, "links": links}
    return [column for column in PAGES.columns if wanted.get(column, True)]
