"""Real focused crawls of synthetic webs."""

import gzip
import json
import shutil
import subprocess
import time
from collections import Counter
from urllib.parse import parse_qs, urlsplit

import pytest

from support.programs import command, environment, export, topiccrawl
from support.topical_web import made_up_texts, news_web
from support.web import crawl, crawl_arguments, redirect, serve
from topiccrawl.errors import UserError
from topiccrawl.focus.corrections import correct_pages, corrections_of
from topiccrawl.storage import open_stored
from topiccrawl.urls.addresses import host_of, page_key

LABELS = ["volcano", "cricket", "opera", "banking", "baking", "sailing"]
TEXTS = made_up_texts(LABELS, 40)
WEB = news_web(TEXTS)
VOLCANO = WEB.topics["volcano"]


def texts_of(label):
    return [text for own, text in TEXTS if own == label]


def article(text, *hrefs):
    return f"<p>{text}</p>" + "".join(f'<p><a href="{href}">volcano</a></p>' for href in hrefs)


def stored(study):
    with open_stored(study) as opened:
        return {page.url: page for page in opened.pages(text=True)}


def relevant(study):
    return {url for url, page in stored(study).items() if page.relevant}


@pytest.fixture(scope="module")
def proxy():
    with serve(WEB.pages) as server:
        yield server.url


@pytest.fixture(scope="module")
def by_keywords(proxy, tmp_path_factory):
    study = tmp_path_factory.mktemp("keywords") / "study.sqlite"
    return study, crawl("focused", study, proxy, seeds=",".join(WEB.seeds), topic="Volcanoes", max_pages=60)


def test_keywords_find_the_topic_on_a_small_budget(by_keywords):
    study, done = by_keywords
    rows = export(study, "pages")
    found = {row["url"] for row in rows} & set(VOLCANO)
    assert len(rows) == 60
    assert len(found) >= 27  # 10 by chance
    assert len(relevant(study) ^ found) <= 3
    assert all(0 <= float(row["relevance"]) <= 1 for row in rows)
    assert f"Relevant: {len(relevant(study))} of 60 pages, a harvest rate of" in done.stderr


def test_a_crawl_leaves_out_the_stop_words_of_each_pages_language(tmp_path):
    texts = texts_of("volcano")[:6]
    pages = {
        f"http://a.test/{n}": f"<html lang=de><p>{text} {'und die der ' * 20}" for n, text in enumerate(texts)
    }
    pages |= {f"http://b.test/{n}": article(text) for n, text in enumerate(texts_of("opera")[:6])}
    with serve(pages) as server:
        done = crawl("focused", tmp_path / "study.sqlite", server.url, seeds=",".join(pages), topic="volcano")
    typical = next(line for line in done.stderr.splitlines() if "typical words" in line)
    assert "volcano" in typical
    assert not {"und", "die", "der"} & set(typical.replace(",", " ").split())


def test_why_explains_a_fetched_link_and_a_waiting_one(by_keywords):
    study, _ = by_keywords
    last = max((page for page in stored(study).values() if page.relevant), key=lambda page: page.turn)
    assert "raised by" in topiccrawl("why", study, last.url).stdout
    with open_stored(study) as opened:
        linked = {link.url for page in opened.pages(links=True) for link in page.links}
    answer = topiccrawl("why", study, min(linked & set(WEB.topics["opera"]) - set(stored(study)))).stdout
    assert "not visited" in answer
    assert "chance of being worth fetching" in answer
    assert "stood ahead of it" in answer


