"""A command loads only the libraries that it needs, which is what makes it start quickly."""

import re

import pytest

from support.archives import warc
from support.programs import topiccrawl
from support.web import crawl_arguments

ANALYSIS = {"numpy", "pandas", "scipy", "sklearn", "networkx", "matplotlib", "gensim", "jieba", "torch"}
JUDGE = {"numpy", "scipy"}
OTHER_PROGRAMS = {"pymongo", "redis", "playwright", "flask", "pypdfium2"}
CRAWLING = {"scrapy", "twisted", "aiohttp", "turbohtml", "warcio"}
# Only a command that is given a site's name needs the list of public suffixes.
SUFFIXES = {"tldextract", "requests"}


def loaded_by(*line, cwd):
    done = topiccrawl(*line, cwd=cwd, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "typer" in loaded
    return loaded


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A folder with the study s.sqlite, and what its crawl loaded."""
    folder = tmp_path_factory.mktemp("start")
    page = ("http://a.test/", 2020, 200, {}, b"<p>We work with <a href=http://b.test/>others</a>.")
    (folder / "a.warc.gz").write_bytes(warc(page))
    line = crawl_arguments("forward", "s.sqlite", {"WARC_REPLAY": "a.warc.gz"}, seeds="a.test", admit=None)
    return folder, loaded_by(*line, cwd=folder)


def test_a_crawl_loads_no_library_for_analysis_but_those_of_its_judge(crawled):
    folder, loaded = crawled
    assert loaded & (ANALYSIS | OTHER_PROGRAMS) <= JUDGE
    line = crawl_arguments(
        "forward", "t.sqlite", {"WARC_REPLAY": "a.warc.gz"}, seeds="a.test", admit="strength"
    )
    assert not loaded_by(*line, cwd=folder) & (ANALYSIS | OTHER_PROGRAMS)


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("--help", set()),
        ("status s.sqlite", set()),
        ("export s.sqlite sites", set()),
        ("why s.sqlite b.test", SUFFIXES),
        ("why s.sqlite http://a.test/unseen", SUFFIXES),
        ("include s.sqlite b.test", SUFFIXES),
    ],
)
def test_a_quick_command_loads_no_heavy_library(crawled, line, allowed):
    loaded = loaded_by(*line.split(), cwd=crawled[0])
    assert loaded & (ANALYSIS | OTHER_PROGRAMS | CRAWLING | SUFFIXES) <= allowed
