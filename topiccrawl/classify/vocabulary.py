"""Words as features."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np

from topiccrawl.text.words import Tokenizer

from .counts import Counts


class Vocabulary:
    """A list of words, and the tokenizer that finds them."""

    def __init__(self, words: Iterable[str], tokenizer: Tokenizer) -> None:
        self.words = list(words)
        self.tokenizer = tokenizer
        self.columns = {word: column for column, word in enumerate(self.words)}

    @classmethod
    def learn(cls, texts: Iterable[str], tokenizer: Tokenizer, most: int) -> tuple["Vocabulary", Counts]:
        """The `most` commonest words of `texts`, and their counts."""
        columns: dict[str, int] = defaultdict(count().__next__)
        counts = _count(map(tokenizer.words, texts), columns)
        kept = np.argsort(-np.bincount(counts.columns), kind="stable")[:most]
        new_column = np.full(len(columns), -1, np.int32)
        new_column[kept] = np.arange(len(kept))
        return cls(columns, tokenizer).only(kept), counts.renumbered(new_column[counts.columns])

    def only(self, columns: np.ndarray) -> "Vocabulary":
        return Vocabulary(map(self.words.__getitem__, columns.tolist()), self.tokenizer)

    def counts(self, texts: Sequence[str]) -> Counts:
        """A row for each text and a column for each word."""
        known = self.columns.__contains__
        return _count((filter(known, self.tokenizer.tokens(text)) for text in texts), self.columns)


def _count(texts: Iterable[Iterable[str]], columns: Mapping[str, int]) -> Counts:
    indices, counts, row_starts = array("i"), array("f"), array("i", [0])
    for bag in map(Counter, texts):
        indices.extend(map(columns.__getitem__, bag))
        counts.extend(bag.values())
        row_starts.append(len(indices))
    return Counts(*map(np.asarray, (counts, indices, row_starts)))
