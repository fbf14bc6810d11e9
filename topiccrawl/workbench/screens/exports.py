"""Export: the figure, the tables, the methods paragraph, and the comparison with an earlier study."""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, abort, redirect, request, send_from_directory, url_for

import topiccrawl.analysis as analysis
from topiccrawl.errors import UserError
from topiccrawl.reports.exports import EXPORTS, Export, Selection
from topiccrawl.reports.selection import PageFilter
from topiccrawl.storage import is_study
from topiccrawl.workbench import visit
from topiccrawl.workbench.downloads import INERT, attachment, table_file
from topiccrawl.workbench.screens.maps import current_map, current_style
from topiccrawl.workbench.site_lists import listed_sites
from topiccrawl.workbench.visit import bench, chosen_view, overview, study
from topiccrawl.workbench.wording import ScreenError

routes = Blueprint("exports", __name__)
_MAP_FILES = {
    "map.html": "The interactive map, as one file that works offline",
    "nodes.csv": "Each mapped site with its community, tags and rankings",
    "communities.csv": "Each community with its name, keywords and size",
    "community_links.csv": "The links between communities",
    "map.gexf": "The network with its positions and colours, for Gephi",
    "map.zip": "All files of the map, with the network for VOSviewer",
}
_TABLES = {
    "sites.csv": "Every site that was judged, with its reason and your tags",
    "links.csv": "The links between sites, with their strength",
    "pages.csv": "The members’ pages, each with its title, date and author",
    "pages.jsonl": "The same with each page's main text",
    "all-pages.csv": "Every stored page, also those that were read to judge other sites",
    "page-links.csv": "Each link between two sites' pages, with its words",
    "skipped.csv": "The URLs that gave no page, and why",
    "history.csv": "Every decision, with its coder, time and note",
}
_TOPIC_TABLES = {
    "relevant-pages.csv": "Its relevant pages as a sheet, each with its title, date and author",
    "relevant-pages.jsonl": "The same with each page's main text",
    "all-pages.csv": "Every page that it judged, with the verdict",
    "sites.csv": "The sites on which it found a relevant page",
}


@routes.get("/export")
def screen() -> str:
    def listed(files: dict[str, str], **arguments: Any) -> list[tuple[str, str, str]]:
        return [(name, url_for(".download", name=name, **arguments), about) for name, about in files.items()]

    members, topic = {site.site for site in overview().members}, request.args.get("topic") or None
    has_map = bool(topic) or any(link.target in members for link in study().links())
    downloads = {"The map": listed(_MAP_FILES, topic=topic)} if has_map else {}
    downloads["The study"] = listed(_TABLES)
    downloads |= {f"Topic: {name}": listed(_TOPIC_TABLES, topic=name) for name in overview().topics[::-1]}
    return visit.show(
        "export.html", has_map=has_map, downloads=downloads, style=current_style() if has_map else None
    )


@routes.get("/download/<name>")
def download(name: str) -> Response:
    stem, _, ending = name.partition(".")
    table = stem.removeprefix("all-").removeprefix("relevant-")
    if table in EXPORTS and ending in ("csv", "jsonl"):
        topic = request.args.get("topic")
        pages = PageFilter(among_all=stem.startswith("all-"), relevant=stem.startswith("relevant-") or None)
        selection = Selection(text=ending == "jsonl", external=True, pages=pages)
        rows = EXPORTS[table](chosen_view(), selection)
        return table_file(_as_on_screen(table, rows), f"{topic}-{name}" if topic else name)
    if name == "report.html":
        return attachment(io.BytesIO(analysis.study_report(bench().location).encode(errors="replace")), name)
    if name == "map.svg":
        return attachment(io.BytesIO(current_map().svg().encode(errors="replace")), name)
    if name not in (*_MAP_FILES, "map.png", "map.pdf"):
        abort(404)
    with TemporaryDirectory(dir=bench().folder) as folder:
        analysis.write_map(current_map(), Path(folder, "map"), [ending] if ending in ("png", "pdf") else [])
        made = (
            shutil.make_archive(f"{folder}/map", "zip", folder, "map")
            if ending == "zip"
            else f"{folder}/map/{name}"
        )
        return attachment(io.BytesIO(Path(made).read_bytes()), name)


def _as_on_screen(table: str, whole: Export) -> Export:
    """Only the rows of the list, or the links of the site, that the address describes."""
    columns, rows = whole
    if table == "sites" and "of" in request.args:
        by_name = {row[0]: row for row in rows}
        return columns, (by_name.get(name) or [name, *[None] * len(columns[1:])] for name in listed_sites())
    if table == "links" and "site" in request.args:
        return columns, (row for row in rows if request.args["site"] in row[:2])
    return whole


@routes.get("/methods")
def methods() -> str:
    return visit.show("methods.html", methods=analysis.describe_methods(bench().location))


@routes.post("/compare")
def compare() -> Any:
    if not (path := visit.upload()) or not is_study(path):
        raise UserError("Choose the file of an earlier study, such as study.sqlite")
    shutil.rmtree(_comparison(), ignore_errors=True)
    own_name = Path(request.files["file"].filename or path).name
    try:
        names = {
            "old_name": f"{own_name} (uploaded)" if own_name == bench().name else own_name,
            "new_name": bench().name,
        }
        analysis.compare_studies(path, bench().location, **names).write(_comparison())
    except UserError as error:
        raise UserError(str(error).replace(str(path), own_name)) from error
    finally:
        shutil.rmtree(path.parent)
    return redirect("/comparison", 303)


def _comparison() -> Path:
    return bench().folder / "comparison"


@routes.get("/comparison")
def comparison() -> str:
    if not _comparison().exists():
        raise ScreenError(
            "A comparison lasts until the workbench is closed. Choose the earlier study again, on Export"
        )
    return visit.show(
        "comparison.html", files=sorted(file.name for file in _comparison().iterdir() if file.is_file())
    )


@routes.get("/comparison/<name>")
def comparison_file(name: str) -> Response:
    response = send_from_directory(_comparison(), name)
    response.headers["Content-Security-Policy"] = INERT
    return response
