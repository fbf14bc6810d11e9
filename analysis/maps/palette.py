"""Marks that colour-blind readers can tell apart, and which community or value gets which."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd


class Mark(NamedTuple):
    colour: str
    shape: str = "circle"


# Okabe and Ito's palette, with a wine red for its black, and its yellow darkened to show on white.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#661148", "#e3d326")
# No larger set of colours stays distinct, so further marks change shape.
MARKS = tuple(Mark(colour, shape) for shape in ("circle", "square", "diamond") for colour in COLOURS)
# Five steps of the viridis scale, for numbers from low to high.
SCALE = ("#bddf26", "#44bf70", "#21918c", "#355f8d", "#440154")
OTHER = Mark("#b4b8bd")
#: The mark of nodes without a value, if grey already stands for the rarer values.
BLANK = Mark("#e2dac6")
INK = "#1c2128"
MUTED = "#57606a"
BETWEEN = "#8c959f"


def community_marks(drawn: pd.DataFrame, kept: Mapping[int, Mark]) -> dict[int, Mark]:
    """A mark for each community of the `drawn` nodes, except the tiniest. Those in `kept` keep theirs.

    A colour that is used again goes where its earlier uses are far away.
    """
    sizes = drawn.community.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    specks = sizes < min(len(drawn) / 200, sizes.max() / 4)
    marked = sorted((sizes[~specks] if specks.sum() > 1 else sizes).index[: len(MARKS)].tolist())
    centres = (drawn.x + 1j * drawn.y).groupby(drawn.community).mean().to_dict()
    marks = {number: kept[number] for number in marked if number in kept}

    def nearness(number: int, mark: Mark) -> float:
        alike = (other for other, taken in marks.items() if taken.colour == mark.colour)
        return sum(1 / (1 + abs(centres[number] - centres[other]) ** 2) for other in alike)

    for number in marked:
        if number not in marks:
            free = [mark for mark in MARKS if mark not in marks.values()]
            plainest = [mark for mark in free if mark.shape == free[0].shape]
            marks[number] = min(plainest, key=lambda mark: nearness(number, mark))
    return dict(sorted(marks.items()))
