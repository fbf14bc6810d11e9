"""A figure's colours, title, filter and layout, which a study keeps for each crawl so that it can be made again."""

from dataclasses import dataclass

import msgspec
import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.log import Done, collection_of

from ..communities.quality import follow
from .legend import make_legend
from .network_map import NetworkMap
from .palette import Mark

_STYLES = "figures"
_MAX_TITLE_CHARACTERS = 200


class Style(msgspec.Struct):
    """Changing the style is a decision, so it can be undone. A `search` gives the colours in the place of `color`."""

    color: str = "community"
    search: str = ""
    title: str = ""


class Filter(msgspec.Struct):
    #: The legend's entries that are shown, each with its sites. A community's number and name can change, so
    #: it is found again by its sites.
    only: dict[str, list[str]] = {}
    to_layer: int | None = None

    def entries(self, network_map: NetworkMap) -> list[str]:
        """The names that the shown entries have in the legend of this map."""
        if network_map.options.color != "community":
            return list(self.only)
        numbers = follow(self.only, network_map.nodes.community).values()
        legend, places = make_legend(network_map)
        return sorted({legend[place].name for place in places[network_map.nodes.community.isin(numbers)]})


def kept_style(view: StoredStudy) -> Style:
    return msgspec.convert(view.decisions(_STYLES).get(view.shown.crawl, {}), Style)


def keep_style(view: StoredStudy, style: Style) -> Done:
    if len(style.title) > _MAX_TITLE_CHARACTERS:
        raise UserError(f"a title can have {_MAX_TITLE_CHARACTERS} characters at most")
    colours = f"the hits for {style.search[:100]}" if style.search else style.color
    what = f"Coloured the figure by {colours}"
    if style.title != kept_style(view).title:
        what = (
            f"Gave the figure the title “{style.title}”" if style.title else "Took the title off the figure"
        )
    return view.log.record("figure", what, {collection_of(_STYLES): {view.shown.crawl: style}})


def kept_filter(view: StoredStudy) -> Filter:
    """Each way of colouring has a legend of its own, and so a filter of its own."""
    return msgspec.convert(view.own("state").get(_filter_key(view), {}), Filter)


def keep_filter(view: StoredStudy, network_map: NetworkMap, names: list[str], to_layer: int | None) -> None:
    legend, places = make_legend(network_map)
    only = {
        one.name: places.index[places == place].tolist()
        for place, one in enumerate(legend)
        if one.name in names
    }
    view.own("state").put({_filter_key(view): Filter(only, to_layer)})


def _filter_key(view: StoredStudy) -> str:
    style = kept_style(view)
    return f"filter of {style.search or style.color}"


@dataclass
class Placement:
    """The places and marks that a map takes from the one before it."""

    nodes: pd.DataFrame
    marks: dict[int, Mark]

    @classmethod
    def of(cls, network_map: NetworkMap) -> "Placement":
        return cls(network_map.nodes[["x", "y", "radius", "community"]], network_map.marks)


def kept_layout(view: StoredStudy) -> Placement | None:
    """The stored placement, or None if the map is to be laid out afresh."""
    if not (stored := view.own("state").get("layout")):
        return None
    marks = {int(number): Mark(*mark) for number, mark in stored["marks"].items()}
    return Placement(pd.DataFrame(**stored["nodes"]), marks)


def keep_layout(view: StoredStudy, layout: Placement | None) -> None:
    stored = layout and {"nodes": layout.nodes.to_dict("split"), "marks": layout.marks}
    view.own("state").update({"layout": stored})
