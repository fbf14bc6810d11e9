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
    return f"{run.cpu_seconds:6.2f} s {run.peak_megabytes:5.0f} MB"


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def compare_steps(table: Path) -> None:
    """Time each step that is our own code against the quickest library that has it."""
    from topiccrawl.analysis import make_map, read_network
    from topiccrawl.analysis.graphs.matrix import as_igraph, inner_links
    from topiccrawl.analysis.maps.figure import arrange_figure
    from topiccrawl.analysis.maps.figure_files import figure_bytes, paint
    from topiccrawl.analysis.maps.gexf import gexf_lines
    from topiccrawl.analysis.maps.layout import lay_out
    from topiccrawl.analysis.maps.picture import compose
    from topiccrawl.analysis.maps.svg import figure_svg
    from topiccrawl.analysis.measures.distances import diameter, mean_distances

    graph = read_network(table)
    found = make_map(graph)
    community, weights = found.nodes.community.sort_index().to_numpy(), found.matrix.undirected
    plain, largest = nx.from_scipy_sparse_array(weights), as_igraph(weights).connected_components().giant()
    inner, drawing = inner_links(weights, community), arrange_figure(compose(found))
    nx.set_node_attributes(graph, found.nodes.to_dict("index"))
    steps = {
        "diameter, igraph": (lambda: diameter(largest), largest.diameter),
        "mean paths, igraph": (lambda: mean_distances(inner), as_igraph(inner).closeness),
        "layout, networkx": (
            lambda: lay_out(found.matrix, community, found.options),
            lambda: nx.forceatlas2_layout(plain, linlog=True, weight="weight", seed=0),
        ),
        "GEXF, networkx": (lambda: "".join(gexf_lines(found)), lambda: nx.write_gexf(graph, io.BytesIO())),
        "SVG, matplotlib": (lambda: figure_svg(drawing), lambda: figure_bytes(paint(drawing), "svg")),
    }
    print(f"Our own steps on {table.name}, against a library")
    for name, jobs in steps.items():
        ours, theirs = map(cpu_seconds, jobs)
        print(f"  {name:19} {ours:6.3f} s against {theirs:6.3f} s: {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--baseline"]:
        run_baseline(sys.argv[2])
    else:
        webs = Path(sys.argv[1] if sys.argv[1:] else "../shared", "webs")
        compare_commands(webs / "polblogs.links.csv", "--labels", webs / "polblogs.labels.csv")
        compare_commands(webs / "uk1996.links.tsv.gz")
        compare_steps(webs / "polblogs.links.csv")
