"""Sites as vectors: TF-IDF of their words and of the sites that they link to, and an encoder's vectors beside them."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from scipy import sparse

from topiccrawl.judge.arrays import matrix_of, unit, unit_rows

#: A site is described by its commonest words. So a long page counts for no more than a short one.
MOST_WORDS = 150
#: The shares of link targets, and of an encoder's vectors, in the likeness of two sites. Words have the rest.
TARGETS_SHARE, MEANING_SHARE = 0.15, 0.3
#: A site's link targets say little while they are few. At this number they have half their weight.
FEW_TARGETS = 5
#: A word that only one site uses, such as its owner's name, shows no likeness. It keeps this share of its weight.
LONE_SHARE = 0.5


class Profile(msgspec.Struct, array_like=True):
    """What the judge knows of one site by itself."""

    words: dict[str, int]
    #: The sites that its first pages link to.
    targets: list[str]
    language: str
    meaning: list[float] = []


class Vectors:
    """A row for each site, such that the product of two rows is the likeness of their sites."""

    def __init__(self, names: Sequence[str], profiles: Sequence[Profile]) -> None:
        counts, self.vocabulary = _counts([one.words for one in profiles])
        # A site has itself among its targets, so that it is like those that link to it.
        targets, _ = _counts(
            [dict.fromkeys([name, *one.targets], 1) for name, one in zip(names, profiles, strict=True)]
        )
        damped = counts.copy()
        damped.data = 1 + np.log(damped.data)
        #: Plain counts stress the few words that name a subject, and logarithmic counts its wider vocabulary.
        self.words = _tf_idf(counts)
        parts = [(self.words, (1 - TARGETS_SHARE) / 2), (_tf_idf(damped), (1 - TARGETS_SHARE) / 2)]
        listed = np.diff(targets.indptr)
        parts.append(
            (sparse.diags_array((listed / (listed + FEW_TARGETS)) ** 0.5) @ _tf_idf(targets), TARGETS_SHARE)
        )
        if all(one.meaning for one in profiles):
            meanings = unit(np.array([one.meaning for one in profiles], np.float32))
            parts = [(part, share * (1 - MEANING_SHARE)) for part, share in parts]
            # An encoder finds any two texts somewhat alike. Half of that is taken off: all of it would be too much
            # where most sites are peers.
            parts.append((sparse.csr_array(unit(meanings - meanings.mean(axis=0) / 2)), MEANING_SHARE))
        self.rows = sparse.csr_array(
            sparse.hstack([part * share**0.5 for part, share in parts]), dtype=np.float32
        )
        self._squares = self.rows.multiply(self.rows).sum(axis=1)
        self._mean = self.rows.mean(axis=0)
        self._to_mean = self.rows @ self._mean
        self._spread = np.sqrt((self._squares - 2 * self._to_mean + self._mean @ self._mean).clip(1e-6))

    def likeness(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return (self.rows[rows] @ self.rows[columns].T).toarray()

    def centred_likeness(self, columns: np.ndarray) -> np.ndarray:
        """The likeness of all sites to some, less what all sites have in common."""
        products = (self.rows @ self.rows[columns].T).toarray()
        return products - self._to_mean[:, None] - self._to_mean[columns] + self._mean @ self._mean

    def to_group(self, weights: np.ndarray) -> np.ndarray:
        """Each site's mean likeness to the other sites of a group."""
        products = self.rows @ (weights @ self.rows) - weights * self._squares
        return products / (weights.sum() - weights).clip(0.3)

    def centred_to_group(self, weights: np.ndarray) -> np.ndarray:
        """Each site's cosine with the other sites of a group, as seen from the mean of all sites."""
        scaled = weights / self._spread
        direction = scaled @ self.rows - self._mean * scaled.sum()
        products = self.rows @ direction - self._mean @ direction - scaled * self._spread**2
        return products / self._spread / (np.linalg.norm(direction) + 1e-9)


def _counts(rows: Sequence[Mapping[str, int]]) -> tuple[sparse.csr_array, list[str]]:
    # A site without words gets the empty word, so that the matrix always has a column.
    rows = [row or {"": 1} for row in rows]
    names = sorted(set().union(*rows))
    return matrix_of(rows, names), names


def _tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """TF-IDF with the square root of the IDF. Many of the sites are members, so common words may be the subject."""
    users = np.bincount(counts.indices, minlength=counts.shape[1])
    weights = np.sqrt(1 + np.log((1 + counts.shape[0]) / (1 + users))) * np.where(users == 1, LONE_SHARE, 1)
    weighted = counts.copy()
    weighted.data *= weights[counts.indices].astype(np.float32)
    return unit_rows(weighted)
