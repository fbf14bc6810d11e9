"""Shares with their intervals, and the fit over groups."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from topiccrawl.checking.estimates import wilson_interval

_TAIL = 0.975


@dataclass(frozen=True)
class Estimate:
    """A share with its 95% interval."""

    share: float
    low: float
    high: float
    covered: int
    sampled: int

    def __str__(self) -> str:
        return f"{self.share:.1%} ({self.low:.1%} to {self.high:.1%}), {self.covered:,} of {self.sampled:,}"


@dataclass(frozen=True)
class GroupFit:
    slope: float
    #: R² is uncentred, as for any line through the origin. It is None where nothing is covered.
    r_squared: float | None
    groups: int


def estimate(held: np.ndarray, clusters: np.ndarray | None = None) -> Estimate:
    """The share of `held` that is true, with Wilson's interval.

    Collections take or miss whole sites. So with several `clusters`, the interval is that of the smaller number
    of independent pages that would be as uncertain.

    >>> print(estimate(np.arange(100) < 60))
    60.0% (50.2% to 69.1%), 60 of 100
    """
    share = float(held.mean())
    size = len(held) if clusters is None else _effective_size(held, clusters)
    return Estimate(share, *wilson_interval(share, size), int(held.sum()), len(held))


def _effective_size(held: np.ndarray, clusters: np.ndarray) -> float:
    """How many independent pages would be as uncertain, by the delete-one-cluster jackknife and Student's t.

    The jackknife stays right where one site has most of the pages.
    """
    _, numbers, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    count, total, share = len(sizes), len(held), held.mean()
    if count == 1:
        return total
    # This is Kish's effective number of clusters, to which small sites add little.
    equal_clusters = float(total**2 / (sizes**2).sum())
    if share in (0, 1):  # The variance is zero here, so each site counts as one draw.
        return equal_clusters
    without_each = (held.sum() - np.bincount(numbers, held)) / (total - sizes)
    variance = (count - 1) / count * ((without_each - share) ** 2).sum()
    independent = min(total, share * (1 - share) / variance) if variance else total
    return float(independent * (ndtri(_TAIL) / stdtrit(min(count - 1, equal_clusters), _TAIL)) ** 2)


def fit_groups(sampled: np.ndarray, covered: np.ndarray) -> GroupFit:
    """Least squares of covered against sampled pages, through the origin: an empty group covers nothing."""
    sampled, covered = sampled.astype(float), covered.astype(float)
    slope = float(sampled @ covered / (sampled @ sampled))
    unexplained = ((covered - slope * sampled) ** 2).sum()
    return GroupFit(
        slope, float(1 - unexplained / (covered @ covered)) if covered.any() else None, len(sampled)
    )
