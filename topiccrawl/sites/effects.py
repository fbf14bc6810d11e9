"""Showing decisions in every crawl's sites and links at once, without waiting for the crawl to judge them again."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from topiccrawl.sites.decisions import (
    BORROWED,
    CURATED,
    EARLIER_ROWS,
    Decisions,
    crawl_step,
    leave_out,
    visited_reason,
)
from topiccrawl.sites.recount import recount
from topiccrawl.sites.visited import count_visited_sites
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.crawls import RERUNS


@contextmanager
def taking_effect(study: StoredStudy, names: Iterable[str], new_sites: Iterable[Site] = ()) -> Iterator[None]:
    """Wraps a change to the log about the sites `names`, and then updates their rows. The study may lack `new_sites`.

    The log is written first, and a running crawl reads it after writing its own rows, so no decision is lost.
    """
    old, last = Decisions(study), len(study.log)
    touched = _with_merged({*names}, old.merges)
    _keep_rows(study, touched, new_sites, old)
    yield
    if len(study.log) == last:
        return
    new, shown = Decisions(study), study.shown.crawl
    touched = _with_merged(touched, new.merges)
    for crawl in {shown, *study.crawls()} - {RERUNS}:
        view = study.of(crawl)
        if crawl != shown and not touched.isdisjoint([*old.merges, *new.merges]):
            count_visited_sites(view, not view.is_unfinished())  # The kept rows are those of the shown crawl.
            continue
        before = view.get_sites(sorted(touched))
        after = _as_ruled(before, touched, old, new) if crawl == shown else _as_visited(view, before, new)
        new.apply(after, touched)
        _store(view, before, after, new)


def _with_merged(names: set[str], merges: Mapping[str, str]) -> set[str]:
    wholes = {merges.get(name, name) for name in names}
    return names | wholes | {name for name, into in merges.items() if into in wholes}


def _keep_rows(study: StoredStudy, names: set[str], new_sites: Iterable[Site], old: Decisions) -> None:
    """Keep the rows that still show what the rules have made of the sites."""
    rows = study.get_sites(sorted(names))
    kept = {site.site: site for site in new_sites if site.site not in rows and site.site not in old.merges}
    kept |= {
        name: _without_parts(site, old)
        for name, site in rows.items()
        if not (site.decided or BORROWED in site.evidence)
    }
    study.decisions(EARLIER_ROWS).put(kept)


def _without_parts(site: Site, decisions: Decisions) -> Site:
    names = decisions.names_of(decisions.parts.get(site.site, ()))
    return replace(site, aliases=[name for name in site.aliases if name not in names])


def _as_ruled(rows: Mapping[str, Site], names: set[str], old: Decisions, new: Decisions) -> dict[str, Site]:
    """The rows without the merges, and without the verdicts that have been taken back."""
    sites = {name: _without_parts(site, old) for name, site in rows.items()}
    outdated = [
        name
        for name, site in sites.items()
        if BORROWED in site.evidence or (site.decided and name not in new.verdicts)
    ]
    for name, earlier in new.earlier_sites([*outdated, *names & old.merges.keys()]).items():
        aliases = sites.pop(name).aliases if name in sites else earlier.aliases
        if earlier.step != CURATED:
            sites[name] = replace(earlier, aliases=aliases)
    return sites


def _as_visited(view: StoredStudy, rows: Mapping[str, Site], new: Decisions) -> dict[str, Site]:
    """`_as_ruled` for a crawl other than the members', whose sites are its seeds and those where it stored a page."""
    sites = {}
    for name, site in rows.items():
        if not site.decided or name in new.verdicts:
            sites[name] = replace(site)
        elif site.step in ("seed", crawl_step(view)):
            status = "seed" if site.step == "seed" else "included"
            sites[name] = replace(site, status=status, decided=False, reason=visited_reason(view, status))
    return sites


def _store(view: StoredStudy, before: dict[str, Site], after: dict[str, Site], decisions: Decisions) -> None:
    for name, site in after.items():
        # A member keeps what has been read of it since its row was kept.
        if site.is_member and (read := before.get(name)) and read.is_member:
            site.pages, site.crawl_state, site.undrawn = read.pages, read.crawl_state, read.undrawn
            site.title, site.url = read.title, read.url
    others = [site for site in view.members() if site.site not in before]
    parts = {site.site: site.without for site in others}
    leave_out([*others, *after.values()], decisions.excluded_sites)
    for site in others:
        if site.without != parts[site.site]:
            before[site.site], after[site.site] = replace(site, without=parts[site.site]), site
    recount(view, before, after, others)
