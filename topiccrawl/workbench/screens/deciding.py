"""The acts on sites that several screens offer. Each is one call of the library, and one entry of the log."""

from typing import Any

from flask import Blueprint, request

from topiccrawl.sites import curation, tags
from topiccrawl.sites.naming import Choice, choice_of, named_sites
from topiccrawl.sites.seed import parse_seed
from topiccrawl.workbench import visit
from topiccrawl.workbench.site_lists import sites_acted_on
from topiccrawl.workbench.visit import done, overview, study
from topiccrawl.workbench.wording import ScreenError

routes = Blueprint("deciding", __name__)


def _note() -> str:
    return " ".join(request.form.get("note", "").split())


@routes.post("/decide")
def decide() -> Any:
    choices = [choice_of(overview().sites.get(name, name), _note()) for name in sites_acted_on()]
    if (include := visit.verdict()) is None:
        return done(curation.withdraw(study(), choices))
    return done(curation.decide(study(), choices, include))


@routes.post("/sites/add")
def add() -> Any:
    address = request.form["address"].strip()
    if not (seed := parse_seed(address)):
        raise ScreenError(f"{address[:80]!r} is not a site's name or an address")
    # Here an address that ends in a folder always means that folder, as a seed does with `/*` after it.
    if "." not in (path := seed.url.split("/", 3)[3]).rpartition("/")[2] and path and "?" not in path:
        seed = parse_seed(f"{address.rstrip('/*')}/*") or seed
    if (known := overview().sites.get(seed.site)) and known.is_member:
        raise ScreenError(
            f"{seed.site} is a member already. To make a part of it a site, add that folder's name"
        )
    return done(curation.decide(study(), [Choice(seed)], True))


@routes.post("/merge")
def merge() -> Any:
    """The form's first site keeps its name, except in the table, whose ticked sites have no order."""
    names = [name.strip() for name in sites_acted_on()]
    if len(names) < 2:
        raise ScreenError("Tick two sites or more to merge them")
    if not request.form.get("first_stays"):
        sites = named_sites(study(), names)
        names.sort(key=lambda name: overview().merge_rank(sites[name]))
    return done(curation.merge(study(), [names], _note()))


@routes.post("/unmerge")
def unmerge() -> Any:
    return done(curation.unmerge(study(), [choice_of(request.form["site"])]))


@routes.post("/tag")
def tag() -> Any:
    """A form with several fields says what each held, so that only the edited ones are written."""
    fields, values, before = (request.form.getlist(name) for name in ("field", "value", "was"))
    edited = {
        field.strip(): value.strip()
        for place, (field, value) in enumerate(zip(fields, values, strict=False))
        if before[place : place + 1] != [value] and (field or value)
    }
    names = sites_acted_on()
    if not edited:
        raise ScreenError("No tag has been edited" if before else "Name the field and its value first")
    return done(tags.set_tags(study(), dict.fromkeys(names, edited), _note()))


@routes.post("/sites/sheet")
def tag_from_sheet() -> Any:
    with visit.uploaded_sheet() as path:
        return done(tags.set_tags(study(), tags.read_tag_sheet(path), f"from {path.name}"))
