"""One 503 among other answers changes nothing."""

import pytest

from support.programs import export
from support.web import crawl, serve, site


def in_turn(*statuses):
    """Answers with each status once, and then with the last for ever."""
    left = list(statuses)
    return lambda _: (left.pop(0) if len(left) > 1 else left[0],)


def states(tmp_path, pages, seeds):
    with serve(pages) as web:
        crawl("forward", tmp_path / "s.sqlite", web.url, seeds=seeds)
    return {row["site"]: (row["crawl_state"], row["pages"]) for row in export(tmp_path / "s.sqlite", "sites")}


def test_the_other_www_form_of_an_entry_page_is_still_tried(tmp_path):
    pages = {"http://a.org/": in_turn(503, 404), **site("www.a.org", 3)}
    assert states(tmp_path, pages, "http://a.org/") == {"a.org": ("complete", "3")}


@pytest.mark.parametrize("statuses", [(503, 502), (502, 502, 502, 502, 503)])
def test_a_dead_host_does_not_look_blocked(tmp_path, statuses):
    pages = {"http://gone.org/robots.txt": in_turn(*statuses), **site("a.org", 1)}
    assert states(tmp_path, pages, "http://a.org/,http://gone.org/")["gone.org"] == ("dead", "0")
