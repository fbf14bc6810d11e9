"""The two studies' maps and a map of the changes, in one layout and one set of colours."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import networkx as nx

from ..maps.making import make_map
from ..maps.network_map import NetworkMap
from ..maps.palette import MARKS, OTHER, Mark, community_marks
from ..options import MapOptions
from .communities import CommunityChange, Members
from .sides import Side
from .sites import Change, SiteChange

_WEAK_PULL = 0.2
COLOURS = {
    Change.JOINED: "#009e73",
    Change.LEFT: "#e69f00",
    Change.MOVED: "#0072b2",
    Change.DIED: "#661148",
    Change.UNKNOWN: "#d9c9a3",
    Change.STAYED: OTHER.colour,
}


class Maps(NamedTuple):
    old: NetworkMap
    new: NetworkMap
    #: The members and links of both, coloured by what became of each site.
    both: NetworkMap


def make_maps(old: Side, new: Side, sites: Mapping[str, SiteChange], options: MapOptions) -> Maps | None:
    """There are no maps unless both studies have links among their members."""
    if not (old.network.size() and new.network.size()):
        return None
    union = _union(
        nx.relabel_nodes(old.network, old.renames), nx.relabel_nodes(new.network, new.renames), sites
    )
    colours = {str(change): colour for change, colour in COLOURS.items()}
    both = make_map(union, replace(options, title="What changed", color="change", colors=colours, runs=1))
    both.marks = {}  # Its own communities belong to neither study, so they get no headings.

    def placed(side: Side) -> NetworkMap:
        names = {name: side.sites[name].site for name in side.members}
        layout = replace(both, nodes=both.nodes.rename(index=names))
        return make_map(side.network, replace(options, title=side.label), texts=side.texts, earlier=layout)

    return Maps(placed(old), placed(new), both)


def _union(old: nx.DiGraph, new: nx.DiGraph, sites: Mapping[str, SiteChange]) -> nx.DiGraph:
    """Links that came or went among lasting sites pull only weakly, so the parts of a split lie apart."""
    union = nx.DiGraph()
    union.add_nodes_from((site, {"change": str(row.change)}) for site, row in sites.items())
    for side, other in ((old, new), (new, old)):
        for source, target, weight in side.edges(data="weight"):
            has_changed = source in other and target in other and not other.has_edge(source, target)
            union.add_edge(source, target, weight=weight * (_WEAK_PULL if has_changed else 1))
    return union


def members_of(network_map: NetworkMap, side: Side) -> Members:
    """Each community's sites, by their latest names."""
    return {number: set(map(side.latest, names)) for number, names in network_map.members().items()}


def share_colours(maps: Maps, changes: list[CommunityChange]) -> None:
    """Give each new community the mark of its largest origin, or else one that the old map does not use."""
    kept: dict[int, Mark] = {}
    for change in sorted(changes, key=lambda change: -change.shared):
        mark = maps.old.marks.get(change.old or 0)
        if mark and change.new and change.new not in kept and mark not in kept.values():
            kept[change.new] = mark
    unused = (mark for mark in MARKS if mark not in maps.old.marks.values())
    kept |= dict(zip((number for number in maps.new.marks if number not in kept), unused, strict=False))
    maps.new.marks = community_marks(maps.new.nodes[maps.new.nodes.radius > 0], kept)
