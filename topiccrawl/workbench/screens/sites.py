"""Sites: the table of all sites, the page of one, and tagging and merging."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from flask import Blueprint, request

from topiccrawl.errors import UserError
from topiccrawl.reports.explain import explain
from topiccrawl.sites import curation, naming, tags
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.seed import parse_seed
from topiccrawl.study import Site, SiteLink
from topiccrawl.workbench import visit
from topiccrawl.workbench.cards import Cards, strongest
from topiccrawl.workbench.visit import overview, study

routes = Blueprint("sites", __name__)
_ROWS_A_PAGE = 50
_LINKS_LISTED = 50
_PROFILE_LINES = 5
_PROFILE_FACTS = {"name": "Name", "title": "Title", "affiliation": "Affiliation", "email": "E-mail"}
_PROFILE_FACTS |= {"orcid": "ORCID", "google_scholar": "Google Scholar", "dblp": "DBLP"}
_PROFILE_LISTS = {
    "education": ("degree", "field", "institution", "end"),
    "work": ("position", "institution", "start"),
    "publications": ("title", "venue", "year"),
}


@routes.get("/sites")
def table() -> str:
    seen, asked = overview(), request.args
    everything = list(seen.sites.values())
    lists = {
        "members": seen.members,
        "left out": [site for site in everything if not site.is_member],
        "all": everything,
    }
    chosen = visit.chosen_list(lists)
    found: Sequence[Site] = lists[chosen]
    if state := asked.get("state"):
        found = [site for site in found if site.crawl_state == state]
    if asked.get("tag"):
        field, _, value = asked["tag"].partition("=")
        found = [site for site in found if seen.tags_of(site).get(field) == value]
    sort = asked.get("sort") or "-linked_from"
    found = sorted(
        seen.search(found, asked.get("q", "")), key=_sort_key(sort.lstrip("-")), reverse=sort[0] == "-"
    )
    return visit.show(
        "sites.html",
        overview=seen,
        counts={name: len(sites) for name, sites in lists.items()},
        chosen=chosen,
        sort=sort,
        part=visit.part_of(found, _ROWS_A_PAGE),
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


@routes.get("/site")
def site() -> str:
    name, cards = request.args.get("name", ""), Cards(study(), overview())
    shown = overview().sites.get(name) or next(
        (one for one in overview().members if name in one.aliases), None
    )
    links_in = strongest(list(study().links(target=shown.site if shown else name)))
    if not shown and not links_in:
        raise UserError(f"The study has no site {name}")
    shown = shown or Site(name, "rejected", url=f"http://{name}/")
    links_out = strongest(list(study().links(source=shown.site)))

    def listed(links: list[SiteLink], end: str) -> dict[str, Any]:
        rows = [(getattr(link, end), cards.anchors(link), link.weight) for link in links[:_LINKS_LISTED]]
        return {"rows": rows, "total": len(links)}

    return visit.show(
        "site.html",
        card=cards.card(shown, 700),
        why=explain(study(), shown.site),
        profile=_profile(shown),
        links_in=listed(links_in, "source"),
        links_out=listed(links_out, "target"),
        fields=overview().tag_fields,
        tags=overview().tags_of(shown),
        merged=Decisions(study()).parts.get(shown.site, []),
    )


def _profile(shown: Site) -> dict[str, list[str]]:
    """The lines of each part of the profile, if the site is a person's."""
    from topiccrawl.scholar.table import member_profile  # Its model is slow to load.

    profile: Mapping[str, Any] = (member_profile(study(), shown) if shown.pages else None) or {}
    parts = {label: [profile[key]] for key, label in _PROFILE_FACTS.items() if profile.get(key)}
    parts["Interests"] = [", ".join(profile["interests"])] if profile.get("interests") else []
    for key, fields in _PROFILE_LISTS.items():
        entries = profile.get(key) or []
        lines = [", ".join(str(entry[field]) for field in fields if entry.get(field)) for entry in entries]
        more = [f"and {len(lines) - _PROFILE_LINES:,} more"] if len(lines) > _PROFILE_LINES else []
        parts[key.capitalize()] = lines[:_PROFILE_LINES] + more
    return {label: lines for label, lines in parts.items() if lines}


@routes.post("/sites/add")
def add() -> Any:
    address = request.form["address"].strip()
    if not (seed := parse_seed(address)):
        raise UserError(f"{address[:80]!r} is not a site's name or an address")
    # Here an address that ends in a folder always means that folder, as a seed does with `/*` after it.
    if "." not in (path := seed.url.split("/", 3)[3]).rpartition("/")[2] and path and "?" not in path:
        seed = parse_seed(f"{address.rstrip('/*')}/*") or seed
    return visit.done(curation.decide(study(), [naming.Choice(seed)], True))


@routes.post("/merge")
def merge() -> Any:
    """From the table, the best linked of the ticked sites keeps its name. From a site's page, that site does."""
    sites = list(naming.named_sites(study(), request.form.getlist("site")).values())
    if len(sites) < 2:
        raise UserError("Tick two sites or more to merge them")
    if not request.form.get("first_stays"):
        sites.sort(key=lambda one: (one.status != "seed", not one.is_member, -overview().linked_from(one)))
    return visit.done(curation.merge(study(), [[one.site for one in sites]]))


@routes.post("/unmerge")
def unmerge() -> Any:
    return visit.done(curation.unmerge(study(), [naming.choice_of(request.form["site"])]))


@routes.post("/tag")
def tag() -> Any:
    names, field, value = visit.ticked_sites(), request.form["field"].strip(), request.form["value"].strip()
    return visit.done(tags.set_tags(study(), {name: {field: value} for name in names}))


@routes.post("/sites/sheet")
def tag_from_sheet() -> Any:
    if not (path := visit.upload()):
        raise UserError("Choose a sheet first")
    try:
        changes = tags.read_tag_sheet(path)
    except UserError as error:
        raise UserError(str(error).replace(str(path), path.name)) from error
    return visit.done(tags.set_tags(study(), changes))
