import pytest

from support.exports import weights
from topiccrawl.analysis.institutions.comparison import compare_networks
from topiccrawl.analysis.institutions.networks import build_networks
from topiccrawl.analysis.institutions.report import reading_summary


def test_the_brain_computer_interface_records(shared):
    networks = build_networks(shared / "records/bci.tar.xz")
    summary, coauthor = reading_summary(networks), weights(networks.graphs["coauthor"])
    assert (summary["records"], summary["duplicates"]) == (9500, 500)
    strongest = max(coauthor, key=coauthor.get)
    assert (*strongest, coauthor[strongest]) == ("Chinese Acad Sci", "Univ Chinese Acad Sci", 84)
    assert summary["citations_matched_by"]["identifier"] >= 46_000
    assert summary["citations"] >= 49_000


def test_chinese_universities_by_type_and_province(shared):
    networks = build_networks(
        shared / "records/bci.tar.xz", institutions=shared / "records/chinese_universities.csv"
    )
    assert reading_summary(networks)["list"]["matched"] >= 260
    matched = {match.entry.name: [one.label for one in match.institutions] for match in networks.matches}
    assert matched["University of Science and Technology of China"] == ["Univ Sci & Technol China"]
    assert matched["University of Jinan"] == []
    rows = compare_networks(networks).consistency.set_index(["kind", "network"])
    assert sorted(rows.index) == [
        (kind, name) for kind in ("location", "type") for name in ("citation", "coauthor")
    ]
    by_province = rows.loc["location", "coauthor"]
    assert by_province.weighted > 1.5 * by_province.weighted_chance


def test_one_search_saved_in_three_ways(shared):
    plain, *others = (
        build_networks(shared / "records" / name)
        for name in ("wos_plaintext.txt", "wos_tab_delimited_win_utf8.txt", "wos_tab_delimited_win_utf16.txt")
    )
    for name, graph in plain.graphs.items():
        assert graph.number_of_edges()
        for other in others:
            assert weights(other.graphs[name]) == weights(graph)
            assert dict(other.graphs[name].nodes(data=True)) == dict(graph.nodes(data=True))


@pytest.mark.parametrize(
    ("name", "records", "institution"),
    [
        ("testFile.isi", 33, "OAK RIDGE NATL LAB"),
        ("wos_sample.txt", 8, "Univ Technol Sarawak"),
        ("scopus_sample.csv", 8, "University of Cape Coast"),
        ("openalex_sample.csv", 8, "University of Naples Federico II"),
        ("openalex_works.json", 32, "National Oceanic and Atmospheric Administration"),
    ],
)
def test_small_exports(shared, name, records, institution):
    networks = build_networks(shared / "records" / name)
    assert len(networks.collection.papers) == records
    assert networks.graphs["coauthor"].nodes[institution]["country"]
    assert not any(name.startswith(("Department", "School")) for name in networks.graphs["coauthor"])
