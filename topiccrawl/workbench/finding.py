"""The one search for sites, which Sites, Review and the map share."""

from collections import defaultdict
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

from topiccrawl.sites.seed import parse_seed
from topiccrawl.sites.tally import stored_tally
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.stored_study import index_of, others_index
from topiccrawl.urls.sites import site_of
from topiccrawl.workbench.overview import Overview


class _LinkWords(NamedTuple):
    """The words of one member's links to other sites, with the URLs that each leads to."""

    #: What the member's tally was counted from.
    basis: object
    urls: dict[str, list[str]]


class FoundSites(NamedTuple):
    #: The sites that hold the query as an address, or have all its words in their names, title, tags or reason.
    sites: dict[str, Site]
    #: The others to which a link has all its words. They stand apart, since a link to a video says little of YouTube.
    by_links: list[Site]


class Finder:
    """Keeps the words of the members' links, which are slow to read."""

    def __init__(self) -> None:
        self._words: dict[str, _LinkWords] = {}
        self._reading = Lock()

    def find(self, study: StoredStudy, seen: Overview, query: str) -> FoundSites:
        """Among the results are the linked and the visited sites that were never judged."""
        words, owner = query.casefold().split(), _owner_function(seen)

        def has_words(text: str) -> bool:
            return all(map(text.__contains__, words))

        names: dict[str, None] = {}
        if seed := parse_seed(query):
            named = (owner(seed.url), *seen.sites.keys() & {seed.site})
            names |= dict.fromkeys(
                one for one in named if seen.knows(one) or next(study.visits(site=one), None)
            )
        names |= dict.fromkeys(name for name, text in seen.texts.items() if has_words(text))
        visited = filter(has_words, study.shown.count_visits("site"))
        names |= dict.fromkeys(owner(f"http://{name}/") for name in visited if not seen.knows(name))
        linked: dict[str, None] = {}
        for member in self._link_words(study, seen):
            for anchor in filter(has_words, member.urls):
                linked |= dict.fromkeys(filter(seen.knows, map(owner, member.urls[anchor])))
        return FoundSites(
            {name: seen.site(name) for name in names},
            [seen.site(name) for name in linked if name not in names],
        )

    def _link_words(self, study: StoredStudy, seen: Overview) -> list[_LinkWords]:
        with self._reading:
            known, self._words = self._words, {}
            for site in seen.members:
                basis, found = (site.pages, site.aliases, site.without), known.get(site.site)
                is_current = found and found.basis == basis
                self._words[site.site] = (
                    found if found and is_current else _LinkWords(basis, _urls_by_words(study, site))
                )
            return list(self._words.values())


def _urls_by_words(study: StoredStudy, member: Site) -> dict[str, list[str]]:
    found = defaultdict(list)
    if tally := stored_tally(study, member.site):
        for link in (link for host in tally.targets for link in tally.outlinks(host) if link.anchor):
            found[link.anchor.casefold()].append(link.url)
    return found


def _owner_function(seen: Overview) -> Callable[[str], str]:
    members, others = index_of(seen.members), others_index(seen.sites.values())
    return lambda url: members.owner(url) or others.owner(url) or site_of(url)
