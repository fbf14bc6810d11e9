"""Several real workers on made-up webs."""

import re
import threading
import time
from itertools import pairwise

import pytest
import redis

from support.programs import topiccrawl
from support.servers import redis_server
from support.web import crawl, page, serve, site
from topiccrawl.storage import open_stored

FAULTY_PIPELINE = """
from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.rules.candidate import Candidate

class Pipeline:
    def process_item(self, item):
        if isinstance(item, Candidate):
            say("judging")
            raise UserError("no candidates today")
        return item
"""


def slowly(answer):
    time.sleep(0.05)
    return answer


def test_a_host_is_asked_once_a_second_by_all_workers_together(workers, redis_url, tmp_path):
    folders = [f"http://a.edu/~{name}/" for name in ("ann", "bob", "cy")]
    pages = {url: page("more") for folder in folders for url in (folder, f"{folder}more")}
    joined = threading.Event()
    with serve(lambda url: joined.wait() and pages.get(url)) as web:
        arguments = {"seeds": ",".join(folders), "settings": {"DOWNLOAD_DELAY": None}}
        workers.start(3, "forward", tmp_path / "study.sqlite", web.url, redis_url, **arguments)
        workers.wait_until_joined()
        joined.set()
        workers.finish()
    assert set(web.asked()) == set(pages)
    assert web.asked(robots=True).count("http://a.edu/robots.txt") > 1, "the workers did not share the host"
    # On a busy machine the server may note a request late, which shortens the next gap.
    assert min(later - earlier for (earlier, _), (later, _) in pairwise(web.log)) > 0.9
    assert redis.from_url(redis_url).keys() == []


def test_a_long_retry_after_holds_for_another_worker(redis_url, tmp_path):
    with serve(lambda url: None if url.endswith(".txt") else (429, b"", {"Retry-After": "600"})) as web:
        for name in ("first", "second"):
            asked_before = len(web.log)
            done = crawl(
                "forward",
                tmp_path / name,
                web.url,
                {"REDIS_URL": redis_url},
                seeds="http://a.org/",
                check=False,
            )
            assert "asked to slow down" in done.stderr
    assert len(web.log) == asked_before == 2


def test_max_pages_is_exact_and_studies_do_not_mix(workers, redis_url, tmp_path):
    hosts = [f"h{number}.org" for number in range(6)]
    pages = {url: html for host in hosts for url, html in site(host, 30).items()}
    joined = threading.Event()
    with serve(lambda url: joined.wait() and slowly(pages.get(url))) as web:
        for name, count in (("one", 2), ("other", 1)):
            workers.start(
                count, "forward", tmp_path / name, web.url, redis_url, seeds=",".join(hosts), max_pages=75
            )
        workers.wait_until_joined()
        joined.set()
        messages = workers.finish()
    shares = [int(re.search(r"75 stored in .*, (\d+) by this run", message)[1]) for message in messages]
    assert sum(shares[:2]) == shares[2] == 75 and all(shares)
    assert len(web.asked()) == 150


def test_a_running_crawl_shows_in_status_and_refuses_other_arguments(workers, redis_url, tmp_path):
    study, go_on = tmp_path / "study.sqlite", threading.Event()
    pages = site("a.org", 5)
    with serve(lambda url: (url.endswith(("/", ".txt")) or go_on.wait()) and pages.get(url)) as web:
        crew = workers.start(2, "forward", study, web.url, redis_url, seeds="http://a.org/")
        workers.wait_until_joined()
        [refusal] = workers.finish(
            workers.start(1, "forward", study, web.url, redis_url, min_links=9), status=1
        )
        workers.wait_until(lambda: "2 workers" in topiccrawl("status", study).stdout)
        status = topiccrawl("status", study).stdout
        go_on.set()
        ends = workers.finish(crew)
    assert "is being crawled with min_links=3, not 9" in refusal
    assert re.search(r"Running \(sites\): 2 workers, [\d.]+ pages/s, 1 URL queued", status)
    assert all(f"process {worker.pid}: " in status for worker in crew)
    assert all("no links are left" in end for end in ends)
    assert "Running" not in topiccrawl("status", study).stdout


