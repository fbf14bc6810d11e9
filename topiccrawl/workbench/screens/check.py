"""Check: coders judge a blind random sample, and get the study's precision and recall."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, request

from topiccrawl.checking import sample, sheets
from topiccrawl.checking.agreement import coder_label, decision_agreement, tag_agreements
from topiccrawl.checking.results import current_check
from topiccrawl.checking.sample import Belongs, Coding
from topiccrawl.sites.tags import set_tags
from topiccrawl.storage import StoredStudy, coder_name
from topiccrawl.storage.log import Done
from topiccrawl.workbench import visit
from topiccrawl.workbench.cards import Cards
from topiccrawl.workbench.downloads import table_file
from topiccrawl.workbench.visit import done, overview, study
from topiccrawl.workbench.wording import ScreenError

routes = Blueprint("check", __name__)
_EXCERPT = 900


@routes.get("/check")
def screen() -> str:
    """The results would sway a coder, so they wait until the last answer, unless the address asks for them."""
    coding = sample.coding_of(study())
    waiting = coding.open_for(study().coder) if coding else []
    if coding and waiting and not request.args.get("results"):
        return visit.show(
            "check_site.html",
            card=Cards(study(), overview()).card(overview().site(waiting[0]), _EXCERPT),
            url=coding.sample.urls[waiting[0]],
            total=len(coding.sample.sites),
            waiting=len(waiting),
            coder=study().coder,
        )
    return visit.show(
        "check.html",
        result=current_check(study()),
        waiting=len(waiting),
        has_members=any(site.status != "seed" for site in overview().members),
        wrong=_to_mend(coding, Belongs.NO),
        missed=_to_mend(coding, Belongs.YES),
        tags=tag_agreements(study()),
        decisions=decision_agreement(study()),
        coder_label=coder_label,
        size=sample.DEFAULT_SIZE,
    )


def _to_mend(coding: Coding | None, outcome: Belongs) -> list[str]:
    """The drawn sites that the coders gave this outcome, and that the study has judged the other way."""
    if not coding:
        return []
    sites = (overview().sites.get(name) for name in coding.sample.urls if coding.outcome(name) is outcome)
    return [site.site for site in sites if site and site.is_member == (outcome is Belongs.NO)]


@routes.post("/check/draw")
def draw() -> Any:
    if not (size := request.form.get("size", type=int)):
        raise ScreenError("Say how many sites to draw")
    return done(sample.draw(study(), size))


@routes.post("/check")
def answer() -> Any:
    return _give(sample.give_answers)


@routes.post("/check/rule")
def rule() -> Any:
    if field := request.form.get("field"):
        return done(
            set_tags(study(), {request.form["site"]: {field: request.form["answer"]}}, is_ruling=True)
        )
    return _give(sample.give_rulings)


def _give(keep: Callable[[StoredStudy, dict[str, Belongs]], Done]) -> Any:
    if (given := request.form["answer"]) not in list(Belongs):
        raise ScreenError("An answer is yes, no or ?")
    return done(keep(study(), {request.form["site"]: Belongs(given)}))


@routes.get("/download/check.csv")
def download() -> Response:
    return table_file(sheets.blind_sheet(study(), sample.existing_coding(study()).sample), "check.csv")


@routes.get("/download/check-answers.csv")
def download_answers() -> Response:
    return table_file(sheets.answers_sheet(sample.existing_coding(study())), "check-answers.csv")


@routes.post("/check/sheet")
def answers_from_sheet() -> Any:
    if not (coder := coder_name(request.form.get("coder", ""))):
        raise ScreenError("Say who filled the sheet in")
    as_coder = StoredStudy(study().store, study().location, coder=coder)
    with visit.uploaded_sheet() as path:
        return done(sheets.hand_in(as_coder, path, f"from {path.name}"))
