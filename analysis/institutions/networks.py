"""From exports to the networks of institutions."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from topiccrawl.collector import no_garbage_collection
from topiccrawl.errors import UserError
from topiccrawl.files.text import FilePath

from ..options import Progress
from .aliases import read_aliases
from .citations import Citations, match_citations
from .counting import citation_weights, coauthor_weights, graph_of, incidence
from .identity import Institution, find_spellings, join_spellings, label_key, merge
from .links import link_network
from .matching import Match, match_roster
from .papers import Collection, read_papers
from .registry import read_registry
from .roster import ListEntry, identify, read_roster, roster_from_registry


@dataclass
class InstitutionNetworks:
    """The graphs `coauthor`, `citation` and, with a study, `links`, and what they were made from."""

    graphs: dict[str, nx.Graph]
    labels: dict[str, dict[str, str]]  # For each kind of label, this gives each node's label.
    collection: Collection
    citations: Citations
    institutions: list[Institution]  # These are the nodes: the listed ones, or without a list all.
    unlisted: list[Institution]
    paper_counts: dict[str, int]
    matches: list[Match]
    entries: list[ListEntry]  # They give the nodes' sites, from the list or else from ROR.
    unused_aliases: int
    counting: str
    min_papers: int


def build_networks(
    files: FilePath | Sequence[FilePath],
    *,
    institutions: FilePath | None = None,
    labels: Sequence[str] = (),
    aliases: FilePath | None = None,
    ror: FilePath | None = None,
    study: FilePath | None = None,
    counting: str = "full",
    min_papers: int = 0,
    skip: FilePath | None = None,
    progress: Progress = lambda _: None,
) -> InstitutionNetworks:
    """Read exports and build the networks. The arguments are the options of `topiccrawl institutions`.

    A graph can have no edges; `report.why_empty` then gives the cause. The folder `skip` is not searched.
    """
    if counting not in ("full", "fractional"):
        raise UserError(f"Counting is full or fractional, not {counting!r}.")
    if institutions is None and labels:
        raise UserError("--label needs --institutions, the table of names and labels.")
    if institutions is None and ror is None and study:
        raise UserError("--study needs --institutions or --ror, which say whose each site is.")
    entries = read_roster(institutions, labels) if institutions is not None else []
    if study and ror is None and not any(entry.sites for entry in entries):
        raise UserError(
            f"{institutions} gives no sites, and --study needs them. Add a column named site, or give --ror."
        )
    replacements = read_aliases(aliases) if aliases is not None else {}
    paths = list(files) if isinstance(files, Sequence) and not isinstance(files, str) else [files]

    with no_garbage_collection():
        collection = read_papers(paths, skip, progress)
        spelled = find_spellings(collection.papers)
        registry = None
        if ror is not None:
            progress(f"Reading {ror}")
            identify(entries, registry := read_registry(ror))
        found = join_spellings(spelled, replacements, registry)
        matches = match_roster(entries, found) if entries else []
        members, unlisted = _keep_to_list(found, matches) if entries else (found, [])
        sited = roster_from_registry(members) if registry and not entries else entries

        # Institutions that are left out keep their columns, so that they keep their shares of a paper.
        everyone = [*members, *unlisted]
        authorship = incidence((paper[0].affiliations for paper in collection.papers), everyone)
        leadership = incidence((paper[0].leads for paper in collection.papers), everyone)
        counts = (authorship + leadership).sign().sum(axis=0).tolist()
        paper_counts = {one.label: count for one, count in zip(members, counts, strict=False)}
        kept = {place: one for place, one in enumerate(members) if counts[place] >= min_papers}
        nodes: dict[str, dict[str, object]] = {
            one.label: {"papers": counts[place], "country": one.country} for place, one in kept.items()
        }
        for entry in sited:
            if entry.organization and entry.name in nodes:
                nodes[entry.name]["ror"] = entry.organization.id
        citations = match_citations(collection.papers)
        weights = {
            "coauthor": coauthor_weights(authorship, counting == "fractional"),
            "citation": citation_weights(leadership, citations.pairs, counting == "fractional"),
        }
        graphs = {name: graph_of(matrix, list(kept), nodes) for name, matrix in weights.items()}
    if study:
        graphs["links"] = link_network(os.fspath(study), sited, nodes)
    return InstitutionNetworks(
        graphs,
        _labels(members, entries),
        collection,
        citations,
        members,
        unlisted,
        paper_counts,
        matches,
        sited,
        unused_aliases=len(replacements.keys() - {label_key(one.label) for one in spelled}),
        counting=counting,
        min_papers=min_papers,
    )


def _keep_to_list(
    found: list[Institution], matches: list[Match]
) -> tuple[list[Institution], list[Institution]]:
    """The listed institutions, each under the list's name, and the institutions that the list lacks."""
    listed = [merge(match.institutions, match.entry.name) for match in matches]
    for institution, match in zip(listed, matches, strict=True):
        institution.country = match.entry.country or institution.country
        match.entry.organization = match.entry.organization or institution.organization
    matched = {institution for match in matches for institution in match.institutions}
    return sorted(listed, key=lambda one: one.label), [one for one in found if one not in matched]


def _labels(institutions: list[Institution], entries: list[ListEntry]) -> dict[str, dict[str, str]]:
    labels: dict[str, dict[str, str]] = {}
    for entry in entries:
        for kind, label in entry.labels.items():
            labels.setdefault(kind, {})[entry.name] = label
    countries = {one.label: one.country for one in institutions if one.country}
    if len(set(countries.values())) > 1:
        labels.setdefault("country", countries)
    return labels
