"""The probability that a site belongs, before it is read. It decides which candidates are read first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from topiccrawl.judge.arrays import logistic, matrix_of
from topiccrawl.judge.sites import log_odds

#: The log-odds of a site without votes, and what they gain with each doubling of its votes and by a link to its front.
BASE, DOUBLING, FRONT = -3.0, 1.0, 1.0
#: The ridge penalty. A trait that about this many sites have gets half of the weight that they suggest.
PENALTY = 10


class Cues(NamedTuple):
    """What the links to a site say of it."""

    votes: float
    is_front: bool
    #: Features that the site may share with others, such as who links to it, the anchor's words or its suffix.
    traits: list[str]


class LinkJudge:
    """Learns from the sites that have been read what each trait of their links is worth in this study."""

    def __init__(self, read: Sequence[Cues], probability: np.ndarray) -> None:
        self._traits = sorted({trait for one in read for trait in one.traits})
        self._worth = np.zeros(0)
        if self._traits:
            surprise = log_odds(probability) - _by_votes(read)
            self._worth = lsqr(self._rows(read), surprise, damp=PENALTY**0.5, atol=1e-4, btol=1e-4)[0]

    def probability(self, unread: Sequence[Cues]) -> np.ndarray:
        return logistic(_by_votes(unread) + self._rows(unread) @ self._worth)

    def _rows(self, sites: Sequence[Cues]) -> csr_array:
        return matrix_of([dict.fromkeys(one.traits, 1) for one in sites], self._traits)


def _by_votes(sites: Sequence[Cues]) -> np.ndarray:
    votes, is_front = np.array([one[:2] for one in sites], float).reshape(-1, 2).T
    return BASE + DOUBLING * np.log2(0.5 + votes) + FRONT * is_front
