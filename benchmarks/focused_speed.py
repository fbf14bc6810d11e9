"""Time and memory of a large focused crawl on the endless news web, and of resuming it and asking why.

python benchmarks/focused_speed.py [--data ../shared] [--pages 10000]

The peer is Scrapy with trafilatura, so the crawl is timed together with an export of main text and metadata.
"""

import argparse
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, PEERS, Measured, crawl_line, measure, replay, topiccrawl

from topiccrawl.storage import open_stored
from topiccrawl.urls.addresses import page_key

PEER_PAGES = 400


def unfetched_urls(study: Path) -> list[str]:
    """Links that the crawl left, from a relevant page and from another, whose links it may have shelved."""
    with open_stored(study) as opened:
        urls = []
        for relevant in (True, False):
            pages = (page for page in opened.pages(links=True) if page.relevant is relevant)
            links = (link.url for page in islice(pages, 50, None) for link in page.links[40:])
            urls.append(next(url for url in links if not opened.get_pages([page_key(url)])))
        return urls


def report(job: str, run: Measured) -> None:
    print(f"{job}: {run.cpu_seconds:.1f} CPU-seconds, {run.peak_megabytes:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--pages", type=int, default=10_000)
    options = parser.parse_args()
    seeds, pages = options.data / "webs/news.seeds.txt", options.pages
    with replay(options.data, "news.warc.gz", "--endless") as proxy, TemporaryDirectory() as folder:
        study = Path(folder, "s.sqlite")

        def crawl(**arguments: object) -> Measured:
            return measure(
                crawl_line("focused", *FULL_SPEED, study=study, render="never", **arguments), proxy
            )

        first = crawl(seeds=seeds, topic="election government president", max_pages=pages)
        report(f"a crawl of {pages:,} pages", first)
        report("the same command again", crawl())
        report("resuming for ten more pages", crawl(max_pages=pages + 10))
        for url in unfetched_urls(study):
            report(f"why {url[:60]}", measure(topiccrawl("why", study, url)))
        export = measure(topiccrawl("export", study, "pages", "--text", "--format", "jsonl"))
        report("the export", export)
        peer = measure([sys.executable, PEERS / "scrapy_trafilatura.py", seeds, PEER_PAGES], proxy)
    ours, theirs = (
        pages / (first.cpu_seconds + export.cpu_seconds),
        peer.stdout.count("\n") / peer.cpu_seconds,
    )
    print(
        f"pages per CPU-second: {ours:.0f}, Scrapy with trafilatura {theirs:.1f}: {ours / theirs:.1f} times"
    )


if __name__ == "__main__":
    main()
