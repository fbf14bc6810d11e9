"""Coverage samples and archives: accuracy, exact replay, memory and speed.

python benchmarks/coverage_sampling.py estimates|replay|scale|collection [DATA_FOLDER]
"""

import gzip
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from harness import FULL_SPEED, crawl_line, measure, replay, topiccrawl

from topiccrawl.analysis.coverage.estimates import estimate
from topiccrawl.sampling.stored import sampled_pages
from topiccrawl.storage import open_stored

SEARCH = ["--provider", "searxng", "-s", "SEARXNG_URL=http://search.test"]
SCALE_PAGES = 100_000
COLLECTION_URLS = 10_000_000
# What a user would write: the usual canonical form of each URL, looked up in the sample's.
PLAIN_LOOKUP = """
import sys
from w3lib.url import canonicalize_url
sample = {canonicalize_url(url.strip()) for url in open(sys.argv[1])}
print(len(sample.intersection(canonicalize_url(url.strip()) for url in open(sys.argv[2]))))
"""


def sample_wiki(data: Path, study: Path, starts: list[str], *options: object) -> list:
    with replay(data, "wiki.warc.gz", *options) as proxy:
        settings = [*FULL_SPEED, "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=16"]
        measure(
            crawl_line("coverage", *settings, seeds=",".join(starts), pages_per_sample=1000, study=study),
            proxy,
        )
    with open_stored(study) as opened:
        return list(sampled_pages(opened))


def read_wiki(data: Path) -> tuple[list[str], Counter]:
    """The encyclopedia's URLs, and how many links lead to each."""
    archive = gzip.decompress((data / "webs/wiki.warc.gz").read_bytes()).decode()
    in_links = Counter(f"http://schools.test{path}" for path in re.findall(r'href="(/wiki/[^"]+)"', archive))
    return re.findall(r"WARC-Target-URI: (\S+)", archive), in_links


def estimates(data: Path, work: Path) -> None:
    """Five samples of 1,000 pages from random start pages, against collections whose coverage is known."""
    urls, in_links = read_wiki(data)
    study, log, listed = work / "wiki.sqlite", work / "requests.tsv", work / "held.txt"
    members = sample_wiki(data, study, random.Random(0).sample(urls, 5), "--log", log)
    level = {member.url: member.level for member in sorted(members, key=lambda member: -member.level)}
    asked = [level[url] for line in log.read_text().splitlines() if (url := line.split("\t")[3]) in level]
    early = sum(np.array(asked) < np.maximum.accumulate(asked))
    print(f"{len(members):,} sampled, {len(level):,} distinct; asked after a page of a deeper level: {early}")
    collections = {
        "a random 60%": random.Random(1).sample(urls, round(0.6 * len(urls))),
        "the best-linked 30%": [url for url, _ in in_links.most_common(round(0.3 * len(urls)))],
    }
    for name, held in collections.items():
        listed.write_text("\n".join(held))
        found = json.loads(measure(topiccrawl("coverage", study, "--collection", listed, "--json")).stdout)
        print(f"{name}: quantity {found['quantity']:.1%}, quality {found['quality']:.1%}")
    sampled, dice = np.isin(urls, list(level)), np.random.default_rng(0)
    draws = [estimate((dice.permutation(len(urls)) < 0.6 * len(urls))[sampled]) for _ in range(2000)]
    near = np.mean([abs(found.share - 0.6) <= 0.03 for found in draws])
    holds = np.mean([found.low <= 0.6 <= found.high for found in draws])
    print(f"{len(draws):,} random collections: within 3 points {near:.1%}, inside the interval {holds:.1%}")


