"""Pages per CPU-second of the focused spider against stock Scrapy, and the cost of scoring as the frontier grows.

python benchmarks/focused_speed.py [--data ../shared] [--pages 3000]
"""

import argparse
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, measure, replay, stock_scrapy_rate, topiccrawl

from topiccrawl.focus.guide import Guide
from topiccrawl.focus.web import Document, OutLink
from topiccrawl.urls.addresses import page_key

NEW_LINKS = 100


def against_stock_scrapy(data: Path, pages: int) -> None:
    seeds = data / "webs/news.seeds.txt"
    with replay(data, "news.warc.gz", "--endless") as proxy, TemporaryDirectory() as folder:
        arguments = [
            f"seeds={seeds}",
            f"study={folder}/s.sqlite",
            "topic=election president",
            f"max_pages={pages}",
        ]
        run = measure(topiccrawl("crawl", "focused", *(f"-a{one}" for one in arguments), *FULL_SPEED), proxy)
        ours, stock = pages / run.cpu_seconds, stock_scrapy_rate(proxy, seeds)
    print(f"pages per CPU-second: focused {ours:.0f}, stock Scrapy {stock:.0f}: {ours / stock:.1f} times")
    print(f"peak memory of focused: {run.peak_megabytes:.0f} MB", flush=True)


def as_the_frontier_grows() -> None:
    """Synthetic pages, each with NEW_LINKS links never seen before. The times include all relearning."""
    dice, guide, costs = random.Random(0), Guide(["word1 word2"]), []
    words = [f"word{number}" for number in range(5000)]
    for first, last in ((0, 100), (100, 400), (400, 1000), (1000, 4000)):
        spent = 0.0
        for number in range(first, last):
            blocks = [" ".join(dice.choices(words, k=20)) for _ in range(20)]
            urls = [f"http://host{dice.randrange(2000)}.test/{number}/{link}" for link in range(NEW_LINKS)]
            links = [OutLink(page_key(url), url, dice.choice(words), dice.randrange(20)) for url in urls]
            started = time.process_time()
            url = guide.take() or "http://seed.test/"
            guide.add(Document(page_key(url), url, "", blocks, links=links))
            spent += time.process_time() - started
        if last == 4 * first:
            costs.append(spent / (last - first))
            print(
                f"frontier of {first * NEW_LINKS:,} to {last * NEW_LINKS:,}: {costs[-1] * 1000:.2f} ms a page"
            )
    print(f"with ten times the frontier, a page costs {costs[1] / costs[0]:.2f} times as much")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--pages", type=int, default=3000)
    options = parser.parse_args()
    against_stock_scrapy(options.data, options.pages)
    as_the_frontier_grows()
