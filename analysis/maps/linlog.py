"""The forces of a LinLog layout (Noack 2007), and the removal of overlaps."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

_STEPS = 160
_MOMENTUM = 0.85
_BLOCK = 64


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
    ends = sparse.csr_array(
        (np.r_[links.data, -links.data], (np.r_[links.row, links.col], np.tile(np.arange(links.nnz), 2))),
        shape=(len(points), links.nnz),
    )
    inertia = mass + weights.sum(axis=1)
    softening = 0.02 / len(points)
    velocity = np.zeros_like(points)
    for rate in np.geomspace(0.08, 0.004, _STEPS):
        spans = points[links.col] - points[links.row]
        pull = ends @ (spans / np.sqrt(spans.real**2 + spans.imag**2 + 10 * softening))
        force = pull + mass * (_repulsion(points, mass, softening) + gravity(points))
        velocity = _MOMENTUM * velocity + rate * force / inertia
        points = points + velocity
    return points


def _repulsion(points: np.ndarray, mass: np.ndarray, softening: float) -> np.ndarray:
    x, y, mass = (values.astype(np.float32) for values in (points.real, points.imag, mass))
    push = np.zeros((2, len(x)), np.float32)
    # Each pair once, in blocks that stay in the processor's cache. BLAS is left out: its rounding varies
    # with its threads.
    for start in range(0, len(x), _BLOCK):
        end = start + _BLOCK
        dx, dy = x[start:end, None] - x[start:], y[start:end, None] - y[start:]
        squares = dx * dx
        squares += dy * dy
        squares += np.float32(softening)
        for total, span in zip(push, (dx, dy), strict=True):
            span /= squares
            total[start:end] += np.einsum("ij,j->i", span, mass[start:])
            total[end:] -= np.einsum("ij,i->j", span[:, _BLOCK:], mass[start:end])
    return push[0] + 1j * push[1]


def separate(points: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Push overlapping discs apart. The smaller of two gives way."""
    points = points.copy()
    for _ in range(300):
        first, second = _overlapping_pairs(points, radius)
        if not len(first):
            break
        spans = points[second] - points[first]
        depth = 1.05 * (radius[first] + radius[second]) - np.abs(spans)
        shift = 0.7 * depth * np.exp(1j * np.angle(spans))
        share = radius[second] ** 2 / (radius[first] ** 2 + radius[second] ** 2)
        np.add.at(points, first, -shift * share)
        np.add.at(points, second, shift * (1 - share))
    return points


def _overlapping_pairs(points: np.ndarray, radius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    tree = KDTree(np.column_stack((points.real, points.imag)))
    first, second = tree.query_pairs(2 * radius.max(), output_type="ndarray").T
    overlap = np.abs(points[first] - points[second]) < radius[first] + radius[second]
    return first[overlap], second[overlap]
