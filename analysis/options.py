"""The choices that shape a map. This module imports no numerical library, so the command line can read it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Method = Literal["louvain", "leiden"]
Layout = Literal["clustered", "linlog"]
Network = Literal["direct", "co-inlink", "co-outlink", "moves"]
Progress = Callable[[str], object]

DEFAULT_RUNS = 10
MAX_DRAWN = 5000
#: The markup, style and scripts of the interactive map, which the workbench serves too.
PAGE_FILES = Path(__file__).parent / "maps" / "data"
PAGE_SCRIPTS = ("state.js", "drawing.js", "moving.js", "panels.js", "ranking.js")


@dataclass(frozen=True, kw_only=True)
class MapOptions:
    """`method`, `resolution`, `runs` and `seed` are those of `find_communities`.

    `layout` is `clustered`, which gives each community room of its own, or plain `linlog`. Pictures show
    the `max_drawn` strongest nodes. `noun` is what the map calls a node.

    `color` names the field whose values give the nodes their colours, and `colors` may fix the colour of
    some values, as in `{"joined": "#009e73"}`.

    The pictures can show a part of the map, in the same places: `only` the legend's entries of these names, and
    only the nodes up to the layer `to_layer`.
    """

    method: Method = "louvain"
    resolution: float = 1.0
    runs: int = DEFAULT_RUNS
    seed: int = 0
    layout: Layout = "clustered"
    max_drawn: int = 2000
    title: str = ""
    noun: str = "site"
    color: str = "community"
    colors: Mapping[str, str] = field(default_factory=dict, hash=False)
    only: Sequence[str] = field(default=(), hash=False)
    to_layer: int | None = None
