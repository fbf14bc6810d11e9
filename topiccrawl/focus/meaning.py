"""Word meaning for the crawl's vocabulary, from the user's word vectors or from vectors trained on the crawl."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.judge.arrays import unit

from .web import Web

if TYPE_CHECKING:
    from topiccrawl.text.vectors import KeyedVectors

LEAST_TRAINING_WORDS, MOST_TRAINING_WORDS = 10_000, 300_000


class Meaning:
    """A unit vector for each word that has one. The object is false while there are no vectors."""

    def __init__(self, web: Web, vectors: "KeyedVectors | None" = None, train: bool = False) -> None:
        self.web = web
        self._vectors, self._train, self._trained_on = vectors, train, 0
        self._table = np.zeros((1, 0), np.float32)
        self._rows = np.zeros(0, np.int32)

    def __bool__(self) -> bool:
        return len(self._table) > 1

    def refresh(self) -> None:
        """Train again if the crawl's text has tripled, and look up the words met since the last call."""
        if self._train and self._trained_on < MOST_TRAINING_WORDS:
            self._retrain()
        if self._vectors is None or not len(self._vectors):
            return
        if not len(self._rows):
            self._table = np.vstack([unit(self._vectors.vectors), np.zeros_like(self._vectors.vectors[0])])
        index = self._vectors.key_to_index
        new = [index.get(word, -1) for word in self.web.texts.vocabulary.spellings[len(self._rows) :]]
        self._rows = np.concatenate([self._rows, np.array(new, np.int32)])

    def forget_numbers(self) -> None:
        """Look every word up again at the next `refresh`, as the vocabulary has new numbers."""
        self._rows = self._rows[:0]

    def of_words(self, words: np.ndarray) -> np.ndarray:
        """A row for each word number; zeros for a word without a vector."""
        return self._table[self._table_rows(words)]

    def of_texts(self, vectors: csr_array) -> np.ndarray:
        """The direction of each row of word weights."""
        shape = (vectors.shape[0], len(self._table))
        return unit(
            csr_array((vectors.data, self._table_rows(vectors.indices), vectors.indptr), shape) @ self._table
        )

    def nearness(self, weights: np.ndarray) -> np.ndarray:
        """Each word's cosine with the direction of `weights`, which has a value for each word."""
        direction = self.of_texts(csr_array(weights[None].astype(np.float32)))[0]
        return (self._table @ direction)[self._table_rows(np.arange(len(weights)))]

    def _table_rows(self, words: np.ndarray) -> np.ndarray:
        known = words < len(self._rows)
        return np.where(known, self._rows[words * known], -1) % len(self._table)

    def _retrain(self) -> None:
        pages = [self.web.own_words(page)[:5000] for page in range(len(self.web.pages))]
        sizes = np.cumsum([0, *map(len, pages)])
        if sizes[-1] < max(LEAST_TRAINING_WORDS, min(3 * self._trained_on, MOST_TRAINING_WORDS)):
            return
        from topiccrawl.text.vectors import train_vectors

        spellings = np.array(self.web.texts.vocabulary.spellings, object)
        texts = [spellings[words].tolist() for words in pages[: np.searchsorted(sizes, MOST_TRAINING_WORDS)]]
        self._vectors, self._trained_on, self._rows = train_vectors(texts), sizes[-1], self._rows[:0]
