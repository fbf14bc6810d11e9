"""The still picture, for a paper."""

import textwrap
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text

from .fonts import choose_fonts, shorten, text_width
from .labelling import Box, Label, map_frame, place_labels
from .palette import INK, OTHER_COLOUR
from .picture import Picture

_INCHES = 7.5
_ROW = 21
_LEGEND_SIZE = 13
_CAPTION_SIZE = 11.5
_MARKERS: dict[str, Any] = {"circle": "o", "square": (4, 0, 45), "diamond": (4, 0, 0)}
_TEXT_STYLE: dict[str, Any] = {"color": INK, "ha": "left", "zorder": 5, "parse_math": False, "usetex": False}


class _Canvas:
    """Draws in the layout's units."""

    def __init__(self, frame: Box) -> None:
        left, bottom, right, top = frame
        self.points_per_unit = 72 * _INCHES / (right - left)
        self.figure = Figure(figsize=(_INCHES, _INCHES * (top - bottom) / (right - left)), facecolor="white")
        self.axes: Axes = self.figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
        self.axes.set_axis_off()

    def text(self, x: float, y: float, text: str, size: float, **style: Any) -> Text:
        style = _TEXT_STYLE | style
        return self.axes.text(x, y - 0.33 * size, text, size=size * self.points_per_unit, **style)

    def marks(self, x: Any, y: Any, radius: Any, shape: str, **style: Any) -> None:
        diameter = 2 * np.asarray(radius) * self.points_per_unit * (1 if shape == "circle" else 1.15)
        self.axes.scatter(x, y, diameter**2, marker=_MARKERS[shape], zorder=3, **style)


def draw_figure(picture: Picture) -> Figure:
    frame = map_frame(picture)
    left, bottom, right, top = frame
    keys = _keys(picture)
    columns = 2 if max(text_width(key[0]) for key in keys) > 21 else 3
    rows = -(-len(keys) // columns)
    caption = textwrap.wrap(picture.caption, int((right - left - 40) / (0.55 * _CAPTION_SIZE)))
    foot = bottom - _ROW * (rows + 1) - 16 * len(caption)
    canvas = _Canvas((left, foot, right, top + (40 if picture.title else 0)))
    if picture.title:
        canvas.text(left + 20, top + 14, shorten(picture.title, 44), 20, weight="bold")
    _draw_links(canvas, picture)
    labels = place_labels(picture)
    _draw_nodes(canvas, picture, [label.node for label in labels])
    for number, label in enumerate(labels):
        _draw_label(canvas, picture, label, number)
    width = (right - left - 40) / columns
    for place, (name, size, shape, style) in enumerate(keys):
        x, y = left + 26 + width * (place // rows), bottom - _ROW * (place % rows + 0.5)
        canvas.marks([x], [y], [6], shape, **style)
        canvas.text(
            x + 13, y, shorten(name, width / _LEGEND_SIZE - 2 - text_width(size)) + size, _LEGEND_SIZE
        )
    for number, line in enumerate(caption):
        canvas.text(
            left + 20, bottom - _ROW * (rows + 0.7) - 16 * number, line, _CAPTION_SIZE, color="#57606a"
        )
    families = choose_fonts(text.get_text() for text in canvas.axes.texts)[0]
    for text in canvas.axes.texts:
        text.set_fontfamily(families)
    return canvas.figure


def _keys(picture: Picture) -> list[tuple[str, str, str, dict[str, Any]]]:
    """The legend's rows: a name, a size, and the shape and style of the mark."""
    keys = [
        (
            f"{entry.number} · {entry.name}" if entry.number else entry.name,
            f" ({entry.size:,})",
            entry.shape,
            _style(entry.colour),
        )
        for entry in picture.legend
    ]
    if picture.nodes.seed.any():
        keys.append((f"Seed {picture.noun}", "", "circle", _style(OTHER_COLOUR, seed=True)))
    if picture.nodes.unread.any():
        keys.append(("Could not be read: links out unknown", "", "circle", _style("#57606a", unread=True)))
    return keys


def _style(colour: str | np.ndarray, seed: bool = False, unread: bool = False) -> dict[str, Any]:
    return {
        "facecolors": "white" if unread else colour,
        "edgecolors": INK if seed else colour if unread else "white",
        "linewidths": 1.3 if seed else 0.9 if unread else 0.25,
    }


def _draw_nodes(canvas: _Canvas, picture: Picture, names: list[str | None]) -> None:
    """Nodes without a label are paler, which shows whose each label is."""
    kinds = ["entry", "seed", "unread", picture.nodes.index.isin(names)]
    for (place, seed, unread, named), nodes in picture.nodes.groupby(kinds):
        entry = picture.legend[place]
        colour = entry.colour if named else 1 - 0.72 * (1 - np.array([to_rgb(entry.colour)]))
        canvas.marks(nodes.x, nodes.y, nodes.radius, entry.shape, **_style(colour, seed, unread))


def _draw_links(canvas: _Canvas, picture: Picture) -> None:
    """Gentle arcs, in the community's colour inside it and grey between. Like links make one path."""
    nodes, links = picture.nodes, picture.links
    points = (nodes.x + 1j * nodes.y).to_numpy()
    for (place, width, opacity), alike in links.groupby(["entry", "width", "opacity"]):
        start, end = points[alike["first"]], points[alike.second]
        corners = np.column_stack((start, (start + end) / 2 + 0.1j * (end - start), end)).ravel()
        codes = np.tile([Path.MOVETO, Path.CURVE3, Path.CURVE3], len(alike))
        canvas.axes.add_artist(
            PathPatch(
                Path(np.column_stack((corners.real, corners.imag)), codes),
                fill=False,
                edgecolor="#8c959f" if place < 0 else picture.legend[place].colour,
                linewidth=width * canvas.points_per_unit,
                alpha=opacity,
                zorder=1 if place < 0 else 2,
            )
        )


def _draw_label(canvas: _Canvas, picture: Picture, label: Label, number: int) -> None:
    spot = (label.x, label.y, label.text, label.size)
    if label.entry is not None:
        colour = picture.legend[label.entry].colour
        border = {"boxstyle": "round,pad=0.35,rounding_size=0.4", "fc": "white", "ec": colour, "lw": 1.3}
        canvas.text(*spot, ha="center", weight="bold", bbox=border)
        return
    halo = [patheffects.Stroke(linewidth=2, foreground="white", alpha=0.85)]
    canvas.text(*spot, ha="center", color="white", zorder=4, gid=f"halo{number}", path_effects=halo)
    canvas.text(*spot, ha="center", gid=f"label{number}")
