"""The four steps, on a web whose answers are known."""

import csv
import signal
import subprocess
import time

import pytest

from support.community import ALL_STEPS, BACK, FORWARD, PAGES, S1, SEEDS, admitted, expand, sites_of
from support.programs import command, environment, topiccrawl
from support.web import crawl, page, redirect, serve
from topiccrawl.expansion import tables
from topiccrawl.reports.explain import explain
from topiccrawl.storage import open_stored


def rows_of(table, study):
    with open_stored(study) as opened:
        columns, rows = table(opened)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def web_of(study):
    with open_stored(study) as opened:
        return list(opened.sites()), list(opened.links())


def test_every_step_admits_its_sites_and_crawls_them(expanded):
    assert admitted(expanded.study) == ALL_STEPS
    sites = sites_of(expanded.study)
    assert {sites[name].crawl_state for name in ALL_STEPS} == {"complete"}
    assert {step: sites[name].layer for name, step in ALL_STEPS.items()} == {
        "forward": 1,
        "back": 1,
        "back-forward": 2,
        "forward-back": 2,
    }


@pytest.mark.parametrize(
    ("site", "step", "reason"),
    [
        ("cs.f3.edu", "forward", f"link strength: 3 from {S1}, at least 3"),
        ("cs.f2.edu", "forward", f"link strength: 2 from {S1}, below 3"),
        ("cs.pooled.edu", "back", "link strength: 3 pages link to the seeds, at least 3"),
        ("cs.two.edu", "back", "link strength: 2 pages link to the seeds, below 3"),
        ("cs.mention.edu", "back", "link strength: 2 pages link to the seeds, below 3; 3 bare mentions"),
        ("general.edu", "back", "domain structure: the general site"),
        ("library.b1.edu", "back", "blocklist:"),
        ("cs.bf.edu", "back-forward", "link strength: 11 from cs.b1.edu, at least 11"),
        ("cs.weak.edu", "back-forward", "link strength: 10 from cs.b1.edu, below 11"),
        ("cs.lonely.edu", "back-forward", "link coupling: linked from 4 sites, below 5"),
        ("cs.fb5.edu", "forward-back", "link strength: 5 pages link to the forward set, at least 5"),
        ("cs.fb4.edu", "forward-back", "link strength: 4 pages link to the forward set, below 5"),
    ],
)
def test_each_threshold_on_both_sides(expanded, site, step, reason):
    found = sites_of(expanded.study)[site]
    assert (found.step, found.reason[: len(reason)]) == (step, reason)


def test_the_summary_counts_each_filter_of_each_step(expanded):
    assert "forward: 3 candidates, 2 admitted; removed 1 by link strength." in expanded.said
    assert (
        "back: 12 candidates, 8 admitted; removed 2 by link strength, 1 by blocklist, 1 by domain structure."
        in expanded.said
    )
    assert (
        "back-forward: 3 candidates, 1 admitted; removed 1 by link coupling, 1 by link strength."
        in expanded.said
    )
    assert "forward-back: 2 candidates, 1 admitted; removed 1 by link strength." in expanded.said


def test_a_search_api_evaluates_nothing_and_spends_nothing_on_it(expanded):
    with open_stored(expanded.study) as opened:
        assert "link evaluation: not evaluated" in "\n".join(explain(opened, "lab20.de"))
    assert not any("lab20" in query for query in expanded.api.asked)


def test_bare_mentions_are_recorded_as_such(expanded):
    rows = [row for row in rows_of(tables.backlinks, expanded.study) if row["source"] == "cs.mention.edu"]
    assert sorted(row["outcome"] for row in rows) == ["link", "link", "mention", "mention", "mention"]
    with open_stored(expanded.study) as opened:
        assert "    only mentions: http://cs.mention.edu/2" in explain(opened, "cs.mention.edu")


def test_near_misses_are_those_with_one_small_obstacle(expanded):
    sites = [row["site"] for row in rows_of(tables.near_misses, expanded.study)]
    close = {"cs.f2.edu", "cs.two.edu", "cs.mention.edu", "cs.weak.edu", "cs.lonely.edu", "cs.fb4.edu"}
    assert (set(sites[:-1]), sites[-1]) == (close, "general.edu")


def test_the_table_of_thresholds_foretells_a_run_that_needs_no_provider(expanded, own_copy, web):
    table = {(row["argument"], row["value"]): row["admitted"] for row in rows_of(tables.thresholds, own_copy)}
    assert [table["min_back_pages", value] for value in (2, 3, 4, 30)] == [10, 8, 1, 0]
    assert [table["min_coupling", value] for value in (4, 5, 6)] == [2, 1, 0]
    expand(own_copy, web.url, "-a", "min_back_pages=4")
    assert [name for name, step in admitted(own_copy).items() if step == "back"] == ["cs.b1.edu"]
    assert web.asked() == []


