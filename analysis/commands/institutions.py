"""`topiccrawl institutions`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.text.wording import counted

from ..options import MapOptions, Method


def institutions(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Files, folders or archives from Web of Science, Scopus, OpenAlex, Lens, CNKI, Wanfang or CSSCI, "
            "or in RIS or BibTeX."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    table: Annotated[
        Path | None, typer.Option("--institutions", help="Keep to this table of names, labels and sites.")
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(
            help="A column of that table to measure consistency by; repeatable. Default: all categories."
        ),
    ] = None,
    study: Annotated[
        str | None, typer.Option(help="A crawl of the listed sites, which adds their link network.")
    ] = None,
    aliases: Annotated[
        Path | None, typer.Option(help="Names to merge: a table with the columns 'label' and 'replace by'.")
    ] = None,
    ror: Annotated[
        Path | None, typer.Option(help="ROR's data dump, which gives names their ids, countries and sites.")
    ] = None,
    counting: Annotated[
        Literal["full", "fractional"],
        typer.Option(help="Fractional shares a paper out among its institutions."),
    ] = "full",
    min_papers: Annotated[int, typer.Option(min=0, help="Leave out institutions with fewer papers.")] = 0,
    method: Annotated[Method, typer.Option(help="How communities are found.")] = MapOptions.method,
    resolution: Annotated[
        float, typer.Option(help="Higher gives more, smaller communities.")
    ] = MapOptions.resolution,
    runs: Annotated[int, typer.Option(min=1, help="Runs to take the best of.")] = MapOptions.runs,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same maps.")] = MapOptions.seed,
) -> None:
    """Map the co-author and citation networks of institutions, and compare them with their sites' links."""
    from ..institutions.comparison import compare_networks
    from ..institutions.folder import check_comparison_folder, write_comparison
    from ..institutions.networks import build_networks

    check_comparison_folder(out, [*files, table, aliases, ror])
    networks = build_networks(
        files,
        institutions=table,
        labels=label or (),
        aliases=aliases,
        ror=ror,
        study=study,
        counting=counting,
        min_papers=min_papers,
        skip=out,
        progress=say,
    )
    comparison = compare_networks(
        networks, MapOptions(method=method, resolution=resolution, runs=runs, seed=seed), say
    )
    _tell(write_comparison(comparison, out, say), out)


def _tell(summary: dict, out: Path) -> None:
    from ..institutions.comparison import TITLES

    counts = "Records: {records:,} (duplicates removed: {duplicates:,}). Citations: {citations:,}."
    say("\n" + counts.format_map(summary))
    if "list" in summary:
        say("{matched:,} of the {listed:,} listed institutions are in the records.".format(**summary["list"]))
    if "with_ror_id" in summary:
        say(f"{counted(summary['with_ror_id'], 'institution')} found in ROR: see {out / 'ror_sites.csv'}.")
    for name, figures in summary["networks"].items():
        nouns = {"nodes": "institution", "edges": "link", "communities": "community"}
        say(f"{TITLES[name]}: {', '.join(counted(figures[key], noun) for key, noun in nouns.items())}.")
    for sentence in summary["conclusions"]:
        say(sentence)
    for warning in summary["warnings"]:
        say(f"Warning: {warning}")
    missing = [
        f"There is no {TITLES[name].lower()}: {cause}." for name, cause in summary["empty_networks"].items()
    ]
    if not summary["networks"]:
        raise UserError(" ".join(missing))
    for sentence in missing:
        say(f"Warning: {sentence}")
    if summary["possible_aliases"]:
        say(
            f"{summary['possible_aliases']:,} possible aliases were not merged. Write yes under 'accept' in "
            f"{out / 'possible_aliases.csv'}, and give that file to --aliases."
        )
    say(f"Open {out / 'comparison.html'}")
