"""Every text that a crawl has read (titles, blocks, anchors, URLs), as numbered words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, filterfalse

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.judge.arrays import mask_of, ranges, renumbering
from topiccrawl.text.stop_words import stop_words_of
from topiccrawl.text.words import Tokenizer

from .columns import Columns

EMPTY = 0  # This is the number of the text with no words.
UNWANTED = -1
_RECENT_NAMES = 1 << 17
_END = "qqendoftextqq"  # This word separates the texts that are tokenized in one call.
_TYPOGRAPHY = "’‘“”–—…·»«©\xa0"  # Without these, most English text takes the quick way for ASCII.
# These languages use only the tokenizer's stop words. The English list of stopwordsiso has "computer" and "research".
_BUILT_IN_LANGUAGES = ("", "en", "zh")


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
    """Gives each name a number when it is first looked up.

    Names with one `stem` share a number, and those that are not `wanted` get UNWANTED.
    """

    def __init__(self, stem: Callable[[str], str] = str, wanted: Callable[[str], bool] | None = None) -> None:
        self._stem, self._wanted = stem, wanted
        #: The first name that got each number.
        self.spellings: list[str] = []
        #: A cache of recent names. A row holds a name's hash and number, and the hash's last bits say which row.
        self._recent = np.zeros((_RECENT_NAMES, 2), np.int64)

    def __missing__(self, name: str) -> int:
        if self._wanted and not self._wanted(name):
            return self.setdefault(name, UNWANTED)
        stem = self._stem(name)
        if self._wanted and not self._wanted(stem):
            stem = name  # The singular is a stop word, and the plural is not.
        number = self[name] = self.setdefault(stem, len(self.spellings))
        if number == len(self.spellings):
            self.spellings.append(name)
        return number

    def numbers_of(self, names: Sequence[str]) -> np.ndarray:
        """The number of each name. Most are found in an array, which is quicker to read than a large dictionary."""
        hashes = np.fromiter(map(hash, names), np.int64, len(names))
        rows = hashes & (_RECENT_NAMES - 1)
        known, numbers = self._recent.take(rows, axis=0).T
        if len(others := (known != hashes).nonzero()[0]):
            numbers[others] = [self[names[place]] for place in others.tolist()]
            self._recent[rows[others]] = np.column_stack([hashes[others], numbers[others]])
        return numbers

    def replace(self, numbers: Mapping[str, int], spellings: list[str]) -> None:
        self.clear()
        self._recent.fill(0)
        self.update(numbers)
        self.spellings = spellings

    def keep(self, wanted: np.ndarray) -> np.ndarray:
        """Forget the numbers that the mask `wanted` leaves out. Returns the new number of each that stays."""
        old, new = np.fromiter(self.values(), np.int32, len(self)), renumbering(wanted)
        stays = np.append(wanted, False)[old]
        numbers = dict(zip(compress(self, stays.tolist()), new[old[stays]].tolist(), strict=True))
        self.replace(numbers, list(compress(self.spellings, wanted.tolist())))
        return new


class Texts:
    """A list of texts. Words and texts are numbered in order of arrival.

    `keywords` are the user's own words, which are kept even where they are stop words of a text's language.
    """

    def __init__(self, tokenizer: Tokenizer, keywords: Iterable[str] = ()) -> None:
        self.tokenizer = tokenizer
        self.keywords = frozenset(map(singular, keywords))
        self._stop_words = dict.fromkeys(_BUILT_IN_LANGUAGES, frozenset[str]())
        self.vocabulary = Numbering(singular, tokenizer.is_content)
        self._end = self.vocabulary[_END]
        self.tokens = Columns(word=np.int32, count=np.float32)
        self.bounds = Columns(start=np.int32)
        self.bounds.grow_to(2)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def add(self, texts: Sequence[str], language: str = "") -> int:
        """Store `texts` and return the number of the first. One call splits them all, which is quicker."""
        first = len(self)
        joined = f" {_END} ".join([*texts, ""])
        for mark in "" if joined.isascii() else _TYPOGRAPHY:
            joined = joined.replace(mark, " ")
        found = self.tokenizer.tokens(joined)
        if stop_words := self._stop_words_of(language):
            found = list(filterfalse(stop_words.__contains__, found))
        words = self.vocabulary.numbers_of(found)
        words = words[words != UNWANTED]
        is_end = words == self._end
        ends = is_end.nonzero()[0]
        if len(ends) != len(texts):  # The page holds the word `_END` itself.
            return self.add([" ".join(set(self.tokenizer.words(text)) - {_END}) for text in texts], language)
        self.bounds.append(len(ends), start=len(self.tokens) + ends - np.arange(len(ends)))
        self.tokens.append(len(words) - len(ends), word=words[~is_end], count=1)
        return first

    def _stop_words_of(self, language: str) -> frozenset[str]:
        if language not in self._stop_words:
            listed = stop_words_of(language)
            self._stop_words[language] = frozenset(
                word for word in listed if singular(word) not in self.keywords
            )
        return self._stop_words[language]

    def add_counts(self, counts: csr_array) -> None:
        """Store a text for each row of word counts."""
        self.bounds.append(counts.shape[0], start=len(self.tokens) + counts.indptr[1:])
        self.tokens.append(counts.nnz, word=counts.indices, count=counts.data)

    def keep(self, wanted: np.ndarray) -> np.ndarray:
        """Forget the texts that the mask leaves out, and words that only they had. Returns the new text numbers."""
        lengths = np.diff(self.bounds["start"])
        self.tokens.keep(np.repeat(wanted, lengths))
        self.bounds.replace({"start": np.append(0, lengths[wanted].cumsum()).astype(np.int32)})
        words = self.tokens["word"]
        words[:] = self.vocabulary.keep(
            mask_of(len(self.vocabulary.spellings), np.array([self._end]), words)
        )[words]
        return renumbering(wanted)

    def uses(self) -> np.ndarray:
        """How often each word stands in the texts, including those of shelved pages."""
        return np.ones(len(self), np.float32) @ self.counts()

    def counts(self, start: int = 0, stop: int | None = None) -> csr_array:
        """A row for each text from `start` to `stop`, with a 1 for each occurrence of a word."""
        bounds = self.bounds["start"][start : None if stop is None else stop + 1]
        tokens = slice(bounds[0], bounds[-1])
        return csr_array(
            (self.tokens["count"][tokens], self.tokens["word"][tokens], bounds - bounds[0]),
            shape=(len(bounds) - 1, len(self.vocabulary.spellings)),
        )

    def summed(self, texts: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct words of a few texts, and for each the sum of the weights of the texts where it stands."""
        lengths = self.lengths(texts)
        words = self.tokens["word"][ranges(self.bounds["start"][texts], lengths)]
        order = words.argsort()
        words = words[order]
        is_first = np.ones(len(words), bool)
        is_first[1:] = words[1:] != words[:-1]
        return words[is_first], np.add.reduceat(weights.repeat(lengths)[order], is_first.nonzero()[0])

    def word_numbers(self, start: int, stop: int) -> np.ndarray:
        """The words of the texts from `start` to `stop`, run together."""
        bounds = self.bounds["start"]
        return self.tokens["word"][bounds[start] : bounds[stop]]

    def words(self, text: int) -> Words:
        return Words(map(self.vocabulary.spellings.__getitem__, self.word_numbers(text, text + 1)))

    def lengths(self, texts: np.ndarray) -> np.ndarray:
        bounds = self.bounds["start"]
        return bounds[texts + 1] - bounds[texts]
