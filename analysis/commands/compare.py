"""`topiccrawl compare`."""

from pathlib import Path
from typing import Annotated

import typer

from topiccrawl.console import printable, say, show_status

from ..options import MapOptions, Method


def compare(
    old: Annotated[str, typer.Argument(help="The earlier study.")],
    new: Annotated[str, typer.Argument(help="The later study, such as `refresh` makes.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write.")] = Path("compare"),
    method: Annotated[Method, typer.Option(help="How to find communities.")] = MapOptions.method,
    resolution: Annotated[
        float, typer.Option(help="Higher gives smaller communities.")
    ] = MapOptions.resolution,
    seed: Annotated[int, typer.Option(help="Seed of the communities and the layout.")] = MapOptions.seed,
    search: Annotated[
        list[str] | None,
        typer.Option(metavar="QUERY", help="Count this query's hits in both studies. Repeat it for several."),
    ] = None,
) -> None:
    """Tell what changed between two studies: their sites, links, communities and words."""
    from ..changes.comparison import FILES, PAGE, compare_studies
    from ..output import check_folder

    check_folder(out, FILES, main_file=PAGE)
    comparison = compare_studies(
        old,
        new,
        MapOptions(method=method, resolution=resolution, seed=seed),
        show_status,
        queries=search or (),
    )
    page = comparison.write(out)
    show_status("")
    print(printable(repr(comparison)))
    say(f"Open {page} in a browser. The reason for each site's change is in sites.csv.")
