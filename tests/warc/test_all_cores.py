"""An archive gives the same index and the same study on any number of cores, whatever becomes of their processes."""

import os
import random
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial

import psutil
import pytest

from support.archives import warc
from support.programs import command, environment, is_alive, wait_until
from support.web import crawl, crawl_arguments
from topiccrawl.cores import Cores, usable_cores
from topiccrawl.errors import UserError
from topiccrawl.storage import Skip, open_stored
from topiccrawl.warc import captures
from topiccrawl.warc.archive import Archive

HTML = {"Content-Type": "text/html"}
# It waits until a process is ready, which a crawl this small would not, and says what the processes did.
EXTENSION = """
import sys, time
import psutil
from scrapy import signals
from topiccrawl.warc.replay import ReplayMiddleware

class Watch:
    @classmethod
    def from_crawler(cls, crawler):
        watch = cls()
        watch.crawler, watch.taken = crawler, 0
        crawler.signals.connect(watch.opened, signals.spider_opened)
        crawler.signals.connect(watch.received, signals.response_received)
        return watch

    def opened(self):
        cores = self.crawler.get_downloader_middleware(ReplayMiddleware).ahead._archive.cores
        cores.start()
        while not cores.is_ready:
            time.sleep(0.01)

    def received(self, request):
        if request.meta["topiccrawl"].parsed:
            self.taken += 1
            print("parsed ahead", file=sys.stderr, flush=True)
            if self.crawler.settings["THEN"] == "dawdle" and self.taken % 10 == 0:
                time.sleep(0.11)  # Every timer of the crawl falls due.
            if self.taken == 60:
                if self.crawler.settings["THEN"] == "wait":
                    sys.stdin.readline()
                for child in psutil.Process().children() if self.crawler.settings["THEN"] == "kill" else ():
                    if "--process-name" in child.cmdline():  # The others only clean up after the pool.
                        child.kill()
"""
SCRIPT = """
import os, time
from topiccrawl.cores import Cores
print("started")
with Cores() as cores:
    cores.start()
    while not cores.is_ready:
        time.sleep(0.01)
    print(os.getpid() in cores.map(os.getpid, [()], 1))
"""


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("TOPICCRAWL_CORES", "2")


@pytest.fixture
def cores():
    with Cores() as started:
        started.start()
        wait_until(lambda: started.is_ready)
        yield started


def test_results_come_in_order_and_from_other_processes(cores):
    assert list(cores.map(pow, [(number, 2) for number in range(100)], 100)) == [n * n for n in range(100)]
    assert os.getpid() not in set(cores.map(os.getpid, [()] * 20, 20))


def test_an_error_reaches_the_caller_in_its_turn(cores):
    results = cores.map(int, [("1",), ("two",)], 2)
    assert next(results) == 1
    with pytest.raises(ValueError, match="two"):
        next(results)


def test_the_caller_makes_up_for_a_process_that_dies(cores):
    assert cores.submit(os._exit, 1).results == []
    assert set(cores.map(os.getpid, [()] * 20, 20)) == set(cores.share([os.getpid] * 3)) == {os.getpid()}


def test_the_caller_shares_long_calls_from_the_front(cores, tmp_path):
    waiting = partial(wait_until, (tmp_path / "done").exists)
    _, nothing, theirs = cores.share([waiting, (tmp_path / "done").touch, os.getpid])
    assert nothing is None and theirs != os.getpid()
    waiting = partial(wait_until, (tmp_path / "again").exists)
    with pytest.raises(ValueError, match="invalid literal"):
        cores.share([waiting, (tmp_path / "again").touch, partial(int, "x")])


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], env=environment(), capture_output=True)
    assert (done.stdout.split(), done.stderr) == ([b"started", b"False"], b"")


def test_quick_work_starts_no_process():
    before = psutil.Process().children()
    with Cores() as cores:
        assert set(cores.map(os.getpid, [()] * 500, 500)) == {os.getpid()}
        assert psutil.Process().children() == before


@pytest.mark.parametrize("value", ["0", "two", "-1"])
def test_a_wrong_number_of_cores_is_refused(monkeypatch, value):
    monkeypatch.setenv("TOPICCRAWL_CORES", value)
    with pytest.raises(UserError, match="TOPICCRAWL_CORES"):
        usable_cores()


