"""The members' corpus: the pages in their walks. Whatever shows, counts or exports the members' pages asks here.

A study stores other pages too: the first pages of candidates, those of sites that have left, and those of its other
crawls. A member's tally names the pages of its walk, and every decision brings the tallies up to date.
"""

from collections.abc import Iterator
from functools import cached_property

from topiccrawl.sites.tally import hosts_by_member, stored_keys
from topiccrawl.storage import Page, StoredStudy
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.store import VISITS
from topiccrawl.text.wording import counted
from topiccrawl.urls.scope import SiteIndex


class Corpus:
    """The pages of the members that `study` shows."""

    def __init__(self, study: StoredStudy) -> None:
        self._study = study
        self._view = study.shown

    @property
    def size(self) -> int:
        return sum(site.pages for site in self._view.members())

    def keys_of(self, member: str) -> list[str]:
        """The keys of a member's pages, in order."""
        if (keys := stored_keys(self._view, member)) is None:
            # Format 1 had no tallies, and counted every page that lay within a member.
            pages = (page for host in self._hosts.get(member, ()) for page in self._view.pages(host))
            return sorted(page.key for page in pages if self._index.owner(page.url, page.site) == member)
        visits = self._view.store.get(VISITS, {"crawl": self._view.crawl}, keys, ["key", "skip"])
        return sorted(visit["key"] for visit in visits if not visit["skip"])

    def pages(self, links: bool = False, text: bool = False) -> Iterator[Page]:
        """All members' pages, in order of their keys."""
        keys = {key for site in self._view.members() for key in self.keys_of(site.site)}
        return (page for page in self._study.pages(text=text, links=links) if page.key in keys)

    @cached_property
    def _index(self) -> SiteIndex:
        return self._view.site_index()

    @cached_property
    def _hosts(self) -> dict[str, list[str]]:
        return hosts_by_member(self._view.count_visits("site"), self._index)


def has_corpus(study: StoredStudy) -> bool:
    """Whether the study shows the crawl of the members. The pages of a topic or a sample are all that it stored."""
    return study.crawl in ("", MEMBERS) and MEMBERS in study.crawls()


def corpus_lines(study: StoredStudy) -> list[str]:
    """How many of the stored pages are the members', if not all are."""
    if not has_corpus(study):
        return []
    size = Corpus(study).size
    if (others := study.whole.count_visits("skip").get("", 0) - size) <= 0:
        return []
    return [
        f"Corpus: {counted(size, 'page')} of members. `export pages --all` adds {counted(others, 'other page')}, "
        "such as those read to judge candidates."
    ]
