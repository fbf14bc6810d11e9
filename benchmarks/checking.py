"""Simulated checks on `wiki-as-sites`, where the truth is known, and Review's count of the mistakes that are left."""

import argparse
import csv
import random
from collections import Counter
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, measure, replay, topiccrawl

from topiccrawl.checking.estimates import StratumAnswers, precision, recall
from topiccrawl.checking.strata import Population, drawn_from, population_of
from topiccrawl.storage import StoredStudy, open_stored
from topiccrawl.workbench.overview import Overview
from topiccrawl.workbench.review_lists import ReviewLists

CHECKS, SIZE = 200, 100
#: Larger samples are tried in steps of this many sites, each with this many checks.
STEP, CHECKS_A_STEP = 25, 21


def studies(data: Path, folder: Path, draw: int) -> Iterator[tuple[str, Path, set[str]]]:
    """Each subject with its study and its sites. Draw 0 has five evenly spaced seeds, and the others random ones."""
    script = SourceFileLoader("wiki", str(data / "bin" / "wiki-as-sites")).load_module()
    subjects: dict[str, list[str]] = {}
    with (data / "webs" / "wiki.topics.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            subjects.setdefault(row["topic"], []).append(script.host(row["url"]))
    for subject, sites in subjects.items():
        if not (study := folder / f"{subject}-{draw}.sqlite").exists():
            if not (archive := folder / "wiki.warc.gz").exists():
                script.write(archive)
            spaced = [sites[number * len(sites) // 5] for number in range(5)]
            seeds = ",".join(
                f"http://{one}/" for one in (random.Random(100 + draw).sample(sites, 5) if draw else spaced)
            )
            with replay(data, archive) as proxy:
                measure(topiccrawl("expand", seeds, "--study", study, *FULL_SPEED), proxy)
        yield subject, study, set(sites)


def checks(population: Population, peers: set[str], size: int, count: int) -> Iterator[list[StratumAnswers]]:
    """The answers of a coder who knows the truth, on `count` samples."""
    for trial in range(count):
        drawn = drawn_from(population, size, str(trial))
        given = Counter((stratum, name in peers) for name, stratum in drawn.items())
        answers = ((one, given[one, True], given[one, False]) for one in population)
        yield [StratumAnswers(one, len(population[one]), yes + no, yes, no, 0) for one, yes, no in answers]


def simulate(study: StoredStudy, peers: set[str]) -> None:
    population = population_of(study.sites())
    everyone = sum(map(len, population.values()))
    census = next(checks(population, peers, everyone, 1))
    samples = list(checks(population, peers, SIZE, CHECKS))
    for figure in (precision, recall):
        truth, found = figure(census).value, list(map(figure, samples))
        held, widths = (
            mean(one.low <= truth <= one.high for one in found),
            [one.high - one.low for one in found],
        )
        print(
            f"    {figure.__name__} {truth:.3f}: mean estimate {mean(one.value for one in found):.3f}, "
            f"held {held:.1%}, width {median(widths):.2f} (at most {max(widths):.2f})"
        )
    for size in range(SIZE + STEP, everyone + STEP, STEP):
        larger = map(recall, checks(population, peers, size, CHECKS_A_STEP))
        if median(one.high - one.low for one in larger) <= median(widths) / 2:
            print(f"    {size} answers of {everyone} halve the width of recall's")
            return


def count_left(study: StoredStudy, peers: set[str]) -> None:
    review = ReviewLists().of(study, Overview(study, "", None))
    truth = Counter((site.is_member, site.site in peers) for site in review.lists["uncertain"])
    print(
        f"    peers left {review.left.peers:.0f} (truly {truth[False, True]}), "
        f"wrong members {review.left.wrong:.0f} (truly {truth[True, False]})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--draws", type=int, nargs="+", default=[0], help="which sets of seeds")
    parser.add_argument(
        "--studies", type=Path, help="a folder that keeps the crawled studies for the next run"
    )
    parser.add_argument("--only-left", action="store_true", help="simulate no check")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        (folder := (options.studies or Path(temporary)).resolve()).mkdir(parents=True, exist_ok=True)
        for draw in options.draws:
            for subject, path, peers in studies(options.data.resolve(), folder, draw):
                print(f"  {subject}, draw {draw}")
                with open_stored(path) as study:
                    if not options.only_left:
                        simulate(study, peers)
                    count_left(study, peers)


if __name__ == "__main__":
    main()
