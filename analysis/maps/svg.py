"""The still picture as SVG. Text stays text, so that it can be edited and the viewer's fonts draw it.

Matplotlib could write it too, but takes many times as long.
"""

from collections.abc import Iterator
from html import escape

import numpy as np

from .figure import CORNER, INCHES, Dots, Drawing, Text
from .fonts import FONT_LIST, plain_line, text_width


def figure_svg(drawing: Drawing) -> str:
    left, bottom, right, top = drawing.frame
    width, height = right - left, top - bottom
    box = f"{left:.1f} {-top:.1f} {width:.1f} {height:.1f}"
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{INCHES}in" height="{INCHES * height / width:.2f}in" '
        f'viewBox="{box}" font-family="{FONT_LIST}">',
        f'<rect x="{left:.1f}" y="{-top:.1f}" width="{width:.1f}" height="{height:.1f}" fill="#fff"/>',
    ]
    for arcs in drawing.arcs:
        lines.append(
            f'<path fill="none" stroke="{arcs.colour}" stroke-width="{arcs.width}" '
            f'stroke-opacity="{arcs.opacity}" d="{_path(arcs.points, "Q", "")}"/>'
        )
        if len(arcs.heads):
            heads = _path(arcs.heads, "L", "Z")
            lines.append(f'<path fill="{arcs.colour}" fill-opacity="{arcs.head_opacity}" d="{heads}"/>')
    lines += (line for dots in drawing.dots for line in _dots(dots))
    lines += (line for text in drawing.texts for line in _text(text))
    return "\n".join([*lines, "</svg>\n"])


def _path(points: np.ndarray, command: str, end: str) -> str:
    """For each row, a move to its first point, and the `command` on its other two."""
    numbers = np.ascontiguousarray(points.conj()).view(float).ravel().tolist()
    return f"M%.1f %.1f{command}%.1f %.1f %.1f %.1f{end}" * len(points) % tuple(numbers)


def _dots(dots: Dots) -> Iterator[str]:
    yield f'<g fill="{dots.fill}" stroke="{dots.outline}" stroke-width="{dots.outline_width}">'
    corners = [CORNER * 1j ** (turn + 0.5 * (dots.shape == "square")) for turn in range(4)]
    for x, y, radius in zip(dots.x, dots.y, dots.radius, strict=True):
        if dots.shape == "circle":
            yield f'<circle cx="{x:.1f}" cy="{-y:.1f}" r="{radius}"/>'
        else:
            points = " ".join(f"{x + radius * c.real:.1f},{radius * c.imag - y:.1f}" for c in corners)
            yield f'<polygon points="{points}"/>'
    yield "</g>"


def _text(text: Text) -> Iterator[str]:
    style = f'x="{text.x:.1f}" y="{-text.baseline:.1f}" font-size="{text.size:.1f}"'
    style += ' text-anchor="middle"' * text.centred + ' font-weight="bold"' * text.bold
    content = escape(plain_line(text.text))
    if text.border:
        width, height = text.size * (1.15 * text_width(text.text) + 0.8), 1.7 * text.size
        yield (
            f'<rect x="{text.x - width / 2:.1f}" y="{-text.y - height / 2:.1f}" width="{width:.1f}" '
            f'height="{height:.1f}" rx="6" fill="#fff" stroke="{text.border}" stroke-width="2.6"/>'
        )
    elif text.centred:
        # The halo is a copy below the label, because some editors do not know `paint-order`.
        halo = 'fill="#fff" stroke="#fff" stroke-width="4" stroke-opacity=".85" stroke-linejoin="round"'
        yield f"<text {style} {halo}>{content}</text>"
    yield f'<text {style} fill="{text.colour}">{content}</text>'
