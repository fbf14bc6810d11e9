"""Plain functions on dense and sparse arrays, which the judge and the focused crawl share."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array


def mask_of(length: int, *numbers: np.ndarray) -> np.ndarray:
    """A mask that is True at these numbers."""
    mask = np.zeros(length, bool)
    for some in numbers:
        mask[some] = True
    return mask


def renumbering(wanted: np.ndarray) -> np.ndarray:
    """For each True of a mask, how many came before it."""
    numbers = np.cumsum(wanted, dtype=np.int32)
    numbers -= 1
    return numbers


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """`range(start, start + size)` for each start and size, joined into one array."""
    shifts = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return shifts + np.arange(len(shifts))


def chunks(values: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (values[start : start + size] for start in range(0, len(values), size))


def thinned(values: np.ndarray, most: int) -> np.ndarray:
    """At most this many of `values`, evenly spread."""
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).astype(int)]


def padded(values: np.ndarray, length: int, filler: float = 0.0) -> np.ndarray:
    """`values`, lengthened with `filler` to at least `length`."""
    missing = length - len(values)
    return values if missing <= 0 else np.pad(values, (0, missing), constant_values=filler)


def matrix_of(rows: Sequence[Mapping[str, float]], names: Sequence[str]) -> csr_array:
    """A column for each of the `names`, with the rows' values for it. Crawls do not load scikit-learn for this."""
    numbers = {name: column for column, name in enumerate(names)}
    columns = np.array([numbers.get(name, -1) for row in rows for name in row], np.int32)
    places = np.arange(len(rows), dtype=np.int32).repeat(list(map(len, rows)))
    values, is_known = np.array([value for row in rows for value in row.values()], np.float32), columns >= 0
    return csr_array((values[is_known], (places[is_known], columns[is_known])), (len(rows), len(names)))


def row_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """For each row, the sum of `values`, which has one for each number that the matrix stores."""
    sums, filled = np.zeros(matrix.shape[0], values.dtype), matrix.indptr[1:] > matrix.indptr[:-1]
    sums[filled] = np.add.reduceat(values, matrix.indptr[:-1][filled])
    return sums


def unit(vectors: np.ndarray) -> np.ndarray:
    """A vector, or each row of a matrix, scaled to length 1."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def unit_rows(matrix: csr_array) -> csr_array:
    """A sparse matrix, with its rows scaled in place to length 1."""
    lengths = np.sqrt(row_sums(matrix, matrix.data**2))
    matrix.data /= np.repeat(lengths.clip(1e-9), np.diff(matrix.indptr))
    return matrix


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def fit_logistic(
    rows: np.ndarray, outcomes: np.ndarray, start: np.ndarray, firmness: np.ndarray
) -> np.ndarray:
    """Logistic regression by damped Newton steps, with a normal prior of the precision `firmness` around `start`.

    scikit-learn's has no prior but zero, and takes no `outcomes` between 0 and 1.
    """
    weights = start.copy()
    for _ in range(8):
        predicted = logistic(rows @ weights)
        curvature = (rows.T * (predicted * (1 - predicted) + 0.02)) @ rows + np.diag(firmness)
        weights -= np.linalg.solve(curvature, rows.T @ (predicted - outcomes) + firmness * (weights - start))
    return weights
