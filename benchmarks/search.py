"""Whether `search` finds what a plain scan finds, and what it and a click on a link cost in a large study.

    python benchmarks/search.py agreement ../shared [--mongodb mongodb://HOST]
    python benchmarks/search.py speed ../shared [--pages 100000] [--keep STUDY]

`agreement` crawls labs, blogs and groups as closed lists, and tries 200 seeded random queries on each.
`speed` writes a synthetic study of sites with 200 pages. Each page has as many lines as one of the recorded news
pages, drawn from all their main texts, and links to 20 other sites. Times are in CPU seconds.
"""

import argparse
import csv
import gzip
import io
import random
import re
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import FULL_SPEED, measure, replay, topiccrawl
from warcio import ArchiveIterator

from topiccrawl.files.csv_output import unguard
from topiccrawl.pages.parse import parse_page
from topiccrawl.reports.links_between import links_between, links_to
from topiccrawl.search import search
from topiccrawl.sites.counting import TallyCounter
from topiccrawl.sites.tally import site_links, store_tally
from topiccrawl.storage import Link, Page, Site, open_stored
from topiccrawl.storage.crawls import MEMBERS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.plain_scan import PlainScan

QUERIES = 200
SITE_PAGES = 200
#: Each query, and the pandas scan that gives its hits: patterns that must all be found.
TIMED = {
    "senate": [r"\bsenate\b"],
    '"white house"': [r"\bwhite\W+house\b"],
    "elect*": [r"\belect"],
    "police AND (court OR judge)": [r"\bpolice\b", r"\b(?:court|judge)\b"],
    "the": [r"\bthe\b"],
}


def agreement(data: Path, folder: Path, mongodb: str | None) -> None:
    csv.field_size_limit(2**30)
    for web in ("labs", "blogs", "groups"):
        listing = gzip.decompress((data / "webs" / f"{web}-list.warc.gz").read_bytes()).decode()
        (seeds := folder / "seeds.txt").write_text("\n".join(re.findall(r'href="([^"]+)"', listing)))
        studies = [str(folder / f"{web}.sqlite")]
        with replay(data, f"{web}.warc.gz") as proxy:
            measure(topiccrawl("expand", seeds, "--study", studies[0], "-a", "hops=0", *FULL_SPEED), proxy)
        if mongodb:
            studies.append(f"{mongodb}/search_{web}_{time.time_ns()}")
            measure(topiccrawl("copy", *studies))
        for location in studies:
            exported = measure(topiccrawl("export", location, "pages", "--text")).stdout
            scan = PlainScan(
                {row["url"]: unguard(row["text"]) for row in csv.DictReader(io.StringIO(exported))}
            )
            equal = hits = 0
            with open_stored(location) as study:
                for query, expected in (scan.query() for _ in range(QUERIES)):
                    found = {hit.url for hit in search(study, query)}
                    equal, hits = equal + (found == expected), hits + len(expected)
                    if found != expected:
                        print(f"  {query!r} differs on {sorted(found ^ expected)[:3]}")
            print(
                f"{web:<7}{type(study.store).__name__:<12} {equal} of {QUERIES} equal, {hits:,} hits",
                flush=True,
            )


def write_study(path: Path, data: Path, pages: int) -> None:
    with (data / "webs" / "news.warc.gz").open("rb") as file:
        answers = (one for one in ArchiveIterator(file) if one.rec_type == "response")
        texts = [
            parse_page("http://news.test/a/b", one.content_stream().read()).text.split("\n")
            for one in answers
        ]
    dice, lines = random.Random(0), [line for text in texts for line in text if line]
    sites = [Site(f"news{n}.org", "seed", "seed", 0, pages=SITE_PAGES) for n in range(pages // SITE_PAGES)]
    with open_stored(path, create=True) as study:
        study.documents("crawls").put({MEMBERS: {"finished": True}})
        tallies = []
        for site in sites:
            counter, made = TallyCounter(site, "content"), []
            for number in range(SITE_PAGES):
                text = dice.sample(lines, len(dice.choice(texts)))
                blocks = sorted(dice.choices(range(len(text)), k=20))
                links = [
                    Link(
                        f"http://{other.site}/{dice.randrange(50)}", other.site, text[block][20:40], "content"
                    )
                    for other, block in zip(dice.sample(sites, 20), blocks, strict=True)
                ]
                key = f"{site.site}/{number}"
                page = Page(
                    key,
                    f"http://{key}",
                    site.site,
                    200,
                    text="\n".join(text),
                    links=links,
                    link_blocks=blocks,
                )
                counter.add(page, links)
                made.append(page)
            study.put_pages(made)
            tallies.append(counter.total({}, lambda *_: False))
            store_tally(study, tallies[-1])
        study.replace_web(sites, site_links(tallies, sites))


def seconds(work: Callable[[], object], times: int = 1) -> float:
    def once() -> float:
        started = time.process_time()
        work()
        return time.process_time() - started

    return statistics.median(once() for _ in range(times))


def scan_by_site(table: pd.DataFrame, patterns: list[str]) -> pd.DataFrame:
    hits = pd.concat([table.text.str.contains(pattern, case=False) for pattern in patterns], axis=1).all(
        axis=1
    )
    return hits.groupby(table.site).agg(["sum", "size"])


def speed(data: Path, path: Path, pages: int) -> None:
    if not path.exists():
        write_study(path, data, pages)
    (index := path.with_name(f"{path.name}.search-index")).unlink(missing_ok=True)
    first = measure(topiccrawl("search", path, "senate"))
    print(
        f"First search: {pages / first.cpu_seconds:,.0f} pages a second, {first.peak_megabytes:.0f} MB of memory"
    )
    print(f"Index: {index.stat().st_size / 1e6:,.0f} MB; study: {path.stat().st_size / 1e6:,.0f} MB")
    print(f"The whole command, later: {measure(topiccrawl('search', path, 'senate')).cpu_seconds:.2f} s")
    exported = measure(topiccrawl("export", path, "pages", "--text")).stdout
    table = pd.read_csv(io.StringIO(exported), usecols=["site", "text"], keep_default_na=False)
    print(f"Text: {table.text.str.len().mean():,.0f} characters a page", flush=True)
    with open_stored(path) as study:
        for query, patterns in TIMED.items():
            ours, theirs = (
                seconds(partial(search, study, query), 5),
                seconds(partial(scan_by_site, table, patterns)),
            )
            result = search(study, query)
            shown = seconds(lambda result=result: list(islice(result, 20)))
            print(
                f"{query:<28}{result.total.hits:>8,} hits {ours:6.3f} s, 20 in context {shown:.3f} s; "
                f"pandas {theirs:6.2f} s, {theirs / ours:.0f} times as long",
                flush=True,
            )
        links = random.Random(0).sample(list(study.links()), 50)
        clicks = {
            "links_between": [seconds(partial(links_between, study, *link[:2])) for link in links],
            "links_to": [seconds(partial(links_to, study, link.target)) for link in links],
        }
        for name, times in clicks.items():
            print(
                f"{name}: median {1000 * statistics.median(times):.0f} ms, longest {1000 * max(times):.0f} ms"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["agreement", "speed"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--mongodb", help="a server to try too, on which three databases are left")
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="where to keep the synthetic study for later runs")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        if options.what == "agreement":
            agreement(options.data, Path(folder), options.mongodb)
        else:
            speed(options.data, options.keep or Path(folder, "study.sqlite"), options.pages)


if __name__ == "__main__":
    main()
