"""A network from a table of links."""

from operator import itemgetter

import networkx as nx

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.tables import parse_table

_COLUMNS = {
    "source": ("from", "src", "source site", "source id", "source host", "vertex 1", "node 1", "来源", "源"),
    "target": ("to", "dst", "target site", "target id", "target host", "vertex 2", "node 2", "目标"),
    "weight": ("weights", "strength", "count", "links", "value", "权重"),
    "type": (),
}


def parse_edge_table(data: bytes, name: str) -> nx.Graph:
    """The graph of a table with `source`, `target` and perhaps `weight`. Repeated rows are summed.

    It is directed, unless Gephi's `Type` column calls every row undirected.
    """
    table = parse_table(data, name, _COLUMNS, required=("source", "target"))
    sources, targets = table.column("source"), table.column("target")
    weights = table.numbers("weight", default=1)
    if weights and min(weights) < 0:
        raise UserError(
            f"{table.where(weights.index(min(weights)))} has the negative weight {min(weights):g}."
        )
    if "weight" not in table and (
        unused := [n for i, n in enumerate(table.header) if n and i not in table.positions.values()]
    ):
        say(f"{name} has no column named weight, so each row counts 1. Not used: {', '.join(unused)[:200]}.")
    undirected = {cell.lower() for cell in table.column("type")} == {"undirected"}
    summed: dict[tuple[str, str], float] = {}
    # Sorted, so that rounding does not depend on the order of the rows.
    for source, target, weight in sorted(zip(sources, targets, weights, strict=True), key=itemgetter(2)):
        pair = (target, source) if undirected and target < source else (source, target)
        summed[pair] = summed.get(pair, 0) + weight
    graph = nx.Graph() if undirected else nx.DiGraph()
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in summed.items())
    if "" in graph:
        graph.remove_node("")
        first = next(index for index, ends in enumerate(zip(sources, targets, strict=True)) if "" in ends)
        say(f"{table.where(first)} lacks a source or a target. Such rows make no link.")
    return graph
