"""Growth in stages: early results, decisions that count at once, and the same study however the run went."""

import random
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from support.community import admitted
from support.programs import command, environment, export, topiccrawl, wait_until
from support.topics import HOUSING, RIVERS, SELLING
from support.web import crawl, crawl_arguments, page, redirect, serve

SEEDS = [f"http://seed{number}.org/" for number in range(3)]
LIMITS = {"admit": None, "pages_per_site": 25, "max_looks": 60}


def answer(url):
    """Sites of 60 pages, more than their budgets. Those named `peer` are on the seeds' subject."""
    host, _, path = url.removeprefix("http://").partition("/")
    if not (path.isdigit() or not path):
        return None
    dice, number = random.Random(url), int(path or 0)
    voice = {"seed": RIVERS, "peer": RIVERS, "flat": HOUSING, "shop": SELLING}[host[:4]]
    inner = [f"/{child}" for child in range(3 * number + 1, min(3 * number + 4, 60))]
    outside = [f"http://{dice.choice(['flat', 'shop'])}{dice.randrange(40)}.org/{dice.randrange(9) or ''}"]
    outside += [f"http://peer{dice.randrange(10)}.org/{dice.randrange(60) or ''}"] * (dice.random() < 0.2)
    return page(*inner, *outside, title=host, text=voice.prose(12, dice))


def outcome(study):
    pages = [row["url"] for row in export(study, "pages")]
    return export(study, "sites"), export(study, "links"), pages


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    study = tmp_path_factory.mktemp("clean") / "s.sqlite"
    with serve(answer) as web:
        crawl("forward", study, web.url, seeds=",".join(SEEDS), **LIMITS)
    assert len(web.asked()) == len(set(web.asked()))
    assert {name[:4] for name in admitted(study)} == {"peer"}
    return outcome(study)


