"""The map as a VOSviewer JSON file."""

import html
import math
from typing import Any

from scipy import sparse

from ..graphs.attributes import column
from ..graphs.matrix import whole
from .tables import MapTables, web_addresses

MIN_ITEMS = 3
_MAX_CLUSTER = 1000


def vosviewer_document(tables: MapTables) -> dict[str, Any]:
    """Every node, with both directions of a link summed, since VOSviewer's links have none."""
    nodes = tables.nodes.loc[tables.matrix.names]
    rows = zip(nodes.index, column(nodes, "title"), web_addresses(nodes), strict=True)
    figures = nodes[["community", "x", "y", "degree", "weighted_degree", "stability"]].itertuples(index=False)
    items = [
        {
            "id": number,
            "label": name,
            "x": round(node.x / 500, 5),
            "y": round(node.y / 500, 5),
            "cluster": min(node.community, _MAX_CLUSTER),
            "weights": {"Weighted degree": node.weighted_degree, "Degree": node.degree},
        }
        | ({} if math.isnan(node.stability) else {"scores": {"Stability": node.stability}})
        # VOSviewer shows a description as HTML, and takes any text in braces for a placeholder.
        | ({"description": html.escape(title).replace("{", "｛")} if title else {})
        | ({"url": url} if url else {})
        for number, ((name, title, url), node) in enumerate(zip(rows, figures, strict=True), 1)
    ]
    pairs = sparse.triu(tables.matrix.undirected).tocoo()
    links = [
        {"source_id": source + 1, "target_id": target + 1, "strength": strength}
        for source, target, strength in zip(
            pairs.row.tolist(), pairs.col.tolist(), whole(pairs.data).tolist(), strict=True
        )
    ]
    names = tables.communities.name.tolist()
    if len(names) > _MAX_CLUSTER:
        names[_MAX_CLUSTER - 1 :] = ["Other communities"]
    clusters = [{"cluster": number, "label": name} for number, name in enumerate(names, 1)]
    return {"network": {"items": items, "links": links, "clusters": clusters}}
