"""The picture of a coverage report."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from .report import CoverageReport

_BLUE, _ORANGE, _GREY = "#0072b2", "#e69f00", "#6b7078"
_CURVE_POINTS = 60
_LEAST_PAGES_IN_A_POINT = 20


def plot_coverage(report: CoverageReport) -> Figure:
    """The estimates, the fit over the samples and, where pages are ranked, how coverage falls with rank."""
    panels = [_draw_estimates, _draw_fit, *([_draw_curve] if report.pages.quality else [])]
    figure = Figure(figsize=(4.3 * len(panels), 3.7), layout="constrained")
    for draw, axes in zip(panels, figure.subplots(1, len(panels)), strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes, report)
    return figure


def _draw_estimates(axes: Axes, report: CoverageReport) -> None:
    rows = [
        (f"{noun}, {kind}", found, colour)
        for noun, coverage in (("Pages", report.pages), ("Sites", report.sites))
        for kind, found, colour in (
            ("quantity", coverage.quantity, _BLUE),
            ("quality", coverage.quality, _ORANGE),
        )
        if found
    ]
    for place, (_, found, colour) in enumerate(rows):
        axes.hlines(place, found.low, found.high, color=colour, linewidth=2)
        axes.plot(found.share, place, "o", color=colour)
        axes.annotate(
            f"{found.share:.1%}", (found.share, place), (0, 7), textcoords="offset points", ha="center"
        )
    axes.set_yticks(range(len(rows)), [f"{name}\nn = {found.sampled:,}" for name, found, _ in rows])
    axes.set(xlim=(-0.08, 1.08), ylim=(len(rows) - 0.5, -0.6), title="Coverage, with 95% intervals")
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_fit(axes: Axes, report: CoverageReport) -> None:
    end = 1.1 * report.groups.sampled.max()
    axes.plot([0, end], [0, end], ":", color=_GREY, label="everything held")
    axes.plot([0, end], [0, end * report.fit.slope], color=_BLUE, label=f"slope {report.fit.slope:.3f}")
    axes.plot(report.groups.sampled, report.groups.covered, "o", color=_BLUE, alpha=0.6, label="a sample")
    axes.set(
        xlim=(0, end),
        ylim=(0, end),
        xlabel="Sampled pages",
        ylabel="Covered pages",
        title="Fit over the samples",
    )
    axes.legend(frameon=False, loc="upper left")


def _draw_curve(axes: Axes, report: CoverageReport) -> None:
    held = report.pages.table.held.to_numpy()
    least = min(_LEAST_PAGES_IN_A_POINT, math.ceil(len(held) * report.top_percent / 100))
    counts = np.unique(np.geomspace(least, len(held), _CURVE_POINTS).round().astype(int))
    axes.plot(100 * counts / len(held), held.cumsum()[counts - 1] / counts, color=_BLUE)
    axes.axvline(report.top_percent, color=_ORANGE, label=f"quality: the top {report.top_percent:g}%")
    axes.set(xscale="log", ylim=(-0.03, 1.03), xlabel="The most important pages", ylabel="Held")
    axes.set_title("Coverage by importance")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}%"))
    axes.xaxis.set_minor_formatter("")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