def test_a_search_engine_is_enough_to_start_and_is_asked_once(tmp_path):
    def answer(url):
        if not url.startswith("http://search.test/search"):
            return WEB.pages.get(url)
        query = parse_qs(urlsplit(url).query)
        hits = [*VOLCANO[:3], WEB.topics["opera"][0]] if query["q"] == ["volcano eruption"] else []
        return json.dumps({"results": [{"url": hit} for hit in hits]})

    study, settings = tmp_path / "s.sqlite", {"SEARXNG_URL": "http://search.test"}
    with serve(answer) as web:
        arguments = {"topic": "volcano eruption", "provider": "searxng"}
        done = crawl("focused", study, web.url, settings, max_pages=30, **arguments)
        assert "No page matched: none says more than a word about eruption." in done.stderr
        assert "searxng found it" in topiccrawl("why", study, VOLCANO[0]).stdout
        web.log.clear()
        crawl("focused", study, web.url, settings, max_pages=35)
        assert not any("search.test" in url for url in web.asked())
        done = crawl("focused", study, web.url, settings, check=False, topic="zebra", provider="searxng")
    assert "nowhere to start, as the provider searxng found no page for 'zebra'" in done.stderr
    assert len(stored(study)) == 35
    assert len(set(stored(study)) & set(VOLCANO)) >= 20
    assert not relevant(study)


def test_corrections_stand_and_belong_to_their_topic(by_keywords, proxy, tmp_path):
    study = shutil.copy(by_keywords[0], tmp_path / "s.sqlite")
    before = stored(study)
    crawl("focused", study, proxy, seeds=WEB.seeds[0], topic="opera", max_pages=30)
    crawl("focused", study, proxy, name="volcanoes")
    verdicts = {url: page.relevance for url, page in stored(study).items() if page.relevance is not None}
    assert verdicts == {url: page.relevance for url, page in before.items()}

    good, other = min(relevant(study)), min(set(before) - relevant(study) - set(WEB.seeds))
    topiccrawl("exclude", study, good, "--page", "--note", "a quiz")
    assert "excluded by you on" in topiccrawl("why", study, good).stdout
    rows = [f"{url},{'TRUE' if url == other else url in relevant(study)}" for url in list(before)]
    (sheet := tmp_path / "pages.csv").write_text("\n".join(["url,relevant", *rows]))
    assert "Marked 1 page as relevant to volcanoes" in topiccrawl("include", study, sheet, "--page").stderr
    crawl("focused", study, proxy, name="volcanoes", max_pages=65)
    assert relevant(study) & {good, other} == {other}
    with open_stored(study) as opened:
        assert corrections_of(opened, "opera") == {}
        with pytest.raises(UserError, match="has no page http://nowhere"):
            correct_pages(opened.topic(), {good: "", "http://nowhere.test/": ""}, True)
        assert corrections_of(opened) == {page_key(good): False, page_key(other): True}
        correct_pages(opened.topic(), {good: ""}, None)
    assert good in relevant(study)


def test_a_failure_in_the_snapshot_is_tried_again(tmp_path):
    pages = {"http://a.test/": article(texts_of("volcano")[0], "/late")}
    with serve(lambda url: pages.get(url, (503,) if url.endswith("late") else None)) as web:
        arguments = {"seeds": "http://a.test/", "topic": "volcano"}
        crawl("focused", study := tmp_path / "s.sqlite", web.url, {"RETRY_TIMES": 0}, **arguments)
        pages["http://a.test/late"] = article(texts_of("volcano")[1])
        crawl("focused", study, web.url)
    assert relevant(study) == set(pages)


def test_only_relevant_pages_feed_the_map(tmp_path):
    volcano, opera = texts_of("volcano"), texts_of("opera")
    pages = {
        "http://a.test/": article(volcano[0], "/opera", "http://lava.test/"),
        "http://a.test/opera": article(opera[0], "http://aria.test/"),
        "http://lava.test/": article(volcano[1]),
        "http://aria.test/": article(opera[1]),
    }
    pages["http://a.test/opera"] = pages["http://a.test/opera"].replace(">volcano<", ">more<")
    with serve(pages) as web:
        crawl("focused", study := tmp_path / "s.sqlite", web.url, seeds="http://a.test/", topic="volcano")
    assert len(stored(study)) == 4
    assert {row["site"] for row in export(study, "sites")} == {"a.test", "lava.test"}
    assert [(row["source"], row["target"]) for row in export(study, "links")] == [("a.test", "lava.test")]


