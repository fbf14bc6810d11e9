"""The still picture for a paper, as a list of shapes. Lengths are in the layout's units, and y points up."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .fonts import shorten, text_width, wrap
from .labelling import Box, map_frame, place_labels
from .palette import BETWEEN, INK, MUTED, OTHER, Mark
from .picture import Picture

INCHES = 7.5
#: A square or a diamond reaches this many radii from its centre, and so looks as large as a disc.
CORNER = 1.15
_ROW = 21
_LEGEND_SIZE = 13
_CAPTION_SIZE = 11.5


class Arcs(NamedTuple):
    """Lines that look alike. Each row of `points` holds the start, control point and end of one, as complex numbers.

    Each row of `heads` holds the corners of an arrowhead.
    """

    points: np.ndarray
    heads: np.ndarray
    colour: str
    width: float
    opacity: float

    @property
    def head_opacity(self) -> float:
        return min(1, round(1.7 * self.opacity, 2))


class Dots(NamedTuple):
    x: list[float]
    y: list[float]
    radius: list[float]
    shape: str
    fill: str
    outline: str
    outline_width: float


class Text(NamedTuple):
    """One line, with its middle at the height `y`. A `border` colour puts it in a box."""

    x: float
    y: float
    text: str
    size: float
    colour: str = INK
    centred: bool = False
    bold: bool = False
    border: str = ""

    @property
    def baseline(self) -> float:
        return self.y - 0.33 * self.size


@dataclass
class Drawing:
    frame: Box
    arcs: list[Arcs]
    dots: list[Dots]
    texts: list[Text] = field(default_factory=list)


def arrange_figure(picture: Picture) -> Drawing:
    left, bottom, right, top = map_frame(picture)
    keys = _keys(picture)
    columns = 2 if max(text_width(name) for name, _ in keys) > 22 else 3
    width = (right - left - 40) / columns
    lines = [wrap(name, width / _LEGEND_SIZE - 2) for name, _ in keys]
    cells = _cells(list(map(len, lines)), columns)
    rows = max(row + len(some) for (_, row), some in zip(cells, lines, strict=True))
    caption = wrap(picture.caption, (right - left - 40) / _CAPTION_SIZE)
    foot = bottom - _ROW * (rows + 1) - 16 * len(caption)
    labels = place_labels(picture)
    frame = (left, foot, right, top + (40 if picture.title else 0))
    drawing = Drawing(frame, _arcs(picture), _dots(picture, [label.node for label in labels]))
    if picture.title:
        drawing.texts.append(Text(left + 20, top + 14, shorten(picture.title, 44), 20, bold=True))
    for label in labels:
        border = label.heading.colour if label.heading else ""
        drawing.texts.append(Text(label.x, label.y, label.text, label.size, INK, True, bool(border), border))
    for (_, style), some, (column, row) in zip(keys, lines, cells, strict=True):
        x, y = left + 26 + width * column, bottom - _ROW * (row + 0.5)
        if style:
            drawing.dots.append(Dots([x], [y], [6], *style))
        drawing.texts += (Text(x + 13, y - _ROW * n, line, _LEGEND_SIZE) for n, line in enumerate(some))
    for number, line in enumerate(caption):
        y = bottom - _ROW * (rows + 0.7) - 16 * number
        drawing.texts.append(Text(left + 20, y, line, _CAPTION_SIZE, MUTED))
    return drawing


def _cells(heights: list[int], columns: int) -> list[tuple[int, int]]:
    """The column and the first row of each of the legend's keys. `heights` are their numbers of rows."""
    cells, column, row = [], 0, 0
    for height in heights:
        if row >= sum(heights) / columns:
            column, row = column + 1, 0
        cells.append((column, row))
        row += height
    return cells


_Style = tuple[str, str, str, float]


def _style(mark: Mark, seed: bool = False, unread: bool = False) -> _Style:
    """The shape, fill, outline and outline width of a node."""
    outline, width = (INK, 2.6) if seed else (mark.colour, 1.8) if unread else ("#ffffff", 0.5)
    return mark.shape, "#ffffff" if unread else mark.colour, outline, width


def _keys(picture: Picture) -> list[tuple[str, _Style | None]]:
    """The legend's keys: a name, and the style of the mark. Whatever the colours show, it names each community."""
    keys: list[tuple[str, _Style | None]] = [
        (f"{shorten(key.name, 200)} ({key.size:,})", _style(Mark(key.colour, key.shape)))
        for key in picture.legend
    ]
    if picture.nodes.seed.any():
        keys.append((f"Seed {picture.noun}", _style(OTHER, seed=True)))
    if picture.nodes.unread.any():
        keys.append(("Could not be read: links out unknown", _style(Mark(MUTED), unread=True)))
    if picture.field != "community":
        keys += ((heading.name, None) for heading in picture.headings)
    return keys


def _dots(picture: Picture, labelled: list[str | None]) -> list[Dots]:
    """Nodes without a label are paler, so that a label is not taken for theirs."""
    dots = []
    kinds = ["entry", "seed", "unread", picture.nodes.index.isin(labelled)]
    for (place, seed, unread, named), nodes in picture.nodes[["x", "y", "radius", *kinds[:3]]].groupby(kinds):
        entry = picture.legend[place]
        style = _style(Mark(entry.colour if named else _paler(entry.colour), entry.shape), seed, unread)
        dots.append(Dots(nodes.x.tolist(), nodes.y.tolist(), nodes.radius.tolist(), *style))
    return dots


def _paler(colour: str) -> str:
    return "#" + bytes(round(255 - 0.72 * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()


def _arcs(picture: Picture) -> list[Arcs]:
    """Gentle arcs, in the colour of their ends where those are alike, over grey ones where they are not."""
    links = picture.links
    points = (picture.nodes.x + 1j * picture.nodes.y).to_numpy()
    start, end = points[links["first"]], points[links.second]
    corners = np.column_stack((start, (start + end) / 2 + 0.1j * (end - start), end))
    radii = picture.nodes.radius.to_numpy()
    heads = np.stack(
        (
            _arrowheads(corners, radii[links.second], links.width.to_numpy()),
            _arrowheads(corners[:, ::-1], radii[links["first"]], links.width.to_numpy()),
        ),
        axis=1,
    )
    has_head = links[["to_second", "to_first"]].to_numpy()
    arcs = []
    for (place, *look), rows in sorted(links.groupby(["entry", "width", "opacity"]).indices.items()):
        colour = BETWEEN if place < 0 else picture.legend[place].colour
        arcs.append(Arcs(corners[rows], heads[rows][has_head[rows]], colour, *look))
    return arcs


def _arrowheads(arcs: np.ndarray, radii: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """For each arc, the corners of a triangle that points at the rim of the node at its end."""
    start, control, end = arcs.T
    length, size = abs(end - start).clip(1e-9), 4.5 + 2.5 * widths

    def before_end(distance: np.ndarray) -> np.ndarray:
        share = (distance / length).clip(max=1)
        return (1 - share) ** 2 * end + 2 * share * (1 - share) * control + share**2 * start

    tip, base = before_end(radii + 0.5), before_end(radii + 0.5 + size)
    return np.column_stack((tip, base + 0.38j * (tip - base), base - 0.38j * (tip - base)))
