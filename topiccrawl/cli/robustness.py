"""`topiccrawl robustness`: how far the members depend on the seeds and the threshold."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from topiccrawl.cli.crawl import run_spider
from topiccrawl.cli.options import SettingsOption
from topiccrawl.console import printable, say
from topiccrawl.errors import UserError
from topiccrawl.expansion.robustness import MOST_SEEDS
from topiccrawl.shell import quoted

if TYPE_CHECKING:
    from topiccrawl.expansion.robustness.result import Robustness

_LINE_WIDTH = 100


def robustness(
    study: Annotated[
        str,
        typer.Argument(
            metavar="STUDY", envvar="TOPICCRAWL_STUDY", help="An SQLite file or a mongodb:// URI."
        ),
    ],
    fetch: Annotated[
        bool, typer.Option("--fetch", help="First fetch the pages that the reruns lack.")
    ] = False,
    sample: Annotated[int, typer.Option(min=1, help="The most seeds to leave out in turn.")] = MOST_SEEDS,
    random_seed: Annotated[int, typer.Option(min=0, help="Decides which seeds these are.")] = 0,
    settings: SettingsOption = None,
) -> None:
    """Judge the sites again without each seed, and at other thresholds, to find the stable core."""
    from topiccrawl.analysis.measures.robustness import measure_robustness
    from topiccrawl.storage import open_stored
    from topiccrawl.storage.crawls import RERUNS

    if settings and not fetch:
        raise UserError("settings say how pages are fetched, so they need --fetch")
    if fetch:
        open_stored(study).close()  # A spider would take a mistyped name for a new study.
        run_spider(
            RERUNS, [f"study={study}", f"sample={sample}", f"random_seed={random_seed}"], settings or ()
        )
    with open_stored(study) as opened:
        result = measure_robustness(opened, sample, random_seed, say)
        again = ["topiccrawl", "robustness", opened.name]
        again += ["--sample", str(sample)] * (sample != MOST_SEEDS)
        again += ["--random-seed", str(random_seed)] * bool(random_seed)
    paragraph = textwrap.wrap(result.describe(), _LINE_WIDTH, break_on_hyphens=False)
    print(printable("\n".join([*_table(result), "", *paragraph])))
    if result.control.left or result.control.joined:
        say("If you have made decisions since the last crawl, crawl again, so that the members follow them.")
    if any(one.lacking_answers for one in result.reruns):
        say("No provider is asked for a rerun, so one that lacks backlinks stays uncounted.")
    say("Next:")
    if result.lacks_pages:
        say(f"  {quoted(*again, '--fetch')}   (fetches the lacking pages, and changes no member)")
    if result.core:
        say(f"  {quoted('topiccrawl', 'map', opened.name, '--select', 'core=yes', '--out', 'core')}")
    say(f"  {quoted('topiccrawl', 'export', opened.name, 'sites')}")


def _table(result: "Robustness") -> Iterator[str]:
    width = max(len(one.variant.label) for one in result.reruns)
    yield f"{'Rerun':{width}}  Members   Left  Joined  Overlap  Communities"
    for one in result.reruns:
        agreement = "" if one.agreement is None else f"{one.agreement:.2f}"
        note = f"  not counted: it lacks {one.gaps}" if one.gaps else ""
        yield (
            f"{one.variant.label:{width}}  {one.members:7,}  {len(one.left):5,}  {len(one.joined):6,}  "
            f"{one.overlap:7.2f}  {agreement:>11}{note}"
        ).rstrip()
