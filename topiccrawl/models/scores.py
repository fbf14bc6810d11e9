"""How well predicted labels agree with the true ones."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple


class ClassScore(NamedTuple):
    label: str
    precision: float
    recall: float
    f1: float
    texts: int


class Evaluation(NamedTuple):
    macro_f1: float
    accuracy: float
    classes: list[ClassScore]


def evaluate(truth: Sequence[str], predicted: Sequence[str]) -> Evaluation:
    """Scores for each class in `truth`. Macro-F1 is the plain mean of their F1."""
    actual, claimed = Counter(truth), Counter(predicted)
    right = Counter(label for label, guess in zip(truth, predicted, strict=True) if label == guess)
    classes = [
        ClassScore(
            label,
            precision=right[label] / (claimed[label] or 1),
            recall=right[label] / size,
            f1=2 * right[label] / (size + claimed[label]),
            texts=size,
        )
        for label, size in sorted(actual.items())
    ]
    return Evaluation(fmean(score.f1 for score in classes), right.total() / len(truth), classes)
