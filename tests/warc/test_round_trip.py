"""A crawl that is recorded, and then replayed with its web gone."""

import gzip
from collections import Counter
from dataclasses import replace
from itertools import count

import pytest
from warcio.archiveiterator import ArchiveIterator

from support.web import HTML, crawl, page, redirect, serve, site
from topiccrawl.storage import open_stored

SEEDS = "a.test,dead.test,http://shy.test/"
SETTINGS = {"DOWNLOAD_MAXSIZE": 50_000, "RETRY_TIMES": 2}


def troubled_web():
    tries = count()
    paths = "flaky down dropped gate huge paper packed secret gone é gbk".split()
    return {
        **site("b.test", 4),
        "http://shy.test/robots.txt": (503,),
        "http://www.a.test/": page(*(f"/{path}" for path in paths), "http://b.test/"),
        "http://www.a.test/robots.txt": "User-agent: *\nDisallow: /secret",
        "http://www.a.test/flaky": lambda _: page("http://b.test/1") if next(tries) > 1 else (503,),
        "http://www.a.test/down": (500,),
        "http://www.a.test/dropped": lambda _: False,
        "http://www.a.test/gate": lambda request: (
            page("http://b.test/2")
            if request.headers["Cookie"]
            else redirect("/gate", Set_Cookie="id=crumb-77")
        ),
        "http://www.a.test/huge": page(text="x" * 60_000),
        "http://www.a.test/paper": (200, b"%!PS", {"Content-Type": "application/postscript"}),
        "http://www.a.test/packed": (
            200,
            gzip.compress(page(title="中文").encode()),
            HTML | {"Content-Encoding": "gzip"},
        ),
        "http://www.a.test/%C3%A9": redirect("http://www.a.test/ü".encode().decode("latin-1")),
        "http://www.a.test/%C3%BC": page(title="Moved here"),
        "http://www.a.test/gbk": redirect("http://www.a.test/新".encode("gbk").decode("latin-1")),
        "http://www.a.test/%D0%C2": page(title="新"),
    }


def content(path):
    with open_stored(path) as study:
        visits = [
            replace(visit, fetched_at="", changed_at="") for visit in study.visits(text=True, links=True)
        ]
        return visits, list(study.sites()), list(study.links())


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    with serve(troubled_web()) as web:
        proxy = web.url.replace("//", "//ada:proxy-password@")
        settings = SETTINGS | {"WARC_RECORD": folder / "warc", "WARC_FILE_BYTES": 10_000}
        crawl("forward", folder / "live.sqlite", proxy, settings, seeds=SEEDS)
    return folder


def test_a_replay_gives_the_same_study_with_no_network_and_no_delay(recorded, tmp_path):
    with serve({}) as web:
        settings = SETTINGS | {"WARC_REPLAY": recorded / "warc", "DOWNLOAD_DELAY": 1000}
        crawl("forward", tmp_path / "again.sqlite", web.url, settings, seeds=SEEDS)
    assert not web.log
    visits, sites, _ = live = content(recorded / "live.sqlite")
    assert content(tmp_path / "again.sqlite") == live
    assert {visit.title for visit in visits} >= {"中文", "新", "Moved here", "b.test"}
    assert len({visit.skip for visit in visits}) == 9
    assert {member.site: member.pages for member in sites} == {
        "a.test": 6,
        "b.test": 4,
        "dead.test": 0,
        "shy.test": 0,
    }


def test_the_files_are_standard_and_hold_no_secret(recorded):
    files = sorted((recorded / "warc").iterdir())
    assert len(files) > 1
    kinds = Counter()
    for path in files:
        with path.open("rb") as stream:
            for number, record in enumerate(ArchiveIterator(stream, check_digests="raise")):
                record.content_stream().read()
                assert record.digest_checker.passed and (record.rec_type == "warcinfo") == (number == 0)
                kinds[record.rec_type] += 1
    assert kinds["request"] == kinds["response"] + kinds["metadata"] and kinds["metadata"]
    everything = b"".join(gzip.decompress(path.read_bytes()) for path in files)
    for secret in (b"crumb-77", b"proxy-password", b"YWRhOnByb3h5", b"Cookie:", b"Authorization:"):
        assert secret not in everything
    assert everything.count(b"WARC-Truncated: unspecified") == 1


@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("WARC_REPLAY", "", "is empty"),
        ("REPLAY_DATE", "2019", "needs an archive"),
        ("WARC_RECORD", __file__, "not a folder"),
    ],
)
def test_a_crawl_that_cannot_use_its_archive_never_starts(setting, value, message, tmp_path):
    with serve(site("a.test", 1)) as web:
        done = crawl(
            "coverage", tmp_path / "s.sqlite", web.url, {setting: value}, check=False, seeds="a.test"
        )
    assert done.returncode == 1 and message in done.stderr and not web.log
