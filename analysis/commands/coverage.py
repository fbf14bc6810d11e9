"""`topiccrawl coverage`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from topiccrawl.console import printable, say
from topiccrawl.files.paths import user_path
from topiccrawl.shell import quoted

_DEFAULT_FOLDER = Path("coverage-report")


def coverage(
    samples: Annotated[list[str], typer.Argument(help="Studies of the coverage spider, or URL lists.")],
    collection: Annotated[
        list[str],
        typer.Option(help="A study, a URL list, a CDX index, a WARC file or a folder of them; repeatable."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(help=f"The folder for the plot, tables and seed files. Default: {_DEFAULT_FOLDER}."),
    ] = None,
    top: Annotated[
        float, typer.Option(help="The percentage of pages and sites that count as important.")
    ] = 5,
    ranking: Annotated[
        Literal["pagerank", "indegree"], typer.Option(help="How importance is measured.")
    ] = "pagerank",
    missing: Annotated[int, typer.Option(min=1, help="The most lines in each seed file.")] = 1000,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures as JSON, and write files only with --out.")
    ] = False,
) -> None:
    """Estimate how much of a sampled web a collection holds, and list what it lacks."""
    from ..coverage.measuring import measure_coverage

    folder = user_path(out) if out else None if as_json else _DEFAULT_FOLDER
    if folder:
        from ..coverage.folder import check_report_folder, write_coverage

        check_report_folder(folder, [*samples, *collection])
    report = measure_coverage(samples, collection, top=top, ranking=ranking, progress=say)
    print(json.dumps(report.summary(), indent=2) if as_json else printable(str(report)), flush=True)
    if folder:
        write_coverage(report, folder, missing)
        say(f"\nThe page coverage.html, the plot, the tables and the seed files are in {folder}.")
        if len(report.sites.missing):
            seeds = quoted(f"seeds={folder / 'missing-sites.txt'}")
            say(f"To crawl the missing sites: topiccrawl crawl forward -a {seeds} -a study=NEW.sqlite")
