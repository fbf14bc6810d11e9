"""Search: the pages' text, the terms that set groups of sites apart, and the sentences behind a link."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from flask import Blueprint, Response, render_template, request

from topiccrawl.errors import UserError
from topiccrawl.reports.exports import EXPORTS, Export, Selection
from topiccrawl.reports.links_between import links_between, links_to
from topiccrawl.reports.selection import PageFilter
from topiccrawl.search import GroupCount, Hit, SearchResult, SiteCount, search
from topiccrawl.sites.tags import set_tags
from topiccrawl.workbench import visit
from topiccrawl.workbench.downloads import table_file
from topiccrawl.workbench.screens.maps import plain_map
from topiccrawl.workbench.visit import chosen_view, overview, study
from topiccrawl.workbench.wording import ScreenError, message_of

routes = Blueprint("search", __name__)
_HITS_A_PAGE = 20
_GROUPS_SHOWN = 200
_TERMS_SHOWN = 12


def _result() -> SearchResult:
    return search(chosen_view(), request.args.get("q", ""))


def _groups(field: str) -> Mapping[str, str]:
    """Each site's group: its community on the Map screen, or its value in a tag field."""
    if field == "community":
        return plain_map().groups()
    if field not in overview().tag_fields:
        raise ScreenError(f"No site has a tag in the field {field}")
    return {
        name: tags[field]
        for name, site in overview().sites.items()
        if field in (tags := overview().tags_of(site))
    }


def _counts(result: SearchResult) -> Export:
    if (by := request.args.get("by") or "site") == "site":
        return SiteCount._fields, list(result.sites.values())
    return (by, *GroupCount._fields[1:]), result.by(_groups(by))


@routes.get("/search")
def screen() -> str:
    choices = {"fields": ["site", "community", *overview().tag_fields], "topics": overview().topics}
    if not request.args.get("q", "").strip():
        return visit.show("search.html", **choices)
    try:
        result, site = _result(), request.args.get("site")
        counts = list(_counts(result)[1])
    except UserError as error:
        return visit.show("search.html", problem=message_of(error), **choices)
    found = result.sites.get(site or "") or result.total
    part = visit.part_of(range(found.hits or 0), _HITS_A_PAGE)
    hits = list(islice(result.hits(site if site in result.sites else None, part.start), _HITS_A_PAGE))
    return visit.show(
        "search.html",
        result=result,
        counts=counts[:_GROUPS_SHOWN],
        groups=len(counts),
        part=part,
        hits=hits,
        **choices,
    )


@routes.get("/search/<any(hits, counts, pages):table>.<any(csv, jsonl):ending>")
def download(table: str, ending: str) -> Response:
    result = _result()
    if table == "pages":
        selection = Selection(text=ending == "jsonl", pages=PageFilter(keys=result.keys()))
        return table_file(EXPORTS["pages"](chosen_view(), selection), f"search-pages.{ending}")
    return table_file(
        (Hit._fields, result.hits()) if table == "hits" else _counts(result), f"search-{table}.{ending}"
    )


@routes.post("/search/tag")
def tag() -> Any:
    result, values = _result(), {request.form["field"]: request.form["value"]}
    if not result.total.hits:
        raise ScreenError("No site has a hit, so none is tagged")
    return visit.done(set_tags(chosen_view(), result.tags(values), f"search: {result.query}"))


def _terms() -> Export:
    from topiccrawl.analysis.output import plain_rows
    from topiccrawl.analysis.term_tables import term_table

    by = request.args.get("by") or "community"
    table = term_table(chosen_view(), groups=_groups(by))
    return [by, *table.columns[1:]], plain_rows(table)


@routes.get("/terms")
def terms() -> str:
    by_group: dict[str, list[dict[str, Any]]] = {}
    problem = ""
    try:
        columns, rows = _terms()
        for group, *row in rows:
            by_group.setdefault(group, []).append(dict(zip(columns[1:], row, strict=True)))
    except UserError as error:
        problem = message_of(error)
    fields = ["community", *overview().tag_fields]
    return visit.show(
        "terms.html",
        by_group=by_group,
        most=_TERMS_SHOWN,
        fields=fields,
        topics=overview().topics,
        problem=problem,
    )


@routes.get("/download/terms.csv")
def download_terms() -> Response:
    return table_file(_terms(), "terms.csv")


@routes.get("/sentences")
def sentences() -> str:
    """A part of a page: what one member, or those that link to the site most, say where they link to it."""
    source, target = request.args.get("source"), request.args.get("target", "")
    found = [links_between(chosen_view(), source, target, 5)] if source else links_to(study(), target, 2, 1)
    return render_template("sentences.html", found=found, is_brief=not source)
