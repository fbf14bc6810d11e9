"""Which sites `expand` admits with no option set, on four real webs. `--old` measures another checkout's command."""

import argparse
import csv
import os
import random
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from itertools import count
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, measure, replay

from topiccrawl.expansion.review import Learner, in_review_order
from topiccrawl.sites.curation import decide
from topiccrawl.sites.naming import choice_of
from topiccrawl.storage import open_stored

WEBS = ("labs", "groups", "blogs")
DRAWS, DECISIONS, TO_READ = 3, 20, 100
SHARES = ("linked", "colinked", "outsiders", "in_field")

Rows = list[dict[str, str]]


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.data, self.folder = options, options.data.resolve(), folder
        self._studies = (folder / f"{number}.sqlite" for number in count())
        self.scorer = self.script("score-sites")

    def script(self, name: str):
        return SourceFileLoader(name, str(self.data / "bin" / name)).load_module()

    def run(self, *arguments: object, proxy: str | None = None) -> str:
        return measure(
            [self.options.old or sys.executable, "-m", "topiccrawl", *arguments], proxy, self.folder
        ).stdout

    def expand(self, proxy: str, seeds: Iterable[str], *options: str, study: Path | None = None) -> Path:
        study = study or next(self._studies)
        self.run("expand", ",".join(seeds), "--study", study, *FULL_SPEED, *options, proxy=proxy)
        return study

    def table(self, study: Path, name: str) -> Rows:
        return list(csv.DictReader(self.run("export", study, name).lstrip("\ufeff").splitlines()))

    def score(self, web: str, field: str, study: Path) -> dict:
        sites = self.table(study, "sites")
        if self.options.show:
            show(field, sites)
        return self.scorer.score(
            web, self.scorer.read_key(web), field, sites, self.table(study, "near-misses")
        )

    @contextmanager
    def served(self, web: str) -> Iterator[str]:
        with replay(self.data, f"{web}.warc.gz", self.data / "webs" / f"{web}-list.warc.gz") as proxy:
            yield proxy

    def seeds(self) -> None:
        print("From five seeds, with a web's fields pooled:", *SHARES)
        for web in self.options.webs:
            with self.served(web) as proxy:
                fields = self.scorer.read_key(web)["seeds"].items()
                scores = [self.score(web, field, self.expand(proxy, seeds)) for field, seeds in fields]
            print(
                f"  {web:7}",
                *(share(*map(sum, zip(*(one[name] for one in scores), strict=True))) for name in SHARES),
            )

    def listed(self) -> None:
        print(
            f"With the list as a sixth seed: F1, and F1 after {DECISIONS} decisions from the key in Review's order"
        )
        for web in self.options.webs:
            key = self.scorer.read_key(web)
            with self.served(web) as proxy:
                for field, seeds in key["seeds"].items():
                    study = self.expand(proxy, seeds := [*seeds, "list.test"])
                    found = [self.score(web, field, study)["f1"]]
                    if not self.options.old:
                        review(study, {site.removeprefix("www.") for site in key["fields"][field]})
                        found.append(self.score(web, field, self.expand(proxy, seeds, study=study))["f1"])
                    print(f"  {web:7}{field:9}", *found, flush=True)

    def encoder(self) -> None:
        print("The same on groups with encoder=default, without decisions")
        os.environ["HF_HUB_OFFLINE"] = "1"  # The proxy has no hub, so the model must be in the cache.
        with self.served("groups") as proxy:
            for field, seeds in self.scorer.read_key("groups")["seeds"].items():
                study = self.expand(proxy, [*seeds, "list.test"], "-a", "encoder=default")
                print(f"  {field:9}", self.score("groups", field, study)["f1"], flush=True)

    def wiki(self) -> None:
        print("wiki-as-sites: F1 and sites read, from five evenly spaced seeds and from other draws")
        script, archive = self.script("wiki-as-sites"), self.folder / "wiki.warc.gz"
        script.write(archive)
        subjects: dict[str, list[str]] = {}
        with (self.data / "webs" / "wiki.topics.tsv").open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                subjects.setdefault(row["topic"], []).append(script.host(row["url"]))
        with replay(self.data, archive) as proxy:
            for draw in range(1 if self.options.old else 1 + DRAWS):
                scores, judged = {}, []
                for subject, sites in subjects.items():
                    spaced = [sites[number * len(sites) // 5] for number in range(5)]
                    # These draws are others than those on which the judge's constants were set.
                    seeds = random.Random(100 + draw).sample(sites, 5) if draw else spaced
                    rows = self.table(self.expand(proxy, (f"http://{seed}/" for seed in seeds)), "sites")
                    found = {row["site"] for row in rows if row["status"] == "included"}
                    wanted = set(sites) - set(seeds)
                    read = [row for row in rows if row["title"] and row["status"] != "seed"]
                    scores[subject] = 2 * len(found & wanted) / (len(found) + len(wanted)), len(read)
                    judged += [
                        (float(row["probability"]), row["site"] in wanted)
                        for row in read
                        if row.get("probability")
                    ]
                    if self.options.show and not draw:
                        print(f"      {subject}, outside the key:", *sorted(found - wanted))
                each = (f"{subject} {f1:.2f} ({read})" for subject, (f1, read) in scores.items())
                print(f"  draw {draw}: mean {mean(f1 for f1, _ in scores.values()):.3f};", *each)
                print(
                    "    bands of probability, with its mean and the share on the subject:",
                    *bands(judged),
                    flush=True,
                )

    def webkb(self) -> None:
        with replay(self.data, "webkb.warc.gz") as proxy:
            sites = self.table(self.expand(proxy, [str(self.data / "webs" / "webkb.seeds.txt")]), "sites")
        print("WebKB:", dict(Counter(row["status"] for row in sites)))


def review(study: Path, field: set[str]) -> None:
    with open_stored(study) as opened:
        learner = Learner(opened)
        for _ in range(DECISIONS):
            sites = {site.site: site for site in opened.sites()}
            first, *_ = in_review_order(list(sites.values()), learner.probabilities(sites), 0.5)
            decide(opened, [choice_of(first)], include=not field.isdisjoint([first.site, *first.aliases]))


def bands(judged: list[tuple[float, bool]]) -> Iterator[str]:
    for band in range(5):
        if some := [one for one in judged if min(int(5 * one[0]), 4) == band]:
            yield f"{mean(one[0] for one in some):.2f}/{mean(one[1] for one in some):.2f} ({len(some)})"


def share(hits: int, total: int) -> str:
    return f"{hits}/{total} ({hits / max(total, 1):.0%})"


def show(field: str, sites: Rows) -> None:
    for row in [row for row in sites if row["status"] == "included"][:TO_READ]:
        print(f"      {field} | {row['site']} | {row['title'][:40]} | {row['reason'][:110]}")


def main() -> None:
    parts = ["seeds", "listed", "wiki", "encoder", "webkb"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts[:3])
    parser.add_argument("--webs", nargs="+", choices=WEBS, default=WEBS)
    parser.add_argument("--old", help="the Python of the other checkout's environment")
    parser.add_argument("--show", action="store_true", help="print the admitted sites, to be read")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        for part in options.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
