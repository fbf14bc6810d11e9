"""Choosing, among a group's key terms, the few that say what it is about."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from .keyness import P_001, KeyTerm, key_terms, keyness
from .vocabulary import SiteTerms, Vocabulary, written

_KEYWORDS = 10
#: A term that fewer sites than this share is more often chance than the community's subject.
_FEWEST_SITES = 3
#: A pair of words says more than one word but is used far less, so each use counts this many times.
_PAIR_WEIGHT = 3
_OTHERS_COMPARED = 200


def community_keywords(members: Mapping[int, Sequence[str]], vocabulary: Vocabulary) -> dict[int, list[str]]:
    """The keywords of each community that has a term which is clearly its own, on enough of its sites."""
    community = {name: number for number, names in members.items() for name in names}
    sites = dict(vocabulary.of(community))
    chooser = KeywordChooser(list(sites.values()))
    keywords = {}
    for number, rows in key_terms(sites.items(), community).items():
        # What most other sites use too is common speech, however surely this community uses it more.
        rows = [row for row in rows if 2 * row.other_sites < row.other_sites_read]
        if any(row.keyness >= P_001 and row.sites >= _FEWEST_SITES for row in rows):
            own = [terms for name, terms in sites.items() if community[name] == number]
            others = [terms for name, terms in sites.items() if community[name] != number]
            keywords[number] = chooser.choose(_against_the_unlike(rows, others), own)
    return keywords


def _against_the_unlike(rows: Sequence[KeyTerm], others: Sequence[SiteTerms]) -> Iterator[KeyTerm]:
    """The rows with their keyness against the half of the other sites that use them least.

    A field often falls into several communities. Against all others, the field's own words would lose to those that
    only tell its communities apart, such as the name of a school.
    """
    terms = {row.term for row in rows}
    sample = others[:: len(others) // _OTHERS_COMPARED + 1]
    shared = [(terms.intersection(site.counts), len(site.counts)) for site in sample]
    unlike = sorted(shared, key=lambda site: len(site[0]) / site[1])[: len(sample) // 2 + 1]
    users = Counter(chain.from_iterable(used for used, _ in unlike))
    for row in rows:
        yield row._replace(keyness=max(0, keyness(row.sites, row.sites_read, users[row.term], len(unlike))))


class KeywordChooser:
    """Chooses keywords. It learns from all `sites` which words are names, such as those of people and streets."""

    def __init__(self, sites: Sequence[SiteTerms]) -> None:
        self._sites = sites
        self._users = Counter(chain.from_iterable(site.words for site in sites))
        self._users_as_name = Counter(chain.from_iterable(site.names for site in sites))

    def choose(self, rows: Iterable[KeyTerm], group: Sequence[SiteTerms]) -> list[str]:
        """The terms by keyness, rarity and how much the group's sites use them. None repeats another's stem."""
        row_of = {row.term: row for row in rows}
        terms, uses = set(row_of), defaultdict(list)
        for site in group:
            length = math.hypot(*site.counts.values())
            for term in terms.intersection(site.counts):
                uses[term].append(site.counts[term] / length)
        scores = {term: self._score(row, uses[term]) for term, row in row_of.items()}
        chosen: list[str] = []
        used: set[str] = set()
        for term in sorted(filter(scores.get, scores), key=lambda term: (-scores[term], term)):
            if not used & (stems := {word.removesuffix("s")[:5] for word in term.split()}):
                chosen.append(written(" ".join(map(self._spelling, term.split()))))
                used |= stems
                if len(chosen) == _KEYWORDS:
                    break
        return chosen

    def _score(self, row: KeyTerm, uses: list[float]) -> float:
        rarity = math.log((row.sites_read + row.other_sites_read) / (row.sites + row.other_sites))
        # A word loses weight if more than half of the sites that use it write it as a name.
        ordinary = min(
            1, *(2 - 2 * self._users_as_name[word] / self._users[word] for word in row.term.split())
        )
        # The site that uses a term most is left out, so that no single site names its group.
        use = sum(sorted(uses)[:-1]) * (_PAIR_WEIGHT if " " in row.term else 1)
        return round(row.keyness * rarity * ordinary * use, 9)

    def _spelling(self, word: str) -> str:
        users = (site for site in reversed(self._sites) if word in site.counts and word not in site.names)
        return next(users).spellings.get(word, word)
