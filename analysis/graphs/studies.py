"""A study's members, the links among them and their texts."""

from collections.abc import Callable, Iterable
from functools import cache

import networkx as nx

from topiccrawl.study import Study

Texts = Callable[[str], Iterable[str]]

_ATTRIBUTES = ("title", "url", "status", "step", "layer", "reason", "pages", "crawl_state")
_PAGES_READ = 30


def study_network(study: Study) -> nx.DiGraph:
    """The seeds and included sites, each with what the study knows of it."""
    graph = nx.DiGraph()
    for site in study.members():
        graph.add_node(site.site, **{name: getattr(site, name) for name in _ATTRIBUTES})
    graph.add_weighted_edges_from(
        link for link in study.links() if link.source in graph and link.target in graph
    )
    return graph


def study_texts(study: Study) -> Texts:
    """A function from a member to the texts of some of its pages, taken evenly from all of them."""

    @cache
    def page_keys() -> dict[str | None, list[str]]:
        index = study.site_index()
        keys: dict[str | None, list[str]] = {}
        for page in study.pages():
            keys.setdefault(index.owner(page.url, page.site), []).append(page.key)
        return keys

    def texts(site: str) -> list[str]:
        keys = sorted(page_keys().get(site, []))
        count = min(len(keys), _PAGES_READ)
        pages = study.get_pages([keys[place * len(keys) // count] for place in range(count)], text=True)
        return [f"{page.title}\n{page.text}" for _, page in sorted(pages.items())]

    return texts
