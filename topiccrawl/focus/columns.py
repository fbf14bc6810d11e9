"""NumPy arrays that grow, so that a crawl can append a page at a time and still compute on everything at once."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Columns:
    """A table of named columns. `table[name]` is a view of a column, valid until the table next grows."""

    def __init__(self, **kinds: DTypeLike) -> None:
        self._arrays = {name: np.zeros(256, kind) for name, kind in kinds.items()}
        self._room = 256
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name][: self._length]

    def append(self, count: int, **values: ArrayLike) -> slice:
        """Add `count` rows, zero in the columns not given, and say where they lie."""
        rows = slice(self._length, self._length + count)
        self.grow_to(rows.stop)
        for name, value in values.items():
            self._arrays[name][rows] = value
        return rows

    def grow_to(self, length: int) -> None:
        """Add rows of zeros until there are `length`."""
        if length > self._room:
            self._room = 2 * length
            self._arrays = self._with_room(self._arrays)
        self._length = max(length, self._length)

    def _with_room(self, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        larger = {name: np.zeros((self._room, *old.shape[1:]), old.dtype) for name, old in arrays.items()}
        for name, old in arrays.items():
            larger[name][: self._length] = old[: self._length]
        return larger


def padded(values: np.ndarray, length: int, filler: float = 0.0) -> np.ndarray:
    """`values`, lengthened with `filler` to at least `length`."""
    missing = length - len(values)
    return values if missing <= 0 else np.pad(values, (0, missing), constant_values=filler)
