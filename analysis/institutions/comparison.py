"""The maps of the networks, and the tables that set them side by side."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import pandas as pd

from ..maps.making import make_map
from ..maps.network_map import NetworkMap
from ..options import MapOptions, Progress
from .chance import against_chance
from .networks import InstitutionNetworks
from .report import reading_summary, why_empty

FORMAT_VERSION = 1
TITLES = {"coauthor": "Co-author network", "citation": "Citation network", "links": "Link network"}

_FIGURES = [
    "nodes",
    "edges",
    "average_degree",
    "density",
    "diameter",
    "clustering",
    "communities",
    "modularity",
]
_DEFAULTS = MapOptions()


@dataclass(repr=False, eq=False)
class Comparison:
    """The result of `compare_networks`. A network without edges is not in `maps` but in `empty`, with why."""

    networks: InstitutionNetworks
    maps: dict[str, NetworkMap]
    empty: dict[str, str]
    figures: pd.DataFrame  # A row for each network.
    consistency: pd.DataFrame  # A row for each kind of label and network.
    communities: pd.DataFrame  # A row for each kind of label, network and community.
    agreement: pd.DataFrame  # A row for each pair of networks.

    def summary(self) -> dict[str, Any]:
        """The content of `summary.json`."""
        return {
            "format": FORMAT_VERSION,
            **reading_summary(self.networks),
            "networks": {name: network_map.summary for name, network_map in self.maps.items()},
            "empty_networks": self.empty,
            "consistency": self.consistency.to_dict("records"),
            "agreement": self.agreement.astype(object).where(self.agreement.notna(), None).to_dict("records"),
        }


def compare_networks(
    networks: InstitutionNetworks,
    options: MapOptions = _DEFAULTS,
    progress: Progress = lambda _: None,
) -> Comparison:
    """Map each network as sites are mapped, set its consistency against chance, and compare partitions."""
    labels = pd.DataFrame(networks.labels)
    maps, empty = {}, {}
    means: list[dict] = []
    communities: list[dict] = []
    for name, graph in networks.graphs.items():
        if not graph.number_of_edges():
            empty[name] = why_empty(networks, name)
            continue
        progress(f"{TITLES[name]}: mapping {graph.number_of_edges():,} links")
        own = labels.reindex([node for node, degree in graph.degree if degree]).dropna(axis=1, how="all")
        own_options = replace(options, noun="institution", title=TITLES[name])
        maps[name] = made = make_map(graph, own_options, labels=None if own.empty else own, progress=progress)
        for kind, values in own.items():
            table, chance = against_chance(made.nodes.community, values, options.seed)
            means.append({"kind": kind, "network": name, **made.summary["consistency"][kind], **chance})
            table = made.communities[["name", "size"]].join(table, how="inner").reset_index(names="community")
            communities += ({"kind": kind, "network": name, **row} for row in table.to_dict("records"))
    figures = pd.DataFrame([made.summary for made in maps.values()], index=list(maps), columns=_FIGURES)
    return Comparison(
        networks,
        maps,
        empty,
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
