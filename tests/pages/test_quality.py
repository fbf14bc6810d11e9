"""Floors for the figures of benchmarks/main_text.py."""

import pytest

from support.labelled_pages import metadata_scores, own_text_kept, post_scores, recorded_pages, text_scores
from topiccrawl.pages.parse import parse_page


def parsed(shared, name):
    return ((page[0], parse_page(*page)) for page in recorded_pages(shared, name))


@pytest.mark.parametrize(("name", "count", "floor"), [("news", 181, 0.975), ("articles", 146, 0.89)])
def test_main_text(shared, name, count, floor):
    texts = {url: page.text for url, page in parsed(shared, name)}
    assert len(texts) == count
    assert text_scores(shared, name, texts)[2] >= floor


def test_dates_and_authors(shared):
    found = {url: (page.published, page.author) for url, page in parsed(shared, "dated")}
    dates, authors = metadata_scores(shared, found)
    assert len(found) == 120
    assert dates >= 0.87
    assert authors >= 0.68


def test_blog_posts(shared):
    right = post_scores(shared, parse_page)
    assert right["date"] == right["posts"] == 60
    assert min(right["author"], right["title"]) >= 54
    assert right["ends"] >= 50


def test_homepages_and_publication_lists_keep_their_own_text(shared):
    assert own_text_kept((url, page.text, page.full_text) for url, page in parsed(shared, "labs")) >= 0.92
