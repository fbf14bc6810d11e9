import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from topiccrawl.classify import linear
from topiccrawl.models.scores import evaluate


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


def test_only_the_true_classes_are_scored():
    macro_f1, accuracy, classes = evaluate(list("aabbbcc"), list("abbbxab"))
    assert classes == [("a", 0.5, 0.5, 0.5, 2), ("b", 0.5, 2 / 3, 4 / 7, 3), ("c", 0, 0, 0, 2)]
    assert (macro_f1, accuracy) == pytest.approx(((0.5 + 4 / 7) / 3, 3 / 7))
