"""Several workers against one process: the same results under faults, politeness, speed and size.

    python benchmarks/cluster.py [results] [faults] [politeness] [speed] [size] [--data ../shared]

It starts its own Redis and MongoDB. `results` and `faults` stop with an error if a table differs.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pymongo
import redis
from harness import FULL_SPEED, crawl_line, environment, measure, replay

from topiccrawl.cluster.local_servers import Server, mongod_program, mongodb_server, redis_server
from topiccrawl.storage import open_stored
from topiccrawl.storage.copying import copy_study
from topiccrawl.urls.addresses import host_of

NEWS_PAGES = 2000


class Bench:
    def __init__(self, data: Path, folder: Path, server: Server) -> None:
        self.data, self.folder, self.redis = data, folder, server
        self.shared = ["-s", f"REDIS_URL={server.url}"]

    def forward(self, web: str, study: object, *options: str) -> list[str]:
        seeds = self.data / "webs" / f"{web}.seeds.txt"
        return crawl_line("forward", *options, seeds=seeds, study=study, admit="strength")

    def mongodb(self, name: str) -> Server:
        return mongodb_server(self.folder / name, mongod_program() or str(self.data / "bin" / "mongod"))

    @contextmanager
    def three_workers(self, study: object, *options: str) -> Iterator[tuple[list[subprocess.Popen], Path]]:
        """Gives the processes and the proxy's log of a WebKB crawl, and then waits for its end."""
        log = self.folder / f"{time.time()}.tsv"
        with replay(self.data, "webkb.warc.gz", "--log", log) as proxy:
            variables = environment(proxy)
            line = self.forward("webkb", study, *self.shared, *options)
            workers = [subprocess.Popen(line, env=variables) for _ in range(3)]
            try:
                yield workers, log
                if any(worker.wait() > 0 for worker in workers):
                    sys.exit("a worker failed")
            finally:
                for worker in workers:
                    worker.kill()

    @cached_property
    def webkb_alone(self) -> tuple[Path, float]:
        """The study of one process, and its CPU-seconds."""
        study = self.folder / "webkb.sqlite"
        with replay(self.data, "webkb.warc.gz") as proxy:
            return study, measure(self.forward("webkb", study, *FULL_SPEED), proxy).cpu_seconds

    @cached_property
    def news_alone(self) -> tuple[Path, float]:
        study = self.folder / "news.sqlite"
        with replay(self.data, "news.warc.gz", "--endless") as proxy:
            line = self.forward("news", study, *FULL_SPEED, "-a", f"max_pages={NEWS_PAGES}")
            return study, measure(line, proxy).cpu_seconds

    def compare(self, title: str, location: object) -> None:
        with open_stored(self.webkb_alone[0]) as one, open_stored(str(location)) as several:
            for table in ("sites", "links"):
                expected, found = (list(getattr(study, table)()) for study in (one, several))
                if found != expected:
                    sys.exit(
                        f"{title}: the {table} differ: {[row for row in found if row not in expected][:5]}"
                    )
                print(f"{title}: the same {len(found):,} {table} as one process")
        print(f"{title}: {redis.from_url(self.redis.url).dbsize()} keys left in Redis")


def results(bench: Bench) -> None:
    with bench.three_workers(study := bench.folder / "three.sqlite", *FULL_SPEED):
        pass
    bench.compare("Three workers", study)


def faults(bench: Bench) -> None:
    with bench.mongodb("faults") as mongodb:
        study = f"{mongodb.url}/webkb"
        with bench.three_workers(study, *FULL_SPEED) as (workers, log):

            def after(requests: int) -> None:
                while len(log.read_bytes().splitlines()) < requests:
                    if all(worker.poll() is not None for worker in workers):
                        sys.exit("the crawl ended before the last fault")
                    time.sleep(0.2)

            after(1000)
            workers[0].kill()
            after(3000)
            mongodb.stop()
            time.sleep(10)
            mongodb.start()
            after(9000)
            bench.redis.stop()
            bench.redis.start()
        bench.compare("SIGKILL, MongoDB stopped for 10 s, Redis restarted empty", study)


def politeness(bench: Bench) -> None:
    options = ["-a", "pages_per_site=12", "-a", "min_links=1"]
    with bench.three_workers(bench.folder / "polite.sqlite", *options) as (_, log):
        pass
    times = defaultdict(list)
    for line in log.read_text().splitlines():
        at, _, _, url = line.split("\t")
        times[host_of(url if "://" in url else f"https://{url}/")].append(float(at))
    gaps = [later - earlier for asked in times.values() for earlier, later in pairwise(sorted(asked))]
    print(
        f"Politeness: {len(gaps) + len(times):,} requests to {len(times)} hosts; the least gap is {min(gaps):.3f} s"
    )


def speed(bench: Bench) -> None:
    def redis_seconds() -> float:
        cpu = redis.from_url(bench.redis.url).info("cpu")
        return cpu["used_cpu_sys"] + cpu["used_cpu_user"]

    for web, (_, alone), serving, options in (
        ("news", bench.news_alone, ["--endless"], ["-a", f"max_pages={NEWS_PAGES}"]),
        ("webkb", bench.webkb_alone, [], []),
    ):
        line = bench.forward(web, bench.folder / f"{web}-worker.sqlite", *FULL_SPEED, *bench.shared, *options)
        with replay(bench.data, f"{web}.warc.gz", *serving) as proxy:
            before = redis_seconds()
            worker = measure(line, proxy).cpu_seconds
        both = worker + redis_seconds() - before
        print(
            f"Speed, {web}: a worker keeps {alone / worker:.0%} of one process's pages per CPU-second "
            f"({alone:.1f} s and {worker:.1f} s); {alone / both:.0%} with Redis's own time"
        )


def size(bench: Bench) -> None:
    with bench.mongodb("size") as mongodb:
        for web, (location, _) in (("news", bench.news_alone), ("webkb", bench.webkb_alone)):
            with open_stored(location) as study:
                pages = study.count_visits("skip")[""]
                copy_study(study, f"{mongodb.url}/{web}", lambda *_: None)
            client = pymongo.MongoClient(mongodb.url)
            client.admin.command("fsync")
            stored = client[web].command("dbStats")
            print(
                f"Size, {web}: a page takes {(stored['storageSize'] + stored['indexSize']) / pages:,.0f} bytes in "
                f"MongoDB, and {location.stat().st_size / pages:,.0f} in SQLite"
            )


def main() -> None:
    parts = {part.__name__: part for part in (results, faults, politeness, speed, size)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    os.environ.pop("REDIS_URL", None)
    with TemporaryDirectory() as folder, redis_server(Path(folder)) as server:
        bench = Bench(arguments.data.resolve(), Path(folder), server)
        for name in arguments.parts or parts:
            parts[name](bench)


if __name__ == "__main__":
    main()
