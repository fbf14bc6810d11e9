"""Offline analysis of studies and networks: networkx graphs in, pandas tables and maps out.

>>> from topiccrawl.analysis import map_source, write_map
>>> write_map(map_source("study.sqlite"), "map")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Editors read the signatures from here.
if TYPE_CHECKING:
    from .changes.comparison import compare_studies
    from .communities.detection import find_communities
    from .communities.quality import modularity
    from .coverage.folder import write_coverage
    from .coverage.measuring import measure_coverage
    from .graphs.derived import colink_network, cut_to_layer
    from .graphs.sources import open_source, read_network
    from .institutions.comparison import compare_networks
    from .institutions.folder import write_comparison
    from .institutions.networks import build_networks
    from .maps.folder import write_map
    from .maps.making import make_map, map_source
    from .maps.network_map import NetworkMap
    from .measures.labels import consistency, read_labels
    from .measures.rankings import rank_nodes
    from .measures.relevance import read_judgements, relevance, relevance_sheet
    from .measures.summary import summary_figures
    from .methods import describe_methods
    from .options import MapOptions
    from .report import study_report

# Each name is imported on first use, so that `topiccrawl --help` loads no numerical library.
_MODULES = {
    "read_network": "graphs.sources",
    "open_source": "graphs.sources",
    "colink_network": "graphs.derived",
    "cut_to_layer": "graphs.derived",
    "find_communities": "communities.detection",
    "modularity": "communities.quality",
    "rank_nodes": "measures.rankings",
    "summary_figures": "measures.summary",
    "consistency": "measures.labels",
    "read_labels": "measures.labels",
    "read_judgements": "measures.relevance",
    "relevance": "measures.relevance",
    "relevance_sheet": "measures.relevance",
    "MapOptions": "options",
    "NetworkMap": "maps.network_map",
    "make_map": "maps.making",
    "map_source": "maps.making",
    "write_map": "maps.folder",
    "compare_studies": "changes.comparison",
    "describe_methods": "methods",
    "study_report": "report",
    "measure_coverage": "coverage.measuring",
    "write_coverage": "coverage.folder",
    "build_networks": "institutions.networks",
    "compare_networks": "institutions.comparison",
    "write_comparison": "institutions.folder",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
