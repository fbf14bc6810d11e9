"""The maps of the networks, and the tables that set them side by side."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..maps.making import make_map
from ..maps.network_map import NetworkMap
from ..measures.labels import consistency, labelled_members
from ..options import MapOptions, Progress
from ..output import plain_records
from .conclusions import conclusions
from .networks import InstitutionNetworks
from .report import reading_summary, unknown_nodes, why_empty

FORMAT_VERSION = 1
SHUFFLES = 199
TITLES = {"coauthor": "Co-author network", "citation": "Citation network", "links": "Link network"}

_FIGURES = "nodes edges average_degree density diameter clustering communities modularity".split()
_DEFAULTS = MapOptions()


@dataclass(repr=False, eq=False)
class Comparison:
    """The result of `compare_networks`. A network without edges is not in `maps`; `empty` gives the cause."""

    networks: InstitutionNetworks
    maps: dict[str, NetworkMap]
    empty: dict[str, str]
    #: For each network, the institutions of which nothing is known, each with the cause. They are not on its map.
    unknown: dict[str, dict[str, str]]
    figures: pd.DataFrame  # It has a row for each network.
    consistency: pd.DataFrame  # It has a row for each kind of label and network.
    communities: pd.DataFrame  # It has a row for each kind of label, network and community.
    agreement: pd.DataFrame  # It has a row for each pair of networks.

    def summary(self) -> dict[str, Any]:
        """The content of `summary.json`."""
        summary = {
            "format": FORMAT_VERSION,
            **reading_summary(self.networks),
            "networks": {name: network_map.summary for name, network_map in self.maps.items()},
            "empty_networks": self.empty,
            "unknown": {name: dict(Counter(causes.values())) for name, causes in self.unknown.items()},
            "consistency": self.consistency.to_dict("records"),
            "agreement": plain_records(self.agreement),
        }
        return summary | {"conclusions": list(conclusions(summary))}


def compare_networks(
    networks: InstitutionNetworks,
    options: MapOptions = _DEFAULTS,
    progress: Progress = lambda _: None,
) -> Comparison:
    """Map each network as sites are mapped, set its consistency against chance, and compare partitions."""
    labels = pd.DataFrame(networks.labels)
    maps, empty, unknown = {}, {}, {}
    means: list[dict] = []
    communities: list[dict] = []
    for name, graph in networks.graphs.items():
        if not graph.number_of_edges():
            empty[name] = why_empty(networks, name)
            continue
        progress(f"{TITLES[name]}: mapping {graph.number_of_edges():,} links")
        unknown[name] = unknown_nodes(networks, name)
        if unknown[name]:
            graph = graph.copy()
            graph.remove_nodes_from(unknown[name])
        own = labels.reindex([node for node, degree in graph.degree if degree]).dropna(axis=1, how="all")
        own_options = replace(options, noun="institution", title=TITLES[name])
        maps[name] = made = make_map(graph, own_options, labels=None if own.empty else own, progress=progress)
        for kind, values in own.items():
            table, chance = _against_chance(made.nodes.community, values, options.seed)
            means.append({"kind": kind, "network": name, **made.summary["consistency"][kind], **chance})
            table = made.communities[["name", "size"]].join(table, how="inner").reset_index(names="community")
            communities += ({"kind": kind, "network": name, **row} for row in table.to_dict("records"))
    figures = pd.DataFrame([made.summary for made in maps.values()], index=list(maps), columns=_FIGURES)
    return Comparison(
        networks,
        maps,
        empty,
        unknown,
        figures.rename_axis("network"),
        pd.DataFrame(sorted(means, key=lambda row: list(labels).index(row["kind"]))),
        pd.DataFrame(communities),
        pd.DataFrame([_agreement(maps, *pair) for pair in combinations(maps, 2)]),
    )


def _agreement(maps: dict[str, NetworkMap], first: str, second: str) -> dict[str, Any]:
    """Two indices that are 0 for unrelated partitions and 1 for equal ones, over the nodes that both have."""
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    one, other = maps[first].nodes.community.align(maps[second].nodes.community, join="inner")
    scores = {"adjusted_mutual_information": adjusted_mutual_info_score, "adjusted_rand": adjusted_rand_score}
    return {"first": first, "second": second, "shared_nodes": len(one)} | {
        name: round(float(score(one, other)), 4) if len(one) > 2 else None for name, score in scores.items()
    }


def _against_chance(community: pd.Series, labels: pd.Series, seed: int = 0) -> tuple[pd.DataFrame, dict]:
    """Each community's consistency with its `chance` and `p`, and the same for the two means.

    `chance` is the mean over shuffles of the labels among the labelled nodes. `p` is the share of
    shuffles, the real labels counted as one, that reach the real figure.
    """
    members = labelled_members(community, labels).sort_index()
    table = consistency(members.community, members.label)
    codes, names = pd.factorize(members.label)
    row_starts = pd.factorize(members.community, sort=True)[0] * len(names)

    def commonest(shuffled: np.ndarray) -> np.ndarray:
        cells, counts = np.unique(row_starts + shuffled, return_counts=True)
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
