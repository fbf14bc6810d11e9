"""`topiccrawl why`: the rule and the evidence behind a site's or a URL's fate, or behind a link."""

from typing import Annotated

import typer

from topiccrawl.cli.options import StudyArgument, TopicOption
from topiccrawl.console import printable


def why(
    study: StudyArgument,
    subject: Annotated[str, typer.Argument(metavar="SITE_OR_URL", help="A site's name, or a page's URL.")],
    other: Annotated[
        str | None,
        typer.Argument(
            metavar="[SITE]", help="A second site, for the sentences behind the links between the two."
        ),
    ] = None,
    topic: TopicOption = None,
) -> None:
    """Explain why a site was kept or rejected, what became of a URL, or why two sites are linked."""
    from topiccrawl.reports.explain import explain, explain_links
    from topiccrawl.storage import open_stored

    with open_stored(study) as opened:
        view = opened.topic(topic) if topic else opened
        print(printable("\n".join(explain_links(view, subject, other) if other else explain(view, subject))))
