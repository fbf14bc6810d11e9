"""NumPy arrays that grow, so that a crawl can append a page at a time and still compute on everything at once."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy.sparse import csr_array


class Columns:
    """A table of named columns. `table[name]` is a view of a column, valid until the table's length changes."""

    def __init__(self, **kinds: DTypeLike) -> None:
        self._arrays = {name: np.zeros(256, kind) for name, kind in kinds.items()}
        self._room = 256
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[name][: self._length]

    def names(self) -> list[str]:
        return list(self._arrays)

    def append(self, count: int, /, **values: ArrayLike) -> slice:
        """Add `count` rows, zero in the columns not given, and say where they lie."""
        rows = slice(self._length, self._length + count)
        self.grow_to(rows.stop)
        self.set(rows, **values)
        return rows

    def set(self, rows: int | slice | np.ndarray, /, **values: ArrayLike) -> None:
        """Change these rows in the columns given."""
        for name, value in values.items():
            self._arrays[name][rows] = value

    def grow_to(self, length: int) -> None:
        """Add rows of zeros until there are `length`."""
        if length > self._room:
            self._room = 2 * length
            for name, old in self._arrays.items():
                self._arrays[name] = np.zeros((self._room, *old.shape[1:]), old.dtype)
                self._arrays[name][: self._length] = old[: self._length]
        self._length = max(length, self._length)

    def keep(self, wanted: np.ndarray) -> np.ndarray:
        """Drop the rows that the mask `wanted` leaves out. Returns the new number of each row that stays."""
        length = int(wanted.sum())
        for name in self._arrays:
            self._arrays[name][:length] = self[name][wanted]
            self._arrays[name][length : self._length] = 0
        self._length = length
        return renumbering(wanted)

    def replace(self, columns: Mapping[str, np.ndarray]) -> None:
        """Take these columns in the place of the present ones."""
        self._arrays = {name: columns[name] for name in self._arrays}
        self._room = self._length = len(next(iter(self._arrays.values())))


def renumbering(wanted: np.ndarray) -> np.ndarray:
    """For each True of a mask, how many came before it."""
    numbers = np.cumsum(wanted, dtype=np.int32)
    numbers -= 1
    return numbers


def mask_of(length: int, *numbers: np.ndarray) -> np.ndarray:
    """A mask that is True at these numbers."""
    mask = np.zeros(length, bool)
    for some in numbers:
        mask[some] = True
    return mask


def padded(values: np.ndarray, length: int, filler: float = 0.0) -> np.ndarray:
    """`values`, lengthened with `filler` to at least `length`."""
    missing = length - len(values)
    return values if missing <= 0 else np.pad(values, (0, missing), constant_values=filler)


def row_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """For each row, the sum of `values`, which has one for each number that the matrix stores."""
    sums, filled = np.zeros(matrix.shape[0], values.dtype), matrix.indptr[1:] > matrix.indptr[:-1]
    sums[filled] = np.add.reduceat(values, matrix.indptr[:-1][filled])
    return sums


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The numbers from each start on, as many as its size, run together."""
    shifts = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return shifts + np.arange(len(shifts))
