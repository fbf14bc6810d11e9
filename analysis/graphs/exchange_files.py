"""Networks that other tools saved as GEXF or GraphML.

Gephi opens far more than the two standards allow: any namespace, edges of mixed direction, values that do
not fit their declared type. networkx refuses these, so the elements are read here by their plain names.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

import networkx as nx

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.numbers import parse_number
from topiccrawl.files.tables import header_key
from topiccrawl.files.text import decode

from .edge_tables import WEIGHT_NAMES, Edge, summed_graph

_ROOT = re.compile(rb"\s*<.*?\b(gexf|graphml)[\s>]", re.DOTALL | re.IGNORECASE)
_TYPES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("int", "integer", "long", "short", "byte", "biginteger"), int),
    **dict.fromkeys(("float", "double", "bigdecimal"), float),
    "boolean": lambda text: text.lower() in ("true", "1"),
}


class _Field(NamedTuple):
    """An attribute that the file declares for its nodes or edges."""

    name: str
    type: str = "string"
    default: str | None = None

    def value(self, text: str) -> Any:
        with suppress(KeyError, ValueError):
            return _TYPES[self.type.lower()](text)
        return text


def exchange_format(data: bytes) -> str | None:
    """`gexf` or `graphml`, if `data` starts like one."""
    found = _ROOT.match(data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))
    return found[1].decode().lower() if found else None


def parse_exchange_file(data: bytes, name: str, file_format: str) -> nx.Graph:
    """The file's graph. Nodes are named by their labels, because most tools only number their ids."""
    try:
        root = fromstring(decode(data, name).lstrip())
    except ParseError as error:
        raise UserError(f"{name} cannot be read as {file_format.upper()}: {error}.") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if (graph := root.find("graph")) is None:
        raise UserError(f"{name} cannot be read as {file_format.upper()}: it has no <graph> element.")
    nodes = {node.get("id", ""): values for node, values in _with_values(root, "node")}
    names = _node_names(nodes)
    edges = [pair for pair in _with_values(root, "edge") if pair[0].get("source") and pair[0].get("target")]
    default = graph.get("defaultedgetype") or graph.get("edgedefault") or "undirected"
    links = [
        Edge(_end(edge, "source", names), _end(edge, "target", names), weight, _is_directed(edge, default))
        for (edge, _), weight in zip(edges, _weights([values for _, values in edges], name), strict=True)
    ]
    network = summed_graph(links)
    network.add_nodes_from((names[node], values) for node, values in nodes.items())
    return network


def _with_values(root: Element, tag: str) -> Iterator[tuple[Element, dict[str, Any]]]:
    """Each node or each edge, nested ones too, with the values of its attributes by name."""
    fields = _fields(root, tag)
    defaults = {field.name: field.value(field.default) for field in fields.values() if field.default}
    for element in root.iter(tag):
        values = defaults | {key: element.get(key) for key in ("label", "weight") if element.get(key)}
        over_time = []
        for key, text in _written_values(element):
            field = fields.get(key) or _Field(key)
            values[field.name] = value = field.value(text)
            if field.name == "weight" and isinstance(value, int | float):
                over_time.append(value)
        if over_time:  # A dynamic graph has a weight for each period, and Gephi shows their mean.
            values["weight"] = fmean(over_time)
        yield element, values


def _fields(root: Element, tag: str) -> dict[str, _Field]:
    gexf = (
        field for group in root.iter("attributes") if group.get("class", "node") == tag for field in group
    )
    graphml = (key for key in root.findall("key") if key.get("for", "all") in (tag, "all"))
    return {
        field.get("id", ""): _Field(
            re.sub(
                "(?i)^weight$", "weight", field.get("title") or field.get("attr.name") or field.get("id", "")
            ),
            field.get("type") or field.get("attr.type") or "string",
            field.findtext("default"),
        )
        for field in (*gexf, *graphml)
    }


def _written_values(element: Element) -> Iterator[tuple[str, str]]:
    for child in element:
        if child.tag == "attvalues":
            yield from ((value.get("for") or value.get("id", ""), value.get("value", "")) for value in child)
        elif child.tag == "data" and not len(child):
            yield child.get("key", ""), (child.text or "").strip()
        elif child.tag == "data" and (label := child.findtext(".//nodelabel")):  # This is how yEd writes it.
            yield "label", label.strip()


def _node_names(nodes: dict[str, dict[str, Any]]) -> dict[str, str]:
    labels = {
        node: str(values.pop("label", None) or values.pop("name", None) or node)
        for node, values in nodes.items()
    }
    uses = Counter(labels.values())
    return {node: label if uses[label] == 1 else f"{label} ({node})" for node, label in labels.items()}


def _end(edge: Element, side: str, names: dict[str, str]) -> str:
    """Gephi makes a node for an id that only an edge has."""
    return names.get(edge.attrib[side], edge.attrib[side])


def _is_directed(edge: Element, default: str) -> bool:
    return (edge.get("type") or edge.get("directed") or default).lower() in ("directed", "true")


def _weights(edges: list[dict[str, Any]], name: str) -> list[float]:
    """The edges' weights, from the first attribute that has a usual name for them and is not always 1.

    Hyphe calls the attribute `count`, and Gephi adds a `weight` of 1 beside it.
    """
    present = {header_key(field): field for field in dict.fromkeys(key for edge in edges for key in edge)}
    for field in (present[key] for key in map(header_key, WEIGHT_NAMES) if key in present):
        written = [edge.get(field, 1) for edge in edges]
        try:
            numbers = {value: parse_number(str(value).strip() or "1") for value in set(written)}
        except ValueError as error:
            if header_key(field) == "weight":
                raise UserError(f"{name} has an edge whose weight {error}.") from error
            continue
        if set(numbers.values()) - {1}:
            if header_key(field) != "weight":
                say(f"The weights in {name} are taken from the edge attribute {field}.")
            return [numbers[value] for value in written]
    return [1.0] * len(edges)
