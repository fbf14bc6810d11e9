"""Time and memory of the commands and readers that no other benchmark covers, at a size and at ten times that.

Then input past each limit, which must be refused in words while the process may hold no more than 1 GB.
All inputs are synthetic. The studies are those of `large_study.py`.
"""

import argparse
import gzip
import resource
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, environment, measure, topiccrawl
from large_study import NothingMore, host, write_judged_study
from openpyxl import Workbook

from topiccrawl.demo.server import serving

MEGABYTE = 2**20
RECORD = (
    "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.test/{path}\r\nWARC-Date: 2020-01-01T00:00:00Z\r\n"
    "Content-Type: application/http\r\nContent-Length: 27\r\n\r\nHTTP/1.1 200 OK\r\n\r\n<p>Words\r\n\r\n"
)


def records(count: int) -> bytes:
    return b"".join(gzip.compress(RECORD.format(path=number or "").encode()) for number in range(count))


def write_wacz(path: Path, content: bytes) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wacz:
        wacz.writestr("archive/data.warc.gz", content)


def replay(seeds: str, archive: str) -> list[str]:
    arguments = ["-a", f"seeds={seeds}", "-a", f"study={Path(seeds).stem}.sqlite", "-a", "max_pages=1"]
    return ["crawl", "forward", *arguments, "-s", f"WARC_REPLAY={archive}"]


def jobs(folder: Path, pages: int) -> dict[str, list[str]]:
    """Write the inputs of this size, and give the commands that read them."""
    write_judged_study(folder / "old.sqlite", pages)
    shutil.copy(folder / "old.sqlite", folder / "new.sqlite")
    others = [f"other{number}.com" for number in range(pages // 10)]
    (folder / "sites.txt").write_text("\n".join(others))
    (folder / "seeds.txt").write_text("\n".join(["http://a.test/", *others]))
    rows = ["NAME,PREFIXES,STATUS,Kind (TAGS)", "A,http://a.test,IN,lab"]
    rows += (f"{site},http://{site},OUT,firm" for site in others)
    (folder / "hyphe.csv").write_text("\n".join(rows))
    write_wacz(folder / "many.wacz", records(pages))
    write_wacz(folder / "one.wacz", records(1))
    return {
        "export pages --text": ["export", "old.sqlite", "pages", "--text"],
        "export as Markdown": ["export", "old.sqlite", "pages", "--format", "markdown", "--out", "texts"],
        "copy --no-text": ["copy", "old.sqlite", "shared.sqlite", "--no-text"],
        "refresh": ["refresh", "old.sqlite", "--study", "later.sqlite", *FULL_SPEED],
        "methods": ["methods", "old.sqlite"],
        "include, a list": ["include", "new.sqlite", "sites.txt"],
        "tag, a list": ["tag", "new.sqlite", *others, "field=firm"],
        "merge": ["merge", "new.sqlite", host(1), host(2)],
        "compare": ["compare", "old.sqlite", "new.sqlite", "--out", "changes"],
        "a list of seeds": replay("seeds.txt", "one.wacz"),
        "a Hyphe corpus": replay("hyphe.csv", "one.wacz"),
        "indexing a WACZ": replay("a.test", "many.wacz"),
    }


def oversized(folder: Path) -> dict[str, list[str]]:
    zeros = gzip.compress(bytes(16 * MEGABYTE))
    (folder / "bomb.csv.gz").write_bytes(zeros * 128)
    (folder / "long.txt").write_text("a.test\n" * 2_000_000)
    (folder / "zeros.warc").write_bytes(gzip.decompress(records(3)) + bytes(64 * MEGABYTE))
    (folder / "deep.json").write_text('{"results":' + "[" * 100_000)
    whole = gzip.compress(gzip.decompress(records(3)) + bytes(64 * MEGABYTE))
    write_wacz(folder / "bomb.wacz", whole + zeros * 4096)
    write_wacz(folder / "one.wacz", records(1))
    with (
        zipfile.ZipFile(folder / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        sheet.writelines(bytes(MEGABYTE) for _ in range(1100))
    book = Workbook()
    book.active["A1"], book.active["CQ1048000"] = "a.test", "a stray cell"
    book.save(folder / "wide.xlsx")
    return {
        "2 GB, gzipped": ["map", "bomb.csv.gz", "--out", "map"],
        "a workbook of 1.1 GB": replay("bomb.xlsx", "one.wacz"),
        "a sheet of 99 million cells": replay("wide.xlsx", "one.wacz"),
        "2 million seeds": replay("long.txt", "one.wacz"),
        "a WARC file that ends in zeros": replay("a.test", "zeros.warc"),
        "a WACZ of 64 GB": replay("a.test", "bomb.wacz"),
        "JSON nested 100,000 deep": ["institutions", "deep.json", "--out", "networks"],
    }


def refusal(line: list[str], folder: Path) -> str:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        topiccrawl(*line),
        cwd=folder,
        env=environment(None),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
    )
    if done.returncode != 1 or "Traceback" in done.stderr or "enough memory" in done.stderr:
        sys.exit(f"{' '.join(line)} was not refused in words:\n{done.stderr[-3000:]}")
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return f"{seconds:4.1f} CPU-s  {done.stderr.splitlines()[-1]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5_000, help="the smaller size; 0 for the refusals alone")
    pages = parser.parse_args().pages
    smaller: dict[str, float] = {}
    for size in (pages, 10 * pages) if pages else ():
        with TemporaryDirectory() as folder, serving(NothingMore) as proxy:
            for name, line in jobs(Path(folder), size).items():
                run = measure(topiccrawl(*line), proxy, Path(folder))
                ratio = run.cpu_seconds / smaller.setdefault(name, run.cpu_seconds)
                print(
                    f"{size:>8,}  {name:<22}{run.cpu_seconds:6.2f} CPU-s ({ratio:4.1f} times) "
                    f"{run.peak_megabytes:5.0f} MB",
                    flush=True,
                )
    with TemporaryDirectory() as folder:
        for name, line in oversized(Path(folder)).items():
            print(f"{name:<32}{refusal(line, Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
