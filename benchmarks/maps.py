"""Speed, memory and quality of maps, against networkx and python-louvain in the same run.

python benchmarks/maps.py [DATA_FOLDER]
"""

import csv
import gzip
import io
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import networkx as nx
from community import best_partition, modularity
from harness import Measured, measure, topiccrawl


def run_baseline(table: str) -> None:
    """Read the table into networkx, and print the best modularity of five python-louvain runs."""
    graph = nx.Graph()
    with (gzip.open if table.endswith(".gz") else open)(table, "rt") as stream:
        for row in csv.DictReader(stream, delimiter="\t" if ".tsv" in table else ","):
            if (ends := (row["source"], row["target"]))[0] != ends[1]:
                earlier = graph.get_edge_data(*ends, default={"weight": 0})["weight"]
                graph.add_edge(*ends, weight=earlier + float(row.get("weight", 1)))
    print(max(modularity(best_partition(graph, random_state=seed), graph) for seed in range(5)))


def compare_commands(table: Path, *options: object) -> None:
    baseline = measure([sys.executable, __file__, "--baseline", table])
    print(table.name)
    print(f"  five python-louvain runs {cost(baseline)}  modularity {float(baseline.stdout):.4f}")
    for method in ("louvain", "leiden"):
        with tempfile.TemporaryDirectory() as out:
            run = measure(topiccrawl("map", table, "--out", out, "--method", method, *options))
            summary = json.loads(Path(out, "summary.json").read_text())
        agreement = "".join(f"  {k} {v['weighted']:.1%}" for k, v in summary.get("consistency", {}).items())
        print(
            f"  whole map, {method:13} {cost(run)}  modularity {summary['modularity']:.4f}"
            f"  {run.cpu_seconds / baseline.cpu_seconds:.2f} times as long  {summary['nodes']:,} nodes{agreement}"
        )


def cost(run: Measured) -> str:
    return f"{run.cpu_seconds:6.1f} s {run.peak_megabytes:5.0f} MB"


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def compare_steps(table: Path) -> None:
    from topiccrawl.analysis import find_communities, make_map, rank_nodes, read_network, summary_figures
    from topiccrawl.analysis.maps.gexf import gexf_lines
    from topiccrawl.analysis.maps.layout import lay_out

    graph = read_network(table)
    found = make_map(graph)
    community = found.nodes.community.sort_index()
    plain = nx.from_scipy_sparse_array(found.matrix.undirected)
    groups = [
        plain.subgraph((community == c).to_numpy().nonzero()[0].tolist()).copy() for c in set(community)
    ]
    largest = plain.subgraph(max(nx.connected_components(plain), key=len)).copy()
    nx.set_node_attributes(graph, found.nodes.to_dict("index"))
    steps = {
        "ten Louvain runs": (
            lambda: find_communities(graph),
            lambda: [nx.community.louvain_communities(plain, seed=seed) for seed in range(10)],
        ),
        "rankings": (
            lambda: rank_nodes(graph, community),
            lambda: (
                nx.pagerank(graph),
                nx.hits(graph),
                nx.betweenness_centrality(graph),
                list(map(nx.closeness_centrality, groups)),
            ),
        ),
        "summary figures": (
            lambda: summary_figures(graph),
            lambda: (nx.diameter(largest, usebounds=True), nx.average_clustering(plain)),
        ),
        "layout": (
            lambda: lay_out(found.matrix, community.to_numpy(), found.options),
            lambda: nx.forceatlas2_layout(plain, linlog=True, weight="weight", seed=0),
        ),
        "GEXF": (lambda: "".join(gexf_lines(found)), lambda: nx.write_gexf(graph, io.BytesIO())),
    }
    print(f"Steps on {table.name}, against networkx")
    for name, jobs in steps.items():
        ours, theirs = map(cpu_seconds, jobs)
        print(f"  {name:17} {ours:5.2f} s against {theirs:5.2f} s: {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--baseline"]:
        run_baseline(sys.argv[2])
    else:
        webs = Path(sys.argv[1] if sys.argv[1:] else "../shared", "webs")
        compare_commands(webs / "polblogs.links.csv", "--labels", webs / "polblogs.labels.csv")
        compare_commands(webs / "uk1996.links.tsv.gz")
        compare_steps(webs / "polblogs.links.csv")
