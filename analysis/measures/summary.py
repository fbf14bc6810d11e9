"""The figures by which whole networks are compared."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import pandas as pd

from ..graphs.matrix import LinkMatrix, as_igraph, link_matrix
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
    network = as_igraph(matrix.undirected)
    nodes, edges, components = network.vcount(), network.ecount(), network.connected_components()
    largest = components.giant()
    longest_path, exact = diameter(largest)
    figures = {
        "nodes": nodes,
        "edges": edges,
        "average_degree": round(2 * edges / nodes, 4),
        "density": float(f"{network.density():.6g}"),
        "diameter": longest_path,
        "clustering": round(network.transitivity_avglocal_undirected("zero"), 6),
        "components": len(components),
        "largest_component": largest.vcount(),
    }
    if community is not None:
        membership = matrix.membership(community)
        figures["communities"] = int(membership.max()) + 1
        figures["modularity"] = round(network.modularity(membership.tolist(), "weight"), 6)
    return figures | {"estimated": [] if exact else ["diameter"]}