@pytest.mark.parametrize("packed", [True, False])
def test_an_index_in_parts_is_the_whole_index(tmp_path, monkeypatch, capsys, packed):
    """Some bodies are archives themselves, and some span several parts."""
    noise = random.Random(1).randbytes
    inner = warc(*((f"http://inner.test/{n}", 2001, 200, {}, noise(300)) for n in range(9)), packed=packed)
    bodies = [noise(3000) + inner + noise(3000) if n % 5 == 0 else noise(n * 40) for n in range(40)]
    data = warc(
        *((f"http://a.test/{n}", 2001, 200, {}, body) for n, body in enumerate(bodies)), packed=packed
    )
    (path := tmp_path / "a.warc").write_bytes(data[:-100])
    found = []
    for size in (10**9, 4096, 777):
        monkeypatch.setattr(captures, "_PART_BYTES", size)
        with closing(Archive([path])) as archive:
            found.append([archive.index.find(f"http://a.test/{n}", "") for n in range(40)])
            assert archive.size == 39
        assert capsys.readouterr().err.count("is cut off") == 1
    assert found[0] == found[1] == found[2]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three sites with pages, empty shells, a challenge, redirects, files, and links that were never archived."""
    folder = tmp_path_factory.mktemp("cores")
    odd = [
        (200, HTML, b"<div id=root></div><script src=/app.js></script>"),
        (200, HTML, b"<title>Just a moment...</title><script>window._cf_chl_opt={}</script>"),
        (200, {"Content-Type": "text/html; charset=gbk", "Refresh": "0; /3"}, "<p>你好".encode("gbk")),
        (200, {"Content-Type": "application/json"}, b"{}"),
        (301, {"Location": "/2"}, b""),
        (404, HTML, b"gone"),
    ]
    records = []
    for host in ("a.test", "b.test", "c.test"):
        links = "".join(f"<a href=/{n}>Page {n}</a>" for n in range(70))
        records.append((f"http://{host}/", 2020, 200, HTML, links.encode()))
        records.append((f"http://{host}/robots.txt", 2020, 200, {}, b"User-agent: *\nDisallow: /69"))
        for n in range(60):
            text = f"<title>{n}</title><p>{host} {'word ' * n}<a href=http://b.test/{n}>Next</a>".encode()
            records.append(
                (f"http://{host}/{n}", 2020, *(odd[n // 10] if n % 10 == 5 else (200, HTML, text)))
            )
    (folder / "web.warc.gz").write_bytes(warc(*records))
    (folder / "watch.py").write_text(EXTENSION)
    return folder


ARGUMENTS = {"seeds": "http://a.test/,http://b.test/,http://c.test/", "render": "never"}
SETTINGS = {"WARC_REPLAY": "web.warc.gz"}
WATCHED = SETTINGS | {"EXTENSIONS": '{"watch.Watch": 0}'}


def contents(path):
    with open_stored(path) as study:
        pages = {page.url: replace(page, fetched_at="") for page in study.pages(text=True, links=True)}
        return pages, study.count_visits("site", "skip"), list(study.sites()), list(study.links())


@pytest.fixture(scope="module")
def on_one_core(folder):
    crawl("forward", "one.sqlite", None, SETTINGS, cwd=folder, env={"TOPICCRAWL_CORES": "1"}, **ARGUMENTS)
    found = contents(folder / "one.sqlite")
    assert found[1]["a.test", Skip.NOT_ARCHIVED] == 9 and found[1]["a.test", Skip.ROBOTS] == 1
    assert found[0]["http://a.test/25"].text == "你好" and found[0]["http://a.test/5"].scripted
    return found


@pytest.mark.parametrize("then", ["go-on", "kill"])
def test_the_study_is_that_of_one_core(folder, on_one_core, then):
    done = crawl("forward", f"{then}.sqlite", None, WATCHED | {"THEN": then}, cwd=folder, **ARGUMENTS)
    assert done.stderr.count("parsed ahead") >= (150 if then == "go-on" else 60)
    assert contents(folder / f"{then}.sqlite") == on_one_core


def test_a_crawl_that_its_budget_cuts_short_is_the_same_too(folder):
    limited = ARGUMENTS | {"max_pages": 100}
    crawl("forward", "cut-1.sqlite", None, SETTINGS, cwd=folder, env={"TOPICCRAWL_CORES": "1"}, **limited)
    crawl("forward", "cut-2.sqlite", None, WATCHED | {"THEN": "dawdle"}, cwd=folder, **limited)
    assert contents(folder / "cut-1.sqlite") == contents(folder / "cut-2.sqlite")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_a_stopped_crawl(folder, tmp_path, number):
    line = crawl_arguments("forward", f"{number}.sqlite", WATCHED | {"THEN": "wait"}, **ARGUMENTS)
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    variables = environment(TMPDIR=str(tmp_path))
    with subprocess.Popen(command(*line), cwd=folder, env=variables, process_group=0, **pipes) as run:
        taken = (said for said in run.stderr if "parsed ahead" in said)
        for _ in range(60):
            next(taken)
        children = psutil.Process(run.pid).children()
        assert list(tmp_path.glob("topiccrawl-*"))
        # Ctrl-C reaches all of a terminal's processes, and a kill only the one.
        (os.killpg if number == signal.SIGINT else os.kill)(run.pid, number)
        assert "Traceback" not in run.communicate()[1]
    assert children and run.returncode == (130 if number == signal.SIGINT else -number)
    wait_until(lambda: not any(map(is_alive, children)))
    assert not list(tmp_path.glob("topiccrawl-*"))
