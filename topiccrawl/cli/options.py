"""Arguments that several commands share."""

from typing import Annotated

import typer

StudyArgument = Annotated[str, typer.Argument(metavar="STUDY", help="An SQLite file or a mongodb:// URI.")]
TopicOption = Annotated[
    str | None, typer.Option("--topic", metavar="NAME", help="Use this topic of the study.")
]
CoderOption = Annotated[
    str | None,
    typer.Option("--coder", metavar="NAME", envvar="TOPICCRAWL_CODER", help="Who decides, for the history."),
]
NoteOption = Annotated[str, typer.Option("--note", help="Your reason, which the history keeps.")]


def _as_pairs(values: list[str] | None) -> list[str] | None:
    if not all("=" in value for value in values or ()):
        raise typer.BadParameter("it takes the form NAME=VALUE")
    return values


SpiderArguments = Annotated[
    list[str] | None,
    typer.Option(
        "-a", metavar="NAME=VALUE", callback=_as_pairs, help="A spider argument, such as pages_per_site=50."
    ),
]
SettingsOption = Annotated[
    list[str] | None,
    typer.Option("-s", "--set", metavar="NAME=VALUE", callback=_as_pairs, help="A Scrapy setting."),
]
