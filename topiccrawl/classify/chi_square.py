"""Word selection by the chi-square test."""

import numpy as np
from scipy.sparse import csr_array


def chi_square(present: csr_array, in_class: np.ndarray) -> np.ndarray:
    """Chi-square of each word's 2x2 table with each class, negative where the class avoids the word.

    `present` is texts by words and `in_class` is texts by classes, both of zeros and ones.
    """
    texts, class_sizes = len(in_class), in_class.sum(axis=0, dtype=float)
    together = (present.T @ in_class).astype(float)
    frequency = together.sum(axis=1, keepdims=True)
    excess = together * texts - frequency * class_sizes
    margins = frequency * (texts - frequency) * class_sizes * (texts - class_sizes)
    return texts * excess * np.abs(excess) / np.maximum(margins, 1)


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` highest scores above zero, highest first."""
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:count]]


def select_by_chi_square(present: csr_array, in_class: np.ndarray, size: int) -> list[np.ndarray]:
    """For each class, its share of the `size` words that go most with any one class."""
    scores = chi_square(present, in_class)
    chosen = best(scores.max(axis=1), size)
    owners = scores[chosen].argmax(axis=1)
    return [chosen[owners == label] for label in range(in_class.shape[1])]
