"""Check: the user judges a random sample of the members, and gets the study's precision."""

from typing import Any

from flask import Blueprint, request

from topiccrawl.analysis.measures.precision import (
    Answer,
    answers_of,
    drawing_order,
    precision_of,
    sample_of,
    store_answer,
)
from topiccrawl.errors import UserError
from topiccrawl.workbench.cards import Cards
from topiccrawl.workbench.visit import done, overview, show, study

routes = Blueprint("check", __name__)
_EXCERPT = 900


@routes.get("/check")
def screen() -> str:
    sites, answers = overview().sites, answers_of(study())
    order = drawing_order(sites.values(), answers)
    sample = sample_of(order, answers)
    return show(
        "check.html",
        card=Cards(study(), overview()).card(sites[order[len(sample)]], _EXCERPT)
        if order[len(sample) :]
        else None,
        answers=[(name, answers[name]) for name in sample],
        wrong=[name for name in order if answers.get(name) is Answer.WRONG and sites[name].is_member],
        precision=precision_of(order, answers),
    )


@routes.post("/check")
def judge() -> Any:
    name, given = request.form["site"], request.form["answer"]
    if name not in overview().sites or given not in list(Answer):
        raise UserError("That is no answer about a site of this study")
    return done(store_answer(study(), name, Answer(given)))
