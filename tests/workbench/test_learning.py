"""The screens on a study of the learned judge: the order of Review, the verdicts' grounds, and the growth."""

import re
import shutil
import subprocess
import sys
from threading import Event

import pytest
from playwright.sync_api import expect

from support.browser import assert_accessible
from support.field_web import PEERS, SEEDS, STRANGERS, field_web, prose
from support.programs import topiccrawl
from support.screens import CRAWL, click
from support.web import crawl, page, serve
from topiccrawl.analysis import map_source
from topiccrawl.storage import open_stored
from topiccrawl.workbench.app import create_app
from topiccrawl.workbench.bench import Bench

SEED_URLS = [f"http://{seed}/" for seed in SEEDS]
#: They are half on the topic, and more like each other than like any other site.
AQUARIUMS = [f"aquarium{number}.org" for number in range(3)]
GERMAN = [f"verein{number}.org" for number in range(3)]
FAR = PEERS[-1]


@pytest.fixture(scope="module")
def pages(markup):
    listed = [*PEERS[:-1], *STRANGERS, *AQUARIUMS, *GERMAN, "dead-once.org", "dead-twice.org", "facebook.com"]
    pages = field_web({SEEDS[0]: listed, SEEDS[1]: ["dead-twice.org"], PEERS[0]: [FAR]})
    pages[SEED_URLS[2]] += f'<p>See <a href="http://{AQUARIUMS[0]}/">{markup.replace("<", "&lt;")}</a>'
    for number, host in enumerate(AQUARIUMS):
        text = f"{prose(f'reef-{number}')[:270]} {'tank pump filter glass ' * (3 + number)}"
        pages[f"http://{host}/"] = page(title=host, text=text)
    for number, host in enumerate(GERMAN):
        text = "Der Verein ist für die Mitglieder da, und wir treffen uns mit den Gästen auf dem Platz. "
        pages[f"http://{host}/"] = "<html lang=de>" + page(title=host, text=text * (3 + number))
    return pages


@pytest.fixture(scope="module")
def judged(pages, tmp_path_factory):
    path = tmp_path_factory.mktemp("judged") / "study.sqlite"
    with serve(pages) as server:
        crawl("forward", path, server.url, seeds=",".join(SEED_URLS), admit=None)
    return path


@pytest.fixture
def study(judged, tmp_path):
    return shutil.copy(judged, tmp_path / "study.sqlite")


@pytest.fixture
def client(study):
    with Bench(str(study), []) as bench:
        client = create_app(bench, "token").test_client()
        client.get("/?token=token")
        yield client


def offered(client, name):
    texts = (client.get("/review", query_string={"list": name, "page": number}).text for number in (1, 2))
    return list(dict.fromkeys(re.findall(r'name="site" value="(.*?)"', "".join(texts))))


def test_review_offers_the_least_certain_and_the_unread_apart(client, study):
    with open_stored(study) as opened:
        sites = {site.site: site for site in opened.sites()}
    uncertain = offered(client, "uncertain")
    assert sorted(uncertain) == sorted([*PEERS, *STRANGERS, *AQUARIUMS, *GERMAN])
    distances = [abs(sites[name].probability - 0.5) for name in uncertain]
    assert distances == sorted(distances) and distances[0] < distances[-1]
    assert offered(client, "not read") == ["dead-twice.org", "dead-once.org"]
    assert offered(client, "ruled out") == ["facebook.com"]


def test_review_says_how_many_mistakes_are_left_and_fewer_as_they_are_decided(client):
    def left():
        told = re.search(r'id="left">(.*?)<', client.get("/review").text)[1]
        return [int(number) for number in re.findall(r"\d+", told)]

    uncertain = offered(client, "uncertain")
    peers, rejected, wrong, members, unread = left()
    assert (rejected + members, unread) == (len(uncertain), 2) and 0 < peers + wrong < len(uncertain) / 2
    for name in set(uncertain) - {*STRANGERS[:3]}:
        client.post("/decide", data={"site": name, "verdict": "in" if name in PEERS else "out"})
    later = left()
    assert later[1:] == [3, 0, 0, 2] and later[0] < peers + wrong


def test_a_decision_moves_the_sites_like_it_until_it_is_withdrawn(client, study):
    def moved():
        card = client.get(f"/review?q={AQUARIUMS[1]}").text
        return [float(now) for now in re.findall(r"since then make it ([\d.]+)", card)]

    def decide(verdict):
        client.post("/decide", data={"site": AQUARIUMS[0], "verdict": verdict})

    before = offered(client, "uncertain")
    with open_stored(study) as opened:
        stored = opened.get_sites(AQUARIUMS)[AQUARIUMS[1]].probability
    assert moved() == []
    decide("in" if stored < 0.5 else "out")
    assert (moved()[0] - stored) * (0.5 - stored) > 0
    assert offered(client, "uncertain") != [name for name in before if name != AQUARIUMS[0]]
    decide("rules")
    assert moved() == [] and offered(client, "uncertain") == before


def test_a_decision_that_a_crawl_has_learned_counts_again_only_when_reversed(client, study, pages):
    def moved():
        return "since then make it" in client.get(f"/review?q={AQUARIUMS[1]}").text

    topiccrawl("exclude", study, AQUARIUMS[0])
    assert moved()
    with serve(pages) as server:
        crawl("forward", study, server.url, admit=None)
    assert not moved()
    topiccrawl("include", study, AQUARIUMS[0])
    assert moved()


