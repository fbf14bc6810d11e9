"""A study's tables by name, for `export`, `search` and their Python calls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from topiccrawl.console import say, show_status
from topiccrawl.errors import UserError
from topiccrawl.reports.exports import EXPORTS, Export, Selection, page_table
from topiccrawl.reports.markdown import write_markdown
from topiccrawl.reports.selection import PageFilter, language_codes, period
from topiccrawl.search import GroupCount, Hit, SearchResult, SiteCount, search
from topiccrawl.sites.corpus import has_corpus
from topiccrawl.storage import StoredStudy
from topiccrawl.text.times import parse_moment

_TABLES = (*EXPORTS, "terms")
_OF_PAGES = ("pages", "page-links")


@dataclass(kw_only=True)
class TableRequest:
    """A table and its options, as the user has written them. `export --help` says what each means."""

    name: str
    text: bool = False
    full_text: bool = False
    no_copies: bool = False
    all: bool = False
    relevant: bool | None = None
    classes: Sequence[str] = ()
    language: Sequence[str] = ()
    published_from: str | None = None
    published_to: str | None = None
    since: str | None = None
    search: str | None = None
    external: bool = False
    by: str | None = None

    def __post_init__(self) -> None:
        self.name = self.name.lower().replace("_", "-")
        if self.name not in _TABLES:
            raise UserError(f"there is no table {self.name}; the tables are {', '.join(_TABLES)}")
        if self.by and self.name != "terms":
            raise UserError("--by applies to the table terms")
        if (self._filter() != PageFilter() or self.search is not None) and self.name not in _OF_PAGES:
            raise UserError("--all, --since and the other filters apply to the tables pages and page-links")
        if self.no_copies and self.name != "pages":
            raise UserError("--no-copies applies to the table pages")

    def _filter(self) -> PageFilter:
        return PageFilter(
            among_all=self.all,
            since=parse_moment(self.since) if self.since else "",
            relevant=self.relevant,
            classes=frozenset(self.classes),
            languages=language_codes(self.language),
            published_from=period(self.published_from) if self.published_from else "",
            published_to=period(self.published_to) if self.published_to else "",
        )

    def table(self, study: StoredStudy) -> Export:
        selection = self._selection(study)
        return (
            _terms(study, self.by or "community")
            if self.name == "terms"
            else EXPORTS[self.name](study, selection)
        )

    def write_markdown(self, study: StoredStudy, folder: Path) -> None:
        selection = replace(self._selection(study), text=not self.full_text, headings=not self.full_text)
        say(write_markdown(folder, page_table(study, selection)))

    def _selection(self, study: StoredStudy) -> Selection:
        wanted = replace(self._filter(), without_copies=self.no_copies)
        of_members = self.name in _OF_PAGES and wanted.is_of_members(study)
        if self.search is not None:
            if has_corpus(study) and not of_members:
                raise UserError(
                    "--search looks in the members' pages. With --all or a verdict, it needs --topic"
                )
            wanted = replace(wanted, keys=search(study, self.search).keys())
        if self.relevant is not None and has_corpus(study):
            say("Note: these are the topic's pages on any site, also on sites that are no members.")
        if (self.name in ("sites", "links", "terms") or of_members) and study.shown.is_unfinished():
            say("Note: a crawl of this study is running or was stopped; this table is as of its last step.")
        return Selection(text=self.text, full_text=self.full_text, pages=wanted, external=self.external)


def _terms(study: StoredStudy, by: str) -> Export:
    from topiccrawl.analysis.output import plain_rows
    from topiccrawl.analysis.term_tables import term_table  # Only this table needs pandas and networkx.

    terms = term_table(study, by, progress=show_status)
    show_status("")
    if terms.empty:
        say(
            f"No term sets a group apart. It takes at least two groups by {by}, each with a few sites that were read."
        )
    return [by, *terms.columns[1:]], plain_rows(terms)


def search_table(
    study: StoredStudy, query: str, by: str | None, every_match: bool
) -> tuple[SearchResult, Export]:
    """The result of a query, and its table: the hits, or their counts `by` site, community or a field."""
    if by and every_match:
        raise UserError("--by counts pages and shows no matches, so it cannot go with --every-match")
    result = search(study, query)
    if study.shown.is_unfinished():
        say("Note: a crawl of this study is running or was stopped; these hits are as of its last step.")
    if not by:
        return result, (Hit._fields, result.hits(every_match=every_match))
    if by.strip().casefold() == "site":
        return result, (SiteCount._fields, result.sites.values())
    from topiccrawl.analysis.maps.groups import site_groups  # Only this needs pandas and networkx.

    return result, ((by, *GroupCount._fields[1:]), result.by(site_groups(study, by)))
