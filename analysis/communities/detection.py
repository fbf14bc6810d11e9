"""Communities: the best of several seeded runs, refined, and each one connected."""

import math
from functools import partial
from typing import get_args

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from topiccrawl.cores import Cores
from topiccrawl.errors import UserError

from ..graphs.attributes import is_unread, node_attributes
from ..graphs.matrix import (
    MANY_LINKS,
    LinkMatrix,
    as_igraph,
    contract,
    inner_links,
    link_matrix,
    spare_cores_for,
    weights_by_group,
)
from ..options import DEFAULT_RUNS, MapOptions, Method, Progress
from .algorithms import algorithm_for
from .quality import stability

MAX_RUNS = 1000


def find_communities(
    graph: nx.Graph,
    method: Method = "louvain",
    *,
    resolution: float = 1,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    progress: Progress = lambda _: None,
) -> pd.DataFrame:
    """The `community` and `stability` of every linked node, indexed by name.

    Communities are numbered from 1, the largest first, and a higher `resolution` makes them smaller.
    Stability is the share of a node's fellow members that it stays with, averaged over the runs.
    Sites of a study that were not read take no part in the search, and have no stability.
    The result does not depend on the order of the graph's nodes or edges. Its `attrs` name the `libraries`
    that ran, and the method that the best run was `refined_by`.

    >>> find_communities(nx.barbell_graph(3, 0)).community.tolist()
    [1, 1, 1, 2, 2, 2]
    """
    matrix = link_matrix(graph)
    options = MapOptions(method=method, resolution=resolution, runs=runs, seed=seed)
    unread = unread_rows(graph, node_attributes(graph), matrix)
    with spare_cores_for(matrix.links.nnz, __name__) as cores:
        return best_communities(matrix, unread, options, cores, progress)


def unread_rows(graph: nx.Graph, attributes: pd.DataFrame, matrix: LinkMatrix) -> np.ndarray:
    """Which of the linked nodes were not read, so that their links out are unknown.

    A co-link network has none, since a co-link does not depend on reading its two ends.
    """
    unread = is_unread(attributes)[matrix.names].to_numpy(bool)
    return unread & (graph.graph.get("network", "direct") == "direct" and not unread.all())


def best_communities(
    matrix: LinkMatrix, unread: np.ndarray, options: MapOptions, cores: Cores, progress: Progress
) -> pd.DataFrame:
    """`find_communities`, for a caller that has the matrix and the `cores` already."""
    _check(options.method, options.resolution, options.runs, options.seed)
    links = matrix.undirected
    searched = ~unread & (links @ ~unread > 0)
    membership, steadiness = np.full(len(unread), -1), np.full(len(unread), np.nan)
    provenance: dict = {"libraries": [], "refined_by": options.method}
    if searched.any():
        among = links if searched.all() else links[searched][:, searched]
        membership[searched], steadiness[searched], provenance = _search(among, options, cores, progress)
    alone = ~unread & ~searched
    membership[alone] = membership.max() + 1 + np.arange(alone.sum())
    table = pd.DataFrame(
        {
            "community": _largest_first(_with_the_rest(links, membership), matrix.strength),
            "stability": steadiness.round(3),
        },
        index=matrix.names,
    )
    table.attrs = provenance
    return table


def _with_the_rest(links: sparse.csr_array, membership: np.ndarray) -> np.ndarray:
    """`membership`, with each node that has -1 in the community to which its links weigh most."""
    membership = membership.copy()
    while len(rest := np.flatnonzero(membership < 0)):
        pull = weights_by_group(links[rest], membership)
        if not pull.nnz:  # No path leads from a read site to these.
            membership[rest] = membership.max() + 1 + connected_components(links[rest][:, rest])[1]
            break
        membership[rest] = np.where(np.diff(pull.indptr) > 0, pull.argmax(axis=1), -1)
    return membership


def _search(
    links: sparse.csr_array, options: MapOptions, cores: Cores, progress: Progress
) -> tuple[np.ndarray, np.ndarray, dict]:
    """Each node's community and stability, and what ran to find them."""
    method, resolution, runs, seed = options.method, options.resolution, options.runs, options.seed
    # Up to resolution 1, a node with one neighbour is always best placed with it.
    group = _leaf_groups(links) if resolution <= 1 else np.arange(links.shape[0])
    weights = contract(links, group)
    search = algorithm_for(method, weights, resolution)
    seeds = np.random.SeedSequence(seed).generate_state(runs).tolist()
    progress("Finding communities")

    def report(started: int) -> None:
        if links.nnz > MANY_LINKS:
            progress(f"Finding communities: run {started} of {runs}")

    found = [_connected(weights, run) for run in cores.share([partial(search.run, s) for s in seeds], report)]

    # Further runs treat the nodes that all runs keep together as one node (Ovelgönne and Geyer-Schulz).
    core = np.unique(np.column_stack(found), axis=0, return_inverse=True)[1].ravel()
    core_search = algorithm_for(method, contract(weights, core), resolution)
    regrouped = [_connected(weights, core_search.run(seed)[core]) for seed in seeds]
    graph = as_igraph(weights)

    def best_of(*partitions: np.ndarray) -> np.ndarray:
        # Rounding keeps the noise of the sums from choosing among equally good partitions.
        return max(
            partitions, key=lambda one: round(graph.modularity(one.tolist(), "weight", resolution), 12)
        )

    best = best_of(*found, *regrouped)
    # Louvain never reconsiders a single node once it has merged groups. A run from its result does.
    best = best_of(best, _connected(weights, search.refine(seeds[0], best)))[group]
    provenance = {"libraries": sorted({search.library, core_search.library}), "refined_by": search.refines_by}
    return best, stability(best, [run[group] for run in found]), provenance


def _check(method: str, resolution: float, runs: int, seed: int) -> None:
    if method not in get_args(Method):
        raise UserError(f"The method must be {' or '.join(get_args(Method))}, not {method!r}.")
    if not 0 < resolution < math.inf:
        raise UserError(f"The resolution must be a number above 0, not {resolution}.")
    if not 1 <= runs <= MAX_RUNS:
        raise UserError(f"The number of runs must be from 1 to {MAX_RUNS:,}, not {runs}.")
    if seed < 0:
        raise UserError(f"The seed must be 0 or more, not {seed}.")


def _leaf_groups(weights: sparse.csr_array) -> np.ndarray:
    """A group number for each node, which a node with one neighbour shares with that neighbour."""
    links = weights.tocoo()
    stalks = np.diff(weights.indptr)[links.row] == 1
    stalk_links = (links.data[stalks], (links.row[stalks], links.col[stalks]))
    return connected_components(sparse.csr_array(stalk_links, shape=weights.shape), directed=False)[1]


def _connected(weights: sparse.csr_array, membership: np.ndarray) -> np.ndarray:
    """`membership` with each community split into its connected parts, which never lowers modularity."""
    return connected_components(inner_links(weights, membership), directed=False)[1]


def _largest_first(membership: np.ndarray, strength: np.ndarray) -> np.ndarray:
    order = np.lexsort((-np.bincount(membership, strength), -np.bincount(membership)))
    return np.argsort(order)[membership] + 1
