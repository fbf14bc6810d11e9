import itertools
import random

import networkx as nx
import pytest

from topiccrawl.analysis import map_source, write_map
from topiccrawl.storage import Page, Site, SiteLink, open_stored

TOPICS = {
    "birds": "warbler migration nesting plumage",
    "stars": "telescope galaxy nebula orbit",
    "tea": "茶叶 龙井 普洱 茶园",
}
TITLES = {
    "birds1.org": "</script><img src=x onerror=alert(1)><!-- {label} $\\bad{$ \x1b[31m",
    "birds2.org": '=HYPERLINK("http://example.org","x")',
}


@pytest.fixture(scope="session")
def titles():
    return TITLES


@pytest.fixture(scope="session")
def fill_study():
    """Stores a synthetic web: three topics of six sites, one unread site, one unlinked and one rejected."""

    def fill(location):
        sites, links, pages = [], [], []
        for topic, terms in TOPICS.items():
            names = [f"{topic}{number}.org" for number in range(6)]
            links += [SiteLink(a, b, 3 + (b == names[0])) for a, b in itertools.permutations(names, 2)]
            for number, name in enumerate(names):
                status, step = ("included", "forward") if number else ("seed", "seed")
                url, title = f"http://{name}/", TITLES.get(name, f"The {name} society")
                reason = f"3 pages of {names[0]} link to it"
                sites.append(Site(name, status, step, (number + 2) // 3, reason, 2, "complete", url, title))
                for path in ("", "about"):
                    text = " and ".join(random.Random(name + path).sample(terms.split(), 4))
                    pages.append(
                        Page(f"{name}/{path}", url + path, name, 200, text=f"Society newsletter. {text}")
                    )
        links += [
            SiteLink("birds0.org", name, 1) for name in ("stars0.org", "tea0.org", "gone.org", "ads.com")
        ]
        sites += [
            Site("gone.org", "included", "forward", 1, "linked", 0, "dead", "javascript:alert(1)"),
            Site("alone.org", "seed", "seed", 0, "seed", 0, "blocked"),
            Site("ads.com", "rejected", "forward", reason="commercial"),
        ]
        with open_stored(location, create=True) as study:
            study.put_pages(pages)
            study.replace_web(sites, links)
        return location

    return fill


@pytest.fixture(scope="session")
def study_path(tmp_path_factory, fill_study):
    return fill_study(tmp_path_factory.mktemp("study") / "study.sqlite")


@pytest.fixture(scope="session")
def study_map(study_path):
    return map_source(study_path)


@pytest.fixture(scope="session")
def map_folder(tmp_path_factory, study_map):
    return write_map(study_map, tmp_path_factory.mktemp("map")).parent


@pytest.fixture(scope="session")
def planted():
    """Six groups of 25 nodes: node n is in group n // 25."""
    return nx.planted_partition_graph(6, 25, 0.35, 0.01, seed=1, directed=True)
