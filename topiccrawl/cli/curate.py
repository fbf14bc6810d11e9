"""`topiccrawl include` and `exclude`: the user's word on a site or a page, above every rule."""

from typing import TYPE_CHECKING, Annotated

import typer

from topiccrawl.cli.options import CoderOption, StudyArgument, TopicOption
from topiccrawl.errors import UserError
from topiccrawl.shell import quoted

if TYPE_CHECKING:
    from topiccrawl.storage import StoredStudy
    from topiccrawl.storage.log import Done

Sites = Annotated[
    list[str],
    typer.Argument(metavar="SITE...", help="Site names or URLs, or a text, CSV or xlsx file of them."),
]
Note = Annotated[str, typer.Option(help="Your reason, which `why` shows.")]
Undo = Annotated[bool, typer.Option("--undo", help="Leave these sites to the rules again.")]
IsPage = Annotated[
    bool,
    typer.Option("--page", help="Correct a topic's verdict on these pages, which its crawl learns from."),
]


def include(
    study: StudyArgument,
    sites: Sites,
    note: Note = "",
    undo: Undo = False,
    page: IsPage = False,
    topic: TopicOption = None,
    coder: CoderOption = None,
) -> None:
    """Keep sites, whatever the rules say. The next expand grows from them too."""
    _curate(study, sites, True, note, undo, page, topic, coder)


def exclude(
    study: StudyArgument,
    sites: Sites,
    note: Note = "",
    undo: Undo = False,
    page: IsPage = False,
    topic: TopicOption = None,
    coder: CoderOption = None,
) -> None:
    """Reject sites, whatever the rules say. Nothing is deleted."""
    _curate(study, sites, False, note, undo, page, topic, coder)


def _curate(
    location: str,
    sources: list[str],
    keep: bool,
    note: str,
    undo: bool,
    page: bool,
    topic: str | None,
    coder: str | None,
) -> None:
    from topiccrawl.storage import open_stored
    from topiccrawl.study.deciding import decide_pages, decide_sites

    if topic and not page:
        raise UserError("--topic goes with --page: a decision about a site holds for the whole study")
    with open_stored(location, coder=coder) as study:
        decide, view = (decide_pages, study.topic(topic)) if page else (decide_sites, study)
        say_done(study, decide(view, sources, keep, note, undo))


def say_done(study: "StoredStudy", done: "Done") -> None:
    from topiccrawl.study.deciding import follow_up

    follow_up(study, done, f"topiccrawl expand --study {quoted(study.name)}")
