"""Two studies side by side."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.files.text import FilePath
from topiccrawl.storage import open_stored
from topiccrawl.text.wording import listed

from ..options import MapOptions, Progress
from ..output import notebook_frame, write_table
from ..templates import render
from . import findings
from .communities import CommunityChange, Fate, compare_communities
from .links import ComparedLink, LinkChange, compare_links, why_not_read
from .maps import Maps, make_maps, members_of, share_colours
from .pictures import flow_picture, map_pictures, print_figure
from .queries import QueryChange, compare_queries
from .sides import Side, read_sides
from .sites import Change, SiteChange, compare_sites
from .words import WordChange, compare_words

_TABLES = ("sites", "links", "communities", "words", "queries")
_FIGURES = ("old.svg", "new.svg", "changes.svg", "flow.svg", "compare.svg")
PAGE = "compare.html"
#: The files that a comparison replaces or removes in its folder.
FILES = (PAGE, *_FIGURES, *(f"{name}.csv" for name in _TABLES))
#: The page shows this many links and words at most. It lists every site and community.
_ROWS_SHOWN = 500
_DEFAULTS = MapOptions()


@dataclass(repr=False, eq=False)
class StudyComparison:
    """The result of `compare_studies`. As the last line of a notebook cell, it shows its page."""

    old_label: str
    new_label: str
    #: Sentences on how the studies themselves differ, and then on what changed.
    cautions: list[str]
    findings: list[str]
    sites: pd.DataFrame
    links: pd.DataFrame
    communities: pd.DataFrame
    words: pd.DataFrame
    queries: pd.DataFrame
    #: The maps and the picture of the flow are None unless each study has links among its members.
    maps: Maps | None
    flow: str | None

    def html(self) -> str:
        """The findings, pictures and tables as one page that needs no network."""
        return render("compare.html", comparison=self, pictures=self._pictures, most_rows=_ROWS_SHOWN)

    def svg(self) -> str | None:
        """The figure for print: both maps, and the flow between their communities."""
        return print_figure(self._pictures[0], self._pictures[1], self.flow) if self.flow else None

    @cached_property
    def _pictures(self) -> list[str]:
        return map_pictures(self.maps) if self.maps else []

    def write(self, folder: FilePath) -> Path:
        """Write the page, the figure and the tables into `folder`, and return the page's path."""
        folder = user_path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name in _TABLES:
            write_table(folder / f"{name}.csv", getattr(self, name))
        figures = [*self._pictures, self.flow, self.svg()]
        for name, text in zip_longest((PAGE, *_FIGURES), (self.html(), *figures)):
            if text:
                (folder / name).write_text(text, encoding="utf-8", errors="replace")
            else:  # An earlier comparison's figure must not pass for this one's.
                (folder / name).unlink(missing_ok=True)
        return folder / PAGE

    def __repr__(self) -> str:
        return "\n".join([*self.cautions, *self.findings])

    def _repr_html_(self) -> str:
        return notebook_frame(self.html(), "Comparison")


def compare_studies(
    old: FilePath,
    new: FilePath,
    options: MapOptions = _DEFAULTS,
    progress: Progress = lambda _: None,
    *,
    queries: Iterable[str] = (),
    old_name: str = "",
    new_name: str = "",
) -> StudyComparison:
    """What changed from the study `old` to the study `new`. Neither is written to.

    `options` shape both maps. Studies that have no member in common are refused. `queries` are searched in both.
    `old_name` and `new_name` are what the report and its errors call the studies, in place of their paths.
    """
    with open_stored(old) as earlier, open_stored(new) as later:
        progress("Reading")
        return _compare(*read_sides(earlier, later, old_name, new_name), options, queries, progress)


def _compare(
    old: Side, new: Side, options: MapOptions, queries: Iterable[str], progress: Progress
) -> StudyComparison:
    for side in (old, new):
        if not side.members:
            raise UserError(f"{side.name} has no member sites to compare: crawl it first.")
    if old.members.isdisjoint(new.members):
        raise UserError(
            f"{old.name} and {new.name} have no site in common, so they are not one study at two "
            f"times: the first has {listed(sorted(old.seeds or old.members), 2)}, "
            f"and the second {listed(sorted(new.seeds or new.members), 2)}."
        )
    searched = list(compare_queries(old, new, queries))
    links = compare_links(old, new)
    sites = compare_sites(old, new, links)
    told = [*findings.site_findings(old, new, sites), *findings.link_findings(links, sites)]
    progress("Mapping")
    communities, flow = [], None
    if maps := make_maps(old, new, sites, options):
        members = members_of(maps.old, old), members_of(maps.new, new)
        communities = compare_communities(*members, sites, links)
        share_colours(maps, communities)
        flow = flow_picture(maps, *members, sites)
        told += findings.community_findings(maps, communities)
    progress("Comparing words")
    words, telling = compare_words(old, new, [site for site in sites if not why_not_read(site, old, new)])
    return StudyComparison(
        old.label,
        new.label,
        list(findings.cautions(old, new)),
        [*told, *findings.word_findings(telling), *findings.query_findings(old, new, searched)],
        _site_table(sites, old, new),
        _link_table(links),
        _community_table(communities, maps),
        pd.DataFrame(words, columns=WordChange._fields),
        pd.DataFrame(searched, columns=QueryChange._fields),
        maps,
        flow,
    )


def _site_table(sites: dict[str, SiteChange], old: Side, new: Side) -> pd.DataFrame:
    table = pd.DataFrame(sites.values(), columns=SiteChange._fields)
    for name, side in (("old", old), ("new", new)):
        table[f"{name}_state"] = [side.outcome(site) if site in side.members else "" for site in sites]
    table["title"] = [
        next((s.sites[site].title for s in (new, old) if s.was_read(site)), "") for site in sites
    ]
    return _by_change(table.iloc[(-table.links_gained - table.links_lost).argsort(kind="stable")], Change)


def _link_table(links: list[ComparedLink]) -> pd.DataFrame:
    table = pd.DataFrame(links, columns=[*ComparedLink._fields[:-1], "reason"])
    table.insert(2, "change", [link.change for link in links])
    return _by_change(table, (LinkChange.GAINED, LinkChange.LOST, LinkChange.UNKNOWN, LinkChange.STAYED))


def _community_table(changes: list[CommunityChange], maps: Maps | None) -> pd.DataFrame:
    table = pd.DataFrame(changes, columns=CommunityChange._fields).astype({"old": "Int64", "new": "Int64"})
    for side in ("old", "new"):
        about = getattr(maps, side).communities if maps else pd.DataFrame(columns=["name", "size"])
        table[f"{side}_name"] = table[side].map(about["name"])
        table[f"{side}_size"] = table[side].map(about["size"]).astype("Int64")
    return _by_change(table, Fate)


def _by_change(table: pd.DataFrame, order: Iterable[Any]) -> pd.DataFrame:
    ranks = {str(change): rank for rank, change in enumerate(order)}
    table = table.assign(change=list(map(str, table.change)))
    return table.sort_values("change", key=lambda column: column.map(ranks), kind="stable", ignore_index=True)
