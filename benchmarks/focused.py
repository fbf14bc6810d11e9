"""Recall, F1 and requests of the focused spider on recorded webs, judged by labels that it never sees.

python benchmarks/focused.py wiki|keywords|webkb|chinese|whole [--data ../shared] [--draws 3] [--seeds 10] [RUN ...]

A RUN is a strategy with any further arguments, such as `auto` or `tgraph,vectors=crawl`.
"""

import argparse
import csv
import random
import sys
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness import FULL_SPEED, crawl_line, measure, replay

from topiccrawl.storage import Page, open_stored
from topiccrawl.urls.addresses import page_key

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.topical_web import labelled_texts, news_web
from support.web import serve

STRATEGIES = ["bfs", "bestfirst", "tgraph", "auto"]
WIKI_KEYWORDS = {
    "chemistry": "chemistry chemical element compound",
    "railways": "railway railroad train locomotive",
    "africa": "Africa African",
    "sport": "sport football tennis",
}
BBC_KEYWORDS = {
    "business": "business company market economy",
    "entertainment": "film music television",
    "politics": "politics election government",
    "sport": "sport football rugby tennis",
    "tech": "technology computer internet",
}
SOGOU_KEYWORDS = {
    "sports": "体育 比赛 球队",
    "military": "军事 军队 武器",
    "health": "健康 疾病 治疗",
    "travel": "旅游 游客 景点",
}


def crawl(proxy: str, run: str, **arguments: object) -> list[Page]:
    """The visits of one real crawl, in the order in which they were made."""
    strategy, *more = run.split(",")
    with TemporaryDirectory() as folder:
        study = Path(folder) / "study.sqlite"
        arguments |= dict(argument.split("=") for argument in more)
        line = crawl_line("focused", *FULL_SPEED, study=study, strategy=strategy, render="never", **arguments)
        measure(line, proxy)
        with open_stored(study) as opened:
            return sorted(opened.visits(), key=lambda visit: visit.turn)


class Result(NamedTuple):
    #: Of the topic's pages that were not given as seeds.
    recall: float
    #: Of the verdicts on all fetched pages.
    f1: float
    #: Each page's relevance, and whether it is on the topic. The seeds are left out.
    judged: list[tuple[float, bool]]


def score(visits: Iterable[Page], urls: Iterable[str], seeds: Iterable[str]) -> Result:
    topic, given = set(map(page_key, urls)), set(map(page_key, seeds))
    pages = [visit for visit in visits if not visit.skip]
    found, relevant = {page.key for page in pages} & topic, {page.key for page in pages if page.relevant}
    return Result(
        len(found - given) / len(topic - given),
        2 * len(found & relevant) / (len(found) + len(relevant) or 1),
        [(page.relevance, page.key in topic) for page in pages if page.key not in given],
    )


def print_results(run: str, results: dict[str, list[Result]]) -> None:
    print(run)
    draws = zip(*results.values(), strict=True)
    means = [Result(mean(one.recall for one in draw), mean(one.f1 for one in draw), []) for draw in draws]
    for topic, some in (results | {"MEAN": means}).items():
        recall, f1s = mean(one.recall for one in some), [one.f1 for one in some]
        print(f"  {topic:10} recall {recall:.3f}, F1 {mean(f1s):.3f}, F1 in the worst draw {min(f1s):.3f}")
    bands = defaultdict(list)
    for relevance, is_on_topic in (pair for some in results.values() for one in some for pair in one.judged):
        bands[bisect([0.1, 0.3, 0.5, 0.7, 0.9], relevance)].append((relevance, is_on_topic))
    rows = (
        f"{mean(one for one, _ in band):.2f}: {mean(one for _, one in band):.2f} of {len(band)}"
        for _, band in sorted(bands.items())
    )
    print("  mean relevance, and share on the topic:", "; ".join(rows), flush=True)


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def wiki(options: argparse.Namespace) -> None:
    """Some of a topic's pages are the seeds; with `keywords`, they are not examples."""
    topics = defaultdict(list)
    for row in table(options.topics or options.data / "webs/wiki.topics.tsv"):
        topics[row["topic"]].append(row["url"])
    print("The budget is twice the topic's size.")
    with replay(options.data, "wiki.warc.gz") as proxy:
        for run in options.runs:
            results = defaultdict(list)
            for topic, urls in topics.items():
                words = {"topic": WIKI_KEYWORDS.get(topic, topic)} if options.web == "keywords" else {}
                for draw in options.draws:
                    seeds = random.Random(draw).sample(urls, options.seeds)
                    visits = crawl(proxy, run, seeds="\n".join(seeds), max_pages=2 * len(urls), **words)
                    results[topic].append(score(visits, urls, seeds))
            print_results(run, results)


