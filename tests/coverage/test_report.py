"""The estimates, and the command."""

import json

import networkx as nx
import numpy as np
import pytest
from scipy.stats import binomtest

from support.programs import topiccrawl
from support.web import crawl, page, redirect, serve
from topiccrawl.analysis.coverage.estimates import estimate, fit_groups
from topiccrawl.analysis.coverage.folder import check_report_folder
from topiccrawl.analysis.coverage.measuring import measure_coverage
from topiccrawl.errors import UserError
from topiccrawl.sites.registry import change_seeds
from topiccrawl.sites.seed import parse_seed
from topiccrawl.sites.seed_lists import read_seeds
from topiccrawl.storage import Page, open_stored
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.urls.addresses import page_key

HUB = "http://hub.test/St._John's_Inc."
LEAVES = [f"http://{host}.test/{number}" for host in "ab" for number in range(8)]
LINKS = {
    "http://a.test/": [*LEAVES[:8], "http://b.test/"],
    "http://b.test/": [*LEAVES[8:], "http://c.test/old"],
    **{leaf: [HUB] for leaf in LEAVES},
    HUB: [],
    "http://c.test/new": [HUB],
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.sqlite"
    pages = {url: page(*links) for url, links in LINKS.items()} | {"http://c.test/old": redirect("/new")}
    with serve(pages) as web:
        crawl("coverage", path, web.url, seeds="http://a.test/,http://b.test/")
    return path


@pytest.fixture
def held(tmp_path):
    urls = ["https://www.a.test", *LEAVES[:8], "c.test/old", "http://b.test/never-sampled", "http://z.test/"]
    (tmp_path / "held.txt").write_text("\n".join(urls))
    return tmp_path / "held.txt"


def test_the_command_reports_and_writes_seed_files(study, held, tmp_path):
    done = topiccrawl("coverage", study, "--collection", held, cwd=tmp_path)
    assert "Breadth-first samples lean towards well-linked pages" in done.stdout
    assert "10 of 20" in done.stdout
    folder = tmp_path / "coverage-report"
    figures = json.loads((folder / "coverage.json").read_text())
    assert (figures["quantity"], figures["quality"]) == (0.5, 0)
    assert (figures["sites"]["quantity"], figures["sites"]["quality"]) == (0.75, 0)
    assert [(group["sampled"], group["covered"]) for group in figures["groups"]] == [(20, 10), (11, 1)]
    assert figures["fit"]["slope"] == pytest.approx((20 * 10 + 11) / (20**2 + 11**2))
    missing = [page_key(seed.url) for seed in read_seeds(str(folder / "missing-pages.txt")).seeds]
    assert missing[0] == page_key(HUB) and len(missing) == 10
    assert (folder / "missing-sites.txt").read_text() == "http://hub.test/\n"
    assert "slope 0.405" in (folder / "coverage.svg").read_text()
    assert all(
        fact in (folder / "coverage.html").read_text() for fact in ("10 of 20", "slope 0.405", "hub.test")
    )
    with pytest.raises(UserError, match="would overwrite"):
        check_report_folder(folder, [str(folder / "missing-pages.txt")])


def test_json_is_all_that_is_printed_or_written(study, tmp_path, tmp_path_factory):
    (everything := tmp_path_factory.mktemp("held") / "all.txt").write_text("\n".join(LINKS))
    done = topiccrawl("coverage", study, "--collection", everything, "--json", "--top", "50", cwd=tmp_path)
    figures = json.loads(done.stdout)
    assert (figures["quantity"], figures["quality"], figures["important"]) == (1, 1, 10)
    assert not list(tmp_path.iterdir())


def test_a_sample_from_the_collections_own_seeds_is_refused(study, tmp_path):
    def with_seeds(*names):
        with open_stored(path := tmp_path / f"{len(names)}{names[0]}.sqlite", create=True) as made:
            made.documents("crawls").put({MEMBERS: {}})
            made.put_pages([Page("a.test/", "http://a.test/", "a.test")])
            change_seeds(made.of(MEMBERS), list(map(parse_seed, names)), [])
        return path

    with pytest.raises(UserError, match="both a sample and the collection"):
        measure_coverage(study, study)
    with pytest.raises(UserError, match=r"own seeds \(2 of its 2 start sites.*cannot show what that missed"):
        measure_coverage(study, with_seeds("www.a.test", "b.test/page.html"))
    assert "own seeds" not in str(measure_coverage(study, with_seeds("z.test")))
    notes = measure_coverage(with_seeds("a.test", "x.test", "y.test"), with_seeds("a.test")).notes
    assert notes[-1].startswith("In part") and "1 of its 3" in notes[-1]


def test_importance_is_pagerank_on_the_samples_links(study, held):
    graph = nx.relabel_nodes(nx.DiGraph(LINKS), {"http://c.test/old": "http://c.test/new"})
    table = measure_coverage([study, study], held).pages.table.set_index("url")
    assert table.score.to_dict() == pytest.approx(nx.pagerank(graph, tol=1e-12), abs=1e-8)
    assert measure_coverage(study, held, ranking="indegree").pages.table.score.iloc[0] == 17


def test_a_list_has_no_quality(held):
    report = measure_coverage(held, held)
    assert report.summary()["quality"] is None and "no links to rank by" in str(report)


def test_mistakes_are_named(study, held, tmp_path):
    with pytest.raises(UserError, match="put --collection before it"):
        measure_coverage([study, held], held)  # as after `--collection *.txt`
    with pytest.raises(UserError, match="there is no file"):
        measure_coverage(study, tmp_path / "nothing.cdx")
    with pytest.raises(UserError, match=r"cannot read .*nothing\.sqlite"):
        measure_coverage(tmp_path / "nothing.sqlite", held)
    with pytest.raises(UserError, match="percentage"):
        measure_coverage(study, held, top=0)
    (tmp_path / "pages.csv").write_text("the user's own")
    with pytest.raises(UserError, match="would overwrite"):
        check_report_folder(tmp_path, [])


@pytest.mark.parametrize("covered", [0, 1, 30, 50])
def test_one_site_gets_wilsons_interval(covered):
    found = estimate(np.arange(50) < covered, np.zeros(50))
    assert (found.low, found.high) == pytest.approx(
        tuple(binomtest(covered, 50).proportion_ci(method="wilson"))
    )


@pytest.mark.parametrize("sites", [3, 10, 200])
def test_intervals_hold_the_truth_when_sites_are_held_or_missed_whole(sites):
    dice = np.random.default_rng(0)
    clustered = naive = 0
    for _ in range(300):
        site_of_page = np.repeat(np.arange(sites), np.ceil(dice.lognormal(2.5, 1.5, sites)).astype(int))
        held = dice.random(len(site_of_page)) < dice.beta(0.3, 0.2, sites)[site_of_page]
        by_site, by_page = estimate(held, site_of_page), estimate(held)
        clustered += by_site.low <= 0.6 <= by_site.high
        naive += by_page.low <= 0.6 <= by_page.high
    assert clustered >= 270 and naive < 150


def test_the_fit_is_defined_for_groups_of_one_size():
    assert fit_groups(np.array([100, 100]), np.array([50, 70])).slope == pytest.approx(0.6)
    assert fit_groups(np.array([10]), np.array([0])).r_squared is None
