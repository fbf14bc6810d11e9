import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topiccrawl.analysis import (
    colink_network,
    consistency,
    find_communities,
    make_map,
    rank_nodes,
    read_judgements,
    read_labels,
    relevance,
    summary_figures,
)
from topiccrawl.analysis.graphs import derived
from topiccrawl.analysis.measures import distances
from topiccrawl.errors import UserError

nodes = st.sampled_from("abcdefghijkl")
links = st.lists(st.tuples(nodes, nodes, st.integers(1, 9)).filter(lambda e: e[0] != e[1]), min_size=1)


def directed(weighted_links):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(weighted_links)
    return graph


@settings(max_examples=40)
@given(links.map(directed))
def test_figures_and_ranks_agree_with_networkx(graph):
    plain = graph.to_undirected()
    figures, ranks = summary_figures(graph), rank_nodes(graph)
    largest = max(sorted(nx.connected_components(plain), key=min), key=len)
    assert figures["edges"] == plain.number_of_edges()
    assert figures["diameter"] == nx.diameter(plain.subgraph(largest))
    assert figures["clustering"] == pytest.approx(nx.average_clustering(plain), abs=1e-6)
    assert figures["density"] == pytest.approx(nx.density(plain), abs=1e-6)
    assert ranks.pagerank.to_dict() == pytest.approx(nx.pagerank(graph, tol=1e-11, max_iter=500), abs=1e-8)
    assert ranks.betweenness.to_dict() == pytest.approx(nx.betweenness_centrality(graph), abs=1e-8)
    assert rank_nodes(plain).betweenness.to_dict() == pytest.approx(
        nx.betweenness_centrality(plain), abs=1e-8
    )
    assert ranks.weighted_degree.to_dict() == dict(graph.degree(weight="weight"))
    assert ranks.in_degree.to_dict() == dict(graph.in_degree)


def test_the_betweenness_of_a_large_network_is_from_a_seeded_sample_and_marked():
    graph = nx.balanced_tree(3, 7)
    first, again, other = (rank_nodes(graph, seed=seed) for seed in (0, 0, 1))
    assert first.attrs["estimated"] == ["betweenness"]
    assert first.betweenness.equals(again.betweenness) and not first.betweenness.equals(other.betweenness)
    # Two thirds of all pairs lie in different branches of the root.
    assert first.betweenness[["0", "1"]].tolist() == pytest.approx([2 / 3, 14 / 27], abs=0.04)


def test_participation_and_the_links_between_communities():
    triangles = [(*pair, 5) for pair in ("ab", "bc", "ca", "cd", "xy", "yz", "zx")]
    graph = directed([*triangles, ("a", "x", 2), ("b", "x", 1), ("y", "a", 3)])
    found = make_map(graph)
    assert found.nodes.participation[["a", "c"]].tolist() == pytest.approx([1 - 4 / 9 - 1 / 9, 0], abs=1e-6)
    assert found.community_links.iloc[:, :4].to_numpy().tolist() == [
        [1, 1, 4, 20],
        [1, 2, 2, 3],
        [2, 1, 1, 3],
        [2, 2, 3, 15],
    ]
    assert make_map(graph.to_undirected()).community_links.weight.tolist() == [20, 6, 15]


def test_hits_agrees_with_networkx(planted):
    ranks = rank_nodes(planted).rename(index=int)
    hubs, authorities = nx.hits(planted)
    assert ranks.hub.to_dict() == pytest.approx(hubs, abs=1e-7)
    assert ranks.authority.to_dict() == pytest.approx(authorities, abs=1e-7)


def test_community_rankings_use_inner_links_only():
    graph = nx.DiGraph(["ab", "cb", "dc", "xy", "xa", "ya", "za", "zx"])
    ranks = rank_nodes(graph, {node: node in "abcd" for node in graph}).loc[list("abcd")]
    assert ranks.inner_inlinks.tolist() == [0, 2, 1, 0]
    assert ranks.inlink_rank.tolist() == [3, 1, 2, 3]
    assert ranks.mean_path.tolist() == pytest.approx([2, 4 / 3, 4 / 3, 2])
    assert ranks.path_rank.tolist() == [3, 1, 1, 3]


@pytest.mark.parametrize("measure", [rank_nodes, summary_figures])
@pytest.mark.parametrize("community", [{0: 1, 1: 1}, pd.Series([1, 1, None])])
def test_a_partition_must_hold_every_linked_node(measure, community):
    with pytest.raises(UserError, match="1 node, such as '2'"):
        measure(nx.path_graph(3), community)


