"""`topiccrawl map`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from topiccrawl.console import say
from topiccrawl.errors import UserError

from ..options import Layout, MapOptions, Method, Network

if TYPE_CHECKING:
    from ..maps.network_map import NetworkMap

_COMMUNITIES_LISTED = 8


def map_command(
    source: Annotated[
        str,
        typer.Argument(
            envvar="TOPICCRAWL_STUDY",
            help="A study, an edge table (source, target, weight), GEXF or GraphML.",
        ),
    ] = "study.sqlite",
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write.")] = Path("map"),
    network: Annotated[
        Network, typer.Option(help="Direct links, shared ones, or scholars' moves.")
    ] = "direct",
    layer: Annotated[int | None, typer.Option(min=0, help="Map up to this layer; 0 is the seeds.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="Map the sites of this topic.")] = None,
    select: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=VALUE", help="Map only the sites with this class, topic, kind or tag, or core=yes."
        ),
    ] = None,
    method: Annotated[Method, typer.Option(help="How to find communities.")] = MapOptions.method,
    resolution: Annotated[
        float, typer.Option(help="Higher gives smaller communities.")
    ] = MapOptions.resolution,
    runs: Annotated[int, typer.Option(help="Runs to take the best of.")] = MapOptions.runs,
    seed: Annotated[int, typer.Option(help="Seed of the runs and the layout.")] = MapOptions.seed,
    layout: Annotated[
        Layout, typer.Option(help="LinLog with room for each community, or plain.")
    ] = MapOptions.layout,
    max_drawn: Annotated[int, typer.Option(help="How many nodes the pictures show.")] = MapOptions.max_drawn,
    labels: Annotated[Path | None, typer.Option(help="A table of labels, to measure consistency.")] = None,
    judgements: Annotated[
        Path | None, typer.Option(help="A filled-in relevance sheet.", show_default="relevance.csv in --out")
    ] = None,
    names: Annotated[Path | None, typer.Option(help="Your own names: a table of community, name.")] = None,
    color: Annotated[
        str,
        typer.Option(metavar="FIELD", help="Colour by a tag, kind, class, topic or any column of nodes.csv."),
    ] = MapOptions.color,
    search: Annotated[
        str | None, typer.Option(metavar="QUERY", help="Colour the sites by their hits for this query.")
    ] = None,
    title: Annotated[str, typer.Option(help="A title for the pictures.")] = "",
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="png,pdf", help="Also write png or pdf.")
    ] = None,
    kept: Annotated[
        bool,
        typer.Option(
            "--kept", help="Make the workbench's figure again: its colours, title, filter and layout."
        ),
    ] = False,
) -> None:
    """Find a network's communities, and write its map, figure and tables."""
    from .. import map_source, read_judgements, read_labels, write_map
    from ..communities.names import read_names
    from ..maps.folder import REPLACED, SHEET, check_formats
    from ..output import check_folder

    check_folder(out, REPLACED, [source, labels, names])
    picture_formats = check_formats(formats or ())
    own_names = read_names(names) if names else {}
    sheet = judgements or out / SHEET
    answers = read_judgements(sheet) if judgements or sheet.exists() else None
    options = MapOptions(
        method=method,
        resolution=resolution,
        runs=runs,
        seed=seed,
        layout=layout,
        max_drawn=max_drawn,
        title=title,
        color=color,
    )
    if kept and (
        options != MapOptions() or network != "direct" or layer is not None or select or search or labels
    ):
        raise UserError("--kept makes the figure as the study keeps it, so no other option can shape it.")
    network_map = (
        _kept_figure(source, topic)
        if kept
        else map_source(
            source,
            options,
            network=network,
            layer=layer,
            topic=topic,
            select=_selection(select or []),
            search=search,
            labels=read_labels(labels) if labels else None,
            progress=say,
        )
    )
    if names:
        _apply_names(network_map, names, own_names, out)
    if answers is not None and (judgements or len(answers)):
        network_map.judge(answers)
    say("Writing")
    page = write_map(network_map, out, picture_formats)
    _report(network_map)
    say(f"Open {page} in a browser. The figure is map.svg, and the rankings are in nodes.csv.")


def _kept_figure(source: str, topic: str | None) -> "NetworkMap":
    from topiccrawl.storage import open_stored

    from ..maps.redrawing import Redrawer

    with open_stored(source) as study:
        return Redrawer(writes=False).figure_of(study.topic(topic) if topic else study.shown)


def _selection(pairs: list[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for field, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise UserError(f"--select takes the form FIELD=VALUE, such as class=sport, and not {field!r}.")
        wanted.setdefault(field.strip(), []).append(value.strip())
    return wanted


def _apply_names(network_map: "NetworkMap", path: Path, names: dict[int, str], out: Path) -> None:
    """The numbers in the user's table are those of the map that the user has seen: the one in `out`."""
    from ..communities.names import named_members
    from ..communities.quality import follow
    from ..maps.folder import written_members

    seen, community = written_members(out), network_map.nodes.community
    heirs = follow(named_members(path, seen if follow(seen, community) else network_map.members()), community)
    network_map.rename({heirs[number]: name for number, name in names.items() if number in heirs})
    for number, name in names.items():
        if number not in heirs:
            say(f"The name {name!r} is not used: its sites have left the map, or joined a named community.")


def _report(network_map: "NetworkMap") -> None:
    from ..maps.picture import caption

    summary = network_map.summary
    say(f"\n{caption(network_map)}")
    for number, row in network_map.communities.head(_COMMUNITIES_LISTED).iterrows():
        say(f"  {number:>2}  {' '.join(row['name'].split())[:100]} ({row['size']:,})")
    if "search" in summary:
        say(summary["search"]["found"])
    for kind, figures in summary.get("consistency", {}).items():
        if figures["labelled"]:
            say(
                f"Consistency by {kind}: {figures['mean']:.3f} over communities, "
                f"{figures['weighted']:.3f} over the {figures['labelled']:,} labelled members."
            )
    for name in ("topic_relevance", "community_relevance"):
        if summary.get(name) is not None:
            say(f"{name.replace('_', ' ').capitalize()}: {summary[name]:.3f}.")
    if summary["estimated"]:
        say(f"Estimated, because the network is large: {', '.join(summary['estimated'])}.")
