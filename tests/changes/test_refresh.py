"""A study crawled again into a new one, told in words, and copied for publishing."""

import shlex
import shutil
import subprocess
from pathlib import Path
from threading import Event

import pytest

from support.changing_web import web
from support.programs import command, environment, export, topiccrawl
from support.stored import everything_in
from support.web import crawl, page, serve
from topiccrawl.analysis import compare_studies, describe_methods
from topiccrawl.checking.sample import Belongs, draw, give_answers
from topiccrawl.storage import open_stored

FAST = ("-s", "DOWNLOAD_DELAY=0")


@pytest.fixture
def curated(studies, tmp_path):
    path = Path(shutil.copy(studies[0], tmp_path / "curated.sqlite"))
    topiccrawl("exclude", path, "star7.org")
    return path


def content(path):
    with open_stored(path) as study:
        pages = [(one.key, one.title, one.text, one.links) for one in study.pages(text=True, links=True)]
        return [(site.site, site.status, site.pages) for site in study.members()], list(study.links()), pages


def test_a_killed_refresh_resumes_and_an_unchanged_web_costs_no_body(curated, tmp_path):
    before, new, sent, half_way = curated.read_bytes(), tmp_path / "new.sqlite", [], Event()
    pages = web(later=False, sent=sent)
    line = ["refresh", curated, "--study", new, *FAST]
    with serve(lambda url: ("tea3" in url and half_way.set()) or pages.get(url)) as server:
        with subprocess.Popen(
            command(*line), env=environment(server.url), stderr=subprocess.DEVNULL
        ) as first:
            assert half_way.wait(120)
            first.kill()
        with open_stored(new) as study:
            assert study.is_unfinished()
        assert "topiccrawl compare" in topiccrawl(*line, proxy=server.url).stderr
        again = crawl("forward", new, server.url).stderr
    assert sent == [] and curated.read_bytes() == before
    members, links, stored = content(curated)
    assert content(new) == (members, links, [one for one in stored if not one[0].startswith("star7")])
    same = compare_studies(curated, new)
    assert {*same.sites.change, *same.links.change, *same.communities.change} == {"stayed"}
    assert not same.cautions and same.words.empty
    assert "less than a day old" in again and f"topiccrawl refresh {new} --study" in again


def test_a_refresh_repeats_every_crawl_and_downloads_what_changed(tmp_path):
    old, new = tmp_path / "old.sqlite", tmp_path / "new.sqlite"
    pages = {"http://a.org/": page("http://b.org/", text="reef coral"), "http://b.org/": page(text="coral")}
    with serve(pages) as server:
        crawl("forward", old, server.url, seeds="http://a.org/", min_links=1)
        crawl("focused", old, server.url, topic="coral reef", name="reefs", max_pages=7)
        pages |= {
            "http://a.org/": page("http://c.org/", text="reef"),
            "http://c.org/": page(text="coral reef"),
        }
        topiccrawl("refresh", old, "--study", new, *FAST, proxy=server.url)
    with open_stored(old) as earlier, open_stored(new) as later:
        assert [site.site for site in later.members()] == ["a.org", "c.org"]
        assert {one.key for one in later.topic("reefs").pages()} == {"a.org/", "c.org/"}
        assert [one.arguments for one in later.crawls().values()] == [
            one.arguments for one in earlier.crawls().values()
        ]
    assert "for the topic “reefs”" in describe_methods(new).paragraph
    before = old.read_bytes()
    for source, target in ((old, old), (new, old)):
        assert "name a new study" in topiccrawl("refresh", source, "--study", target, check=False).stderr
    assert old.read_bytes() == before


def test_the_methods_tell_the_record_and_their_commands_repeat_the_study(curated, tmp_path):
    with open_stored(curated) as study:
        draw(study)
        give_answers(study, {site.site: Belongs.YES for site in study.sites(status="included")})
    methods = describe_methods(curated)
    assert "the share of those members that belong, was 100%" in methods.paragraph
    for fact in (
        "7 seed sites (bird0.org, ",
        "found 33 sites that the seeds link to and admitted 33, needing at least a link strength of 3",
        "39 sites with 117 pages",
        "excluded 1 site",
    ):
        assert fact in methods.paragraph
    assert any(source.startswith("Thelwall") for source in methods.sources)
    assert topiccrawl("methods", curated).stdout.strip() == str(methods)
    with serve(web(later=False)) as server:
        for line in methods.commands:
            topiccrawl(*shlex.split(line)[1:], proxy=server.url, cwd=tmp_path)
    assert content(tmp_path / "repeated.sqlite")[:2] == content(curated)[:2]


def test_a_copy_without_text_keeps_the_verdicts_and_can_be_refreshed(tmp_path):
    old, public = tmp_path / "old.sqlite", tmp_path / "public.sqlite"
    secrets = (b"Zanzibar", b"Quokka", b"Xylophone", b"ann@a.org")
    front = (
        "<title>Ann Lee</title><meta name=author content=Xylophone><h1>Ann Lee</h1><p>Professor of Zanzibar studies"
        '<p>Email: <a href="mailto:ann@a.org">ann@a.org</a><p><a href="http://b.org/">Quokka</a>'
    )
    with serve({"http://a.org/": front, "http://b.org/": page(text="Zanzibar")}) as server:
        crawl("forward", old, server.url, seeds="http://a.org/", min_links=1)
        crawl("scholar", old, server.url, seeds="http://a.org/")
        topiccrawl("include", old, "b.org")
        topiccrawl("copy", old, public, "--no-text")
        assert "topiccrawl refresh" in crawl("forward", public, server.url, check=False).stderr
        topiccrawl("refresh", public, "--study", tmp_path / "new.sqlite", *FAST, proxy=server.url)
    assert [secret for secret in secrets if secret in everything_in(old)] == list(secrets)
    assert [secret for secret in secrets if secret in everything_in(public)] == []
    for table in ("sites", "links"):
        assert export(public, table) == export(old, table)
    assert describe_methods(public) == describe_methods(old)
    assert content(tmp_path / "new.sqlite") == content(old)


def test_a_refresh_works_into_mongodb(studies, mongodb_uri):
    with serve(web(later=False, sent=(sent := []))) as server:
        topiccrawl("refresh", studies[0], "--study", mongodb_uri, *FAST, proxy=server.url)
    assert sent == [] and set(compare_studies(studies[0], mongodb_uri).sites.change) == {"stayed"}
    assert "40 sites with 120 pages" in describe_methods(mongodb_uri).paragraph
