"""Finding room for names on the still picture. Lengths are in the layout's units."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from .fonts import shorten, text_width
from .layout import WIDTH
from .picture import Heading, Picture

_MARGIN = 50
_MAX_LABELS = 90
_MAX_COVERED_SHARE = 0.13
_HEADING_SIZE = 14.0


@dataclass(frozen=True)
class Label:
    """Text centred on a point. It names either a community, as its `heading`, or a `node`."""

    text: str
    x: float
    y: float
    size: float
    heading: Heading | None = None
    node: str | None = None


Box = tuple[float, float, float, float]


def map_frame(picture: Picture) -> Box:
    """The part of the plane that the picture shows."""
    x, y, radius = picture.nodes.x, picture.nodes.y, picture.nodes.radius
    left, right = (x - radius).min(), (x + radius).max()
    side = _MARGIN + max(0, WIDTH - (right - left)) / 2
    bottom, top = (y - radius).min() - _MARGIN, (y + radius).max() + _MARGIN
    return float(left - side), float(bottom), float(right + side), float(top)


def _box(label: Label) -> Box:
    padding, boldness = (0.25, 1.0) if label.heading is None else (0.6, 1.15)
    half_width = label.size * (text_width(label.text) * boldness / 2 + padding)
    half_height = label.size * (0.5 + padding / 1.5)
    return label.x - half_width, label.y - half_height, label.x + half_width, label.y + half_height


def _touches(box: Box, others: list[Box]) -> bool:
    left, bottom, right, top = box
    return any(left < r and lf < right and bottom < t and b < top for lf, b, r, t in others)


class _Sheet:
    """The picture's frame, its nodes, and the boxes that labels have taken."""

    def __init__(self, picture: Picture) -> None:
        self.frame = map_frame(picture)
        self.x, self.y, self.radius = (picture.nodes[name].to_numpy() for name in ("x", "y", "radius"))
        self.taken: list[Box] = []

    def is_free(self, label: Label) -> bool:
        left, bottom, right, top = box = _box(label)
        inside = left >= self.frame[0] and bottom >= self.frame[1] and right <= self.frame[2]
        return inside and top <= self.frame[3] and not _touches(box, self.taken)

    def ink_under(self, label: Label) -> float:
        """About how much of the nodes' area the label would cover or come close to."""
        left, bottom, right, top = np.add(_box(label), (-4, -4, 4, 4))
        across = np.minimum(self.x + self.radius, right) - np.maximum(self.x - self.radius, left)
        down = np.minimum(self.y + self.radius, top) - np.maximum(self.y - self.radius, bottom)
        return float((across.clip(0) * down.clip(0)).sum())


def place_labels(picture: Picture) -> list[Label]:
    """Headings for the communities, then names for as many of the main nodes as fit without touching."""
    labels = place_headings(picture)
    sheet = _Sheet(picture)
    sheet.taken += map(_box, labels)
    frame = sheet.frame
    room = _MAX_COVERED_SHARE * (frame[2] - frame[0]) * (frame[3] - frame[1])
    largest = float(sheet.radius.max())
    for name, x, y, radius in picture.nodes[["x", "y", "radius"]].head(400).itertuples():
        core = (x - 0.85 * radius, y - 0.85 * radius, x + 0.85 * radius, y + 0.85 * radius)
        if _touches((x, y, x, y), sheet.taken):
            continue
        text, size = shorten(name, 17), 10.5 + 3 * radius / largest
        half = size * text_width(text) / 2
        aside, above = radius + half + 0.35 * size, radius + 0.7 * size
        spots = [(x, y + above), (x, y - above), (x + aside, y), (x - aside, y)]
        spots += product((x + half - radius, x - half + radius), (y + above, y - above))
        if free := [label for spot in spots if sheet.is_free(label := Label(text, *spot, size, node=name))]:
            labels.append(min(free, key=sheet.ink_under))
            sheet.taken += [_box(labels[-1]), core]
            room -= text_width(text) * size * size * 1.3
            if room < 0 or len(labels) >= _MAX_LABELS:
                break
    return labels


def place_headings(picture: Picture) -> list[Label]:
    """Each community's heading, at an empty spot on its rim, and on top where there is a choice."""
    headings = []
    sheet = _Sheet(picture)
    points = sheet.x + 1j * sheet.y
    for heading in picture.headings:
        members = (picture.nodes.community == heading.community).to_numpy()
        middle = np.median(sheet.x[members]) + 1j * np.median(sheet.y[members])
        text = heading.text
        left, bottom, right, top = _box(Label(text, 0, 0, _HEADING_SIZE, heading))
        choices = []
        directions = np.exp(1j * np.pi * (0.5 + np.arange(16) / 8))
        reaches = ((points[members] - middle) / directions[:, None]).real + sheet.radius[members]
        rim = zip(directions.tolist(), np.quantile(reaches, 0.95, axis=1).tolist(), strict=True)
        for (direction, reach), gap in product(rim, (12, 26, 40)):
            clearance = min(right / max(abs(direction.real), 1e-9), top / max(abs(direction.imag), 1e-9))
            spot = middle + direction * (reach + clearance + gap)
            x = min(max(spot.real, sheet.frame[0] - left + 1), sheet.frame[2] - right - 1)
            y = min(max(spot.imag, sheet.frame[1] - bottom + 1), sheet.frame[3] - top - 1)
            if sheet.is_free(label := Label(text, float(x), float(y), _HEADING_SIZE, heading)):
                distance = np.hypot((abs(sheet.x - x) - right).clip(0), (abs(sheet.y - y) - top).clip(0))
                # A heading must not seem to be another community's.
                doubt = 10 * max(0, 30 + distance[members].min() - distance[~members].min(initial=np.inf))
                astray = distance[members].min() + 4 * abs(x + 1j * y - spot) - 25 * direction.imag
                choices.append((sheet.ink_under(label) + doubt + astray, label))
        if choices:
            headings.append(min(choices, key=lambda choice: choice[0])[1])
            sheet.taken.append(_box(headings[-1]))
    return headings
