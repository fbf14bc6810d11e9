"""Robustness: how far the members depend on the seeds and the threshold, and which of them are the stable core."""

import re
from typing import Any

from flask import Blueprint, redirect, render_template, request

from topiccrawl.expansion.robustness.result import Robustness, stored_robustness
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.workbench import visit
from topiccrawl.workbench.screens.start import contact, refuse_live_crawl
from topiccrawl.workbench.visit import bench, study
from topiccrawl.workbench.wording import ScreenError, in_own_words, sentence

routes = Blueprint("robustness", __name__)
_SITES_A_PAGE = 50
_STEP = re.compile(r".*\brerun (\d+) of (\d+): .*", re.IGNORECASE)


@routes.get("/robustness")
def screen() -> str:
    result, failure = stored_robustness(study()), bench().measuring.failure()
    lists = _moving_sites(result) if result else {"": []}
    chosen = visit.chosen_list(lists)
    return visit.show(
        "robustness.html",
        result=result,
        has_members=MEMBERS in study().crawls(),
        failure=failure and sentence(in_own_words(failure)),
        counts={name: len(sites) for name, sites in lists.items()},
        chosen=chosen,
        known=visit.overview().sites,
        part=visit.part_of(lists[chosen], _SITES_A_PAGE),
        **_progress(),
    )


def _moving_sites(result: Robustness) -> dict[str, list[tuple[str, list[str]]]]:
    """Each site with the labels of the counted reruns that move it. Those that move most often come first."""
    lists = {}
    for heading, moved in (("members that leave", "left"), ("sites that join", "joined")):
        labels: dict[str, list[str]] = {}
        for rerun in result.complete:
            for name in getattr(rerun, moved):
                labels.setdefault(name, []).append(rerun.variant.label)
        lists[heading] = sorted(labels.items(), key=lambda item: (-len(item[1]), item[0]))
    return lists


def _progress() -> dict[str, Any]:
    measuring = bench().measuring
    step = next(filter(None, map(_STEP.fullmatch, reversed(measuring.lines()))), None)
    return {"is_measuring": measuring.is_running, "step": step}


@routes.get("/robustness/progress")
def progress() -> str:
    return render_template("robustness_progress.html", **_progress())


@routes.post("/robustness")
def start() -> Any:
    if visit.is_running():
        raise ScreenError("A crawl of this study is running. Let it finish first")
    if fetch := "fetch" in request.form:
        refuse_live_crawl()
    if not bench().measuring.is_running:
        bench().measuring.start(fetch, contact())
    return redirect("/robustness", 303)


@routes.post("/robustness/stop")
def stop() -> Any:
    bench().measuring.stop()
    return redirect("/robustness", 303)