def chinese(options: argparse.Namespace) -> None:
    """Real articles with synthetic links, from the front pages, with keywords alone."""
    print("The budget is twice the topic's size.")
    texts = labelled_texts(options.data / "text/sogou.test.csv.gz")
    for run in options.runs:
        results = defaultdict(list)
        for draw in options.draws:
            web = news_web(texts, seed=draw)
            with serve(web.pages) as server:
                for topic, words in SOGOU_KEYWORDS.items():
                    urls = web.topics[topic]
                    visits = crawl(
                        server.url, run, seeds=",".join(web.seeds), topic=words, max_pages=2 * len(urls)
                    )
                    results[topic].append(score(visits, urls, []))
        print_results(run, results)


def whole(options: argparse.Namespace) -> None:
    """Webs that are all on the topic: one section of the BBC's articles each, with synthetic links."""
    print("The share of a web's articles that is judged relevant, for each section.")
    texts = labelled_texts(options.data / "text/bbc.test.csv.gz")
    shares = defaultdict(list)
    for section, words in BBC_KEYWORDS.items():
        web = news_web([pair for pair in texts if pair[0] == section])
        urls = web.topics[section]
        ways = {"keywords": {"seeds": ",".join(web.seeds), "topic": words}}
        ways |= {f"{count} examples": {"seeds": ",".join(urls[:count])} for count in (5, 10)}
        with serve(web.pages) as server:
            for way, arguments in ways.items():
                visits = crawl(server.url, "auto", **arguments)
                shares[way].append(mean(visit.relevant for visit in visits if visit.url in urls))
    for way, some in shares.items():
        print(f"  {way:12}", *(f"{share:.2f}" for share in some), f"mean {mean(some):.2f}")


def webkb(options: argparse.Namespace) -> None:
    """Counts every request in the proxy's log, also those for dead links, redirects and the examples."""
    labels = table(options.data / "webs/webkb.labels.tsv")
    seeds = options.data / "webs/webkb.seeds.txt"
    with TemporaryDirectory() as folder:
        log = Path(folder) / "requests.tsv"
        with replay(options.data, "webkb.warc.gz", "--log", log) as proxy:

            def answers(run: str, **arguments: object) -> list[str | None]:
                """For each request of a crawl, the key of the page that it gave."""
                start = log.stat().st_size
                crawl(proxy, run, seeds=seeds, **{"scope": "seeds"} | arguments)
                lines = [line.split("\t") for line in log.read_bytes()[start:].decode().splitlines()]
                return [page_key(url) if status == "200" else None for _, status, _, url in lines]

            whole = answers("bfs", topic="university")
            for kind in ("faculty", "course"):
                pages = [row for row in labels if row["class"] == kind]
                targets = {page_key(row["url"]) for row in pages if row["university"] != "misc"} & set(whole)
                others = [row["url"] for row in pages if row["university"] == "misc"]
                print(f"{kind}: requests to find 80% of {len(targets)} reachable targets, for each draw")
                baseline = requests_needed(whole, targets)
                print(f"  {'bfs':22} {baseline}")
                for run in (run for run in options.runs if run != "bfs"):
                    draws = ["\n".join(random.Random(draw).sample(others, 10)) for draw in options.draws]
                    needed = [
                        requests_needed(answers(run, examples=urls, max_pages=options.max_pages), targets)
                        for urls in draws
                    ]
                    print(f"  {run:22} {needed}: {mean(needed) / baseline:.2f} of bfs", flush=True)


def requests_needed(answers: list[str | None], targets: set[str]) -> float:
    missing = set(targets)
    for number, key in enumerate(answers, 1):
        missing.discard(key)
        if len(missing) <= 0.2 * len(targets):
            return number
    return float("inf")


def main() -> None:
    webs = {"wiki": wiki, "keywords": wiki, "webkb": webkb, "chinese": chinese, "whole": whole}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("web", choices=webs)
    parser.add_argument("runs", nargs="*", default=STRATEGIES)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--topics", type=Path, help="another table of topic and url for the wiki")
    parser.add_argument("--seeds", type=int, default=10, help="how many of a topic's pages start the wiki")
    parser.add_argument("--draws", type=int, default=3, help="how many random draws of seeds or examples")
    parser.add_argument(
        "--max-pages", type=int, help="ends the WebKB crawls early, to save time", default=10_000
    )
    options = parser.parse_intermixed_args()
    options.draws = range(100, 100 + options.draws)
    webs[options.web](options)


if __name__ == "__main__":
    main()
