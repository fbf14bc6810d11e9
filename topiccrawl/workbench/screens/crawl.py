"""Crawl: how each of the study's crawls stands, and the progress of one that runs."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, redirect, render_template, request

from topiccrawl.expansion.report import earlier_members, member_changes
from topiccrawl.sites.corpus import Corpus
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.workers import running
from topiccrawl.workbench import visit
from topiccrawl.workbench.cards import headline
from topiccrawl.workbench.crawl_states import CrawlState, crawl_label, crawl_state, own_crawls
from topiccrawl.workbench.screens import start
from topiccrawl.workbench.visit import bench, overview, study

routes = Blueprint("crawl", __name__)
_RUNS_SHOWN = 5
_OUTCOMES = {"interrupted": "stopped", "outage": "no answer", "running, or killed": "no end recorded"}


@dataclass
class Progress:
    state: CrawlState
    #: Every crawl of the study, with its label and its heading.
    crawls: list[tuple[str, str, str]]
    #: How far a running crawl is.
    outlook: str
    #: The sites that joined and that left in the latest run, each with the reason.
    changes: dict[str, list[tuple[str, str]]]
    log: str
    figures: dict[str, int]
    skips: list[tuple[str, int]]
    states: list[tuple[str, int]]
    #: The start and the outcome of each of its latest runs.
    runs: list[tuple[str, str]]


@routes.get("/")
def screen() -> str:
    if not (bench().has_study() and own_crawls(study())):
        return start.form()
    return visit.show("crawl.html", progress=_progress())


@routes.get("/progress")
def changing_parts() -> str:
    frame = visit.frame()
    parts = render_template("bar.html", frame=frame, screen=request.args.get("screen"))
    if request.args.get("whole") and frame.exists:
        parts += render_template("progress.html", frame=frame, progress=_progress())
    return parts


@routes.post("/stop")
def stop() -> Any:
    bench().crawl.stop(study())
    return redirect("/", 303)


def _progress() -> Progress:
    # This is asked first, so that a crawl that ends meanwhile is not shown as stopped.
    process, active = bench().crawl, bench().crawl.running_crawl(study())
    crawls = own_crawls(study())
    states = {
        name: crawl_state(
            study().of(name), record, name == active, process.is_stopping and name == process.crawl
        )
        for name, record in crawls.items()
    }
    name = request.args["crawl"] if request.args.get("crawl") in crawls else next(reversed(crawls))
    view, is_members = study().of(name), name == MEMBERS
    skips = view.count_visits("skip")
    figures = {"Pages stored": skips.pop("", 0), "URLs skipped": sum(skips.values())}
    workers = [worker for worker in running(view) if worker.crawl == name]
    if is_members:
        members = len(overview().members)
        figures |= {"Members": members, "Candidates left out": len(overview().sites) - members}
        figures["Members’ pages"] = Corpus(view).size
    if workers:
        figures["URLs queued"] = sum(worker.queued for worker in workers)
        figures["Pages a minute"] = round(60 * sum(worker.rate for worker in workers))
    runs = [
        (run["started"], _OUTCOMES.get(run["outcome"], run["outcome"]))
        for run in view.runs()
        if run.get("crawl") == name
    ]
    if runs and workers:
        runs[-1] = runs[-1][0], "running"
    return Progress(
        states[name],
        [(one, crawl_label(one), states[one].heading) for one in sorted(crawls)],
        max((worker.progress for worker in workers), default=""),
        _changes(view) if is_members else {},
        process.messages() if process.crawl == name else "",
        figures,
        sorted(skips.items(), key=lambda item: -item[1]),
        overview().states.most_common() if is_members else [],
        runs[: -_RUNS_SHOWN - 1 : -1],
    )


def _changes(view: StoredStudy) -> dict[str, list[tuple[str, str]]]:
    """The sites that joined and left in the latest run, apart from those that the user decided on or merged."""
    if (earlier := earlier_members(view)) is None:
        return {}
    sites, merged = overview().sites, overview().merges
    return {
        verb: [
            (name, headline(sites[name]) if name in sites else reason)
            for name, reason in changed
            if not (name in merged or (name in sites and sites[name].decided))
        ]
        for verb, changed in zip(("joined", "left"), member_changes(sites, earlier), strict=True)
    }
