"""One archive of many years gives a study for each, from files and from a real archive server."""

import subprocess
import time
from datetime import UTC, datetime
from itertools import count
from urllib.parse import urlsplit

import brotli
import pytest
import zstandard
from scrapy.settings import Settings

from support.archives import pywb, warc
from support.programs import command, environment, export, topiccrawl
from support.web import HTML, crawl, crawl_arguments, page, serve
from topiccrawl.errors import UserError
from topiccrawl.storage import Skip, open_stored
from topiccrawl.warc.dates import replay_period

DATED = HTML | {"Memento-Datetime": "Fri, 01 Jan 2010 00:00:00 GMT"}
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
    with open_stored(study) as opened:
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
    captures = {
        "http://a.test/": (200, page("/moved", "/broken", title="front").encode(), DATED),
        "http://a.test/moved": (301, b"", DATED | {"Location": "/web/20100101000000id_/http://a.test/here"}),
        "http://a.test/here": (200, page(title="here").encode(), DATED),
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


def capture():
    return 200, page("/").encode(), DATED


def through(server, study, seeds, check=True, **settings):
    return crawl("forward", study, None, {"WARC_REPLAY": server.url, **settings}, check, seeds=seeds, hops=0)


def original(path):
    return path.partition("id_/")[2]


def states(study):
    return {row["site"]: row["crawl_state"] for row in export(study, "sites") if row["status"] == "seed"}


def limited(refusals, headers):
    """An archive of one-page sites that answers 429 from its fourth request on, `refusals` times."""
    numbers = count(-3)
    return lambda path: (
        (429, b"", headers) if 0 <= next(numbers) < refusals else capture() if path.endswith("/") else None
    )


MANY = ",".join(f"http://s{number}.test/" for number in range(20))


def test_after_a_429_no_queued_request_is_sent(tmp_path):
    with serve(limited(1000, {})) as server:
        line = crawl_arguments("forward", tmp_path / "s.sqlite", {"WARC_REPLAY": server.url}, seeds=MANY)
        with subprocess.Popen(
            command(*line), env=environment(), stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                said = next(line for line in process.stderr if "429" in line)
                time.sleep(2)
            finally:
                process.kill()
    assert "All requests stop for " in said
    assert len(server.log) == 4


def test_the_crawl_goes_on_after_the_pause_that_the_archive_asks_for(tmp_path):
    with serve(limited(1, {"Retry-After": "2"})) as server:
        through(server, tmp_path / "s.sqlite", MANY)
    assert server.log[4][0] - server.log[3][0] >= 2
    assert set(states(tmp_path / "s.sqlite").values()) == {"complete"}


@pytest.mark.parametrize(("seconds", "refusals"), [(1, 2), (3600, 1)])
def test_a_second_429_or_a_long_pause_ends_the_run_and_costs_no_site(tmp_path, seconds, refusals):
    with serve(limited(refusals, {"Retry-After": str(seconds)})) as server:
        done = through(server, tmp_path / "s.sqlite", MANY, check=False)
        assert (done.returncode, len(server.log)) == (3, 3 + refusals)
        assert "raise DOWNLOAD_DELAY" in done.stderr
        assert set(states(tmp_path / "s.sqlite").values()) == {"pending"}
        through(server, tmp_path / "s.sqlite", MANY)
    assert set(states(tmp_path / "s.sqlite").values()) == {"complete"}


def test_a_plain_spider_stops_for_the_archive_too(tmp_path):
    (tmp_path / "mine.py").write_text(
        f"import scrapy\nclass Plain(scrapy.Spider):\n name = 'plain'\n start_urls = {MANY.split(',')}"
    )
    with serve(limited(1000, {"Retry-After": "1"})) as server:
        settings = ["-s", "SPIDER_MODULES=mine", "-s", f"WARC_REPLAY={server.url}", "-s", "DOWNLOAD_DELAY=0"]
        done = topiccrawl("crawl", "plain", *settings, cwd=tmp_path, check=False)
    assert (done.stderr.count("Error: 127.0.0.1 answers 429"), len(server.log)) == (1, 5)


FOLDER = {
    "http://a.test/": page("/~smith", "/~jones/"),
    "http://a.test/~smith/": page("papers.html", title="Smith"),
    "http://a.test/~smith/papers.html": page(title="Papers"),
    "http://a.test/~jones": page("news.html", title="Jones"),
    "http://a.test/news.html": page(title="News"),
}
FOLDER_TITLES = {
    "/": "A page",
    "/~smith": Skip.REDIRECT,
    "/~smith/": "Smith",
    "/~smith/papers.html": "Papers",
    "/~jones/": Skip.REDIRECT,
    "/~jones": "Jones",
    "/news.html": "News",
}


def titles(study, settings):
    return {path: title for path, (title, _) in crawled(study, settings).items()}


@pytest.mark.parametrize("named_by", ["link", "redirect"])
def test_relative_links_start_from_the_url_that_was_captured(tmp_path, named_by):
    def wayback(path):
        url = next((url for url in FOLDER if url.rstrip("/") == original(path).rstrip("/")), None)
        if url and named_by == "redirect" and path != (exact := f"/20100101000000id_/{url}"):
            return 302, b"", {"Location": exact}
        link = {"Link": f'<{url}>; rel="original"'} if named_by == "link" else {}
        return url and (200, FOLDER[url].encode(), DATED | link)

    with serve(wayback) as server:
        settings = {"WARC_REPLAY": server.url, "WARC_RECORD": tmp_path / "copy"}
        assert titles(tmp_path / "s.sqlite", settings) == FOLDER_TITLES
    assert titles(tmp_path / "again.sqlite", {"WARC_REPLAY": tmp_path / "copy"}) == FOLDER_TITLES


def test_pywb_names_the_url_that_was_captured(tmp_path):
    captures = ((url, 2010, 200, HTML, html.encode()) for url, html in FOLDER.items())
    (tmp_path / "a.warc.gz").write_bytes(warc(*captures))
    with pywb(tmp_path, tmp_path / "a.warc.gz") as address:
        assert titles(tmp_path / "s.sqlite", {"WARC_REPLAY": address}) == FOLDER_TITLES


#: What another crawler was told, years ago.
TURNED_AWAY = {
    "http://a.test/robots.txt": (503, b"", {"Retry-After": "3600"}),
    "http://a.test/": (200, page("/busy", "/calm").encode(), HTML),
    "http://a.test/busy": (429, b"", {"Retry-After": "3600"}),
    "http://a.test/calm": (200, page().encode(), HTML),
    "http://busy.test/robots.txt": (429, b"", {}),
    "http://busy.test/": (429, b"", {}),
}


@pytest.mark.parametrize("source", ["file", "online"])
def test_a_failure_that_another_crawler_met_blocks_nothing_and_is_not_retried(tmp_path, source):
    def wayback(path):
        answer = TURNED_AWAY.get(original(path))
        return answer and (*answer[:2], answer[2] | DATED)

    captures = ((url, 2010, status, headers, body) for url, (status, body, headers) in TURNED_AWAY.items())
    (file := tmp_path / "a.warc.gz").write_bytes(warc(*captures))
    with serve(wayback) as server:
        replayed = file if source == "file" else server.url
        seeds = "http://a.test/,http://busy.test/,http://lacking.test/"
        through(server, tmp_path / "s.sqlite", seeds, WARC_REPLAY=replayed)
    assert states(tmp_path / "s.sqlite") == {
        "a.test": "partial",
        "busy.test": "not-archived",
        "lacking.test": "not-archived",
    }
    assert len(export(tmp_path / "s.sqlite", "pages")) == 2
    details = {row["url"]: row["detail"] for row in export(tmp_path / "s.sqlite", "skipped")}
    assert details["http://a.test/busy"] == "its capture is an HTTP 429"
    assert len(set(server.asked(robots=True))) == len(server.log)


def test_a_page_answers_before_a_nearer_failure(tmp_path):
    captures = [("http://a.test/", 2010, 503, {}, b""), ("http://a.test/", 2009, 200, HTML, page().encode())]
    (tmp_path / "a.warc.gz").write_bytes(warc(*captures))
    found = crawled(tmp_path / "s.sqlite", {"WARC_REPLAY": tmp_path / "a.warc.gz", "REPLAY_DATE": 2010})
    assert found == {"/": ("A page", "2009-01-01")}


def test_a_site_that_the_archive_lacks_excludes_or_fails_for_is_not_dead(tmp_path):
    def error(status, name, **headers):
        return status, b"<title>Wayback</title>", HTML | headers | {"X-Archive-Wayback-Runtime-Error": name}

    excluded = "the archive excludes it"
    cases = {
        "lacking": (None, "not-archived", ""),
        "blocked": (error(403, "AdministrativeAccessControlException: Blocked"), "not-archived", excluded),
        "robots": (error(200, "RobotAccessControlException: Blocked By Robots"), "not-archived", excluded),
        "legal": ((451,), "not-archived", excluded),
        "unplayable": (error(200, "BadContentException", **DATED), "not-archived", "cannot play"),
        "index": (error(503, "ResourceIndexNotAvailableException"), "archive-down", "HTTP 503: Resource"),
        "failing": ((500,), "archive-down", "HTTP 500"),
        "gone": ((404, b"", DATED), "dead", ""),
    }

    def wayback(path):
        name = urlsplit(original(path)).hostname.removeprefix("www.").removesuffix(".test")
        return cases[name][0] if name in cases else capture() if path.endswith("/") else None

    study = tmp_path / "s.sqlite"
    with serve(wayback) as server:
        through(server, study, ",".join(f"http://{name}.test/" for name in ("a", *cases)))
    assert states(study) == {"a.test": "complete"} | {f"{name}.test": case[1] for name, case in cases.items()}
    details = {row["site"]: row["detail"] for row in export(study, "skipped")}
    assert [name for name, case in cases.items() if case[2] not in details[f"{name}.test"]] == []
    methods = " ".join(topiccrawl("methods", study).stdout.split())
    assert "5 sites that had no page in the archive" in methods
    assert "2 sites that could not be read because the archive failed" in methods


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
