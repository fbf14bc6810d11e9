"""What a network says of its nodes, as a table."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd

_UNREAD_STATES = "dead blocked script-only parked bad-certificate not-archived archive-down".split()


def node_attributes(graph: nx.Graph) -> pd.DataFrame:
    """The plain attributes of all nodes, indexed by name."""

    def plain(attributes: Mapping) -> dict:
        return {
            str(key): value
            for key, value in attributes.items()
            if isinstance(value, str | int | float | np.generic)
        }

    by_name = {str(node): attributes for node, attributes in graph.nodes(data=True)}
    described = sorted(name for name, attributes in by_name.items() if attributes)
    table = pd.DataFrame([plain(by_name[name]) for name in described], index=described)
    return table.convert_dtypes().reindex(pd.Index(sorted(by_name), name="id"))


def column(nodes: pd.DataFrame, name: str) -> pd.Series:
    """An attribute as text, empty where a node or the whole table lacks it."""
    if name not in nodes:
        return pd.Series("", index=nodes.index, dtype=str)
    return nodes[name].astype("string").fillna("").astype(str)


def is_unread(nodes: pd.DataFrame) -> pd.Series:
    """Which sites were not read, so that their links out are unknown."""
    return column(nodes, "crawl_state").isin(_UNREAD_STATES) | (
        (column(nodes, "pages") == "0") & column(nodes, "status").isin(("seed", "included"))
    )
