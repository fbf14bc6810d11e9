"""Review: the sites on which a decision helps most, and the decisions themselves."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response, request

from topiccrawl.reports import history
from topiccrawl.sites.curation import decide as decide_on
from topiccrawl.sites.curation import withdraw
from topiccrawl.sites.naming import choice_of
from topiccrawl.study import Site
from topiccrawl.workbench import visit
from topiccrawl.workbench.cards import Cards
from topiccrawl.workbench.review_lists import Review
from topiccrawl.workbench.visit import overview, study

routes = Blueprint("review", __name__)
_SITES_A_PAGE = 20
_VERBS = {True: "Included", False: "Excluded", None: "Left to the rules again:"}


def _review() -> Review:
    return visit.bench().review_lists.of(study(), overview())


def _found(sites: Sequence[Site]) -> Sequence[Site]:
    seen, asked = overview(), request.args
    if least := asked.get("linked", 0, type=int):
        sites = [site for site in sites if seen.linked_from(site) >= least]
    return seen.search(sites, asked.get("q", ""), reasons=True)


@routes.get("/review")
def sites() -> Response:
    review = _review()
    lists = review.lists
    chosen = visit.chosen_list(lists)
    found = _found(lists[chosen])
    part = visit.part_of(found, _SITES_A_PAGE)
    filtered = any(request.args.get(name) for name in ("q", "linked"))
    screen = visit.show(
        "review.html",
        counts={name: len(listed) for name, listed in lists.items()},
        chosen=chosen,
        probability=review.probability,
        filtered=filtered,
        digest=visit.digest_of(site.site for site in found) if filtered else "",
        part=part,
        cards=list(map(Cards(study(), overview()).card, part.rows)),
    )
    answer = Response(screen)
    answer.call_on_close(visit.bench().review_lists.prepare)  # This runs while the user reads the first card.
    return answer


@routes.post("/review/all")
def decide_all() -> Any:
    lists = _review().lists
    names = [site.site for site in _found(lists[visit.chosen_list(lists)])]
    visit.check_unchanged(names)
    return decide_sites(names, visit.verdict())


@routes.post("/decide")
def decide() -> Any:
    return decide_sites(visit.ticked_sites(), visit.verdict())


def decide_sites(names: list[str], include: bool | None) -> Any:
    choices = [choice_of(overview().sites.get(name, name)) for name in names]
    return visit.done(withdraw(study(), choices) if include is None else decide_on(study(), choices, include))


@routes.post("/undo")
def undo() -> Any:
    return visit.done(history.undo(study(), request.form.get("entry", 0, type=int)))
