"""Crawling from a script or a notebook."""

import os
from collections.abc import Mapping
from contextlib import nullcontext

from topiccrawl.api.study import Study, open_study, perform_with
from topiccrawl.api.values import Location, Sites, as_source, assignments
from topiccrawl.study import default_study


def run(
    spider: str,
    seeds: "Sites | None" = None,
    study: Location | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    **arguments: object,
) -> Study:
    """Crawl, with a progress bar, and give the study. After an interrupt, the same call goes on from there.

    `spider` is `expand`, `forward`, `backlink`, `focused`, `coverage`, `scholar` or one of your own.
    `seeds` are URLs or hosts, a file of them or a DataFrame; by default the study's own.
    `study` is an SQLite file, a `mongodb://` URI or a `Study`; by default `study.sqlite`.
    `settings` and `arguments` are the command's `-s` and `-a`, such as `max_pages=500`. docs/reference.md lists them.
    The study remembers arguments, and `""` takes one back.
    """
    settings = settings or {}
    location = os.fspath(study or str(settings.get("STUDY") or default_study()))
    with nullcontext() if seeds is None else as_source(seeds) as source:
        given = assignments("-a", {**arguments, "seeds": source, "study": location})
        perform_with(settings, "crawl", spider, *given)
    return open_study(location, coder=study.coder if isinstance(study, Study) else None)


def refresh(old: Location, new: Location, *, settings: Mapping[str, object] | None = None) -> Study:
    """Repeat the crawls of the study `old`, with its arguments and decisions, into the study `new`."""
    perform_with(settings or {}, "refresh", os.fspath(old), f"--study={os.fspath(new)}")
    return open_study(new)
