"""Every text that a crawl has read (titles, blocks, anchors, URLs), as numbered words."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.text.words import Tokenizer

from .columns import Columns

EMPTY = 0  # the number of the text with no words
_END = "qqendoftextqq"
_TYPOGRAPHY = "’‘“”–—…·»«©\xa0"  # words beside these would be split the slow way


def singular(word: str) -> str:
    """`word` without an English plural ending, so that a link to "Courses" matches a course's page."""
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "oes")) else word[:-1]


class Words(list[str]):
    """Words in the form in which the crawl first met each, singular or plural. `in` finds either form."""

    def __contains__(self, word: object) -> bool:
        return singular(str(word).lower()) in map(singular, self)


class Numbering(dict[str, int]):
    """Gives each name a number when it is first looked up. Names with one `stem` share a number."""

    def __init__(self, stem: Callable[[str], str] = str) -> None:
        self._stem = stem
        #: The first name that got each number.
        self.spellings: list[str] = []

    def __missing__(self, name: str) -> int:
        number = self[name] = self.setdefault(self._stem(name), len(self.spellings))
        if number == len(self.spellings):
            self.spellings.append(name)
        return number


class Texts:
    """An append-only list of texts. Words and texts are numbered in order of arrival."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.vocabulary = Numbering(singular)
        self._end = self.vocabulary[_END]
        self._tokens = Columns(word=np.int32, one=np.float32)
        self._bounds = Columns(start=np.int32)
        self._bounds.grow_to(2)

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def add(self, texts: Sequence[str]) -> int:
        """Store `texts` and return the number of the first. One call splits them all, which is quicker."""
        first = len(self)
        joined = f" {_END} ".join([*texts, ""])
        for mark in "" if joined.isascii() else _TYPOGRAPHY:
            joined = joined.replace(mark, " ")
        found = self.tokenizer.words(joined)
        words = np.fromiter(map(self.vocabulary.__getitem__, found), np.int32, len(found))
        is_end = words == self._end
        ends = is_end.nonzero()[0]
        if len(ends) != len(texts):  # a page that holds the marker itself
            return self.add([" ".join(set(self.tokenizer.words(text)) - {_END}) for text in texts])
        self._bounds.append(len(ends), start=len(self._tokens) + ends - np.arange(len(ends)))
        self._tokens.append(len(words) - len(ends), word=words[~is_end], one=1)
        return first

    def counts(self, start: int = 0, stop: int | None = None) -> csr_array:
        """A row for each text from `start` to `stop`, with a 1 for each occurrence of a word."""
        bounds = self._bounds["start"][start : None if stop is None else stop + 1]
        tokens = slice(bounds[0], bounds[-1])
        return csr_array(
            (self._tokens["one"][tokens], self._tokens["word"][tokens], bounds - bounds[0]),
            shape=(len(bounds) - 1, len(self.vocabulary.spellings)),
        )

    def word_numbers(self, start: int, stop: int) -> np.ndarray:
        """The words of the texts from `start` to `stop`, run together."""
        bounds = self._bounds["start"]
        return self._tokens["word"][bounds[start] : bounds[stop]]

    def words(self, text: int) -> Words:
        return Words(map(self.vocabulary.spellings.__getitem__, self.word_numbers(text, text + 1)))

    def lengths(self, texts: np.ndarray) -> np.ndarray:
        bounds = self._bounds["start"]
        return bounds[texts + 1] - bounds[texts]
