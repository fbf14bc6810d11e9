"""Each feature by its command, by Python calls and in the workbench, on a small and a large input.

    python benchmarks/interfaces.py [--data FOLDER] [--pages 50000] [--only WORD]

The small study is a crawl of the recorded web `groups`, and the large one is that of `large_study.py`. Each figure is
the CPU time of a new process on a fresh copy of the study, so imports count and no cache is warm.
"""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness import FULL_SPEED, crawl_line, measure, proxy_of, replay, topiccrawl
from large_study import write_judged_study

from topiccrawl import open_study

STUDY = "s.sqlite"
CALLS = f"""
import topiccrawl
from topiccrawl import analysis
study = topiccrawl.open_study({STUDY!r}, create=True)
"""
REQUESTS = f"""
from topiccrawl.workbench.app import create_app
from topiccrawl.workbench.bench import Bench
with Bench({STUDY!r}, [], None) as bench:
    client = create_app(bench, 'token').test_client()
    client.set_cookie('topiccrawl-80', 'token')
    path, form = REQUEST
    answer = client.open(path, method='POST' if form else 'GET', data=form, follow_redirects=True)
    assert answer.status_code == 200 and b'notice failed' not in answer.data, answer.text[-600:]
"""
TRAIN = """
import csv, gzip
from topiccrawl.classify.training import train
csv.field_size_limit(2**30)
rows = list(csv.DictReader(gzip.open({!r}, 'rt')))
train([row['text'] for row in rows], [row['label'] for row in rows]).save('model')
"""


class Feature(NamedTuple):
    name: str
    command: list[str]
    calls: str
    #: The workbench's path and the form that is sent to it, if it has the feature.
    path: str = ""
    form: dict[str, str] | None = None


def of_files(data: Path) -> Iterator[Feature]:
    for name in ("polblogs.links.csv", "uk1996.links.tsv.gz"):
        table = str(data / "webs" / name)
        calls = f"analysis.write_map(analysis.map_source({table!r}), 'out')"
        yield Feature(f"map {name}", ["map", table, "--out", "out"], calls)
    for name in ("wos_sample.txt", "bci.tar.xz"):
        records = str(data / "records" / name)
        calls = f"analysis.write_comparison(analysis.compare_networks(analysis.build_networks({records!r})), 'out')"
        yield Feature(f"institutions {name}", ["institutions", records, "--out", "out"], calls)
    for name in ("bbc", "sogou"):
        texts = str(data / "text" / f"{name}.train.csv.gz")
        yield Feature(f"train {name}", ["classify", "train", texts, "--model", "model"], TRAIN.format(texts))


