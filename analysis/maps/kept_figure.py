"""The figure that a study keeps for each crawl: its colours, title, filter and layout. So it can be made again."""

from dataclasses import dataclass

import msgspec
import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.study import Study

from .network_map import NetworkMap
from .palette import Mark

_MAX_TITLE_CHARACTERS = 200


class Style(msgspec.Struct):
    """The `MapOptions` of these names. A `search` gives the colours in the place of `color`."""

    color: str = "community"
    search: str = ""
    title: str = ""
    only: list[str] = []
    to_layer: int | None = None


def kept_style(view: Study) -> Style:
    return msgspec.convert(view.own("state").get("figure", {}), Style)


def keep_style(view: Study, style: Style) -> None:
    if len(style.title) > _MAX_TITLE_CHARACTERS:
        raise UserError(f"a title can have {_MAX_TITLE_CHARACTERS} characters at most")
    view.own("state").put({"figure": style})


@dataclass
class Layout:
    """What a map takes from the one before it."""

    nodes: pd.DataFrame
    marks: dict[int, Mark]

    @classmethod
    def of(cls, network_map: NetworkMap) -> "Layout":
        return cls(network_map.nodes[["x", "y", "radius", "community"]], network_map.marks)

    def members(self) -> dict[int, list[str]]:
        return {number: list(some.index) for number, some in self.nodes.groupby("community")}


def kept_layout(view: Study) -> Layout | None:
    """None stands for the layout that a map finds by itself."""
    if not (stored := view.own("state").get("layout")):
        return None
    marks = {int(number): Mark(*mark) for number, mark in stored["marks"].items()}
    return Layout(pd.DataFrame(**stored["nodes"]), marks)


def keep_layout(view: Study, layout: Layout | None) -> None:
    stored = layout and {"nodes": layout.nodes.to_dict("split"), "marks": layout.marks}
    view.own("state").update({"layout": stored})