def exact_replay(data: Path, work: Path) -> None:
    """All four expansions of WebKB, recorded, and then replayed with the proxy off."""
    line = ["expand", data / "webs/webkb.seeds.txt", *SEARCH]
    with replay(data, "webkb.warc.gz") as proxy:
        recording = [*FULL_SPEED, "-s", f"WARC_RECORD={work / 'warc'}"]
        live = measure(topiccrawl(*line, "--study", work / "live.sqlite", *recording), proxy)
    again = measure(topiccrawl(*line, "--study", work / "again.sqlite", "-s", f"WARC_REPLAY={work / 'warc'}"))
    print(f"recorded in {live.cpu_seconds:.0f} CPU-s, replayed in {again.cpu_seconds:.0f}")
    outputs = []
    for name in ("live", "again"):
        study = (work / f"{name}.sqlite").rename(work / "study.sqlite")  # A map bears its study's name.
        tables = {table: measure(topiccrawl("export", study, table)).stdout for table in ("sites", "links")}
        measure(topiccrawl("map", study, "--out", work / name))
        outputs.append(tables | {file.name: file.read_text() for file in (work / name).iterdir()})
        study.rename(work / f"{name}.sqlite")
    for name, text in outputs[0].items():
        print(
            f"{name}: {len(text.splitlines()):,} lines, {'identical' if text == outputs[1][name] else 'DIFFERENT'}"
        )
    files = list((work / "warc").iterdir())
    check = subprocess.run([sys.executable, "-m", "warcio.cli", "check", *files])
    print(f"{sum(file.stat().st_size for file in files) / 1e6:.0f} MB; warcio check exits {check.returncode}")


def scale(data: Path, work: Path) -> None:
    """CPU for a page of a large sample of the endless news web, against that of small samples before and after it."""
    seeds, costs = data / "webs/news.seeds.txt", []
    with replay(data, "news.warc.gz", "--endless") as proxy:
        for number, pages in enumerate((SCALE_PAGES // 10, SCALE_PAGES, SCALE_PAGES // 10)):
            arguments = {"seeds": seeds, "max_pages": pages, "study": work / f"{number}.sqlite"}
            run = measure(crawl_line("coverage", *FULL_SPEED, render="never", **arguments), proxy)
            costs.append(run.cpu_seconds / pages)
            print(
                f"{pages:,} pages: {run.cpu_seconds:.1f} CPU-s, peak {run.peak_megabytes:.0f} MB", flush=True
            )
    before, large, after = costs
    print(
        f"A page of the large sample takes {2 * large / (before + after):.2f} times the CPU of a small one's"
    )


def collection(_: Path, work: Path) -> None:
    """Ten million synthetic URLs: a tenth on the sampled host, and a fifth with a query."""
    urls = [f"http://schools.test/wiki/Page_{number}" for number in range(5000)]
    (work / "sample.txt").write_text("\n".join(urls))
    for name, size in (("small.txt", COLLECTION_URLS // 100), ("large.txt", COLLECTION_URLS)):
        with (work / name).open("w") as listing:
            listing.writelines(f"{url}\n" for url in urls[::2])
            for number in range(size):
                host = f"www.site{number % 99_991}.test" if number % 10 else "schools.test"
                listing.write(f"https://{host}/news/{number}.html{'' if number % 25 > 4 else '?p=1&id=2'}\n")
    plain = measure([sys.executable, "-c", PLAIN_LOOKUP, work / "sample.txt", work / "small.txt"])
    ours = measure(topiccrawl("coverage", work / "sample.txt", "--collection", work / "large.txt", "--json"))
    assert json.loads(ours.stdout)["covered"] == int(plain.stdout)
    print(f"{COLLECTION_URLS:,} URLs: {ours.cpu_seconds:.1f} CPU-s, peak {ours.peak_megabytes:.0f} MB")
    print(
        f"{plain.cpu_seconds * 100 / ours.cpu_seconds:.0f} times a loop over w3lib's canonicalize_url, on a hundredth"
    )


if __name__ == "__main__":
    parts = {"estimates": estimates, "replay": exact_replay, "scale": scale, "collection": collection}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        parts[sys.argv[1]](Path(sys.argv[2] if sys.argv[2:] else "../shared").resolve(), Path(folder))
