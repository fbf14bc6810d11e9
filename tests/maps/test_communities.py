import networkx as nx
import numpy as np
import pytest

from topiccrawl.analysis import (
    MapOptions,
    consistency,
    find_communities,
    make_map,
    modularity,
    read_labels,
    read_network,
)
from topiccrawl.analysis.communities.quality import stability
from topiccrawl.analysis.methods.results import communities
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


@pytest.mark.parametrize(
    ("links", "libraries", "caption"),
    [
        (1000, ["python-louvain"], "(Louvain, modularity"),
        (3000, ["igraph", "python-louvain"], "(Louvain refined by Leiden, modularity"),
    ],
)
def test_a_map_repeats_under_its_seed_and_names_what_ran(links, libraries, caption):
    graph = nx.gnm_random_graph(120, links, seed=1)
    graph.graph["community_names"] = {}
    made = make_map(graph, MapOptions(runs=2))
    again, other = (find_communities(graph, runs=2, seed=seed).community for seed in (0, 1))
    assert made.nodes.community.sort_index().equals(again) and not again.equals(other)
    assert made.summary["libraries"] == libraries
    assert caption in made.svg()
    paragraph = " ".join(communities(made))
    assert f"made with {' and '.join(libraries)}" in paragraph
    assert ("Leiden" in paragraph) == ("Leiden" in caption)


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
