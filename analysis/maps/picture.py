"""What the still and the interactive picture both show: nodes, links, legend and caption."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from topiccrawl.text.wording import counted

from ..graphs.attributes import column, is_unread
from ..graphs.matrix import place_in_row
from ..options import MapOptions
from .fonts import shorten, text_width
from .legend import LegendEntry, colour_field, make_legend
from .palette import BETWEEN
from .tables import MapTables

_LINKS_DRAWN = 5000
_HEADING_EMS = 16


class Heading(NamedTuple):
    """The name that stands beside a community: whole, as it fits a figure, and as it fits a phone."""

    community: int
    name: str
    text: str
    short: str
    colour: str


@dataclass(frozen=True)
class Picture:
    """`nodes` is in the order in which labels are given out, and `links` refers to its rows.

    `field` is what the colours show, and a node's `entry` is its place in the legend.
    """

    title: str
    noun: str
    nodes: pd.DataFrame
    links: pd.DataFrame
    field: str
    legend: list[LegendEntry]
    headings: list[Heading]
    caption: str


def compose(tables: MapTables) -> Picture:
    field, noun = colour_field(tables), tables.options.noun
    legend, entries = make_legend(tables)
    nodes = tables.nodes[tables.nodes.radius > 0]
    seeds = column(nodes, "status") == "seed"
    # In a closed list every site is a seed, and a ring around each would say nothing.
    nodes = nodes.assign(entry=entries, seed=seeds & (not seeds.all()), unread=is_unread(nodes))
    nodes, legend, part = _chosen_part(nodes, legend, tables.options)
    nodes = nodes.iloc[_label_order(nodes)]
    links, all_links = _links(tables, nodes)
    notes = [caption(tables), *part, "Size shows weighted degree."]
    if field == "search" and field in tables.summary:
        notes.append("Colour shows the hits for: {query}. {found}".format_map(tables.summary[field]))
    elif field != "community":
        notes.append(f"Colour shows {field}.")
    if len(links) < all_links:
        notes.append(f"Lines show each {noun}'s strongest links ({len(links):,} of {all_links:,}).")
    headings = [
        one
        for one in _headings(tables, coloured=field == "community")
        if one.community in nodes.community.values
    ]
    return Picture(tables.options.title, noun, nodes, links, field, legend, headings, " ".join(notes))


def _chosen_part(
    nodes: pd.DataFrame, legend: list[LegendEntry], options: MapOptions
) -> tuple[pd.DataFrame, list[LegendEntry], list[str]]:
    """The nodes that the options let through, their legend, and a note. A filter that fits no node is ignored."""
    entries = [place for place, entry in enumerate(legend) if entry.name in options.only]
    part = nodes[nodes.entry.isin(entries)] if entries else nodes
    if options.to_layer is not None:
        part = part[pd.to_numeric(column(part, "layer"), errors="coerce") <= options.to_layer]
    if len(part) in (0, len(nodes)):
        return nodes, legend, []
    sizes = part.entry.value_counts().sort_index()
    legend = [replace(legend[place], size=size) for place, size in sizes.items()]
    layer = "" if options.to_layer is None else f", up to layer {options.to_layer}"
    note = f"The picture shows only {counted(len(part), options.noun)}{': those in the legend' * bool(entries)}{layer}."
    return part.assign(entry=sizes.index.get_indexer(part.entry)), legend, [note]


def _headings(tables: MapTables, coloured: bool) -> list[Heading]:
    headings = []
    for number, mark in tables.marks.items():
        name, keywords, top_members = tables.communities.loc[number, ["name", "keywords", "top_members"]]
        whole = f"{number} · {name}"
        if top_members.replace("; ", ", ").startswith(name):
            text = short = str(number)  # The name would only repeat the labels beside it.
        elif keywords.replace("; ", ", ").startswith(name):
            text, short = _fewer_keywords(whole, _HEADING_EMS), _fewer_keywords(whole, 0)
        else:
            text, short = shorten(whole, 2 * _HEADING_EMS), shorten(whole, _HEADING_EMS)
        headings.append(Heading(number, whole, text, short, mark.colour if coloured else BETWEEN))
    return headings


def _fewer_keywords(heading: str, ems: float) -> str:
    while text_width(heading) > ems and ", " in heading:
        heading = heading.rpartition(", ")[0]
    return shorten(heading, _HEADING_EMS + 4)


def _label_order(nodes: pd.DataFrame) -> np.ndarray:
    """The hits of a search and the seeds first, then the strongest, with a share for every community in the legend."""
    place = nodes.groupby("entry").weighted_degree.rank(method="first", ascending=False)
    share = nodes.groupby("entry").radius.transform("size") / len(nodes)
    claim = nodes.radius * (1 + 0.1 / (place * np.sqrt(share)))
    return np.lexsort((-claim, ~nodes.seed, column(nodes, "search_hits").isin(("", "0"))))


def _links(tables: MapTables, nodes: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The links to draw, weakest first, and how many there are in all.

    Each node's strongest link comes before any node's second, so that no node looks unlinked. `entry` is
    the place in the legend that both ends of a link share, or else -1. `to_first` and `to_second` say
    which ends have an arrowhead.
    """
    rows = tables.matrix.names.get_indexer(nodes.index)
    weights = tables.matrix.undirected[rows][:, rows].tocoo()
    first, second = np.minimum(*weights.coords), np.maximum(*weights.coords)
    links = pd.DataFrame({"first": first, "second": second, "weight": weights.data})
    links = links.iloc[
        np.lexsort((second, first, -weights.data, place_in_row(weights, tables.matrix.strength[rows])))
    ]
    links = links.drop_duplicates(["first", "second"]).head(_LINKS_DRAWN).copy()
    ends = rows[links["first"]], rows[links.second]
    for name, cells in (("to_second", ends), ("to_first", ends[::-1])):
        links[name] = tables.matrix.directed and len(links) > 0 and tables.matrix.links[cells] > 0
    # The more lines there are, the fainter each is. Those above the median weight are wider and darker.
    faintness = np.clip(np.sqrt(250 / max(len(links), 1)), 0.25, 1)
    usual = links.weight.median()
    heft = (np.log(links.weight / usual).clip(0) / np.log(max(links.weight.max() / usual, 8))).round(1)
    links["width"] = ((0.6 + 0.6 * faintness) * (1 + 2.5 * heft)).round(2)
    entry = nodes.entry.to_numpy()
    links["entry"] = np.where(entry[links["first"]] == entry[links.second], entry[links["first"]], -1)
    between = np.where(links.entry < 0, 0.4 + 0.6 * faintness, 1)
    links["opacity"] = ((0.08 + 0.35 * faintness) * (1 + 0.7 * heft) * between).round(2)
    return links.sort_values(["weight", "first", "second"], ignore_index=True), weights.nnz // 2


