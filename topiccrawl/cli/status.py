"""`topiccrawl status`: what a study holds, and how its runs ended."""

from topiccrawl.cli.options import StudyArgument
from topiccrawl.console import printable
from topiccrawl.wording import tally

_RUNS_SHOWN = 5


def status(study: StudyArgument) -> None:
    """Show what a study holds, and how its last runs ended."""
    from topiccrawl.expansion.report import verdict_lines
    from topiccrawl.study import open_study
    from topiccrawl.study.runs import runs_of

    with open_study(study) as opened:
        skips = opened.count_visits("skip")
        lines = [
            f"Study: {opened.name} (format {opened.documents('meta').get('format')})",
            f"Pages: {skips.pop('', 0):,} stored.",
        ]
        if skips:
            lines.append(f"Skipped URLs: {tally(skips)}.")
        lines += verdict_lines(opened)
        for run in runs_of(opened)[-_RUNS_SHOWN:]:
            arguments = " ".join(
                f"{name}={value}" for name, value in run["arguments"].items() if value is not None
            )
            lines.append(f"Run of {run['started']}, {run['outcome']}: {run['spider']} {arguments}")
        if opened.is_unfinished():
            lines.append("A crawl is running or was stopped. If it was, run its command again to go on.")
    print(printable("\n".join(lines)))
