"""Scholar homepages: line labels, profiles' fields, publication lists, speed, and the spider's finds."""

import argparse
import csv
import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import turbohtml
from harness import FULL_SPEED, crawl_line, measure, replay, topiccrawl
from warcio import ArchiveIterator

from topiccrawl.pages.parse import parse_page
from topiccrawl.pages.person import person_markup
from topiccrawl.scholar.labelling.evaluation import score, score_table, split_by_page
from topiccrawl.scholar.labelling.labelled import read_labelled
from topiccrawl.scholar.labelling.model import open_model
from topiccrawl.scholar.labelling.training import Trainer
from topiccrawl.scholar.lines import LabelledPage, page_lines
from topiccrawl.scholar.profile import Clues, Profile, read_lines

SMALL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: Each list's theme, and the elements that hold its true titles (model-labelled). The product reads only text.
LISTS = {
    "http://esteng.github.io/publications/": ("al-folio", ".bibliography .title"),
    "http://meetdavidwan.github.io/publications/": ("academicpages", ".archive__item-title"),
    "http://cora4nlp.github.io/publication/": ("Hugo Academic", ".pub-list-item > a"),
    "http://pratulsrinivasan.github.io/": ("Jon Barron's template", ".papertitle"),
    "http://varunjampani.github.io/publications/": ("Allan Lab's template", "pubtit"),
    "http://tianyin.github.io/pub.html": ("a table", "span > strong"),
    "http://uvanlp.org/publications/": ("a numbered list", "li > b"),
    "http://nlp.cs.yale.edu/publications/": ("a list with tags", ".publication-title-container"),
    "http://francisengelmann.github.io/": ("cards with BibTeX", ".p-title"),
    "http://apchenstu.github.io/": ("venue above authors", ".paper-title"),
}


def quality(pages: list[LabelledPage]) -> None:
    # Errors were studied on every third page while the synthetic pages were written, and never on the others.
    unseen = [page for place, page in enumerate(pages) if place % 3]
    model = open_model()
    for name, part in {"all": pages, "seen": pages[::3], "unseen": unseen}.items():
        print(f"macro-F1 on {len(part)} pages ({name}): {score(model, part).macro_f1:.3f}")


def recorded_pages(data: Path, urls: Collection[str]) -> dict[str, bytes]:
    with (data / "webs" / "labs.warc.gz").open("rb") as warc:
        return {
            url: record.content_stream().read()
            for record in ArchiveIterator(warc)
            if record.rec_type == "response" and (url := record.rec_headers["WARC-Target-URI"]) in urls
        }


def profile_of(url: str, body: bytes) -> Profile:
    page = parse_page(url, body, "text/html; charset=utf-8")
    clues = Clues(url, [(link.url, link.anchor) for link in page.links], person_markup(page))
    return read_lines(page_lines(page.full_text, page.title), open_model(), clues)[1]


def _people_key(data: Path) -> dict[str, dict[str, str]]:
    with (data / "webs" / "labs.people.tsv").open() as table:
        return {f"http://{row.pop('site')}/": row for row in csv.DictReader(table, delimiter="\t")}


def people(data: Path) -> dict[str, float]:
    """For each field, the share of today's front pages on which it holds the key's words."""
    key = _people_key(data)
    right: dict[str, list[bool]] = defaultdict(list)
    for url, body in recorded_pages(data, key).items():
        found = profile_of(url, body)
        found["doctorate"] = next(
            (step["institution"] for step in found["education"] if step["doctorate"]), ""
        )
        for field, words in key[url].items():
            if words:
                right[field].append(any(word in found[field].lower() for word in words.lower().split("|")))
    print(", ".join(f"{field} {sum(marks)} of {len(marks)}" for field, marks in right.items()))
    return {field: sum(marks) / len(marks) for field, marks in right.items()}


def publications(data: Path) -> list[tuple[int, int, int]]:
    """For each list: how many publications it has, how many were found, and how many titles are exact."""
    counts = []
    for url, body in recorded_pages(data, LISTS).items():
        theme, selector = LISTS[url]
        elements = turbohtml.parse(body.decode()).select(selector)
        truth = {" ".join(element.text.split()).strip('"“”.') for element in elements}
        titles = [paper["title"] for paper in profile_of(url, body)["publications"]]
        counts.append((len(truth), len(titles), len(truth.intersection(titles))))
        print(f"{theme:22}", "{:3} listed, {:3} found, {:3} exact titles".format(*counts[-1]))
    return counts


