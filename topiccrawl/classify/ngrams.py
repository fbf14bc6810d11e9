"""The default features, counted in NumPy with no word segmentation.

A unit is a word of an alphabet, or any other single character: a Chinese one, a punctuation mark, an emoji.
The features are units, pairs of neighbouring units, and the first four letters of each word as its stem.
Short texts say little, so a `wide` vocabulary adds loose pairs (with up to three units between them), the
first and the last unit, and the text's length.
Each is known by a 48-bit hash. Stored models hold these hashes, so they must never change.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from topiccrawl.text.words import is_mark

from .counts import Counts

STEM_LETTERS = 4
LOOSE_PAIR_SPANS = (2, 3, 4)
LOOSE_PAIR_WEIGHT = 0.4
# Features seen once help with short texts. Where there are more than this, they are mostly noise.
MOST_SINGLETONS = 150_000

_SPACE, _LETTER, _SINGLE = range(3)
_ALPHABETS_END = 0x2000
_UNSPACED = (range(0x0E00, 0x0F00), range(0x1000, 0x10A0), range(0x1780, 0x1800))  # Thai, Lao, Myanmar, Khmer
_ONE, _ROW_BITS, _KEY_BITS = np.uint64(1), np.uint64(16), np.uint64(48)
_BATCH_TEXTS, _BATCH_CHARACTERS = 2**16 - 1, 200_000
_ODD = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.cumprod(np.full(64, _ODD))


class Ngrams:
    """A vocabulary of hashed features."""

    def __init__(self, keys: np.ndarray, wide: bool) -> None:
        self.keys = keys
        self.wide = wide

    @property
    def importance(self) -> np.ndarray:
        """Loose pairs, the odd keys, are many and each says little."""
        return np.where(self.keys & _ONE, LOOSE_PAIR_WEIGHT, 1).astype(np.float32)

    @classmethod
    def learn(cls, texts: Iterable[str], most: int, wide: bool) -> tuple["Ngrams", Counts]:
        """The `most` commonest features of `texts`, and their counts in it."""
        batches = [_count(batch, wide) for batch in _batches(texts)]
        keys, frequency = np.unique(np.concatenate([batch.columns for batch in batches]), return_counts=True)
        useful = (frequency > 1) | (keys & _ONE == 0)  # Loose pairs that occur once are dropped.
        keys, frequency = keys[useful], frequency[useful]
        if np.count_nonzero(frequency == 1) > MOST_SINGLETONS:
            most = min(most, max(int(np.count_nonzero(frequency > 1)), MOST_SINGLETONS // 2))
        if len(keys) > most:
            keys = np.sort(keys[np.argsort(-frequency, kind="stable")[:most]])
        ngrams = cls(keys, wide)
        return ngrams, ngrams._known(batches)

    def counts(self, texts: Sequence[str]) -> Counts:
        """A row for each text and a column for each feature."""
        return self._known(_count(batch, self.wide) for batch in _batches(texts))

    def _known(self, batches: Iterable[Counts]) -> Counts:
        return Counts.stacked([batch.renumbered(self._columns(batch.columns)) for batch in batches])

    def _columns(self, wanted: np.ndarray) -> np.ndarray:
        """The column of each key, or -1. This is three times as fast as a binary search."""
        shift, firsts, keys = self._index
        columns = firsts.take((wanted >> shift).view(np.int64))
        behind = np.flatnonzero(keys.take(columns) < wanted)
        while len(behind):
            columns[behind] = ahead = columns.take(behind) + 1
            behind = behind[keys.take(ahead) < wanted.take(behind)]
        return np.where(keys.take(columns) == wanted, columns, -1)

    @cached_property
    def _index(self) -> tuple[np.uint64, np.ndarray, np.ndarray]:
        """Hashes spread evenly, so a key's leading bits tell within a step or two where it stands.

        Gives the shift that leaves those bits, the first column for each of their values, and the keys with
        a last one that ends every search.
        """
        bits = len(self.keys).bit_length() + 1
        shift = _KEY_BITS - np.uint64(bits)
        sizes = np.bincount((self.keys >> shift).view(np.int64), minlength=2**bits).astype(np.int32)
        return shift, np.cumsum(sizes, dtype=np.int32) - sizes, np.append(self.keys, _ONE << _KEY_BITS)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if size > _BATCH_CHARACTERS or len(batch) == _BATCH_TEXTS:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    yield batch


@cache
def _kinds() -> np.ndarray:
    """What each character is to a unit. The last entry stands for all later characters."""
    kinds = np.full(0x2100, _SINGLE, np.uint8)
    for code, character in enumerate(map(chr, range(len(kinds)))):
        if character.isspace() or not character.isprintable():
            kinds[code] = _SPACE
        elif code < _ALPHABETS_END and (character.isalnum() or is_mark(character)):
            kinds[code] = _LETTER
    for script in _UNSPACED:
        kinds[script] = _SINGLE
    kinds[-1] = _SINGLE
    return kinds


def _mix(values: np.ndarray) -> np.ndarray:
    values = (values ^ (values >> np.uint64(31))) * _ODD
    return (values ^ (values >> np.uint64(29))) * _ODD


def _key(hashes: np.ndarray) -> np.ndarray:
    """An even number of 48 bits."""
    return _mix(hashes) >> (_ROW_BITS + _ONE) << _ONE


class _Units(NamedTuple):
    """All the units of some texts, in order. `long` says which are words with a stem."""

    hashes: np.ndarray
    per_text: np.ndarray
    long: np.ndarray
    stems: np.ndarray


def _units(texts: Sequence[str]) -> _Units:
    # NFKD unifies the same spellings as NFKC, and is several times faster on Chinese.
    folded = [unicodedata.normalize("NFKD", text).lower() for text in texts]
    codes = np.frombuffer(f" {' '.join(folded)} ".encode("utf-32-le", "replace"), np.uint32)
    kinds = _kinds().take(codes, mode="clip")
    joined = (kinds[1:] == _LETTER) & (kinds[:-1] == _LETTER)
    starts = np.flatnonzero((kinds[1:] != _SPACE) & ~joined) + 1
    lengths = np.flatnonzero((kinds[:-1] != _SPACE) & ~joined) + 1 - starts
    text_ends = np.cumsum([len(text) + 1 for text in folded])

    # A unit's hash is the sum of its characters, each times a constant for its place in the unit.
    firsts = np.cumsum(lengths) - lengths
    places = np.arange(lengths.sum()) - np.repeat(firsts, lengths)
    sums = np.zeros(len(places) + 1, np.uint64)
    np.cumsum(codes[kinds != _SPACE] * _POWERS.take(places, mode="clip"), out=sums[1:])
    long = np.flatnonzero(lengths >= STEM_LETTERS)
    return _Units(
        hashes=_mix(sums[firsts + lengths] - sums[firsts]),
        per_text=np.diff(np.searchsorted(starts, text_ends), prepend=0),
        long=long,
        stems=~(sums[firsts[long] + STEM_LETTERS] - sums[firsts[long]]),
    )


def _count(texts: Sequence[str], wide: bool) -> Counts:
    """The counts of all features, each with its key in place of a column."""
    units, per_text, long, stems = _units(texts)
    # With the row above the key, one sort groups the texts and brings equal features together.
    rows = np.arange(len(texts) + 1, dtype=np.uint64) << _KEY_BITS
    row = np.repeat(rows[:-1], per_text)

    def pairs(span: int) -> np.ndarray:
        return (row[span:] | _key(units[:-span] * _ODD + units[span:]))[row[span:] == row[:-span]]

    found = [row | _key(units), row[long] | _key(stems), pairs(1)]
    if wide:
        sizes = per_text[per_text > 0]
        last = np.cumsum(sizes) - 1
        found += [pairs(span) | _ONE for span in LOOSE_PAIR_SPANS]
        found += [
            row[last] | _key(units[last + 1 - sizes] + _ONE),
            row[last] | _key(units[last] - _ONE),
            row[last] | _key(np.frexp(sizes)[1].astype(np.uint64)),
        ]
    distinct, counts = np.unique(np.concatenate(found), return_counts=True)
    return Counts(
        counts.astype(np.float32), distinct << _ROW_BITS >> _ROW_BITS, np.searchsorted(distinct, rows)
    )
