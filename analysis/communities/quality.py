"""Partitions: how good one is, how far others agree with it, and where its communities went in another."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

import networkx as nx
import numpy as np
import pandas as pd

from ..graphs.matrix import LinkMatrix, as_igraph, link_matrix

Key = TypeVar("Key")


def modularity(graph: nx.Graph | LinkMatrix, community: pd.Series | Mapping, resolution: float = 1) -> float:
    """Newman's modularity of a partition, on the undirected weights.

    It is the share of all weight that lies inside communities, less `resolution` times the share that
    chance would put there. `community` gives the community of every linked node.
    """
    matrix = link_matrix(graph)
    return as_igraph(matrix.undirected).modularity(
        matrix.membership(community).tolist(), "weight", resolution
    )


def stability(membership: np.ndarray, runs: Sequence[np.ndarray]) -> np.ndarray:
    """For each node, the share of its fellow members that it stays with, averaged over `runs`."""
    fellows = np.bincount(membership)[membership] - 1
    kept = np.zeros(len(membership))
    for run in runs:
        pairs = membership.astype(np.int64) * len(run) + run
        _, cell, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
        kept += sizes[cell] - 1
    return np.divide(kept, fellows * len(runs), out=np.ones(len(kept)), where=fellows > 0)


def members_by_number(community: pd.Series) -> dict[int, list[str]]:
    """The nodes of each community, in the order of the series."""
    members: dict[int, list[str]] = {}
    for name, number in zip(community.index.tolist(), community.tolist(), strict=True):
        members.setdefault(number, []).append(name)
    return members


def follow(groups: Mapping[Key, Collection[str]], community: pd.Series) -> dict[Key, int]:
    """For each group of nodes, the community that now holds most of them.

    Where two groups have come together, the community goes to the one with more nodes in it.

    >>> follow({"birds": ["a", "b", "c"], "gulls": ["d"]}, pd.Series({"a": 1, "b": 2, "c": 2, "d": 2}))
    {'birds': 2}
    """
    number_of = community.to_dict()
    claims = []
    for key, nodes in groups.items():
        if counts := Counter(sorted(number_of[node] for node in nodes if node in number_of)):
            claims.append((key, *counts.most_common(1)[0]))
    taken: dict[int, Key] = {}
    for key, number, _ in sorted(claims, key=lambda claim: -claim[2]):
        taken.setdefault(number, key)
    return {key: number for number, key in taken.items()}
