"""Fitting linear models, and blending them into one whose scores are log-probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from sklearn.naive_bayes import ComplementNB
from sklearn.svm import LinearSVC

from .classifier import softmax, weigh

# The weights of the SVM, naive Bayes and the encoder's SVM, until held-out texts say otherwise.
DEFAULT_SHARES = np.array([2.0, 1.0, 1.0])
OFFSET_STIFFNESS = 20.0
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
        rows = weigh(counts, self.scale)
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
    labels = in_class.argmax(axis=1)
    sharpness, cost = (1.0, 1.0) if counts.nnz > FEATURES_OF_A_LONG_TEXT * len(labels) else (0.5, 0.3)
    scale = importance * _feature_scale(counts, in_class, sharpness)
    rows = weigh(counts, scale)
    bayes = ComplementNB(alpha=0.3).fit(rows, labels).feature_log_prob_.T
    bayes = (bayes - bayes.mean(axis=1, keepdims=True)) * (scale > 0)[:, None]
    # Its scores shrink as classes are added, and grow with the length of the texts.
    bayes *= 0.5 / max((rows @ bayes).std(), 1e-6)
    models = [_svm(rows, labels, cost), Linear(bayes.astype(np.float32), np.zeros(in_class.shape[1]))]
    if vectors.shape[1]:
        centre = vectors.mean(axis=0)
        spread = max(float(np.linalg.norm(vectors - centre, axis=1).mean()), 1e-6)
        weights, bias = _svm((vectors - centre) / spread, labels, cost=0.3)
        models.append(Linear(weights / spread, bias - centre @ weights / spread))
    return Fit(scale, models)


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


def _svm(rows: csr_array | np.ndarray, labels: np.ndarray, cost: float) -> Linear:
    svm = LinearSVC(C=cost, class_weight="balanced", dual=True, tol=0.1, random_state=0).fit(rows, labels)
    weights, bias = svm.coef_.T, svm.intercept_
    if len(bias) == 1:
        weights, bias = np.c_[-weights, weights], np.r_[-bias, bias]
    return Linear(np.ascontiguousarray(weights, np.float32), bias)


def best_blend(scores: np.ndarray, in_class: np.ndarray) -> Blend:
    """The blend under which held-out texts' classes are likeliest, kept near the default."""
    _, classes, models = scores.shape
    prior = np.r_[DEFAULT_SHARES[:models], np.zeros(classes)]
    stiffness = np.r_[np.ones(models), np.full(classes, OFFSET_STIFFNESS)]
    # Halfway between counting each text alike, for accuracy, and each class alike, for rare classes' recall.
    weight = in_class @ in_class.sum(axis=0).clip(min=1) ** -0.5
    weight /= weight.mean()

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(Blend(point[:models], point[models:]).apply(scores))
        surprise = -weight @ np.log((chances * in_class).sum(axis=1) + 1e-12)
        errors = (chances - in_class) * weight[:, None]
        slope = np.r_[np.tensordot(errors, scores, axes=2), errors.sum(axis=0)]
        return surprise + stiffness @ (point - prior) ** 2 / 2, slope + stiffness * (point - prior)

    point = minimize(loss, prior, jac=True, bounds=[(0.01, None)] * models + [(None, None)] * classes).x
    return Blend(point[:models], point[models:])
