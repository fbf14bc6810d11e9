"""The default model: it needs NumPy alone, no download and no PyTorch."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from topiccrawl.models.file import StoredModel, save_model
from topiccrawl.scholar.labelling import features, network
from topiccrawl.scholar.lines import LABELS, MODEL_KIND
from topiccrawl.scholar.wording import DEGREE

_WEIGHTS_OF_GROUPS = np.array([1, 0.7, 0.5], np.float32)  # These are for words, form and section.
_COST_IN_LIST, _COST_AT_BREAK, _PARAGRAPH_BYTES = 2.0, 0.5, 150


class Bags(NamedTuple):
    """A page's known features, as the parts of a sparse matrix with a row for each line."""

    columns: np.ndarray
    values: np.ndarray
    sizes: np.ndarray


def bags_of(lines: Sequence[features.LineFeatures], vocabulary: Mapping[str, int]) -> Bags:
    groups = list(chain.from_iterable(lines))
    counts = np.fromiter(map(len, groups), np.int32, len(groups))
    columns = np.fromiter(map(vocabulary.get, chain.from_iterable(groups), repeat(-1)), np.int32)
    weights = np.tile(_WEIGHTS_OF_GROUPS, len(lines)) / np.sqrt(counts.clip(min=1), dtype=np.float32)
    is_known = columns >= 0
    rows = np.repeat(np.arange(len(groups)) // len(_WEIGHTS_OF_GROUPS), counts)[is_known]
    sizes = np.bincount(rows, minlength=len(lines)).astype(np.int32)
    return Bags(columns[is_known], np.repeat(weights, counts)[is_known], sizes)


def _costs_of_change(lines: Sequence[str], found: Sequence[features.LineFeatures]) -> list[float]:
    """What it costs for each line to have another label than the line above.

    The items of a list keep their label. A heading, a paragraph or a lone degree often starts something new.
    """
    stands_alone = [len(line.encode()) > _PARAGRAPH_BYTES or bool(DEGREE.match(line)) for line in lines]
    return [
        _COST_AT_BREAK if line.is_heading or alone or alone_above else _COST_IN_LIST
        for line, alone, alone_above in zip(found, stands_alone, [True, *stands_alone], strict=False)
    ]


def _smoothest(scores: np.ndarray, costs: Sequence[float]) -> list[int]:
    """The labels with the highest sum of scores, less the costs of changing label (Viterbi's algorithm)."""
    rows = scores.tolist()  # Plain lists are quicker than NumPy for rows this short.
    for place, cost in enumerate(costs[1:], 1):
        above = rows[place - 1]
        after_change = max(above) - cost
        rows[place] = [
            score + (total if total > after_change else after_change)
            for score, total in zip(rows[place], above, strict=False)
        ]
    leaders = [row.index(max(row)) for row in rows]
    path = [leaders[-1]]
    for row, leader, cost in zip(rows[-2::-1], leaders[-2::-1], costs[:0:-1], strict=True):
        path.append(path[-1] if row[path[-1]] >= row[leader] - cost else leader)
    return path[::-1]


class LightModel:
    def __init__(self, vocabulary: Sequence[str], weights: network.Weights, smooths: bool = False) -> None:
        self.smooths = smooths
        self.vocabulary = {name: column for column, name in enumerate(vocabulary)}
        self.weights = weights

    def label(self, lines: Sequence[str]) -> list[str]:
        """A label for each line of one page."""
        if not lines:
            return []
        found = features.page_features(lines)
        bags = bags_of(found, self.vocabulary)
        terms = self.weights["vectors"].take(bags.columns, axis=0)
        terms *= bags.values[:, None]
        vectors = np.zeros((len(lines), terms.shape[1]), np.float32)
        filled = bags.sizes > 0
        vectors[filled] = np.add.reduceat(terms, (np.cumsum(bags.sizes) - bags.sizes)[filled])
        scores = network.forward(self.weights, vectors, np.ones(len(lines), bool)).scores
        best = _smoothest(scores, _costs_of_change(lines, found)) if self.smooths else scores.argmax(axis=1)
        return [LABELS[place] for place in best]

    def save(self, path: str | Path) -> None:
        settings = {"family": "light", "features": features.VERSION, "smooths": self.smooths}
        settings["vocabulary"] = list(self.vocabulary)
        halved = {name: array.astype(np.float16) for name, array in self.weights.items()}
        save_model(path, MODEL_KIND, settings, halved)

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        weights = {name: array.astype(np.float32) for name, array in stored.arrays.items()}
        model = cls(stored.settings["vocabulary"], weights, stored.settings.get("smooths", False))
        if len(weights["vectors"]) != len(model.vocabulary):
            raise ValueError("the vectors are not those of the vocabulary")
        model.label(["A trial shows whether the layers fit."])
        return model
