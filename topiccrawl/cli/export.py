"""`topiccrawl export`: a study's table on standard output, or its pages as Markdown files."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from topiccrawl.cli.options import StudyArgument, TopicOption
from topiccrawl.console import printable
from topiccrawl.errors import UserError


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    BIBTEX = "bibtex"
    MARKDOWN = "markdown"


_ONLY_TABLE = {Format.BIBTEX: "publications", Format.MARKDOWN: "pages"}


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
    from topiccrawl.reports.exports import write_table
    from topiccrawl.storage import open_stored
    from topiccrawl.study.tables import TableRequest

    request = TableRequest(
        name=table,
        text=text,
        full_text=full_text,
        no_copies=no_copies,
        all=among_all,
        relevant=relevant,
        classes=classes or (),
        language=language or (),
        published_from=published_from,
        published_to=published_to,
        since=since,
        search=search,
        external=external,
        by=by,
    )
    if _ONLY_TABLE.get(output_format, request.name) != request.name:
        raise UserError(f"--format {output_format} applies to the table {_ONLY_TABLE[output_format]}")
    if out and output_format is not Format.MARKDOWN:
        raise UserError(f"--out applies to --format markdown; to save a table, write > {out}")
    with open_stored(study) as whole:
        opened = whole.topic(topic) if topic else whole
        if output_format is Format.BIBTEX:
            from topiccrawl.scholar.exports import bibtex
            from topiccrawl.scholar.table import scholars_of

            sys.stdout.writelines(map(printable, bibtex(scholars_of(opened))))
        elif output_format is Format.MARKDOWN:
            request.write_markdown(opened, out or Path("pages"))
        else:
            write_table(sys.stdout, request.table(opened), output_format is Format.JSONL)
