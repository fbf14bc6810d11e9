"""A search and its result: counts with their denominators, and the hits in their context."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from topiccrawl.errors import UserError
from topiccrawl.search.folding import spans
from topiccrawl.search.index import Index
from topiccrawl.search.query import Query, parse_query
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.without_text import lacks_text
from topiccrawl.text.passages import after, before
from topiccrawl.text.wording import counted

#: About how many characters stand on each side of a match.
CONTEXT = 100


class SiteCount(NamedTuple):
    site: str
    #: How many of its pages match. None means unknown: the site was not read.
    hits: int | None
    #: How many of its pages were searched.
    pages: int
    #: Of a `capped` or `partial` site, other pages exist and were not searched.
    crawl_state: str


class GroupCount(NamedTuple):
    """The sums over some sites, such as a community. `hits` and `sites_with_hits` are None if none was read."""

    group: str
    hits: int | None
    pages: int
    sites_with_hits: int | None
    sites_read: int
    sites_not_read: int


class Hit(NamedTuple):
    """One match on a page, with the text on both sides of it."""

    url: str
    site: str
    before: str
    match: str
    after: str
    title: str
    #: How many matches the page has.
    matches: int


@dataclass(frozen=True)
class SearchResult:
    """A hit is a page that matches. The result stays usable after the study is closed."""

    query: str
    #: Every member, and any other site whose pages were searched. Those with most hits come first.
    sites: dict[str, SiteCount] = field(repr=False)
    total: GroupCount
    _index: Index = field(repr=False)
    _parsed: Query = field(repr=False)

    def __iter__(self) -> Iterator[Hit]:
        return self.hits()

    def hits(self, site: str | None = None, start: int = 0, every_match: bool = False) -> Iterator[Hit]:
        """The pages from number `start` on, the best first, each with its first match. They are read as needed."""
        for owner, url, title, text in self._index.texts(self._parsed.expression, site, start):
            found = list(spans(self._parsed.pattern, text))
            for first, last in found if every_match else found[:1]:
                parts = before(text, first, CONTEXT), text[first:last], after(text, last, CONTEXT)
                left, match, right = (part.replace("\n", " ") for part in parts)
                yield Hit(url, owner, left, match, right, title, len(found))

    def keys(self) -> frozenset[str]:
        """The keys of the pages that match, for `PageFilter(keys=...)` and `StoredStudy.get_pages`."""
        return self._index.keys(self._parsed.expression)

    def by(self, groups: Mapping[str, str]) -> list[GroupCount]:
        """The counts of each group, given the group of each site. Sites without one come last, as the group ""."""
        members = defaultdict(list)
        for count in self.sites.values():
            members[groups.get(count.site, "")].append(count)
        sums = (_sum(group, counts) for group, counts in members.items())
        return sorted(sums, key=lambda one: (not one.group, -(one.hits or 0), one.hits is None, one.group))

    def tags(self, values: Mapping[str, str]) -> dict[str, Mapping[str, str]]:
        """The changes for `set_tags` that give these values to each site with a hit."""
        return {site: values for site, count in self.sites.items() if count.hits}

    def describe(self) -> str:
        _, hits, pages, sites, read, unread = self.total
        line = f"Found on {hits or 0:,} of {counted(pages, 'page')}, on {sites or 0:,} of {counted(read, 'site')} read."
        unknown = [f"Unknown for {counted(unread, 'site')} not read."] if unread else []
        return " ".join([line, *unknown, *self._parsed.notes])


def search(study: StoredStudy, query: str) -> SearchResult:
    """Search the main text of the pages that `export pages` gives. The first search of a study makes its index."""
    parsed = parse_query(query)
    if lacks_text(study):
        raise UserError(f"{study.name} is a copy without text, so it cannot be searched. Search the original")
    index = Index(study)
    pages, hits = index.pages_by_site(), index.hits_by_site(parsed.expression)
    states = dict.fromkeys(pages, "") | {site.site: site.crawl_state for site in study.shown.members()}
    counts = []
    for site, state in states.items():
        # The pages of a site that scripts draw are empty shells, so its hits are unknown, and not 0.
        is_read = site in pages and state != "script-only"
        counts.append(SiteCount(site, hits.get(site, 0 if is_read else None), pages.get(site, 0), state))
    counts.sort(key=lambda count: (-(count.hits or 0), count.hits is None, count.site))
    return SearchResult(query, {count.site: count for count in counts}, _sum("", counts), index, parsed)


def _sum(group: str, counts: list[SiteCount]) -> GroupCount:
    hits = [count.hits for count in counts if count.hits is not None]
    pages, unread = sum(count.pages for count in counts), len(counts) - len(hits)
    if not hits:
        return GroupCount(group, None, pages, None, 0, unread)
    return GroupCount(group, sum(hits), pages, sum(map(bool, hits)), len(hits), unread)
