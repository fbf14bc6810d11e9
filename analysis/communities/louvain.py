"""Louvain (Blondel et al. 2008), through python-louvain."""

import networkx as nx
import numpy as np
from community import best_partition
from scipy import sparse

from topiccrawl.files.sheets import no_garbage_collection

from ..graphs.matrix import contract


class _PlainGraph(nx.Graph):
    """A read-only graph that spares python-louvain the views and the copy that take most of its time."""

    def copy(self, as_view: bool = False) -> "_PlainGraph":
        return self

    def __getitem__(self, node: int) -> dict:
        return self._adj[node]


class Louvain:
    """Seeded runs on one symmetric matrix."""

    def __init__(self, weights: sparse.csr_array, resolution: float) -> None:
        self.weights = weights
        self.resolution = resolution
        self.graph = _PlainGraph()
        self.graph.add_nodes_from(range(weights.shape[0]))
        upper = sparse.triu(weights, k=1) + sparse.diags_array(weights.diagonal() / 2)
        links = upper.tocoo()
        self.graph.add_weighted_edges_from(
            zip(links.row.tolist(), links.col.tolist(), links.data.tolist(), strict=True)
        )

    def run(self, seed: int, start: np.ndarray | None = None) -> np.ndarray:
        """Each node's community, from single nodes or from the partition `start`."""
        membership = self._levels(seed, start)
        # At any resolution but 1, python-louvain stops by another formula than the one that it raises,
        # and so too early. It always keeps its first level, so it can be made to go on.
        while self.resolution != 1:
            merged = Louvain(contract(self.weights, membership), self.resolution)._levels(seed)
            if merged.max() == membership.max():
                break
            membership = merged[membership]
        return membership

    def _levels(self, seed: int, start: np.ndarray | None = None) -> np.ndarray:
        initial = None if start is None else dict(enumerate(start.tolist()))
        with no_garbage_collection():
            found = best_partition(self.graph, initial, resolution=self.resolution, random_state=seed)
        return np.array([found[node] for node in self.graph])
