"""Writing a coverage report's files."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from topiccrawl.files.paths import user_path
from topiccrawl.files.text import FilePath

from ..maps.figure_files import figure_bytes
from ..output import check_folder, write_table
from ..templates import render
from .plot import plot_coverage
from .report import Coverage, CoverageReport

_FILES = """
    coverage.json coverage.html coverage.svg coverage.png samples.csv pages.csv sites.csv
    missing-pages.txt missing-sites.txt
""".split()
_ROWS_SHOWN = 50
#: A list of seeds drops these marks from a URL's end as punctuation, so the seed files escape them.
_LAST_MARK = re.compile(r"[.;,'*]\Z")


def check_report_folder(folder: Path, inputs: Iterable[str]) -> None:
    """Refuse a folder in which the report would replace a file that no earlier report wrote, or its own input."""
    check_folder(folder, _FILES, inputs, main_file="coverage.json")


def write_coverage(report: CoverageReport, folder: FilePath, missing: int = 1000) -> None:
    """Write the page, the figures, the plot, the tables, and the `missing` most important absences as seed files."""
    folder = user_path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "coverage.json").write_text(json.dumps(report.summary(), indent=2) + "\n", encoding="utf-8")
    write_table(folder / "samples.csv", report.groups.reset_index())
    for noun, coverage in (("pages", report.pages), ("sites", report.sites)):
        write_table(folder / f"{noun}.csv", coverage.table)
        (folder / f"missing-{noun}.txt").write_text(_seed_file(coverage, missing), encoding="utf-8")
    figure = plot_coverage(report)
    for ending in ("svg", "png"):
        (folder / f"coverage.{ending}").write_bytes(figure_bytes(figure, ending))
    plot = (folder / "coverage.svg").read_text(encoding="utf-8")
    page = render("coverage.html", report=report, plot=plot, most_rows=_ROWS_SHOWN)
    (folder / "coverage.html").write_text(page, encoding="utf-8", errors="replace")


def _seed_file(coverage: Coverage, most: int) -> str:
    urls = coverage.missing.url[:most]
    return "".join(_LAST_MARK.sub(lambda mark: f"%{ord(mark[0]):02X}", url) + "\n" for url in urls)
