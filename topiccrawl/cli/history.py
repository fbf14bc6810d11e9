"""`topiccrawl history` and `undo`: the log of decisions, and taking any of them back."""

import sys
from itertools import islice
from typing import Annotated, Literal

import typer

from topiccrawl.cli.options import CoderOption, NoteOption, StudyArgument
from topiccrawl.console import printable, say
from topiccrawl.shell import quoted

_SHOWN = 50


def history(
    study: StudyArgument,
    last: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help=f"Show the latest N entries: by default {_SHOWN}, or in a table all."
        ),
    ] = None,
    output: Annotated[
        Literal["text", "csv", "jsonl"], typer.Option("--format", help="Lines, or a table.")
    ] = "text",
) -> None:
    """List your decisions: who did what, when and why. Each has a number for `undo`."""
    from topiccrawl.reports import history as log
    from topiccrawl.storage import open_stored

    with open_stored(study) as opened:
        entries = list(islice(log.history(opened), last or (_SHOWN if output == "text" else None)))[::-1]
        if output != "text":
            from topiccrawl.reports.exports import write_table

            write_table(sys.stdout, log.history_table(entries), as_json_lines=output == "jsonl")
            return
        if earlier := len(opened.log) - len(entries):
            say(f"{earlier:,} earlier entries are left out. --last {len(opened.log)} shows all.")
        for entry, undone_by in entries:
            remarks = [f" (entry {entry.undoes})"] * bool(entry.undoes)
            remarks += [f", by {entry.coder}"] * bool(entry.coder) + [f' "{entry.note}"'] * bool(entry.note)
            remarks += [f" [undone by {undone_by}]"] * bool(undone_by)
            time = entry.time[:16].replace("T", " ")
            print(
                " ".join(
                    printable(f"{entry.number:>5}  {time:16}  {entry.what}{''.join(remarks)}").splitlines()
                )
            )
        say(
            f"Times are in UTC. To take one back: topiccrawl undo {quoted(opened.name)} ENTRY"
            if entries
            else "No decision has been made yet."
        )


def undo(
    study: StudyArgument,
    entry: Annotated[
        int | None,
        typer.Argument(help="Its number in `history`; by default your latest decision.", show_default=False),
    ] = None,
    note: NoteOption = "",
    coder: CoderOption = None,
) -> None:
    """Take a decision back. Undoing an undo makes the decision again."""
    from topiccrawl.cli.curate import say_done
    from topiccrawl.reports import history as log
    from topiccrawl.storage import open_stored

    with open_stored(study, coder=coder) as opened:
        done = log.undo(opened, entry, note)
        say_done(opened, done)
