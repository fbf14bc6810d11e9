"""Map: the drawing of `map.html`, made anew after each decision, and the names of its communities."""

from itertools import islice
from typing import TYPE_CHECKING, Any

import msgspec
from flask import Blueprint, Response, request, send_from_directory

from topiccrawl.analysis.options import PAGE_FILES, PAGE_SCRIPTS
from topiccrawl.errors import UserError
from topiccrawl.study import Study
from topiccrawl.study.crawls import MEMBERS
from topiccrawl.workbench.visit import bench, done, overview, show, study
from topiccrawl.workbench.wording import message_of

if TYPE_CHECKING:
    from topiccrawl.analysis.maps.network_map import NetworkMap

routes = Blueprint("maps", __name__)


def _mapped() -> Study:
    return study().topic(request.args["topic"]) if request.args.get("topic") else study().shown


def current_map() -> "NetworkMap":
    """The map of the study as it is now, with the topic, colours and title that the address asks for."""
    view, color = _mapped(), request.args.get("color") or "community"
    return bench().redrawer(view.crawl).map_of(view, color).styled(color, request.args.get("title", ""))


@routes.get("/map")
def screen() -> str:
    seen = overview()
    has_classes = any(page.predicted for page in islice(study().pages(), 20))
    offered = {
        "probability": any(site.probability is not None for site in seen.members),
        "kind": any(site.kind for site in seen.members),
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
        topics=seen.topics[::-1],
        has_members=has_members,
    )


@routes.post("/map/afresh")
def lay_out_afresh() -> Any:
    bench().redrawer(_mapped().crawl).start_afresh()
    return done("Laid the map out afresh")


@routes.get("/map.json")
def data() -> Response:
    from topiccrawl.analysis.maps.page import page_data
    from topiccrawl.analysis.maps.picture import compose

    stamp = overview().stamp
    try:
        network_map = current_map()
        content = page_data(network_map, compose(network_map))
    except UserError as error:
        content = {"problem": message_of(error)}
    return Response(msgspec.json.encode(content | {"stamp": stamp}), mimetype="application/json")


@routes.get("/map/<name>")
def script(name: str) -> Response:
    return send_from_directory(PAGE_FILES, name)


@routes.post("/map/name")
def rename() -> Any:
    from topiccrawl.analysis.communities.names import name_community

    network_map, site = current_map(), request.form["site"]
    if site not in network_map.nodes.index:
        raise UserError(f"{site} is no longer on the map")
    name = " ".join(request.form["name"].split())
    return done(name_community(study(), network_map.nodes.community, site, name))
