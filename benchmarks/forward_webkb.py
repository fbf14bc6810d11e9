"""The main job on the WebKB pages: clean, killed and resumed, with another threshold, and on MongoDB."""

import argparse
import subprocess
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, crawl_line, environment, measure, replay, topiccrawl

from topiccrawl.storage import open_stored

KILL_AT_REQUESTS = (5_000, 19_000)


def tables(study: object, *names: str) -> list[str]:
    return [measure(topiccrawl("export", study, name)).stdout for name in names]


def pages_served(log: Path) -> Counter[str]:
    rows = (line.split("\t") for line in log.read_text().splitlines())
    return Counter(url for _, status, _, url in rows if status == "200" and not url.endswith("/robots.txt"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--mongodb", help="the URI of an empty database, to compare the stores")
    options = parser.parse_args()

    def crawl(study: object, *more: str) -> list[str]:
        seeds = options.data / "webs" / "webkb.seeds.txt"
        return crawl_line("forward", *FULL_SPEED, *more, seeds=seeds, study=study, admit="strength")

    with TemporaryDirectory() as name:
        clean, killed, log = (Path(name, file) for file in ("clean.sqlite", "killed.sqlite", "log.tsv"))
        with replay(options.data, "webkb.warc.gz") as proxy:
            run = measure(crawl(clean), proxy)
        with open_stored(clean) as study:
            print(f"Pages from the seeds: {sum(site.pages for site in study.sites(status='seed')):,}")
            print(
                f"Admitted, in {run.cpu_seconds:.0f} CPU-seconds:",
                *(s.site for s in study.sites(status="included")),
            )
        for site in ("cs.cmu.edu", "yahoo.com", "cornell.edu", "utexas.edu"):
            print(*measure(topiccrawl("why", clean, site)).stdout.splitlines()[:2])

        with replay(options.data, "webkb.warc.gz", "--log", log) as proxy:
            for requests in KILL_AT_REQUESTS:
                with subprocess.Popen(
                    crawl(killed), env=environment(proxy), stderr=subprocess.DEVNULL
                ) as process:
                    while log.read_text().count("\n") < requests:
                        assert process.poll() is None, "the crawl ended before it could be killed"
                        time.sleep(0.5)
                    process.kill()
            measure(crawl(killed), proxy)
            same, served = (
                tables(killed, "sites", "links") == tables(clean, "sites", "links"),
                pages_served(log),
            )
            print(
                f"Killed twice: same sites and links: {same}; {served.total() - len(served)} pages fetched twice"
            )
            measure(crawl(killed, "-a", "min_links=2"), proxy)
            more = pages_served(log) - served
            print(
                f"min_links=2: {len(more)} pages downloaded, {len(more.keys() & served.keys())} of them again"
            )
            if options.mongodb:
                measure(crawl(options.mongodb), proxy)
                names = ("sites", "links", "page-links")
                print(
                    f"MongoDB: same {', '.join(names)}: {tables(options.mongodb, *names) == tables(clean, *names)}"
                )


if __name__ == "__main__":
    main()
