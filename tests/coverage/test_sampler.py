"""The sampler against real studies, with the fetching done by hand."""

import random
from collections import Counter, defaultdict
from itertools import count

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topiccrawl.sampling.sample import Lead, Sample
from topiccrawl.sampling.sampler import MAX_OVERLAP, Limits, Sampler
from topiccrawl.sampling.stored import Design, SampleLog, sampled_pages
from topiccrawl.storage import Link, Page, Skip, open_stored
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of


@pytest.fixture(scope="module")
def draw(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("studies"), count()

    def draw(web, starts, max_pages, *, forgetful=False, seed=0, per_sample=None, per_site=None, levels=None):
        """`web` gives a URL's links, or the URL that it redirects to. A forgetful sampler dies after each fetch."""
        limits = Limits(max_pages, per_sample, per_site, levels, 10, lambda _: True)
        with open_stored(folder / f"{next(numbers)}.sqlite", create=True) as study:
            sampler, asked = None, []
            while True:
                if forgetful or sampler is None:
                    samples = [Sample(url, [Lead(url)], seed) for url in starts]
                    sampler = Sampler(study, samples, limits, SampleLog(study, Design("bfs")))
                if not (tasks := sampler.advance(lambda _: True)):
                    break
                fetched = [task.url for task in (tasks[-3:] if forgetful else tasks)]
                study.put_pages([visit(web, url) for url in fetched])
                asked += fetched
            assert len(asked) == len(set(asked))
            found = defaultdict(dict)
            for page in sampled_pages(study):
                found[page.sample][page.url] = page.level
            assert {page.url for page in study.pages()} == {url for urls in found.values() for url in urls}
            return found

    return draw


def visit(web, url):
    answer = web.get(url)
    skip = Skip.NOT_FOUND if answer is None else Skip.REDIRECT if isinstance(answer, str) else ""
    targets = [answer] if skip == Skip.REDIRECT else answer or []
    links = [Link(target, site_of(target), "") for target in targets]
    return Page(page_key(url), url, site_of(url), skip=skip, links=links)


def url_of(number):
    return f"http://s{number % 4}.test/{number}"


def star(host, size):
    leaves = [f"http://{host}/{number:05}" for number in range(size)]
    return {f"http://{host}/": leaves} | {leaf: [] for leaf in leaves}


numbers = st.integers(0, 35)
webs = st.dictionaries(
    numbers.map(url_of), st.lists(numbers.map(url_of), max_size=8) | numbers.map(url_of), min_size=20
)


@settings(max_examples=25)
@given(webs, st.sets(numbers.map(url_of), min_size=1, max_size=4), st.integers(4, 30))
def test_samples_are_strictly_breadth_first_exact_and_resumable(draw, web, starts, max_pages):
    graph = nx.DiGraph()
    for url, answer in web.items():
        is_redirect = isinstance(answer, str)
        graph.add_node(url)
        graph.add_edges_from(
            ((url, to) for to in ([answer] if is_redirect else answer)), weight=not is_redirect
        )
    samples = draw(web, sorted(starts), max_pages)
    reachable = set()
    for start in starts & web.keys():
        clicks = nx.single_source_dijkstra_path_length(graph, start)
        clicks = {url: number for url, number in clicks.items() if isinstance(web.get(url), list)}
        reachable |= clicks.keys()
        levels = samples.get(start, {})
        assert levels.items() <= clicks.items()
        assert all(url in levels for url in clicks if clicks[url] < max(levels.values(), default=0))
    assert len({url for levels in samples.values() for url in levels}) == min(max_pages, len(reachable))
    assert draw(web, sorted(starts), max_pages, forgetful=True) == {k: v for k, v in samples.items() if v}


@settings(max_examples=15)
@given(webs, st.integers(1, 3))
def test_no_site_exceeds_its_cap(draw, web, cap):
    samples = draw(web, sorted(web)[:3], 30, per_site=cap)
    sites = Counter(map(site_of, {url for levels in samples.values() for url in levels}))
    assert max(sites.values(), default=0) <= cap


def test_a_capped_site_is_filled_in_spite_of_its_dead_links(draw):
    web = star("a.test", 40)
    web = {url: links for number, (url, links) in enumerate(web.items()) if number % 2 == 0}
    assert len(draw(web, ["http://a.test/"], 100, per_site=15)["http://a.test/"]) == 15


def test_the_budget_is_shared_evenly_and_leftovers_go_to_the_others(draw):
    web = star("a.test", 100) | star("b.test", 100) | star("c.test", 4)
    starts = ["http://a.test/", "http://b.test/", "http://c.test/", "http://dead.test/"]
    assert [len(levels) for levels in draw(web, starts[:2], 61).values()] == [31, 30]
    assert [len(levels) for levels in draw(web, starts, 61).values()] == [28, 28, 5]


def test_overlapping_samples_share_pages_up_to_their_size(draw):
    web = star("a.test", 100)
    web["http://b.test/"] = web["http://a.test/"]
    first, second = draw(web, ["http://a.test/", "http://b.test/"], 1000, per_sample=70).values()
    assert len(first) == len(second) == 70
    assert 39 < len(first.keys() & second.keys()) < 60  # two independent draws of 69 from 100


def test_many_samples_of_one_small_web_do_bounded_work(draw):
    web = star("a.test", 300)
    starts = [f"http://start{number}.test/" for number in range(100)]
    web |= dict.fromkeys(starts, web["http://a.test/"])
    assert sum(map(len, draw(web, starts, 500).values())) <= MAX_OVERLAP * 500 * 2


def test_a_level_is_cut_at_random_and_a_larger_budget_only_adds(draw):
    web = star("a.test", 3000)
    small, large, other = (
        draw(web, ["http://a.test/"], pages, seed=seed)["http://a.test/"].keys() - {"http://a.test/"}
        for pages, seed in ((300, 0), (600, 0), (300, 1))
    )
    assert small < large
    assert len(small & other) < 60
    assert 120 < sum(url < "http://a.test/01500" for url in small) < 180


def test_a_level_of_mostly_dead_links_is_drawn_again_until_it_is_used_up(draw):
    web = star("a.test", 1400)
    live = random.Random(0).sample(web["http://a.test/"], 100)
    web = {"http://a.test/": web["http://a.test/"]} | {url: [f"{url}/below"] for url in live}
    web |= {f"{url}/below": [] for url in live}
    levels = draw(web, ["http://a.test/"], 1000, per_sample=110)["http://a.test/"]
    assert Counter(levels.values()) == {0: 1, 1: 100, 2: 9}


def test_levels_end_a_sample(draw):
    web = {url_of(number): [url_of(number + 1)] for number in range(10)}
    assert list(draw(web, [url_of(0)], 100, levels=2)[url_of(0)].values()) == [0, 1, 2]
