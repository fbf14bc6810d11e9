"""Pages per CPU-second where scripts draw one site in twenty: `render=auto` against scrapy-playwright drawing all.

The web is synthetic. Both crawlers use the same Chromium, whose processes are counted. This needs Linux.
"""

import argparse
import csv
import ctypes
import io
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import FULL_SPEED, PEERS, Measured, crawl_line, measure, topiccrawl

from topiccrawl.demo.server import QuietHandler, serving

PAGES_PER_SITE = 10
PROSE = "<p>The survey counts corals, kelp and fish along forty transects, each spring and autumn.</p>" * 30
APP = "fetch('/api' + location.pathname).then(r => r.json()).then(page => root.innerHTML = page.html)"
PR_SET_CHILD_SUBREAPER = 36


class Web(QuietHandler):
    def do_GET(self) -> None:
        _, _, host, path = self.path.split("/", 3)
        number = path.removeprefix("api/")
        if path == "app.js":
            self.reply(200, APP.encode(), {"Content-Type": "text/javascript"})
        elif not (host.startswith("site") and (number.isdecimal() or not number)):
            self.reply(404)
        else:
            hrefs = [*(f"/{page}" for page in range(1, PAGES_PER_SITE)), f"http://partner{number}.org/{host}"]
            html = PROSE + "".join(f'<a href="{href}">More</a> ' for href in hrefs)
            if path.startswith("api/"):
                self.reply(200, json.dumps({"html": html}).encode(), {"Content-Type": "application/json"})
                return
            is_drawn = int(host.removeprefix("site").removesuffix(".org")) % 20 == 0
            html = '<div id="root"></div><script src="/app.js"></script>' if is_drawn else html
            self.reply(200, html.encode(), {"Content-Type": "text/html"})


def measure_with_browser(command: list[object], proxy: str) -> Measured:
    """The browser leaves orphans, whose time is lost unless this process adopts them."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    run = measure(command, proxy)
    with suppress(ChildProcessError):
        while usage := os.wait4(-1, 0)[2]:
            run.cpu_seconds += usage.ru_utime + usage.ru_stime
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=20)
    options = parser.parse_args()
    seeds = ",".join(f"http://site{number}.org/" for number in range(options.sites))
    with serving(Web) as proxy, TemporaryDirectory() as folder:
        study = Path(folder, "s.sqlite")
        ours = measure_with_browser(
            crawl_line("forward", *FULL_SPEED, seeds=seeds, study=study, hops=0), proxy
        )
        rows = csv.DictReader(io.StringIO(measure(topiccrawl("export", study, "page-links")).stdout))
        our_links = {(row["source_url"], row["target_url"]) for row in rows}
        peer = measure_with_browser([sys.executable, PEERS / "scrapy_playwright_all.py", seeds], proxy)
    peer_links = {
        (page["url"], url) for page in map(json.loads, peer.stdout.splitlines()) for url in page["links"]
    }
    if our_links != peer_links:
        sys.exit(
            f"The links differ: {len(our_links - peer_links)} only ours, {len(peer_links - our_links)} only theirs"
        )
    pages = len({source for source, _ in our_links})
    print(
        f"{pages:,} pages with the same {len(our_links):,} links. Pages per CPU-second: "
        f"topiccrawl {pages / ours.cpu_seconds:.1f}, scrapy-playwright {pages / peer.cpu_seconds:.1f}; "
        f"{peer.cpu_seconds / ours.cpu_seconds:.1f} times as many."
    )


if __name__ == "__main__":
    main()
