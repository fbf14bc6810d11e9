"""From a network to its map: communities, rankings, names and positions."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from topiccrawl import __version__
from topiccrawl.errors import UserError
from topiccrawl.files.text import FilePath
from topiccrawl.search import search as search_study
from topiccrawl.storage import is_study, open_stored

from ..communities.detection import best_communities, unread_rows
from ..communities.names import name_communities
from ..communities.quality import follow, members_by_number
from ..graphs.attributes import node_attributes
from ..graphs.derived import colink_network, cut_to_layer, select_nodes
from ..graphs.matrix import LinkMatrix, as_igraph, inner_links, link_matrix, spare_cores_for, whole
from ..graphs.sources import open_source, read_moves
from ..graphs.studies import Texts
from ..measures.labels import consistency, consistency_figures, match_labels
from ..measures.rankings import rank_nodes
from ..measures.summary import summary_figures
from ..options import MapOptions, Network, Progress
from ..terms.vocabulary import Vocabulary
from .kept_figure import Placement
from .layout import check_layout, lay_out
from .legend import colour_field
from .network_map import NetworkMap
from .palette import Mark, community_marks

FORMAT_VERSION = 1
_DEFAULTS = MapOptions()


def make_map(
    graph: nx.Graph,
    options: MapOptions = _DEFAULTS,
    *,
    labels: pd.DataFrame | None = None,
    texts: Texts | Vocabulary | None = None,
    earlier: NetworkMap | Placement | None = None,
    progress: Progress = lambda _: None,
) -> NetworkMap:
    """Map any networkx graph. Its nodes' attributes become columns of the node table.

    `labels` is indexed by node name, with a column for each kind of label to measure consistency by.
    `texts` gives the texts of a node's pages, which name the communities. With an `earlier` map, nodes
    keep the places and communities the colours that they had there.
    """
    check_layout(options)
    with spare_cores_for(graph.number_of_edges(), __name__) as cores:
        matrix = link_matrix(graph, options.noun)
        if labels is not None:
            labels = match_labels(labels, matrix.names)
        attributes = node_attributes(graph)
        unread = unread_rows(graph, attributes, matrix)
        found = best_communities(matrix, unread, options, cores, progress)
        progress("Ranking and laying out")
        steps: list[Callable[[], Any]] = [
            partial(rank_nodes, matrix, found.community, options.seed),
            partial(summary_figures, matrix, found.community),
            partial(lay_out, matrix, found.community.to_numpy(), options, earlier.nodes if earlier else None),
        ]
        ranks, summary, places = cores.share(steps)
    summary["estimated"] += ranks.attrs["estimated"]
    if unread.any():
        summary |= _read_figures(matrix, unread, found.community)
    nodes = pd.concat([found, places, ranks], axis=1)
    attributes = attributes.drop(columns=["id", *nodes.columns], errors="ignore")
    nodes = nodes.join(attributes).sort_values(
        ["community", "weighted_degree", "id"], ascending=[True, False, True]
    )
    progress("Naming communities")
    communities = name_communities(nodes, texts, graph.graph.get("community_keywords", {}))
    communities = communities.join(_community_figures(matrix, found))
    isolated = attributes.drop(index=matrix.names)
    summary |= (
        found.attrs
        | _provenance(graph, matrix, options)
        | {
            "drawn": int((nodes.radius > 0).sum()),
            "isolated": len(isolated),
        }
    )
    marks = community_marks(nodes[nodes.radius > 0], _kept_marks(earlier, nodes.community) if earlier else {})
    network_map = NetworkMap(graph, matrix, options, nodes, isolated, communities, summary, marks)
    network_map.name_after(graph.graph.get("community_names", {}))
    if labels is not None:
        _add_consistency(network_map, labels)
    colour_field(network_map)  # An unknown field is refused now, and not when the map is first drawn.
    return network_map


def map_source(
    source: FilePath,
    options: MapOptions = _DEFAULTS,
    *,
    network: Network = "direct",
    layer: int | None = None,
    topic: str | None = None,
    select: Mapping[str, Collection[str]] | None = None,
    search: str | None = None,
    labels: pd.DataFrame | None = None,
    earlier: NetworkMap | None = None,
    progress: Progress = lambda _: None,
) -> NetworkMap:
    """Read and map a study, an edge table, or a GEXF or GraphML file.

    `layer` cuts a study to its seeds (0), or to layer 1 or 2. `network` is `direct`, `co-inlink`,
    `co-outlink`, or the `moves` of a study's scholars between institutions.
    `topic` maps the sites of one of a study's topics, and `select` keeps those with certain values, as in
    `{"class": ["sport"]}`. A study's communities are named from its pages, and `search` colours its sites by
    their hits for a query.
    """
    progress("Reading")
    result = None
    if search is not None:
        if network == "moves" or not is_study(source):
            raise UserError("--search needs the sites of a study, whose pages it searches.")
        if options.color != _DEFAULTS.color:
            raise UserError("--search gives the colours, so it cannot go with --color.")
        with open_stored(source) as study:
            result = search_study(study.topic(topic) if topic else study, search)
    if network == "moves":
        if layer is not None:
            raise UserError("A network of moves has no layers: leave out --layer.")
        options = replace(options, noun="institution")
        return make_map(read_moves(source), options, labels=labels, earlier=earlier, progress=progress)
    fields = [name.strip().casefold() for name in (options.color, *(select or ()))]
    with open_source(source, topic, fields) as (graph, texts):
        if select:
            graph = select_nodes(graph, select)
        if layer is not None:
            graph = cut_to_layer(graph, layer)
        if network != "direct":
            graph = colink_network(graph, network)
        made = make_map(graph, options, labels=labels, texts=texts, earlier=earlier, progress=progress)
    return made.with_hits(result) if result else made


def _kept_marks(earlier: NetworkMap | Placement, community: pd.Series) -> dict[int, Mark]:
    """Each earlier mark goes to the community that now holds most of the sites that had it."""
    members = members_by_number(earlier.nodes.community)
    heirs = follow({mark: members[number] for number, mark in earlier.marks.items()}, community)
    return {number: mark for mark, number in heirs.items()}


def _read_figures(matrix: LinkMatrix, unread: np.ndarray, community: pd.Series) -> dict:
    """The number of unread sites, and the modularity without them.

    Each has been put with the sites that link to it, which would raise the modularity of any partition.
    """
    weights = matrix.undirected[~unread][:, ~unread]
    modularity = as_igraph(weights).modularity(community[~unread].tolist(), "weight") if weights.nnz else 0.0
    return {"unread": int(unread.sum()), "modularity": round(modularity, 6)}


def _community_figures(matrix: LinkMatrix, found: pd.DataFrame) -> pd.DataFrame:
    community = found.community.to_numpy()
    inner = np.bincount(community, inner_links(matrix.undirected, community).sum(axis=1))[1:]
    grouped = found.groupby("community").stability
    return pd.DataFrame(
        {
            "size": grouped.size(),
            "inner_weight": whole(inner / 2),
            "inner_share": (inner / np.bincount(community, matrix.strength)[1:]).round(4),
            "stability": grouped.mean().round(3),
        }
    )


def _provenance(graph: nx.Graph, matrix: LinkMatrix, options: MapOptions) -> dict:
    """What a reader needs in order to make the same map again."""
    return {
        "directed": matrix.directed,
        "network": graph.graph.get("network", "direct"),
        **{key: graph.graph[key] for key in ("layer", "selected", "strongest_colinks") if key in graph.graph},
        **{key: getattr(options, key) for key in ("method", "resolution", "runs", "seed", "layout")},
        "format": FORMAT_VERSION,
        "topiccrawl": __version__,
    }


def _add_consistency(network_map: NetworkMap, labels: pd.DataFrame) -> None:
    nodes, communities = network_map.nodes, network_map.communities
    network_map.summary["consistency"] = {}
    for kind, values in labels.items():
        table = consistency(nodes.community, values)
        network_map.summary["consistency"][str(kind)] = consistency_figures(table)
        nodes[f"{kind}_label" if kind in nodes else kind] = values
        communities[f"{kind}_label"] = table.label
        communities[f"{kind}_consistency"] = table.consistency.round(4)
