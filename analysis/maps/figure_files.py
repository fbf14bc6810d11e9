"""The still picture as a matplotlib figure, and any figure as a file."""

import io
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager, patheffects
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from topiccrawl.errors import UserError

from .figure import CORNER, INCHES, Drawing
from .fonts import BASE_FONT, CHINESE_FONTS, FONT_LIST

_MARKERS: dict[str, Any] = {"circle": "o", "square": (4, 0, 45), "diamond": (4, 0, 0)}


def paint(drawing: Drawing) -> Figure:
    left, bottom, right, top = drawing.frame
    points = 72 * INCHES / (right - left)  # Matplotlib measures sizes in points.
    figure = Figure(figsize=(INCHES, INCHES * (top - bottom) / (right - left)), facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    for arcs in drawing.arcs:
        codes = np.tile([Path.MOVETO, Path.CURVE3, Path.CURVE3], len(arcs.points))
        path = Path(np.column_stack((arcs.points.real.ravel(), arcs.points.imag.ravel())), codes)
        axes.add_artist(
            PathPatch(path, fill=False, ec=arcs.colour, lw=arcs.width * points, alpha=arcs.opacity)
        )
        heads = np.dstack((arcs.heads.real, arcs.heads.imag))
        axes.add_artist(PolyCollection(list(heads), fc=arcs.colour, lw=0, alpha=arcs.head_opacity))
    for dots in drawing.dots:
        diameter = 2 * points * np.array(dots.radius) * (1 if dots.shape == "circle" else CORNER)
        look: dict[str, Any] = {
            "facecolors": dots.fill,
            "edgecolors": dots.outline,
            "marker": _MARKERS[dots.shape],
        }
        axes.scatter(dots.x, dots.y, diameter**2, linewidths=dots.outline_width * points, zorder=3, **look)
    families = choose_fonts(text.text for text in drawing.texts)[0]
    for text in drawing.texts:
        spot = (text.x, text.baseline, text.text)
        style: dict[str, Any] = {"size": text.size * points, "family": families, "parse_math": False}
        style |= {"ha": "center" if text.centred else "left", "weight": "bold" if text.bold else "normal"}
        if text.border:
            box = "round,pad=0.35,rounding_size=0.4"
            style["bbox"] = {"boxstyle": box, "fc": "white", "ec": text.border, "lw": 1.3}
        elif text.centred:
            halo = [patheffects.Stroke(linewidth=2, foreground="white", alpha=0.85)]
            axes.text(*spot, color="white", zorder=4, usetex=False, path_effects=halo, **style)
        axes.text(*spot, color=text.colour, zorder=5, usetex=False, **style)
    return figure


def figure_bytes(figure: Figure, file_format: str) -> bytes:
    """The figure as the content of an `svg`, `png` or `pdf` file. The same figure gives the same bytes."""
    if file_format == "svg":
        svg = _save(figure, "svg", {"svg.fonttype": "none", "svg.hashsalt": "map"}, {"Date": None})
        return svg.replace(b"</style>", f"text{{font-family:{FONT_LIST}!important}}</style>".encode(), 1)
    families, missing = choose_fonts(text.get_text() for text in figure.axes[0].texts)
    if missing:
        raise UserError(
            f"Cannot draw map.{file_format}: no installed font has {missing[:5]!r}. Install one, such as "
            f"Noto Sans CJK, and delete {matplotlib.get_cachedir()}. map.svg and map.html need none."
        )
    # Publishers want TrueType, but Chinese fonts often are not, and only type 3 holds any kind.
    font_type = 3 if families[1:] else 42
    # Hinting would make a line up to 3% wider than it was measured, and so push a caption to the edge.
    settings = {"pdf.fonttype": font_type, "text.hinting": "no_hinting"}
    return _save(figure, file_format, settings, {"CreationDate": None})


def _save(figure: Figure, file_format: str, settings: Any, metadata: dict[str, None]) -> bytes:
    stream = io.BytesIO()
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(stream, format=file_format, dpi=300, metadata=metadata)
    return stream.getvalue()


def choose_fonts(texts: Iterable[str]) -> tuple[list[str], str]:
    """Installed font families that draw `texts`, and the characters that none of them has."""
    families = [BASE_FONT]
    missing = _lacking(BASE_FONT, set("".join(texts)))
    installed = {font.name for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name}
    for family in [*(name for name in CHINESE_FONTS if name in installed), *sorted(installed)]:
        if missing and (still_missing := _lacking(family, missing)) != missing:
            families.append(family)
            missing = still_missing
    return families, "".join(sorted(filter(str.isalpha, missing)))


def _lacking(family: str, characters: set[str]) -> set[str]:
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
    return {character for character in characters if not font.get_char_index(ord(character))}
