import json

import pytest

from support.exports import Work, saved, saved_study, wos_text
from support.programs import topiccrawl
from topiccrawl.analysis.institutions.comparison import compare_networks
from topiccrawl.analysis.institutions.folder import check_comparison_folder, write_comparison
from topiccrawl.analysis.institutions.networks import build_networks
from topiccrawl.analysis.institutions.report import reading_summary, why_empty
from topiccrawl.errors import UserError
from topiccrawl.storage import Site

FIRST = Work(1, ["A Univ", "B Univ"])
SECOND = Work(2, ["C Univ", "A Univ"], cites=[FIRST])


def test_gaps_are_counted_and_named(tmp_path):
    saved(tmp_path / "a.txt", wos_text([FIRST, Work(3, []), Work(4, ["D Univ"])])[:-20])
    told = topiccrawl("institutions", ".", "--out", "out", cwd=tmp_path).stderr
    assert "a.txt is cut off after 2 whole records" in told
    assert (
        'a.txt has no cited references: export it as plain text or tab-delimited, with "Full Record and'
        in told
    )
    assert "1 of 2 records have no address" in told
    assert "There is no citation network: the exports have no cited references" in told
    assert "without_addresses,WOS:000000000000003" in (tmp_path / "out/incomplete_records.csv").read_text()
    assert not (tmp_path / "out/citation").exists()


def test_no_network_at_all_is_an_error(tmp_path):
    export = saved(tmp_path / "a.txt", wos_text([Work(1, [])]))
    done = topiccrawl("institutions", export, "--out", tmp_path / "out", check=False)
    assert done.returncode == 1
    assert "Error: There is no co-author network: no record has an address" in done.stderr


def test_a_second_run_leaves_no_map_of_the_first_and_names_stay_text(tmp_path):
    out = tmp_path / "out"
    table = saved(
        tmp_path / "list.csv", "name,type\n=A University,<script>\nB University,x\nC University,x\n"
    )
    for works in ([FIRST, SECOND], [FIRST]):
        saved(tmp_path / "a.txt", wos_text(works))
        write_comparison(compare_networks(build_networks(tmp_path, institutions=table, skip=out)), out)
        assert (out / "citation").exists() == (SECOND in works)
    assert (out / "citation.earlier-1/edges.csv").exists()
    with pytest.raises(UserError, match="would overwrite"):
        check_comparison_folder(out, [out / "matches.csv"])
    assert json.loads((out / "summary.json").read_text())["skipped_files"] == [str(table)]
    page = (out / "comparison.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert "'=A University,A Univ" in (out / "matches.csv").read_text()


@pytest.mark.parametrize(
    ("works", "options", "network", "cause"),
    [
        ([Work(1, ["A"]), Work(2, ["B"])], {}, "coauthor", "no two of the institutions share a paper"),
        ([SECOND], {}, "citation", "none of the 1 references is to a paper in the set"),
        ([FIRST, SECOND], {"min_papers": 2}, "coauthor", "fewer than two institutions have 2 papers"),
    ],
)
def test_an_empty_network_has_its_cause(tmp_path, works, options, network, cause):
    networks = build_networks(saved(tmp_path / "a.txt", wos_text(works)), **options)
    assert not networks.graphs[network].edges
    assert why_empty(networks, network) == cause


def test_sites_that_were_not_read_are_marked_and_a_shared_domain_is_split(tmp_path):
    table = "name,site\nA University,a.edu\nB University,b.edu\nA College,college.a.edu\nC,c.edu\nD,c.edu\n"
    sites = [Site("a.edu", "seed", crawl_state="complete"), Site("b.edu", "seed", crawl_state="dead")]
    saved_study(tmp_path / "s.sqlite", sites, [("a.edu", "art.college.a.edu", 2), ("a.edu", "cs.b.edu", 1)])
    networks = build_networks(
        saved(tmp_path / "a.txt", wos_text([FIRST])),
        institutions=saved(tmp_path / "list.csv", table),
        study=tmp_path / "s.sqlite",
    )
    links = networks.graphs["links"]
    assert dict(links["A University"]) == {"A College": {"weight": 2}, "B University": {"weight": 1}}
    assert [links.nodes[f"{name} University"]["crawl_state"] for name in "AB"] == ["partial", "dead"]
    assert (
        "(2 listed with another's site, 1 dead, 1 not crawled)" in reading_summary(networks)["warnings"][-1]
    )


def test_an_institution_without_data_is_not_counted_as_unlinked(tmp_path):
    table = "name,site\nA University,a.edu\nB University,b.edu\nC University,c.edu\nNo Site,\nDead,dead.edu\n"
    sites = [Site(f"{name}.edu", "seed", crawl_state="complete") for name in "abc"]
    sites.append(Site("dead.edu", "seed", crawl_state="dead"))
    networks = build_networks(
        saved(tmp_path / "a.txt", wos_text([FIRST, Work(2, ["C Univ"])])),
        institutions=saved(tmp_path / "list.csv", table),
        study=saved_study(tmp_path / "s.sqlite", sites, [("a.edu", "b.edu", 1), ("c.edu", "else.org", 1)]),
    )
    summary = write_comparison(compare_networks(networks), tmp_path / "out")
    assert [figures["isolated"] for figures in summary["networks"].values()] == [1, 1]
    assert summary["unknown"] == {
        "coauthor": {"not found in the records": 2},
        "links": {"dead": 1, "no site": 1},
    }
    assert "links,No Site,no site" in (tmp_path / "out/unknown.csv").read_text()
    assert "with no data" in (tmp_path / "out/comparison.html").read_text()


def test_options_and_limits_are_refused_by_name(tmp_path):
    export = saved(tmp_path / "a.txt", wos_text([Work(1, [f"Univ {number}" for number in range(2001)])]))
    names_only = saved(tmp_path / "list.csv", "name\nA University\n")
    for options, cause in [
        ({"study": "s.sqlite"}, "--study needs --institutions"),
        ({"study": "s.sqlite", "institutions": names_only}, "gives no sites"),
        ({"counting": "half"}, "full or fractional"),
        ({}, "2,001 institutions, and the limit is 2,000"),
    ]:
        with pytest.raises(UserError, match=cause):
            build_networks(export, **options)