def test_a_recorded_expansion_is_replayed_offline(expanded, study, web):
    options = ["--provider", "searxng", "-s", f"WARC_REPLAY={expanded.warc}"]
    expand(study, web.url, *options, SEARXNG_URL=expanded.api.url)
    assert web_of(study) == web_of(expanded.study)
    assert web.log == []


def test_spiders_add_to_a_study_and_keep_each_others_thresholds(study, web, api):
    variables = api.variables() | {"no_proxy": "127.0.0.1"}
    crawl("backlink", study, web.url, env=variables, seeds=SEEDS, provider="searxng", min_links=2)
    back = BACK | dict.fromkeys(["cs.both.edu", "cs.two.edu", "cs.mention.edu"], "back")
    assert admitted(study) == back
    asked = len(api.asked)
    crawl("forward", study, web.url, env=variables)
    assert admitted(study) == back | FORWARD
    assert len(api.asked) == asked


def test_with_no_provider_it_does_the_forward_part_and_says_so(study, web):
    said = expand(study, web.url).stderr
    assert admitted(study) == FORWARD
    assert "back, back-forward, forward-back" in said
    assert "--provider searxng" in said


def test_the_colink_baseline_keeps_what_two_members_link_to(own_copy, web):
    said = expand(own_copy, web.url, "--colink").stderr
    assert admitted(own_copy) == {"cs.f2.edu": "co-link"}
    assert "co-link: 3 candidates, 1 admitted; removed 2 by link coupling." in said


def test_a_kill_in_the_middle_of_the_queries_changes_nothing_and_costs_one_query(expanded, study, web, api):
    line = command("expand", SEEDS, "--study", study, "--provider", "searxng", "-s", "DOWNLOAD_DELAY=0")
    line += ["-a", "admit=strength"]
    variables = environment(web.url, no_proxy="127.0.0.1", **api.variables())
    with subprocess.Popen(line, env=variables, stderr=subprocess.DEVNULL) as run:
        api.faults[len(expanded.api.asked) - 2] = lambda: run.kill() or time.sleep(0.1)
    assert run.returncode == -signal.SIGKILL
    expand(study, web.url, "--provider", "searxng", **api.variables())
    assert web_of(study) == web_of(expanded.study)
    assert len(api.asked) == len(expanded.api.asked) + 1


def test_hits_are_followed_through_redirects_and_kept_within_the_budget(study, api):
    hits = ["http://cs.old.edu/1", "http://cs.gone.edu/", *(f"http://cs.big.edu/{n}" for n in range(6))]
    pages = PAGES | {url: page(f"http://{S1}/") for url in [*hits[2:], "http://cs.new.edu/1"]}
    pages[hits[0]] = redirect("http://cs.new.edu/1")
    api.faults = dict.fromkeys(range(9), (200, {"results": [{"url": url} for url in hits]}))
    with serve(pages) as web:
        variables = api.variables() | {"no_proxy": "127.0.0.1"}
        arguments = {"provider": "searxng", "pages_per_site": 4, "min_back_pages": 5}
        crawl("backlink", study, web.url, env=variables, seeds=f"http://{S1}/", **arguments)
    reasons = {name: site.reason.partition(": ")[2] for name, site in sites_of(study).items()}
    assert reasons["cs.new.edu"] == "1 page links to the seeds, below 5"
    assert reasons["cs.gone.edu"] == "0 pages link to the seeds, below 5; 1 search hit could not be read"
    assert reasons["cs.big.edu"] == "4 pages link to the seeds, below 5; 2 search hits could not be read"
    assert "cs.old.edu" not in reasons


def test_the_demo_runs_all_four_steps(tmp_path):
    topiccrawl("demo", cwd=tmp_path)
    assert set(admitted(tmp_path / "demo" / "study.sqlite").values()) == set(ALL_STEPS.values())
    communities = (tmp_path / "demo" / "map" / "communities.csv").read_text("utf-8-sig")
    sizes = [int(row["size"]) for row in csv.DictReader(communities.splitlines())]
    assert len(sizes) == 4 and min(sizes) >= 15
    outsiders = ("library.", "wellness.", "-inn", "-gazette", "-ferries", "-choir", ".info", "theme")
    members = admitted(tmp_path / "demo" / "study.sqlite")
    assert [name for name in members if any(map(name.__contains__, outsiders))] == []