def test_a_refused_key_is_tried_once_and_fails_every_worker(workers, redis_url, tmp_path):
    joined = threading.Event()
    with serve(lambda url: joined.wait() and ((401,) if "brave" in url else page())) as web:
        settings = {"BRAVE_API_KEY": "wrong-key", "BRAVE_URL": "http://brave.test/"}
        arguments = {"seeds": "http://a.org/", "provider": "brave"}
        workers.start(2, "backlink", tmp_path / "study.sqlite", web.url, redis_url, settings, **arguments)
        workers.wait_until_joined()
        joined.set()
        first, second = (message.splitlines()[-1] for message in workers.finish(status=1))
    assert first == second and "BRAVE_API_KEY" in first
    assert sum("brave" in url for url in web.asked()) == 1
    assert redis.from_url(redis_url).keys() == []


def test_a_plan_that_fails_ends_every_worker_with_its_message(workers, redis_url, tmp_path):
    study, joined = tmp_path / "study.sqlite", threading.Event()
    with serve(lambda url: joined.wait() and page("http://b.org/")) as web:
        (tmp_path / "faulty.py").write_text(FAULTY_PIPELINE)
        workers.variables["PYTHONPATH"] = str(tmp_path)
        settings = {"ITEM_PIPELINES": '{"faulty.Pipeline": 1}'}
        workers.start(2, "forward", study, web.url, redis_url, settings, seeds="http://a.org/")
        workers.wait_until_joined()
        joined.set()
        messages = workers.finish(status=1)
    assert all(message.endswith("Error: no candidates today\n") for message in messages)
    assert sum("judging" in message for message in messages) == 1
    assert redis.from_url(redis_url).keys() == []


def test_passwords_work_and_are_never_shown(tmp_path):
    study = tmp_path / "study.sqlite"
    with redis_server(tmp_path, "--requirepass", "hush-1") as server, serve(site("a.org", 2)) as web:

        def run(url):
            settings = {"REDIS_URL": url, "LOG_LEVEL": "DEBUG"}
            done = crawl("forward", study, web.url, settings, seeds="http://a.org/", check=False)
            assert "hush" not in done.stderr
            return done

        assert run(server.url.replace("//", "//:hush-1@")).returncode == 0
        assert (
            "Error: cannot use Redis at redis://:***@" in run(server.url.replace("//", "//:hush-2@")).stderr
        )
        assert "cannot use Redis" in run(f"{server.url}?password=hush-2").stderr
        assert "'pasword'" in run(f"{server.url}?pasword=hush-1").stderr
        assert "REDIS_URL must look like" in run("redis://:hush/3@127.0.0.1").stderr
    assert b"hush" not in study.read_bytes()


def test_redis_parameters_that_are_no_json_are_refused(redis_url, tmp_path):
    settings = {"REDIS_URL": redis_url, "REDIS_PARAMS": "db=1"}
    with serve({}) as web:
        done = crawl("forward", tmp_path / "s.sqlite", web.url, settings, seeds="a.org", check=False)
    assert "Error: REDIS_PARAMS must look like" in done.stderr


def test_a_single_process_loads_no_redis(tmp_path):
    study, variables = tmp_path / "study.sqlite", {"PYTHONPROFILEIMPORTTIME": "1"}
    with serve(site("a.org", 1)) as web:
        imports = crawl("forward", study, web.url, seeds="http://a.org/", env=variables).stderr
    assert re.search(r"\| +scrapy$", imports, re.M) and not re.search(r"\| +redis$", imports, re.M)


def test_a_worker_writes_in_mid_read_after_another_has_written(tmp_path):
    with open_stored(tmp_path / "study", create=True) as mine, open_stored(tmp_path / "study") as theirs:
        mine.documents("numbers").put({"a": 1, "b": 2, "c": 3})
        for key, number in mine.documents("numbers").items():
            theirs.documents("numbers").put({"theirs": number})
            mine.documents("doubles").put({key: 2 * number})
            assert mine.documents("numbers").get("theirs") == number
        assert dict(theirs.documents("doubles").items()) == {"a": 2, "b": 4, "c": 6}


@pytest.mark.parametrize("store", ["sqlite", "mongodb"])
def test_workers_that_start_together_create_one_study(store, request, tmp_path):
    location = request.getfixturevalue("mongodb_uri") if store == "mongodb" else tmp_path / "study.sqlite"
    together, identities = threading.Barrier(4), []

    def create():
        together.wait()
        with open_stored(location, create=True) as study:
            identities.append(study.store.identity())

    threads = [threading.Thread(target=create) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(identities) == 4 and len(set(identities)) == 1
