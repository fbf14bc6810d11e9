"""`topiccrawl status`: what a study holds, and how its runs ended."""

from topiccrawl.cli.options import StudyArgument
from topiccrawl.console import printable
from topiccrawl.text.wording import tally

_RUNS_SHOWN = 5
_LONGEST_VALUE = 200


def status(study: StudyArgument) -> None:
    """Show what a study holds, how its last runs ended, and a running crawl's workers, rate and queue."""
    from topiccrawl.expansion.report import verdict_lines
    from topiccrawl.sites.corpus import corpus_lines
    from topiccrawl.sites.registry import seeds_have_changed
    from topiccrawl.study import open_study
    from topiccrawl.study.workers import running_lines

    with open_study(study) as opened:
        skips = opened.count_visits("skip")
        lines = [
            f"Study: {opened.name} (format {opened.format})",
            f"Pages: {skips.pop('', 0):,} stored.",
        ]
        lines += corpus_lines(opened)
        if skips:
            lines.append(f"Skipped URLs: {tally(skips)}.")
        lines += verdict_lines(opened)
        for name in opened.topics():
            lines.append(f"Topic {name}: {opened.topic(name).count_visits('skip').get('', 0):,} pages.")
        for run in opened.runs()[-_RUNS_SHOWN:]:
            arguments = " ".join(
                f"{name}={_brief(value)}" for name, value in run["arguments"].items() if value is not None
            )
            lines.append(f"Run of {run['started']}, {run['outcome']}: {run['spider']} {arguments}")
        for name, record in opened.crawls().items():
            lines += [f"The last run of {name} failed: {record.failure}"] if record.failure else []
            lines += [f"The seeds of {name} have changed since its last run."] * seeds_have_changed(
                opened.of(name)
            )
        if running := running_lines(opened):
            lines += running
        elif opened.is_unfinished():
            lines.append(
                "A crawl was stopped, or has only just begun. If it was stopped, run its command again."
            )
    print(printable("\n".join(lines)))


def _brief(value: object) -> str:
    """An argument in one short line: a job on scrapyd has a whole file of seeds in one."""
    text = ",".join(str(value).splitlines())
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
