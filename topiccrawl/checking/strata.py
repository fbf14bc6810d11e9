"""Which sites a check draws: the strata, how many sites from each, and which."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum
from hashlib import blake2b
from statistics import fmean

from topiccrawl.expansion.tables import is_unread
from topiccrawl.storage import Site

#: The allocation expects at least this share of wrong verdicts in any stratum, as the judge may be too sure.
_LEAST_DOUBT = 0.05
#: Every stratum gets this many sites before any gets more.
_LEAST_DRAWN = 2


class Stratum(StrEnum):
    """The values are stored in studies."""

    LIKELY = "likely"
    DOUBTFUL = "doubtful"
    OTHER_MEMBERS = "other members"
    NEAR = "near"
    UNLIKELY = "unlikely"
    REMOTE = "remote"
    OTHER_REJECTED = "other rejected"
    UNREAD = "unread"
    #: The one stratum of a check that was made in format 2.
    MEMBERS = "members"

    @property
    def is_members(self) -> bool:
        return self in (Stratum.LIKELY, Stratum.DOUBTFUL, Stratum.OTHER_MEMBERS, Stratum.MEMBERS)

    @property
    def is_unweighed(self) -> bool:
        """Whether its sites are out without the judge's having weighed their pages."""
        return self in (Stratum.OTHER_REJECTED, Stratum.UNREAD)

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Stratum.LIKELY: "members with a probability of 0.9 or more",
    Stratum.DOUBTFUL: "members with a probability under 0.9",
    Stratum.OTHER_MEMBERS: "members admitted by a rule or by hand",
    Stratum.NEAR: "rejected candidates with a probability of 0.2 or more",
    Stratum.UNLIKELY: "rejected candidates with a probability of 0.02 to 0.2",
    Stratum.REMOTE: "rejected candidates with a probability under 0.02",
    Stratum.OTHER_REJECTED: "candidates rejected by a rule or by hand",
    Stratum.UNREAD: "candidates that could not be read or were waiting",
    Stratum.MEMBERS: "members",
}

#: For each stratum, its sites, each with the chance that it belongs as far as that is known beforehand.
Population = dict[Stratum, dict[str, float]]


def population_of(sites: Iterable[Site]) -> Population:
    """The members and rejected candidates. The seeds are the user's own choice, and stay out."""
    found: Population = defaultdict(dict)
    for site in sites:
        if site.status != "seed":
            probability = None if site.decided else site.probability
            chance = 0.5 * site.is_member if probability is None else probability
            found[_stratum(site, probability)][site.site] = chance
    return {stratum: found[stratum] for stratum in Stratum if stratum in found}


def _stratum(site: Site, probability: float | None) -> Stratum:
    if is_unread(site) and not site.decided:
        return Stratum.UNREAD
    if probability is None:
        return Stratum.OTHER_MEMBERS if site.is_member else Stratum.OTHER_REJECTED
    if site.is_member:
        return Stratum.LIKELY if probability >= 0.9 else Stratum.DOUBTFUL
    return Stratum.NEAR if probability >= 0.2 else Stratum.UNLIKELY if probability >= 0.02 else Stratum.REMOTE


def drawn_from(population: Population, size: int, salt: str) -> dict[str, Stratum]:
    """A random sample of each stratum, all shuffled together. With the same `salt`, a larger one holds a smaller."""
    drawn = {
        name: stratum
        for stratum, count in _allocation(population, size).items()
        for name in _shuffled(population[stratum], salt)[:count]
    }
    # The order of drawing would put the sites of the largest strata first, which would show a coder their verdicts.
    return {name: drawn[name] for name in _shuffled(drawn, f"order {salt}")}


def _shuffled(names: Iterable[str], salt: str) -> list[str]:
    return sorted(names, key=lambda name: blake2b(f"{salt} {name}".encode(errors="replace")).digest())


def _allocation(population: Population, size: int) -> Counter[Stratum]:
    """How many sites to draw from each stratum.

    Half of the sample is members. The unweighed candidates, often by far the most, get only half of the rest.
    Within each part, a site goes to the stratum whose variance it lowers most.
    """
    spreads = {stratum: _spread(chances) for stratum, chances in population.items()}
    counts: Counter[Stratum] = Counter()

    def priority(stratum: Stratum) -> tuple[int, int, int, float]:
        """The stratum with the lowest value gets the next site."""
        count = counts[stratum]
        gain = spreads[stratum] / math.sqrt(max(count * (count + 1), 1))
        half = [other for other in counts if other.is_members == stratum.is_members]
        part = [other for other in half if other.is_unweighed == stratum.is_unweighed]
        in_half, in_part = (sum(counts[other] for other in some) for some in (half, part))
        return min(count, _LEAST_DRAWN), in_half, in_part, -gain

    for _ in range(min(size, sum(map(len, population.values())))):
        chosen = min((one for one in population if counts[one] < len(population[one])), key=priority)
        counts[chosen] += 1
    return counts


def _spread(chances: Mapping[str, float]) -> float:
    """The stratum's size times its expected standard deviation, as in Neyman's allocation."""
    share = min(max(fmean(chances.values()), _LEAST_DOUBT), 1 - _LEAST_DOUBT)
    return len(chances) * math.sqrt(share * (1 - share))