def test_a_copy_without_text_keeps_the_order(client, study, tmp_path):
    topiccrawl("copy", study, tmp_path / "public.sqlite", "--no-text")
    with Bench(str(tmp_path / "public.sqlite"), []) as bench:
        other = create_app(bench, "token").test_client()
        other.get("/?token=token")
        assert offered(other, "uncertain") == offered(client, "uncertain")


def test_only_review_loads_the_judges_libraries(study):
    script = f"""
import sys
from topiccrawl.workbench.app import Bench, create_app
with Bench({str(study)!r}, []) as bench:
    client = create_app(bench, "token").test_client()
    for path in ("/?token=token", "/start", "/sites", "/review"):
        print(client.get(path).status_code, "topiccrawl.judge.sites" in sys.modules)
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert said.splitlines() == ["200 False"] * 3 + ["200 True"]


def test_the_form_says_how_to_get_a_missing_encoder(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install" in client.get("/start").text
    refusal = client.post("/start", data={"encoder": "default", "seeds": "a.org"}).text
    assert re.search(r'role="alert">Comparing by meaning needs the extra', refusal)


def test_a_map_has_the_probabilities(study, tmp_path):
    nodes = map_source(study).nodes
    assert nodes.probability.isna()[SEEDS[0]] and (nodes.probability[PEERS] >= 0.5).all()
    assert nodes.topic_score[PEERS].notna().all()
    topiccrawl("map", study, "--out", tmp_path / "map", "--color", "probability")
    written = map_source(next((tmp_path / "map").glob("*.gexf"))).nodes
    assert written.probability[PEERS].tolist() == nodes.probability[PEERS].tolist()


def test_cards_and_the_site_screen_explain_a_verdict(workbench, open_tab, study, markup):
    with workbench(study) as bench:
        tab = open_tab(bench)
        expect(tab.locator("#cautions")).to_contain_text("3 sites that stayed out are in languages")
        tab.goto(f"{bench.root}/review?q={AQUARIUMS[0]}")
        for screen in ("review", "site"):
            for words in ("probability 0.", "nearest examples: reef", "coral", f'{SEEDS[2]} as "{markup}"'):
                expect(tab.locator(".grounds")).to_contain_text(words)
            expect(tab.locator("main img")).to_have_count(0)
            assert_accessible(tab)
            if screen == "review":
                tab.locator(".item h2 a").click()


def test_growth_is_watched_cut_short_and_taken_up_again(workbench, open_tab, pages, tmp_path):
    released = Event()

    def answer(url):
        return (FAR not in url or released.wait(120)) and pages.get(url)

    with serve(answer) as server, workbench(tmp_path / "study.sqlite", proxy=server.url) as bench:
        tab = open_tab(bench)

        def start(**fields):
            tab.goto(f"{bench.root}/start?limits")
            for name, value in fields.items():
                tab.fill(f"[name={name}]", value)
            tab.get_by_role("button", name="Start the crawl").click()

        start(seeds="\n".join(SEED_URLS), max_looks="2")
        expect(tab.locator("h1")).to_have_text("The crawl is finished", **CRAWL)
        expect(tab.locator("#cautions")).to_contain_text("cut short after reading 2 candidates")
        assert_accessible(tab)
        tab.get_by_role("link", name="Change how the crawl goes on").click()
        expect(tab.get_by_label("Candidates to read")).to_have_value("2")

        # The limit is lifted by emptying it. The crawl then waits for a site two steps from the seeds.
        start(max_looks="")
        expect(tab.locator("#outlook")).to_contain_text(re.compile(r"Stage \d"), **CRAWL)
        released.set()
        expect(tab.locator("h1")).to_have_text("The crawl is finished", **CRAWL)
        expect(tab.locator("#changes")).to_contain_text(
            re.compile(f"joined in the latest run.*{FAR}", re.DOTALL)
        )
        expect(tab.locator("#cautions")).not_to_contain_text("cut short")

        start(hops="1")
        expect(tab.locator("#changes h2")).to_have_text("1 site left in the latest run", **CRAWL)
        expect(tab.locator("#changes")).to_contain_text(FAR)


def test_review_and_the_map_work_while_the_crawl_runs(workbench, open_tab, pages, tmp_path):
    released = Event()
    with (
        serve(lambda url: (FAR not in url or released.wait(120)) and pages.get(url)) as server,
        workbench(tmp_path / "study.sqlite", delay=1, proxy=server.url) as bench,
    ):
        tab = open_tab(bench)
        tab.fill("[name=seeds]", "\n".join(SEED_URLS))
        tab.get_by_role("button", name="Start the crawl").click()
        expect(tab.locator("#changes")).to_contain_text("joined in this run", **CRAWL)
        tab.locator("#progress").get_by_role("link", name="Review").click()
        first = tab.locator(".item h2").first.inner_text()
        click(tab, f"Out: {first}")
        assert PEERS[1] in bench.session().get(f"{bench.root}/map.json").json()["nodes"]["id"]
        expect(tab.locator("#pulse")).to_contain_text("Crawling")
        released.set()
        expect(tab.locator("#pulse")).not_to_contain_text("Crawling", **CRAWL)
    with open_stored(tmp_path / "study.sqlite") as opened:
        assert opened.get_sites([first])[first].reason.startswith("curation: excluded")
