"""Networks made from another: cut to a layer, or linked by the neighbours that nodes share."""

from collections.abc import Collection, Mapping
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy import sparse

from topiccrawl.errors import UserError

from .matrix import link_matrix, unweighted

MAX_COLINKS = 500_000
_MAX_SHARED_PAIRS = 2 * 10**9
_BLOCK_PAIRS = 4 * 10**6


def cut_to_layer(graph: nx.Graph, layer: int) -> nx.Graph:
    """The nodes up to `layer` and the links among them. Layer 0 is the seeds."""
    layers = {node: value for node, value in graph.nodes(data="layer") if isinstance(value, int | float)}
    if not layers:
        raise UserError("This network has no layers to cut to. A study has them, and an edge table does not.")
    cut = graph.subgraph(node for node, value in layers.items() if value <= layer).copy()
    cut.graph["layer"] = layer
    return cut


def select_nodes(graph: nx.Graph, wanted: Mapping[str, Collection[str]]) -> nx.Graph:
    """The nodes that have one of the wanted values in each field, in any case, and the links among them."""
    nodes = list(graph)
    for field, values in wanted.items():
        found = {
            node: str(value).casefold()
            for node in nodes
            for name, value in graph.nodes[node].items()
            if str(name).casefold() == field.casefold()
        }
        nodes = [node for node, value in found.items() if value in map(str.casefold, values)]
        if not nodes:
            known = ", ".join(sorted(set(found.values()))[:20])
            hint = f"Its values are {known}." if found else f"None has a {field}."
            raise UserError(f"No site has {field}={' or '.join(values)}. {hint}")
    selected = graph.subgraph(nodes).copy()
    selected.graph["selected"] = {field: list(values) for field, values in wanted.items()}
    return selected


def colink_network(graph: nx.Graph, kind: str = "co-inlink") -> nx.Graph:
    """Link two nodes by how many nodes link to both (`co-inlink`), or how many both link to (`co-outlink`).

    Past 500,000 pairs, each node keeps only its strongest, and `graph.graph["strongest_colinks"]` says
    how many.

    >>> list(colink_network(nx.DiGraph([("a", "x"), ("a", "y")])).edges(data="weight"))
    [('x', 'y', 1)]
    """
    if kind not in ("co-inlink", "co-outlink"):
        raise UserError(f"The network must be direct, co-inlink or co-outlink, not {kind!r}.")
    matrix = link_matrix(graph)
    neighbours = unweighted((matrix.links.T if kind == "co-inlink" else matrix.links).tocsr())
    pairs, kept = _shared_neighbours(neighbours)
    result = nx.Graph(**graph.graph | {"network": kind} | ({"strongest_colinks": kept} if kept else {}))
    result.add_nodes_from((str(node), attributes) for node, attributes in graph.nodes(data=True))
    ends = (matrix.names[side].tolist() for side in pairs.coords)
    result.add_weighted_edges_from(zip(*ends, pairs.data.astype(int).tolist(), strict=True))
    return result


def _shared_neighbours(neighbours: sparse.csr_array) -> tuple[sparse.coo_array, int | None]:
    """The count for each pair of rows, and how many pairs a row kept if there were too many."""
    transposed = neighbours.T.tocsr()
    work = np.cumsum(neighbours @ neighbours.sum(axis=0))
    if work[-1] > _MAX_SHARED_PAIRS:
        raise UserError(
            f"The co-link network would count {work[-1]:,.0f} shared links; the limit is "
            f"{_MAX_SHARED_PAIRS:,}. Remove the directories and portals that link to nearly everything."
        )
    per_row = max(5, MAX_COLINKS // len(work))
    # This is below 1 and differs for each node, so it settles only ties, in favour of the better linked node.
    tie_break = np.argsort(np.argsort(neighbours.sum(axis=1), kind="stable")) / len(work)
    starts = np.unique(work // _BLOCK_PAIRS, return_index=True)[1]
    complete, strongest, entries = [], [], 0
    for start, end in pairwise([*starts, len(work)]):
        block = neighbours[start:end] @ transposed
        block.data[block.indices == np.repeat(np.arange(start, end), np.diff(block.indptr))] = 0
        block.eliminate_zeros()
        if (entries := entries + block.nnz) <= 2 * MAX_COLINKS:
            complete.append(block)
        strongest.append(_strongest_of_rows(block, per_row, tie_break))
    trimmed = entries > 2 * MAX_COLINKS
    counts = sparse.vstack(strongest if trimmed else complete).tocsr()
    return sparse.triu(counts.maximum(counts.T)).tocoo(), per_row if trimmed else None


def _strongest_of_rows(block: sparse.csr_array, count: int, tie_break: np.ndarray) -> sparse.csr_array:
    """The `count` largest entries of each row. Rows can be too long to sort."""
    score = block.data + tie_break[block.indices]
    kept = [
        start + np.argpartition(score[start:end], -count)[-count:]
        if end - start > count
        else np.arange(start, end)
        for start, end in pairwise(block.indptr.tolist())
    ]
    places = np.concatenate(kept)
    return sparse.csr_array(
        (block.data[places], block.indices[places], np.cumsum([0, *map(len, kept)])), block.shape
    )
