"""History: every decision, with who made it and when, and a way to take any of them back."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response, request

from topiccrawl.reports import history
from topiccrawl.storage.log import Entry
from topiccrawl.workbench import visit
from topiccrawl.workbench.downloads import table_file
from topiccrawl.workbench.visit import study

routes = Blueprint("history", __name__)
_ENTRIES_A_PAGE = 50


@routes.get("/history")
def screen() -> str:
    log, words = study().log, request.args.get("q", "").casefold().split()

    def has_words(entry: Entry) -> bool:
        return all(
            map(f"{entry.what} {entry.note} {entry.coder} {entry.time}".casefold().__contains__, words)
        )

    numbers: Sequence[int] = range(len(log), 0, -1)
    if words:
        numbers = [entry.number for entry in log.newest_first() if has_words(entry)]
    part = visit.part_of(numbers, _ENTRIES_A_PAGE)
    entries = log.entries(part.rows)
    return visit.show("history.html", part=part, entries=entries, undone=log.undone_by(entries))


@routes.get("/download/history.csv")
def download() -> Response:
    return table_file(history.history_table(history.history(study())), "history.csv")


@routes.post("/undo")
def undo() -> Any:
    return visit.done(history.undo(study(), request.form.get("entry", 0, type=int)))
