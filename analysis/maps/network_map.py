"""A finished map, and the ways to name it and look at it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import pandas as pd
from matplotlib.figure import Figure

from topiccrawl.errors import UserError

from ..communities.quality import follow
from ..measures.relevance import relevance, relevance_sheet
from ..output import notebook_frame
from .figure import arrange_figure
from .figure_files import paint
from .page import render_page
from .palette import MUTED
from .picture import compose
from .svg import figure_svg
from .tables import MapTables

if TYPE_CHECKING:
    from topiccrawl.search import SearchResult

#: For each key of the legend: the least number of pages with a hit, its name and its colour.
_HIT_KEYS = (
    (10, "Hits on 10 or more pages", "#7f2704"),
    (2, "Hits on 2 to 9 pages", "#e6550d"),
    (1, "A hit on 1 page", "#fdae6b"),
    (0, "No hits", "#9ecae1"),
)
_UNKNOWN = "Unknown: not read"


class NetworkMap(MapTables):
    """The result of `make_map`. As the last line of a notebook cell, it shows the interactive map."""

    def rename(self, names: Mapping[int, str]) -> None:
        """Give communities names of your own, by number."""
        for number, name in names.items():
            if number not in self.communities.index:
                raise UserError(f"There is no community {number}: this map has {len(self.communities):,}.")
            self.communities.loc[number, "name"] = name

    def name_after(self, members: Mapping[str, Collection[str]]) -> list[str]:
        """Give each name to the community that holds most of its `members`. Returns the names left over."""
        found = follow(members, self.nodes.community)
        self.rename({number: name for name, number in found.items()})
        return [name for name in members if name not in found]

    def judge(self, judgements: pd.DataFrame) -> None:
        """Add topic and community relevance, from `read_judgements`, to the communities and the summary."""
        table = relevance(relevance_sheet(self.nodes, self.communities), judgements)
        self.communities[list(table)] = table.convert_dtypes()
        self.summary["judged"] = int(table.judged.sum())
        for name in ("topic_relevance", "community_relevance"):
            self.summary[name] = round(float(table[name].mean()), 4) if table[name].count() else None

    def with_hits(self, result: "SearchResult") -> Self:
        """The same map, coloured by how many pages of each site match a search."""
        counts = pd.DataFrame(result.sites.values(), columns=["site", "hits", "pages", "state"])
        counts = counts.set_index("site")[["hits", "pages"]].astype("Int64").reindex(self.nodes.index)
        keys = [
            _UNKNOWN if pd.isna(hits) else next(key for least, key, _ in _HIT_KEYS if hits >= least)
            for hits in counts.hits
        ]
        colours = {key: colour for _, key, colour in _HIT_KEYS} | {_UNKNOWN: MUTED}
        return replace(
            self,
            nodes=self.nodes.assign(search=keys, search_hits=counts.hits, search_pages=counts.pages),
            options=replace(self.options, color="search", colors=colours),
            summary=self.summary | {"search": {"query": result.query, "found": result.describe()}},
        )

    def figure(self) -> Figure:
        """The still picture, as a matplotlib figure."""
        return paint(arrange_figure(compose(self)))

    def svg(self) -> str:
        """The still picture, as SVG."""
        return figure_svg(arrange_figure(compose(self)))

    def html(self) -> str:
        """The interactive map, as one page that needs no network."""
        return render_page(self, compose(self))

    def __repr__(self) -> str:
        return f"<NetworkMap: {len(self.nodes):,} nodes in {len(self.communities):,} communities>"

    def _repr_html_(self) -> str:
        return notebook_frame(self.html(), "Map", "allow-scripts allow-popups allow-popups-to-escape-sandbox")
