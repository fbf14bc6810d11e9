"""Crawling from a script or a notebook."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Literal

from topiccrawl.errors import UserError
from topiccrawl.storage import default_study
from topiccrawl.study.study import Study, open_study, perform_with
from topiccrawl.study.values import Location, Sites, as_source, assignments, named_values


def run(
    spider: Literal["expand", "forward", "backlink", "focused", "coverage", "scholar"] | str,
    seeds: "Sites | None" = None,
    study: Location | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    **arguments: object,
) -> Study:
    """Crawl, with a progress bar, and give the study. After an interrupt, the same call goes on from there.

    `expand` finds the sites that belong with the seeds, and `focused` the pages of a `topic`.
    `seeds` are URLs or hosts, a file of them or a DataFrame; by default the study's own.
    `study` is an SQLite file, a `mongodb://` URI or a `Study`; by default `study.sqlite`.
    `settings` and `arguments` are the command's `-s` and `-a`, such as `max_pages`, `pages_per_site`, `hops`,
    `min_probability` or `provider`. docs/reference.md lists them. The study remembers arguments,
    and `""` takes one back.
    """
    if not isinstance(spider, str):
        raise UserError('the spider comes first, as in run("expand", seeds=[...])')
    settings = named_values("settings", settings)
    location = os.fspath(study or str(settings.get("STUDY") or default_study()))
    if seeds is None and not arguments:
        open_study(location)  # A mistyped path would otherwise be told as missing seeds.
    with nullcontext() if seeds is None else as_source(seeds) as source:
        given = assignments("-a", {**arguments, "seeds": source, "study": location})
        perform_with(settings, "crawl", spider, *given)
    return open_study(location, coder=study.coder if isinstance(study, Study) else None)


def refresh(old: Location, new: Location, *, settings: Mapping[str, object] | None = None) -> Study:
    """Repeat the crawls of the study `old`, with its arguments and decisions, into the study `new`."""
    perform_with(settings, "refresh", os.fspath(old), f"--study={os.fspath(new)}")
    return open_study(new)
