"""Whether reruns equal fresh crawls, how precise the stable core is, and what `robustness` costs."""

import argparse
import csv
from collections import defaultdict
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, measure, proxy_of, replay, topiccrawl

from topiccrawl.expansion.robustness.result import Robustness, stored_robustness
from topiccrawl.storage import open_stored

PARTS = ("wiki", "cost", "webkb")


def expand(study: Path, seeds: Sequence[str], proxy: str, *options: str) -> set[str]:
    """The members. A study that was kept from an earlier run is used again."""
    if not study.exists():
        given = ",".join(f"http://{seed}/" for seed in seeds)
        measure(topiccrawl("expand", given, "--study", study, *FULL_SPEED, *options), proxy)
    with open_stored(study) as opened:
        return {site.site for site in opened.members()}


def result_of(study: Path) -> Robustness:
    with open_stored(study) as opened:
        return stored_robustness(opened)


def wiki(options: argparse.Namespace, folder: Path) -> None:
    script = SourceFileLoader("wiki", str(options.data / "bin" / "wiki-as-sites")).load_module()
    if not (archive := folder / "wiki.warc.gz").exists():
        script.write(archive)
    subjects = defaultdict(list)
    with (options.data / "webs" / "wiki.topics.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            subjects[row["topic"]].append(script.host(row["url"]))
    with replay(options.data, archive) as proxy:
        for subject, sites in subjects.items():
            seeds, study = [sites[n * len(sites) // 5] for n in range(5)], folder / f"{subject}.sqlite"
            members = expand(study, seeds, proxy)
            measure(topiccrawl("robustness", study, "--fetch", *FULL_SPEED), proxy)
            result = result_of(study)
            core = set(result.core)
            print(
                f"{subject}: {len(result.complete)} of {len(result.reruns)} reruns are complete. Precision:"
            )
            for name, some in (("members", members), ("core", core), ("the rest", members - core)):
                right, total = len(some.intersection(sites) - {*seeds}), len(some - {*seeds})
                print(f"  {name}: {right}/{total} ({right / max(total, 1):.3f})")
            by_seed = [one for one in result.complete if one.variant.seed]
            # The reruns that move most are the hardest test.
            for rerun in sorted(by_seed, key=lambda one: one.overlap)[: options.fresh]:
                others = [seed for seed in seeds if seed != rerun.variant.seed]
                fresh = expand(folder / f"{subject}-{rerun.variant.seed}.sqlite", others, proxy)
                differing = fresh ^ (members - {*rerun.left} | {*rerun.joined})
                print(
                    f"  {rerun.variant.label}: {len(rerun.left)} left and {len(rerun.joined)} joined; "
                    f"{len(differing)} differ from a fresh crawl",
                    flush=True,
                )


def cost(options: argparse.Namespace, folder: Path) -> None:
    study, seeds = folder / "big.sqlite", [f"seed{number}.org" for number in range(5)]
    with proxy_of(options.data / "bin" / "big-web", "--latency", 0) as proxy:
        expand(study, seeds, proxy, *(f"-a{argument}" for argument in options.arguments))
    print_cost(study)


def webkb(options: argparse.Namespace, folder: Path) -> None:
    seeds = (options.data / "webs" / "webkb.seeds.txt").read_text().split()
    with replay(options.data, "webkb.warc.gz") as proxy:
        expand(folder / "webkb.sqlite", [seed.removeprefix("http://").rstrip("/") for seed in seeds], proxy)
    print_cost(folder / "webkb.sqlite")


def print_cost(study: Path) -> None:
    run = measure(topiccrawl("robustness", study))
    with open_stored(study) as opened:
        candidates, pages = (
            sum(site.status != "seed" for site in opened.sites()),
            opened.count_visits("skip")[""],
        )
    result = result_of(study)
    print(
        f"{candidates:,} candidates, {len(result.members)} members, {pages:,} pages: {run.cpu_seconds:.0f} CPU-s, "
        f"{run.peak_megabytes:.0f} MB; {len(result.complete)} of {len(result.reruns)} reruns are complete"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--fresh", type=int, default=2, help="how many fresh crawls check each subject's reruns"
    )
    parser.add_argument(
        "--arguments", nargs="*", default=["pages_per_site=7"], help="of the crawl whose cost is measured"
    )
    parser.add_argument("--keep", type=Path, help="a folder in which the studies stay for the next run")
    options = parser.parse_args()
    options.data = options.data.resolve()
    with TemporaryDirectory() as folder:
        for part in options.parts:
            globals()[part](options, (options.keep or Path(folder)).resolve())


if __name__ == "__main__":
    main()
