"""Each job with no network in it, on one core and on all. It must give the same either way.

An archive of large pages is recorded first, from the endless news web. WebKB is one of small pages.
The study to classify and export is synthetic: each page has 25 random lines of the news pages' texts.
Wall time needs an idle machine. The CPU time of the main process shows the most that more cores can give.
"""

import argparse
import gzip
import hashlib
import json
import os
import random
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, Measured, measure, replay, topiccrawl

from topiccrawl.cores import usable_cores
from topiccrawl.storage import Page, open_stored

JOBS = ["news", "webkb", "scholars", "classify", "export", "markdown", "map"]
# The command, followed by the CPU time of its own process without those that it has started.
TIMED_COMMAND = """
import atexit, time
from topiccrawl.cli import main
atexit.register(lambda: print(time.process_time()))
main()
"""


def crawl(study: Path, seeds: Path, pages: int) -> list[str]:
    arguments = [f"seeds={seeds}", f"study={study}", f"max_pages={pages}", "render=never"]
    words = [word for argument in arguments for word in ("-a", argument)]
    return [sys.executable, "-c", TIMED_COMMAND, "crawl", "forward", *words]


def taken_fingerprint(path: Path) -> str:
    """A digest of all that the study holds but the times of its failures. The study is then deleted."""
    digest = hashlib.sha256()
    with open_stored(path) as study:
        for visit in study.visits(text=True, links=True):
            digest.update(repr(replace(visit, fetched_at="") if visit.skip else visit).encode())
        digest.update(repr((list(study.sites()), list(study.links()))).encode())
    path.unlink()
    return digest.hexdigest()


def taken_files(folder: Path) -> str:
    """A digest of the files in the folder, which is then deleted."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        digest.update(path.read_bytes())
    shutil.rmtree(folder)
    return digest.hexdigest()


def taken_output(path: Path) -> str:
    """A digest of what a command printed into the file, less the last line, which is its CPU time."""
    with path.open("rb") as lines:
        digest = hashlib.sha256()
        for line, _ in pairwise(lines):
            digest.update(line)
    return digest.hexdigest()


def write_corpus(path: Path, news_texts: Path, pages: int) -> None:
    with gzip.open(news_texts, "rt") as stream:
        lines = [
            line for page in map(json.loads, stream) for line in page["text"].split("\n") if line.strip()
        ]
    dice = random.Random(0)
    with open_stored(path, create=True) as study:
        for site in (f"site{number}.org" for number in range(pages // 100)):
            texts = enumerate("\n".join(dice.sample(lines, 25)) for _ in range(100))
            study.put_pages(
                [Page(f"{site}/{n}", f"http://{site}/{n}", site, 200, text=text) for n, text in texts]
            )


def compare_offline(options: argparse.Namespace, folder: Path) -> None:
    study, model, out = folder / "corpus.sqlite", folder / "model", folder / "out"
    jobs = {
        "classify": ["classify", "predict", study, "--model", model],
        "export": ["export", study, "pages", "--text"],
        "markdown": ["export", study, "pages", "--format", "markdown", "--out", out],
        "map": ["map", options.data / "webs/uk1996.links.tsv.gz", "--out", out],
    }
    if {"classify", "export", "markdown"} & set(options.jobs):
        write_corpus(study, options.data / "webs/news.texts.jsonl.gz", options.corpus)
        measure(topiccrawl("classify", "train", options.data / "text/bbc.train.csv.gz", "--model", model))
    # An export is too large to hold here.
    into_file = ["sh", "-c", '"$@" > "$0" && tail -n 1 "$0"', printed := folder / "printed"]
    for job in filter(jobs.__contains__, options.jobs):
        result = (lambda _: taken_files(out)) if out in jobs[job] else (lambda _: taken_output(printed))
        compare(job.capitalize(), [*into_file, sys.executable, "-c", TIMED_COMMAND, *jobs[job]], result)


def compare(job: str, line: list[str], result: Callable[[Measured], object]) -> None:
    runs, results = [], []
    for cores in ("1", ""):
        os.environ["TOPICCRAWL_CORES"] = cores
        runs.append(run := measure(line))
        results.append(result(run))
        print(
            f"{job} on {usable_cores()}: {run.wall_seconds:.1f} s, with {run.cpu_seconds:.1f} CPU-seconds, "
            f"of them {main_seconds(run):.1f} in the main process; {run.peak_megabytes:.0f} MB",
            flush=True,
        )
    one, many = runs
    print(
        f"  {one.wall_seconds / many.wall_seconds:.2f} times as fast by the clock, "
        f"and {main_seconds(one) / main_seconds(many):.2f} times by the main process's CPU time. "
        f"The results {'are the same' if results[0] == results[1] else 'DIFFER'}."
    )


def main_seconds(run: Measured) -> float:
    return float(run.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--pages", type=int, default=5_000)
    parser.add_argument("--corpus", type=int, default=50_000, help="pages to classify and export")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--archive", type=Path, help="an earlier recording of the news web")
    options = parser.parse_args()
    webs = options.data / "webs"
    with TemporaryDirectory() as name:
        study, archive = Path(name, "study.sqlite"), options.archive or Path(name, "archive")
        if "news" in options.jobs:
            line = crawl(study, webs / "news.seeds.txt", options.pages)
            if not options.archive:
                with replay(options.data, "news.warc.gz", "--endless") as proxy:
                    measure([*line, "-s", f"WARC_RECORD={archive}", *FULL_SPEED], proxy)
                study.unlink()
            compare("News", [*line, "-s", f"WARC_REPLAY={archive}"], lambda _: taken_fingerprint(study))
        line = crawl(study, webs / "webkb.seeds.txt", options.pages)
        line += ["-s", f"WARC_REPLAY={webs / 'webkb.warc.gz'}"]
        if "webkb" in options.jobs:
            compare("WebKB", line, lambda _: taken_fingerprint(study))
        if "scholars" in options.jobs:
            measure(line)
            line = [sys.executable, "-c", TIMED_COMMAND, "scholar", "extract", str(study)]
            compare("Scholars", line, lambda run: run.stdout.splitlines()[:-1])
        compare_offline(options, Path(name))


if __name__ == "__main__":
    main()
