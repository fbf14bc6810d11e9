"""A study never changes behind its owner's back: not by another crawl, a rerun, a fault or a second writer."""

import random
import signal
import subprocess
import threading
from collections import Counter
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from support.programs import command, environment, export, topiccrawl, wait_until
from support.web import crawl, crawl_arguments, page, redirect, serve, site
from topiccrawl.storage import open_stored

SEEDS = "http://cs.a.edu/,http://cs.b.edu/"
MEMBERS = {"seeds": SEEDS, "min_links": 3, "pages_per_site": 12}
WORDS = ["zebra migration herds cross the savanna river", "compilers parse grammars into syntax trees"]


def made_up_web():
    """Five sites that are larger than their budgets, with deep links between them, so that order matters."""
    dice, hosts = random.Random(3), [f"cs.{name}.edu" for name in "abcde"]
    pages = {}
    for host in hosts:
        for number in range(25):
            inner = [f"/{dice.randrange(1, 28)}" for _ in range(3)]
            outer = f"http://{dice.choice(hosts)}/{dice.randrange(1, 25)}"
            weak = ["http://cs.weak.edu/"] if number == 0 else []
            text = f"{WORDS[number % 2]} " * 3 + f"page{host[3]}{number}"
            pages[f"http://{host}/{number or ''}"] = page(*inner, outer, *weak, title=host, text=text)
    return pages | site("cs.weak.edu", 2)


PAGES = made_up_web()


def web_of(study):
    with open_stored(study) as opened:
        sites = [(one.site, one.status, one.reason, one.pages, one.crawl_state) for one in opened.sites()]
        return sites, list(opened.links())


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    study = tmp_path_factory.mktemp("clean") / "s.sqlite"
    with serve(PAGES) as web:
        crawl("forward", study, web.url, **MEMBERS)
    sites, links = web_of(study)
    assert [state for _, status, _, _, state in sites if status != "rejected"] == ["capped"] * 4
    return sites, links


@pytest.fixture
def study(tmp_path):
    return tmp_path / "s.sqlite"


@contextmanager
def started(spider, study, web, settings=None, cwd=None, **arguments):
    line = command(*crawl_arguments(spider, study, settings, **arguments))
    with subprocess.Popen(line, env=environment(web.url), stderr=subprocess.PIPE, text=True, cwd=cwd) as run:
        try:
            yield run
        finally:
            run.kill()


class Faulty:
    """The made-up web, but where `fault(url)` gives an answer."""

    def __init__(self, fault=None):
        self.fault = fault

    def __call__(self, url):
        return (self.fault and self.fault(url)) or PAGES.get(url)


def portal(url):
    return page(title="Sign in") if "portal.net" in url else redirect("http://wifi.portal.net/login")


def test_topics_stand_beside_the_members_and_beside_each_other(study, clean):
    with serve(PAGES) as web:
        crawl("focused", study, web.url, seeds="http://cs.e.edu/", topic="zebra migration", max_pages=20)
        topic_sites = export(study, "sites")
        assert {row["step"] for row in topic_sites} <= {"seed", "focused"}
        crawl("forward", study, web.url, **MEMBERS)
        assert web_of(study) == clean
        zebras = export(study, "pages", "--topic", "zebra-migration")
        said = crawl("focused", study, web.url, topic="compilers grammars", max_pages=20).stderr
    assert "the topic compilers-grammars" in said
    assert web_of(study) == clean
    assert export(study, "pages", "--topic", "Zebra-Migration") == zebras
    assert export(study, "sites", "--topic", "zebra-migration") == topic_sites
    assert [url for url, count in Counter(web.asked()).items() if count > 1 and url in PAGES] == []
    unknown = topiccrawl("export", study, "pages", "--topic", "lions", check=False)
    assert "its topics are zebra-migration, compilers-grammars" in unknown.stderr


def test_a_revisit_changes_nothing_that_the_members_counted(study):
    pages = site("cs.a.edu", 3, {"http://cs.old.edu/": 3})
    with serve(pages) as web:
        crawl("forward", study, web.url, seeds="http://cs.a.edu/", min_links=3)
        pages["http://cs.a.edu/1"] = page("http://cs.new.edu/", text="All is different now.")
        assert "1 changed" in crawl("focused", study, web.url, revisit="0s").stderr
        crawl("forward", study, web.url, count="pages")  # which counts every page again
    assert web_of(study)[1] == [("cs.a.edu", "cs.old.edu", 3)]
    assert (
        "different"
        in {row["url"]: row for row in export(study, "pages", "--text")}["http://cs.a.edu/1"]["text"]
    )


