"""`topiccrawl status`: what a study holds, and how its runs ended."""

from topiccrawl.cli.options import StudyArgument
from topiccrawl.console import printable

_RUNS_SHOWN = 5


def status(study: StudyArgument) -> None:
    """Show what a study holds, how its last runs ended, and a running crawl's workers, rate and queue."""
    from topiccrawl.reports.status import status_lines
    from topiccrawl.storage import open_stored

    with open_stored(study) as opened:
        print(printable("\n".join(status_lines(opened, _RUNS_SHOWN))))
