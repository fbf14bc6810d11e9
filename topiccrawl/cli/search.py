"""`topiccrawl search`: the pages that match a query, in context or counted."""

import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from topiccrawl.cli.curate import say_done
from topiccrawl.cli.options import CoderOption, StudyArgument, TopicOption
from topiccrawl.console import printable, say
from topiccrawl.errors import UserError
from topiccrawl.shell import quoted

if TYPE_CHECKING:
    from topiccrawl.search import Hit

_HITS_SHOWN = 20
#: What the text format shows for a count that is not known. The other formats leave it empty.
_UNKNOWN = "unknown"


class Format(StrEnum):
    TEXT = "text"
    CSV = "csv"
    JSONL = "jsonl"


def search(
    study: StudyArgument,
    query: Annotated[
        str,
        typer.Argument(
            metavar="QUERY",
            help="""Words, "phrases", prefixes*, AND, OR, NOT and brackets, as one argument.""",
        ),
    ],
    by: Annotated[
        str | None,
        typer.Option(metavar="site|community|FIELD", help="Count the hits by site, community, tag or kind."),
    ] = None,
    output_format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="csv and jsonl give all rows.")
    ] = Format.TEXT,
    limit: Annotated[
        int | None,
        typer.Option(min=0, help="The most rows to print.", show_default="20 hits as text, else all"),
    ] = None,
    every_match: Annotated[
        bool, typer.Option("--every-match", help="A row for each match, and not only for a page's first.")
    ] = False,
    tag: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Give this tag to each site with a hit.")
    ] = None,
    coder: CoderOption = None,
    topic: TopicOption = None,
) -> None:
    """Search the members' pages. Show the hits in context, count them, or tag their sites."""
    from topiccrawl.reports.exports import write_table
    from topiccrawl.sites.tags import set_tags, split_assignments
    from topiccrawl.storage import open_stored
    from topiccrawl.study.tables import search_table

    others, values = split_assignments(tag or [])
    if others:
        raise UserError(f"--tag takes the form FIELD=VALUE, such as subject=reefs, and not {others[0]!r}")
    as_text = output_format is Format.TEXT
    limit = _HITS_SHOWN if limit is None and as_text and not by else limit
    with open_stored(study, coder=coder) as whole:
        opened = whole.topic(topic) if topic else whole
        result, (columns, rows) = search_table(opened, query, by, every_match)
        if values and result.total.hits:
            say_done(opened, set_tags(opened, result.tags(values), f"search: {query}"))
        elif values:
            say("No site has a hit, so none is tagged.")
        if not as_text:
            write_table(sys.stdout, (columns, islice(rows, limit)), output_format is Format.JSONL)
        elif by:
            _print_counts(columns, islice(rows, limit))
        else:
            _print_hits(islice(result.hits(every_match=every_match), limit))
        sys.stdout.flush()
    say(result.describe())
    if as_text and not by and result.total.hits:
        say("Add --format csv for all hits, or --by site to count them. For their whole texts:")
        of_topic = ["--topic", topic] if topic else []
        say(f"  {quoted('topiccrawl', 'export', study, 'pages', *of_topic, '--text', '--search', query)}")


def _print_hits(hits: Iterable["Hit"]) -> None:
    url = ""
    for hit in hits:
        if url != (url := hit.url):
            print(printable(url))
        match = printable(hit.match)
        marked = typer.style(match, bold=True, reverse=True) if sys.stdout.isatty() else f"[{match}]"
        typer.echo(f"  {printable(hit.before)}{marked}{printable(hit.after)}")


def _print_counts(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The name comes last, since it may be long or have wide characters."""
    widths = [max(len(column), len(_UNKNOWN)) for column in columns[1:]]
    for name, *values in (columns, *rows):
        cells = (_UNKNOWN if one is None else f"{one:,}" if isinstance(one, int) else one for one in values)
        print(*map(str.rjust, cells, widths), printable(name) or "(none)", sep="  ")
