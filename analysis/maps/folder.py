"""Writing a map's files."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx

from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.files.tables import read_table
from topiccrawl.files.text import FilePath

from ..graphs.matrix import spare_cores_for
from ..measures.relevance import read_judgements, relevance_sheet
from ..output import write_table
from .figure import arrange_figure
from .figure_files import figure_bytes, paint
from .gexf import gexf_lines
from .network_map import NetworkMap
from .page import render_page
from .picture import compose
from .svg import figure_svg
from .vosviewer import MIN_ITEMS, vosviewer_document

EXTRA_FORMATS = ("png", "pdf")
SHEET = "relevance.csv"
#: A user may give a file with one of these names as the input, and writing the map would replace it.
REPLACED = ("nodes.csv", "edges.csv", "communities.csv", "community_links.csv", "isolated.csv", "map.gexf")


def write_map(network_map: NetworkMap, folder: FilePath, formats: Iterable[str] = ()) -> Path:
    """Write the pictures, tables and exchange files into `folder`, and return the path of `map.html`.

    `formats` may add `png` and `pdf`. A relevance sheet that has answers in it is never overwritten.
    """
    formats = check_formats(formats)
    folder = user_path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    _write_text(
        folder / "summary.json", [json.dumps(network_map.summary, indent=2, ensure_ascii=False), "\n"]
    )
    tables = replace(network_map, graph=nx.Graph())  # No file needs the graph, which is slow to hand over.
    writers = (partial(_write_pictures, formats=formats), _write_vosviewer, _write_tables, _write_gexf)
    with spare_cores_for(tables.matrix.links.nnz, __name__) as cores:
        cores.share([partial(write, tables, folder) for write in writers])
    return folder / "map.html"


def _write_gexf(network_map: NetworkMap, folder: Path) -> None:
    _write_text(folder / "map.gexf", gexf_lines(network_map))


def _write_vosviewer(network_map: NetworkMap, folder: Path) -> None:
    if len(network_map.nodes) >= MIN_ITEMS:
        _write_text(folder / "vosviewer.json", [json.dumps(vosviewer_document(network_map))])
    else:
        (folder / "vosviewer.json").unlink(missing_ok=True)


def _write_pictures(network_map: NetworkMap, folder: Path, formats: list[str]) -> None:
    picture = compose(network_map)
    _write_text(folder / "map.html", [render_page(network_map, picture)])
    drawing = arrange_figure(picture)
    _write_text(folder / "map.svg", [figure_svg(drawing)])
    # A picture left from an earlier run is drawn again, so that it cannot show another map.
    if extra := [name for name in EXTRA_FORMATS if name in formats or (folder / f"map.{name}").exists()]:
        figure = paint(drawing)
        for name in extra:
            (folder / f"map.{name}").write_bytes(figure_bytes(figure, name))


def written_members(folder: Path) -> dict[int, list[str]]:
    """The members of each community of the map that was last written into `folder`, if there is one."""
    members: dict[int, list[str]] = {}
    with suppress(UserError):
        table = read_table(folder / "nodes.csv", {"id": (), "community": ()}, required=["id", "community"])
        for name, number in zip(table.column("id"), table.numbers("community"), strict=True):
            members.setdefault(int(number), []).append(name)
    return members


def check_formats(formats: Iterable[str]) -> list[str]:
    names = [name.strip(" .").lower() for listed in formats for name in listed.split(",")]
    for name in names:
        if name not in ("svg", *EXTRA_FORMATS):
            raise UserError(f"A picture's format must be svg, png or pdf, not {name!r}.")
    return names


def _write_tables(network_map: NetworkMap, folder: Path) -> None:
    write_table(folder / "nodes.csv", network_map.node_table().reset_index())
    write_table(folder / "edges.csv", network_map.edges)
    write_table(folder / "communities.csv", network_map.communities.reset_index())
    write_table(folder / "community_links.csv", network_map.community_links)
    write_table(folder / "isolated.csv", network_map.isolated.reset_index())
    sheet = folder / SHEET
    if _holds_answers(sheet):
        sheet = sheet.with_suffix(".blank.csv")
    write_table(sheet, relevance_sheet(network_map.nodes, network_map.communities).reset_index())


def _holds_answers(sheet: Path) -> bool:
    """A sheet that cannot be read may hold answers too."""
    try:
        return sheet.exists() and not read_judgements(sheet).empty
    except UserError:
        return True


def _write_text(path: Path, parts: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
        stream.writelines(parts)
