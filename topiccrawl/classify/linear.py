"""Fitting linear models, and blending them into one whose scores are log-probabilities.

The solvers are written here because importing scikit-learn takes longer than training on a few thousand texts.
The tests compare them with scikit-learn's.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from .classifier import softmax
from .counts import Counts

# The weights of the SVM, naive Bayes and the encoder's SVM, until held-out texts say otherwise.
DEFAULT_SHARES = np.array([2.0, 1.0, 1.0])
OFFSET_STIFFNESS, SMALLEST_SHARE = 20.0, 0.01
# The bias is the weight of a constant feature of this size, as in LIBLINEAR.
BIAS_FEATURE = 0.1
BAYES_SMOOTHING = 0.3
# The SVM is fitted when its slope has fallen to this share of the first.
# Stopping early does no harm among many features. Among few, it does, and the steps are cheap.
SVM_TOLERANCE, CLOSE_TOLERANCE, FEW_FEATURES = 0.1, 0.02, 5000
MOST_STEPS = 200
# Long texts tell more about each feature, so they bear sharper weights and a closer fit than short ones.
FEATURES_OF_A_LONG_TEXT = 150


class Blend(NamedTuple):
    shares: np.ndarray
    offsets: np.ndarray

    def apply(self, by_model: np.ndarray) -> np.ndarray:
        """One score for each class, from one for each class and model."""
        return by_model @ self.shares + self.offsets


class Linear(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray

    def scores(self, rows: csr_array | np.ndarray) -> np.ndarray:
        return rows @ self.weights + self.bias


class Fit(NamedTuple):
    """An SVM and naive Bayes on the counts, and an SVM on the vectors if there are any."""

    scale: np.ndarray
    models: list[Linear]

    def scores(self, counts: csr_array, vectors: np.ndarray) -> np.ndarray:
        """Texts by classes by models."""
        rows = _weighted(counts, self.scale)
        inputs = zip(self.models, (rows, rows, vectors), strict=False)
        return np.stack([model.scores(given) for model, given in inputs], axis=-1)

    def blended(self, blend: Blend) -> Linear:
        weights = [
            share * model.weights for share, model in zip(blend.shares.tolist(), self.models, strict=True)
        ]
        return Linear(
            np.vstack([weights[0] + weights[1], *weights[2:]]),
            blend.apply(np.column_stack([model.bias for model in self.models])).astype(np.float32),
        )


def fit(
    counts: csr_array, vectors: np.ndarray, in_class: np.ndarray, importance: np.ndarray | float = 1.0
) -> Fit:
    """`in_class` is texts by classes, of zeros and ones. Every class must have a text."""
    sharpness, cost = (1.0, 1.0) if counts.nnz > FEATURES_OF_A_LONG_TEXT * len(in_class) else (0.5, 0.3)
    scale = importance * _feature_scale(counts, in_class, sharpness)
    # Stored by feature, the products below run through the large arrays in order, several times as fast.
    rows = _weighted(counts, scale).tocsc()
    bayes = complement_bayes(rows, in_class)
    bayes -= bayes.mean(axis=1, keepdims=True)
    bayes[scale == 0] = 0
    # Its scores shrink as classes are added, and grow with the length of the texts.
    bayes *= 0.5 / max((rows @ bayes).std(), 1e-6)
    models = [svm(rows, in_class, cost), Linear(bayes, np.zeros(in_class.shape[1]))]
    if vectors.shape[1]:
        centre = vectors.mean(axis=0)
        spread = max(float(np.linalg.norm(vectors - centre, axis=1).mean()), 1e-6)
        weights, bias = svm((vectors - centre) / spread, in_class, cost=0.3)
        models.append(Linear(weights / spread, bias - centre @ weights / spread))
    return Fit(scale, models)


def _weighted(counts: csr_array, scale: np.ndarray) -> csr_array:
    return csr_array(tuple(Counts(counts.data, counts.indices, counts.indptr).weighted(scale)), counts.shape)


def presence(counts: csr_array) -> csr_array:
    """1 where a text has a feature."""
    return csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), shape=counts.shape)


def _feature_scale(counts: csr_array, in_class: np.ndarray, sharpness: float) -> np.ndarray:
    """Higher for rare features, and for those that one class uses more than the others. 0 if unseen."""
    by_class = presence(counts).T @ in_class
    frequency = by_class.sum(axis=1)
    rarity = 1 + np.log((1 + len(in_class)) / (1 + frequency))
    shares = (by_class + 1) / (by_class + 1).sum(axis=0)
    top = shares.max(axis=1)
    others = (shares.sum(axis=1) - top) / (in_class.shape[1] - 1)
    contrast = 0.1 + np.log(np.maximum(top / others, 1))
    return np.where(frequency > 0, np.sqrt(rarity) * contrast**sharpness, 0).astype(np.float32)


def complement_bayes(rows: csc_array, in_class: np.ndarray) -> np.ndarray:
    """Features by classes: how unlikely the feature is in the texts of all other classes (Rennie et al. 2003)."""
    elsewhere = rows.T @ (1 - in_class) + BAYES_SMOOTHING
    return np.log(elsewhere.sum(axis=0)) - np.log(elsewhere)


def svm(
    rows: csc_array | np.ndarray, in_class: np.ndarray, cost: float, tolerance: float | None = None
) -> Linear:
    """A linear SVM with squared hinge loss for each class against the rest, in which the classes weigh alike.

    All classes are solved together, by conjugate gradients on the dual problem. A text that is past its margin
    drops out, and comes back if it falls behind it again.
    """
    texts, classes = in_class.shape
    tolerance = tolerance or (CLOSE_TOLERANCE if rows.shape[1] < FEW_FEATURES else SVM_TOLERANCE)
    signs = 2 * (in_class[:, 1:] if classes == 2 else in_class) - 1
    balance = texts / (classes * in_class.sum(axis=0))
    slack = 0.5 / (cost * np.where(signs > 0, balance[-signs.shape[1] :], balance[0] if classes == 2 else 1))
    slack = slack.astype(np.float32)
    # With the mean row taken off, the bias needs no solving and the steps are far fewer.
    centre = np.asarray(rows.mean(axis=0), np.float32)
    along_centre = (rows @ centre)[:, None]
    by_text = rows.T

    def curvature(step: np.ndarray) -> np.ndarray:
        signed = step * signs
        total = signed.sum(axis=0)
        products = rows @ (by_text @ signed) - along_centre * total
        return signs * (products - products.mean(axis=0) + BIAS_FEATURE**2 * total) + slack * step

    duals, direction = np.zeros_like(signs), np.zeros_like(signs)
    residual, last_free = np.ones_like(signs), np.ones_like(signs)
    for _ in range(MOST_STEPS):
        free = np.where((duals > 0) | (residual > 0), residual, 0)
        if (free * free).mean(axis=0).max() < tolerance**2:
            break
        momentum = (free * (free - last_free)).sum(axis=0) / ((last_free * last_free).sum(axis=0) + 1e-12)
        direction = free + momentum.clip(min=0) * direction * (duals > 0)
        curved = curvature(direction)
        length = (free * direction).sum(axis=0) / ((direction * curved).sum(axis=0) + 1e-12)
        duals += length * direction
        residual -= length * curved
        if (overshoot := duals.clip(max=0)).any():
            duals -= overshoot
            residual += curvature(overshoot)
        last_free = free
    signed = duals * signs
    weights = by_text @ signed - centre[:, None] * signed.sum(axis=0)
    bias = BIAS_FEATURE**2 * signed.sum(axis=0) - centre @ weights
    return Linear(np.c_[-weights, weights], np.r_[-bias, bias]) if classes == 2 else Linear(weights, bias)


def best_blend(scores: np.ndarray, in_class: np.ndarray) -> Blend:
    """The blend under which held-out texts' classes are likeliest, kept near the default, by Newton's method."""
    _, classes, models = scores.shape
    prior = np.r_[DEFAULT_SHARES[:models], np.zeros(classes)]
    stiffness = np.r_[np.ones(models), np.full(classes, OFFSET_STIFFNESS)]
    # Halfway between counting each text alike, for accuracy, and each class alike, for rare classes' recall.
    weight = in_class @ in_class.sum(axis=0).clip(min=1) ** -0.5
    weight /= weight.mean()

    point = prior.copy()
    for _ in range(MOST_STEPS):
        chances = softmax(Blend(point[:models], point[models:]).apply(scores))
        weighted = chances * weight[:, None]
        errors = weighted - in_class * weight[:, None]
        slope = np.r_[np.tensordot(errors, scores, axes=2), errors.sum(axis=0)] + stiffness * (point - prior)
        centred = scores - (chances[:, :, None] * scores).sum(axis=1, keepdims=True)
        spread = weighted[:, :, None] * centred
        mixed = spread.sum(axis=0)
        of_shares = np.tensordot(spread, centred, axes=([0, 1], [0, 1]))
        of_offsets = np.diag(weighted.sum(axis=0)) - weighted.T @ chances
        step = np.linalg.solve(
            np.block([[of_shares, mixed.T], [mixed, of_offsets]]) + np.diag(stiffness), slope
        )
        before = point
        point = point - step / max(1, 2 * np.abs(step).max())
        point[:models] = point[:models].clip(min=SMALLEST_SHARE)
        if np.abs(point - before).max() < 1e-4:
            break
    return Blend(point[:models], point[models:])
