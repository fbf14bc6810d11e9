"""The sites that each member links to, by the units of `admit=evidence`, and what its links to each count for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter

from topiccrawl.rules.dossier import Mention
from topiccrawl.rules.evidence import vote_of
from topiccrawl.rules.units import Units, front_of, is_front_path, other_name
from topiccrawl.sites.tally import Outlink, Tally
from topiccrawl.text.wording import commonest
from topiccrawl.urls.filters import is_file
from topiccrawl.urls.sites import is_front_page, without_mirror

#: A page that links to the front pages of this many sites is a list of sites, as a blogroll is.
_SITES_OF_A_LIST = 5


@dataclass
class _Known:
    """What has been made of one tally."""

    tally: Tally
    hosts: set[str]
    #: Its mentions, and how many folders of its hosts were known then.
    mentions: dict[str, Mention] = field(default_factory=dict)
    folders: int = -1


class Mentions:
    """A member's mentions are made again only if its tally has changed, or a linked host has got a new folder."""

    def __init__(self, universities: Collection[str]) -> None:
        self.units = Units(universities)
        self._known: dict[str, _Known] = {}

    def of(self, tallies: Iterable[Tally]) -> list[dict[str, Mention]]:
        """Each tally's mentions, by linked site. A folder that one tally shows to be a site is one for all."""
        all_known, folders = list(map(self._learn, tallies)), self.units.folders
        for known in all_known:
            count = sum(len(folders[host]) for host in known.hosts & folders.keys())
            if count != known.folders:
                known.mentions, known.folders = self._mentions_in(known.tally), count
        return [known.mentions for known in all_known]

    def _learn(self, tally: Tally) -> _Known:
        """Take note of the personal folders that a member's links show."""
        if (known := self._known.get(tally.site)) and known.tally is tally:
            return known
        links = [link for host in tally.targets for link in tally.outlinks(host)]
        fronts = Counter(chain.from_iterable(link.sources for link in links if is_front_page(link.url)))
        for link in links:
            is_listed = fronts.get(link.sources[0], 0) >= _SITES_OF_A_LIST
            self.units.learn(link.url, link.site, link.anchor, is_listed=is_listed)
        known = self._known[tally.site] = _Known(tally, set(map(without_mirror, tally.targets)))
        return known

    def _mentions_in(self, tally: Tally) -> dict[str, Mention]:
        by_site: dict[str, list[tuple[Outlink, str]]] = defaultdict(list)
        pages: dict[str, set[int]] = defaultdict(set)
        for host in tally.targets:
            for link in tally.outlinks(host):
                name, path = self.units.split(link.url, host)
                by_site[name].append((link, path))
                pages[name].update(link.sources)
        listed = Counter(chain.from_iterable(pages.values()))
        return {
            name: _mention(tally.site, name, links, len(pages[name]), listed)
            for name, links in by_site.items()
        }


def _mention(
    member: str, name: str, links: Sequence[tuple[Outlink, str]], pages: int, listed: Counter[int]
) -> Mention:
    """`links` lead to the site `name`, each with its path there. `listed` counts the sites that each page links to."""
    rated, aliases = [], set()
    fronts: dict[str, int] = {}
    for link, path in links:
        beside = min(map(listed.__getitem__, link.sources))
        vote = vote_of(link.place, link.rel, beside)
        rated.append(((vote is not None, bool(vote), is_front_path(path), vote or 0), vote, beside, link))
        front = front_of(link.url, link.site, name, path)
        fronts[front] = fronts.get(front, 0) + len(link.sources)
        if link.site != name and (alias := other_name(name, link.site)):
            aliases.add(alias)
    (_, _, is_front, _), vote, beside, best = max(rated, key=itemgetter(0))
    url = best.url if len(links) == 1 else _most_linked_page([link for link, _ in links])
    front, other_names = commonest(fronts), tuple(sorted(aliases))
    return Mention(member, pages, vote, best.place, best.anchor, beside, is_front, front, url, other_names)


def _most_linked_page(links: list[Outlink]) -> str:
    """A file's URL is taken only where all links lead to files."""
    links.sort(key=lambda link: -len(link.sources))
    return next((link for link in links if not is_file(link.url)), links[0]).url
