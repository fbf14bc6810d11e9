"""However a run ends, short of a kill, its study is one file, which can be copied or sent on its own."""

import os
import pty
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
import requests

from support.programs import command, environment, is_alive, require, wait_until
from support.web import crawl, crawl_arguments, serve, site
from topiccrawl.expansion.by_strength import ByStrength
from topiccrawl.storage import open_stored
from topiccrawl.storage.workers import running

PAGES = site("a.org", 1000, {"http://b.org/": 3})
SLOWLY = {"DOWNLOAD_DELAY": 0.05}
COMPONENTS = """
import threading
import time
from pathlib import Path
from topiccrawl.rules.candidate import Candidate
from topiccrawl.storage import open_stored

class Endless:
    def process_item(self, item):
        if isinstance(item, Candidate):
            for _ in open_stored("s.sqlite").pages():
                Path("judging").touch()
                time.sleep(600)
        return item

class Stuck:
    async def close_spider(self):
        import asyncio
        Path("closing").touch()
        await asyncio.sleep(600)

class Broken:
    def open_spider(self):
        raise OSError("not today")
"""
# The child makes the terminal its own, as a login does, so that closing it sends the real signal.
IN_TERMINAL = "import os, sys; os.login_tty(int(sys.argv[1])); os.execv(sys.argv[2], sys.argv[2:])"


@pytest.fixture
def study(tmp_path):
    (tmp_path / "mine.py").write_text(COMPONENTS)
    return tmp_path / "s.sqlite"


@pytest.fixture
def web():
    with serve(PAGES) as web:
        yield web


def forward(study, settings=SLOWLY, **arguments):
    arguments = {"seeds": "http://a.org/", "pages_per_site": 1000, "min_links": 3} | arguments
    return command(*crawl_arguments("forward", study, settings, **arguments))


@contextmanager
def started(line, study, web, **options):
    options = {"stderr": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True} | options
    options.setdefault("env", environment(web.url))
    with subprocess.Popen(line, cwd=study.parent, **options) as run:
        try:
            yield run
        finally:
            run.kill()


def wait_for_pages(web, more=15):
    wanted = len(web.asked()) + more
    wait_until(lambda: len(web.asked()) >= wanted)


@contextmanager
def held_open(study):
    """Another program has the study open, so SQLite itself leaves the journal as it is."""
    with closing(sqlite3.connect(study)) as other:
        other.execute("SELECT COUNT(*) FROM pages").fetchall()
        yield other


def alone(study):
    """A copy of the study's file without its journal, which must hold nothing."""
    journal = Path(f"{study}-wal")
    assert not journal.exists() or journal.stat().st_size == 0
    return open_stored(shutil.copy(study, study.with_name("copy.sqlite")))


def assert_stopped_in_order(study, pages=10):
    with alone(study) as copy:
        assert len(list(copy.pages())) >= pages
        assert copy.runs()[-1]["outcome"] == "interrupted"


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGHUP SIGHUP", "SIGINT SIGINT"])
def test_signals_leave_one_file_while_another_program_has_it_open(study, web, name):
    numbers = [signal.Signals[one] for one in name.split()]
    with started(forward(study), study, web) as run:
        wait_for_pages(web)
        with held_open(study):
            for number in numbers:
                run.send_signal(number)
                time.sleep(0.005)
            assert "Traceback" not in run.communicate(timeout=60)[1]
            assert_stopped_in_order(study)
    # A second signal can come so late that Python has already taken its handlers away.
    assert run.returncode == 128 + numbers[0] or (numbers[1:] and run.returncode == -numbers[1])


def test_a_closed_terminal_stops_the_crawl_in_order(study, web):
    window, terminal = pty.openpty()
    line = [sys.executable, "-c", IN_TERMINAL, str(terminal), *forward(study)]
    with started(line, study, web, pass_fds=[terminal]) as run:
        os.close(terminal)
        wait_for_pages(web)
        os.close(window)
        assert run.wait(60) == 128 + signal.SIGHUP
    assert_stopped_in_order(study)
    assert [path.name for path in study.parent.glob("s.sqlite*")] == ["s.sqlite"]


def test_nohup_still_keeps_a_crawl_running(study, web):
    with started(["nohup", *forward(study, max_pages=40)], study, web) as run:
        wait_for_pages(web, 5)
        run.send_signal(signal.SIGHUP)
        assert run.wait(60) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_crawl_that_is_judging_in_the_middle_of_a_read_leaves_one_file(study, web, number):
    line = forward(study, {"ITEM_PIPELINES": '{"mine.Endless": 1}'}, pages_per_site=50)
    with started(line, study, web) as run:
        wait_until((study.parent / "judging").exists)
        run.send_signal(number)
        assert run.wait(60) == 128 + number
    with alone(study) as copy:
        assert len(list(copy.pages())) == ByStrength.first_stage


def test_a_crawl_that_only_repeated_ctrl_c_ends_leaves_one_file(study, web):
    with started(forward(study, SLOWLY | {"ITEM_PIPELINES": '{"mine.Stuck": 1}'}), study, web) as run:
        wait_for_pages(web)
        run.send_signal(signal.SIGINT)
        wait_until((study.parent / "closing").exists)
        with held_open(study):
            for _ in range(2):
                run.send_signal(signal.SIGINT)
                time.sleep(0.5)
            assert run.wait(60) == 130
            with alone(study) as copy:
                assert list(copy.pages())


