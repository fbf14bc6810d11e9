"""A study's members, the links among them and their texts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable

import networkx as nx

from topiccrawl.expansion.robustness.result import current_support
from topiccrawl.sites.corpus import Corpus, has_corpus
from topiccrawl.sites.tags import stored_tags, tag_fields, tags_of
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.without_text import lacks_text

Texts = Callable[[str], Iterable[str]]

#: The fields that are worked out from all of a site's pages, and therefore only when they are asked for.
PAGE_FIELDS = ("class", "topic")
#: The fields that members have while the study's robustness is measured and up to date.
SUPPORT_FIELDS = ("support", "core")
#: The kind of decision that holds the user's name for a community, with the members that it had then.
NAMES = "names"
#: The collection in which a copy without text holds the keywords of each community, with its members.
KEYWORDS = "keywords"
_ATTRIBUTES = ("title", "url", "status", "step", "layer", "reason", "pages", "crawl_state")
#: A node has these only in a study where some member has a value.
_IF_ANY = ("kind", "probability", "topic_score")
_FIRST_PAGES = 3
_OTHER_PAGES = 7


def study_network(study: StoredStudy, fields: Collection[str] = ()) -> nx.DiGraph:
    """The seeds and included sites, each with what the study knows of it, its tags, and the page `fields` named."""
    graph = nx.DiGraph(community_names=dict(study.decisions(NAMES).items()))
    graph.graph["community_keywords"] = dict(study.own(KEYWORDS).items())
    members, tags = study.members(), stored_tags(study)
    untagged = dict.fromkeys(tag_fields(tags), "")
    judged = (name for name in _IF_ANY if any(getattr(site, name) not in (None, "") for site in members))
    attributes = (*_ATTRIBUTES, *judged)
    support = current_support(study)
    for site in members:
        known = {name: getattr(site, name) for name in attributes}
        if support:
            share = support[site.site]
            known |= {"support": round(share, 3), "core": "yes" if share == 1 else "no"}
        graph.add_nodes_from([(site.site, known | untagged | tags_of(site, tags))])
    graph.add_weighted_edges_from(
        link for link in study.links() if link.source in graph and link.target in graph
    )
    for field in PAGE_FIELDS:
        if field in fields and field not in map(str.casefold, untagged):
            nx.set_node_attributes(graph, _commonest(study, field), field)
    return graph


def _commonest(study: StoredStudy, field: str) -> dict[str, str]:
    """For each member, the class of most of its pages, or the topic to which most of its pages are relevant."""
    if field == "class":
        pages = Corpus(study).pages() if has_corpus(study) else study.pages()
        votes = ((page, page.predicted) for page in pages if page.predicted)
    else:
        votes = (
            (page, name) for name in study.topics() for page in study.topic(name).pages() if page.relevant
        )
    index = study.site_index()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for page, value in votes:
        if member := index.owner(page.url, page.site):
            counts[member][value] += 1
    return {member: max(sorted(values), key=values.__getitem__) for member, values in counts.items()}


def study_texts(study: StoredStudy) -> Texts:
    """A function from a member to the texts of its first pages, and of some taken evenly from the others."""
    if lacks_text(study):
        return lambda _: ()
    corpus = Corpus(study)

    def texts(site: str) -> list[str]:
        keys = sorted(corpus.keys_of(site), key=len)
        first, others = keys[:_FIRST_PAGES], keys[_FIRST_PAGES:]
        chosen = first + others[:: len(others) // _OTHER_PAGES + 1]
        pages = study.get_pages(chosen, text=True)
        return [f"{pages[key].title}\n{pages[key].text}" for key in chosen if key in pages]

    return texts
