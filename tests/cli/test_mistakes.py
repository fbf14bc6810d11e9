"""A user's mistake is one line and a non-zero exit."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.programs import ROOT, environment, export, topiccrawl
from support.web import crawl, serve, site
from topiccrawl.console import without_passwords


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("crawl forward", "no seeds are given"),
        ("crawl forward -a seeds=nothing", "no usable seed"),
        ("crawl forward -a seeds=gone.txt", "no file gone.txt"),
        (
            "crawl forward -a seeds=127.0.0.1 -a minlinks=3",
            "unknown argument minlinks; did you mean min_links?",
        ),
        ("crawl forward -a seeds=127.0.0.1 -a max_pages=many", "max_pages=many"),
        ("crawl forward -a seeds=127.0.0.1 -a study=notes", "not a database"),
        ("crawl forward -a seeds=127.0.0.1 -s DOWNLOAD_DELAY=slow", "DOWNLOAD_DELAY"),
        ("crawl forward -s ROBOTSTXT_OBEY=no", "ROBOTSTXT_OBEY=no: the setting must be 1 or 0"),
        ("crawl forward -s CONCURRENT_REQUESTS_PER_DOMAIN=0", "a whole number, 1 or more"),
        ("crawl forward -L loud", "LOG_LEVEL=loud"),
        ("crawl froward", "no spider froward"),
        ("status gone.sqlite", "no study at gone.sqlite"),
        ("status ~drafts/s.sqlite", "no study at ~drafts/s.sqlite"),
        ("export notes pags", "no table pags"),
        ("export notes pages --since 01/02/2027", "write 2027-01-31"),
    ],
)
def test_one_line(tmp_path, line, cause):
    (tmp_path / "notes").write_text("not a study, but some notes")
    with serve({}) as web:
        done = topiccrawl(*line.split(), cwd=tmp_path, proxy=web.url, check=False)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


def test_a_store_that_is_down_is_named_without_its_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"mongodb://me:secret@127.0.0.1:{closed.getsockname()[1]}/s?serverSelectionTimeoutMS=100"
        done = topiccrawl("status", uri, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: cannot use the study mongodb://me:***@")


@pytest.mark.parametrize("password", ["plain", "with/slash", "at@and/slash", "12345"])
def test_any_password_is_masked(password):
    assert without_passwords(f"redis://me:{password}@host:1/0") == "redis://me:***@host:1/0"


def test_a_port_is_no_password():
    seeds = "http://a.org:81/@ada,http://[::1]:81/@bob"
    assert without_passwords(seeds) == seeds


def test_two_topics_do_not_mix_in_the_default_study(tmp_path):
    with serve({**site("a.org", 2), **site("b.org", 2)}) as web:
        assert crawl("forward", None, web.url, cwd=tmp_path, check=False, seeds="typo.org").returncode == 3
        crawl("forward", None, web.url, cwd=tmp_path, seeds="a.org")
        refused = crawl("forward", None, web.url, cwd=tmp_path, check=False, seeds="b.org")
        assert (refused.returncode, "Name a study" in refused.stderr) == (1, True)
        crawl("forward", None, web.url, cwd=tmp_path, seeds="b.org,a.org")
    assert [row["site"] for row in export(tmp_path / "study.sqlite", "sites")] == ["a.org", "b.org"]


def test_scrapy_itself_runs_the_project(tmp_path):
    line = [Path(sys.executable).with_name("scrapy"), "crawl", "forward", "-s", "DOWNLOAD_DELAY=0", "-a"]
    with serve(site("a.org", 2)) as web:
        variables = environment(web.url, TOPICCRAWL_STUDY=str(tmp_path / "s.sqlite"))
        good, bad = (
            subprocess.run([*line, argument], cwd=ROOT, env=variables, capture_output=True, text=True)
            for argument in ("seeds=a.org", "sedes=a.org")
        )
    assert (good.returncode, bad.returncode, bad.stderr.count("\n")) == (0, 1, 1)
    assert len(export(tmp_path / "s.sqlite", "pages")) == 2


def test_passwords_among_the_options_of_a_uri_are_masked():
    uri = "mongodb://host/db?tls=true&tlsCertificateKeyFilePassword={}&w=1"
    assert without_passwords(uri.format("s3cret")) == uri.format("***")


def test_a_demo_on_a_taken_port_names_the_port_and_the_way_out():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = topiccrawl("demo", "--serve", "--port", port, check=False)
    assert done.returncode == 1
    assert (
        done.stderr
        == f"Error: cannot serve on port {port}: Address already in use. --port 0 takes a free one\n"
    )
