import networkx as nx
import numpy as np
import pytest

from support.web import crawl, replay
from topiccrawl.analysis import (
    consistency,
    find_communities,
    make_map,
    map_source,
    modularity,
    read_labels,
    read_network,
)
from topiccrawl.analysis.communities.keywords import community_keywords
from topiccrawl.analysis.communities.quality import stability
from topiccrawl.errors import UserError

methods = pytest.mark.parametrize("method", ["louvain", "leiden"])


def groups(found):
    return [set(map(int, members.index)) for _, members in found.groupby("community")]


@methods
def test_planted_groups_are_found(planted, method):
    found = find_communities(planted, method)
    assert sorted(map(sorted, groups(found))) == sorted(map(sorted, planted.graph["partition"]))
    assert found.stability.min() > 0.9


@methods
@pytest.mark.parametrize("resolution", [0.5, 1, 3])
@pytest.mark.parametrize(
    "graph", [nx.gnm_random_graph(200, 260, seed=2), nx.powerlaw_cluster_graph(550, 4, 0.8, seed=1)]
)
def test_communities_are_connected_and_as_good_as_those_of_networkx(graph, method, resolution):
    graph = graph.subgraph(node for node in graph if graph.degree[node]).copy()
    parts = groups(find_communities(graph, method, resolution=resolution, runs=4))
    assert all(nx.is_connected(graph.subgraph(part)) for part in parts)
    assert list(map(len, parts)) == sorted(map(len, parts), reverse=True)
    theirs = nx.community.louvain_communities(graph, resolution=resolution, seed=0)
    ours, theirs = (nx.community.modularity(graph, p, resolution=resolution) for p in (parts, theirs))
    assert ours >= theirs


def test_modularity_agrees_with_networkx():
    graph = nx.karate_club_graph()
    parts = [set(range(17)), set(range(17, 34))]
    expected = nx.community.modularity(graph, parts, resolution=1.5)
    assert modularity(graph, {node: node < 17 for node in graph}, 1.5) == pytest.approx(expected)


def test_a_node_halfway_between_two_groups_is_the_least_stable():
    found = find_communities(nx.barbell_graph(6, 1), runs=30)
    assert found.stability.idxmin() == "6"
    assert found.stability["6"] < 0.8 < found.stability["0"]


def test_unread_leaves_make_no_communities_and_join_those_that_link_to_them_most():
    graph = nx.DiGraph(["ab", "bc", "ca", "xy", "yz", "zx"])
    graph.add_edges_from((seed, f"{seed}{leaf}") for seed in "abcxyz" for leaf in range(30))
    graph.add_weighted_edges_from([("a", "both", 3), ("x", "both", 2), ("y", "both", 2)])
    graph.add_edges_from([("lone", "its leaf"), ("far", "a1"), ("apart", "together")])
    assert find_communities(graph).community[list("abcxyz")].nunique() == 6
    read = [*"abcxyz", "lone"]
    nx.set_node_attributes(graph, {node: "dead" for node in graph if node not in read}, "crawl_state")
    found = make_map(graph)
    community = found.nodes.community
    assert [set(some) & {*read, "both", "far", "apart"} for some in found.members().values()] == [
        {"x", "y", "z", "both"},
        {"a", "b", "c", "far"},
        {"lone"},
        {"apart"},
    ]
    assert community.sort_index().equals(find_communities(graph).community)
    assert set(found.nodes.stability.dropna().index) == set("abcxyz")
    assert found.summary["modularity"] == 0.5
    assert "come from the 7 read sites. Not read: 185," in found.html()


def test_stability_is_the_share_of_fellow_members_kept():
    runs = [np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1])]
    assert stability(np.array([0, 0, 0, 1]), runs).tolist() == [0.75, 0.75, 0.5, 1]


@pytest.mark.parametrize(
    "option",
    [{"method": "guess"}, {"resolution": 0}, {"resolution": float("nan")}, {"runs": 0}, {"seed": -1}],
)
def test_bad_options_are_refused_by_name(option):
    with pytest.raises(UserError, match=next(iter(option))):
        find_communities(nx.path_graph(3), **option)


def test_communities_are_named_from_their_own_words(study_map):
    names = study_map.node_table().community_name
    assert set(names["stars3.org"].replace(",", "").split()) <= {"telescope", "galaxy", "nebula", "orbit"}
    assert "茶" in names["tea3.org"]
    assert "newsletter" not in " ".join(study_map.communities.keywords)


def test_one_large_site_does_not_name_its_community():
    texts = {"big": ["acme widget glacier"] * 30, "b": ["glacier moraine"], "c": ["glacier"], "d": ["violin"]}
    assert community_keywords({1: ["big", "b", "c"], 2: ["d"]}, texts.get) == {1: ["glacier"], 2: ["violin"]}


def test_a_lone_community_has_no_keywords():
    assert community_keywords({1: ["a", "b"]}, lambda _: ["glacier"]) == {}


def test_polblogs_splits_by_leaning(shared):
    graph = read_network(shared / "webs/polblogs.links.csv")
    community = find_communities(graph).community
    table = consistency(community, read_labels(shared / "webs/polblogs.labels.csv").leaning)
    assert len(community) == 1224
    assert modularity(graph, community) >= 0.431
    assert (table.consistency * table.labelled).sum() / 1224 >= 0.94


def test_uk1996_reaches_the_modularity_floors(shared):
    graph = read_network(shared / "webs/uk1996.links.tsv.gz")
    assert modularity(graph, find_communities(graph, "leiden").community) >= 0.513
    assert modularity(graph, find_communities(graph).community) >= 0.503


@pytest.mark.parametrize(
    ("texts", "best"),
    [
        (["Ada Byron, Beal Avenue, Ann Arbor\nLast updated in May\nWe study sea ice."] * 2, "sea ice"),
        (["Sea Ice with Ada Byron", "Ada Byron on sea ice", "Ada Byron: sea ice, 3D"], "sea ice"),
        (["Das Meereis und die Arktis", "Wie das Meereis schmilzt und wann"], "Meereis"),
        (["版权所有，珊瑚礁。联系电话", "首页，珊瑚礁，版权所有"], "珊瑚礁"),
    ],
)
def test_a_name_is_a_subject_and_not_a_person_an_address_or_furniture(texts, best):
    sites = {str(number): [text] for number, text in enumerate(texts)}
    assert community_keywords({1: list(sites), 2: ["x"]}, (sites | {"x": ["violin"]}).get)[1][0] == best


def test_the_names_of_todays_labs_tell_their_fields_apart(shared, tmp_path):
    sites = (shared / "webs/labs.sources.tsv").read_text().splitlines()[1:]
    seeds = ",".join(f"http://{line.split()[0]}/" for line in sites)
    with replay(shared / "webs/labs.warc.gz") as proxy:
        crawl("forward", tmp_path / "labs.sqlite", proxy, seeds=seeds, hops=0)
    names = map_source(tmp_path / "labs.sqlite").communities.query("size >= 5").name.str.lower()
    fields = ["vision|3d", "language", "robot", "systems"]
    assert all(names.str.contains(field).any() for field in fields), names
    assert not names.str.contains("university|avenue|phd|updated").any(), names
