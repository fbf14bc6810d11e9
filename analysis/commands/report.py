"""`topiccrawl report`."""

from pathlib import Path
from typing import Annotated

import typer

from topiccrawl.console import say


def report(
    study: Annotated[
        str, typer.Argument(envvar="TOPICCRAWL_STUDY", help="An SQLite file or a mongodb:// URI.")
    ] = "study.sqlite",
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")] = Path("report.html"),
) -> None:
    """Write one HTML file for a co-author or reviewer: map, members, evidence, checks, history and methods."""
    from ..report import write_report

    out = write_report(study, out)
    say(f"Open {out} in a browser. It shows your notes and the coders' names, so read it before you send it.")
