"""`topiccrawl report`."""

from pathlib import Path
from typing import Annotated

import typer

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.paths import HTML_ENDINGS, user_path


def report(
    study: Annotated[
        str, typer.Argument(envvar="TOPICCRAWL_STUDY", help="An SQLite file or a mongodb:// URI.")
    ] = "study.sqlite",
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")] = Path("report.html"),
) -> None:
    """Write one HTML file for a co-author or reviewer: map, members, evidence, checks, history and methods."""
    from ..report import study_report

    out = user_path(out)
    # So a slip of the hand cannot replace the study or a sheet.
    if out.suffix.lower() not in HTML_ENDINGS or out.is_dir():
        raise UserError(f"--out takes the name of an HTML file, such as report.html, and not {out}")
    page = study_report(study)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, encoding="utf-8", errors="replace")
    say(f"Open {out} in a browser. It shows your notes and the coders' names, so read it before you send it.")
