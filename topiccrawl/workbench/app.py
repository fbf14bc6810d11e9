"""The web application: its screens, what their templates can use, and its answers to errors."""

import re
from pathlib import Path
from typing import Any

from flask import Flask, g, render_template, request
from jinja2 import FileSystemLoader
from werkzeug.exceptions import HTTPException

from topiccrawl.analysis.options import PAGE_FILES
from topiccrawl.errors import UserError
from topiccrawl.text.wording import counted
from topiccrawl.workbench import visit
from topiccrawl.workbench.access import guard
from topiccrawl.workbench.bench import Bench, Notice
from topiccrawl.workbench.cards import headline
from topiccrawl.workbench.screens import (
    check,
    crawl,
    deciding,
    exports,
    history,
    maps,
    pages,
    review,
    robustness,
    search,
    site,
    sites,
    start,
)
from topiccrawl.workbench.wording import STATES, in_own_words, message_of

#: This is large enough for a whole study, which is uploaded to compare with. Sheets have lower limits of their own.
MAX_UPLOAD_BYTES = 2**33
_MAX_PASTED_BYTES = 2**24
_ONLY_READING = ("start.preview", "exports.compare")
_DATA = Path(__file__).with_name("data")
_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


def create_app(bench: Bench, token: str) -> Flask:
    app = Flask(__name__, static_folder=_DATA / "static")
    app.config.update(BENCH=bench, MAX_FORM_MEMORY_SIZE=_MAX_PASTED_BYTES)
    app.jinja_loader = FileSystemLoader([_DATA / "templates", PAGE_FILES])
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals["here"] = visit.here
    app.jinja_env.filters.update(
        own_words=in_own_words,
        read=lambda state: STATES.get(state, state),
        counted=counted,
        headline=headline,
        grouped="{:,}".format,
        percent="{:.0%}".format,
    )
    app.jinja_env.tests["web_address"] = _WEB_ADDRESS.fullmatch
    guard(app, token)
    for screen in (
        start,
        crawl,
        deciding,
        review,
        pages,
        check,
        robustness,
        sites,
        site,
        search,
        maps,
        history,
        exports,
    ):
        app.register_blueprint(screen.routes)
    app.register_error_handler(UserError, _explain_mistake)
    app.register_error_handler(HTTPException, _explain_status)
    app.before_request(_take_turn)
    app.teardown_request(_close)
    return app


def _explain_mistake(error: UserError) -> Any:
    """A refused decision is told on the screen that it came from, and any other mistake on a page of its own."""
    message = message_of(error)
    if request.method == "POST":
        return visit.answer(Notice(message, failed=True))
    try:
        return visit.show("problem.html", heading="That cannot be shown", text=message), 400
    except UserError:
        return render_template("problem.html", heading="The study cannot be opened", text=message), 503


def _explain_status(error: HTTPException) -> tuple[str, int]:
    status = error.code or 500
    text = error.description
    if status == 500:
        text = "This is a fault in topiccrawl. Your study is safe, and the terminal shows the details."
    # Only a page that was not found shows the study's frame: a stranger must learn nothing of the study.
    render = visit.show if status == 404 and request.endpoint != "static" else render_template
    return render("problem.html", heading=error.name.capitalize(), text=text), status


def _take_turn() -> None:
    """Requests that change the study run one at a time."""
    if request.method == "POST" and request.endpoint not in _ONLY_READING:
        g.has_turn = visit.bench().acting.acquire()


def _close(_: BaseException | None) -> None:
    if g.pop("has_turn", False):
        visit.bench().acting.release()
    if "study" in g:
        g.study.close()
