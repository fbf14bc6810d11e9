"""Single seeded runs of Louvain (Blondel et al. 2008) and of Leiden (Traag, Waltman and van Eck 2019)."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Protocol

import igraph
import networkx as nx
import numpy as np
from community import best_partition
from scipy import sparse

from ..graphs.matrix import as_igraph, contract, undirected_links
from ..options import Method

#: Up to this many linked pairs, Louvain runs in python-louvain. Beyond it igraph takes over, being 30 times as fast.
ORDINARY_SIZE = 2000
_LEIDEN_ITERATIONS = 4
# igraph has one random generator for all threads.
_GENERATOR_LOCK = Lock()


class Algorithm(Protocol):
    """An algorithm on one network. A partition is an array with each node's community."""

    library: str
    #: The method that `refine` uses.
    refines_by: Method

    def run(self, seed: int) -> np.ndarray:
        """A partition, found by starting with each node alone."""

    def refine(self, seed: int, start: np.ndarray) -> np.ndarray:
        """A partition, found by starting with the partition `start`."""


def algorithm_for(method: Method, weights: sparse.csr_array, resolution: float) -> Algorithm:
    if method == "leiden":
        return _IgraphLeiden(weights, resolution)
    is_ordinary = weights.nnz <= 2 * ORDINARY_SIZE
    return _PythonLouvain(weights, resolution) if is_ordinary else _IgraphLouvain(weights, resolution)


class _PythonLouvain:
    library = "python-louvain"
    refines_by: Method = "louvain"

    def __init__(self, weights: sparse.csr_array, resolution: float) -> None:
        self._weights = weights
        self._resolution = resolution

    def run(self, seed: int) -> np.ndarray:
        return self.refine(seed, np.arange(self._weights.shape[0]))

    def refine(self, seed: int, start: np.ndarray) -> np.ndarray:
        # At any resolution but 1, python-louvain stops too early, because its stopping rule has another formula
        # than its moves. So it is run again on the network of its communities, until it merges no more of them.
        membership = self._partition(self._weights, seed, dict(enumerate(start.tolist())))
        while True:
            merged = self._partition(contract(self._weights, membership), seed)
            if merged.max() == membership.max():
                return membership
            membership = merged[membership]

    def _partition(self, weights: sparse.csr_array, seed: int, start: dict | None = None) -> np.ndarray:
        graph = nx.empty_graph(weights.shape[0])
        graph.add_weighted_edges_from(zip(*undirected_links(weights), strict=True))
        found = best_partition(graph, start, resolution=self._resolution, random_state=seed)
        return np.array([found[node] for node in graph])


class _IgraphLeiden:
    library = "igraph"
    refines_by: Method = "leiden"

    def __init__(self, weights: sparse.csr_array, resolution: float) -> None:
        self._graph = as_igraph(weights)
        self._strengths = weights.sum(axis=1)
        self._resolution = resolution

    def run(self, seed: int) -> np.ndarray:
        return self.refine(seed, np.arange(len(self._strengths)))

    def refine(self, seed: int, start: np.ndarray) -> np.ndarray:
        # Modularity is the constant Potts model (CPM) with strengths as node weights. Only in this form does every
        # release of igraph count a node's link to itself.
        with _seeded(seed):
            found = self._graph.community_leiden(
                "CPM",
                weights="weight",
                node_weights=self._strengths.tolist(),
                resolution=self._resolution / self._strengths.sum(),
                initial_membership=start.tolist(),
                n_iterations=_LEIDEN_ITERATIONS,
            )
        return np.array(found.membership)


class _IgraphLouvain(_IgraphLeiden):
    """igraph's Louvain cannot start from a partition, so Leiden does the refining."""

    def run(self, seed: int) -> np.ndarray:
        with _seeded(seed):
            return np.array(
                self._graph.community_multilevel("weight", resolution=self._resolution).membership
            )


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)
