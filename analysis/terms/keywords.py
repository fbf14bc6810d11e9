"""Choosing, among a group's key terms, the few that say what it is about."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .keyness import P_001, KeyTerm, key_terms, keyness
from .vocabulary import SiteTerms, Vocabulary, written

_KEYWORDS = 10
#: What fewer sites than this share is chance more often than a subject.
_FEWEST_SITES = 3
#: Two words say more than one, and are used far less.
_PAIR_WEIGHT = 3
_OTHERS_COMPARED = 200


def community_keywords(members: Mapping[int, Sequence[str]], vocabulary: Vocabulary) -> dict[int, list[str]]:
    """The keywords of each community that has a term which is clearly its own, on enough of its sites."""
    community = {name: number for number, names in members.items() for name in names}
    sites = dict(vocabulary.of(community))
    chooser = KeywordChooser(sites.values())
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
    unlike = sorted(sample, key=lambda site: len(site.counts.keys() & terms) / len(site.counts))
    unlike = unlike[: len(sample) // 2 + 1]
    users = Counter(term for site in unlike for term in site.counts.keys() & terms)
    for row in rows:
        yield row._replace(keyness=max(0, keyness(row.sites, row.sites_read, users[row.term], len(unlike))))


class KeywordChooser:
    """It learns from all sites which words are names, such as those of people and streets."""

    def __init__(self, sites: Iterable[SiteTerms]) -> None:
        self._users: Counter[str] = Counter()
        self._ordinary: Counter[str] = Counter()
        self._spelling: dict[str, str] = {}
        for site in sites:
            self._users.update(site.counts.keys())
            self._ordinary.update(site.ordinary.keys())
            self._spelling |= site.ordinary

    def choose(self, rows: Iterable[KeyTerm], group: Sequence[SiteTerms]) -> list[str]:
        """The terms by keyness, rarity and how much the group's sites use them. None repeats another's stem."""
        lengths = [math.hypot(*site.counts.values()) for site in group]

        def score(row: KeyTerm) -> float:
            uses = [
                site.counts.get(row.term, 0) / length for site, length in zip(group, lengths, strict=True)
            ]
            rarity = math.log((row.sites_read + row.other_sites_read) / (row.sites + row.other_sites))
            ordinary = min(1, *(2 * self._ordinary[word] / self._users[word] for word in row.term.split()))
            # The site that uses a term most is left out, so that no single site names its group.
            use = sum(sorted(uses)[:-1]) * (_PAIR_WEIGHT if " " in row.term else 1)
            return round(row.keyness * rarity * ordinary * use, 9)

        scores = {row.term: score(row) for row in rows}
        chosen: list[str] = []
        used: set[str] = set()
        for term in sorted(filter(scores.get, scores), key=lambda term: (-scores[term], term)):
            stems = {word.removesuffix("s")[:5] for word in term.split()}
            if len(chosen) < _KEYWORDS and not stems & used:
                chosen.append(written(" ".join(map(self._spelling.__getitem__, term.split()))))
                used |= stems
        return chosen
