"""Reading exports and building the networks, against metaknowledge and at ten times the size.

    pip install metaknowledge
    python benchmarks/institutions.py [../shared]

Each run is a process of its own, and the quickest repeat counts. Imports and maps are not timed.
"""

import argparse
import re
import sys
import tarfile
import tempfile
from pathlib import Path

from harness import measure

OURS = (
    "from topiccrawl.analysis.institutions.networks import build_networks",
    "networks = build_networks(folder); records = len(networks.collection.papers)",
)
PEER = (
    "import metaknowledge; metaknowledge.VERBOSE_MODE = False",
    "papers = metaknowledge.RecordCollection(folder); papers.networkCitation(); records = len(papers)",
)
TIMED = """
import sys, time
{}
folder, start = sys.argv[1], time.process_time()
{}
print(time.process_time() - start, records)
"""


def time_job(title, python, job, folder, repeats):
    command = [python, "-c", TIMED.format(*job), folder]
    run = min((measure(command) for _ in range(repeats)), key=lambda run: run.cpu_seconds)
    seconds, records = map(float, run.stdout.split()[-2:])
    print(
        f"{title:<38} {records:>7,.0f} records {seconds:6.2f} CPU-s "
        f"({run.cpu_seconds:.2f} with imports) {run.peak_megabytes:5,.0f} MB",
        flush=True,
    )
    return seconds


def distinct_copy(text, copy):
    """The same export with other ids, DOIs, years and universities, so that no work is shared."""
    text = text.replace("\nUT WOS:", f"\nUT WOS:{copy}").replace("Univ", f"Univ{copy}")
    text = re.sub(r"\b10\.(?=\d{4,5}/)", f"10.{copy}", text)
    return re.sub(r"(?<=, |Y )(?:19|20)\d\d\b", lambda year: str(int(year[0]) + 200 * copy), text)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has metaknowledge")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        small.mkdir()
        large.mkdir()
        with tarfile.open(options.data / "records/bci.tar.xz") as archive:
            for number, member in enumerate(member for member in archive if member.isfile()):
                text = archive.extractfile(member).read().decode()
                (small / f"{number}.txt").write_text(text, "utf-8")
                for copy in range(10):
                    (large / f"{number}-{copy}.txt").write_text(distinct_copy(text, copy), "utf-8")
        ours = time_job("topiccrawl: read, both networks", sys.executable, OURS, small, options.repeats)
        peer = time_job(
            "metaknowledge: read, citation network", options.peer_python, PEER, small, options.repeats
        )
        tenfold = time_job("topiccrawl: ten times the records", sys.executable, OURS, large, options.repeats)
    print(f"topiccrawl is {peer / ours:.1f} times as fast as metaknowledge (goal: 2 or more).")
    print(f"Ten times the records take {tenfold / ours:.1f} times as long (goal: about 10).")


if __name__ == "__main__":
    main()