def test_a_killed_crawl_goes_on_with_what_it_learned(tmp_path):
    study = tmp_path / "study.sqlite"
    with serve(WEB.pages) as web:
        line = crawl_arguments(
            "focused", study, {"DOWNLOAD_DELAY": 0.1}, seeds=",".join(VOLCANO[:6]), max_pages=45
        )
        with subprocess.Popen(command(*line), env=environment(web.url), stderr=subprocess.DEVNULL) as process:
            while len(web.asked()) < 25 and process.poll() is None:
                time.sleep(0.01)
            process.kill()
        before = set(stored(study))
        web.log.clear()
        crawl("focused", study, web.url, max_pages=45)
    assert 6 < len(before) < 45
    assert not before & set(web.asked())
    assert len(stored(study)) == 45
    assert sum(url in VOLCANO for url in web.asked()[:10]) >= 6  # under 2 by chance


def test_examples_may_be_saved_pages_and_urls_elsewhere(tmp_path):
    (tmp_path / "saved").mkdir()
    extra = [text for _, text in made_up_texts(["opera"], 6, seed=1)]
    (tmp_path / "saved/1.html").write_text(f"<nav>{'volcano ' * 500}</nav><p>{extra[0]}</p>")
    (tmp_path / "saved/2.txt").write_bytes(extra[1].encode("utf-16"))
    (tmp_path / "urls.txt").write_text("http://other.test/1\nhttp://other.test/2\nhttp://other.test/gone\n")
    elsewhere = {
        "http://other.test/1": article(extra[2], "/never"),
        "http://other.test/2": redirect("/3"),
        "http://other.test/3": article(extra[3], "/never"),
    }
    with serve(WEB.pages | elsewhere) as web:
        study = tmp_path / "study.sqlite"
        crawl(
            "focused",
            study,
            web.url,
            cwd=tmp_path,
            seeds=WEB.seeds[0],
            examples="saved,urls.txt",
            max_pages=50,
        )
    assert len(relevant(study) & set(WEB.topics["opera"])) >= 25
    assert stored(study)["http://other.test/3"].relevance == 1
    assert "http://other.test/never" not in web.asked()


def test_a_directory_gives_the_topic_and_the_seeds(proxy, tmp_path):
    entries = "".join(
        f'<ExternalPage about="{url}"><d:Title>{label}</d:Title><d:Description>All about {label}</d:Description>'
        f"<topic>Top/Hobbies/{label.title()}</topic></ExternalPage>"
        for label in LABELS
        for url in WEB.topics[label][:2]
    )
    (dump := tmp_path / "content.rdf.u8.gz").write_bytes(gzip.compress(f"<RDF>{entries}</RDF>".encode()))
    crawl(
        "focused",
        study := tmp_path / "s.sqlite",
        proxy,
        directory=dump,
        category="Hobbies/Sailing",
        max_pages=40,
    )
    assert len(relevant(study) & set(WEB.topics["sailing"])) >= 25


def test_a_slow_host_stalls_no_other_and_a_rich_one_leaves_them_room(tmp_path):
    texts = [text for _, text in made_up_texts(["volcano"], 300)]

    def answer(url):
        host, _, path = url[7:].partition("/")
        if path == "robots.txt":
            return None
        if host == "slow.test" and path:
            time.sleep(2)
        number = int(path or 0)
        return article(
            texts[number % 300], *range(number * 3 + 1, number * 3 + (30 if host == "rich.test" else 4))
        )

    with serve(answer) as web:
        seeds = "http://rich.test/,http://poor.test/,http://slow.test/"
        crawl("focused", study := tmp_path / "s.sqlite", web.url, seeds=seeds, topic="volcano", max_pages=100)
    hosts = Counter(map(host_of, stored(study)))
    assert hosts["slow.test"] <= 10
    assert min(hosts["poor.test"], hosts["rich.test"]) >= 20