def test_a_rerun_keeps_the_arguments_and_says_what_changes(tmp_path, study):
    (tmp_path / "words.txt").write_text("cs.c.edu\n")
    with serve(PAGES) as web:

        def expand(*options):
            line = ["expand", "--study", study, "-s", "DOWNLOAD_DELAY=0", *options]
            return topiccrawl(*line, proxy=web.url, cwd=tmp_path).stderr

        expand(SEEDS, "-a", "min_links=1", "-a", "hops=2", "-a", "blocklist=words.txt", "-a", "max_pages=70")
        first = web_of(study)
        (tmp_path / "words.txt").unlink()
        web.log.clear()
        assert "Kept from earlier runs: min_links=1, hops=2, blocklist=" in expand()
        assert (web_of(study), web.asked()) == (first, [])
        said = expand("-a", "max_pages=", "-a", "min_links=2")
    assert "Changed: min_links=2, was 1." in said
    assert "Changed: max_pages=none, was 70." in said
    assert len(export(study, "pages")) > 70
    assert {row["site"]: row["reason"] for row in export(study, "sites")}["cs.c.edu"].startswith("blocklist")


def test_a_topic_keeps_its_scope_and_strategy_and_its_examples(tmp_path, study):
    (folder := tmp_path / "examples").mkdir()
    (folder / "one.txt").write_text(WORDS[0])
    with serve(PAGES) as web:
        crawl("forward", study, web.url, seeds="http://cs.a.edu/", hops=0, max_pages=1)
        crawl("focused", study, web.url, examples=folder, scope="seeds", strategy="bfs", max_pages=3)
        (folder / "one.txt").unlink()
        said = crawl("focused", study, web.url, max_pages=9).stderr
    assert "scope=seeds, strategy=bfs" in said
    assert {urlsplit(url).netloc for url in web.asked()} == {"cs.a.edu"}


def test_examples_of_over_16_megabytes_fit_into_mongodb(mongodb_uri):
    from topiccrawl.focus.topic import Topic

    topic = Topic(saved_pages=[random.Random(0).randbytes(17_000_000).hex()])
    with open_stored(mongodb_uri, create=True) as opened:
        topic.store(opened.of("topic:large"))
        assert Topic.stored(opened.of("topic:large")) == topic


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (lambda url: url[-1] in "137" and (403,), 0),
        (lambda url: (407,), 3),
        (portal, 3),
    ],
    ids=["403 on inner pages", "407 from the proxy", "a sign-in portal"],
)
def test_a_run_on_a_sick_network_leaves_no_trace(study, clean, fault, status):
    with serve(answer := Faulty(fault)) as web:
        assert crawl("forward", study, web.url, check=False, **MEMBERS).returncode == status
        assert "complete" not in {row["crawl_state"] for row in export(study, "sites")}
        answer.fault = None
        crawl("forward", study, web.url)
    assert web_of(study) == clean


def test_a_lone_seed_behind_a_portal_gets_its_name_back(study):
    with serve(answer := Faulty(portal)) as web:
        crawl("forward", study, web.url, seeds="http://cs.a.edu/", hops=0)
        answer.fault = None
        crawl("forward", study, web.url)
    assert [row["site"] for row in export(study, "sites")] == ["cs.a.edu"]


@pytest.mark.parametrize("fault", [lambda url: (502,), portal], ids=["no passage", "a sign-in portal"])
def test_an_outage_in_mid_crawl_is_waited_out_and_a_long_one_gives_status_3(study, clean, fault):
    answer = Faulty()

    def break_at(requests):
        answer.fault = lambda url: len(web.log) > requests and fault(url)

    with serve(answer) as web:
        break_at(12)
        stopped = crawl("forward", study, web.url, {"OUTAGE_WAIT": 1}, check=False, **MEMBERS)
        assert stopped.returncode == 3
        assert "hosts that answered before have failed for 1 s" in stopped.stderr
        break_at(len(web.log) + 20)
        with started("forward", study, web) as run:
            assert any("Waiting up to" in line for line in run.stderr)
            answer.fault = None
            assert "The network is back" in run.stderr.read()
            assert run.wait() == 0
    assert web_of(study) == clean
    assert {row["reason"] for row in export(study, "skipped")} == {"not found"}


def test_what_robots_txt_refused_is_asked_for_under_another_name_only(study):
    pages = site("a.org", 2) | {"http://a.org/robots.txt": "User-agent: topiccrawl\nDisallow: /1"}
    with serve(pages) as web:
        crawl("forward", study, web.url, seeds="http://a.org/")
        web.log.clear()
        crawl("forward", study, web.url)
        assert web.log == []
        crawl("forward", study, web.url, {"USER_AGENT": "reefbot/1"})
    assert web.asked() == ["http://a.org/1"]


