"""Words as features."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.text.words import Tokenizer


class Vocabulary:
    """A list of words, and the tokenizer that finds them."""

    def __init__(self, words: Iterable[str], tokenizer: Tokenizer) -> None:
        self.words = list(words)
        self.tokenizer = tokenizer
        self.columns = {word: column for column, word in enumerate(self.words)}

    @classmethod
    def learn(cls, texts: Iterable[str], tokenizer: Tokenizer, most: int) -> tuple["Vocabulary", csr_array]:
        """The `most` commonest words of `texts`, and their counts."""
        columns: dict[str, int] = defaultdict(count().__next__)
        counts = _count(map(tokenizer.words, texts), columns)
        kept = np.argsort(-np.bincount(counts.indices), kind="stable")[:most]
        return cls(columns, tokenizer).only(kept), counts[:, kept]

    def only(self, columns: np.ndarray) -> "Vocabulary":
        return Vocabulary(map(self.words.__getitem__, columns.tolist()), self.tokenizer)

    def counts(self, texts: Sequence[str]) -> csr_array:
        """A row for each text and a column for each word."""
        known = self.columns.__contains__
        return _count((filter(known, self.tokenizer.tokens(text)) for text in texts), self.columns)


def _count(texts: Iterable[Iterable[str]], columns: Mapping[str, int]) -> csr_array:
    indices, counts, row_starts = array("i"), array("f"), array("i", [0])
    for bag in map(Counter, texts):
        indices.extend(map(columns.__getitem__, bag))
        counts.extend(bag.values())
        row_starts.append(len(indices))
    return csr_array((counts, indices, row_starts), shape=(len(row_starts) - 1, len(columns)))
