"""Shortest paths, counted in links, on an undirected network. The work is bounded on large ones.

igraph and networkx search from every node, one at a time, which takes minutes on 50,000 nodes.
"""

import igraph
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

_BATCH = 512
# Each budget limits the number of searches times the number of link ends. Beyond it, the figure is estimated.
_MEAN_DISTANCE_BUDGET = 5 * 10**9
_DIAMETER_BUDGET = 10**8


def mean_distances(links: sparse.csr_array) -> tuple[np.ndarray, bool]:
    """Each node's mean distance to the others of its component, and whether all are exact.

    A component too large for the budget is measured from a fixed random sample of its nodes.
    """
    component = connected_components(links, directed=False)[1]
    size = np.bincount(component)[component]
    order = np.lexsort((np.random.default_rng(0).permutation(len(component)), component))
    turn = np.empty(len(component), dtype=int)
    turn[order] = np.arange(len(order)) - np.searchsorted(component[order], component[order])
    sources = min(size.max(), max(1, _MEAN_DISTANCE_BUDGET // (max(links.nnz, 1) * _BATCH)) * _BATCH)
    totals = np.zeros(len(component))
    for first in range(0, sources, _BATCH):
        active = np.flatnonzero(size > max(first, 1))
        if len(active):
            totals[active] += _distance_sums(links[active][:, active], turn[active] - first)
    others = np.minimum(size, sources) - (turn < sources)
    means = np.divide(totals, others, out=np.full(len(totals), np.nan), where=others > 0)
    return means, bool(sources == size.max())


def _distance_sums(links: sparse.csr_array, turn: np.ndarray) -> np.ndarray:
    """Each node's summed distance from the sources, whose `turn` is in this batch.

    All searches advance together, one bit each. Nodes of different components can share a bit.
    """
    sources = np.flatnonzero((turn >= 0) & (turn < _BATCH))
    words = np.zeros((turn[sources].max() // 64 + 1, len(turn)), dtype=np.uint64)
    words[turn[sources] // 64, sources] = np.uint64(1) << (turn[sources] % 64).astype(np.uint64)
    totals = np.zeros(len(turn))
    for frontier in words:
        seen, distance = frontier.copy(), 0
        while frontier.any():
            distance += 1
            frontier = np.bitwise_or.reduceat(frontier[links.indices], links.indptr[:-1]) & ~seen
            seen |= frontier
            totals += np.bitwise_count(frontier) * float(distance)
    return totals


def diameter(graph: igraph.Graph) -> tuple[int, bool]:
    """The longest shortest path of a connected network, and whether it is exact or a lower bound.

    Each search narrows the bounds on every node's eccentricity (Takes and Kosters 2011).
    """
    lower, upper = np.zeros(graph.vcount()), np.full(graph.vcount(), np.inf)
    source = int(np.argmax(graph.degree()))
    for search in range(min(max(8, _DIAMETER_BUDGET // (2 * graph.ecount())), 2000)):
        distance = np.array(graph.distances(source)[0])
        lower = np.maximum(lower, np.maximum(distance, distance.max() - distance))
        upper = np.minimum(upper, distance.max() + distance)
        if upper.max() <= lower.max():
            return int(lower.max()), True
        central = np.where(lower < upper, lower, np.inf).argmin()
        source = int(central if search % 2 else upper.argmax())
    return int(lower.max()), False
