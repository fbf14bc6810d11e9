"""Fitting linear models, and blending them into one whose scores are log-probabilities."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn.naive_bayes import ComplementNB
from sklearn.svm import LinearSVC

from .counts import Counts

# The weights of the SVM, naive Bayes and the encoder's SVM, until held-out texts say otherwise.
DEFAULT_SHARES = np.array([2.0, 1.0, 1.0])
OFFSET_STIFFNESS, SMALLEST_SHARE = 20.0, 0.01
BAYES_SMOOTHING = 0.3
# A closer fit takes longer, and did no better in cross-validation.
SVM_TOLERANCE = 1.0
# Long texts tell more about each feature, so they bear sharper weights and a closer fit than short ones.
FEATURES_OF_A_LONG_TEXT = 150


class Blend(NamedTuple):
    """A weight for each model, and an offset for each class."""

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
        """One model, whose rows of weights are those of the features and then those of the vectors."""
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
    """Fit each model. `in_class` is texts by classes, of zeros and ones. Every class must have a text."""
    sharpness, cost = (1.0, 1.0) if counts.nnz > FEATURES_OF_A_LONG_TEXT * len(in_class) else (0.5, 0.3)
    scale = importance * _feature_scale(counts, in_class, sharpness)
    rows, labels = _weighted(counts, scale), in_class.argmax(axis=1)
    bayes = _bayes(rows, in_class)
    bayes -= bayes.mean(axis=1, keepdims=True)
    bayes[scale == 0] = 0
    # The scores of Bayes shrink with more classes and grow with longer texts, so they get a fixed spread.
    bayes *= 0.5 / max((rows @ bayes).std(), 1e-6)
    models = [_svm(rows, labels, cost), Linear(bayes, np.zeros(in_class.shape[1]))]
    if vectors.shape[1]:
        centre = vectors.mean(axis=0)
        spread = max(float(np.linalg.norm(vectors - centre, axis=1).mean()), 1e-6)
        weights, bias = _svm((vectors - centre) / spread, labels, cost=0.3)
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


def _bayes(rows: csr_array, in_class: np.ndarray) -> np.ndarray:
    """The weights of complement naive Bayes, features by classes. It needs only each class's sum of rows."""
    bayes = ComplementNB(alpha=BAYES_SMOOTHING).fit((rows.T @ in_class).T, range(in_class.shape[1]))
    return bayes.feature_log_prob_.T.astype(np.float32)


def _svm(rows: csr_array | np.ndarray, labels: np.ndarray, cost: float) -> Linear:
    """A linear SVM for each class against the rest, in which the classes weigh alike."""
    svm = LinearSVC(C=cost, class_weight="balanced", dual=True, tol=SVM_TOLERANCE, random_state=0)
    # scikit-learn warns of classes with few texts and of slow convergence. The held-out F1 tells the user more.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        svm.fit(rows, labels)
    weights, bias = svm.coef_.T.astype(np.float32), svm.intercept_
    # Two classes get one score, which speaks for the second.
    return Linear(np.c_[-weights, weights], np.r_[-bias, bias]) if len(bias) == 1 else Linear(weights, bias)


def best_blend(scores: np.ndarray, in_class: np.ndarray) -> Blend:
    """The blend under which held-out texts' classes are likeliest, kept near the default."""
    _, classes, models = scores.shape
    prior = np.r_[DEFAULT_SHARES[:models], np.zeros(classes)]
    stiffness = np.r_[np.ones(models), np.full(classes, OFFSET_STIFFNESS)]
    # This lies halfway between counting each text alike, for accuracy, and each class alike, for rare ones' recall.
    weight = (in_class @ in_class.sum(axis=0).clip(min=1) ** -0.5)[:, None]
    weight /= weight.mean()

    def loss_and_slope(point: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = log_softmax(Blend(point[:models], point[models:]).apply(scores), axis=1)
        errors, pull = weight * (np.exp(log_chances) - in_class), stiffness * (point - prior)
        loss = pull @ (point - prior) / 2 - (weight * in_class * log_chances).sum()
        return loss, np.r_[np.tensordot(errors, scores, axes=2), errors.sum(axis=0)] + pull

    bounds = [(SMALLEST_SHARE, None)] * models + [(None, None)] * classes
    best = minimize(loss_and_slope, prior, jac=True, bounds=bounds).x
    return Blend(best[:models], best[models:])
