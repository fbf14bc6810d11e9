"""The study's sites as the screens list them, held in memory for as long as the study does not change."""

from collections import Counter
from functools import cached_property
from heapq import nsmallest
from typing import NamedTuple

from topiccrawl.expansion.tables import is_unread, likelihood
from topiccrawl.sites.decisions import EARLIER_ROWS, merges_of
from topiccrawl.sites.tags import Tags, stored_tags, tag_fields, tags_of, tags_since
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.rows import row_site
from topiccrawl.storage.store import LINKS, VERDICTS, Row
from topiccrawl.storage.stored_study import CRAWLED

#: A filter that stands beside the crawl states. It selects the members without a page, whatever the cause.
NO_PAGE = "no page"
_TAGS_OFFERED = 300
_NEVER_JUDGED = "No step of the crawl has come to judge it"


class _Entry(NamedTuple):
    #: The hash of the stored record, by which a later overview sees that it need not decode it again.
    version: int
    site: Site
    #: Sorts the likeliest first.
    rank: tuple[float, int, str]
    is_member: bool
    is_decided: bool
    is_unread: bool


def _entry(row: Row, known: _Entry | None) -> _Entry:
    if known and known.version == hash(row["record"]):
        return known
    site = row_site(row)
    rank = -likelihood(site), -len(site.evidence.get("sources", ())), site.site
    return _Entry(hash(row["record"]), site, rank, site.is_member, site.decided, is_unread(site))


def _read_entries(study: StoredStudy, known: dict[str, _Entry], is_same_crawl: bool) -> dict[str, _Entry]:
    """The study's sites, with the undecided ones in the order of their ranks.

    Unless a crawl has written since the `known` entries were read, only members and decided sites can have changed.
    """
    crawl, columns = {"crawl": study.shown.crawl}, ["site", "record"]
    if is_same_crawl:
        names = {
            *study.decisions(EARLIER_ROWS).names(),
            *(name for name, one in known.items() if one.is_member),
        }
        rows = study.store.get(VERDICTS, crawl, sorted(names), columns)
    else:
        names, rows = set(known), study.store.scan(VERDICTS, crawl, columns)
    read = {row["site"]: _entry(row, known.get(row["site"])) for row in rows}
    entries = known | read
    for name in (names & known.keys()) - read.keys():
        del entries[name]
    if any(not one.is_decided and one is not known.get(name) for name, one in read.items()):
        return dict(sorted(entries.items(), key=lambda item: item[1].rank))
    return entries


class Overview:
    """One state of a study. It never changes, so requests can share it."""

    def __init__(self, study: StoredStudy, stamp: str, earlier: "Overview | None") -> None:
        self.stamp = stamp
        self.topics = study.topics()
        self.merges = merges_of(study)
        self._last_entry: int = len(study.log)
        self._tags: Tags = (
            tags_since(study, earlier._tags, earlier._last_entry) if earlier else stored_tags(study)
        )
        self.tag_fields = tag_fields(self._tags)
        self._entries: dict[str, _Entry]
        self._linked_from: dict[str, int]
        # A tag, a name or an answer changes no site and no link, so then those are not read again.
        self.version: tuple[str, str] = (study.shown.crawl, study.revision(["judged"]))
        self._crawled: tuple[str, str] = (study.shown.crawl, study.revision([CRAWLED]))
        if earlier and earlier.version == self.version:
            self._entries, self._linked_from = earlier._entries, earlier._linked_from
        else:
            is_same_crawl = earlier is not None and earlier._crawled == self._crawled
            self._entries = _read_entries(study, earlier._entries if earlier else {}, is_same_crawl)
            counts = study.store.count(LINKS, ["target"], {"crawl": study.shown.crawl})
            self._linked_from = {name: count for (name,), count in counts.items()}
        self.sites = {name: entry.site for name, entry in self._entries.items()}
        self.members = [entry.site for entry in self._entries.values() if entry.is_member]

    def linked_from(self, site: Site) -> int:
        """How many members link to it."""
        return self._linked_from.get(site.site, 0)

    def merge_rank(self, site: Site) -> tuple[bool, bool, int, str]:
        """Of merged sites, the one that sorts first keeps its name: a seed, or else the best linked member."""
        return site.status != "seed", not site.is_member, -self.linked_from(site), site.site

    def tags_of(self, site: Site) -> dict[str, str]:
        return tags_of(site, self._tags)

    @staticmethod
    def standing(site: Site) -> str:
        """Its status, with the user's exclusion told apart from a rule's rejection."""
        if not site.step:
            return "not judged"
        return "excluded" if site.decided and not site.is_member else site.status

    @cached_property
    def has_probabilities(self) -> bool:
        return any(site.probability is not None for site in self.sites.values())

    @cached_property
    def states(self) -> Counter[str]:
        return Counter(site.crawl_state for site in self.members if site.crawl_state)

    @cached_property
    def tag_choices(self) -> list[str]:
        pairs = {pair for tags in self._tags.values() for pair in tags.items()}
        return [f"{field}={value}" for field, value in nsmallest(_TAGS_OFFERED, pairs)]

    def undecided(self, unread: bool | None = None) -> list[Site]:
        """The sites other than seeds that are left to the rules, the likeliest first."""
        entries = (
            one for one in self._entries.values() if not one.is_decided and unread in (None, one.is_unread)
        )
        return [one.site for one in entries if not (one.is_member and one.site.status == "seed")]

    def decided(self) -> list[Site]:
        names = [name for name, one in self._entries.items() if one.is_decided]
        return [self.sites[name] for name in sorted(names)]

    def is_in_state(self, site: Site, state: str) -> bool:
        return site.is_member and not site.pages if state == NO_PAGE else site.crawl_state == state

    def knows(self, name: str) -> bool:
        """Whether the site has been judged, or a member links to it."""
        return name in self.sites or name in self._linked_from

    def site(self, name: str) -> Site:
        return self.sites.get(name) or Site(name, "rejected", reason=_NEVER_JUDGED, url=f"http://{name}/")

    @cached_property
    def texts(self) -> dict[str, str]:
        """For each site that it `knows`, the words by which a search finds it."""
        texts = {name: name for name in self._linked_from}
        for name, site in self.sites.items():
            tags = self.tags_of(site).values() if self._tags else ()
            texts[name] = " ".join(
                [name, *site.aliases, site.title, site.kind, *tags, site.reason.partition("; linked ")[0]]
            ).casefold()
        return texts
