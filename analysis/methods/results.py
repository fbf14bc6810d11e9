"""The sentences on what the study holds: the members' pages and links, their communities, and the user's tags."""

from collections import Counter
from collections.abc import Iterator

from topiccrawl.expansion.arguments import MEMBER_PAGES, SEED_PAGES
from topiccrawl.reports.repeating import Judge, Question
from topiccrawl.scholar.corrections import CORRECTIONS
from topiccrawl.sites.corpus import Corpus
from topiccrawl.sites.tags import stored_tags, tag_fields, tags_of
from topiccrawl.storage import Skip, StoredStudy
from topiccrawl.text.wording import counted, listed

from ..communities.quality import follow
from ..maps.network_map import NetworkMap

_COUNTS = {
    "content": "the pages of one that link to the other, with a template link counted once",
    "pages": "the pages of one that link to the other",
    "directories": "the directories of one that link to the other",
    "hosts": "the hosts of one that link to the other",
    "sites": "only whether one links to the other",
}
#: What happened to a site that was not read whole. Each wording must suit one site as well as several.
_STATES = {
    "capped": "reached the page budget or ended early",
    "partial": "could be read only in part",
    "blocked": "refused the crawler",
    "script-only": "needed scripts that could not be run",
    "bad-certificate": "had a bad certificate",
    "parked": "showed a parked domain",
    "pending": "had yet to be read",
    "moved": "led elsewhere",
    "dead": "gave no page",
    "not-archived": "had no page in the archive",
    "archive-down": "could not be read because the archive failed",
}


def result(view: StoredStudy, question: Question) -> Iterator[str]:
    yield from _budgets(view, question)
    counting = _COUNTS[question.values.get("count", "content")]
    yield f"The strength of a link between two sites counts {counting} (Thelwall 2002)."
    members, pages = view.members(), Corpus(view).size
    names = {site.site for site in members}
    is_inner = Counter(link.target in names for link in view.links())
    outer = f"; {is_inner[False]:,} more lead from them to other sites" * bool(is_inner[False])
    yield (
        f"The result has {counted(len(members), 'site')} with {counted(pages, 'page')} "
        f"and {counted(is_inner[True], 'directed link')} between them{outer}."
    )
    if (stored := view.count_visits("skip").get("", 0)) > pages:
        yield f"With the pages of other sites, such as candidates, the crawl stored {stored:,}."
    states = Counter(
        "not-archived"  # Earlier versions stored these as dead.
        if site.crawl_state == "dead" and Skip.NOT_ARCHIVED in site.evidence.get("skips", ())
        else site.crawl_state
        for site in members
    )
    unread = [
        f"{counted(states[state], 'site')} that {words}" for state, words in _STATES.items() if states[state]
    ]
    if unread:
        yield f"Outgoing links may be missing for {listed(unread, 20)}."


def _budgets(view: StoredStudy, question: Question) -> Iterator[str]:
    # Earlier versions had no stages, and read each site by depth.
    if view.own("state").get("growth") is None:
        return
    pages = question.values.get("pages_per_site")
    budget = counted(pages, "page") if pages else f"{MEMBER_PAGES:,} pages, or {SEED_PAGES:,} for a seed,"
    early = ", and a site was ended early once its folders had ceased to bring new links or text"
    yield (
        f"A member's budget of {budget} was shared among its folders by what their pages had brought"
        f"{early if question.judge == Judge.LEARNED else ''}."
    )


def communities(made: NetworkMap) -> Iterator[str]:
    summary = made.summary
    yield (
        "Communities were found by the Louvain method (Blondel et al. 2008) on the members' links, taken as "
        f"undirected and weighted by strength, as the best of {summary['runs']} runs (resolution "
        f"{summary['resolution']:g}, random seed {summary['seed']})."
    )
    if summary["libraries"]:
        leiden = ", and the best was refined by the Leiden method (Traag, Waltman and van Eck 2019)"
        yield f"The runs were made with {listed(summary['libraries'])}{leiden * (summary['refined_by'] == 'leiden')}."
    yield (
        f"The {counted(summary['nodes'], 'linked member')}, in {counted(summary['edges'], 'linked pair')}, "
        f"fell into {counted(summary['communities'], 'community')}, with a modularity of {summary['modularity']:.2f}."
    )
    if unread := summary.get("unread"):
        yield (
            f"Of those members, {unread:,} had not been read and took no part in the search; each was put with the "
            "community that links to it most."
        )
    if isolated := summary["isolated"]:
        yield f"The map leaves out {counted(isolated, 'member')} without a known link to or from another."
    if named := own_names(made):
        yield f"We named {counted(len(named), 'community')} ourselves."


def own_names(made: NetworkMap) -> dict[str, int]:
    """The user's names that are in use, each with the number of its community."""
    return follow(made.graph.graph["community_names"], made.nodes.community)


def annotations(study: StoredStudy) -> Iterator[str]:
    tags, members = stored_tags(study), study.members()
    counts = Counter(field for site in members for field in tags_of(site, tags))
    if fields := [
        f"“{field}” ({counts[field]:,} of {len(members):,})" for field in tag_fields(tags) if counts[field]
    ]:
        yield f"We tagged the members by {listed(fields, 20)}."
    if corrected := len(list(study.decisions(CORRECTIONS).names())):
        yield f"In scholars' profiles we made {counted(corrected, 'correction')} by hand."
