"""One side of a comparison: a study's sites and links under their latest names, and what it could not read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import PurePath
from statistics import median_low
from typing import NamedTuple
from zlib import crc32

from topiccrawl.expansion.arguments import encoder_name
from topiccrawl.expansion.report import growth_of
from topiccrawl.expansion.tables import is_unread
from topiccrawl.reports.repeating import Judge, Question, questions_of
from topiccrawl.sites.counting import AllVisits
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.tally import Tally, hosts_by_member, link_strength, stored_tally
from topiccrawl.storage import Page, Site, Skip, StoredStudy
from topiccrawl.storage.store import VISITS
from topiccrawl.storage.stored_study import index_of
from topiccrawl.storage.without_text import lacks_text
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import own_domain, site_host
from topiccrawl.urls.skips import PASSING_SKIPS, SETTING_SKIPS

from ..graphs.studies import study_network, study_texts

#: The skips of a URL that may be a page with links.
_GAPS = PASSING_SKIPS | SETTING_SKIPS | {Skip.DROPPED}
_MOST_HOPS = 5
_NAME_THE_JUDGE = ("admit", "encoder", "colink")


class Captures(NamedTuple):
    """The keys of a site's pages."""

    read: set[str]
    failed: set[str]


class Scope:
    """The URLs that either study counts for a site."""

    def __init__(self, records: list[Site]) -> None:
        self.index = index_of(records)
        self.domains = {_domain(name) for site in records for name in (site.site, *site.aliases)}


@lru_cache(maxsize=100_000)
def _domain(site: str) -> str:
    return own_domain(site_host(site))


class Side:
    """`renames` gives the later name of each site that has moved. All other names here are the later ones."""

    def __init__(
        self, study: StoredStudy, sites: Iterable[Site], renames: Mapping[str, str], name: str = ""
    ) -> None:
        self.study = study = study.shown
        self.renames = renames
        self.name = self.label = name or study.name
        # Where a study has a site under both names, it is the member that was read.
        ranked = sorted(sites, key=lambda site: (site.is_member, site.pages > 0, site.site in renames))
        self.sites = {self.latest(site.site): site for site in ranked}
        self.members = {name for name, site in self.sites.items() if site.is_member}
        self.seeds = {name for name, site in self.sites.items() if site.status == "seed"}
        decisions = Decisions(study)
        self.decided: dict[str, bool | str] = {
            self.latest(site): one.include for site, one in decisions.verdicts.items()
        }
        self.decided |= {self.latest(site): into for site, into in decisions.merges.items()}
        question = next((one for one in questions_of(study.whole) if one.crawl == study.crawl), None)
        self.arguments = _arguments(study, question)
        #: What chose the members, in words.
        self.judge = _judge(question)
        self.growth = growth_of(study)
        self.is_unfinished = study.is_unfinished()
        self.links: dict[str, dict[str, int]] = defaultdict(dict)
        for source, target, weight in study.links():
            source, target = self.latest(source), self.latest(target)
            if source != target:
                self.links[source][target] = self.links[source].get(target, 0) + weight
        self.network = study_network(study)
        self.texts = study_texts(study)
        self._fronts: dict[str, Page | None] = {}
        self._captures: dict[str, Captures] = {}
        self._tally = lru_cache(maxsize=1)(self._read_tally)

    def latest(self, name: str) -> str:
        return self.renames.get(name, name)

    @cached_property
    def date(self) -> str:
        """The day on which the middle one of its seeds' front pages was captured."""
        fronts = map(self._front, sorted(self.seeds or self.members)[:200])
        return median_low([page.fetched_at[:10] for page in fronts if page and not page.skip] or [""])

    @cached_property
    def kind_of_text(self) -> str:
        """Words can be compared only between texts of one kind: `main`, `whole` as in format 1, or `none`."""
        if lacks_text(self.study):
            return "none"
        return "whole" if any(page.is_format_1 for page in islice(self.study.pages(), 20)) else "main"

    def was_read(self, site: str) -> bool:
        if site in self.members:
            return self.sites[site].pages > 0
        front = self._front(site) if site in self.sites else None
        return front is not None and not front.skip

    def is_unread_candidate(self, site: str) -> bool:
        """Whether it was never judged, and so might have been a member."""
        return site in self.sites and is_unread(self.sites[site])

    def failure(self, site: str) -> str:
        """The skip of the site's front page, if it was asked for and gave neither a page nor a redirect."""
        front = self._front(site) if site in self.sites else None
        return front.skip if front and front.skip != Skip.REDIRECT else ""

    def redirect_of(self, site: str) -> str:
        """The other site to which the front page leads, if it does."""
        front = self._front(site) if site in self.sites and not self.was_read(site) else None
        return front.links[0].site if front and front.skip == Skip.REDIRECT and front.links else ""

    def outcome(self, site: str) -> str:
        """How far the site was read, in a word or two."""
        if not self.was_read(site) and self.failure(site) in (Skip.NOT_ARCHIVED, Skip.ARCHIVE_DOWN):
            return "not archived"
        return self.sites[site].crawl_state or "not read"

    def has_failures(self, site: str) -> bool:
        return not _GAPS.isdisjoint(self.sites[site].evidence.get("skips", ()))

    def captures(self, site: str) -> Captures:
        if site not in self._captures:
            name, captures = self.sites[site].site, Captures(set(), set())
            for host in self._hosts.get(name, ()):
                for visit in self.study.store.scan(
                    VISITS, {"crawl": self.study.crawl, "site": host}, ["key", "skip"]
                ):
                    is_own = self._index.owner(f"http://{visit['key']}", host) == name
                    if is_own and (not visit["skip"] or visit["skip"] in _GAPS):
                        (captures.failed if visit["skip"] else captures.read).add(visit["key"])
            self._captures[site] = captures
        return self._captures[site]

    def links_into(self, source: str, target: Scope) -> tuple[int, set[str]]:
        """The strength of all links from `source` to any URL of `target`, and the pages that hold them."""
        tally, by_domain = self._tally(source)
        links = [
            link
            for domain in target.domains
            for host in by_domain.get(domain, ())
            for link in tally.outlinks(host)
            if target.index.owner(link.url, host)
        ]
        pages = {tally.keys[number] for link in links for number in link.sources}
        return link_strength(links, tally.keys, tally.size, tally.counting) if links else 0, pages

    def has_read(self, site: str, keys: set[str]) -> bool:
        """Whether the links of any of these pages of a member were counted."""
        if self.sites[site].crawl_state == "script-only":
            return False
        return not (keys & self.captures(site).read).isdisjoint(self._tally(site)[0].keys)

    def _read_tally(self, site: str) -> tuple[Tally, dict[str, list[str]]]:
        member = self.sites[site]
        tally = stored_tally(self.study, member.site) or self._all_visits.tally(member)
        by_domain = defaultdict(list)
        for host in tally.targets:
            by_domain[_domain(host)].append(host)
        return tally, by_domain

    @cached_property
    def _index(self) -> SiteIndex:
        return index_of(self.sites[name] for name in self.members)

    @cached_property
    def _all_visits(self) -> AllVisits:
        return AllVisits(self.study, self._index)

    @cached_property
    def _hosts(self) -> dict[str, list[str]]:
        return hosts_by_member(self.study.count_visits("site"), self._index)

    def _front(self, site: str) -> Page | None:
        """The front page's capture, after any redirects within the site."""
        if site not in self._fronts:
            url, page = self.sites[site].url, None
            for _ in range(_MOST_HOPS):
                page = self.study.get_pages([page_key(url)], links=True).get(page_key(url))
                if not (
                    page and page.skip == Skip.REDIRECT and page.links and page.links[0].site == page.site
                ):
                    break
                url = page.links[0].url
            self._fronts[site] = page
        return self._fronts[site]


