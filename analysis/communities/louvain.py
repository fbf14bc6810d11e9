"""Louvain (Blondel et al. 2008), through python-louvain, with the first level of a large network done on arrays."""

import networkx as nx
import numpy as np
from community import best_partition
from scipy import sparse

from topiccrawl.collector import no_garbage_collection

from ..graphs.matrix import contract

_SMALL_MATRIX = 4000
_SWEEPS = 6
_BATCHES = 4


class Louvain:
    """Seeded runs on one symmetric matrix."""

    def __init__(self, weights: sparse.csr_array, resolution: float) -> None:
        self.weights = weights
        self.resolution = resolution

    def run(self, seed: int, start: np.ndarray | None = None) -> np.ndarray:
        """Each node's community, from single nodes or from the partition `start`."""
        if self.weights.nnz > _SMALL_MATRIX:
            membership = _move_nodes(self.weights, self.resolution, seed, start)
        else:
            membership = _python_louvain(self.weights, self.resolution, seed, start)
        # At any resolution but 1, python-louvain stops by another formula than the one that it raises,
        # and so too early. It always keeps its first level, so it can be made to go on.
        while True:
            merged = _python_louvain(contract(self.weights, membership), self.resolution, seed)
            if merged.max() == membership.max():
                return membership
            membership = merged[membership]


def _move_nodes(
    weights: sparse.csr_array, resolution: float, seed: int, start: np.ndarray | None
) -> np.ndarray:
    """The first level, where most of the time goes: a batch of nodes at a time joins its best neighbours."""
    strength = weights.sum(axis=1)
    penalty = resolution * strength / strength.sum()
    links = (weights - sparse.diags_array(weights.diagonal())).tocsr()
    count = len(strength)
    random = np.random.default_rng(seed)
    membership = random.permutation(count) if start is None else start.copy()
    movable = np.flatnonzero(np.diff(links.indptr))
    for _ in range(_SWEEPS):
        for batch in filter(len, np.array_split(random.permutation(movable), _BATCHES)):
            members = sparse.csr_array((np.ones(count), membership, np.arange(count + 1)), shape=links.shape)
            ties = links[batch] @ members
            row = np.repeat(np.arange(len(batch)), np.diff(ties.indptr))
            node, candidate = batch[row], ties.indices
            others = np.bincount(membership, strength)[candidate] - strength[node] * (
                candidate == membership[node]
            )
            gain = ties.data - penalty[node] * others
            best = np.flatnonzero((gain == np.maximum.reduceat(gain, ties.indptr[:-1])[row]) & (gain > 0))
            best = best[np.unique(row[best], return_index=True)[1]]
            membership[node[best]] = candidate[best]
    return np.unique(membership, return_inverse=True)[1]


class _PlainGraph(nx.Graph):
    """A read-only graph that spares python-louvain the views and the copy that take most of its time."""

    def copy(self, as_view: bool = False) -> "_PlainGraph":
        return self

    def __getitem__(self, node: int) -> dict:
        return self._adj[node]


def _python_louvain(
    weights: sparse.csr_array, resolution: float, seed: int, start: np.ndarray | None = None
) -> np.ndarray:
    links = (sparse.triu(weights, k=1) + sparse.diags_array(weights.diagonal() / 2)).tocoo()
    initial = None if start is None else dict(enumerate(start.tolist()))
    with no_garbage_collection():
        graph = _PlainGraph()
        graph.add_nodes_from(range(weights.shape[0]))
        graph.add_weighted_edges_from(
            zip(links.row.tolist(), links.col.tolist(), links.data.tolist(), strict=True)
        )
        found = best_partition(graph, initial, resolution=resolution, random_state=seed)
    return np.array([found[node] for node in graph])
