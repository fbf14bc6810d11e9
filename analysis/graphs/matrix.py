"""A network as sparse matrices, in an order that does not depend on how it was read."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import igraph
import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from topiccrawl.cores import Cores
from topiccrawl.errors import UserError
from topiccrawl.text.wording import counted

# Within these bounds, sums, ratios and squares of weights stay finite.
MIN_WEIGHT, MAX_WEIGHT = 1e-100, 1e30
#: With more links than this, the steps of a map take seconds.
MANY_LINKS = 100_000


@dataclass(frozen=True)
class LinkMatrix:
    """The linked nodes of a graph, sorted by name, without links from a node to itself.

    `links[i, j]` is the weight from i to j. Each edge of an undirected graph stands in both directions.
    """

    names: pd.Index
    links: sparse.csr_array
    directed: bool

    @cached_property
    def undirected(self) -> sparse.csr_array:
        """The symmetric weights: the sum of both directions."""
        return (self.links + self.links.T).tocsr() if self.directed else self.links

    @cached_property
    def strength(self) -> np.ndarray:
        """Each node's weighted degree."""
        return self.undirected.sum(axis=1)

    def membership(self, community: pd.Series | Mapping) -> np.ndarray:
        """Each node's community, numbered from 0, from a partition that has every one of them."""
        by_name = {str(node): value for node, value in community.items()}
        numbers = pd.factorize(pd.Series([by_name.get(name) for name in self.names.tolist()]))[0]
        if len(missing := self.names[numbers < 0]):
            raise UserError(
                f"No community is given for {counted(len(missing), 'node')}, such as {missing[0]!r}."
            )
        return numbers

    def edge_table(self) -> pd.DataFrame:
        """`source`, `target` and `weight` of every link."""
        links = (self.links if self.directed else sparse.triu(self.links)).tocoo()
        return pd.DataFrame(
            {"source": self.names[links.row], "target": self.names[links.col], "weight": whole(links.data)}
        )


def link_matrix(graph: nx.Graph | LinkMatrix, noun: str = "node") -> LinkMatrix:
    """The matrix form of any networkx graph. Parallel edges are summed, and a missing weight is 1."""
    if isinstance(graph, LinkMatrix):
        return graph
    names = sorted(set(map(str, graph)))
    place = {name: index for index, name in enumerate(names)}
    place_of = {node: place[str(node)] for node in graph}
    cells: list = []
    for source, target, weight in graph.edges(data="weight", default=1):
        cells += place_of[source], place_of[target], weight
    try:
        edges = np.array(cells, dtype=float).reshape(-1, 3)
    except (TypeError, ValueError) as error:
        raise UserError(f"Link weights must be numbers: {error}.") from error
    usable = (edges[:, 2] == 0) | ((edges[:, 2] >= MIN_WEIGHT) & (edges[:, 2] <= MAX_WEIGHT))
    if len(bad := edges[~usable]):
        source, target, weight = bad[0]
        raise UserError(
            f"The link from {names[int(source)]} to {names[int(target)]} has the weight {weight:g}. "
            f"Weights must be 0, or from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}."
        )
    edges = edges[(edges[:, 0] != edges[:, 1]) & (edges[:, 2] > 0)]
    if not len(edges):
        raise UserError(
            f"Nothing to map: the network has {counted(len(names), noun)} and no links between them."
        )
    linked, ends = np.unique(edges[:, :2].astype(int), return_inverse=True)
    ends = ends.reshape(-1, 2) if graph.is_directed() else np.sort(ends.reshape(-1, 2))
    # Rounding depends on the order in which parallel edges are added up.
    order = np.lexsort((edges[:, 2], ends[:, 1], ends[:, 0]))
    links = sparse.csr_array((edges[order, 2], tuple(ends[order].T)), shape=(len(linked),) * 2)
    if not graph.is_directed():
        links = (links + links.T).tocsr()
    return LinkMatrix(pd.Index([names[index] for index in linked], name="id"), links, graph.is_directed())


def spare_cores_for(links: int, *modules: str) -> Cores:
    """The machine's other cores, which are started only for a network with many links."""
    cores = Cores(*modules)
    if links > MANY_LINKS:
        cores.start(spare=True)
    return cores


def as_igraph(weights: sparse.csr_array, directed: bool = False) -> igraph.Graph:
    """The matrix as an igraph graph, whose edges have a `weight`. Unless `directed`, it must be symmetric."""
    if directed:
        links = weights.tocoo()
        sources, targets, values = links.row.tolist(), links.col.tolist(), links.data.tolist()
    else:
        sources, targets, values = undirected_links(weights)
    ends = zip(sources, targets, strict=True)
    return igraph.Graph(weights.shape[0], ends, directed=directed, edge_attrs={"weight": values})


def undirected_links(weights: sparse.csr_array) -> tuple[list[int], list[int], list[float]]:
    """The two ends and the weight of each link of a symmetric matrix.

    The diagonal is halved, because graph libraries count a node's link to itself twice in its degree.
    """
    links = sparse.triu(weights).tocoo()
    values = np.where(links.row == links.col, links.data / 2, links.data)
    return links.row.tolist(), links.col.tolist(), values.tolist()


def unweighted(matrix: sparse.csr_array) -> sparse.csr_array:
    """`matrix` with every weight set to 1."""
    return sparse.csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), shape=matrix.shape)


def inner_links(matrix: sparse.csr_array, group: np.ndarray) -> sparse.csr_array:
    """The links of `matrix` that stay inside a group."""
    inside = np.flatnonzero(np.repeat(group, np.diff(matrix.indptr)) == group.take(matrix.indices))
    row_starts = np.searchsorted(inside, matrix.indptr)
    return sparse.csr_array((matrix.data[inside], matrix.indices[inside], row_starts), shape=matrix.shape)


def contract(weights: sparse.csr_array, group: np.ndarray) -> sparse.csr_array:
    """The network of groups. The weight inside a group stands on the diagonal."""
    links = weights.tocoo()
    return sparse.csr_array((links.data, (group[links.row], group[links.col])), shape=(group.max() + 1,) * 2)


def weights_by_group(weights: sparse.csr_array, group: np.ndarray) -> sparse.csr_array:
    """Each row's summed weight to each group. Columns of the group -1 are left out."""
    links = weights.tocoo()
    kept = group[links.col] >= 0
    cells = links.row[kept], group[links.col[kept]]
    return sparse.csr_array((links.data[kept], cells), shape=(weights.shape[0], group.max() + 1))


def place_in_row(links: sparse.coo_array, strength: np.ndarray) -> np.ndarray:
    """Each entry's place in its row, 0 for the largest. A tie goes to the column of greater `strength`."""
    order = np.lexsort((links.col, -strength[links.col], -links.data, links.row))
    rows = links.row[order]
    places = np.empty(links.nnz, dtype=int)
    places[order] = np.arange(links.nnz) - np.searchsorted(rows, rows)
    return places


def whole(values: np.ndarray) -> np.ndarray:
    """`values` as integers if all of them are whole, so that counts are written as counts."""
    return values.astype(np.int64) if np.all((values == np.round(values)) & (values < 2**53)) else values
