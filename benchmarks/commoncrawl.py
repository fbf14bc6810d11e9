"""Searching a synthetic host graph in Common Crawl's format: rate, memory, and the usual ways beside it.

python benchmarks/commoncrawl.py [--edges 50000000] [--keep FOLDER]
"""

import argparse
import json
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import measure

# cc-main-2026-apr-may-jun
REAL_VERTICES, REAL_EDGES = 247e6, 6.3e9
# Real ids have up to nine digits, and a line's length sets the cost of unpacking it.
FIRST_ID = 100_000_000
EDGES_IN_A_PART = 5_000_000
TARGETS = 200
GZIP_LEVEL = 6


def host_name(number: int) -> str:
    return f"dept.site{number:08}.org"


def targets_of(vertices: int) -> range:
    return range(7, vertices, vertices // TARGETS)


def write_graph(folder: Path, edges: int, vertices: int) -> None:
    """Edges are sorted within each part, as in a release, and a few hosts get most of them."""
    import numpy as np
    from zlib_ng import gzip_ng

    dice = np.random.default_rng(0)
    for kind in ("vertices", "edges"):
        (folder / kind).mkdir(parents=True)
    for part, numbers in enumerate(np.array_split(np.arange(vertices), 4)):
        lines = (f"{FIRST_ID + number}\torg.site{number:08}.dept\n" for number in numbers.tolist())
        (folder / f"vertices/part-{part:05}.txt.gz").write_bytes(
            gzip_ng.compress("".join(lines).encode(), GZIP_LEVEL)
        )
    for part, start in enumerate(range(0, edges, EDGES_IN_A_PART)):
        size = min(EDGES_IN_A_PART, edges - start)
        popular = (vertices * dice.random(size) ** 3).astype(np.int64) * 7919 % vertices
        pairs = np.sort(dice.integers(vertices // 10, size=size) * 10 * vertices + popular)
        text = np.empty((size, 20), np.uint8)
        for column, ids in ((0, pairs // vertices + FIRST_ID), (10, pairs % vertices + FIRST_ID)):
            for digit in range(9):
                text[:, column + digit] = ids // 10 ** (8 - digit) % 10 + ord("0")
        text[:, 9], text[:, 19] = ord("\t"), ord("\n")
        (folder / f"edges/part-{part:05}.txt.gz").write_bytes(gzip_ng.compress(text.tobytes(), GZIP_LEVEL))


def search_with_topiccrawl(folder: Path, vertices: int) -> list[tuple[str, str]]:
    from topiccrawl.backlinks.hostgraph.files import graph_files
    from topiccrawl.backlinks.hostgraph.search import linking_hosts

    targets = dict.fromkeys(map(host_name, targets_of(vertices)), True)
    found = linking_hosts(graph_files(folder), targets, threading.Event())
    return [(host, target) for target, linking in found.items() for host in linking.hosts]


def search_with_pandas(folder: Path, vertices: int) -> list[tuple[str, str]]:
    import pandas as pd

    def rows(kind, column, wanted):
        chunks = (
            chunk[chunk[column].isin(wanted)]
            for part in sorted((folder / kind).iterdir())
            for chunk in pd.read_csv(part, sep="\t", header=None, chunksize=1_000_000)
        )
        return pd.concat(chunks).values.tolist()

    def turned(name):
        return ".".join(reversed(name.split(".")))

    targets = dict(rows("vertices", 1, {turned(host_name(number)) for number in targets_of(vertices)}))
    links = {(source, target) for source, target in rows("edges", 1, set(targets)) if source != target}
    names = dict(rows("vertices", 0, {source for source, _ in links}))
    return [(turned(names[source]), turned(targets[target])) for source, target in links]


def compare(folder: Path, edges: int, vertices: int) -> None:
    def run(job):
        return measure([sys.executable, __file__, "--edges", edges, "--keep", folder, "--job", job])

    if not (folder / "edges").exists():
        run("write")
    ours, theirs = run("topiccrawl"), run("pandas")
    if ours.stdout != theirs.stdout:
        sys.exit("The two searches disagree.")
    size = sum(part.stat().st_size for part in folder.rglob("*.gz")) / 1e6
    links = len(json.loads(ours.stdout))
    print(f"{edges:,} edges, {vertices:,} hosts, {size:,.0f} MB; {links:,} links to {TARGETS} targets")
    for name, done in (("topiccrawl", ours), ("pandas", theirs)):
        rate = edges / done.cpu_seconds
        print(
            f"{name:10}  {done.cpu_seconds:5.1f} CPU-s  {rate / 1e6:5.1f}M edges/CPU-s  {done.peak_megabytes:4.0f} MB  "
            f"a real release: {REAL_EDGES / rate / 60:.0f} CPU-minutes"
        )
    print(f"topiccrawl is {theirs.cpu_seconds / ours.cpu_seconds:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=50_000_000)
    parser.add_argument("--keep", type=Path, help="write the graph here, or use the one that is here")
    parser.add_argument("--job", choices=["write", "topiccrawl", "pandas"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    vertices = round(options.edges * REAL_VERTICES / REAL_EDGES)
    if options.job == "write":
        write_graph(options.keep, options.edges, vertices)
    elif options.job:
        search = search_with_pandas if options.job == "pandas" else search_with_topiccrawl
        print(json.dumps(sorted(search(options.keep, vertices))))
    else:
        with TemporaryDirectory() as scratch:
            compare(options.keep or Path(scratch), options.edges, vertices)


if __name__ == "__main__":
    main()
