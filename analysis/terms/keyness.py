"""Keyness: how surely more sites of one group use a term than of another.

It is Dunning's log-likelihood ratio on counts of sites, which Egbert and Biber (2019) call text dispersion keyness.
One site counts once, however often it repeats a term.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

from .vocabulary import SiteTerms

Group = TypeVar("Group")

#: The keyness that one term reaches by chance with a probability of 5% and of 0.1%.
P_05, P_001 = 3.84, 10.83


class KeyTerm(NamedTuple):
    term: str
    #: How many of the group's read sites use it, and how many of all other read sites.
    sites: int
    sites_read: int
    other_sites: int
    other_sites_read: int
    keyness: float


@lru_cache(100_000)
def keyness(sites: int, read: int, other_sites: int, other_read: int) -> float:
    """G² of the two-by-two table. It is negative if the others' share is the larger."""
    total, users = read + other_read, sites + other_sites
    cells = (
        (sites, read * users),
        (other_sites, other_read * users),
        (read - sites, read * (total - users)),
        (other_read - other_sites, other_read * (total - users)),
    )
    ratio = 2 * sum(seen * math.log(seen * total / margins) for seen, margins in cells if seen)
    return round(ratio if sites * other_read >= other_sites * read else -ratio, 2)


def key_terms(
    sites: Iterable[tuple[str, SiteTerms]], group_of: Mapping[str, Group]
) -> dict[Group, list[KeyTerm]]:
    """For each group, the terms of two or more of its sites whose keyness reaches `P_05`, the strongest first."""
    read: Counter[Group] = Counter()
    users: dict[Group, Counter[str]] = defaultdict(Counter)
    for name, terms in sites:
        read[group_of[name]] += 1
        users[group_of[name]].update(terms.counts.keys())
    # Most terms are those of one site alone, and need not be counted across the groups.
    shared = {group: [term for term, own in counts.items() if own >= 2] for group, counts in users.items()}
    all_users = dict.fromkeys(chain.from_iterable(shared.values()), 0)
    for counts in users.values():
        for term in filter(all_users.__contains__, counts):
            all_users[term] += counts[term]

    def rows_of(group: Group) -> Iterator[KeyTerm]:
        other_read = read.total() - read[group]
        for term in shared[group]:
            own = users[group][term]
            counts = own, read[group], all_users[term] - own, other_read
            if (value := keyness(*counts)) >= P_05:
                yield KeyTerm(term, *counts, value)

    return {group: sorted(rows_of(group), key=lambda row: (-row.keyness, row.term)) for group in read}
