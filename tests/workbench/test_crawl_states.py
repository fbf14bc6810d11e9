"""The Crawl screen and the start form show the study: its failures, its seeds and limits, and each of its crawls."""

import csv
import html
import io
import re
import shutil
import socket
import time
from contextlib import contextmanager

import pytest
from cryptography.hazmat.primitives.serialization import Encoding
from playwright.sync_api import expect

from support.archives import warc
from support.browser import assert_accessible
from support.connections import https, issue
from support.programs import environment
from support.screens import CRAWL, statuses
from support.web import HTML, crawl, page, serve
from topiccrawl.cli.seeds import seeds
from topiccrawl.errors import UserError
from topiccrawl.workbench.app import create_app
from topiccrawl.workbench.bench import Bench
from topiccrawl.workbench.wording import message_of

OF_THE_TERMINAL = re.compile(r"topiccrawl [a-z]+ |\s-[as] |\s--[a-z]|\b(?:max|min)_[a-z]+|\b[A-Z]+_[A-Z]+\b")


@pytest.fixture
def opened(monkeypatch):
    """Opens the workbench in this process. Its crawls are real ones, through `proxy` or straight to loopback."""

    @contextmanager
    def client(study, proxy, *settings):
        monkeypatch.setattr("os.environ", environment(proxy))
        with Bench(str(study), ["DOWNLOAD_DELAY=0", *settings]) as bench:
            client = create_app(bench, "token").test_client()
            client.get("/static/icon.svg?token=token")
            yield client

    return client