def test_a_second_crawl_is_refused_while_reading_and_deciding_go_on(study, clean):
    go_on = threading.Event()
    with serve(lambda url: ("cs.d.edu" not in url or go_on.wait()) and PAGES.get(url)) as web:
        with started("forward", study, web, **MEMBERS) as first:
            wait_until(lambda: any("cs.d.edu" in url for _, url in web.log), first)
            second = crawl("coverage", study, web.url, check=False)
            assert second.returncode == 1
            assert (
                "is being crawled by forward (" in second.stderr and f"process {first.pid})" in second.stderr
            )
            assert "Running (sites): 1 worker" in topiccrawl("status", study).stdout
            topiccrawl("include", study, "cs.weak.edu")
            first.kill()
            go_on.set()
            crawl("forward", study, web.url)  # the killed one is not even reaped yet
        assert {row["site"]: row["pages"] for row in export(study, "sites")}["cs.weak.edu"] == "2"
        topiccrawl("include", study, "cs.weak.edu", "--undo")
        crawl("forward", study, web.url)
    assert web_of(study) == clean


COMPONENTS = """
import time
from pathlib import Path
from topiccrawl.rules.candidate import Candidate

class Endless:
    def process_item(self, item):
        if isinstance(item, Candidate):
            Path("judging").touch()
            while True:
                time.sleep(0.01)
        return item

class Faulty:
    def process_request(self, request):
        if request.url.endswith("/1"):
            raise LookupError("not today")
"""


def test_ctrl_c_stops_a_crawl_that_is_judging(tmp_path, study):
    (tmp_path / "mine.py").write_text(COMPONENTS)
    settings = {"ITEM_PIPELINES": '{"mine.Endless": 1}'}
    with serve(PAGES) as web, started("forward", study, web, settings, tmp_path, **MEMBERS) as run:
        wait_until((tmp_path / "judging").exists, run)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
        assert "same command again" in run.stderr.read()
    with open_stored(study) as opened:
        assert len(list(opened.pages())) == 24


def test_a_middlewares_own_error_costs_one_url(tmp_path, study):
    (tmp_path / "mine.py").write_text(COMPONENTS)
    with serve(site("a.org", 3)) as web:
        settings = {"DOWNLOADER_MIDDLEWARES": '{"mine.Faulty": 500}'}
        said = crawl("forward", study, web.url, settings, cwd=tmp_path, seeds="http://a.org/").stderr
    assert "1 error in a component" in said
    assert [(row["url"], row["detail"]) for row in export(study, "skipped")] == [
        ("http://a.org/1", "LookupError: not today")
    ]


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_crawls_kills_and_faults_ends_like_a_clean_forward(study, clean, seed):
    dice, answer = random.Random(seed), Faulty()
    arguments = {
        "forward": MEMBERS,
        "focused": {"seeds": SEEDS, "topic": "zebra migration", "max_pages": 30},
        "coverage": {"seeds": "http://cs.d.edu/", "max_pages": 30},
        "scholar": {"seeds": "http://cs.a.edu/,http://cs.weak.edu/", "max_pages": 20},
    }
    spiders = [*arguments, "forward"]
    dice.shuffle(spiders)
    with serve(answer) as web:
        for spider in spiders:
            failing = dict.fromkeys(dice.sample(sorted(PAGES), 20), (dice.choice([403, 500, 503]),))
            answer.fault = failing.get
            kill_at = len(web.log) + dice.choice([8, 25, 10**6])
            with started(spider, study, web, {"RETRY_TIMES": 0}, **arguments[spider]) as run:
                wait_until(lambda at=kill_at: len(web.log) > at, run)
                run.kill()
                assert "Traceback" not in run.stderr.read()
        answer.fault = None
        crawl("forward", study, web.url)
    assert web_of(study) == clean


def test_a_page_that_was_too_large_is_fetched_once_the_limit_allows_it(study):
    with serve(site("a.org", 2) | {"http://a.org/1": page(text="word " * 1000)}) as web:
        crawl("forward", study, web.url, {"DOWNLOAD_MAXSIZE": 1000}, seeds="http://a.org/")
        assert [row["reason"] for row in export(study, "skipped")] == ["too large"]
        crawl("forward", study, web.url)
    assert len(export(study, "pages")) == 2


def test_judging_again_after_max_pages_keeps_what_was_read_past_a_failure(study):
    pages = site("cs.a.edu", 3, {"http://cs.b.edu/": 3, "http://cs.down.edu/": 3})
    pages |= site("cs.b.edu", 3, {"http://cs.c.edu/": 3}) | site("cs.c.edu", 9)
    with serve(pages) as web:
        arguments = {"seeds": "http://cs.a.edu/", "min_links": 3, "hops": 2, "max_pages": 10}
        crawl("forward", study, web.url, {"RETRY_TIMES": 0}, **arguments)
        before = web_of(study)
        crawl("forward", study, web.url, max_sites=50)
    assert {name: count for name, _, _, count, _ in before[0]}["cs.c.edu"] == 4
    assert web_of(study) == before
