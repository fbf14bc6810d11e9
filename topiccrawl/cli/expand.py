"""`topiccrawl expand`: all four expansions, into one study."""

from typing import Annotated

import typer

from topiccrawl.cli.crawl import run_spider
from topiccrawl.cli.options import SettingsOption, SpiderArguments


def expand(
    seeds: Annotated[
        str | None,
        typer.Argument(help="URLs or hosts, separated by commas, or a file of them. Default: the study's."),
    ] = None,
    study: Annotated[
        str | None, typer.Option(help="An SQLite file or a mongodb:// URI. Default: study.sqlite.")
    ] = None,
    provider: Annotated[
        str | None,
        typer.Option(
            help="Who knows the backlinks: searxng, brave, serper, dataforseo, commoncrawl, file or study."
        ),
    ] = None,
    colink: Annotated[
        bool, typer.Option("--colink", help="The baseline instead: keep what two or more members link to.")
    ] = False,
    arguments: SpiderArguments = None,
    settings: SettingsOption = None,
) -> None:
    """Find the sites that belong with your seeds, by their links and words, and crawl them."""
    named = {"seeds": seeds, "study": study, "provider": provider, "colink": colink or None}
    given = [f"{name}={value}" for name, value in named.items() if value is not None]
    run_spider("expand", [*given, *(arguments or ())], settings or ())
