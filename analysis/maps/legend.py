"""The legend: which mark each node gets, by its community or by the value of a field."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.text.wording import counted

from ..graphs.attributes import column
from .palette import BLANK, MARKS, OTHER, SCALE, Mark
from .tables import MapTables

_MAX_DISTINCT_NUMBERS = 8


@dataclass(frozen=True)
class LegendEntry:
    name: str
    size: int
    colour: str
    shape: str


def make_legend(tables: MapTables) -> tuple[list[LegendEntry], pd.Series]:
    """The entries, and the place among them of every node."""
    field, nodes = colour_field(tables), tables.nodes
    marked: dict[int | str | None, tuple[str, Mark]]
    if field == "community":
        values, names = nodes.community, tables.communities.name
        marked = {number: (f"{number} · {names[number]}", mark) for number, mark in tables.marks.items()}
        others = "other community"
    else:
        values, marks = _ranges(nodes[field]) or _values(column(nodes, field).str.strip(), tables)
        marked = {value: (value, mark) for value, mark in marks.items()}
        others = "other value"
    if rest := set(values.unique()) - {*marked, ""}:
        marked[None] = counted(len(rest), others), OTHER
    if (values == "").any():
        marked[""] = f"No {field}", BLANK if rest else OTHER
    place_of = {value: place for place, value in enumerate(marked)}
    places = values.map(place_of).fillna(place_of.get(None, 0)).astype(int)
    sizes = np.bincount(places, minlength=len(marked)).tolist()
    keys = zip(marked.values(), sizes, strict=True)
    return [LegendEntry(name, size, *mark) for (name, mark), size in keys], places


def colour_field(tables: MapTables) -> str:
    """The column of the nodes that the option `color` names, in any case."""
    asked, fields = tables.options.color, [str(name) for name in tables.nodes]
    for field in sorted(fields, key=lambda field: field != asked):
        if field.casefold() == asked.strip().casefold():
            return field
    useful = ", ".join(
        field for field in fields if field not in ("x", "y", "radius", "url", "title", "reason")
    )
    raise UserError(f"There is no field {asked!r} to colour by. This map has: {useful}.")


def _values(values: pd.Series, tables: MapTables) -> tuple[pd.Series, dict[str, Mark]]:
    """A mark for each of the commonest values. Marks are given out alphabetically, so they rarely change."""
    counts = values[values != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    chosen = {value: Mark(colour) for value, colour in tables.options.colors.items() if value in counts}
    free = [mark for mark in MARKS if mark not in chosen.values()]
    others = sorted([value for value in counts.index if value not in chosen][: len(free)])
    return values, chosen | dict(zip(others, free, strict=False))


def _ranges(values: pd.Series) -> tuple[pd.Series, dict[str, Mark]] | None:
    """Numbers with many different values, cut into ranges that hold about as many nodes each."""
    if not pd.api.types.is_numeric_dtype(values) or values.nunique() <= _MAX_DISTINCT_NUMBERS:
        return None
    numbers = values.astype(float)
    steps = np.ceil(numbers.rank(method="min", pct=True) * len(SCALE))
    names, marks = {}, {}
    for step, inside in numbers.groupby(steps):
        ends = (f"{end:,.0f}" if abs(end) >= 1000 else f"{end:.3g}" for end in (inside.min(), inside.max()))
        names[step] = " to ".join(dict.fromkeys(ends))
        marks[names[step]] = Mark(SCALE[int(step) - 1])
    return steps.map(names).fillna(""), marks
