"""`topiccrawl crawl`: `scrapy crawl`, from any folder."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import typer


def crawl(context: typer.Context) -> None:
    """Run a spider: topiccrawl crawl SPIDER [-a NAME=VALUE] [-s SETTING=VALUE] [-O FILE]."""
    _run_scrapy(context.args)


# Scrapy reads the options itself.
crawl.context_settings = {"allow_extra_args": True, "ignore_unknown_options": True}  # type: ignore[attr-defined]


def run_spider(spider: str, arguments: Iterable[str], settings: Iterable[str]) -> None:
    """Each of the `arguments` and `settings` is written as NAME=VALUE."""
    line = [spider, *(part for argument in arguments for part in ("-a", argument))]
    _run_scrapy([*line, *(part for setting in settings for part in ("-s", setting))])


def _run_scrapy(arguments: list[str]) -> None:
    """Run `scrapy crawl` with these arguments, and exit with its status if that is a failure."""
    from scrapy.cmdline import execute

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "topiccrawl.settings")
    # The user's own components are looked for in this folder. It comes last, so that they shadow nothing.
    sys.path.append(str(Path.cwd()))
    try:
        execute(["topiccrawl", "crawl", *arguments])
    except SystemExit as ending:
        if ending.code:
            sys.exit(ending.code)
