"""Louvain (Blondel et al. 2008), through python-louvain."""

import networkx as nx
import numpy as np
from community import best_partition
from scipy import sparse


class _PlainGraph(nx.Graph):
    """Hands out neighbours as plain dictionaries: python-louvain spends most of its time in views."""

    def __getitem__(self, node: int) -> dict:
        return self._adj[node]


class Louvain:
    """Seeded runs on one symmetric matrix."""

    def __init__(self, weights: sparse.csr_array, resolution: float) -> None:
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
        initial = None if start is None else dict(enumerate(start.tolist()))
        found = best_partition(self.graph, initial, resolution=self.resolution, random_state=seed)
        return np.array([found[node] for node in self.graph])
