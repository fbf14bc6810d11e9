"""The order in which a site is read, and where its walk ends."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from support.programs import export
from support.topics import RIVERS
from support.web import crawl, is_about_server, page, serve
from topiccrawl.crawl.frontier import BARREN_PAGES, Frontier
from topiccrawl.crawl.paces import Paces, Remainder

FACETS = [f"tag{number}=1" for number in range(12)]


def news_and_library(url):
    """Sixty stories that each link to another site, behind six pages of news, beside a library without end."""
    path, _, query = url.removeprefix("http://a.org").partition("?")
    number = int(path.rpartition("/")[2] or 0) if path != "/library" else 0
    text = RIVERS.prose(5, random.Random(path))
    if path == "/library":
        chosen = set(filter(None, query.split("&")))
        return page(*("/library?" + "&".join(sorted({*chosen, facet})) for facet in FACETS), text=text)
    if path.startswith("/news/"):
        stories = [f"/story/{10 * number + place}" for place in range(10)]
        return page(*stories, *[f"/news/{number + 1}"] * (number < 5), text=text)
    return (
        page(f"http://peer{number}.org/", text=text) if number or path != "/" else page("/library", "/news/0")
    )


def stories_of(tmp_path, **arguments):
    with serve(lambda url: None if is_about_server(url) else news_and_library(url)) as web:
        crawl("forward", tmp_path / "s.sqlite", web.url, seeds="http://a.org/", hops=0, **arguments)
    [site] = export(tmp_path / "s.sqlite", "sites")
    return sum("/story/" in url for url in web.asked()), len(web.asked()), site["crawl_state"]


def test_a_site_ends_when_only_a_library_of_nothing_new_is_left(tmp_path):
    stories, requests, state = stories_of(tmp_path, admit=None)
    assert (stories, state) == (60, "capped")
    assert requests <= 1 + 6 + 60 + 1 + len(FACETS) + BARREN_PAGES


def test_under_the_published_rules_it_goes_on_to_its_budget_but_facets_wait(tmp_path):
    assert stories_of(tmp_path, pages_per_site=130) == (60, 130, "capped")


def test_dead_links_do_not_end_a_site(tmp_path):
    pages = {"http://a.org/": page(*(f"/gone{number}" for number in range(2 * BARREN_PAGES)), "/last")}
    with serve(pages | {"http://a.org/last": page(text="The end.")}) as web:
        crawl("forward", tmp_path / "s.sqlite", web.url, seeds="http://a.org/", admit=None)
    assert [(row["pages"], row["crawl_state"]) for row in export(tmp_path / "s.sqlite", "sites")] == [
        ("2", "complete")
    ]


def test_one_page_under_two_addresses_links_once_and_a_near_copy_again(tmp_path):
    front = page("/index.html", "/print", "/near", "http://b.org/", text="We work with them.")
    pages = {f"http://a.org/{path}": front for path in ("", "index.html", "print")}
    with serve(pages | {"http://a.org/near": front.replace("them", "these")}) as web:
        crawl("forward", tmp_path / "s.sqlite", web.url, seeds="http://a.org/", hops=0)
    assert [row["weight"] for row in export(tmp_path / "s.sqlite", "links")] == ["2"]


PATHS = st.lists(st.from_regex(r"(/[ab1]){0,3}(/|\.pdf|/index\.html|\?[pq]=1)?", fullmatch=True), max_size=30)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(PATHS, st.integers(1, 8), st.randoms(use_true_random=False))
def test_every_url_is_handed_out_once_whatever_the_pages_bring(paths, size, dice):
    frontier, urls = Frontier("a.org", ends_early=False), [f"http://a.org/x{path}" for path in paths]
    for url in urls:
        frontier.add(url, dice.randrange(3))
    taken = []
    while frontier.is_open():
        batch = frontier.take(size, of_a_host=3)
        assert 0 < len(batch) <= min(size, 3)
        for task in batch:
            frontier.note(task, dice.random(), is_page=True)
            frontier.add(task.url)
        taken += (task.url for task in batch)
    assert sorted(taken) == sorted(set(urls))


def test_the_time_left_is_the_slowest_hosts_or_all_pages_at_an_archives_pace():
    left = [Remainder("a.org", 2000, crawl_delay=10), Remainder("b.org", 200), Remainder("c.org", 100)]
    paces = Paces(delay=1)
    assert paces.seconds_for(left) == 20_000
    paces.note("c.org", 3)
    assert paces.seconds_for(left[1:]) == 300
    assert (
        Paces(delay=1, is_one_host=True).seconds_for([Remainder(f"{n}.org", 2000) for n in range(100)])
        == 400_000
    )
