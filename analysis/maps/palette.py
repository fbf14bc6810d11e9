"""Marks for communities that colour-blind readers can tell apart."""

import numpy as np
from scipy.optimize import linear_sum_assignment

# Okabe and Ito's palette, with a wine red for its black, and its yellow darkened to show on white.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#661148", "#e3d326")
# No larger set of colours stays distinct, so further communities change shape.
SHAPES = ("circle", "square", "diamond")
MARKED_COMMUNITIES = len(COLOURS) * len(SHAPES)
OTHER_COLOUR = "#b4b8bd"
INK = "#1c2128"


def marks(centres: np.ndarray) -> list[tuple[str, str]]:
    """A colour and a shape for each community, given its centre as a complex number.

    A colour that is used again goes where its earlier uses are far away.
    """
    colours = list(range(min(len(centres), len(COLOURS))))
    for start in range(len(COLOURS), len(centres), len(COLOURS)):
        distance = np.abs(centres[start : start + len(COLOURS), None] - centres[:start])
        nearness = (1 / (1 + distance**2)) @ np.eye(len(COLOURS))[colours]
        colours += linear_sum_assignment(nearness)[1].tolist()
    return [(COLOURS[colour], SHAPES[place // len(COLOURS)]) for place, colour in enumerate(colours)]
