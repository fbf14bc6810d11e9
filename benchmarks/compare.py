"""What `topiccrawl compare` costs on two large synthetic studies, and what it finds in the recorded labs.

python benchmarks/compare.py speed [--pages 100000]
python benchmarks/compare.py labs [--data ../shared]
"""

import argparse
import csv
import gzip
import json
import random
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import measure, topiccrawl

from topiccrawl.sites.counting import AllVisits
from topiccrawl.sites.tally import site_links, store_tally
from topiccrawl.storage import Link, Page, Site, Skip, open_stored
from topiccrawl.storage.crawls import MEMBERS

PAGES_PER_SITE = 100
SITES_PER_COMMUNITY = 100
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprst" for vowel in "aeiou"]


def site_pages(number: int, sites: int, later: bool) -> list[Page]:
    """A site's pages, each with 300 words and 30 links. Later, a tenth differ, and every other site fails on one."""
    host, first = f"site{number}.org", number - number % SITES_PER_COMMUNITY
    words = [
        a + b + c
        for a in SYLLABLES[first // SITES_PER_COMMUNITY % 50 :][:5]
        for b in SYLLABLES
        for c in SYLLABLES[:9]
    ]
    pages = []
    for place in range(PAGES_PER_SITE):
        dice = random.Random(f"{number} {place} {later and place % 10 == 0}")
        page = Page(f"{host}/{place or ''}", f"http://{host}/{place or ''}", host, 200, crawl=MEMBERS)
        page.fetched_at = f"{2026 + later}-01-01T00:00:00+00:00"
        if later and number % 2 and place == PAGES_PER_SITE - 1:
            page.skip = Skip.TIMEOUT
        else:
            page.title, page.text = host, " ".join(dice.choices(words, k=300))
            near = [min(sites - 1, first + dice.randrange(SITES_PER_COMMUNITY))] * (place % 2 == 0)
            others = [f"site{other}.org" for other in near + [dice.randrange(sites)] * (place % 20 == 0)]
            page.links = [
                Link(f"http://{host}/{n or ''}", host, "more") for n in dice.sample(range(PAGES_PER_SITE), 29)
            ]
            page.links += (Link(f"http://{other}/", other, other) for other in others)
        pages.append(page)
    return pages


def make_study(path: Path, sites: int, later: bool) -> None:
    with open_stored(path, create=True) as whole:
        study = whole.of(MEMBERS)
        whole.documents("crawls").put({MEMBERS: {"spider": "forward", "finished": True}})
        members = [
            Site(f"site{n}.org", "included" if n else "seed", url=f"http://site{n}.org/")
            for n in range(sites)
        ]
        for number in range(sites):
            study.put_pages(site_pages(number, sites, later))
        study.replace_web(members, [])
        visits, tallies = AllVisits(study, study.site_index()), []
        for member in members:
            store_tally(study, tally := visits.tally(member))
            tally.describe(member)
            tallies.append(tally)
        study.replace_web(members, site_links(tallies, members))


def speed(work: Path, pages: int) -> None:
    for size in (pages // 10, pages):
        paths = [work / f"{name}-{size}.sqlite" for name in ("old", "new")]
        for later, path in enumerate(paths):
            if not path.exists():
                make_study(path, size // PAGES_PER_SITE, bool(later))
        for name, arguments in (
            ("compare", [*paths, "--out", work / f"compare-{size}"]),
            ("map", [paths[0], "--out", work / "map"]),
        ):
            run = measure(topiccrawl(name, *arguments))
            print(f"{name}, {size:,} pages: {run.cpu_seconds:.1f} CPU-seconds, {run.peak_megabytes:.0f} MB")


def labs(work: Path, data: Path) -> None:
    archives = [data / "webs" / f"{name}.warc.gz" for name in ("labs-2022", "labs")]
    old, new = (
        {
            host.decode()
            for host in re.findall(rb"WARC-Target-URI: http://([^/\s]+)", gzip.decompress(path.read_bytes()))
        }
        for path in archives
    )
    for field, seeds in json.loads((data / "webs/labs.key.json").read_text())["seeds"].items():
        studies = [work / f"{field}-{year}.sqlite" for year in (2022, 2026)]
        for study, archive in zip(studies, archives, strict=True):
            given = ",".join(seed for seed in seeds if seed in old)
            measure(topiccrawl("expand", given, "--study", study, "-s", f"WARC_REPLAY={archive}"))
        print(
            f"{field}, from {given}:\n{measure(topiccrawl('compare', *studies, '--out', work / field)).stdout}"
        )
        with (work / field / "sites.csv").open(encoding="utf-8") as table:
            only_later = Counter(row["change"] for row in csv.DictReader(table) if row["site"] in new - old)
        print(f"Of the {len(new - old)} hosts that only the later archive holds: {dict(only_later)}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["speed", "labs"])
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--keep", type=Path, help="a folder in which the studies are kept for the next run")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        speed(folder, options.pages) if options.part == "speed" else labs(folder, options.data)
