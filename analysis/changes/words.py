"""How the use of each term changed, on the sites that were read on both sides."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from ..terms.keyness import KeyTerm, keyness
from ..terms.keywords import KeywordChooser
from ..terms.vocabulary import Vocabulary, written
from .sides import Side

_MOST_SITES = 300
_FEWEST_SITES = 3
#: A word came if at least this many times as many sites use it as before.
_FACTOR = 3


class WordChange(NamedTuple):
    word: str
    #: This is `came`, `went`, `rose` or `fell`.
    change: str
    old_sites: int
    new_sites: int
    sites_read: int
    #: It is negative where fewer sites use the word than before.
    keyness: float


def compare_words(
    old: Side, new: Side, sites: Sequence[str]
) -> tuple[list[WordChange], dict[str, list[str]]]:
    """Every term whose number of sites changed, the surest first; and the most telling that `came` and `went`."""
    if old.kind_of_text != new.kind_of_text:
        return [], {}
    strength = new.network.degree(weight="weight")
    sites = sorted(sites, key=lambda site: -strength[new.sites[site].site])[:_MOST_SITES]
    # A new motto, or a statement that many sites took up, is a change worth telling, so repeated lines count.
    earlier, later = (
        [Vocabulary(side.texts).with_repeats(side.sites[site].site) for site in sites] for side in (old, new)
    )
    read = len(sites)
    then, now = (Counter(chain.from_iterable(site.counts for site in side)) for side in (earlier, later))
    chooser, rows, telling = KeywordChooser([*earlier, *later]), [], {}
    for verbs, sign, group, more, fewer in (
        (("came", "rose"), 1, later, now, then),
        (("went", "fell"), -1, earlier, then, now),
    ):
        marked = []
        for term, users in more.items():
            if users >= _FEWEST_SITES and users > fewer[term]:
                counts, is_marked = (users, read, fewer[term], read), users >= _FACTOR * fewer[term]
                change = verbs[0] if is_marked else verbs[1]
                rows.append(
                    WordChange(written(term), change, then[term], now[term], read, sign * keyness(*counts))
                )
                marked += [KeyTerm(term, *counts, keyness(*counts))] if is_marked else []
        telling[verbs[0]] = chooser.choose(marked, group)
    return sorted(rows, key=lambda row: (-abs(row.keyness), row.word)), telling
