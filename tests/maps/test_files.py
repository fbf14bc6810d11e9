import csv
import html
import json

import networkx as nx
import pytest

from topiccrawl.analysis import MapOptions, make_map, read_network, write_map
from topiccrawl.analysis.maps.vosviewer import vosviewer_document


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def assert_vosviewer_accepts(network):
    """The checks that VOSviewer Online makes on a JSON file."""
    items, ids = network["items"], {item["id"] for item in network["items"]}
    assert len(ids) == len(items) >= 3
    assert len({(item["x"], item["y"]) for item in items}) > 1
    assert all(type(item["cluster"]) is int and 1 <= item["cluster"] <= 1000 for item in items)
    assert all(weight >= 0 for item in items for weight in item["weights"].values())
    pairs = [frozenset((link["source_id"], link["target_id"])) for link in network["links"]]
    assert len(set(pairs)) == len(pairs)
    assert all(pair <= ids for pair in pairs)
    assert {item["cluster"] for item in items} == {cluster["cluster"] for cluster in network["clusters"]}


def test_vosviewer_gets_both_directions_summed(map_folder, study_map):
    network = json.loads((map_folder / "vosviewer.json").read_text())["network"]
    assert_vosviewer_accepts(network)
    assert sum(link["strength"] for link in network["links"]) == study_map.edges.weight.sum()


def test_vosviewer_gets_no_more_than_1000_clusters():
    pairs = nx.Graph((2 * pair, 2 * pair + 1) for pair in range(1003))
    assert_vosviewer_accepts(vosviewer_document(make_map(pairs, MapOptions(runs=1, max_drawn=20)))["network"])


def test_gexf_holds_the_whole_map(map_folder, study_map):
    node = nx.read_gexf(map_folder / "map.gexf").nodes["stars0.org"]
    expected = study_map.nodes.loc["stars0.org"]
    assert (node["community"], node["layer"], node["pagerank"]) == (expected.community, 0, expected.pagerank)
    assert node["viz"]["position"] == {"x": expected.x, "y": expected.y, "z": 0}


@pytest.mark.parametrize("name", ["map.gexf", "edges.csv"])
def test_a_map_read_back_is_the_same_map(map_folder, study_map, name):
    same = ["community", "x", "y", "pagerank"]
    assert make_map(read_network(map_folder / name)).nodes[same].equals(study_map.nodes[same])


def test_titles_stay_text_in_every_file(map_folder, titles):
    for name in ("nodes.csv", "relevance.csv"):
        written = {row["id"]: row["title"] for row in rows(map_folder / name)}
        assert written["birds1.org"] == titles["birds1.org"]
        assert written["birds2.org"] == "'" + titles["birds2.org"]
    assert nx.read_gexf(map_folder / "map.gexf").nodes["birds1.org"]["title"].startswith("</script><img")
    items = {
        i["label"]: i for i in json.loads((map_folder / "vosviewer.json").read_text())["network"]["items"]
    }
    assert not set("<{") & set(items["birds1.org"]["description"])
    assert html.unescape(items["birds1.org"]["description"]) == titles["birds1.org"].replace("{", "｛")
    assert "url" not in items["gone.org"]


def test_names_stay_text_in_every_file(tmp_path):
    names = ["=1+1", "</text><script>", "$\\bad{$", "a\x01", "a\x02"]
    write_map(make_map(nx.cycle_graph(names), MapOptions(title="$\\frac$ <b>")), tmp_path, ["png"])
    for table in tmp_path.glob("*.csv"):
        assert not any(cell.startswith("=") for row in rows(table) for cell in row.values())
    assert sorted(read_network(tmp_path / "edges.csv")) == sorted(names)
    assert len(nx.read_gexf(tmp_path / "map.gexf")) == len(names)
    svg = (tmp_path / "map.svg").read_text()
    assert "&lt;/text&gt;&lt;script&gt;" in svg
    assert "<script" not in svg
    assert "<b>" not in (tmp_path / "map.html").read_text()


def test_unread_sites_are_marked_in_the_tables(map_folder):
    assert {row["id"]: row["crawl_state"] for row in rows(map_folder / "nodes.csv")}["gone.org"] == "dead"
    assert [(row["id"], row["crawl_state"]) for row in rows(map_folder / "isolated.csv")] == [
        ("alone.org", "blocked")
    ]
