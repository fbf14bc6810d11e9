"""How often each text has each feature, in plain NumPy arrays.

Only training loads SciPy and scikit-learn, so that predicting starts quickly, also in a crawl.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np


class Counts(NamedTuple):
    """A sparse table of texts by features, in the three arrays of SciPy's `csr_array`.

    The entries from `row_starts[i]` to `row_starts[i + 1]` are those of text i.
    """

    values: np.ndarray
    columns: np.ndarray
    row_starts: np.ndarray

    @classmethod
    def stacked(cls, parts: Sequence["Counts"]) -> "Counts":
        sizes = np.concatenate([[0], *(np.diff(part.row_starts) for part in parts)])
        values, columns, _ = zip(*parts, strict=True)
        return cls(np.concatenate(values), np.concatenate(columns), np.cumsum(sizes))

    def renumbered(self, columns: np.ndarray) -> "Counts":
        """The table with a new column for each entry. An entry whose new column is -1 is dropped."""
        kept = np.flatnonzero(columns >= 0)
        return Counts(self.values[kept], columns[kept], np.searchsorted(kept, self.row_starts))

    def weighted(self, scale: np.ndarray) -> "Counts":
        """Rows of length 1, from the logarithm of each count times its feature's `scale`."""
        values = (1 + np.log(self.values)) * scale.take(self.columns)
        lengths = np.sqrt(np.add.reduceat(np.append(values * values, np.float32(0)), self.row_starts[:-1]))
        values /= np.repeat(lengths.clip(min=1e-12), np.diff(self.row_starts))
        return self._replace(values=values)

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The product with `weights`, which has a row for each feature."""
        product = np.empty((len(self.row_starts) - 1, weights.shape[1]), weights.dtype)
        for row, (start, end) in enumerate(pairwise(self.row_starts.tolist())):
            product[row] = self.values[start:end].dot(weights.take(self.columns[start:end], axis=0))
        return product
