"""How central each node is, in the whole network and in its own community."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..graphs.matrix import (
    LinkMatrix,
    as_igraph,
    inner_links,
    link_matrix,
    unweighted,
    weights_by_group,
    whole,
)
from .distances import mean_distances

_MAX_ITERATIONS = 1000
_TOLERANCE = 1e-12
#: With more nodes than this, betweenness counts the paths from a sample of so many.
_EXACT_NODES, _SAMPLED_SOURCES = 2000, 500


def rank_nodes(
    graph: nx.Graph | LinkMatrix, community: pd.Series | Mapping | None = None, seed: int = 0
) -> pd.DataFrame:
    """Degrees, weighted PageRank, HITS and betweenness of every linked node, indexed by name.

    With a partition, it adds the two rankings on each community's inner links: `inlink_rank`, by the
    number of members that link to the node, and `path_rank`, by its mean distance to the other members.
    Rank 1 is best, and ties share a rank. It adds `participation` too (Guimerà and Amaral 2005), which is 1 less
    the sum of the squared shares of a node's weight that go to each community.

    `seed` draws the sample for the betweenness of a large network. `table.attrs["estimated"]` names
    columns that are not exact.
    """
    matrix = link_matrix(graph)
    links = unweighted(matrix.links)
    hub, authority = _hits(links)
    betweenness, is_exact = _betweenness(links, seed)
    table = pd.DataFrame(
        {
            "degree": np.diff(matrix.undirected.indptr),
            "in_degree": whole(links.sum(axis=0)),
            "out_degree": whole(links.sum(axis=1)),
            "weighted_degree": whole(matrix.strength),
            "pagerank": pagerank(matrix.links).round(10),
            "hub": hub.round(10),
            "authority": authority.round(10),
            "betweenness": betweenness.round(10),
        },
        index=matrix.names,
    )
    table.attrs["estimated"] = [] if is_exact else ["betweenness"]
    if community is None:
        return table
    group = matrix.membership(community)
    distances, exact = mean_distances(inner_links(matrix.undirected, group))
    table["inner_inlinks"] = whole(inner_links(links, group).sum(axis=0))
    table["inlink_rank"] = table.inner_inlinks.groupby(group).rank("min", ascending=False).astype(int)
    table["mean_path"] = distances.round(6)
    table["path_rank"] = table.mean_path.groupby(group).rank("min", na_option="bottom").astype(int)
    shares = weights_by_group(matrix.undirected, group) / matrix.strength[:, None]
    table["participation"] = (1 - shares.power(2).sum(axis=1)).clip(0).round(6)
    table.attrs["estimated"] += [] if exact else ["mean_path", "path_rank"]
    return table


def pagerank(links: sparse.csr_array) -> np.ndarray:
    """Each row's weighted PageRank, at a damping of 0.85. A node without links out passes its score to all alike."""
    # With several threads, the last digits would depend on their timing.
    with threadpool_limits(1, "openmp"):
        return np.array(as_igraph(links, directed=True).pagerank(weights="weight"))


def _betweenness(links: sparse.csr_array, seed: int) -> tuple[np.ndarray, bool]:
    """The share of the shortest paths between other nodes that pass each node, and whether it is exact."""
    size = links.shape[0]
    sources = linking = np.flatnonzero(np.diff(links.indptr))
    if size > _EXACT_NODES:
        sources = np.random.default_rng(seed).permutation(linking)[:_SAMPLED_SOURCES]
    graph = as_igraph(links, directed=True)
    paths = np.array(graph.betweenness(sources=sources.tolist())) * len(linking) / len(sources)
    return paths / max((size - 1) * (size - 2), 1), len(sources) == len(linking)


def _hits(links: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Hub and authority scores, by Kleinberg's iteration from equal scores.

    igraph and networkx use an eigensolver, which is slower, and whose answer is arbitrary where eigenvalues tie.
    """
    hub = np.full(links.shape[0], 1 / links.shape[0])
    for _ in range(_MAX_ITERATIONS):
        authority = links.T @ hub
        previous, hub = hub, links @ authority
        hub /= hub.sum()
        if np.abs(hub - previous).sum() < _TOLERANCE:
            break
    return hub, authority / authority.sum()