@contextmanager
def running(study, web, settings=None, seeds=SEEDS, **arguments):
    line = command(*crawl_arguments("forward", study, settings, seeds=",".join(seeds), **LIMITS | arguments))
    with subprocess.Popen(line, env=environment(web.url), stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_kills_faults_and_the_order_of_seeds_change_nothing(clean, tmp_path):
    study, dice = tmp_path / "s.sqlite", random.Random(0)
    with serve(lambda url: (503,) if dice.random() < 0.1 else answer(url)) as web:
        for requests in (40, 200):
            with running(study, web, {"RETRY_TIMES": 0}, SEEDS[::-1]):
                wait_until(lambda: len(web.log) > requests)  # noqa: B023
        crawl("forward", study, web.url, {"RETRY_TIMES": 0}, admit=None)
    with serve(answer) as web:
        crawl("forward", study, web.url, admit=None)
    assert outcome(study) == clean


def test_three_workers_change_nothing(clean, tmp_path, redis_url):
    study, settings = tmp_path / "s.sqlite", {"REDIS_URL": redis_url}
    with (
        serve(answer) as web,
        running(study, web, settings) as one,
        running(study, web, settings) as two,
        running(study, web, settings) as three,
    ):
        assert [worker.wait(300) for worker in (one, two, three)] == [0, 0, 0]
    assert outcome(study) == clean


def test_members_are_known_before_the_seeds_are_read_and_an_exclude_counts_at_once(tmp_path):
    study, is_held, go_on = tmp_path / "s.sqlite", threading.Event(), threading.Event()

    def held(url):
        if url.startswith(SEEDS[0]) and sum(one.startswith(SEEDS[0]) for one in web.asked()) == 11:
            is_held.set()
            go_on.wait(120)
        return answer(url)

    with serve(held) as web, running(study, web) as process:
        wait_until(is_held.is_set)
        assert admitted(study)
        topiccrawl("exclude", study, "seed0.org")
        time.sleep(1)
        go_on.set()
        assert process.wait(300) == 0
        assert sum(url.startswith(SEEDS[0]) for url in web.asked()) == 11
        # The same decision, made after the crawl, leads to the same members.
        crawl("forward", late := tmp_path / "late.sqlite", web.url, seeds=",".join(SEEDS), **LIMITS)
        topiccrawl("exclude", late, "seed0.org")
        crawl("forward", late, web.url, admit=None)
    assert outcome(study)[1:] == outcome(late)[1:]


def test_a_crawl_delay_shrinks_a_sites_stages_and_not_the_others(tmp_path):
    def slow(url):
        return (200, b"User-agent: *\nCrawl-delay: 3", {}) if url == f"{SEEDS[0]}robots.txt" else answer(url)

    with serve(slow) as web, running(tmp_path / "s.sqlite", web, hops=0):
        wait_until(lambda: sum(url.startswith(SEEDS[1]) for url in web.asked()) >= 3 + 6 + 1)
        assert sum(url.startswith(SEEDS[0]) for url in web.asked()) <= 1 + 2 + 1


def test_a_resumed_crawl_never_shows_less_than_before_nor_calls_a_read_site_empty(tmp_path):
    study = tmp_path / "s.sqlite"

    def stopped_after(requests):
        with serve(answer) as web, running(study, web, {"DOWNLOAD_DELAY": 0.05}) as process:
            wait_until(lambda: len(web.log) > requests or process.poll() is not None)
            process.terminate()
            process.wait(60)
        rows = export(study, "sites")
        assert not [row for row in rows if "shows no text" in row["reason"]]
        return sum(
            int(row["pages"]) for row in rows if row["status"] != "rejected" and row["site"] != "seed2.org"
        )

    before = stopped_after(330)
    topiccrawl("exclude", study, "seed2.org")
    assert stopped_after(1) >= before > 0


def test_a_corrected_seed_is_read_by_the_next_run(tmp_path):
    study = tmp_path / "s.sqlite"
    with serve(answer) as web:
        arguments = {"hops": 0, "pages_per_site": 2, "settings": {"RETRY_TIMES": 0}}
        said = crawl("forward", study, web.url, seeds="seed0.org,https://seed1.org/", **arguments).stderr
        assert "Seeds that gave no page: seed1.org (1 host unreachable)" in said
        crawl("forward", study, web.url, seeds="seed0.org,seed1.org", **arguments)
    assert [row["pages"] for row in export(study, "sites")] == ["2", "2"]


def test_an_excluded_site_does_not_come_back_under_its_old_name(tmp_path):
    study, text = tmp_path / "s.sqlite", RIVERS.prose(20, random.Random(0))
    pages = {"http://seed.org/": page("http://old.org/", text=text), "http://new.org/": page(text=text)}
    with serve(pages | {"http://old.org/": redirect("http://new.org/", 301)}) as web:
        crawl("forward", study, web.url, seeds="http://seed.org/", admit=None)
        topiccrawl("exclude", study, "new.org")
        crawl("forward", study, web.url, admit=None)
    assert [row["site"] for row in export(study, "sites")] == ["seed.org", "new.org"]


FICKLE = """
from topiccrawl.expansion.filter import CandidateFilter
from topiccrawl.rules.candidate import Check

class OnlyWithoutItsEcho(CandidateFilter):
    def check(self, candidate, criteria):
        return Check("fickle", candidate.site != "peer0.org" or "peer1.org" not in candidate.sources, "")
"""


def test_sites_that_keep_joining_and_leaving_are_left_out_and_the_summary_says_so(tmp_path):
    """peer0 brings in peer1, whose link then puts peer0 out, and so itself."""
    (tmp_path / "mine.py").write_text(FICKLE)
    links = {"seed": ["peer0", "peer2"], "peer0": ["peer1"], "peer1": ["peer0"], "peer2": []}
    pages = {
        f"http://{name}.org/": page(
            *(f"http://{one}.org/" for one in some), text=RIVERS.prose(40, random.Random(name))
        )
        for name, some in links.items()
    }
    settings = {"ITEM_PIPELINES": '{"mine.OnlyWithoutItsEcho": 400}'}
    with serve(pages) as web:
        said = crawl(
            "forward", tmp_path / "s.sqlite", web.url, settings, cwd=tmp_path, seeds="seed.org", admit=None
        )
    assert admitted(tmp_path / "s.sqlite").keys() == {"peer2.org"}
    assert "kept joining and leaving in turn: peer0.org and peer1.org" in said.stderr
