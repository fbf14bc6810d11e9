"""Pages: a topic's pages, reviewed as sites are."""

from typing import Any

from flask import Blueprint, Response, request

from topiccrawl.errors import UserError
from topiccrawl.focus.corrections import correct_pages, corrections_of
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.reports.selection import PageFilter
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.crawls import TOPIC
from topiccrawl.text.wording import counted
from topiccrawl.workbench import visit
from topiccrawl.workbench.cards import snippet
from topiccrawl.workbench.downloads import table_file
from topiccrawl.workbench.visit import bench, study

routes = Blueprint("pages", __name__)
_PAGES_AT_ONCE = 20


def _topic() -> tuple[str, StoredStudy]:
    view = study().topic(request.args.get("topic") or None)
    return view.crawl.removeprefix(TOPIC), view


def _lists(view: StoredStudy, corrections: dict[str, bool]) -> dict[str, list[str]]:
    judged = bench().page_lists.judged(view, corrections.keys(), visit.is_running())
    added = {key for key, relevant in corrections.items() if relevant}.difference(judged.relevant)
    return {
        "to review": [key for key in judged.doubtful if key not in corrections],
        "relevant": [*sorted(added), *(key for key in judged.relevant if corrections.get(key, True))],
        "decided": sorted(corrections),
    }


def _found(lists: dict[str, list[str]]) -> list[str]:
    return bench().page_lists.search(study(), lists[visit.chosen_list(lists)], request.args.get("q", ""))


@routes.get("/pages")
def screen() -> str:
    name, view = _topic()
    corrections = corrections_of(study(), name)
    lists = _lists(view, corrections)
    found = _found(lists)
    part = visit.part_of(found, _PAGES_AT_ONCE)
    pages = view.get_pages(part.rows, text=True)
    return visit.show(
        "pages.html",
        topic=name,
        topics=study().topics()[::-1],
        counts={kind: len(keys) for kind, keys in lists.items()},
        chosen=visit.chosen_list(lists),
        digest=visit.digest_of(found),
        part=part,
        corrections=corrections,
        cards=[(pages[key], snippet(pages[key].text, 320)) for key in part.rows if key in pages],
    )


@routes.get("/pages.<any(csv, jsonl):ending>")
def download(ending: str) -> Response:
    name, view = _topic()
    keys = frozenset(_found(_lists(view, corrections_of(study(), name))))
    selection = Selection(text=ending == "jsonl", pages=PageFilter(among_all=True, keys=keys))
    return table_file(EXPORTS["pages"](view, selection), f"{name}-pages.{ending}")


@routes.post("/pages")
def decide() -> Any:
    return _correct([request.form["url"]])


@routes.post("/pages/all")
def decide_all() -> Any:
    name, view = _topic()
    keys = _found(_lists(view, corrections_of(study(), name)))
    visit.check_unchanged(keys)
    return _correct([page.url for page in view.get_pages(keys).values()])


@routes.post("/pages/learn")
def learn() -> Any:
    from topiccrawl.focus.recall import judge_again  # The topic's model is slow to load.

    if visit.is_running():
        raise UserError("A crawl is running. Stop it, or wait for it to finish")
    view = _topic()[1]
    turned = judge_again(view)
    bench().page_lists.forget(view)
    return visit.done(f"Judged the other pages again, which changed {counted(turned, 'verdict')}")


def _correct(urls: list[str]) -> Any:
    return visit.done(correct_pages(_topic()[1], dict.fromkeys(urls, ""), visit.verdict()))
