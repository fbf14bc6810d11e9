"""What the benchmarks share: the replay proxy, measuring a process, and the stock Scrapy baseline."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

PEERS = Path(__file__).parent / "peers"
FULL_SPEED = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]


@dataclass
class Measured:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    stdout: str


@contextmanager
def replay(data: Path, warc: str, *options: object) -> Iterator[str]:
    """Serve `data/webs/WARC` through the replay proxy, and give its URL."""
    line = [data / "bin" / "replay", data / "webs" / warc, *map(str, options)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def topiccrawl(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "topiccrawl", *map(str, arguments)]


def crawl_line(spider: str, *options: object, **arguments: object) -> list[str]:
    """The command that runs `spider` with these spider arguments, and with `options` such as `FULL_SPEED`."""
    given = (part for name, value in arguments.items() for part in ("-a", f"{name}={value}"))
    return topiccrawl("crawl", spider, *given, *options)


def environment(proxy: str | None) -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return variables | ({"http_proxy": proxy, "https_proxy": proxy} if proxy else {})


def measure(command: Sequence[object], proxy: str | None = None, cwd: Path | None = None) -> Measured:
    """Run a command to its end, start-up included. A failure stops the benchmark."""
    variables = environment(proxy)
    started = time.monotonic()
    with TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        process = subprocess.Popen(list(map(str, command)), env=variables, cwd=cwd, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0), err.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{err.read()[-3000:]}")
        return Measured(
            usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1024, out.read()
        )


def stock_scrapy_rate(proxy: str, seeds: Path, pages: int = 1000) -> float:
    """Pages per CPU-second of a stock `CrawlSpider` with `LinkExtractor`."""
    run = measure([sys.executable, PEERS / "stock_scrapy.py", seeds, pages], proxy)
    return int(run.stdout) / run.cpu_seconds
