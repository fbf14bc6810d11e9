"""Louvain (Blondel et al. 2008). The large levels are done on arrays, and the small ones by python-louvain."""

import networkx as nx
import numpy as np
from community import best_partition
from scipy import sparse

from topiccrawl.collector import no_garbage_collection

from ..graphs.matrix import contract

# Up to this many entries off the diagonal, python-louvain is the faster.
_SMALL_LEVEL = 1000
_MOST_SWEEPS = 10
_BATCHES = 4
# A level is done when no more than this share of its nodes moves in a sweep.
_SETTLED = 0.003


class Louvain:
    """Seeded runs on one symmetric matrix."""

    def __init__(self, weights: sparse.csr_array, resolution: float) -> None:
        self.weights = weights
        self.resolution = resolution

    def run(self, seed: int, start: np.ndarray | None = None) -> np.ndarray:
        """Each node's community, from single nodes or from the partition `start`."""
        weights, membership = self.weights, np.arange(self.weights.shape[0])
        # At any resolution but 1, python-louvain stops by another formula than the one that it raises,
        # and so too early. It always keeps its first level, so it can be made to go on.
        for merge in (_move_nodes, _python_louvain):
            while merge is _python_louvain or weights.nnz - weights.shape[0] > _SMALL_LEVEL:
                merged, start = merge(weights, self.resolution, seed, start), None
                if merged.max() + 1 == len(merged):
                    break
                weights, membership = contract(weights, merged), merged[membership]
        return membership


def _move_nodes(
    weights: sparse.csr_array, resolution: float, seed: int, start: np.ndarray | None
) -> np.ndarray:
    """One level, in which a batch of nodes at a time joins the communities that gain most by them."""
    strength = weights.sum(axis=1)
    penalty = resolution * strength / strength.sum()
    links = (weights - sparse.diags_array(weights.diagonal())).tocsr()
    count = len(strength)
    random = np.random.default_rng(seed)
    first = random.permutation(count) if start is None else start.copy()
    members = sparse.csr_array((np.ones(count), first, np.arange(count + 1)), shape=links.shape)
    membership = members.indices  # A change to this array moves the node in the matrix too.
    movable = np.flatnonzero(np.diff(links.indptr))
    for _ in range(_MOST_SWEEPS):
        before = membership.copy()
        for batch in filter(len, np.array_split(random.permutation(movable), _BATCHES)):
            ties = links[batch] @ members
            row = np.repeat(np.arange(len(batch)), np.diff(ties.indptr))
            node, candidate = batch[row], ties.indices
            own = strength[node] * (candidate == membership[node])
            gain = ties.data - penalty[node] * (np.bincount(membership, strength)[candidate] - own)
            best = np.flatnonzero((gain == np.maximum.reduceat(gain, ties.indptr[:-1])[row]) & (gain > 0))
            best = best[np.diff(row[best], prepend=-1) > 0]
            membership[node[best]] = candidate[best]
        if np.count_nonzero(before != membership) <= _SETTLED * len(movable):
            break
    return np.unique(membership, return_inverse=True)[1]


class _PlainGraph(nx.Graph):
    """A read-only graph that spares python-louvain the views and the copy that take most of its time."""

    def copy(self, as_view: bool = False) -> "_PlainGraph":
        return self

    def __getitem__(self, node: int) -> dict:
        return self._adj[node]


def _python_louvain(
    weights: sparse.csr_array, resolution: float, seed: int, start: np.ndarray | None
) -> np.ndarray:
    """All further levels. Nodes that link only to themselves cannot move, so one node stands for them all."""
    count = weights.shape[0]
    rows, columns = weights.tocoo().coords
    linked = np.bincount(rows[rows != columns], minlength=count) > 0
    upper = np.flatnonzero(linked[rows] & (rows <= columns))
    halved = np.where(rows == columns, weights.data / 2, weights.data)
    with no_garbage_collection():
        graph = _PlainGraph()
        graph.add_nodes_from(np.flatnonzero(linked).tolist())
        graph.add_weighted_edges_from(
            zip(*(part[upper].tolist() for part in (rows, columns, halved)), strict=True)
        )
        if not linked.all():
            graph.add_edge(count, count, weight=float(halved[~linked[rows]].sum()))
        initial = None if start is None else {count: -1} | dict(enumerate(start.tolist()))
        found = best_partition(graph, initial, resolution=resolution, random_state=seed)
    return np.unique([found.get(node, count + 1 + node) for node in range(count)], return_inverse=True)[1]