def _rate(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    started = time.process_time()
    for each in inputs:
        work(each)
    return len(inputs) / (time.process_time() - started)


def speed(data: Path, pages: list[LabelledPage], encoder: str | None) -> None:
    model, texts = open_model(), [page.lines for page in pages]
    read_lines(texts[0], model)
    ours = _rate(lambda lines: read_lines(lines, model), texts)
    print(f"{ours:.0f} profiles a CPU-second, on pages of {fmean(map(len, texts)):.0f} lines")
    parsed = (parse_page(url, body) for url, body in recorded_pages(data, _people_key(data)).items())
    long = [page_lines(page.full_text, page.title) for page in parsed]
    rate = _rate(lambda lines: read_lines(lines, model), long)
    print(f"{rate:.0f} profiles a CPU-second, on today's front pages of {fmean(map(len, long)):.0f} lines")
    if encoder:
        neural = Trainer(encoder, fine_tune=False, synthetic=20).train([])
        theirs = _rate(lambda lines: read_lines(lines, neural), texts[2::6])
        print(
            f"neural model: {theirs:.2f} profiles a CPU-second, so the default is {ours / theirs:.0f} times as fast"
        )


def fine_tuned(pages: list[LabelledPage], encoder: str) -> None:
    training, test = split_by_page(pages, 3)[0]
    neural = Trainer(encoder, fine_tune=True, synthetic=0, epochs=3).train(training)
    print(score_table({"default": score(open_model(), test), "tuned": score(neural, test)}))


def spider(data: Path) -> None:
    with (data / "webs" / "webkb.labels.tsv").open() as table:
        classes = {row["url"]: row["class"] for row in csv.DictReader(table, delimiter="\t")}
    with TemporaryDirectory() as folder, replay(data, "webkb.warc.gz") as proxy:
        study, seeds = Path(folder) / "study.sqlite", data / "webs" / "webkb.seeds.txt"
        run = measure(crawl_line("scholar", *FULL_SPEED, seeds=seeds, study=study), proxy)

        def count_classes(table: str) -> Counter[str | None]:
            rows = measure(topiccrawl("export", study, table, "--format", "jsonl")).stdout.splitlines()
            return Counter(classes.get(json.loads(row)["url"]) for row in rows)

        # No budget is reached, so the crawl stores every page that the seeds' own links reach.
        reached, found = count_classes("pages"), count_classes("scholars")
    persons = found["faculty"] + found["staff"] + found["student"]
    print(f"spider: {reached.total():,} pages in {run.cpu_seconds:.0f} CPU-seconds")
    print(
        f"faculty pages found: {found['faculty']} of {reached['faculty']}, {found['faculty'] / reached['faculty']:.1%}"
    )
    print(f"profiles that are people's pages: {persons} of {found.total()}, {persons / found.total():.1%}")


def interfaces(data: Path) -> None:
    """The CPU time of each way to get profiles from today's sites, start-up included."""
    with (data / "webs" / "labs.sources.tsv").open() as table:
        sites = [row["site"] for row in csv.DictReader(table, delimiter="\t")]
    with TemporaryDirectory() as folder, replay(data, "labs.warc.gz") as proxy:
        people, members, saved = (Path(folder, name) for name in ("people.sqlite", "members.sqlite", "saved"))
        saved.mkdir()
        for number, body in enumerate(recorded_pages(data, {f"http://{site}/" for site in sites}).values()):
            (saved / f"{number}.html").write_bytes(body)
        given = {"seeds": ",".join(sites), "render": "never"}
        moves = f"from topiccrawl.analysis import map_source; map_source({str(members)!r}, network='moves')"
        jobs = {
            "crawl forward": crawl_line("forward", *FULL_SPEED, **given, hops=0, study=members),
            "crawl scholar": crawl_line("scholar", *FULL_SPEED, **given, study=people),
            "extract, the study": topiccrawl("scholar", "extract", people),
            "extract, all front pages": topiccrawl("scholar", "extract", saved),
            "extract, one page": topiccrawl("scholar", "extract", saved / "0.html"),
            "export of the members' profiles": topiccrawl("export", members, "scholars"),
            "map_source of the members' moves": [sys.executable, "-c", moves],
        }
        for job, command in jobs.items():
            print(f"{job}: {measure(command, proxy).cpu_seconds:.1f} CPU-seconds", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--encoder", help="Also time the neural model on this encoder.")
    parser.add_argument(
        "--only", choices=["quality", "people", "publications", "speed", "spider", "interfaces", "fine-tuned"]
    )
    arguments = parser.parse_args()
    data = arguments.data
    pages = read_labelled([data / "text" / "scholars.jsonl"])
    parts = {
        "speed": lambda: speed(data, pages, arguments.encoder),
        "quality": lambda: quality(pages),
        "people": lambda: people(data),
        "publications": lambda: publications(data),
        "spider": lambda: spider(data),
        "interfaces": lambda: interfaces(data),
    }
    if arguments.only == "fine-tuned":  # It takes a quarter of an hour, so it runs only when asked for.
        fine_tuned(pages, arguments.encoder or SMALL_ENCODER)
    for name, part in parts.items():
        if arguments.only in (None, name):
            part()


if __name__ == "__main__":
    main()
