"""The consistency that communities of the same sizes would have if labels were dealt out at random."""

import numpy as np
import pandas as pd

from ..measures.labels import consistency, labelled_members

SHUFFLES = 199


def against_chance(community: pd.Series, labels: pd.Series, seed: int = 0) -> tuple[pd.DataFrame, dict]:
    """Each community's consistency with its `chance` and `p`, and the same for the two means.

    `chance` is the mean over shuffles of the labels among the labelled nodes. `p` is the share of
    shuffles, the real labels counted as one, that reach the real figure.
    """
    members = labelled_members(community, labels).sort_index()
    table = consistency(members.community, members.label)
    codes, names = pd.factorize(members.label)
    row_starts = pd.factorize(members.community, sort=True)[0] * len(names)

    def commonest(dealt: np.ndarray) -> np.ndarray:
        cells, counts = np.unique(row_starts + dealt, return_counts=True)
        return np.maximum.reduceat(counts, np.searchsorted(cells, np.arange(len(table)) * len(names)))

    random = np.random.default_rng(seed)
    counts = np.array([commonest(random.permutation(codes)) for _ in range(SHUFFLES)])
    by_shuffle = counts / table.labelled.to_numpy()
    real = table.consistency.to_numpy()
    table["chance"], table["p"] = by_shuffle.mean(axis=0), _p(by_shuffle, real)
    figures = {}
    for name, weights in (("mean", None), ("weighted", table.labelled.to_numpy())):
        means = np.average(by_shuffle, axis=1, weights=weights)
        figures[f"{name}_chance"] = round(float(means.mean()), 4)
        figures[f"{name}_p"] = float(_p(means, np.average(real, weights=weights)))
    return table.round(4), figures


def _p(by_shuffle: np.ndarray, real: np.ndarray | np.floating) -> np.ndarray:
    return (1 + (by_shuffle >= real - 1e-12).sum(axis=0)) / (1 + SHUFFLES)
