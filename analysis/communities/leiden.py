"""Leiden (Traag, Waltman and van Eck 2019), through igraph."""

import random

import igraph
import numpy as np
from scipy import sparse

_ITERATIONS = 4


class Leiden:
    """Seeded runs on one symmetric matrix."""

    def __init__(self, weights: sparse.csr_array, resolution: float) -> None:
        links = sparse.triu(weights, k=1).tocoo()
        self.graph = igraph.Graph(weights.shape[0], np.column_stack(links.coords).tolist())
        self.weights = links.data.tolist()
        # Modularity is the constant Potts model with strengths as node weights. Put so, it counts the
        # weight on the diagonal in every release of igraph.
        self.strengths = weights.sum(axis=1).tolist()
        self.resolution = resolution / weights.sum()

    def run(self, seed: int, start: np.ndarray | None = None) -> np.ndarray:
        """Each node's community, from single nodes or from the partition `start`."""
        igraph.set_random_number_generator(random.Random(seed))
        try:
            found = self.graph.community_leiden(
                "CPM",
                weights=self.weights,
                node_weights=self.strengths,
                resolution=self.resolution,
                initial_membership=None if start is None else start.tolist(),
                n_iterations=_ITERATIONS,
            )
        finally:
            igraph.set_random_number_generator(random)
        return np.array(found.membership)