def test_a_users_scorer_sets_the_order_across_hosts(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from topiccrawl.focus.scorers import LinkScorer\n"
        "class Highest(LinkScorer):\n"
        "    good_enough = 1.0\n"
        "    def score(self, link):\n"
        "        return -abs(int(link.url.rpartition('/')[2]) - 50)\n"
        # While a page is in the pipelines, its task is over and its host is not free yet.
        "import asyncio\n"
        "class Slow:\n"
        "    async def process_item(self, item):\n"
        "        return await asyncio.sleep(0.15, item)\n"
    )
    wanted = [f"http://a.test/{number}" for number in range(50, 58)]
    others = [f"http://b{number}.test/{number}" for number in range(30)]
    pages = dict.fromkeys(wanted + others, "text") | {
        "http://a.test/": article("text", *others, *wanted[::-1])
    }
    with serve(pages) as web:
        # With a shorter delay, a busy machine could make the best host count as slow, and none would wait for it.
        settings = {
            "LINK_SCORER": "mine.Highest",
            "DOWNLOAD_DELAY": 0.6,
            "ITEM_PIPELINES": '{"mine.Slow": 9}',
        }
        crawl("focused", tmp_path / "s.sqlite", web.url, settings, env={"PYTHONPATH": str(tmp_path)},
              seeds="http://a.test/", max_pages=8)  # fmt: skip
    assert [url for url in web.asked() if url in wanted + others] == wanted[:7]


def test_scope_and_pages_per_site_bound_a_breadth_first_crawl(proxy, tmp_path):
    study = tmp_path / "study.sqlite"
    crawl(
        "focused",
        study,
        proxy,
        seeds=",".join(WEB.seeds[:2]),
        strategy="bfs",
        scope="seeds",
        pages_per_site=7,
    )
    assert Counter(map(host_of, stored(study))) == {"news0.test": 7, "news1.test": 7}


def test_a_site_fills_its_cap_though_requests_under_way_fail(tmp_path):
    pages = {"http://a.test/": article("text", *range(8))} | {f"http://a.test/{n}": "text" for n in (5, 6, 7)}
    with serve(pages) as web:
        settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 4}
        arguments = {"seeds": "http://a.test/", "strategy": "bfs", "pages_per_site": 3}
        crawl("focused", study := tmp_path / "s.sqlite", web.url, settings, **arguments)
    assert len(stored(study)) == 3


def test_a_provider_gives_the_tgraph_its_parents(tmp_path):
    examples = VOLCANO[:8]
    rows = [f"http://list{number}.test/,{url}" for number, url in enumerate(examples)]
    (tmp_path / "links.csv").write_text("\n".join(["source,target", *rows]))
    lists = {f"http://list{number}.test/": article("reading", url) for number, url in enumerate(examples)}
    with serve(WEB.pages | lists) as web:
        arguments = {"strategy": "tgraph", "provider": "file", "vectors": "none", "max_pages": 50}
        settings = {"BACKLINK_FILE": tmp_path / "links.csv"}
        done = crawl(
            "focused", tmp_path / "s.sqlite", web.url, settings, examples=",".join(examples), **arguments
        )
    assert set(lists) <= set(web.asked())
    assert "held-out pages it had precision" in done.stderr


def test_a_trained_classifier_can_judge_the_pages(proxy, tmp_path):
    rows = [f"{label},{text}" for label, text in made_up_texts(LABELS, 8, seed=2)]
    (tmp_path / "train.csv").write_text("\n".join(["label,text", *rows]))
    topiccrawl("classify", "train", tmp_path / "train.csv", "--model", model := tmp_path / "model")
    study = tmp_path / "study.sqlite"
    # With no topic the seeds are examples, which must not overrule the model afterwards.
    crawl("focused", study, proxy, seeds=",".join([*WEB.seeds, VOLCANO[0]]), max_pages=len(WEB.seeds) + 1)
    crawl("focused", study, proxy, model=model, label="baking", max_pages=60)
    assert len(relevant(study)) >= 25
    assert relevant(study) <= set(WEB.topics["baking"])


def test_workers_that_share_a_queue_learn_from_the_study(proxy, redis_url, tmp_path):
    study = tmp_path / "study.sqlite"
    crawl("focused", study, proxy, {"REDIS_URL": redis_url}, seeds=",".join(VOLCANO[:6]), max_pages=45)
    assert len(stored(study)) == 45
    assert len(relevant(study) & set(VOLCANO)) >= 25


def test_examples_that_give_no_page_stop_the_crawl(proxy, tmp_path):
    gone = WEB.seeds[0] + "gone"
    done = crawl("focused", tmp_path / "s.sqlite", proxy, check=False, seeds=WEB.seeds[1], examples=gone)
    assert done.returncode
    assert "no example gave a page" in done.stderr
