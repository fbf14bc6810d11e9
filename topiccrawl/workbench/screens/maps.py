"""Map: the drawing of `map.html`, made anew after each decision, and the names of its communities."""

from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import msgspec
from flask import Blueprint, Response, request, send_from_directory

from topiccrawl.analysis.options import PAGE_FILES, PAGE_SCRIPTS
from topiccrawl.errors import UserError
from topiccrawl.expansion.robustness.result import current_support
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.workbench.visit import answer, bench, chosen_view, done, overview, show, study
from topiccrawl.workbench.wording import message_of

if TYPE_CHECKING:
    from topiccrawl.analysis.maps.kept_figure import Style
    from topiccrawl.analysis.maps.network_map import NetworkMap
    from topiccrawl.analysis.maps.redrawing import Redrawer

routes = Blueprint("maps", __name__)


def _redrawer() -> "Redrawer":
    return bench().redrawer(chosen_view().shown.crawl)


def plain_map() -> "NetworkMap":
    return _redrawer().map_of(chosen_view().shown)


def current_map() -> "NetworkMap":
    """The figure that the study keeps, of its sites as they are now."""
    return _redrawer().figure_of(chosen_view().shown)


def current_style() -> "Style":
    from topiccrawl.analysis.maps.kept_figure import kept_style

    return kept_style(chosen_view())


@routes.get("/map")
def screen() -> str:
    seen = overview()
    has_classes = any(page.predicted for page in islice(study().pages(), 20))
    offered = {
        "probability": any(site.probability is not None for site in seen.members),
        "kind": any(site.kind for site in seen.members),
        **dict.fromkeys(("support", "core"), current_support(study())),
        "topic": seen.topics,
        "class": has_classes,
        "layer": True,
        "crawl_state": True,
    }
    fields = dict.fromkeys(["community", *seen.tag_fields, *filter(offered.get, offered)])
    has_members = MEMBERS in study().crawls()
    return show(
        "map_screen.html",
        scripts=PAGE_SCRIPTS,
        fields=fields,
        style=current_style(),
        topics=seen.topics[::-1],
        has_members=has_members,
    )


@routes.post("/map/afresh")
def lay_out_afresh() -> Any:
    _redrawer().start_afresh(chosen_view())
    return done("Laid the map out afresh")


@routes.post("/figure")
def set_style() -> Any:
    from topiccrawl.analysis.maps.kept_figure import keep_filter, keep_style

    style, form = current_style(), request.form
    if form.get("color") or form.get("search"):
        style.color, style.search = form.get("color", style.color), form.get("search", "")
    style.title = " ".join(form.get("title", style.title).split())
    outcome = None if style == current_style() else keep_style(chosen_view(), style)
    if only := form.getlist("only"):
        keep_filter(chosen_view(), current_map(), only, None)
    return done(outcome) if outcome else answer()


@routes.post("/figure/filter")
def set_filter() -> tuple[str, int]:
    from topiccrawl.analysis.maps.kept_figure import keep_filter

    keep_filter(
        chosen_view(), current_map(), request.form.getlist("only"), request.form.get("layer", type=int)
    )
    return "", 204


@routes.get("/map.json")
def data() -> Response:
    from topiccrawl.analysis.maps.page import page_data
    from topiccrawl.analysis.maps.picture import compose

    stamp = overview().stamp
    try:
        figure = current_map()
        # The page filters the whole map itself.
        network_map = replace(figure, options=replace(figure.options, only=(), to_layer=None))
        former_names = {site.site: " ".join(site.aliases) for site in overview().members if site.aliases}
        content = page_data(network_map, compose(network_map), former_names)
        content |= {"only": figure.options.only, "layer": figure.options.to_layer}
    except UserError as error:
        content = {"problem": message_of(error)}
    return Response(msgspec.json.encode(content | {"stamp": stamp}), mimetype="application/json")


@routes.get("/map/<name>")
def script(name: str) -> Response:
    return send_from_directory(PAGE_FILES, name)


@routes.post("/map/name")
def rename() -> Any:
    from topiccrawl.analysis.communities.names import name_community

    network_map, site = plain_map(), request.form["site"]
    if site not in network_map.nodes.index:
        raise UserError(f"{site} is no longer on the map")
    name = " ".join(request.form["name"].split())
    return done(name_community(study(), network_map.nodes.community, site, name))
