"""The user's decisions, from what a command or a Python call names: sites, pages and sheets."""

from collections.abc import Mapping, Sequence

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.paths import existing_path
from topiccrawl.files.tables import read_table
from topiccrawl.focus.corrections import PAGE_VERDICTS, correct_pages, read_page_choices
from topiccrawl.sites import curation, registry
from topiccrawl.sites.decisions import site_collections
from topiccrawl.sites.naming import choice_of, named_sites
from topiccrawl.sites.sheet import read_choices
from topiccrawl.sites.tags import read_tag_sheet, set_tags
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.log import Done, collection_of
from topiccrawl.storage.workers import running
from topiccrawl.text.wording import counted

_MERGE_COLUMNS = {
    "site": ("url", "website", "host", "domain"),
    "into": ("merge into", "merged into", "same as"),
}


def decide_sites(study: StoredStudy, sources: Sequence[str], keep: bool, note: str, undo: bool) -> Done:
    choices = [choice for source in sources for choice in read_choices(source, keep, note)]
    return curation.withdraw(study, choices) if undo else curation.decide(study, choices, keep)


def decide_pages(topic: StoredStudy, sources: Sequence[str], keep: bool, note: str, undo: bool) -> Done:
    choices = (choice for source in sources for choice in read_page_choices(topic, source, keep, note))
    return correct_pages(topic, {one.seed.url: one.note for one in choices}, None if undo else keep)


def tag_sites(study: StoredStudy, sources: Sequence[str], values: Mapping[str, str], note: str) -> list[Done]:
    """Give the sites the `values`. Without values, each source is a sheet of tags, and an entry of the log."""
    if not values:
        return [set_tags(study, sheet, note) for sheet in list(map(read_tag_sheet, sources))]
    choices = (choice for source in sources for choice in read_choices(source, True, ""))
    return [set_tags(study, {choice.seed.url: values for choice in choices}, note)]


def merge_sites(study: StoredStudy, sites: Sequence[str], note: str, undo: bool) -> Done:
    """`sites` are the names of those that are one, or else the path of one sheet."""
    groups = _read_merges(sites[0]) if len(sites) == 1 and existing_path(sites[0]) else [sites]
    if undo:
        return curation.unmerge(study, [choice_of(name) for group in groups for name in group], note)
    return curation.merge(study, groups, note)


def _read_merges(path: str) -> Sequence[Sequence[str]]:
    """For each site in the column `into`, that site and those that are merged into it."""
    table = read_table(path, _MERGE_COLUMNS, required=["site", "into"])
    groups: dict[str, list[str]] = {}
    for site, into in zip(table.column("site"), table.column("into"), strict=True):
        if site and into and site != into:
            groups.setdefault(into, [into]).append(site)
    if not groups:
        raise UserError(f"{table.name} merges no site: write the site that keeps its name in the column into")
    return list(groups.values())


def name_community_of(study: StoredStudy, site: str, name: str) -> Done:
    # Only this decision needs networkx.
    from topiccrawl.analysis.communities.detection import find_communities
    from topiccrawl.analysis.communities.names import name_community
    from topiccrawl.analysis.graphs.studies import study_network

    member = named_sites(study, [site])[site].site
    community = find_communities(study_network(study)).community
    if member not in community:
        raise UserError(f"{member} is in no community: it is no member, or has no link with another")
    return name_community(study, community, member, " ".join(name.split()))


def change_seeds(view: StoredStudy, add: Sequence[str], remove: Sequence[str], note: str) -> None:
    if not (record := view.crawls().get(view.crawl)):
        raise UserError(f"{view.name} has no crawl yet: start one with topiccrawl expand")
    if add or remove:
        whole_domains = record.arguments.get("unit") == "domain"
        new = [seed for source in add for seed in registry.exact_seeds(source, whole_domains)]
        named = [seed for source in remove for seed in registry.exact_seeds(source)]
        for line in registry.change_seeds(view, new, registry.seeds_meant(view, named), note).lines:
            say(line)


def follow_up(study: StoredStudy, done: Done, crawl_again: str) -> None:
    """Tell what a decision has done, and let a topic learn from it. `crawl_again` is how this user reruns a crawl."""
    for line in done.lines:
        say(line)
    changes = study.log.changes(study.log.entry(done.number)) if done.number else []
    pages = (one.new or one.old for one in changes if one.collection == collection_of(PAGE_VERDICTS))
    for crawl in {correction["crawl"] for correction in pages}:
        _learn(study.of(crawl))
    if {one.collection for one in changes}.isdisjoint(site_collections(study.whole)):
        return
    if running(study):
        say("A crawl is running. It asks an excluded site for nothing more, and judges the others anew.")
    elif study.whole.own("state").get("steps"):
        say(f"To judge the other sites anew, run the crawl again: {crawl_again}")


def _learn(topic: StoredStudy) -> None:
    # This imports NumPy, which a decision on a site can do without.
    from topiccrawl.focus.recall import judge_again

    if any(worker.crawl == topic.crawl for worker in running(topic)):
        say("Its crawl is running, and learns from this within seconds.")
        return
    try:
        say(f"Learned from this, and changed the verdict on {counted(judge_again(topic), 'other page')}.")
    except UserError as error:
        say(f"The other pages are judged again at the crawl's next run, and cannot be now: {error}")
