"""Reading a network from whatever the user names."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import networkx as nx

from topiccrawl.collector import no_garbage_collection
from topiccrawl.errors import UserError
from topiccrawl.expansion.robustness.result import why_no_support
from topiccrawl.files.text import FilePath, read_bytes
from topiccrawl.storage import is_study, open_stored

from .edge_tables import parse_edge_table
from .exchange_files import exchange_format, parse_exchange_file
from .studies import SUPPORT_FIELDS, Texts, study_network, study_texts


def read_network(source: FilePath) -> nx.Graph:
    """The graph of a study (a path or a `mongodb://` URI), an edge table, or a GEXF or GraphML file.

    Edges have a `weight`. The kind of file is told from its content.
    """
    with open_source(source) as (graph, _):
        return graph


@contextmanager
def open_source(
    source: FilePath, topic: str | None = None, fields: Collection[str] = ()
) -> Iterator[tuple[nx.Graph, Texts | None]]:
    """The graph of `source` and, for a study, a function that gives a site's texts while it is open.

    `topic` takes the sites of one of a study's topics, and `fields` may ask for its sites' `class` and `topic`.
    """
    name = os.fspath(source)
    if is_study(name):
        with open_stored(name) as study:
            view = study.topic(topic) if topic else study
            graph = study_network(view, fields)
            known = {name.casefold() for attributes in graph.nodes.values() for name in attributes}
            if set(SUPPORT_FIELDS).intersection(fields) - known:
                raise UserError(why_no_support(view))
            yield graph, study_texts(view)
    elif topic:
        raise UserError(f"--topic needs a study, and {source} is none.")
    else:
        yield _parse(read_bytes(source), name), None


def read_moves(source: FilePath) -> nx.DiGraph:
    """The institutions of a study's scholars, linked by the number of people who went from one to the other."""
    from topiccrawl.scholar.exports import moves  # The line model is slow to import.
    from topiccrawl.scholar.table import scholars_of

    if not is_study(source):
        raise UserError(f"--network moves needs a study, and {source} is none.")
    graph = nx.DiGraph(network="moves")
    with open_stored(source) as study:
        graph.add_weighted_edges_from(row[:3] for row in moves(scholars_of(study))[1])
    if not graph:
        raise UserError(
            f"No profile in {source} names two institutions. To find more: topiccrawl scholar extract STUDY"
        )
    return graph


def _parse(data: bytes, name: str) -> nx.Graph:
    with no_garbage_collection():
        if file_format := exchange_format(data):
            return parse_exchange_file(data, name, file_format)
        return parse_edge_table(data, name)
