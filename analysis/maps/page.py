"""The interactive map: its data, and one HTML file that holds the data, the style and the scripts."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader

from topiccrawl.text.wording import counted

from ..graphs.attributes import column, is_unread
from ..graphs.matrix import LinkMatrix, place_in_row, whole
from ..options import PAGE_FILES, PAGE_SCRIPTS
from ..output import plain_values
from .fonts import shorten
from .labelling import map_frame, place_headings
from .picture import Picture
from .tables import MapTables, web_addresses

_LINKS_LISTED = 100_000
_ISOLATED_LISTED = 2000
_TEXTS = ("title", "reason", "step", "crawl_state")
_FIGURES = (
    *("x", "y", "radius", "entry", "seed", "unread", "community", "stability", "weighted_degree", "degree"),
    *("in_degree", "out_degree", "pagerank", "hub", "authority", "inlink_rank", "path_rank"),
    *("betweenness", "participation"),
)


def render_page(tables: MapTables, picture: Picture) -> str:
    environment = Environment(autoescape=True, loader=FileSystemLoader(PAGE_FILES))
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("map.html").render(
        title=picture.title or f"Community map of {counted(len(tables.nodes), picture.noun)}",
        nouns=counted(2, picture.noun)[2:],
        data=page_data(tables, picture),
        style=(PAGE_FILES / "map.css").read_text("utf-8"),
        scripts=[(PAGE_FILES / name).read_text("utf-8") for name in PAGE_SCRIPTS],
    )


def page_data(tables: MapTables, picture: Picture, words: Mapping[str, str] | None = None) -> dict[str, Any]:
    """What the map's scripts draw. Each table is a dictionary of columns.

    `words` gives further text by which the search finds a node, such as its former names.
    """
    nodes, isolated = picture.nodes, tables.isolated.head(_ISOLATED_LISTED)
    columns = _described(nodes) | {name: plain_values(nodes[name]) for name in _FIGURES}
    columns["value"] = column(nodes, picture.field).tolist()
    headings = [
        label.heading._asdict() | {"x": label.x, "y": label.y}
        for label in place_headings(picture)
        if label.heading
    ]
    return {
        "directed": tables.matrix.directed,
        "complete": len(nodes) == len(tables.nodes),
        "caption": picture.caption,
        "estimated": tables.summary["estimated"],
        "field": picture.field,
        "words": dict(words or {}),
        "frame": map_frame(picture),
        "nodes": columns | {"label": [shorten(name, 20) for name in nodes.index.tolist()]},
        "isolated": _described(isolated) | {"unread": is_unread(isolated).tolist()},
        "arcs": picture.links.drop(columns="weight").to_dict("list"),
        **_listed_links(tables.matrix, tables.matrix.names.get_indexer(nodes.index)),
        "legend": [asdict(entry) for entry in picture.legend],
        "headings": headings,
        "communities": tables.communities.name[nodes.community.unique()].to_dict(),
    }


def _described(nodes: pd.DataFrame) -> dict[str, list]:
    layers = pd.to_numeric(column(nodes, "layer"), errors="coerce").replace([np.inf, -np.inf], np.nan)
    return {
        "id": nodes.index.tolist(),
        "url": web_addresses(nodes).tolist(),
        "layer": plain_values(layers),
        **{name: column(nodes, name).str[:500].tolist() for name in _TEXTS},
    }


def _listed_links(matrix: LinkMatrix, drawn: np.ndarray) -> dict[str, Any]:
    """The links of the drawn nodes, for their panels. Past the limit, each node keeps its strongest.

    An end is a place among the drawn nodes or, counting on from there, among the names in `undrawn`.
    """
    links = matrix.links.tocoo()
    places = np.full(len(matrix.names), -1)
    places[drawn] = np.arange(len(drawn))
    wanted = (places[links.row] >= 0) | (places[links.col] >= 0)
    kept = np.flatnonzero(wanted if matrix.directed else wanted & (links.row < links.col))
    if len(kept) > _LINKS_LISTED:
        sides = [(links.row, links), (links.col, links.T)]
        turns = [
            np.where(places[end] >= 0, place_in_row(side, matrix.strength), np.inf) for end, side in sides
        ]
        kept = np.sort(kept[np.argsort(np.minimum(*turns)[kept], kind="stable")[:_LINKS_LISTED]])
    sources, targets = links.row[kept], links.col[kept]
    undrawn = np.setdiff1d(np.r_[sources, targets], drawn)
    places[undrawn] = len(drawn) + np.arange(len(undrawn))
    columns = {"source": places[sources], "target": places[targets], "weight": whole(links.data[kept])}
    return {
        "links": {name: values.tolist() for name, values in columns.items()},
        "undrawn": matrix.names[undrawn].tolist(),
    }
