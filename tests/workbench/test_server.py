"""Who gets an answer, what bad input gives, and that decisions from several sides all stay."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

from support.programs import export, topiccrawl
from support.web import crawl


@pytest.fixture(scope="module")
def bench(workbench, crawled):
    with workbench(crawled) as bench:
        yield bench


def test_only_loopback_with_the_token_and_the_own_origin_gets_an_answer(bench):
    listening = [
        one.laddr.ip for one in psutil.Process(bench.process.pid).net_connections() if one.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    stranger, user = requests.Session(), bench.session()
    stranger.trust_env = False
    decision = {"site": "reef1.org", "verdict": "out"}
    refused = [
        *(
            stranger.get(bench.root + path)
            for path in ("/", "/?token=guess", "/map.json", "/download/sites.csv", "/x")
        ),
        stranger.post(f"{bench.root}/decide", decision),
        stranger.get(bench.address, headers={"Host": "example.org"}),
        stranger.get(bench.address, headers={"Host": "localhost.example.org"}),
        *(
            user.post(f"{bench.root}/decide", decision, headers=headers)
            for headers in (
                {"Origin": "http://127.0.0.1:1"},
                {"Origin": "null"},
                {"Sec-Fetch-Site": "same-site"},
            )
        ),
    ]
    assert [answer.status_code for answer in refused] == [403] * len(refused)
    assert not any("study.sqlite" in answer.text or answer.cookies for answer in refused)
    assert "10 members" in user.get(bench.root).text


def test_pasted_text_is_never_the_name_of_a_file(bench, tmp_path):
    (tmp_path / "private.txt").write_text("secret.example.org\n")
    answer = bench.session().post(f"{bench.root}/seeds", {"seeds": str(tmp_path / "private.txt")})
    assert "1 bad line" in answer.text
    assert "secret" not in answer.text


@pytest.mark.parametrize(
    ("path", "form", "message"),
    [
        ("/sites?page=99&sort=-nothing&list=x&at=-4", None, "reef1.org"),
        ("/review?linked=many&q=no+such+site", None, "No site matches"),
        ("/site?name=unknown.org", None, "no site unknown.org"),
        ("/pages", None, "has no topic"),
        ("/methods", None, "For your paper"),
        ("/download/report.html", None, "From candidates to members"),
        ("/figure", {"title": "x" * 300}, "200 characters at most"),
        ("/search?q=%22coral", None, "quot"),
        ("/search?q=coral&by=shoe", None, "tag in the field shoe"),
        ("/download/nothing.csv", None, "Not found"),
        ("/tag", {"site": "reef1.org", "field": "status", "value": "x"}, "own columns"),
        ("/tag", {"field": "a", "value": "x", "back": "//example.org/../sites"}, "Tick some sites"),
        ("/merge", {"site": "reef1.org"}, "two sites or more"),
        (
            "/decide?of=review&q=shop",
            {"verdict": "in", "all": "yes", "digest": "of another list"},
            "nothing was decided",
        ),
        ("/undo", {"entry": "7"}, "no entry 7"),
        ("/start", {"seeds": "a.org", "goal": "pages"}, "what the pages should be about"),
        ("/compare", {}, "Choose the file"),
    ],
)
def test_bad_input_is_explained(bench, path, form, message):
    answer = bench.session().request("GET" if form is None else "POST", bench.root + path, data=form)
    assert answer.status_code < 500
    assert answer.url.startswith(bench.root)
    assert message in answer.text


def test_a_file_that_is_no_study_and_a_port_in_use_are_refused(bench, tmp_path):
    (tmp_path / "seeds.txt").write_text("example.org\n" * 20)
    assert "not a database" in topiccrawl("open", tmp_path / "seeds.txt", "--no-browser", check=False).stderr
    port = bench.root.rpartition(":")[2]
    done = topiccrawl("open", tmp_path / "new.sqlite", "--no-browser", "--port", port, check=False)
    assert f"cannot listen on port {port}" in done.stderr
    assert not (tmp_path / "new.sqlite").exists()


@pytest.mark.parametrize("store", ["sqlite", "mongodb"])
def test_two_tabs_a_command_and_a_crawl_lose_no_decision(workbench, crawled, web, store, tmp_path, request):
    new_study = tmp_path / "study.sqlite" if store == "sqlite" else request.getfixturevalue("mongodb_uri")
    topiccrawl("copy", crawled, new_study)
    with workbench(new_study) as bench:

        def tab(topic):
            session = bench.session()
            for number in range(3):
                session.post(f"{bench.root}/decide", {"site": f"{topic}-shop{number}.org", "verdict": "in"})
                session.post(
                    f"{bench.root}/tag", {"site": "reef0.org", "field": f"{topic}{number}", "value": "yes"}
                )

        with ThreadPoolExecutor(5) as pool:
            jobs = [
                pool.submit(crawl, "forward", new_study, web.url),
                pool.submit(topiccrawl, "exclude", new_study, "reef4.org", "ice4.org"),
                pool.submit(topiccrawl, "tag", new_study, "reef0.org", "command=yes"),
                *(pool.submit(tab, topic) for topic in ("reef", "ice")),
            ]
        assert all(job.exception() is None for job in jobs)
        session = bench.session()
        assert "14 members" in session.get(f"{bench.root}/review").text
        assert len(session.get(f"{bench.root}/map.json").json()["nodes"]["id"]) == 14
    rows = {row["site"]: row for row in export(new_study, "sites")}
    assert [name for name, row in rows.items() if row["status"] == "rejected"] == ["ice4.org", "reef4.org"]
    assert list(rows["reef0.org"].values()).count("yes") == 7


def test_every_screen_says_what_is_missing_in_a_study_without_links(workbench, web, tmp_path):
    crawl("forward", tmp_path / "study.sqlite", web.url, seeds="http://reef-shop0.org/")
    expected = {
        "/review": "Nothing is left to review",
        "/check": "No member to check yet",
        "/sites?list=left+out": "No site matches",
        "/map.json": "no links between them",
        "/export": "There is no figure yet",
        "/download/map.pdf": "no links between them",
    }
    with workbench(tmp_path / "study.sqlite") as bench:
        session = bench.session()
        assert [
            path for path, words in expected.items() if words not in session.get(bench.root + path).text
        ] == []


def test_the_pages_to_download_are_the_members_unless_all_are_asked_for(workbench, study):
    topiccrawl("exclude", study, "reef1.org")
    with workbench(study) as bench:
        user = bench.session()
        members, stored = (
            user.get(f"{bench.root}/download/{name}.csv").text for name in ("pages", "all-pages")
        )
    assert "http://reef0.org/" in members
    assert ("http://reef1.org/" in members, "http://reef1.org/" in stored) == (False, True)
