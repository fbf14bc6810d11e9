"""A synthetic case small enough to work out on paper. Every expected figure below was derived so.

Six listed universities, A to F, and an unlisted hospital, H. Leads (first, corresponding) are starred.

    paper   institutions   cites        A B C are in the north, D E F in the south.
    1       A* B  C        2            A B D are technical, C E F are arts.
    2       B* A           1
    3       C* A  H        5            Paper 2 has no DOI.
    4       D* E* F        1
    5       F* E           3, 6
    6       C* D           3
    7       E* D           4
"""

import csv
import json

import pytest

from support import exports
from support.exports import Work, saved
from support.programs import topiccrawl
from topiccrawl.analysis.institutions.networks import build_networks
from topiccrawl.storage import Site

NAMES = {name[0]: name for name in ("Alder", "Birch", "Cedar", "Dune", "Elm", "Fir", "Hill")}
TABLE = """name,type,region,site
Alder University,technical,north,www.alder.no
Birch University,technical,north,https://en.birch.no/about
Cedar University,arts,north,cedar.no
Dune University,technical,south,dune.no
Elm University,arts,south,elm.no
Fir University,arts,south,fir.no
"""
# A host, the hosts that it links to, and on how many pages.
LINKS = [
    ("alder.no", "birch.no cs.birch.no", 3),  # Three pages, each with links to two hosts of one domain.
    ("cs.birch.no", "lib.alder.no", 2),
    ("alder.no", "dune.no", 4),
    ("dune.no", "en.birch.no", 4),
    ("cedar.no", "elm.no", 5),
    ("elm.no", "fir-new.no", 4),  # Fir's site has moved.
    ("fir-new.no", "cedar.no", 3),
    ("dune.no", "elm.no", 1),
    ("cs.birch.no", "birch.no", 9),  # Within a domain.
    ("alder.no", "notelm.no", 9),  # To a site that is not listed.
]

COAUTHOR = {"AB": 2, "AC": 2, "BC": 1, "CD": 1, "DE": 2, "DF": 1, "EF": 2}
CITATION = {"AB": 2, "AD": 1, "AE": 1, "CF": 3, "DE": 1}
LINK = {"AB": 5, "AD": 4, "BD": 4, "CE": 5, "CF": 3, "DE": 1, "EF": 4}
# A paper with three institutions gives each pair 1/2; so does a citation to or from paper 4's two leads.
FRACTIONAL_COAUTHOR = {"AB": 1.5, "AC": 1, "BC": 0.5, "CD": 1, "DE": 1.5, "DF": 0.5, "EF": 1.5}
FRACTIONAL_CITATION = {"AB": 2, "AD": 0.5, "AE": 0.5, "CF": 3, "DE": 0.5}


def works(word):
    papers = {
        number: Work(number, [f"{NAMES[letter]} {word}" for letter in letters], has_doi=number != 2)
        for number, letters in enumerate(["ABC", "BA", "CAH", "DEF", "FE", "CD", "ED"], 1)
    }
    papers[4].corresponding = 1
    for citing, cited in {1: [2], 2: [1], 3: [5], 4: [1], 5: [3, 6], 6: [3], 7: [4]}.items():
        papers[citing].cites = [papers[number] for number in cited]
    return list(papers.values())


def by_initials(edges):
    return {"".join(sorted(one[0] + other[0])): float(weight) for one, other, weight in edges}


def graphs(files, **options):
    networks = build_networks(files, **options)
    return {name: by_initials(graph.edges(data="weight")) for name, graph in networks.graphs.items()}


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    saved(folder / "wos.txt", exports.wos_text(works("Univ")))
    saved(folder / "list.csv", TABLE)
    sites = [Site(name, "seed", crawl_state="complete") for name in sorted({link[0] for link in LINKS})]
    next(site for site in sites if site.site == "fir-new.no").aliases = ["fir.no"]
    exports.saved_study(folder / "study.sqlite", sites, LINKS)
    return folder


@pytest.fixture(scope="module")
def out(case):
    options = ["--institutions", "list.csv", "--study", "study.sqlite", "--out", "out"]
    topiccrawl("institutions", "wos.txt", *options, cwd=case)
    return case / "out"


@pytest.mark.parametrize(
    ("network", "expected"), [("coauthor", COAUTHOR), ("citation", CITATION), ("links", LINK)]
)
def test_every_edge(out, network, expected):
    edges = rows(out / network / "edges.csv")
    assert len(edges) == len(expected)
    assert by_initials((row["source"], row["target"], row["weight"]) for row in edges) == expected


