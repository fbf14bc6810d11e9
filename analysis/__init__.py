"""Offline analysis of studies and networks: networkx graphs in, pandas tables and maps out.

>>> from topiccrawl.analysis import map_source, write_map
>>> write_map(map_source("study.sqlite"), "map")  # doctest: +SKIP
"""

from importlib import import_module
from typing import Any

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
    "term_table": "term_tables",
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


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
