"""What each command costs before it does any work: the best of several runs on a study of one page.

An empty Python process, and an empty stock Scrapy crawl, stand beside them.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, crawl_line, measure, topiccrawl

from topiccrawl.demo.server import QuietHandler, serving

EMPTY_SCRAPY = """
import scrapy, scrapy.crawler
process = scrapy.crawler.AsyncCrawlerProcess()
process.crawl(type("Empty", (scrapy.Spider,), {"name": "empty"}))
process.start()
"""


class OnePage(QuietHandler):
    def do_GET(self) -> None:
        self.reply(200, b'<title>A lab</title><p>We work with <a href="http://other.test/">others</a>.')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    with TemporaryDirectory() as folder, serving(OnePage) as proxy:
        studies = [Path(folder, f"{number}.sqlite") for number in range(runs)]
        commands = {
            "python": lambda _: [sys.executable, "-c", ""],
            "stock Scrapy": lambda _: [sys.executable, "-c", EMPTY_SCRAPY],
            "crawl": lambda study: crawl_line("forward", *FULL_SPEED, seeds="http://lab.test/", study=study),
            "--help": lambda _: topiccrawl("--help"),
            "status": lambda study: topiccrawl("status", study),
            "why SITE": lambda study: topiccrawl("why", study, "other.test"),
            "why URL": lambda study: topiccrawl("why", study, "http://lab.test/unseen"),
            "include": lambda study: topiccrawl("include", study, "other.test"),
            "export sites": lambda study: topiccrawl("export", study, "sites"),
            "export pages": lambda study: topiccrawl("export", study, "pages", "--text"),
        }
        for name, line in commands.items():
            measured = [measure(line(study), proxy) for study in studies]
            wall, cpu = min(run.wall_seconds for run in measured), min(run.cpu_seconds for run in measured)
            print(
                f"{name:<14}{wall:5.2f} s {cpu:5.2f} CPU-s {measured[0].peak_megabytes:4.0f} MB", flush=True
            )


if __name__ == "__main__":
    main()
