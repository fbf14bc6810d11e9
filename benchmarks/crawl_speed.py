"""Pages per CPU-second on the endless news web: the spiders against stock Scrapy and Crawlee, in one run.

Every crawler obeys robots.txt, parses each page for its text and links, and is timed as a whole process, start-up
included. Each gets pages enough to run for a similar time, so that start-up weighs alike.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, PEERS, measure, replay, stock_scrapy_rate, topiccrawl

from topiccrawl.study import open_study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--pages", type=int, default=10_000, help="for each spider; the peers get a fifth")
    options = parser.parse_args()
    seeds = options.data / "webs" / "news.seeds.txt"
    with replay(options.data, "news.warc.gz", "--endless") as proxy, TemporaryDirectory() as folder:
        scrapy = stock_scrapy_rate(proxy, seeds, options.pages // 5)
        run = measure([sys.executable, PEERS / "crawlee_parsel.py", seeds, options.pages // 5], proxy)
        crawlee = int(run.stdout) / run.cpu_seconds
        print(f"Pages per CPU-second: stock Scrapy {scrapy:.0f}, Crawlee {crawlee:.0f}")
        for spider in ("forward", "coverage"):
            for pages in (options.pages // 10, options.pages):
                study = Path(folder, f"{spider}-{pages}.sqlite")
                arguments = ["-a", f"seeds={seeds}", "-a", f"study={study}", "-a", f"max_pages={pages}"]
                run = measure(topiccrawl("crawl", spider, *arguments, *FULL_SPEED), proxy)
                with open_study(study) as opened:
                    stored = opened.count_visits("skip")[""]
                rate = stored / run.cpu_seconds
                print(
                    f"{spider}, {stored:,} pages: {rate:.0f}, {rate / scrapy:.1f} times stock Scrapy, "
                    f"{rate / crawlee:.1f} times Crawlee; {run.peak_megabytes:.0f} MB"
                )


if __name__ == "__main__":
    main()
