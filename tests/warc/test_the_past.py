"""One archive of many years gives a study for each, from files and from a real archive server."""

from datetime import UTC, datetime

import brotli
import pytest
import zstandard
from scrapy.settings import Settings

from support.archives import pywb, warc
from support.web import HTML, crawl, page, serve
from topiccrawl.errors import UserError
from topiccrawl.study import Skip, open_study
from topiccrawl.warc.dates import replay_period

FRONT = page("/old", "/moved", "/br", "/zstd", "/never", "/late", title="2010").encode()
YEARS = warc(
    ("http://a.test/", 2010, 200, HTML, FRONT),
    ("http://a.test/", 2020, 200, HTML, page("/old", title="2020").encode()),
    ("http://a.test/old", 2010, 200, HTML, page(title="old").encode()),
    ("http://a.test/old", 2019, 404, HTML, b"gone"),
    ("http://a.test/late", 2018, 200, HTML, page(title="late").encode()),
    ("http://a.test/moved", 2010, 301, {"Location": "/here"}, b""),
    ("http://a.test/here", 2009, 200, HTML, page(title="here").encode()),
    ("http://a.test/br", 2011, 200, HTML | {"Content-Encoding": "br"}, brotli.compress(b"<title>br</title>")),
    (
        "http://a.test/zstd",
        2011,
        200,
        HTML | {"Content-Encoding": "zstd"},
        zstandard.compress(b"<title>z</title>"),
    ),
)
#: From the start of 2009 to the end of 2011. The only capture of `/late` is too far from it.
IN_2010 = {
    "/": ("2010", "2010-01-01"),
    "/old": ("old", "2010-01-01"),
    "/moved": (Skip.REDIRECT, "2010-01-01"),
    "/here": ("here", "2009-01-01"),
    "/br": ("br", "2011-01-01"),
    "/zstd": ("z", "2011-01-01"),
}


def crawled(study, settings):
    with serve({}) as web:
        crawl("forward", study, web.url, settings, env={"no_proxy": "127.0.0.1"}, seeds="http://a.test/")
    assert not web.log
    return outcomes(study)


def outcomes(study):
    """What each path gave and when, but for what the archive lacks."""
    with open_study(study) as opened:
        return {
            visit.url.partition("a.test")[2]: (visit.skip or visit.title, visit.fetched_at[:10])
            for visit in opened.visits()
            if visit.skip != Skip.NOT_ARCHIVED
        }


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "years.warc.gz").write_bytes(YEARS)
    return tmp_path / "years.warc.gz"


def test_a_file_gives_the_captures_nearest_to_the_date(archive, tmp_path):
    assert crawled(tmp_path / "2010.sqlite", {"WARC_REPLAY": archive, "REPLAY_DATE": 2010}) == IN_2010
    assert crawled(tmp_path / "2019.sqlite", {"WARC_REPLAY": archive, "REPLAY_DATE": "2019-06"}) == {
        "/": ("2020", "2020-01-01"),
        "/old": (Skip.NOT_FOUND, "2019-01-01"),
    }


def test_pywb_gives_the_same_and_a_recording_of_it_keeps_the_dates(archive, tmp_path):
    with pywb(tmp_path, archive) as address:
        settings = {"WARC_REPLAY": address, "REPLAY_DATE": 2010, "WARC_RECORD": tmp_path / "copy"}
        assert crawled(tmp_path / "s.sqlite", settings) == IN_2010
    assert crawled(tmp_path / "again.sqlite", {"WARC_REPLAY": tmp_path / "copy"}) == IN_2010


def test_the_wayback_machines_redirects_and_failures_are_not_the_sites(tmp_path):
    dated = HTML | {"Memento-Datetime": "Fri, 01 Jan 2010 00:00:00 GMT"}
    captures = {
        "http://a.test/": (200, page("/moved", "/broken", title="front").encode(), dated),
        "http://a.test/moved": (301, b"", dated | {"Location": "/web/20100101000000id_/http://a.test/here"}),
        "http://a.test/here": (200, page(title="here").encode(), dated),
        "http://a.test/broken": (503,),
    }

    def wayback(path):
        stamp, _, url = path.removeprefix("/web/").partition("id_/")
        if url in captures and stamp != "20100101000000":
            return 302, b"", {"Location": f"/web/20100101000000id_/{url}"}
        return captures.get(url)

    with serve(wayback) as server:
        found = crawled(tmp_path / "s.sqlite", {"WARC_REPLAY": f"{server.url}/web/", "REPLAY_DATE": 2010})
    assert found.pop("/broken")[0] == Skip.ARCHIVE_DOWN
    assert found == {
        "/": ("front", "2010-01-01"),
        "/moved": (Skip.REDIRECT, "2010-01-01"),
        "/here": ("here", "2010-01-01"),
    }


def test_a_study_keeps_to_its_date(archive, tmp_path):
    study, seeds = tmp_path / "s.sqlite", "http://a.test/"
    with serve({}) as web:
        settings = {"WARC_REPLAY": archive, "REPLAY_DATE": 2015}
        empty = crawl("forward", study, web.url, settings, check=False, seeds=seeds)
        assert "holds no web response from 2014-01-01 to 2016-12-30" in empty.stderr
        assert crawled(study, {"WARC_REPLAY": archive, "REPLAY_DATE": 2010}) == IN_2010
        live = crawl("forward", study, web.url, check=False)
    assert live.returncode == 1
    assert f"add -s WARC_REPLAY={archive} -s REPLAY_DATE=2010" in live.stderr
    assert not web.log


def period(date, margin=0):
    return replay_period(Settings({"REPLAY_DATE": date, "REPLAY_MARGIN_DAYS": margin}))


@pytest.mark.parametrize(
    ("written", "margin", "start", "end"),
    [
        (2019, 0, "2019-01-01", "2019-12-31T23:59:59"),
        ("2020-02", 1, "2020-01-31", "2020-03-01T23:59:59"),
        ("2019/6/3", "0", "2019-06-03", "2019-06-03T23:59:59"),
        ("20190603", "365", "2018-06-03", "2020-06-02T23:59:59"),
        ("2019-06-03T08:00+02:00", 1, "2019-06-02T06:00", "2019-06-04T06:00"),
    ],
)
def test_a_date_names_a_period(written, margin, start, end):
    assert period(written, margin) == tuple(
        datetime.fromisoformat(one).replace(tzinfo=UTC) for one in (start, end)
    )


@pytest.mark.parametrize("written", ["06/03/2019", "2019-13", "last year"])
def test_what_is_no_date_is_refused(written):
    with pytest.raises(UserError, match="write 2019, 2019-06"):
        period(written)


@pytest.mark.parametrize("margin", ["-1", "a year", "", 10**7])
def test_what_is_no_margin_is_refused(margin):
    with pytest.raises(UserError, match="write a number of days"):
        period(2019, margin)
