"""The tables that users get from a study."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import IO, Any

from topiccrawl.console import printable
from topiccrawl.expansion.robustness.result import current_support
from topiccrawl.expansion.tables import backlinks, near_misses, thresholds
from topiccrawl.files.csv_output import csv_line, write_lines
from topiccrawl.reports.link_sentences import LinkSentences
from topiccrawl.reports.page_table import PageTable
from topiccrawl.reports.selection import PageFilter, tag_columns
from topiccrawl.sampling.stored import address_names, sampled_pages
from topiccrawl.sites.decisions import Decisions, merges_of
from topiccrawl.sites.tags import stored_tags
from topiccrawl.storage.rows import to_json
from topiccrawl.storage.stored_study import StoredStudy
from topiccrawl.urls.sites import site_host

Export = tuple[Sequence[str], Iterable[Sequence[Any]]]
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Selection:
    #: Add each page's main text, all its text, or the main text's headings and structure.
    text: bool = False
    full_text: bool = False
    headings: bool = False
    pages: PageFilter = field(default_factory=PageFilter)
    #: Only links that leave their site.
    external: bool = False


def _sites(study: StoredStudy, _: Selection) -> Export:
    columns = "site status step layer reason pages crawl_state url title kind topic_score".split()
    parts = Decisions(study).parts
    order = {"seed": 0, "included": 1, "rejected": 2}
    sites = sorted(study.sites(), key=lambda site: order[site.status])
    rows = (
        [
            *(getattr(site, column) for column in columns),
            " ".join(site.accounts),
            site.probability,
            " ".join(parts.get(site.site, ())),
        ]
        for site in sites
    )
    header = (*columns, "accounts", "probability", "merged")
    if (support := current_support(study)) is None:
        return header, rows
    # A site that no counted rerun admits has the support 0. Without such reruns, it is unknown.
    return (*header, "support"), (
        [*row, round(support.get(str(row[0]), 0.0), 3) if support else None] for row in rows
    )


def _tags(study: StoredStudy, _: Selection) -> Export:
    """The members and any other site with a tag, as a sheet that `tag` reads back."""
    others = study.get_sites(list(stored_tags(study))).values()
    sites = [*study.members(), *(site for site in others if not site.is_member)]
    return ("site", "title", "url"), ((site.site, site.title, site.url) for site in sites)


def _merges(study: StoredStudy, _: Selection) -> Export:
    return ("site", "into"), merges_of(study).items()


def _with_tags(
    table: Callable[[StoredStudy, Selection], Export], study: StoredStudy, selection: Selection
) -> Export:
    """A table that has a column `site`, with a column added for each of the user's fields."""
    columns, rows = table(study, selection)
    (fields, tags_of), place = tag_columns(study, columns), list(columns).index("site")
    return [*columns, *fields], ([*row, *tags_of(row[place])] for row in rows)


def _links(study: StoredStudy, _: Selection) -> Export:
    return ("source", "target", "weight"), study.links()


def page_table(study: StoredStudy, selection: Selection) -> PageTable:
    texts = [name for name in ("text", "full_text", "headings") if getattr(selection, name)]
    return PageTable(study, selection.pages, [*texts, "structure"] if selection.headings else texts)


def _pages(study: StoredStudy, selection: Selection) -> Export:
    return (table := page_table(study, selection)).columns, table


def _page_links(study: StoredStudy, selection: Selection) -> Export:
    selection.pages.check(study)
    index = study.site_index()

    def rows() -> Iterator[Sequence[str]]:
        for page in filter(selection.pages.admits, selection.pages.among(study, text=True, links=True)):
            source, sentences = index.owner(page.url, page.site) or page.site, LinkSentences(page)
            for number, link in enumerate(page.links):
                target = index.owner(link.url, link.site) or link.site
                if target != source or not selection.external:
                    context = sentences.around(number)
                    yield page.url, link.url, link.anchor, source, target, link.place, link.rel, context

    return ["source_url", "target_url", "anchor", "source", "target", "place", "rel", "context"], rows()


def _skipped(study: StoredStudy, _: Selection) -> Export:
    rows = (
        (visit.url, visit.site, visit.skip, visit.detail or None, visit.status or None)
        for visit in study.visits()
        if visit.skip
    )
    return ("url", "site", "reason", "detail", "status"), rows


def _scholars(study: StoredStudy, _: Selection) -> Export:
    from topiccrawl.scholar.table import scholar_rows  # The model is slow to import.

    scholars = scholar_rows(study)
    columns = list(dict.fromkeys(["url", "name", *(column for scholar in scholars for column in scholar)]))
    return columns, ([scholar.get(column) for column in columns] for scholar in scholars)


def _of_scholars(table: str, study: StoredStudy, _: Selection) -> Export:
    from topiccrawl.scholar.exports import entry_table, moves
    from topiccrawl.scholar.table import scholars_of

    return moves(scholars_of(study)) if table == "moves" else entry_table(scholars_of(study), table)


def _samples(study: StoredStudy, _: Selection) -> Export:
    names = dict(address_names(study).items())
    rows = (
        (page.sample, page.level, page.url, page.site, names.get(site_host(page.site).strip("[]"), []))
        for page in sampled_pages(study)
    )
    return ("sample", "level", "url", "site", "names"), rows


EXPORTS: dict[str, Callable[[StoredStudy, Selection], Export]] = {
    "sites": partial(_with_tags, _sites),
    "tags": partial(_with_tags, _tags),
    "merges": _merges,
    "links": _links,
    "pages": _pages,
    "page-links": _page_links,
    "skipped": _skipped,
    "near-misses": partial(_with_tags, lambda study, _: near_misses(study)),
    "thresholds": lambda study, _: thresholds(study),
    "backlinks": lambda study, _: backlinks(study),
    "samples": _samples,
    "scholars": _scholars,
    **{table: partial(_of_scholars, table) for table in ("education", "work", "publications", "moves")},
}


def write_table(stream: IO[str], table: Export, as_json_lines: bool = False) -> None:
    """Write a table as CSV, or as one JSON object a line."""
    columns, rows = table
    as_text = partial(_json_lines, columns, stream.isatty()) if as_json_lines else _csv_lines
    if isinstance(rows, PageTable):
        portions = rows.in_portions(as_text)
    else:
        remaining = iter(rows)
        portions = map(as_text, iter(lambda: list(islice(remaining, _ROWS_AT_ONCE)), []))
    if as_json_lines:
        stream.writelines(portions)
    else:
        write_lines(stream, chain([csv_line(columns)], portions))


def _json_lines(columns: Sequence[str], for_terminal: bool, rows: Sequence[Sequence[Any]]) -> str:
    lines = "".join(to_json(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    return printable(lines) if for_terminal else lines


def _csv_lines(rows: Sequence[Sequence[Any]]) -> str:
    return "".join(csv_line(map(_cell, row)) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isprintable() else printable(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "\n".join(_cell(str(item)) for item in value) if isinstance(value, list) else value
