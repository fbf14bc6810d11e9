"""How well predicted labels agree with the true ones."""

from collections.abc import Sequence
from typing import NamedTuple

from sklearn.metrics import accuracy_score, precision_recall_fscore_support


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
    """Scores for each class in `truth`."""
    labels = sorted(set(truth))
    precision, recall, f1, sizes = precision_recall_fscore_support(
        truth, predicted, labels=labels, average=None, zero_division=0
    )
    classes = map(ClassScore, labels, precision.tolist(), recall.tolist(), f1.tolist(), map(int, sizes))
    return Evaluation(float(f1.mean()), float(accuracy_score(truth, predicted)), list(classes))
