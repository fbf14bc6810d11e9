"""On the UK web of 1996: are link strengths exact, and does a polite crawl keep every free host busy?"""

import argparse
import csv
import gzip
import random
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, crawl_line, measure, replay

from topiccrawl.cluster.local_servers import redis_server
from topiccrawl.storage import open_stored
from topiccrawl.urls.addresses import host_of, web_url
from topiccrawl.urls.sites import site_of

MOST_PAGES = 60
LATENCY = 0.2


def crawl(study: Path, seeds: list[str], proxy: str, *options: str) -> None:
    listed = study.with_suffix(".txt")
    listed.write_text("\n".join(f"http://{host}/" for host in seeds))
    measure(crawl_line("forward", *options, seeds=listed, study=study, admit="strength"), proxy)


def compare_strengths(study: Path, table: list[tuple[str, str, int]]) -> None:
    """Page k of a host links to the hosts that it linked to at least k times."""
    with open_stored(study) as opened:
        index, fetched = opened.site_index(), {page.url for page in opened.pages()}
        complete = {site.site for site in opened.members() if site.crawl_state == "complete"}
        found = {(link.source, link.target): link.weight for link in opened.links()}

    @cache
    def member(host: str) -> str | None:
        url = web_url(f"http://{host}/")
        return url and (index.owner(url) or site_of(url))

    hosts: dict[str, set[str]] = defaultdict(set)
    linking: dict[tuple[str, str], set[str]] = defaultdict(set)
    for source, target, weight in table:
        if member(source) in complete:
            hosts[member(source)].add(source)
            if member(target) not in (None, member(source)):
                pages = {f"http://{source}/{k}.html" for k in range(1, min(weight, MOST_PAGES) + 1)}
                linking[member(source), member(target)] |= pages
    # The recording does not link a site's hosts or `www.` forms to each other, so a crawl reaches only some.
    plain = {name for name in hosts if hosts[name] in ({name}, {f"www.{name}"})}
    for label, sites, count in (
        ("of one host, against the table", plain, len),
        (
            "with rolled-up hosts or both www. forms, against the table for the pages reached",
            hosts.keys() - plain,
            lambda pages: len(pages & fetched),
        ),
    ):
        pairs = [pair for pair in found.keys() | linking.keys() if pair[0] in sites]
        wrong = sorted(pair for pair in pairs if found.get(pair, 0) != count(linking[pair]))
        print(f"Strengths from {len(sites):,} sites {label}: {len(pairs):,} links, {len(wrong):,} differ")
        for pair in wrong[:10]:
            print(f"  {pair}: found {found.get(pair)}, table {count(linking[pair])}")


def compare_time(name: str, log: Path, study: Path) -> None:
    """The least time: the busiest seed's host, and then the busiest admitted host, at a request a second."""
    with open_stored(study) as opened:
        index, seeds = opened.site_index(), {site.site for site in opened.sites(status="seed")}
        members = len(opened.members())
    times: dict[str, list[float]] = defaultdict(list)
    for line in log.read_text().splitlines():
        moment, _, _, url = line.split("\t")
        times[host_of(url)].append(float(moment))
    busiest = Counter()
    for host, moments in times.items():
        busiest |= {index.host_owner(host) in seeds: len(moments) - 1 + LATENCY}
    taken = max(map(max, times.values())) + LATENCY - min(map(min, times.values()))
    gap = min(later - earlier for moments in times.values() for earlier, later in pairwise(moments))
    print(
        f"Polite, {name}: {members:,} sites, {sum(map(len, times.values())):,} requests in {taken:.0f} s, "
        f"{taken / busiest.total():.2f} times the least ({busiest.total():.0f} s); smallest gap {gap:.3f} s"
    )


def polite(data: Path, study: Path, seeds: list[str], *options: str) -> tuple[Path, Path]:
    with replay(
        data, "uk1996.warc.gz", "--latency", LATENCY, "--log", log := study.with_suffix(".tsv")
    ) as proxy:
        crawl(study, seeds, proxy, *options)
    return log, study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--only", choices=["strengths", "time"])
    options = parser.parse_args()
    with gzip.open(options.data / "webs" / "uk1996.links.tsv.gz", "rt") as file:
        table = [
            (row["source"], row["target"], int(row["weight"])) for row in csv.DictReader(file, delimiter="\t")
        ]
    sources = Counter(source for source, _, weight in table if weight >= 3)
    drawn = random.Random(0).sample(sorted({source for source, _, _ in table}), 600)
    hubs = [host for host, _ in sources.most_common(10)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        if options.only != "time":
            with replay(options.data, "uk1996.warc.gz") as proxy:
                crawl(folder / "exact.sqlite", drawn[:300], proxy, *FULL_SPEED)
            compare_strengths(folder / "exact.sqlite", table)
        if options.only != "strengths":
            runs = (("600 seeds", drawn, 0), ("10 hubs and what they admit", hubs, 1))
            with redis_server(folder) as server:
                ways = {"alone": [], "with max_pages": ["-a", "max_pages=30000"]}
                ways["with Redis"] = ["-s", f"REDIS_URL={server.url}"]
                for (label, seeds, hops), (way, more) in product(runs, ways.items()):
                    study = folder / f"{hops}-{way}.sqlite"
                    compare_time(
                        f"{label}, {way}", *polite(options.data, study, seeds, "-a", f"hops={hops}", *more)
                    )


if __name__ == "__main__":
    main()
