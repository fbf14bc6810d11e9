"""`topiccrawl copy`: a study from SQLite to MongoDB, or back."""

from typing import Annotated

import typer

from topiccrawl.console import say, show_status, without_passwords
from topiccrawl.shell import quoted


def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="An SQLite file or a mongodb:// URI.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="A file or database that does not exist yet.")],
    text: Annotated[
        bool, typer.Option(help="--no-text leaves out page text, anchors and profiles, to publish it.")
    ] = True,
) -> None:
    """Copy a study between SQLite and MongoDB, or take a copy of one that is being crawled."""
    from topiccrawl.study import open_study
    from topiccrawl.study.copying import copy_study

    with open_study(source) as study:
        unfinished = study.is_unfinished()
        copied = copy_study(
            study, target, lambda table, rows: show_status(f"Copying {table}: {rows:,}"), text
        )
        if not text:
            from topiccrawl.analysis.maps.publishing import copy_keywords

            show_status("Naming the communities")
            with open_study(target) as published:
                copy_keywords(study, published)
    pages, sites, links = (copied[table] for table in ("pages", "verdicts", "site_links"))
    say(f"Copied {pages:,} pages and skipped URLs, {sites:,} sites and {links:,} links.")
    if not text:
        say(
            "The copy has no page text, profiles or e-mail addresses. It keeps URLs, the titles of web pages, the "
            "reasons of verdicts, your notes, "
            "and the keywords of the communities."
        )
    elif unfinished:
        say("The study's crawl has not finished. The same crawl command, given the copy, goes on from there.")
    say(f"Next:\n  topiccrawl status {quoted(without_passwords(target))}")
