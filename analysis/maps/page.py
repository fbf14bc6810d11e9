"""The interactive map: one HTML file with its data, its style and D3 inside."""

from dataclasses import asdict
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment
from scipy import sparse

from topiccrawl.wording import counted

from ..graphs.matrix import LinkMatrix, place_in_row, whole
from .fonts import shorten
from .labelling import map_frame, place_headings
from .network_map import NetworkMap
from .picture import Picture, column, is_unread, web_addresses

_LINKS_LISTED = 10
_LINKS_HIGHLIGHTED = 100_000
_ISOLATED_LISTED = 2000
_TEXTS = ("title", "reason", "step", "crawl_state")
_FIGURES = (
    *("x", "y", "radius", "entry", "seed", "unread", "community", "stability", "weighted_degree", "degree"),
    *("in_degree", "out_degree", "pagerank", "hub", "authority", "inlink_rank", "path_rank"),
)


def render_page(network_map: NetworkMap, picture: Picture) -> str:
    data = files(__package__) / "data"
    # Found without importing mpld3, which would start pyplot.
    d3 = Path(str(distribution("mpld3").locate_file("mpld3/js/d3.v5.min.js"))).read_text("utf-8")
    environment = Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.from_string((data / "map.html").read_text("utf-8")).render(
        picture=picture,
        nouns=counted(2, picture.noun)[2:],
        data=_page_data(network_map, picture),
        style=(data / "map.css").read_text("utf-8"),
        scripts=[d3, *((data / name).read_text("utf-8") for name in ("drawing.js", "panels.js"))],
    )


def _page_data(network_map: NetworkMap, picture: Picture) -> dict[str, Any]:
    nodes, matrix = picture.nodes, network_map.matrix
    rows = matrix.names.get_indexer(nodes.index)
    isolated = network_map.isolated.head(_ISOLATED_LISTED)
    columns = _described(nodes) | {name: nodes[name].tolist() for name in _FIGURES}
    columns |= {
        "neighbours": _neighbours(matrix.undirected[rows][:, rows], matrix.strength[rows]),
        "label": [shorten(name, 20) for name in nodes.index],
        "links_out": _strongest(matrix.links[rows], matrix, nodes.index),
        "links_in": _strongest(matrix.links.T.tocsr()[rows], matrix, nodes.index) if matrix.directed else [],
    }
    return {
        "directed": matrix.directed,
        "complete": len(nodes) == len(network_map.nodes),
        "frame": map_frame(picture),
        "nodes": columns,
        "isolated": _described(isolated) | {"unread": is_unread(isolated).tolist()},
        "links": picture.links.drop(columns="weight").to_dict("list"),
        "legend": [asdict(entry) for entry in picture.legend],
        "headings": [asdict(heading) for heading in place_headings(picture)],
        "communities": network_map.communities.name[nodes.community.unique()].to_dict(),
    }


def _described(nodes: pd.DataFrame) -> dict[str, list]:
    layers = pd.to_numeric(column(nodes, "layer"), errors="coerce").replace([np.inf, -np.inf], np.nan)
    return {
        "id": nodes.index.tolist(),
        "url": web_addresses(nodes).tolist(),
        "layer": layers.astype(object).where(layers.notna(), None).tolist(),
        **{name: column(nodes, name).str[:500].tolist() for name in _TEXTS},
    }


def _neighbours(weights: sparse.csr_array, strength: np.ndarray) -> list[list[int]]:
    """The numbers of each node's neighbours, to light up when it is clicked. The weakest may be left out."""
    entries = weights.tocoo()
    kept = np.sort(np.argsort(place_in_row(entries, strength), kind="stable")[:_LINKS_HIGHLIGHTED])
    starts = np.searchsorted(entries.row[kept], np.arange(1, len(strength)))
    return [np.sort(ends).tolist() for ends in np.split(entries.col[kept], starts)]


def _strongest(links: sparse.csr_array, matrix: LinkMatrix, drawn: pd.Index) -> list[list]:
    """For each row, its strongest links as [other end, weight]. A drawn end is given by its number."""
    entries = links.tocoo()
    places = place_in_row(entries, matrix.strength)
    chosen = np.flatnonzero(places < _LINKS_LISTED)
    chosen = chosen[np.argsort(places[chosen], kind="stable")]
    numbers = {name: number for number, name in enumerate(drawn)}
    lists: list[list] = [[] for _ in drawn]
    ends, weights = matrix.names[entries.col[chosen]], whole(entries.data[chosen]).tolist()
    for row, end, weight in zip(entries.row[chosen], ends, weights, strict=True):
        lists[row].append([numbers.get(end, end), weight])
    return lists