def test_a_crawl_that_fails_as_it_starts_leaves_one_file(study, web):
    crawl("forward", study, web.url, seeds="http://a.org/", max_pages=3)
    line = forward(study, {"ITEM_PIPELINES": '{"mine.Broken": 1}'}, max_pages=7)
    with held_open(study), started(line, study, web) as run:
        assert run.wait(60) == 1
        with alone(study) as copy:
            assert copy.crawls()["sites"].arguments["max_pages"] == "7"


def test_a_slow_reader_that_outlasts_the_crawl_leaves_one_file(study):
    links = [f"http://b.org/{number}" for number in range(50)]
    with serve(site("a.org", 520, dict.fromkeys(links, 520))) as web:
        crawl("forward", study, web.url, seeds="http://a.org/", pages_per_site=500, hops=0)
        # Nobody empties its pipe, so the export stalls in the middle of its read.
        with started(command("export", study, "page-links"), study, web) as reader:
            reader.stdout.readline()
            crawl("forward", study, web.url, pages_per_site=520)
            assert Path(f"{study}-wal").stat().st_size
            reader.terminate()
            reader.communicate(timeout=60)
    with alone(study) as copy:
        assert len(list(copy.pages())) == 520


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_to_the_whole_terminal_ends_the_browser_and_blames_no_page(study, number):
    require(shutil.which("chromium"), "needs Chromium on the PATH")
    ended = threading.Event()
    pages = {
        "http://a.org/": '<title>App</title><div id="app"></div><script src="/app.js"></script>',
        "http://a.org/app.js": lambda _: ended.wait(120) and False,
    }
    with serve(pages) as web:
        variables = environment(web.url, TOPICCRAWL_BROWSER="")
        with started(
            forward(study, {"DOWNLOAD_TIMEOUT": 600}), study, web, env=variables, process_group=0
        ) as run:
            wait_until(lambda: "http://a.org/app.js" in web.asked())
            children = psutil.Process(run.pid).children(recursive=True)
            os.killpg(run.pid, number)
            assert "Traceback" not in run.communicate(timeout=60)[1]
        ended.set()
    assert children and run.returncode == 128 + number
    wait_until(lambda: not any(map(is_alive, children)))
    with alone(study) as copy:
        assert not list(copy.visits())


def test_ctrl_c_lets_the_demos_crawl_stop_in_order(tmp_path):
    study = tmp_path / "demo" / "study.sqlite"
    options = {"cwd": tmp_path, "env": environment(), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command("demo"), process_group=0, **options) as run:
        next(line for line in run.stderr if line.startswith("Stage"))
        os.killpg(run.pid, signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert_stopped_in_order(study, pages=0)


@contextmanager
def workbench(study, web):
    line = command("open", study, "--no-browser", "-s", "DOWNLOAD_DELAY=0.05")
    with started(line, study, web) as process, requests.Session() as session:
        session.trust_env = False
        session.get(address := process.stdout.readline().strip()).raise_for_status()
        try:
            yield process, lambda path: session.post(address.partition("?")[0] + path).raise_for_status()
        finally:
            process.terminate()
            assert "Traceback" not in process.communicate(timeout=60)[1]


def test_the_workbench_stops_a_crawl_that_a_terminal_has_started(study, web):
    with started(forward(study), study, web) as run:
        wait_for_pages(web)
        with workbench(study, web) as (_, press):
            press("stop")
            assert run.wait(60) == 128 + signal.SIGTERM
            assert_stopped_in_order(study)


@pytest.mark.parametrize("ending", ["Stop", "SIGINT SIGINT", "SIGHUP SIGHUP"])
def test_the_workbenchs_own_crawl_ends_with_stop_and_with_the_workbench(study, web, ending):
    crawl("forward", study, web.url, seeds="http://a.org/", pages_per_site=1000, max_pages=3)
    with open_stored(study) as opened:
        record = opened.documents("crawls").get("sites")
        del record["arguments"]["max_pages"]
        opened.documents("crawls").put({"sites": record})
    with workbench(study, web) as (process, press), held_open(study):
        press("resume")
        wait_for_pages(web)
        with open_stored(study) as opened:
            crawling = psutil.Process(running(opened)[0].pid)
        if ending == "Stop":
            press("stop")
            wait_until(lambda: not is_alive(crawling))
        else:
            for name in ending.split():
                process.send_signal(signal.Signals[name])
                time.sleep(0.1)
            assert process.wait(60) == 0
            assert not crawling.is_running()
        assert_stopped_in_order(study)


def test_stop_ends_a_crawl_that_is_still_starting(study, web):
    crawl("forward", study, web.url, seeds="http://a.org/", max_pages=3)
    with workbench(study, web) as (process, press):
        press("resume")
        (crawling,) = psutil.Process(process.pid).children()
        press("stop")
        wait_until(lambda: not is_alive(crawling))
        with alone(study) as copy:
            assert [run["outcome"] for run in copy.runs()].count("finished") == 1
