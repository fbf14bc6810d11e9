"""Copying a study, for `copy` and its Python call."""

from topiccrawl.console import say, show_status
from topiccrawl.storage import StoredStudy, open_stored
from topiccrawl.storage.copying import copy_study


def copy_and_tell(study: StoredStudy, target: str, text: bool) -> None:
    unfinished = study.is_unfinished()
    copied = copy_study(study, target, lambda table, rows: show_status(f"Copying {table}: {rows:,}"), text)
    if not text:
        from topiccrawl.analysis.maps.publishing import copy_keywords

        show_status("Naming the communities")
        with open_stored(target) as published:
            copy_keywords(study, published)
    show_status("")
    pages, sites, links = (copied[table] for table in ("pages", "verdicts", "site_links"))
    say(f"Copied {pages:,} pages and skipped URLs, {sites:,} sites and {links:,} links.")
    if not text:
        say(
            "The copy has no page text, profiles or e-mail addresses. It keeps URLs, the titles of web pages, the "
            "reasons of verdicts, your notes, and the keywords of the communities."
        )
    elif unfinished:
        say("The study's crawl has not finished. The same crawl command, given the copy, goes on from there.")
