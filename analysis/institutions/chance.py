"""The consistency that communities of the same sizes would have if labels were dealt out at random."""

import numpy as np
import pandas as pd

from ..measures.labels import consistency

SHUFFLES = 199


def against_chance(community: pd.Series, labels: pd.Series, seed: int = 0) -> tuple[pd.DataFrame, dict]:
    """Each community's consistency with its `chance` and `p`, and the same for the two means.

    `chance` is the mean over shuffles of the labels among the labelled nodes. `p` is the share of
    shuffles, the real labels counted as one, that reach the real figure.
    """
    labels = labels.reindex(community.index).dropna().sort_index()
    table = consistency(community, labels)
    groups = pd.factorize(community[labels.index], sort=True)[0]
    random = np.random.default_rng(seed)
    # One call measures all shuffles: each has community numbers of its own.
    shuffled = consistency(
        pd.Series((groups + len(table) * np.arange(SHUFFLES)[:, None]).ravel()),
        pd.Series(
            labels.array.take(np.concatenate([random.permutation(len(labels)) for _ in range(SHUFFLES)]))
        ),
    )
    by_shuffle = shuffled.consistency.to_numpy().reshape(SHUFFLES, len(table))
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
