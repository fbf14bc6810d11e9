"""`topiccrawl tag`, `name` and `merge`: the user's own fields, names of communities, and sites that are one."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from topiccrawl.cli.curate import say_done
from topiccrawl.cli.options import CoderOption, NoteOption, StudyArgument
from topiccrawl.console import say
from topiccrawl.errors import UserError

if TYPE_CHECKING:
    from topiccrawl.storage import StoredStudy


def tag(
    study: StudyArgument,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="SITE... FIELD=VALUE...",
            help="Sites and their tags; FIELD= takes one off. Or a sheet with a column for each field.",
        ),
    ],
    note: NoteOption = "",
    coder: CoderOption = None,
) -> None:
    """Tag sites in fields of your own. Tags reach every export, and can colour a map."""
    from topiccrawl.files.paths import existing_path
    from topiccrawl.sites.tags import split_assignments
    from topiccrawl.storage import open_stored
    from topiccrawl.study.deciding import tag_sites

    sources, values = split_assignments(words)
    if not sources or not (values or all(map(existing_path, sources))):
        raise UserError(
            "give sites and then FIELD=VALUE, as in `lab.org sector=charity`, or a sheet that exists"
        )
    with open_stored(study, coder=coder) as opened:
        for done in tag_sites(opened, sources, values, note):
            say_done(opened, done)


def name(
    study: StudyArgument,
    site: Annotated[str, typer.Argument(help="Any member of the community.")],
    name: Annotated[str, typer.Argument(help="Your name for it. An empty one takes yours off.")],
    coder: CoderOption = None,
) -> None:
    """Name a community. The study keeps the name, for every later map and report."""
    from topiccrawl.storage import open_stored
    from topiccrawl.study.deciding import name_community_of

    with open_stored(study, coder=coder) as opened:
        say_done(opened, name_community_of(opened, site, name))


def merge(
    study: StudyArgument,
    sites: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SITE SITE...",
            help="The site that keeps its name, and then the others. Or a sheet with the columns site and into.",
        ),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Make these sites their own again.")] = False,
    propose: Annotated[
        bool, typer.Option("--propose", help="Write a sheet of the sites that may be one, and merge nothing.")
    ] = False,
    note: NoteOption = "",
    coder: CoderOption = None,
) -> None:
    """Make several sites one. It has the name and verdict of the first, and the pages and links of all."""
    from topiccrawl.storage import open_stored
    from topiccrawl.study.deciding import merge_sites

    if propose == bool(sites):
        raise UserError("name the sites to merge, or else ask for --propose")
    with open_stored(study, coder=coder) as opened:
        if sites:
            say_done(opened, merge_sites(opened, sites, note, undo))
        else:
            _propose(opened)


def _propose(study: "StoredStudy") -> None:
    from topiccrawl.files.csv_output import write_csv
    from topiccrawl.sites.holdings import Proposal, proposed_merges

    write_csv(
        sys.stdout,
        Proposal._fields,
        found := proposed_merges(study, {one.site: one for one in study.sites()}),
    )
    say(
        "Delete the rows that are wrong, and give the sheet to `merge`."
        if found
        else "No two sites look like one."
    )
