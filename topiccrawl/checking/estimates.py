"""Precision and recall from the answers on a stratified sample."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from topiccrawl.checking.strata import Stratum

_Z = NormalDist().inv_cdf(0.975)
_DRAWS = 10_000


class StratumAnswers(NamedTuple):
    """A stratum has `size` sites, of which `drawn` are in the sample. Conflicts without a ruling count as `unsure`."""

    stratum: Stratum
    size: int
    drawn: int
    yes: int
    no: int
    unsure: int

    @property
    def answered(self) -> int:
        return self.yes + self.no + self.unsure


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float

    def as_share(self) -> str:
        return f"{self.value:.0%} (95% interval {self.low:.0%} to {self.high:.0%})"


#: A figure is a function of two counts of sites that belong: among the members, and among the rejected.
_Figure = Callable[[np.ndarray, np.ndarray], np.ndarray]


def precision(strata: Sequence[StratumAnswers]) -> Interval | None:
    """The share of the members that belong."""
    members = [one for one in strata if one.stratum.is_members]
    found = _estimate(members, lambda right, _: right / sum(one.size for one in members))
    if found and members[0].stratum is Stratum.MEMBERS:
        # A check of format 2 keeps the interval that its user may have published: Wilson's, for a finite population.
        size, judged = members[0].size, members[0].yes + members[0].no
        effective_size = judged * (size - 1) / (size - judged) if judged < size else math.inf
        return Interval(found.value, *wilson_interval(found.value, effective_size))
    return found


def recall(strata: Sequence[StratumAnswers]) -> Interval | None:
    """The share of the sites that belong which are members. It is not known unless some site does belong."""
    if all(one.stratum.is_members for one in strata) or not any(one.yes for one in strata):
        return None
    return _estimate(strata, lambda right, missed: right / (right + missed))


def missed(strata: Sequence[StratumAnswers]) -> Interval | None:
    """How many of the rejected candidates belong."""
    return _estimate([one for one in strata if not one.stratum.is_members], lambda _, missed: missed)


def bounds(
    figure: Callable[[Sequence[StratumAnswers]], Interval | None], strata: Sequence[StratumAnswers]
) -> tuple[float, float] | None:
    """The figure if every unsure site tells against the study, and if every one tells for it."""

    def settled(for_study: bool) -> Interval | None:
        return figure(
            [
                one._replace(yes=one.yes + one.unsure, unsure=0)
                if one.stratum.is_members == for_study
                else one._replace(no=one.no + one.unsure, unsure=0)
                for one in strata
            ]
        )

    if not any(one.unsure for one in strata):
        return None
    least, most = settled(False), settled(True)
    return (least.value, most.value) if least and most and least.value < most.value else None


def _estimate(strata: Sequence[StratumAnswers], figure: _Figure) -> Interval | None:
    """The figure, with each stratum's share of yes weighted by its size. Every stratum needs a yes or a no.

    The interval comes from simulating the sites without an answer. So a stratum with no yes is still uncertain,
    and one that is answered whole is not. The interval is widened where it would not hold the estimate.
    """
    if not strata or not all(one.yes + one.no for one in strata):
        return None
    totals = np.zeros(2)
    for one in strata:
        totals[int(not one.stratum.is_members)] += one.size * one.yes / (one.yes + one.no)
    value = float(figure(*totals))
    ends = [np.quantile(figure(*_simulated(strata, hopeful)), [0.025, 0.975]) for hopeful in (False, True)]
    return Interval(value, float(min(value, np.min(ends))), float(max(value, np.max(ends))))


def _simulated(strata: Sequence[StratumAnswers], hopeful: bool) -> np.ndarray:
    """Draws of how many sites belong among the members, and how many among the rejected.

    In a stratum that number is beta-binomial. Jeffreys' prior adds half a yes and half a no, and over several
    strata those halves would add up, and pull both ends of an interval towards 50%. So for the `hopeful` end the
    strata share one half answer against the study's verdicts, and for the other end one for them.
    """
    random, totals = np.random.default_rng(0), np.zeros((2, _DRAWS))
    for one in strata:
        is_members = one.stratum.is_members
        shared = 0.5 / sum(other.stratum.is_members == is_members for other in strata)
        yes, no = (0.5, shared) if is_members == hopeful else (shared, 0.5)
        shares = random.beta(one.yes + yes, one.no + no, _DRAWS)
        totals[int(not is_members)] += one.yes + random.binomial(one.size - one.yes - one.no, shares)
    return totals


def wilson_interval(share: float, size: float) -> tuple[float, float]:
    """The 95% interval of a share among `size` independent draws (Wilson 1927)."""
    spread = _Z**2 / size
    middle = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return max(0.0, min(share, middle - margin)), min(1.0, max(share, middle + margin))
