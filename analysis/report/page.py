"""Gathering what the report shows. Every figure comes from the function that the tables and screens use."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from topiccrawl.checking.agreement import decision_agreement, tag_agreements
from topiccrawl.checking.results import current_check
from topiccrawl.checking.sample import Coding
from topiccrawl.errors import UserError
from topiccrawl.expansion.flow import flow_of
from topiccrawl.expansion.robustness.result import stored_robustness
from topiccrawl.expansion.tables import is_unread, near_misses
from topiccrawl.files.paths import HTML_ENDINGS, user_path
from topiccrawl.files.text import FilePath
from topiccrawl.reports.history import history
from topiccrawl.reports.repeating import questions_of
from topiccrawl.sites.corpus import Corpus
from topiccrawl.storage import StoredStudy, open_stored
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.records import timestamp
from topiccrawl.text.emails import without_emails
from topiccrawl.text.wording import long_date

from ..maps.kept_figure import kept_style
from ..maps.picture import caption
from ..maps.redrawing import Redrawer
from ..methods.paragraph import methods_of
from ..methods.past import Past
from ..methods.results import own_names
from ..templates import render
from . import cautions
from .chart import flow_chart
from .members import listed_sites

_NEAR_MISSES_SHOWN = 20
_ENTRIES_SHOWN = 1000


def write_report(study: FilePath, out: FilePath) -> Path:
    path = user_path(out)
    # The ending is checked so that a slip of the hand cannot replace the study or a sheet.
    if path.suffix.lower() not in HTML_ENDINGS or path.is_dir():
        raise UserError(f"the report needs the name of an HTML file, such as report.html, and not {path}")
    page = study_report(study)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")
    return path


def study_report(study: FilePath) -> str:
    """The report of the study at a path or `mongodb://` URI, as HTML that loads nothing. The study is only read."""
    with open_stored(study) as opened:
        view, made = opened.shown, None
        with suppress(UserError):  # Sites without links have no map.
            made = Redrawer(writes=False).figure_of(view)
        methods = methods_of(opened, made)
        members = view.members()
        groups = made.nodes.community.to_dict() if made else {}
        last = len(groups) + 1  # The members that are on no map come after all communities.
        members.sort(
            key=lambda one: (groups.get(one.site, last), one.step != "seed", -(one.probability or 1))
        )
        names = {site.site for site in members}
        links_from = Counter(link.source for link in view.links() if link.target in names)
        coding = check.coding if (check := current_check(opened)) else None
        values: dict[str, Any] = {
            # The folder or server of a study may name its owner.
            "name": Path(opened.name.partition("?")[0]).name,
            "title": kept_style(view).title,
            "date": long_date(timestamp()[:10]),
            "methods": methods,
            "members": listed_sites(view, members, coding),
            "pages": Corpus(view).size,
            "links": links_from.total(),
            "map": made,
            "caption": made and caption(made),
            "own_names": set(own_names(made).values()) if made else (),
            "groups": groups,
            "check": check,
            "robustness": stored_robustness(opened),
            "agreements": list(filter(None, [decision_agreement(opened), *tag_agreements(opened).values()])),
            "history": list(islice(history(opened), _ENTRIES_SHOWN))[::-1],
            "entries": len(opened.log),
            "notes": ["A crawl has not finished, so all figures may still change."] * opened.is_unfinished(),
        }
        if view.crawl == MEMBERS:
            flow, past = flow_of(view), Past(view, questions_of(opened)[0])
            values |= {"flow": flow, "chart": flow_chart(view, flow), **_outsiders(view, coding)}
            values["notes"] += cautions.of_selection(view, flow, past)
            if flow.candidates:
                values["notes"] += cautions.of_tests(check, values["robustness"])
        values["notes"] += cautions.of_map(made, links_from) if made else ()
        return without_emails(render("study.html", **values))


def _outsiders(view: StoredStudy, coding: Coding | None) -> dict[str, Any]:
    """The sites on the other side of the boundary: those that came nearest, and those that the user took out."""
    rejected = {site.site: site for site in view.sites(status="rejected")}
    near = (site for name, *_ in near_misses(view)[1] if not is_unread(site := rejected[name]))
    return {
        "near_misses": listed_sites(view, list(islice(near, _NEAR_MISSES_SHOWN)), coding),
        "excluded": listed_sites(view, [site for site in rejected.values() if site.decided], coding),
    }
