"""The forces of a LinLog layout (Noack 2007), and the removal of overlaps.

igraph has no LinLog, and networkx's ForceAtlas2 in LinLog mode takes many times as long.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

_STEPS = 120
_MOMENTUM = 0.85
# A block of this many pairs stays in the processor's cache. It is also too small for BLAS to spread over
# threads, whose number could change the rounding.
_PAIRS_A_BLOCK = 60_000


def relax(
    points: np.ndarray,
    weights: sparse.csr_array,
    mass: np.ndarray,
    gravity: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Move `points`, given as complex numbers, to a minimum of the LinLog energy.

    A link pulls with its weight at any length, and two nodes repel with the product of their masses
    over their distance. `gravity` gives the pull that holds unconnected parts together. The masses sum to 1.
    """
    links = sparse.triu(weights, k=1).tocoo()
    first, second = links.row.astype(np.intp), links.col.astype(np.intp)
    ends = sparse.csr_array(
        (np.r_[links.data, -links.data], (np.r_[first, second], np.tile(np.arange(links.nnz), 2))),
        shape=(len(points), links.nnz),
        dtype=np.complex64,
    )
    inertia = mass + weights.sum(axis=1)
    softening = 0.02 / len(points)
    velocity = np.zeros_like(points)
    for rate in np.geomspace(0.08, 0.004, _STEPS):
        rough = points.astype(np.complex64)
        spans = rough.take(second) - rough.take(first)
        spans *= 1 / np.sqrt(spans.real**2 + spans.imag**2 + 10 * softening)
        force = ends @ spans + mass * (_repulsion(rough, mass, softening) + gravity(points))
        velocity = _MOMENTUM * velocity + rate * force / inertia
        points = points + velocity
    return points


def _repulsion(points: np.ndarray, mass: np.ndarray, softening: float) -> np.ndarray:
    """For each point p, the sum of m * (p - q) / |p - q|² over all points q, as products of matrices."""
    x, y, ones = points.real, points.imag, np.ones(len(points), np.float32)
    squares = x * x + y * y
    # The factor keeps rounding from making a squared distance negative far from the middle.
    rows = np.array([x, y, squares * 1.000002 + softening, ones]).T
    columns = np.array([-2 * x, -2 * y, ones, squares])
    moments = np.array([mass, mass * x, mass * y], np.float32)
    sums = np.zeros_like(moments)
    block = _PAIRS_A_BLOCK // len(points)
    # Each pair is worked out once, and counted for both of its ends.
    for start in range(0, len(points), block):
        end = start + block
        nearness = rows[start:end] @ columns[:, start:]
        np.divide(1, nearness, out=nearness)
        sums[:, start:end] += moments[:, start:] @ nearness.T
        sums[:, end:] += moments[:, start:end] @ nearness[:, block:]
    return points * sums[0] - (sums[1] + 1j * sums[2])


def separate(points: np.ndarray, radius: np.ndarray, inertia: np.ndarray) -> np.ndarray:
    """Push overlapping discs apart. Of two, the one with less `inertia` gives way more."""
    points, listed_at = points.copy(), points + np.inf
    slack = radius.mean()
    for _ in range(300):
        # The close pairs are listed again once some disc has moved further than `slack`.
        if np.abs(points - listed_at).max() > slack:
            listed_at, close = points.copy(), _close_pairs(points, radius + slack)
        first, second = _overlapping(*close, points, radius)
        if not len(first):
            break
        spans = points[second] - points[first]
        depth = 1.05 * (radius[first] + radius[second]) - np.abs(spans)
        shift = 0.7 * depth * np.exp(1j * np.angle(spans))
        share = inertia[second] / (inertia[first] + inertia[second])
        np.add.at(points, first, -shift * share)
        np.add.at(points, second, shift * (1 - share))
    return points


def _close_pairs(points: np.ndarray, radius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The discs that overlap, found by a sweep from left to right."""
    order = np.argsort(points.real - radius, kind="stable")
    places = np.arange(len(order))
    counts = np.searchsorted((points.real - radius)[order], (points.real + radius)[order]) - places - 1
    first = np.repeat(places, counts)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    return _overlapping(order[first], order[second], points, radius)


def _overlapping(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, radius: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    overlap = np.abs(points[first] - points[second]) < radius[first] + radius[second]
    return first[overlap], second[overlap]
