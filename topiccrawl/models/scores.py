"""How well predicted labels agree with the true ones."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple


class ClassScore(NamedTuple):
    """One class's row of a report. `texts` is how many truly have its label."""

    label: str
    precision: float
    recall: float
    f1: float
    texts: int


class Evaluation(NamedTuple):
    """Macro-F1 is the plain mean of the classes' F1."""

    macro_f1: float
    accuracy: float
    classes: list[ClassScore]


def evaluate(truth: Sequence[str], predicted: Sequence[str]) -> Evaluation:
    """Scores for each class in `truth`. They are scikit-learn's, whose import would double a command's time."""
    claimed = Counter(predicted)
    right = Counter(label for label, guess in zip(truth, predicted, strict=True) if label == guess)
    classes = []
    for label, size in sorted(Counter(truth).items()):
        precision, f1 = right[label] / (claimed[label] or 1), 2 * right[label] / (size + claimed[label])
        classes.append(ClassScore(label, precision, right[label] / size, f1, size))
    return Evaluation(fmean(score.f1 for score in classes), right.total() / len(truth), classes)