def _judge(question: Question | None) -> str:
    if not (question and question.judge):
        return "a crawl of pages"
    encoder = question.values.get("encoder") if question.judge == Judge.LEARNED else None
    return question.judge + (f" with the encoder {PurePath(encoder_name(encoder)).name}" if encoder else "")


def _arguments(view: StoredStudy, question: Question | None) -> dict[str, str]:
    """All but the judge that shapes the verdicts, as text. The user's lists go by their content, as files may move."""
    values = {"crawl": view.crawl} | (question.values if question else {})
    kept = dict(view.own("criteria").items())
    values["steps"] = ", ".join(kept.get("steps", ()))
    for name in ("blocklist", "universities"):
        values[name] = f"the list {crc32(str(kept[name]).encode()):08x}" if kept.get(name) else None
    values["version"] = question.runs[-1]["version"] if question and question.runs else None
    settings = question.settings if question else {}
    values |= {name: settings.get(name, "the default") for name in ("ROBOTSTXT_OBEY", "DEPTH_LIMIT")}
    return {
        name: "none" if value in (None, "") else str(value)
        for name, value in values.items()
        if name not in _NAME_THE_JUDGE
    }


def read_sides(
    old: StoredStudy, new: StoredStudy, old_name: str = "", new_name: str = ""
) -> tuple[Side, Side]:
    before, after = list(old.sites()), list(new.sites())
    members = {site.site for site in before if site.is_member}
    renames = {alias: site.site for site in after for alias in site.aliases if alias in members}
    # The earlier study may have seen an address lead to another, and the site has since gone back to the first.
    read = {site.site for site in after if site.is_member and site.pages} - Decisions(old.shown).merges.keys()
    returned = {
        site.site: alias
        for site in before
        for alias in site.aliases
        if site.is_member and alias in read and site.site not in read
    }
    renames = returned | renames
    sides = Side(old, before, renames, old_name), Side(new, after, returned, new_name)
    # A side without a given name is called by its month where that tells the two apart, and else by its file.
    months = [f"{date.fromisoformat(side.date):%B %Y}" if side.date else "" for side in sides]
    are_dated = all(months) and months[0] != months[1]
    choices = (
        [
            f"{name} ({month})" if name and are_dated else name
            for name, month in zip((old_name, new_name), months, strict=True)
        ],
        months,
        [PurePath(side.name).name for side in sides],
        [side.name for side in sides],
        ["the old study", "the new study"],
    )
    sides[0].label, sides[1].label = next(pair for pair in choices if all(pair) and pair[0] != pair[1])
    return sides
