"""Sites: the table of all sites, and the sites that may be one."""

from collections.abc import Callable
from itertools import chain
from operator import attrgetter
from typing import Any

from flask import Blueprint, Response, request

from topiccrawl.sites.holdings import Proposal, proposed_merges
from topiccrawl.storage import Site
from topiccrawl.workbench import site_lists, visit
from topiccrawl.workbench.downloads import table_file
from topiccrawl.workbench.finding import FoundSites
from topiccrawl.workbench.visit import bench, overview, study

routes = Blueprint("sites", __name__)
_ROWS_A_PAGE = 50
_FOUND_FOR_THE_MAP = 12


@routes.get("/sites")
def table() -> str:
    lists = site_lists.filtered_lists(site_lists.SITES)
    chosen, sort = site_lists.chosen(lists), request.args.get("sort") or "-linked_from"
    found = sorted(
        sorted(lists[chosen], key=attrgetter("site")), key=_sort_key(sort.lstrip("-")), reverse=sort[0] == "-"
    )
    part = visit.part_of(found, _ROWS_A_PAGE)
    return visit.show(
        "sites.html",
        overview=overview(),
        counts={name: len(sites) for name, sites in lists.items()},
        chosen=chosen,
        sort=sort,
        digest=visit.digest_of(site.site for site in found),
        part=part,
        merge_order=[site.site for site in sorted(part.rows, key=overview().merge_rank)],
        keeper_of_all=min(found, key=overview().merge_rank, default=None),
    )


def _sort_key(column: str) -> Callable[[Site], Any]:
    seen = overview()
    if column.startswith("tag:"):
        # Sites without the tag come last.
        return lambda site: seen.tags_of(site).get(column[4:], "\uffff").casefold()
    if column == "probability":
        return lambda site: -1 if site.probability is None else site.probability
    if column in ("site", "pages", "crawl_state"):
        return lambda site: getattr(site, column)
    return seen.standing if column == "status" else seen.linked_from


@routes.get("/sites.json")
def find() -> dict[str, Any]:
    """What the search finds, for the map: the members first."""
    query, seen = request.args.get("q", "").strip(), overview()
    found = bench().finder.find(study(), seen, query) if query else FoundSites({}, [])
    ranked = (
        sorted(some, key=lambda site: (not site.is_member, -seen.linked_from(site)))
        for some in (found.sites.values(), found.by_links)
    )
    best = list(chain(*ranked))[:_FOUND_FOR_THE_MAP]
    return {"sites": [[site.site, seen.standing(site)] for site in best]}


@routes.get("/merges")
def merges() -> str:
    return visit.show(
        "merges.html", part=visit.part_of(proposed_merges(study(), overview().sites), _ROWS_A_PAGE)
    )


@routes.get("/download/proposed-merges.csv")
def download_merges() -> Response:
    return table_file((Proposal._fields, proposed_merges(study(), overview().sites)), "proposed-merges.csv")