def caption(tables: MapTables) -> str:
    """What the map holds, and what it leaves out."""
    summary, noun = tables.summary, tables.options.noun
    kind = "link" if summary["network"] in ("direct", "moves") else summary["network"]
    method = " refined by ".join(dict.fromkeys(summary[key].capitalize() for key in ("method", "refined_by")))
    sentences = [
        f"{counted(summary['nodes'], noun)}, {counted(summary['edges'], f'{kind}ed pair')}, "
        f"{counted(summary['communities'], 'community')} "
        f"({method}, modularity {summary['modularity']:.2f})."
    ]
    if unread := summary.get("unread"):
        sentences.append(
            f"Communities and modularity come from the {counted(summary['nodes'] - unread, f'read {noun}')}. "
            f"Not read: {unread:,}, each put with the community that links to it most."
        )
    if "layer" in summary:
        sentences.append(f"Cut to layer {summary['layer']}.")
    for field, values in summary.get("selected", {}).items():
        sentences.append(f"Only {noun}s with {field} {' or '.join(values)}.")
    if "strongest_colinks" in summary:
        sentences.append(f"Each {noun} keeps its {summary['strongest_colinks']} strongest {kind}s.")
    if summary["drawn"] < summary["nodes"]:
        sentences.append(f"The picture shows the strongest {counted(summary['drawn'], noun)}.")
    if summary["isolated"]:
        unread = int(is_unread(tables.isolated).sum())
        reason = f", of which {unread:,} could not be read" if unread else ""
        sentences.append(f"Not shown: {counted(summary['isolated'], noun)} with no known {kind}s{reason}.")
    return " ".join(sentences)