@pytest.mark.parametrize(
    ("network", "expected"),
    [("coauthor", ["ABC", "DEF"]), ("citation", ["ABDE", "CF"]), ("links", ["ABD", "CEF"])],
)
def test_communities(out, network, expected):
    members = {}
    for row in rows(out / network / "nodes.csv"):
        members.setdefault(row["community"], []).append(row["id"][0])
    assert sorted("".join(sorted(letters)) for letters in members.values()) == expected


def test_consistency_and_chance(out):
    summary = json.loads((out / "summary.json").read_text())
    found = {(row["kind"], row["network"]): row for row in summary["consistency"]}
    assert {key: row["mean"] for key, row in found.items()} == pytest.approx(
        {
            ("type", "coauthor"): 2 / 3,
            ("type", "citation"): (3 / 4 + 1) / 2,
            ("type", "links"): 1,
            ("region", "coauthor"): 1,
            ("region", "citation"): 1 / 2,
            ("region", "links"): 2 / 3,
        },
        abs=1e-4,
    )
    assert found["type", "citation"]["weighted"] == pytest.approx(5 / 6, abs=1e-4)
    # Of the 20 ways to deal three labels of each kind to two triangles, 2 give 1 and 18 give 2/3.
    assert found["region", "coauthor"]["mean_chance"] == pytest.approx(0.7, abs=0.02)
    assert found["region", "coauthor"]["mean_p"] == pytest.approx(0.1, abs=0.06)
    assert found["type", "coauthor"]["mean_p"] == 1
    # The pair has one label in 8 of the 20 ways, and then three of the other four share theirs.
    each = [
        row for row in rows(out / "consistency.csv") if (row["kind"], row["network"]) == ("type", "citation")
    ]
    assert [float(row["consistency"]) for row in each] == [3 / 4, 1]
    assert [float(row["chance"]) for row in each] == pytest.approx([0.6, 0.7], abs=0.05)


def test_agreement(out):
    # ABC|DEF and ABD|CEF each join 6 of 15 pairs, and share 2: (2 - 36/15) / (6 - 36/15).
    agreement = json.loads((out / "summary.json").read_text())["agreement"]
    [row] = [row for row in agreement if (row["first"], row["second"]) == ("coauthor", "links")]
    assert (row["shared_nodes"], row["adjusted_rand"]) == (6, pytest.approx(-1 / 9, abs=1e-4))


def test_the_page_has_the_three_networks_side_by_side(out):
    page = (out / "comparison.html").read_text()
    assert all(f'src="{name}/map.svg"' in page for name in ("coauthor", "citation", "links"))
    assert all(f'<a href="{name}/map.html">' in page for name in ("coauthor", "citation", "links"))
    assert "The co-author and link networks group the institutions in all but unrelated ways" in page
    # Six institutions are too few for even a perfect split to be more than chance.
    assert "Co-author communities cannot be shown to follow region: 100% of the institutions" in page
    assert "<td>0.88</td>" in page and "<td>-0.11</td>" in page


@pytest.mark.parametrize(
    "write",
    ["wos_tab", "wos_bibtex", "scopus_csv", "scopus_ris", "scopus_bibtex", "openalex_json", "openalex_csv"],
)
def test_every_format_gives_the_same_edges_alone_or_mixed(case, tmp_path, write):
    export = saved(tmp_path / "export", getattr(exports, write)(works("University")))
    for files in ([export], [export, case / "wos.txt"]):
        assert graphs(files, institutions=case / "list.csv") == {"coauthor": COAUTHOR, "citation": CITATION}


def test_fractional_counting(case):
    found = graphs(case / "wos.txt", institutions=case / "list.csv", counting="fractional")
    assert found == {"coauthor": FRACTIONAL_COAUTHOR, "citation": FRACTIONAL_CITATION}


def test_without_the_list_the_hospital_joins_in(case):
    assert graphs(case / "wos.txt")["coauthor"] == COAUTHOR | {"AH": 1, "CH": 1}


def test_a_minimum_number_of_papers_holds_in_all_networks(case):
    found = graphs(
        case / "wos.txt", institutions=case / "list.csv", study=case / "study.sqlite", min_papers=3
    )
    assert found == {
        "coauthor": {"AC": 2, "CD": 1, "DE": 2},
        "citation": {"AD": 1, "AE": 1, "DE": 1},
        "links": {"AD": 4, "CE": 5, "DE": 1},
    }
