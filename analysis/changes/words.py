"""The words that came into use, and those that went, on the sites that were read on both sides."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from topiccrawl.text.words import fold

from ..communities.keywords import summed_weights, users_of_terms
from .sides import Side

_MOST_SITES = 150
_LISTED = 10
_FEWEST_SITES = 3
#: A word came if at least this many times as many sites use it as before.
_FACTOR = 3


class WordChange(NamedTuple):
    word: str
    #: This is `came` or `went`.
    change: str
    old_sites: int
    new_sites: int


def compare_words(old: Side, new: Side, sites: Sequence[str]) -> list[WordChange]:
    """The words and pairs of words whose use changed most, on the best linked of `sites`."""
    if old.kind_of_text != new.kind_of_text:
        return []
    strength = dict(new.network.degree(weight="weight"))
    sample = sorted(sites, key=lambda site: -strength[new.sites[site].site])[:_MOST_SITES]
    came = [WordChange(word, "came", fewer, more) for word, more, fewer in _spread(new, old, sample)]
    return came + [WordChange(word, "went", more, fewer) for word, more, fewer in _spread(old, new, sample)]


def _spread(side: Side, other: Side, sites: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Each term that far more sites use on `side` than on the `other`, with the two numbers."""
    here = users_of_terms(map(side.terms, sites))
    now, then = summed_weights(map(side.terms, sites)), summed_weights(map(other.terms, sites))
    # Where the sites have simply grown, every word is used more.
    growth = max(1, sum(now.values()) / (sum(then.values()) or 1))
    ordinary = {word for site in sites for word in side.terms(site).ordinary}
    rises = {
        # A pair of words says more than one, so it wins where it is nearly as common.
        term: (use - growth * then.get(term, 0)) * (1.5 if " " in term else 1)
        for term, use in now.items()
        if use >= _FACTOR * growth * then.get(term, 0) and here[term] >= _FEWEST_SITES
    }
    ranked = sorted(rises, key=lambda term: (-round(rises[term], 9), term))
    text_of = cache(lambda site: fold(" ".join(other.texts(site))).replace("-", " "))
    used: set[str] = set()
    listed = 0
    # Names, which no site writes in lower case, are left out.
    for term in [term for term in ranked if ordinary.issuperset(term.split())][: 10 * _LISTED]:
        if listed == _LISTED or used.intersection(stems := {word[:5] for word in term.split()}):
            continue
        # A site's terms are only its commonest, so the other side's whole pages are searched as well.
        fewer = sum(term in other.terms(site).weights or term in text_of(site) for site in sites)
        if here[term] >= _FACTOR * fewer:
            used |= stems
            listed += 1
            yield term, here[term], fewer
