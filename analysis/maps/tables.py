"""What a map consists of. Its pictures and files are all made from these tables."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..communities.quality import members_by_number
from ..graphs.attributes import column
from ..graphs.matrix import LinkMatrix
from ..options import MapOptions
from .palette import Mark


@dataclass(repr=False, eq=False)
class MapTables:
    """`nodes` is indexed by `id` and `communities` by `community`.

    `isolated` holds the nodes without links, which are not mapped. `marks` gives the colour and shape of
    each community that is large enough to have its own.
    """

    graph: nx.Graph
    matrix: LinkMatrix
    options: MapOptions
    nodes: pd.DataFrame
    isolated: pd.DataFrame
    communities: pd.DataFrame
    summary: dict[str, Any]
    marks: dict[int, Mark]

    @property
    def edges(self) -> pd.DataFrame:
        """`source`, `target` and `weight` of every link."""
        return self.matrix.edge_table()

    @property
    def community_links(self) -> pd.DataFrame:
        """The number and the weight of the links from each community to each, itself included."""
        edges = self.edges
        ends = [edges[end].map(self.nodes.community).to_numpy() for end in ("source", "target")]
        edges["source"], edges["target"] = ends if self.matrix.directed else np.sort(ends, axis=0)
        table = edges.groupby(["source", "target"], as_index=False).weight.agg(links="size", weight="sum")
        names = self.communities.name
        return table.assign(source_name=table.source.map(names), target_name=table.target.map(names))

    def node_table(self) -> pd.DataFrame:
        """`nodes`, with the name of each one's community."""
        table = self.nodes.drop(columns="community_name", errors="ignore")
        table.insert(1, "community_name", table.community.map(self.communities.name))
        return table

    def groups(self) -> dict[str, str]:
        """Each node's community, by its number and name."""
        names = {number: f"{number} · {name}" for number, name in self.communities.name.items()}
        return self.nodes.community.map(names).to_dict()

    def members(self) -> dict[int, list[str]]:
        """The names of each community's nodes, the strongest first."""
        return members_by_number(self.nodes.community)


def web_addresses(nodes: pd.DataFrame) -> pd.Series:
    """Each node's `url` if it is safe to link to, or else empty."""
    urls = column(nodes, "url")
    return urls.where(urls.str.fullmatch(r"(?i)https?://[^\s\"'<>]+"), "")
