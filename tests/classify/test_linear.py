"""The solvers and the score that are written out for speed agree with scikit-learn's and SciPy's."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.naive_bayes import ComplementNB
from sklearn.svm import LinearSVC

from topiccrawl.classify import linear
from topiccrawl.models.scores import evaluate


def examples(classes):
    random = np.random.default_rng(0)
    labels = random.choice(classes, 200, p=np.arange(1, classes + 1) / sum(range(classes + 1)))
    counts = random.poisson(random.gamma(0.5, 0.4, (classes, 60))[labels]) + np.eye(60)[0]
    rows = (counts / np.linalg.norm(counts, axis=1, keepdims=True)).astype(np.float32)
    return rows, labels, np.eye(classes, dtype=np.float32)[labels]


@pytest.mark.parametrize("classes", [2, 4])
def test_svm(classes):
    rows, labels, in_class = examples(classes)
    ours = linear.svm(csr_array(rows), in_class, cost=1, tolerance=1e-4).scores(rows)
    centred = rows - rows.mean(axis=0)
    theirs = LinearSVC(
        class_weight="balanced", intercept_scaling=linear.BIAS_FEATURE, tol=1e-8, max_iter=10**5
    )
    expected = theirs.fit(centred, labels).decision_function(centred)
    assert (ours[:, 1] if classes == 2 else ours) == pytest.approx(expected, abs=0.01)


def test_complement_bayes():
    rows, labels, in_class = examples(3)
    expected = ComplementNB(alpha=linear.BAYES_SMOOTHING).fit(rows, labels).feature_log_prob_.T
    assert linear.complement_bayes(csr_array(rows), in_class) == pytest.approx(expected, abs=1e-4)


def test_the_blend_is_the_likeliest():
    random = np.random.default_rng(0)
    in_class = np.eye(3)[np.arange(90) % 3]
    scores = in_class[:, :, None] * [1, 0.5] + random.normal(size=(90, 3, 2))

    def loss(point):
        surprise = -(log_softmax(scores @ point[:2] + point[2:], axis=1) * in_class).sum()
        shares = point[:2] - linear.DEFAULT_SHARES[:2]
        return surprise + (shares @ shares + linear.OFFSET_STIFFNESS * point[2:] @ point[2:]) / 2

    assert np.r_[*linear.best_blend(scores, in_class)] == pytest.approx(
        minimize(loss, np.ones(5)).x, abs=1e-3
    )


def test_scores_are_those_of_scikit_learn():
    truth, predicted = list("aabbbcc"), list("abbbxab")
    theirs = precision_recall_fscore_support(truth, predicted, labels=list("abc"), zero_division=0)
    ours = evaluate(truth, predicted)
    assert np.array([row[1:] for row in ours.classes]) == pytest.approx(np.transpose(theirs))
    assert ours[:2] == pytest.approx((theirs[2].mean(), accuracy_score(truth, predicted)))
