"""The default model: it needs NumPy alone, no download and no PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from topiccrawl.models.file import StoredModel, save_model
from topiccrawl.scholar import features, network
from topiccrawl.scholar.labels import LABELS, MODEL_KIND

_WEIGHT_OF_FORM = 0.7


class Bags(NamedTuple):
    """A page's known features, as the parts of a sparse matrix with a row for each line."""

    columns: np.ndarray
    values: np.ndarray
    sizes: np.ndarray


def bags_of(lines: Sequence[features.LineFeatures], vocabulary: Mapping[str, int]) -> Bags:
    columns: list[int] = []
    values: list[float] = []
    sizes = []
    for line in lines:
        start = len(columns)
        for names, weight in ((line.words, 1), (line.form, _WEIGHT_OF_FORM)):
            if known := [column for column in map(vocabulary.get, names) if column is not None]:
                columns += known
                values += [weight * len(names) ** -0.5] * len(known)
        sizes.append(len(columns) - start)
    return Bags(np.array(columns, np.int32), np.array(values, np.float32), np.array(sizes, np.int32))


class LightModel:
    def __init__(self, vocabulary: Sequence[str], weights: network.Weights) -> None:
        self.vocabulary = {name: column for column, name in enumerate(vocabulary)}
        self.weights = weights

    def label(self, lines: Sequence[str]) -> list[str]:
        """A label for each line of one page."""
        if not lines:
            return []
        bags = bags_of(features.page_features(lines), self.vocabulary)
        terms = self.weights["vectors"][bags.columns] * bags.values[:, None]
        vectors = np.zeros((len(lines), terms.shape[1]), np.float32)
        filled = bags.sizes > 0
        vectors[filled] = np.add.reduceat(terms, (np.cumsum(bags.sizes) - bags.sizes)[filled])
        scores = network.forward(self.weights, vectors, np.ones(len(lines), bool)).scores
        return [LABELS[best] for best in scores.argmax(axis=1)]

    def save(self, path: str | Path) -> None:
        settings = {"family": "light", "features": features.VERSION, "vocabulary": list(self.vocabulary)}
        halved = {name: array.astype(np.float16) for name, array in self.weights.items()}
        save_model(path, MODEL_KIND, settings, halved)

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        weights = {name: array.astype(np.float32) for name, array in stored.arrays.items()}
        model = cls(stored.settings["vocabulary"], weights)
        if len(weights["vectors"]) != len(model.vocabulary):
            raise ValueError("the vectors are not those of the vocabulary")
        model.label(["A trial shows whether the layers fit."])
        return model
