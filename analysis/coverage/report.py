"""A coverage report, as data and in words."""

from dataclasses import asdict, dataclass
from html import escape
from typing import Any

import pandas as pd

from topiccrawl.text.wording import counted

from ..output import plain_records
from .estimates import Estimate, GroupFit

_GROUPS_SHOWN = 12
_MISSING_SHOWN = 5
_RANKINGS = {"pagerank": "PageRank", "indegree": "in-degree"}


@dataclass
class Coverage:
    """The coverage of pages, or that of sites."""

    quantity: Estimate
    #: None where the samples have no links to rank by.
    quality: Estimate | None
    #: A row for each page or site, the most important first: url, site, held, important, score, in_degree.
    table: pd.DataFrame

    @property
    def missing(self) -> pd.DataFrame:
        return self.table[~self.table.held].drop(columns="held")


@dataclass
class CoverageReport:
    pages: Coverage
    sites: Coverage
    #: A row for each sample: sampled, covered, quantity, quality.
    groups: pd.DataFrame
    fit: GroupFit
    ranking: str
    top_percent: float
    collection_urls: int
    #: What a reader must know before quoting the figures.
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        """The figures, ready for JSON. `quantity` and `quality` are the shares of pages."""
        return {
            **_figures(self.pages),
            "sites": _figures(self.sites),
            "fit": asdict(self.fit),
            "groups": plain_records(self.groups.reset_index()),
            "ranking": self.ranking,
            "top_percent": self.top_percent,
            "collection_urls": self.collection_urls,
            "notes": self.notes,
        }

    @property
    def top(self) -> str:
        return f"the top {self.top_percent:g}% by {_RANKINGS[self.ranking]}"

    @property
    def sizes(self) -> str:
        return (
            f"Sampled: {counted(len(self.pages.table), 'distinct page')} on {counted(len(self.sites.table), 'site')}, "
            f"in {counted(len(self.groups), 'sample')}. Collection: {counted(self.collection_urls, 'URL')}."
        )

    def __str__(self) -> str:
        lines = [self.sizes, "", f"Coverage, with 95% intervals (quality is among {self.top}):"]
        for name, coverage in (("Pages", self.pages), ("Sites", self.sites)):
            lines.append(f"  {name}  quantity  {coverage.quantity}")
            lines.append(f"         quality   {coverage.quality or 'unknown: there are no links to rank by'}")
        return "\n".join([*lines, *self._group_lines(), *self._missing_lines(), "", *self.notes])

    def _group_lines(self) -> list[str]:
        if len(self.groups) < 2:
            return []
        lines = [
            "",
            f"GroupFit of covered against sampled pages over the samples: slope {self.fit.slope:.3f}",
        ]
        for name, covered, sampled in self.groups[["covered", "sampled"]].head(_GROUPS_SHOWN).itertuples():
            lines.append(f"  {covered / sampled:6.1%} of {sampled:>7,}  {name}")
        more = len(self.groups) - _GROUPS_SHOWN
        return [*lines, f"  ... and {more:,} more"] if more > 0 else lines

    def _missing_lines(self) -> list[str]:
        lines = []
        for noun, coverage in (("pages", self.pages), ("sites", self.sites)):
            if urls := list(coverage.missing.url[:_MISSING_SHOWN]):
                title = f"Most important missing {noun}:" if coverage.quality else f"Some missing {noun}:"
                lines += ["", title, *(f"  {url}" for url in urls)]
        return lines

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{escape(str(self))}</pre>'


def _figures(coverage: Coverage) -> dict[str, Any]:
    quantity, quality = coverage.quantity, coverage.quality
    return {
        "quantity": quantity.share,
        "quantity_interval": [quantity.low, quantity.high],
        "quality": quality and quality.share,
        "quality_interval": quality and [quality.low, quality.high],
        "sampled": quantity.sampled,
        "covered": quantity.covered,
        "important": quality and quality.sampled,
        "important_covered": quality and quality.covered,
    }