def test_mean_paths_are_exact_within_the_budget_and_marked_beyond_it(monkeypatch):
    graph = nx.disjoint_union(nx.barabasi_albert_graph(600, 2, seed=1), nx.path_graph(5))
    community = {node: node < 600 for node in graph}
    exact = rank_nodes(graph, community)
    for node in (0, 300, 599, 602):
        assert exact.mean_path[str(node)] == pytest.approx(
            1 / nx.closeness_centrality(graph, node, None, False)
        )
    assert exact.attrs["estimated"] == []
    monkeypatch.setattr(distances, "_MEAN_DISTANCE_BUDGET", 1)
    sampled = rank_nodes(graph, community)
    assert "mean_path" in sampled.attrs["estimated"]
    assert 0 < (sampled.mean_path - exact.mean_path).abs().max() < 0.1


def test_a_diameter_past_the_budget_is_marked(monkeypatch):
    monkeypatch.setattr(distances, "_DIAMETER_BUDGET", 1)
    figures = summary_figures(nx.cycle_graph(100))
    assert (figures["diameter"], figures["estimated"]) == (50, ["diameter"])


@settings(max_examples=25)
@given(links.map(directed), st.sampled_from(["co-inlink", "co-outlink"]))
def test_colinks_count_shared_neighbours(graph, kind):
    around = graph.pred if kind == "co-inlink" else graph.succ
    shared = {(a, b): len(set(around[a]) & set(around[b])) for a in graph for b in graph if a < b}
    found = {(min(a, b), max(a, b)): w for a, b, w in colink_network(graph, kind).edges(data="weight")}
    assert found == {pair: count for pair, count in shared.items() if count}


def test_a_large_colink_network_keeps_the_strongest_and_says_so(planted, monkeypatch):
    whole = colink_network(planted)
    monkeypatch.setattr(derived, "MAX_COLINKS", 100)
    monkeypatch.setattr(derived, "_BLOCK_PAIRS", 1000)
    trimmed = colink_network(planted)
    assert trimmed.graph["strongest_colinks"] == 5
    assert trimmed.number_of_edges() <= 5 * len(planted) < whole.number_of_edges()
    for node in whole:
        ours, all_of_them = (sorted(w for *_, w in g.edges(node, data="weight")) for g in (trimmed, whole))
        assert ours[-5:] == all_of_them[-5:]
    assert find_communities(trimmed, runs=1).community.max() == 6


def test_consistency_is_a_plain_mean_over_communities(tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text("Site;Region\nhttp://www.a/;North\nb;north\nc;North\nd;South\nx;East\ny;\nother;West\n")
    graph = nx.compose(nx.complete_graph("abcd"), nx.complete_graph("xy"))
    found = make_map(graph, labels=read_labels(table))
    assert found.summary["consistency"] == {"Region": {"mean": 0.875, "weighted": 0.8, "labelled": 5}}
    assert found.communities.Region_label.tolist() == ["North", "East"]
    assert consistency(found.nodes.community, pd.Series({"x": "East"})).index.tolist() == [2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,topic\na,x\na,y\n", "line 3 gives a a second topic"),
        ("id,topic,topic\na,x,y\n", "two columns named 'topic'"),
        ("id\na\n", "no column of labels"),
        ("id,topic\nstranger,x\n", "No label is for a node"),
        ("id,topic\n", "No label is for a node"),
    ],
)
def test_unusable_labels_are_refused(tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        make_map(nx.Graph(["ab"]), labels=read_labels(tmp_path / "labels.csv"))


def test_relevance_counts_fit_among_the_on_topic_members(tmp_path):
    sheet = pd.DataFrame({"community": [1, 1, 1, 1, 1, 2]}, index=list("abcdez"))
    filled = tmp_path / "sheet.csv"
    filled.write_text(
        "id,community,on_topic,fits_community\na,1,Yes,y\nb,1,1,no\nc,1,否,y\nd,2,TRUE,y\ne,1,,\n"
    )
    assert relevance(sheet, read_judgements(filled)).to_dict("index") == {
        1: {"judged": 4, "topic_relevance": 0.75, "community_relevance": 0.5}
    }
    filled.write_text("id,on_topic\na,perhaps\n")
    with pytest.raises(UserError, match="line 2: on_topic must be yes or no"):
        read_judgements(filled)
