"""Picking lines by id from a block, without parsing the numbers of all the others."""

from collections.abc import Collection, Iterator

import numpy as np

_WORD = 8
_HASH_BITS = 20
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_SEPARATORS = np.frombuffer(b"\t\n", np.uint16)[0]


class LinePicker:
    """Finds the lines `first<TAB>second` that have one of `ids` in the given column.

    The last eight digits of every id in a block are read as one machine word and hashed, all at once.
    Only the few lines whose hash is that of a wanted id are looked at one by one.
    """

    def __init__(self, ids: Collection[bytes], column: int) -> None:
        self._ids = ids
        self._column = column
        words = np.array([int.from_bytes(wanted[-_WORD:], "little") for wanted in ids], np.uint64)
        self._hashes = np.zeros(2**_HASH_BITS, bool)
        self._hashes[_hashed(words)] = True

    def pick(self, block: bytes) -> Iterator[list[bytes]]:
        """The two fields of each such line. Raises ValueError if a line has more or fewer."""
        padded = b"\n".rjust(_WORD, b"_") + block
        characters = np.frombuffer(padded, np.uint8)
        # The first break is the padding's line feed, and each line then has a tab and a line feed.
        breaks = np.flatnonzero(characters <= ord("\r"))
        if len(breaks) % 2 == 0 or (characters[breaks[1:]].view(np.uint16) != _SEPARATORS).any():
            raise ValueError
        before, ends = breaks[self._column : -1 : 2], breaks[self._column + 1 :: 2]
        words = np.ndarray(len(padded) - _WORD + 1, "<u8", padded, strides=(1,))[ends - _WORD]
        words >>= (8 * np.maximum(_WORD + 1 - (ends - before), 0)).view(np.uint64)
        lines = np.flatnonzero(self._hashes[_hashed(words)])
        for start, end in zip(breaks[2 * lines].tolist(), breaks[2 * lines + 2].tolist(), strict=True):
            fields = padded[start + 1 : end].split(b"\t")
            if fields[self._column] in self._ids:
                yield fields


def _hashed(words: np.ndarray) -> np.ndarray:
    return ((words * _SPREAD) >> np.uint64(64 - _HASH_BITS)).view(np.int64)
