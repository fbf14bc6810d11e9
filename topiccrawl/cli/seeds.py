"""`topiccrawl seeds`: see and change the seeds of a study's crawl."""

from typing import Annotated

import typer

from topiccrawl.cli.options import CoderOption, NoteOption, StudyArgument, TopicOption
from topiccrawl.console import printable, say
from topiccrawl.shell import quoted


def seeds(
    study: StudyArgument,
    add: Annotated[
        list[str] | None, typer.Option(metavar="SITE", help="Add a seed, or those in a file.")
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="SITE", help="Take a seed out, or those in a file.")
    ] = None,
    topic: TopicOption = None,
    note: NoteOption = "",
    coder: CoderOption = None,
) -> None:
    """List the seeds, or add and remove some. The next crawl gives the study of the new list."""
    from topiccrawl.sites import registry
    from topiccrawl.storage import open_stored
    from topiccrawl.storage.crawls import MEMBERS, TOPIC
    from topiccrawl.study.deciding import change_seeds

    with open_stored(study, coder=coder) as opened:
        view = opened.topic(topic) if topic else opened.shown
        change_seeds(view, add or (), remove or (), note)
        for seed in registry.stored_seeds(view):
            print(printable(seed.as_typed()))
        if registry.seeds_have_changed(view):
            name = ["-a", f"name={view.crawl.removeprefix(TOPIC)}"] if view.crawl.startswith(TOPIC) else []
            again = (
                ["expand", "--study", opened.name]
                if view.crawl == MEMBERS
                else ["crawl", opened.crawls()[view.crawl].spider, "-a", f"study={opened.name}", *name]
            )
            say(f"The sites follow with the next crawl: {quoted('topiccrawl', *again)}")
