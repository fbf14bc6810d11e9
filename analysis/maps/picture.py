"""What the still and the interactive picture both show: nodes, links, legend and caption."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccrawl.wording import counted

from ..graphs.matrix import place_in_row
from .network_map import NetworkMap
from .palette import MARKED_COMMUNITIES, OTHER_COLOUR, marks

_LINKS_DRAWN = 5000
_UNREAD_STATES = ("dead", "blocked", "script-only", "pending")


@dataclass(frozen=True)
class LegendEntry:
    """One community, or with number 0 all those too small for a mark of their own."""

    number: int
    name: str
    size: int
    colour: str
    shape: str
    heading: str


@dataclass(frozen=True)
class Picture:
    """`nodes` is in the order in which labels are given out, and `links` refers to its rows."""

    title: str
    noun: str
    nodes: pd.DataFrame
    links: pd.DataFrame
    legend: list[LegendEntry]
    caption: str


def compose(network_map: NetworkMap) -> Picture:
    nodes = network_map.nodes[network_map.nodes.radius > 0]
    legend = _legend(network_map, nodes)
    places = {entry.number: place for place, entry in enumerate(legend)}
    status = column(nodes, "status")
    nodes = nodes.assign(
        entry=nodes.community.map(places).fillna(len(legend) - 1).astype(int),
        seed=status == "seed",
        unread=is_unread(nodes),
    )
    nodes = nodes.iloc[_label_order(nodes)]
    links, all_links = _links(network_map, nodes)
    noun = network_map.options.noun
    notes = [caption(network_map), "Size shows weighted degree."]
    if len(links) < all_links:
        notes.append(f"Lines show each {noun}'s strongest links ({len(links):,} of {all_links:,}).")
    return Picture(network_map.options.title, noun, nodes, links, legend, " ".join(notes))


def column(nodes: pd.DataFrame, name: str) -> pd.Series:
    """An attribute as text, empty where a node or the whole table lacks it."""
    return nodes.reindex(columns=[name])[name].astype("string").fillna("").astype(str)


def web_addresses(nodes: pd.DataFrame) -> pd.Series:
    """Each node's `url` if it is safe to link to, or else empty."""
    urls = column(nodes, "url")
    return urls.where(urls.str.fullmatch(r"(?i)https?://[^\s\"'<>]+"), "")


def is_unread(nodes: pd.DataFrame) -> pd.Series:
    """Which sites could not be read, so that their links out are unknown."""
    return column(nodes, "crawl_state").isin(_UNREAD_STATES) | (
        (column(nodes, "pages") == "0") & column(nodes, "status").isin(("seed", "included"))
    )


def _legend(network_map: NetworkMap, drawn: pd.DataFrame) -> list[LegendEntry]:
    communities = network_map.communities
    shown = drawn.community.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    specks = shown < min(len(drawn) / 200, shown.max() / 4)
    marked = sorted((shown[~specks] if specks.sum() > 1 else shown).index[:MARKED_COMMUNITIES])
    legend = []
    centres = (drawn.x + 1j * drawn.y).groupby(drawn.community).mean()[marked].to_numpy()
    for number, mark in zip(marked, marks(centres), strict=True):
        name, size, top_members = communities.loc[number, ["name", "size", "top_members"]]
        repeats_labels = top_members.replace("; ", ", ").startswith(name)
        heading = str(number) if repeats_labels else f"{number} · {name}"
        legend.append(LegendEntry(int(number), name, int(size), *mark, heading))
    if len(marked) < len(shown):
        others = communities.drop(index=marked)
        name = counted(len(others), "other community")
        legend.append(LegendEntry(0, name, int(others["size"].sum()), OTHER_COLOUR, "circle", ""))
    return legend


def _label_order(nodes: pd.DataFrame) -> np.ndarray:
    """Seeds first, then the strongest, with a share for every community in the legend."""
    place = nodes.groupby("entry").weighted_degree.rank(method="first", ascending=False)
    share = nodes.groupby("entry").radius.transform("size") / len(nodes)
    claim = nodes.radius * (1 + 0.1 / (place * np.sqrt(share)))
    return np.lexsort((-claim, ~nodes.seed))


def _links(network_map: NetworkMap, nodes: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The links to draw, weakest first, and how many there are in all.

    Each node's strongest link comes before any node's second, so that no node looks unlinked. `entry` is
    the place in the legend of the community that a link lies in, or -1 between two.
    """
    rows = network_map.matrix.names.get_indexer(nodes.index)
    weights = network_map.matrix.undirected[rows][:, rows].tocoo()
    first, second = np.minimum(*weights.coords), np.maximum(*weights.coords)
    links = pd.DataFrame({"first": first, "second": second, "weight": weights.data})
    links = links.iloc[
        np.lexsort((second, first, -weights.data, place_in_row(weights, network_map.matrix.strength[rows])))
    ]
    links = links.drop_duplicates(["first", "second"]).head(_LINKS_DRAWN).copy()
    # Many lines must each be fainter, and the heavy ones stand out against the usual weight.
    faintness = np.clip(np.sqrt(250 / max(len(links), 1)), 0.25, 1)
    usual = links.weight.median()
    heft = (np.log(links.weight / usual).clip(0) / np.log(max(links.weight.max() / usual, 8))).round(1)
    links["width"] = ((0.6 + 0.6 * faintness) * (1 + 2.5 * heft)).round(2)
    entry = nodes.entry.to_numpy()
    links["entry"] = np.where(entry[links["first"]] == entry[links.second], entry[links["first"]], -1)
    between = np.where(links.entry < 0, 0.4 + 0.6 * faintness, 1)
    links["opacity"] = ((0.08 + 0.35 * faintness) * (1 + 0.7 * heft) * between).round(2)
    return links.sort_values(["weight", "first", "second"], ignore_index=True), weights.nnz // 2


def caption(network_map: NetworkMap) -> str:
    """What the map holds, and what it leaves out."""
    summary, noun = network_map.summary, network_map.options.noun
    kind = "link" if summary["network"] == "direct" else summary["network"]
    sentences = [
        f"{counted(summary['nodes'], noun)}, {counted(summary['edges'], f'{kind}ed pair')}, "
        f"{counted(summary['communities'], 'community')} "
        f"({summary['method'].capitalize()}, modularity {summary['modularity']:.2f})."
    ]
    if "layer" in summary:
        sentences.append(f"Cut to layer {summary['layer']}.")
    if "strongest_colinks" in summary:
        sentences.append(f"Each {noun} keeps its {summary['strongest_colinks']} strongest {kind}s.")
    if summary["drawn"] < summary["nodes"]:
        sentences.append(f"The picture shows the strongest {counted(summary['drawn'], noun)}.")
    if summary["isolated"]:
        unread = int(is_unread(network_map.isolated).sum())
        reason = f", of which {unread:,} could not be read" if unread else ""
        sentences.append(f"Not shown: {counted(summary['isolated'], noun)} with no known {kind}s{reason}.")
    return " ".join(sentences)
