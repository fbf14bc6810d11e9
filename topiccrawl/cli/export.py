"""`topiccrawl export`: a study's table on standard output, or its pages as Markdown files."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from topiccrawl.cli.options import StudyArgument, TopicOption
from topiccrawl.console import printable, say, show_status
from topiccrawl.errors import UserError

if TYPE_CHECKING:
    from topiccrawl.reports.exports import Export
    from topiccrawl.study import Study


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    BIBTEX = "bibtex"
    MARKDOWN = "markdown"


def _filter(*names: str, help: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Filters for pages and page-links", **more)


def export(
    study: StudyArgument,
    table: Annotated[
        str,
        typer.Argument(
            help="sites, links, pages, page-links, skipped, samples, near-misses, thresholds, backlinks; "
            "terms, tags, merges; scholars, education, work, publications or moves."
        ),
    ],
    output_format: Annotated[
        Format,
        typer.Option(
            "--format", case_sensitive=False, help="bibtex is for publications, and markdown for pages."
        ),
    ] = Format.CSV,
    text: Annotated[bool, typer.Option("--text", help="pages: add each page's main text.")] = False,
    full_text: Annotated[
        bool, typer.Option("--full-text", help="pages: add all of each page's text, menus included.")
    ] = False,
    no_copies: Annotated[
        bool, typer.Option("--no-copies", help="pages: leave out the copies of another exported page.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for --format markdown.", show_default="pages", metavar="FOLDER"),
    ] = None,
    among_all: Annotated[
        bool, _filter("--all", help="Every stored page, and not only the members'.")
    ] = False,
    relevant: Annotated[
        bool | None, _filter("--relevant/--not-relevant", help="By the topic's verdict.", show_default=False)
    ] = None,
    classes: Annotated[
        list[str] | None, _filter("--class", help="By the predicted class. Repeat it for several.")
    ] = None,
    language: Annotated[list[str] | None, _filter(help="By language, such as en or en,zh.")] = None,
    published_from: Annotated[
        str | None, _filter(help="Published in or after 2024, 2024-05 or 2024-05-01.", metavar="DATE")
    ] = None,
    published_to: Annotated[
        str | None, _filter(help="Published in or before that year, month or day.", metavar="DATE")
    ] = None,
    since: Annotated[str | None, _filter(help="New or changed since 2027-01-31, or in the last 3h.")] = None,
    search: Annotated[
        str | None, _filter(help="Only the hits of a query, as `search` takes it.", metavar="QUERY")
    ] = None,
    external: Annotated[
        bool, typer.Option("--external", help="page-links: only links between sites.")
    ] = False,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="community|FIELD", help="terms: the groups to compare.", show_default="community"
        ),
    ] = None,
    topic: TopicOption = None,
) -> None:
    """Print a table of a study as CSV or JSON lines, or write its pages as Markdown files."""
    from topiccrawl.reports.exports import EXPORTS, Selection, page_table, write_table
    from topiccrawl.reports.selection import PageFilter, language_codes, period
    from topiccrawl.sites.corpus import has_corpus
    from topiccrawl.study import open_study
    from topiccrawl.text.times import parse_moment

    table = table.lower().replace("_", "-")
    if table not in (*EXPORTS, "terms"):
        raise UserError(f"there is no table {table}; the tables are {', '.join(EXPORTS)}, terms")
    if by and table != "terms":
        raise UserError("--by applies to the table terms")
    wanted = PageFilter(
        among_all=among_all,
        since=parse_moment(since) if since else "",
        relevant=relevant,
        classes=frozenset(classes or ()),
        languages=language_codes(language or ()),
        published_from=period(published_from) if published_from else "",
        published_to=period(published_to) if published_to else "",
    )
    as_files = output_format is Format.MARKDOWN
    if (wanted != PageFilter() or search is not None) and table not in ("pages", "page-links"):
        raise UserError("--all, --since and the other filters apply to the tables pages and page-links")
    if (as_files or no_copies) and table != "pages":
        raise UserError(f"{'--format markdown' if as_files else '--no-copies'} applies to the table pages")
    if out and not as_files:
        raise UserError(f"--out applies to --format markdown; to save a table, write > {out}")
    if output_format is Format.BIBTEX and table != "publications":
        raise UserError("--format bibtex applies to the table publications")
    selection = Selection(
        text=not full_text if as_files else text,
        full_text=full_text,
        headings=as_files and not full_text,
        pages=replace(wanted, without_copies=no_copies),
        external=external,
    )
    with open_study(study) as whole:
        opened = whole.topic(topic) if topic else whole
        if search is not None:
            if has_corpus(opened) and not wanted.is_of_members(opened):
                raise UserError(
                    "--search looks in the members' pages. With --all or a verdict, it needs --topic"
                )
            hits = replace(selection.pages, keys=opened.search(search).keys())
            selection = replace(selection, pages=hits)
        of_members = table in ("pages", "page-links") and wanted.is_of_members(opened)
        if (table in ("sites", "links", "terms") or of_members) and opened.shown.is_unfinished():
            say("Note: a crawl of this study is running or was stopped; this table is as of its last step.")
        if output_format is Format.BIBTEX:
            from topiccrawl.scholar.exports import bibtex
            from topiccrawl.scholar.table import scholars_of

            sys.stdout.writelines(map(printable, bibtex(scholars_of(opened))))
        elif as_files:
            from topiccrawl.reports.markdown import write_markdown

            say(write_markdown(out or Path("pages"), page_table(opened, selection)))
        else:
            made = (
                _terms(opened, by or "community") if table == "terms" else EXPORTS[table](opened, selection)
            )
            write_table(sys.stdout, made, output_format is not Format.CSV)


def _terms(study: "Study", by: str) -> "Export":
    from topiccrawl.analysis import term_table
    from topiccrawl.analysis.output import plain_rows

    terms = term_table(study, by, progress=show_status)
    show_status("")
    if terms.empty:
        say(
            f"No term sets a group apart. It takes at least two groups by {by}, each with a few sites that were read."
        )
    return [by, *terms.columns[1:]], plain_rows(terms)
