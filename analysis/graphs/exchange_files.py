"""Networks that other tools saved as GEXF or GraphML."""

import io
import re
import warnings
from collections import Counter
from xml.etree.ElementTree import ParseError

import networkx as nx

from topiccrawl.errors import UserError

_ROOT = re.compile(rb"\s*<.*?\b(gexf|graphml)[\s>]", re.DOTALL)
_GEXF_NAMESPACE = re.compile(rb"""https?://(?:www\.)?gexf\.net/1\.\d(?:draft)?(/viz)?(?=["'])""")


def exchange_format(data: bytes) -> str | None:
    """`gexf` or `graphml`, if `data` starts like one."""
    found = _ROOT.match(data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))
    return found[1].decode() if found else None


def parse_exchange_file(data: bytes, name: str, file_format: str) -> nx.Graph:
    """The file's graph. Nodes are named by their labels, because most tools only number their ids."""
    read = nx.read_gexf if file_format == "gexf" else nx.read_graphml
    if file_format == "gexf":
        # Tools spell the namespace in more ways than networkx knows. Their colours and places are not needed.
        data = _GEXF_NAMESPACE.sub(lambda found: b"unused" if found[1] else b"http://gexf.net/1.3", data)
    try:
        with warnings.catch_warnings(action="ignore"):
            graph = read(io.BytesIO(data))
    except (ParseError, nx.NetworkXError, LookupError, ValueError, TypeError, RecursionError) as error:
        raise UserError(f"{name} cannot be read as {file_format.upper()}: {error}.") from error
    graph.graph.clear()
    for *_, attributes in graph.edges(data=True):
        if "Weight" in attributes:
            attributes.setdefault("weight", attributes["Weight"])
    labels = {
        node: str(attributes.pop("label", None) or attributes.pop("name", None) or node)
        for node, attributes in graph.nodes(data=True)
    }
    uses = Counter(labels.values())
    return nx.relabel_nodes(
        graph, {node: label if uses[label] == 1 else f"{label} ({node})" for node, label in labels.items()}
    )
