"""A finished map: its tables, and the ways to look at it."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import networkx as nx
import pandas as pd

from topiccrawl.errors import UserError

from ..graphs.matrix import LinkMatrix
from ..measures.relevance import relevance, relevance_sheet
from ..options import MapOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False, eq=False)
class NetworkMap:
    """The result of `make_map`. As the last line of a notebook cell, it shows the interactive map.

    `nodes` is indexed by `id` and `communities` by `community`. `isolated` holds the nodes without links,
    which are not mapped.
    """

    graph: nx.Graph
    matrix: LinkMatrix
    options: MapOptions
    nodes: pd.DataFrame
    isolated: pd.DataFrame
    communities: pd.DataFrame
    summary: dict[str, Any]

    @property
    def edges(self) -> pd.DataFrame:
        """`source`, `target` and `weight` of every link."""
        return self.matrix.edge_table()

    def node_table(self) -> pd.DataFrame:
        """`nodes`, with the name of each one's community."""
        table = self.nodes.drop(columns="community_name", errors="ignore")
        table.insert(1, "community_name", table.community.map(self.communities.name))
        return table

    def rename(self, names: Mapping[int, str]) -> None:
        """Give communities names of your own, by number."""
        for number, name in names.items():
            if number not in self.communities.index:
                raise UserError(f"There is no community {number}: this map has {len(self.communities):,}.")
            self.communities.loc[number, "name"] = name

    def judge(self, judgements: pd.DataFrame) -> None:
        """Add topic and community relevance, from `read_judgements`, to the communities and the summary."""
        table = relevance(relevance_sheet(self.nodes, self.communities), judgements)
        self.communities[list(table)] = table.convert_dtypes()
        self.summary["judged"] = int(table.judged.sum())
        for name in ("topic_relevance", "community_relevance"):
            self.summary[name] = round(float(table[name].mean()), 4) if table[name].count() else None

    def figure(self) -> "Figure":
        """The still picture, as a matplotlib figure."""
        from .figure import draw_figure
        from .picture import compose

        return draw_figure(compose(self))

    def html(self) -> str:
        """The interactive map, as one page that needs no network."""
        from .page import render_page
        from .picture import compose

        return render_page(self, compose(self))

    def __repr__(self) -> str:
        return f"<NetworkMap: {len(self.nodes):,} nodes in {len(self.communities):,} communities>"

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Map" sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
            f'style="width:100%;height:680px;border:1px solid #ddd" srcdoc="{html.escape(self.html())}">'
            "</iframe>"
        )
