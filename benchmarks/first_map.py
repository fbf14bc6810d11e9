"""On a synthetic web of the live web's size: how soon does a default `expand` give peers, and is its estimate true?

The crawl runs at the default pace. To its end it takes over an hour; `--minutes` stops it earlier.
"""

import argparse
import re
import signal
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from harness import environment, proxy_of, topiccrawl

from topiccrawl.storage import open_stored

SEEDS = ",".join(f"seed{number}.org" for number in range(5))
MOMENTS = (60, 90, 120, 300, 600, 1200)
_ESTIMATE = re.compile(r"about ([\d.]+) (s|min|h) left")
_SECONDS = {"s": 1, "min": 60, "h": 3600}


def admitted(study: Path) -> str:
    with open_stored(study) as opened:
        names = [site.site for site in opened.sites(status="included")]
    peers = sum(name.endswith("-lab.org") for name in names)
    return f"{peers} peers and {len(names) - peers} other sites"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--minutes", type=float)
    options = parser.parse_args()
    web = options.data / "bin" / "big-web"
    with proxy_of(web, "--latency", 0.2, "--hard") as proxy, TemporaryDirectory() as folder:
        study, started = Path(folder, "study.sqlite"), time.monotonic()
        line = topiccrawl("expand", SEEDS, "--study", study)
        crawl = subprocess.Popen(line, env=environment(proxy), stderr=subprocess.PIPE, text=True)
        estimates: list[tuple[float, float]] = []

        def listen() -> None:
            for said in crawl.stderr:
                now = time.monotonic() - started
                if found := _ESTIMATE.search(said):
                    estimates.append((now, float(found[1]) * _SECONDS[found[2]]))
                if not said[0].isdigit():
                    print(f"{now:5.0f} s  {said}", end="", flush=True)

        (listener := Thread(target=listen)).start()
        for moment in (one for one in MOMENTS if one <= 60 * (options.minutes or one)):
            time.sleep(max(0, started + moment - time.monotonic()))
            print(f"After {moment} s: {admitted(study)}", flush=True)
        if options.minutes:
            crawl.send_signal(signal.SIGINT)
        crawl.wait()
        listener.join()
        ended = time.monotonic() - started
        print(f"At the end, after {ended:.0f} s: {admitted(study)}")
    if not options.minutes:
        ratios = [(now, left / (ended - now)) for now, left in estimates if now >= 60]
        close = sum(0.5 <= ratio <= 2 for _, ratio in ratios)
        print(
            f"Estimates from the second minute on: {close} of {len(ratios)} within a factor of two of the time left"
        )
        print(
            "Every twentieth, as a multiple:",
            *(f"{now / 60:.0f} min {ratio:.2f};" for now, ratio in ratios[::20]),
        )


if __name__ == "__main__":
    main()
