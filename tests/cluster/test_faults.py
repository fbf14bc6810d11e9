"""Whatever befalls the workers and the servers, the study ends as one process would leave it."""

import signal
import socket
import socketserver
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

import pytest
import redis

from support.programs import environment
from support.servers import redis_server
from support.web import crawl, crawl_arguments, page, redirect, serve

SEEDS = [f"seed{number}.org" for number in range(3)]
ARGUMENTS = {"seeds": ",".join(f"http://{seed}/" for seed in SEEDS), "pages_per_site": 40, "hops": 2}


def tree_web(url):
    """Endless sites, whose every page links to other sites: a page too few or too many changes a strength."""
    host, path = urlsplit(url).netloc, urlsplit(url).path
    if not path.strip("/").isdecimal() and path != "/":
        return None
    number = int(path.strip("/") or 0)
    if number % 11 == 7:
        return redirect(f"/{number + 1000}") if number % 2 else None
    onward = [f"http://{'far' if 'near' in host else 'near'}{(number + len(host)) % 3}.org/{number}00"]
    return page(*(f"/{3 * number + child}" for child in (1, 2, 3)), *onward, title=url)


def slow_web(url):
    time.sleep(0.03)
    return tree_web(url)


@pytest.fixture(scope="module")
def expected(results, tmp_path_factory):
    study = tmp_path_factory.mktemp("alone") / "study.sqlite"
    with serve(tree_web) as web:
        crawl("forward", study, web.url, **ARGUMENTS)
    sites, links, visits = results(study)
    assert [site.crawl_state for site in sites] == ["capped"] * 9
    return sites, links, visits


def test_three_workers_fetch_each_url_once(workers, redis_url, expected, results, tmp_path):
    study = tmp_path / "study.sqlite"
    with serve(slow_web) as web:
        workers.start(3, "forward", study, web.url, redis_url, {"WORKER_TIMEOUT": None}, **ARGUMENTS)
        messages = workers.finish()
    assert results(study) == expected
    assert len(web.asked()) == len(set(web.asked()))
    assert sum(", 0 by this run" not in message for message in messages) > 1
    assert redis.from_url(redis_url).keys() == []


def test_workers_die_freeze_leave_and_join_and_redis_restarts_empty(workers, expected, results, tmp_path):
    study = tmp_path / "study.sqlite"
    with redis_server(tmp_path) as server, serve(slow_web) as web:

        def after(requests):
            workers.wait_until(lambda: len(web.log) > requests)

        killed, stopped, frozen = workers.start(3, "forward", study, web.url, server.url, **ARGUMENTS)
        after(50)
        killed.kill()
        after(150)
        server.stop()
        server.start()
        [late] = workers.start(1, "forward", study, web.url, server.url, **ARGUMENTS)
        after(230)
        stopped.send_signal(signal.SIGINT)
        after(300)
        frozen.send_signal(signal.SIGSTOP)
        workers.wait_until(lambda: len(redis.from_url(server.url).keys("topiccrawl:worker:*")) < 2)
        frozen.send_signal(signal.SIGCONT)
        [left] = workers.finish([stopped], status=130)
        stayed, _ = workers.finish([frozen, late])
        assert redis.from_url(server.url).keys() == []
    assert "Stopped early" in left and "planned again" in stayed
    assert set(results(study)[2]) ^ set(expected[2]) == set()
    assert results(study) == expected


def test_max_pages_is_exact_when_a_worker_is_killed(workers, redis_url, tmp_path):
    study = tmp_path / "study.sqlite"
    with serve(slow_web) as web:
        killed, survivor = workers.start(2, "forward", study, web.url, redis_url, **ARGUMENTS, max_pages=100)
        workers.wait_until_joined()
        workers.wait_until(lambda: len(web.log) > 40)
        killed.kill()
        [message] = workers.finish([survivor])
    assert "max_pages=100 is reached" in message and "Pages: 100 stored" in message


def test_max_pages_is_exact_when_a_frozen_worker_wakes_with_pages(workers, redis_url, tmp_path):
    study, frozen = tmp_path / "study.sqlite", []

    def answer(url):
        """Only the worker that freezes gets inner pages of seed0.org, so the other spends the budget elsewhere."""
        if url == "http://seed0.org/3" and not frozen:
            with closing(sqlite3.connect(study, timeout=60)) as database:
                database.execute("BEGIN IMMEDIATE")  # The worker must not freeze in the middle of a write.
                workers.started[0].send_signal(signal.SIGSTOP)
            frozen.append(workers.started[0])
        is_served = url == "http://seed0.org/" or ("seed1" if frozen else "seed0") in url
        return tree_web(url) if is_served else None

    with serve(answer) as web:
        line = 1, "forward", study, web.url, redis_url, {"WORKER_TIMEOUT": 1.5}
        workers.start(*line, seeds="http://seed0.org/", max_pages=8)
        workers.wait_until(lambda: frozen)
        workers.finish(workers.start(*line, seeds="http://seed1.org/", max_pages=8))
        frozen[0].send_signal(signal.SIGCONT)
        [message] = workers.finish(frozen)
    assert "Pages: 8 stored" in message


@contextmanager
def cable(uri):
    """A TCP relay to MongoDB. Gives the study's URI through it, and an event that cuts it while it is set."""
    server, cut = urlsplit(uri), threading.Event()

    def pump(source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and not cut.is_set():
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((server.hostname, server.port)) as far:
                threading.Thread(target=pump, args=(far, self.request), daemon=True).start()
                pump(self.request, far)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"mongodb://127.0.0.1:{relay.server_address[1]}{server.path}", cut
        relay.shutdown()


def test_mongodb_is_away_for_a_while(workers, redis_url, mongodb_uri, expected, results):
    with cable(mongodb_uri) as (uri, cut), serve(slow_web) as web:
        workers.start(2, "forward", uri, web.url, redis_url, **ARGUMENTS)
        workers.wait_until_joined()
        workers.wait_until(lambda: len(web.log) > 60)
        cut.set()
        workers.wait_until(lambda: any("MongoDB does not" in one.log.read_text() for one in workers.started))
        cut.clear()
        workers.finish()
    assert results(mongodb_uri) == expected


def test_mongodb_gone_for_good_stops_the_crawl_and_it_resumes(mongodb_uri, expected, results):
    impatient = "import topiccrawl.cli as c, topiccrawl.storage.mongo as m; m.PATIENCE_SECONDS = 1; c.main()"
    with cable(mongodb_uri) as (uri, cut), serve(slow_web) as web:
        line = [sys.executable, "-c", impatient, *crawl_arguments("forward", uri, **ARGUMENTS)]
        with subprocess.Popen(line, env=environment(web.url), stderr=subprocess.PIPE, text=True) as run:
            while len(web.log) < 60 and run.poll() is None:
                time.sleep(0.01)
            cut.set()
            said = run.stderr.read()
        assert run.returncode == 1
        assert said.splitlines()[-1].startswith("Error: cannot use the study mongodb://")
        assert "Traceback" not in said
        crawl("forward", mongodb_uri, web.url, **ARGUMENTS)
    assert results(mongodb_uri) == expected
