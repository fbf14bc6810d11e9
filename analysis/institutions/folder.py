"""The files that `topiccrawl institutions` writes."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from topiccrawl.files.csv_output import write_csv
from topiccrawl.files.paths import user_path
from topiccrawl.files.text import FilePath

from ..maps.folder import REPLACED, write_map
from ..options import Progress
from ..output import check_folder, write_table
from ..templates import render
from .comparison import SHUFFLES, TITLES, Comparison
from .networks import InstitutionNetworks
from .report import GAPS
from .suggestions import Suggestion, suggest_aliases, write_suggestions

_REPLACED_FILES = """
    comparison.html summary.json matches.csv spellings.csv incomplete_records.csv consistency.csv unknown.csv
    ror_sites.csv
""".split()


def check_comparison_folder(folder: Path, inputs: Sequence[FilePath | None]) -> None:
    """Refuse, before any work, a folder that is a file or in which an output would replace an input."""
    check_folder(folder, _REPLACED_FILES, inputs)
    for name in TITLES:
        check_folder(folder / name, REPLACED, inputs)


def write_comparison(comparison: Comparison, folder: FilePath, progress: Progress = lambda _: None) -> dict:
    """Write a folder for each map, the comparison page and the sheets for review. Returns the summary."""
    folder = user_path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    earlier = _earlier_networks(folder)
    summary = comparison.summary() | {"possible_aliases": _write_sheets(comparison.networks, folder)}
    for name in TITLES:
        if name in comparison.maps:
            progress(f"Writing {folder / name}")
            write_map(comparison.maps[name], folder / name)
        elif name in earlier and (folder / name).exists():
            _set_aside(folder / name)
    unknown = ((name, *row) for name, causes in comparison.unknown.items() for row in causes.items())
    write_csv(folder / "unknown.csv", ("network", "institution", "cause"), unknown)
    table = comparison.communities
    write_table(folder / "consistency.csv", table)
    (folder / "summary.json").write_text(json.dumps(summary, ensure_ascii=False, indent=2) + "\n", "utf-8")
    page = render(
        "institutions.html",
        summary=summary,
        titles=TITLES,
        shuffles=SHUFFLES,
        communities=table.to_dict("records"),
    )
    (folder / "comparison.html").write_text(page, "utf-8")
    return summary


def _earlier_networks(folder: Path) -> list[str]:
    try:
        return list(json.loads((folder / "summary.json").read_bytes())["networks"])
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _set_aside(folder: Path) -> None:
    """Rename an earlier run's map. It must not pass for this run's, but the user's own files may be in it."""
    names = (folder.with_name(f"{folder.name}.earlier-{number}") for number in count(1))
    folder.rename(next(name for name in names if not name.exists()))


def _write_sheets(networks: InstitutionNetworks, folder: Path) -> int:
    """Write the tables by which names and gaps are checked. Returns how many aliases are proposed."""
    if networks.matches:
        suggestions = suggest_aliases(networks.unlisted, listed=networks.institutions)
    else:
        suggestions = suggest_aliases(networks.institutions)
    header = ("institution", "matched", "papers", "problem", "not matched but similar")
    write_csv(folder / "matches.csv", header, _matches(networks, suggestions))
    write_csv(
        folder / "spellings.csv",
        ("institution", "spelling", "country", "papers", "note"),
        _spellings(networks),
    )
    write_csv(
        folder / "incomplete_records.csv",
        ("gap", "id", "doi", "first_author", "year", "title"),
        (
            (name, paper[0].id, paper[0].doi, paper[0].first_author, paper[0].year, paper[0].title)
            for name, gap in GAPS.items()
            for paper in filter(gap.applies, networks.collection.papers)
        ),
    )
    if any(entry.organization for entry in networks.entries):
        write_csv(folder / "ror_sites.csv", ("name", "site", "country", "ror", "papers"), _sites(networks))
    return write_suggestions(folder / "possible_aliases.csv", suggestions)


def _matches(networks: InstitutionNetworks, suggestions: Sequence[Suggestion]) -> Iterator[tuple]:
    similar = defaultdict(list)
    for suggestion in suggestions:
        similar[suggestion.replacement.label].append(suggestion.alias.label)
    for match in networks.matches:
        name, matched = match.entry.name, "; ".join(one.label for one in match.institutions)
        yield name, matched, networks.paper_counts[name], match.problem, "; ".join(similar[name])


def _sites(networks: InstitutionNetworks) -> Iterator[tuple]:
    """A row for each site of each node, so that the table can be the seeds of a crawl."""
    nodes = networks.graphs["coauthor"].nodes
    for entry in networks.entries:
        if entry.name in nodes:
            node = nodes[entry.name]
            yield from (
                (entry.name, site, node["country"], node.get("ror", ""), node["papers"])
                for site in entry.sites
            )


def _spellings(networks: InstitutionNetworks) -> Iterator[tuple]:
    for note, institutions in (("", networks.institutions), ("not listed", networks.unlisted)):
        for institution in institutions:
            for (spelling, country), papers in sorted(institution.affiliations.items()):
                yield institution.label, spelling, country, papers, note
