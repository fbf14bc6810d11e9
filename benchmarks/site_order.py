"""What a site's budget buys: linked hosts on WebKB, and stories beside a faceted library.

With `--old`, the links under `admit=strength` are also compared with those of another checkout.
"""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, crawl_line, measure, proxy_of, replay

from topiccrawl.storage import open_stored
from topiccrawl.urls.sites import site_host


def linked_hosts(study: Path) -> set[str]:
    with open_stored(study) as opened:
        index = opened.site_index()
        links = (link for page in opened.pages(links=True) for link in page.links)
        return {site_host(link.site) for link in links if not index.owner(link.url, link.site)}


def compare_strength(python: str, folder: Path, seeds: Path, proxy: str) -> None:
    tables = []
    for name, program in (("old", python), ("new", None)):
        line = crawl_line(
            "forward", *FULL_SPEED, seeds=seeds, study=folder / f"{name}.sqlite", admit="strength"
        )
        line[0] = program or line[0]
        seconds = measure(line, proxy, folder).cpu_seconds
        sites, links = (
            list(
                csv.reader(
                    measure([*line[:3], "export", f"{name}.sqlite", table], cwd=folder).stdout.splitlines()
                )
            )
            for table in ("sites", "links")
        )
        members = {row[0]: row[6] for row in sites[1:] if row[1] != "rejected"}
        tables.append((members, {(source, target): int(weight) for source, target, weight in links[1:]}))
        print(f"{name}: {len(members)} members and {len(links) - 1:,} links, in {seconds:.0f} CPU-seconds")
    (old_members, old), (new_members, new) = tables
    print("Members of only one:", *sorted(old_members.keys() ^ new_members.keys()))
    pairs = [pair for pair in old.keys() | new.keys() if old_members.get(pair[0]) != "capped"]
    changes = [new.get(pair, 0) - old.get(pair, 0) for pair in pairs]
    print(
        f"Of {len(pairs):,} links from sites that were not capped, {sum(change < 0 for change in changes)} are weaker, "
        f"{sum(change > 0 for change in changes)} stronger, and {sum(pair not in new for pair in pairs)} gone"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--old", help="the Python of the other checkout's environment")
    options = parser.parse_args()
    seeds = options.data.resolve() / "webs" / "webkb.seeds.txt"
    with TemporaryDirectory() as name:
        full, capped, facet = (Path(name, f"{part}.sqlite") for part in ("full", "capped", "facet"))
        with replay(options.data, "webkb.warc.gz") as proxy:
            measure(
                crawl_line("forward", *FULL_SPEED, seeds=seeds, study=full, hops=0, admit="strength"), proxy
            )
            measure(
                crawl_line("forward", *FULL_SPEED, seeds=seeds, study=capped, hops=0, pages_per_site=300),
                proxy,
            )
            every, shown = linked_hosts(full), linked_hosts(capped)
            print(
                f"WebKB: 300 pages of each seed show {len(shown & every) / len(every):.1%} of {len(every):,} hosts"
            )
            if options.old:
                compare_strength(options.old, Path(name), seeds, proxy)
        with proxy_of(options.data / "bin" / "big-web", "--log", log := Path(name, "log.tsv")) as proxy:
            measure(crawl_line("forward", *FULL_SPEED, seeds="facet.org", study=facet, hops=0), proxy)
        asked = log.read_text().splitlines()
        print(f"facet.org: {sum('/story/' in line for line in asked)} stories in {len(asked)} requests")


if __name__ == "__main__":
    main()
