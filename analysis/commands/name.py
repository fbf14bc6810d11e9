"""`topiccrawl name`."""

from typing import Annotated

import typer

from topiccrawl.console import say
from topiccrawl.errors import UserError


def name_command(
    study: Annotated[str, typer.Argument(help="An SQLite file or a mongodb:// URI.")],
    site: Annotated[str, typer.Argument(help="Any member of the community.")],
    name: Annotated[str, typer.Argument(help="Your name for it. An empty one takes yours off.")],
    coder: Annotated[
        str | None,
        typer.Option(metavar="NAME", envvar="TOPICCRAWL_CODER", help="Who decides, for the history."),
    ] = None,
) -> None:
    """Name a community. The study keeps the name, for every later map and report."""
    from topiccrawl.sites.naming import named_sites
    from topiccrawl.study import open_study

    from ..communities.detection import find_communities
    from ..communities.names import name_community
    from ..graphs.studies import study_network

    with open_study(study, coder=coder) as opened:
        member = named_sites(opened, [site])[site].site
        community = find_communities(study_network(opened)).community
        if member not in community:
            raise UserError(f"{member} is in no community: it is no member, or has no link with another")
        for line in name_community(opened, community, member, " ".join(name.split())).lines:
            say(line)
