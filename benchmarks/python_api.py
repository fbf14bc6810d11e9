"""Each job by its command and by the calls that a notebook makes, on a small and a large input.

    python benchmarks/python_api.py [DATA_FOLDER]

Each runs in a new process, so imports count. A notebook keeps Python's own settings for the cycle collector.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, crawl_line, measure, replay, topiccrawl
from large_study import write_judged_study

MAP = "from topiccrawl.analysis import map_source, write_map; write_map(map_source({!r}), 'out')"
COMPARE = "from topiccrawl.analysis import compare_studies; compare_studies({!r}, {!r}).write('out')"
METHODS = "from topiccrawl.analysis import describe_methods; print(describe_methods({!r}))"
COVERAGE = """
from topiccrawl.analysis import measure_coverage, write_coverage
write_coverage(measure_coverage({!r}, {!r}), 'out')
"""
INSTITUTIONS = """
from topiccrawl.analysis import build_networks, compare_networks, write_comparison
write_comparison(compare_networks(build_networks({!r})), 'out')
"""
TRAIN = """
import csv, gzip
from topiccrawl.classify.training import train
csv.field_size_limit(2**30)
rows = list(csv.DictReader(gzip.open({!r}, 'rt')))
train([row['text'] for row in rows], [row['label'] for row in rows]).save('model')
"""


def jobs(data: Path, folder: Path) -> Iterator[tuple[str, list[str], str]]:
    """Write each job's input, and give its name, its command and its code."""
    for name in ("polblogs.links.csv", "uk1996.links.tsv.gz"):
        table = str(data / "webs" / name)
        yield f"map {name}", ["map", table, "--out", "out"], MAP.format(table)
    for name in ("wos_sample.txt", "bci.tar.xz"):
        records = str(data / "records" / name)
        yield f"institutions {name}", ["institutions", records, "--out", "out"], INSTITUTIONS.format(records)
    for name in ("bbc", "sogou"):
        texts = str(data / "text" / f"{name}.train.csv.gz")
        yield f"train {name}", ["classify", "train", texts, "--model", "model"], TRAIN.format(texts)
    with replay(data, "wiki.warc.gz") as proxy:
        sampling = {
            "seeds": "http://schools.test/wiki/Music",
            "pages_per_sample": 1000,
            "study": "sample.sqlite",
        }
        measure(crawl_line("coverage", *FULL_SPEED, **sampling), proxy, folder)
    for pages in (5_000, 50_000):
        old, new = f"old{pages}.sqlite", f"new{pages}.sqlite"
        write_judged_study(folder / old, pages)
        shutil.copy(folder / old, folder / new)
        yield f"map {pages:,} pages", ["map", old, "--out", "out"], MAP.format(old)
        yield f"compare {pages:,} pages", ["compare", old, new, "--out", "out"], COMPARE.format(old, new)
        yield f"methods {pages:,} pages", ["methods", old], METHODS.format(old)
        line = ["coverage", "sample.sqlite", "--collection", old, "--out", "out"]
        yield f"coverage {pages:,} pages", line, COVERAGE.format("sample.sqlite", old)


def main() -> None:
    data = Path(sys.argv[1] if sys.argv[1:] else "../shared").resolve()
    with TemporaryDirectory() as name:
        folder = Path(name)
        for job, command, code in jobs(data, folder):
            seconds = []
            for line in (topiccrawl(*command), [sys.executable, "-c", code]):
                seconds.append(measure(line, cwd=folder).cpu_seconds)
                shutil.rmtree(folder / "out", ignore_errors=True)
            by_command, by_calls = seconds
            print(
                f"{job:32} command {by_command:5.1f} CPU-s, calls {by_calls:5.1f}: "
                f"{by_calls / by_command:.2f} times as long",
                flush=True,
            )


if __name__ == "__main__":
    main()