def of_study(path: Path, sample: Path, word: str) -> Iterator[Feature]:
    study = open_study(path)
    member, outsider = (next(study.sites(status=status)).site for status in ("included", "rejected"))
    source, target, _ = next(study.links(target=member))
    yield Feature("status", ["status", STUDY], "repr(study)", "/")
    yield Feature("why", ["why", STUDY, member], f"study.why({member!r})", f"/site?name={member}")
    sentences = f"/sentences?source={source}&target={target}"
    yield Feature(
        "why, a link", ["why", STUDY, source, target], f"study.why({source!r}, {target!r})", sentences
    )
    for table in ("sites", "links", "terms", "page-links"):
        external = table == "page-links"
        command, calls = (
            ["export", STUDY, table, *["--external"] * external],
            f"study.table({table!r}, {external=})",
        )
        yield Feature(f"export {table}", command, calls, f"/download/{table}.csv")
    command = ["export", STUDY, "pages", "--text", "--format", "jsonl"]
    yield Feature("export the corpus", command, "study.table('pages', text=True)", "/download/pages.jsonl")
    command = ["export", STUDY, "pages", "--format", "markdown"]
    yield Feature("export Markdown", command, "study.write_markdown('pages')")
    yield Feature("export scholars", ["export", STUDY, "scholars"], "study.table('scholars')")
    yield Feature(
        "first search", ["search", STUDY, word], f"study.search({word!r}, limit=20)", f"/search?q={word}"
    )
    form = {"site": outsider, "verdict": "in", "back": "/history"}
    yield Feature("include", ["include", STUDY, outsider], f"study.include({outsider!r})", "/decide", form)
    form = {"site": member, "field": "a", "value": "b", "back": "/history"}
    yield Feature("tag", ["tag", STUDY, member, "a=b"], f"study.tag({member!r}, a='b')", "/tag", form)
    yield Feature(
        "check", ["check", STUDY, "--draw", "100"], "study.draw(100)", "/check/draw", {"size": "100"}
    )
    yield Feature("robustness", ["robustness", STUDY], "study.robustness()")
    yield Feature(
        "map", ["map", STUDY, "--out", "out"], "analysis.write_map(study.map(), 'out')", "/download/map.zip"
    )
    yield Feature("methods", ["methods", STUDY], "study.methods()", "/methods")
    yield Feature("report", ["report", STUDY], "study.report()", "/download/report.html")
    calls = f"analysis.compare_studies({str(path)!r}, study).write('out')"
    yield Feature("compare", ["compare", str(path), STUDY, "--out", "out"], calls)
    calls = f"analysis.write_coverage(analysis.measure_coverage({str(sample)!r}, study), 'out')"
    yield Feature("coverage", ["coverage", str(sample), "--collection", STUDY, "--out", "out"], calls)


def time_feature(feature: Feature, study: Path | None = None, proxy: str | None = None) -> None:
    lines = [topiccrawl(*feature.command), [sys.executable, "-c", CALLS + feature.calls]]
    if feature.path:
        lines.append([sys.executable, "-c", REQUESTS.replace("REQUEST", repr((feature.path, feature.form)))])
    seconds = []
    for line in lines:
        with TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = folder
            if study:
                shutil.copy(study, Path(folder, STUDY))
            seconds.append(measure(line, proxy, Path(folder)).cpu_seconds)
    print(f"{feature.name:32}", *(f"{one:10.1f}" for one in seconds), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--pages", type=int, default=50_000, help="of the large study")
    parser.add_argument("--only", default="", help="the features whose names hold this word")
    options = parser.parse_args()
    data = options.data.resolve()
    print(f"{'CPU-seconds':32}", *(f"{name:>10}" for name in ("command", "calls", "workbench")))
    with TemporaryDirectory() as folder:
        small, large, sample = (Path(folder, f"{name}.sqlite") for name in ("small", "large", "sample"))
        key = json.loads((data / "webs" / "groups.key.json").read_text())
        seeds = ",".join([*next(iter(key["seeds"].values())), "http://list.test/"])
        with proxy_of(data / "bin" / "replay", *(data / "webs").glob("groups*.warc.gz")) as proxy:
            measure(topiccrawl("expand", seeds, "--study", small, *FULL_SPEED), proxy)
            calls = f"topiccrawl.run('expand', {seeds!r}, study, settings={{'DOWNLOAD_DELAY': 0}})"
            if options.only in "expand":
                time_feature(Feature("expand", ["expand", seeds, *FULL_SPEED], calls), proxy=proxy)
        with replay(data, "wiki.warc.gz") as proxy:
            start = "http://schools.test/wiki/Music"
            measure(
                crawl_line("coverage", *FULL_SPEED, seeds=start, pages_per_sample=1000, study=sample), proxy
            )
        write_judged_study(large, options.pages)
        for title, study, features in (
            ("The small study", small, of_study(small, sample, "python")),
            ("The large study", large, of_study(large, sample, "words")),
            ("Files", None, of_files(data)),
        ):
            print(title)
            for feature in (one for one in features if options.only in one.name):
                time_feature(feature, study)


if __name__ == "__main__":
    main()
