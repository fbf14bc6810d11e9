"""The figures by which whole networks are compared."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..communities.quality import membership_modularity
from ..graphs.matrix import LinkMatrix, link_matrix, unweighted
from .distances import diameter


def summary_figures(
    graph: nx.Graph | LinkMatrix, community: pd.Series | Mapping | None = None
) -> dict[str, Any]:
    """Figures of the undirected network of linked nodes, with `modularity` if given a partition.

    `diameter` is that of the largest component, and `clustering` the mean local coefficient without
    weights. `estimated` names the figures that are not exact.

    >>> summary_figures(nx.cycle_graph(6))["diameter"]
    3
    """
    matrix = link_matrix(graph)
    links = unweighted(matrix.undirected)
    nodes, edges = len(matrix.names), links.nnz // 2
    components, component = connected_components(links, directed=False)
    largest = np.flatnonzero(component == np.bincount(component).argmax())
    longest_path, exact = diameter(links[largest][:, largest])
    figures = {
        "nodes": nodes,
        "edges": edges,
        "average_degree": round(2 * edges / nodes, 4),
        "density": float(f"{2 * edges / (nodes * (nodes - 1)):.6g}"),
        "diameter": longest_path,
        "clustering": round(_mean_clustering(links), 6),
        "components": int(components),
        "largest_component": len(largest),
    }
    if community is not None:
        membership = matrix.membership(community)
        figures["communities"] = int(membership.max()) + 1
        figures["modularity"] = round(membership_modularity(matrix.undirected, membership), 6)
    return figures | {"estimated": [] if exact else ["diameter"]}


def _mean_clustering(links: sparse.csr_array) -> float:
    degree = np.diff(links.indptr)
    # With each link pointed at its end of higher degree, no hub makes the products large.
    order = np.argsort(degree, kind="stable")
    upward = sparse.triu(links[order][:, order]).tocsr()
    by_low_and_high = (upward @ upward).multiply(upward)
    by_middle = (upward.T @ upward).multiply(upward)
    triangles = by_low_and_high.sum(axis=1) + by_low_and_high.sum(axis=0) + by_middle.sum(axis=1)
    pairs = degree[order] * (degree[order] - 1.0) / 2
    return float((triangles / np.maximum(pairs, 1)).mean())
