"""The user's corrections of page verdicts. They stand above the model's verdict, and the model learns from them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from topiccrawl.errors import UserError
from topiccrawl.files.paths import existing_path
from topiccrawl.files.tables import MissingColumnsError, read_table
from topiccrawl.sites.decisions import Decision
from topiccrawl.sites.naming import Choice
from topiccrawl.sites.seed import parse_seed
from topiccrawl.sites.sheet import MARK_COLUMNS, read_choices
from topiccrawl.storage import Page, Skip, StoredStudy
from topiccrawl.storage.crawls import TOPIC
from topiccrawl.storage.log import Done, collection_of
from topiccrawl.storage.records import timestamp
from topiccrawl.text.wording import some_of
from topiccrawl.urls.addresses import page_key

PAGE_VERDICTS = "pages"
_COLUMNS = {"url": ("page", "link", "address", "网址", "链接"), "relevant": ("相关",), **MARK_COLUMNS}
_MOST_REDIRECTS = 10
_ACTS = {
    True: ("include page", "Marked", "as relevant to {}"),
    False: ("exclude page", "Marked", "as not relevant to {}"),
    None: ("withdraw page", "Left", "of {} to the model again"),
}


@dataclass
class Correction:
    """The user's verdict on one page of a topic."""

    crawl: str
    key: str
    relevant: bool
    note: str
    date: str
    #: The model's relevance and verdict before the first correction, which an undo brings back.
    was: tuple[float | None, bool | None]
    coder: str = ""

    def describe(self) -> str:
        return Decision(self.relevant, self.note, self.date, self.coder).describe()


def correction_of(study: StoredStudy, key: str) -> Correction | None:
    """The correction of this page in the topic that `study` is a view of, or else in its latest topic."""
    stored = study.topics() and study.decisions(PAGE_VERDICTS).get(_subject(_topic(study), key))
    return Correction(**stored) if stored else None


def corrections_of(study: StoredStudy, topic: str | None = None) -> dict[str, bool]:
    """The verdict that the user gave each corrected page of a topic, by page key."""
    crawl = _topic(study, topic).crawl
    return {
        one["key"]: one["relevant"]
        for _, one in study.decisions(PAGE_VERDICTS).items()
        if one["crawl"] == crawl
    }


def correct_pages(view: StoredStudy, notes: Mapping[str, str], verdict: bool | None) -> Done:
    """Give the topic's pages at the URLs in `notes` the verdict, or with None leave them to the model again.

    One bad URL refuses them all. The pages show their verdicts at once, and other pages follow with
    `recall.judge_again` or the crawl's next run.
    """
    pages = {_subject(view, (page := _stored_page(view, url)).key): (page, notes[url]) for url in notes}
    earlier = view.decisions(PAGE_VERDICTS).among(list(pages))
    values: dict[str, Any] = dict.fromkeys(earlier)
    if verdict is None and not earlier:
        raise UserError(f"there is nothing to undo for {next(iter(notes))}")
    for subject, (page, note) in pages.items() if verdict is not None else ():
        new = Correction(
            view.crawl,
            page.key,
            bool(verdict),
            note,
            timestamp()[:10],
            (page.relevance, page.relevant),
            view.coder,
        )
        if old := Correction(**earlier[subject]) if subject in earlier else None:
            new.was = old.was
        values[subject] = asdict(old if old and replace(old, date=new.date) == new else new)
    act, verb, how = _ACTS[verdict]
    urls = [pages[subject][0].url for subject in values]
    what = f"{verb} {some_of(urls, 'page', how.format(view.crawl.removeprefix(TOPIC)))}"
    shared_note = min(notes.values()) if len(set(notes.values())) == 1 else ""
    done = view.log.record(act, what, {collection_of(PAGE_VERDICTS): values}, shared_note)
    show_corrections(view, [(earlier.get(subject), value) for subject, value in values.items()])
    return done


def show_corrections(study: StoredStudy, changes: Iterable[tuple[Any, Any]]) -> None:
    """Write the verdicts of the pages whose stored corrections have changed, each from an old to a new one."""
    verdicts: dict[str, dict[str, Any]] = {}
    for old, new in changes:
        either = new or old
        verdict = (float(new["relevant"]), new["relevant"]) if new else old["was"]
        verdicts.setdefault(either["crawl"], {})[either["key"]] = verdict
    for crawl, by_key in verdicts.items():
        pages = list(study.of(crawl).get_pages(list(by_key)).values())
        for page in pages:
            page.relevance, page.relevant = by_key[page.key]
        study.of(crawl).put_visits(pages)


def read_page_choices(view: StoredStudy, source: str, include: bool, note: str) -> list[Choice]:
    """The pages that `source` names or marks. In an exported table, those whose `relevant` the user has changed."""
    if (path := existing_path(source)) and path.is_file():
        with suppress(MissingColumnsError):
            table = read_table(source, _COLUMNS, ["url", "relevant"])
            if not any(table.column("decision") + table.column("exclude")):
                marks = dict(zip(table.column("url"), table.answers("relevant"), strict=True))
                notes = dict(zip(table.column("url"), table.column("note"), strict=True))
                urls = _changed_rows(view, table.name, marks, include)
                return [Choice(seed, notes[url] or note) for url in urls if (seed := parse_seed(url))]
    return read_choices(source, include, note, _COLUMNS)


def _changed_rows(view: StoredStudy, name: str, marks: Mapping[str, bool | None], include: bool) -> list[str]:
    stored = {url: _stored_page(view, url).relevant for url, mark in marks.items() if mark is not None}
    if changed := [url for url in stored if marks[url] is include and stored[url] is not include]:
        return changed
    # If no row was changed and all have the opposite verdict, the user has cut the table down to the wrong ones.
    if stored and all(marks[url] is stored[url] is (not include) for url in stored):
        return list(stored)
    verb, mark = ("include", "yes") if include else ("exclude", "no")
    raise UserError(
        f"{name} marks no page to {verb}: change a page's relevant to {mark}, or write {verb} in a column decision"
    )


def _topic(study: StoredStudy, name: str | None = None) -> StoredStudy:
    return study if name is None and study.crawl.startswith(TOPIC) else study.topic(name)


def _subject(view: StoredStudy, key: str) -> str:
    return f"{view.crawl} {key}"


def _stored_page(view: StoredStudy, url: str) -> Page:
    """The topic's page at `url`, or at the end of its redirects."""
    seed = parse_seed(url)
    key = page_key(seed.url) if seed else ""
    for _ in range(_MOST_REDIRECTS):
        if not (page := view.get_pages([key], links=True).get(key)):
            break
        if not page.skip:
            return page
        key = page_key(page.links[0].url) if page.skip == Skip.REDIRECT and page.links else ""
    raise UserError(
        f"the topic {view.crawl.removeprefix(TOPIC)} has no page {url[:200]}. "
        "A page that was not fetched can be given to the crawl with -a examples="
    )
