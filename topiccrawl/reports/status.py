"""What a study holds, and how its runs ended."""

from topiccrawl.expansion.report import verdict_lines
from topiccrawl.sites.corpus import corpus_lines
from topiccrawl.sites.registry import seeds_have_changed
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.workers import running_lines
from topiccrawl.text.wording import tally

_LONGEST_VALUE = 200


def status_lines(study: StoredStudy, runs_shown: int) -> list[str]:
    skips = study.count_visits("skip")
    lines = [f"Study: {study.name} (format {study.format})", f"Pages: {skips.pop('', 0):,} stored."]
    lines += corpus_lines(study)
    if skips:
        lines.append(f"Skipped URLs: {tally(skips)}.")
    lines += verdict_lines(study)
    lines += (topic_line(study, name) for name in study.topics())
    for run in study.runs()[-runs_shown:] if runs_shown else ():
        given = (f"{name}={_brief(value)}" for name, value in run["arguments"].items() if value is not None)
        lines.append(f"Run of {run['started']}, {run['outcome']}: {run['spider']} {' '.join(given)}")
    for name, record in study.crawls().items():
        if record.failure:
            lines.append(f"The last run of {name} failed: {record.failure}")
        if seeds_have_changed(study.of(name)):
            lines.append(f"The seeds of {name} have changed since its last run.")
    if running := running_lines(study):
        return lines + running
    if study.is_unfinished():
        lines.append("A crawl was stopped, or has only just begun. If it was stopped, run its command again.")
    return lines


def topic_line(study: StoredStudy, name: str) -> str:
    pages = study.topic(name).count_visits("skip").get("", 0)
    return f"Topic {name}: {pages:,} pages fetched, beside those of other crawls that it has judged."


def _brief(value: object) -> str:
    """An argument in one short line: a job on scrapyd has a whole file of seeds in one."""
    text = ",".join(str(value).splitlines())
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
