"""`topiccrawl copy`: a study from SQLite to MongoDB, or back."""

from typing import Annotated

import typer

from topiccrawl.console import say, without_passwords
from topiccrawl.shell import quoted


def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="An SQLite file or a mongodb:// URI.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="A file or database that does not exist yet.")],
    text: Annotated[
        bool, typer.Option(help="--no-text leaves out page text, anchors and profiles, to publish it.")
    ] = True,
) -> None:
    """Copy a study between SQLite and MongoDB, or take a copy of one that is being crawled."""
    from topiccrawl.storage import open_stored
    from topiccrawl.study.copying import copy_and_tell

    with open_stored(source) as study:
        copy_and_tell(study, target, text)
    say(f"Next:\n  topiccrawl status {quoted(without_passwords(target))}")
