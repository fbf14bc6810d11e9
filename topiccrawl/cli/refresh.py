"""`topiccrawl refresh`: a study's crawls again, into a new study."""

from typing import Annotated

import typer

from topiccrawl.cli.crawl import run_spider
from topiccrawl.cli.options import SettingsOption
from topiccrawl.console import say, without_passwords
from topiccrawl.errors import UserError
from topiccrawl.shell import quoted


def refresh(
    old: Annotated[str, typer.Argument(help="The study to repeat. It is only read.")],
    study: Annotated[
        str, typer.Option(help="The new study. The same command resumes it.", show_default=False)
    ],
    settings: SettingsOption = None,
) -> None:
    """Crawl a study's seeds again, with its arguments and decisions, into a new study to compare it with."""
    from topiccrawl.reports.repeating import questions_of, start_refresh
    from topiccrawl.storage import open_stored
    from topiccrawl.storage.crawls import TOPIC

    with open_stored(old) as earlier:
        if not (questions := questions_of(earlier)):
            raise UserError(f"{earlier.name} holds no crawl to repeat")
        with open_stored(study, create=True) as later:
            start_refresh(earlier, later)
    given = {setting.partition("=")[0] for setting in settings or ()}
    if left_out := {
        quoted("-s", f"{k}={v}") for one in questions for k, v in one.settings.items() if k not in given
    }:
        say(
            f"Settings are not repeated. {without_passwords(old)} was crawled with {' '.join(sorted(left_out))}."
        )
    for question in questions:
        # Named outright, a provider that cannot be asked stops the refresh, and does not just thin it out.
        arguments = [
            f"{name}={value}" for name in ("provider", "colink") if (value := question.given.get(name))
        ]
        if question.crawl.startswith(TOPIC):
            arguments.append(f"name={question.crawl.removeprefix(TOPIC)}")
        run_spider(
            question.spider, [f"study={study}", *arguments], [f"EARLIER_STUDY={old}", *(settings or ())]
        )
    names = map(without_passwords, _earlier_first(old, study))
    say(f"To see what changed:\n  topiccrawl compare {quoted(*names)} --out compare")


def _earlier_first(old: str, new: str) -> tuple[str, str]:
    """A refresh from an archive may show an earlier time than the study that it repeats."""
    from topiccrawl.analysis.changes.sides import read_sides
    from topiccrawl.storage import open_stored

    with open_stored(old) as first, open_stored(new) as second:
        old_date, new_date = (side.date for side in read_sides(first, second))
    return (new, old) if "" < new_date < old_date else (old, new)
