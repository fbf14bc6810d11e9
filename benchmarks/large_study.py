"""What an idle rerun, `include`, `why` and `status` cost as a study grows.

    python benchmarks/large_study.py [--pages 10000 100000]

The studies are synthetic, and written straight into the store: sites of 200 pages, each page with 60 links within its
site, 10 in a footer and 5 of its own to other sites, of which the study has one for every five pages.
"""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, measure, topiccrawl

from topiccrawl.demo.server import QuietHandler, serving
from topiccrawl.storage import Link, Page, open_stored

SITE_PAGES = 200
SEEDS = 20


def host(number: int) -> str:
    return f"lab.site{number}.edu"


def seed_list() -> str:
    return ",".join(f"http://{host(number)}/" for number in range(SEEDS))


def write_study(path: Path, pages: int) -> None:
    """Every site is admitted, since a seed links to it from three pages."""
    dice, sites = random.Random(0), pages // SITE_PAGES

    def link(site: str, path: object = "") -> Link:
        return Link(f"http://{site}/{path}", site, "some words", "content")

    with open_stored(path, create=True) as study:
        for number in range(sites):
            name, made = host(number), []
            footer = [link(f"service{dice.randrange(100)}.com") for _ in range(10)]
            for page in range(SITE_PAGES):
                inner = range(1, SITE_PAGES) if page == 0 else dice.sample(range(1, SITE_PAGES), 60)
                links = [*(link(name, one) for one in inner), *footer]
                links += (
                    link(f"other{dice.randrange(pages // 5)}.com", dice.randrange(50)) for _ in range(4)
                )
                links.append(link(host(dice.randrange(sites)), dice.randrange(1, SITE_PAGES)))
                if number < SEEDS and page < 3:
                    links += (link(host(member)) for member in range(SEEDS + number, sites, SEEDS))
                url, key = f"http://{name}/{page or ''}", f"{name}/{page or ''}"
                made.append(Page(key, url, name, 200, title=name, crawl="sites", wave=1, text="words " * 300))
                made[-1].validators = {"If-None-Match": '"1"'}
                made[-1].links = list({one.url: one for one in links}.values())
            study.put_pages(made)
        study.documents("meta").put({"last-wave": 1})


def write_judged_study(path: Path, pages: int) -> None:
    """The same study after a crawl, which gives it members and links."""
    write_study(path, pages)
    with serving(NothingMore) as proxy:
        measure(topiccrawl("expand", seed_list(), "--study", path, *FULL_SPEED), proxy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--arguments", nargs=argparse.REMAINDER, default=[], help="for the first crawl")
    options = parser.parse_args()
    first: dict[str, float] = {}
    for pages in options.pages:
        with TemporaryDirectory() as folder, serving(NothingMore) as proxy:
            write_study(study := Path(folder, "study.sqlite"), pages)
            expand = ["expand", "--study", study, *FULL_SPEED]
            commands = {
                "counting every page once": [*expand, seed_list(), *options.arguments],
                "idle rerun": expand,
                "status": ["status", study],
                "why": ["why", study, host(30)],
                "why, for a URL not visited": ["why", study, "http://other7.com/3"],
                "include": ["include", study, "other7.com"],
                "exclude": ["exclude", study, host(31)],
                "rerun after the decisions": expand,
            }
            for name, line in commands.items():
                run = measure(topiccrawl(*line), proxy)
                ratio = run.cpu_seconds / first.setdefault(name, run.cpu_seconds)
                print(
                    f"{pages:>9,} pages  {name:<28}{run.cpu_seconds:6.2f} CPU-s ({ratio:4.1f} times) "
                    f"{run.peak_megabytes:5.0f} MB",
                    flush=True,
                )


class NothingMore(QuietHandler):
    """The study's pages have not changed, and there are no others."""

    def do_GET(self) -> None:
        self.reply(304 if "If-None-Match" in self.headers else 404)


if __name__ == "__main__":
    main()
