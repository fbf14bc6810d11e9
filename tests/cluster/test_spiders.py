"""The other spiders on two workers, on the demo's web. `expand` runs through scrapyd, in its own test."""

import threading

import pytest

from support.web import crawl, serve
from topiccrawl.demo.web import demo_web
from topiccrawl.storage import open_stored

WEB = demo_web()
SEEDS = ",".join(f"http://{seed}/" if "/" not in seed else seed for seed in WEB.seeds)


def on_two_workers(workers, redis_url, spider, study, **arguments):
    joined = threading.Event()
    with serve(lambda url: joined.wait() and WEB.pages.get(url)) as web:
        workers.start(2, spider, study, web.url, redis_url, seeds=SEEDS, **arguments)
        workers.wait_until_joined()
        joined.set()
        messages = workers.finish()
    assert not any(", 0 by this run" in message for message in messages)
    assert len(web.asked()) == len(set(web.asked()))


@pytest.mark.parametrize(
    ("spider", "arguments"), [("coverage", {"pages_per_sample": 60}), ("scholar", {"pages_per_site": 9})]
)
def test_two_workers_give_what_one_process_gives(spider, arguments, workers, redis_url, results, tmp_path):
    on_two_workers(workers, redis_url, spider, tmp_path / "two", **arguments)
    with serve(WEB.pages.get) as web:
        crawl(spider, tmp_path / "one", web.url, seeds=SEEDS, **arguments)
    assert results(tmp_path / "two") == results(tmp_path / "one")


def test_focused_keeps_its_budgets_and_its_topic(workers, redis_url, tmp_path):
    arguments = {"topic": "coral reef lagoon atoll", "max_pages": 120, "pages_per_site": 10}
    on_two_workers(workers, redis_url, "focused", tmp_path / "two", **arguments)
    with open_stored(tmp_path / "two") as study:
        pages = list(study.pages())
        assert len(pages) == 120 and max(study.count_visits("site", skip="").values()) <= 10
    assert sum(bool(page.relevant) for page in pages) > 45  # Chance would give a quarter, which is 30.


def test_three_workers_weigh_the_evidence_as_one_process_does(workers, redis_url, tmp_path):
    def verdicts(study):
        with open_stored(study) as opened:
            return list(opened.sites()), list(opened.links())

    arguments = {"seeds": SEEDS, "admit": "evidence"}
    joined = threading.Event()
    with serve(lambda url: joined.wait() and WEB.pages.get(url)) as web:
        workers.start(3, "forward", tmp_path / "three", web.url, redis_url, **arguments)
        workers.wait_until_joined()
        joined.set()
        workers.finish()
    assert len(web.asked()) == len(set(web.asked()))
    with serve(WEB.pages.get) as web:
        crawl("forward", tmp_path / "one", web.url, **arguments)
    sites, links = verdicts(tmp_path / "one")
    assert sum(site.topic_score is not None for site in sites) > 40
    assert verdicts(tmp_path / "three") == (sites, links)