def words(answer):
    """What a screen says, less the crawl's log."""
    markup = re.sub(r"<head>.*</head>|<details id=.log.*</details>", "", answer.text, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def ended(client):
    deadline = time.monotonic() + 120
    while "pulse running" in (answer := client.get("/")).text and time.monotonic() < deadline:
        time.sleep(0.2)
    return words(answer)


def test_seeds_that_gave_nothing_are_named_after_a_restart_and_mended(workbench, open_tab, tmp_path):
    study = tmp_path / "study.sqlite"
    with workbench(study) as bench:
        tab = open_tab(bench)
        tab.fill("[name=seeds]", "http://raef0.org/\nhttp://ise0.org/")
        tab.get_by_text("Limits and rules").click()
        tab.get_by_label("Pages in all").fill("3")
        tab.get_by_label("Admit sites by").select_option("strength")
        tab.get_by_role("button", name="Start the crawl").click()
        expect(tab.locator("h1")).to_have_text("No seed could be reached", **CRAWL)
    with workbench(study) as bench:
        tab = open_tab(bench)
        expect(tab.locator("h1")).to_have_text("No seed could be reached")
        expect(tab.locator("#silent td.words")).to_have_text(["ise0.org", "raef0.org"])
        assert_accessible(tab)
        tab.get_by_role("link", name="Mend the seeds").click()
        expect(tab.locator("[name=seeds]")).to_have_value("http://ise0.org/\nhttp://raef0.org/\n")
        tab.fill("[name=seeds]", "http://reef0.org/\nhttp://ice0.org/")
        tab.get_by_role("button", name="Start the crawl").click()
        expect(tab.locator("h1")).to_have_text("The crawl has reached “Pages in all”", **CRAWL)
        tab.get_by_role("link", name="Raise the limit").click()
        expect(tab.get_by_label("Pages in all")).to_have_value("3")
        assert_accessible(tab)
        tab.get_by_label("Pages in all").fill("")
        tab.fill("[name=seeds]", "http://reef0.org/")
        tab.get_by_role("button", name="Start the crawl").click()
        expect(tab.locator("h1")).to_have_text("The crawl is finished", **CRAWL)
    assert {name for name, status in statuses(study).items() if status != "rejected"} == {
        f"reef{n}.org" for n in range(5)
    }
    assert not any("ice" in name for name in statuses(study))


def test_uploaded_seeds_outlast_another_column_a_form_error_and_a_stop(workbench, open_tab, tmp_path):
    rows = [
        f"#{n},Lab,https://scholar.google.com/citations?user={n},http://reef{n}.org/,http://ice{n}.org/"
        for n in range(3)
    ]
    (tmp_path / "labs.csv").write_text("\n".join(["No,Name,Scholar URL,Homepage,Partner", *rows]))
    with workbench(tmp_path / "study.sqlite", delay=1) as bench:
        tab, ice = open_tab(bench), "".join(f"http://ice{n}.org/\n" for n in range(3))
        tab.set_input_files("[name=file]", tmp_path / "labs.csv")
        expect(tab.get_by_label("From labs.csv, column")).to_have_value("Homepage")
        tab.get_by_label("From labs.csv, column").select_option("Partner")
        expect(tab.locator("[name=seeds]")).to_have_value(ice)
        tab.get_by_label("A topic’s pages").check()
        tab.get_by_role("button", name="Start the crawl").click()
        expect(tab.get_by_role("alert")).to_contain_text("what the pages should be about")
        tab.fill("[name=topic]", "sea ice")
        tab.get_by_role("button", name="Start the crawl").click()
        tab.get_by_role("button", name="Stop").click()
        expect(tab.locator("h1")).to_have_text("The crawl is stopped", **CRAWL)
        tab.get_by_role("link", name="Change seeds or topic").click()
        expect(tab.locator("[name=seeds]")).to_have_value(ice)
        expect(tab.locator("[name=topic]")).to_have_value("sea ice")


def test_each_topic_has_its_own_state_and_its_own_corpus(opened, study, web):
    with opened(study, web.url) as client:
        form = {"crawl": "new", "seeds": "http://reef0.org/\nhttp://ice0.org/"}
        client.post("/start", data=form | {"topic": "coral reefs"})
        client.post("/stop")
        ended(client)
        client.post("/start", data=form | {"topic": "glaciers permafrost"})
        assert "Topic: coral-reefs stopped Topic: glaciers-permafrost finished" in ended(client)
        assert "Resume" in words(client.get("/?crawl=topic:coral-reefs"))
        client.post("/resume", data={"crawl": "topic:coral-reefs"})
        ended(client)
        links = re.findall(r'href="(/download/relevant-pages.csv[^"]+)"', client.get("/export").text)
        for link, start in [
            *zip(links, ("reef", "ice"), strict=True),
            ("/pages.csv?list=relevant&topic=glaciers-permafrost", "ice"),
        ]:
            sites = [row["site"] for row in csv.DictReader(io.StringIO(client.get(link).text))]
            assert len(sites) >= 4 and {site[:-5] for site in sites} == {start}


def test_a_form_that_was_left_open_does_not_bring_old_seeds_back(opened, study):
    with opened(study, None) as client:
        mark = re.search(r'name="seeds_mark" value="(.*?)"', client.get("/start").text)[1]
        seeds(study, add=["reef1.org"], remove=["ice0.org"])
        form = {"seeds": "http://reef0.org/\nhttp://ice0.org/", "seeds_mark": mark}
        assert "have been changed to reef0.org and reef1.org" in client.post("/start", data=form).text
        assert "The seeds have changed" in words(client.get("/"))


def test_a_network_that_is_down_and_a_name_that_does_not_resolve(opened, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with opened(tmp_path / "offline.sqlite", f"http://127.0.0.1:{closed.getsockname()[1]}") as client:
            client.post("/start", data={"seeds": "http://reef0.org/", "admit": "strength"})
            said = ended(client)
    assert "No seed could be reached" in said and "the proxy does not answer" in said
    assert not OF_THE_TERMINAL.search(said)

    # The proxy says of a name that it cannot resolve what real ones say.
    with serve({}) as web, opened(tmp_path / "typo.sqlite", web.url) as client:
        client.post("/start", data={"seeds": "http://reef.invalid/", "admit": "strength"})
        assert "reef.invalid no server answers under this name" in ended(client)


def test_a_crawl_that_cannot_begin_says_why_after_a_restart(opened, web, tmp_path):
    with opened(tmp_path / "s.sqlite", web.url, f"WARC_REPLAY={tmp_path}/lost.warc") as client:
        client.post("/start", data={"seeds": "http://reef0.org/"})
        ended(client)
    with opened(tmp_path / "s.sqlite", web.url) as client:
        assert "lost.warc" in re.search("<h1>.*</h1>", client.get("/").text)[0]
        assert "Change the crawl" in words(client.get("/"))


def test_a_secure_seed_is_crawled_and_one_with_a_bad_certificate_is_named(opened, tmp_path):
    root = issue("Root", is_authority=True)
    (tmp_path / "root.pem").write_bytes(root.certificate.public_bytes(Encoding.PEM))
    with (
        https(tmp_path, issue("good", root)) as good,
        https(tmp_path, issue("bad")) as bad,
        opened(tmp_path / "s.sqlite", None, f"CA_CERTIFICATES={tmp_path}/root.pem") as client,
    ):
        client.post(
            "/start",
            data={"seeds": f"https://127.0.0.1:{good}/\nhttps://127.0.0.1:{bad}/", "admit": "strength"},
        )
        said = ended(client)
        assert "The crawl is finished" in said and f"127.0.0.1:{bad} its certificate is not valid" in said
        assert "Secure" in words(client.get(f"/site?name=127.0.0.1:{good}"))


def test_blocked_and_parked_members_are_told_apart_in_the_screens_words(opened, tmp_path):
    pages = {
        "http://hub.org/": page("http://wall.org/", "http://sold.org/", "http://hub.org/wiki/Arsenal_F.C."),
        "http://hub.org/wiki/Arsenal_F.C.": page(text="football club arsenal"),
        "http://wall.org/": (403, b"No", HTML),
        "http://sold.org/": page(title="sold.org", text="This domain is for sale. Buy this domain."),
    }
    with serve(pages) as web:
        crawl(
            "forward",
            study := tmp_path / "s.sqlite",
            web.url,
            seeds="http://hub.org/",
            min_links=1,
            max_sites=2,
        )
        crawl("focused", study, web.url, topic="football", seeds="http://hub.org/wiki/Arsenal_F.C.")
    with opened(study, None) as client:
        said = words(client.get("/?crawl=sites"))
        assert "refuses crawlers 1" in said and "domain is parked 1" in said
        assert re.findall(r'name="site" value="(.*?)"', client.get("/sites?state=no+page").text) == [
            "sold.org",
            "wall.org",
        ]
        said = client.post(
            "/pages",
            data={"url": "http://hub.org/wiki/Arsenal_F.C.", "verdict": "out"},
            follow_redirects=True,
        )
        assert "Marked 1 page as not relevant to football" in said.text
        screens = "/ /?crawl=sites /start /review /pages /check /sites /merges /search?q=x /terms /history"
        for path in [
            *screens.split(),
            "/export",
            "/site?name=sold.org",
            "/pages?topic=none",
            "/download/samples.csv",
        ]:
            assert not OF_THE_TERMINAL.search(words(client.get(path))), path


def test_two_studies_with_real_capture_dates_are_compared(opened, tmp_path):
    for year, linked in ((2019, "kelp"), (2024, "algae")):
        hosts = {
            "reef": [f"http://{linked}.org/", "http://atoll.org/"],
            "atoll": ["http://reef.org/"],
            linked: [],
        }
        captures = [
            (f"http://{host}.org/", year, 200, HTML, page(*links).encode()) for host, links in hosts.items()
        ]
        (archive := tmp_path / f"{year}.warc.gz").write_bytes(warc(*captures))
        crawl(
            "forward",
            tmp_path / f"{year}.sqlite",
            None,
            {"WARC_REPLAY": archive},
            seeds="http://reef.org/",
            min_links=1,
        )
    with opened(shutil.copy(tmp_path / "2024.sqlite", tmp_path / "now.sqlite"), None) as client:
        client.post("/compare", data={"file": (tmp_path / "2019.sqlite").open("rb")})
        report = words(client.get("/comparison/compare.html"))
        assert report.startswith("From 2019.sqlite (January 2019) to now.sqlite (January 2024)")
        assert "algae.org" in report
        assert "read from an archive" in client.post("/resume", follow_redirects=True).text


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("s has no topic: `topiccrawl crawl focused` makes one", "S has no topic."),
        ("max_pages=0: input should be at least 1", "“Pages in all” (0): input should be at least 1."),
        ("no page x. A page can be given with -a examples=", "No page x."),
        ("'max_pages=3 --x' is not a site's name", "'max_pages=3 --x' is not a site's name."),
    ],
)
def test_messages_lose_the_terminals_words_and_keep_the_users(message, shown):
    assert message_of(UserError(message)) == shown
