"""How fast the workbench answers on a large study while a crawl of it runs.

python benchmarks/workbench.py [STUDY] [--members 1000] [--pages 100] [--entries 100000]

The study is a real crawl of a synthetic web. Each member links to 20 other sites of its own, and 5,000 of those are
read and judged. Its history has 100,000 entries: verdicts on 2,000 sites, and tags in three fields on all.
Making it takes many minutes. It is kept at STUDY, if that is given, and used again.
"""

import argparse
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import requests
from harness import FULL_SPEED, environment, topiccrawl

from topiccrawl.demo.server import QuietHandler, serving
from topiccrawl.sites.curation import decide, verdict_values
from topiccrawl.sites.decisions import VERDICTS
from topiccrawl.sites.naming import choice_of
from topiccrawl.sites.tags import TAGS
from topiccrawl.storage import open_stored
from topiccrawl.storage.log import collection_of

READ, FIELDS, DECIDED = 5000, 12, 2000
ROUNDS = 7
SYLLABLES = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]
WORDS = ["".join(random.Random(number).choices(SYLLABLES, k=3)) for number in range(6000)]


class SyntheticWeb(QuietHandler):
    """Each member has more pages than the study stores, so that a crawl can go on during the measurement."""

    members, pages = 1000, 100

    def do_GET(self) -> None:
        if not (found := re.fullmatch(r"http://(lab|other)(\d+)\.org/(\d*)", self.path)):
            return self.reply(404)
        site, page, draw = int(found[2]), int(found[3] or 0), random.Random(self.path)
        own_words = WORDS[(site % FIELDS + FIELDS * (found[1] == "other")) * 100 :][:100]
        text = " ".join(draw.choices(WORDS, k=100) + draw.choices(own_words, k=50))
        links = [f"/{number}" for number in range(10 * page + 1, 10 * page + 11) if number < 2 * self.pages]
        if page < 10:
            members, candidates = self.members, 20 * self.members
            fellow = draw.randrange(site % FIELDS, members, FIELDS) if page else draw.randrange(members)
            others = [
                (20 * site + 2 * page + step) % candidates for step in (0, 1, draw.randrange(candidates))
            ]
            links += [f"http://lab{fellow}.org/", *(f"http://other{number}.org/" for number in others)]
        anchors = "".join(f'<a href="{link}">{" ".join(draw.choices(WORDS, k=2))}</a> ' for link in links)
        body = f"<title>{text[:30]}</title><p>{text}</p><p>{anchors if found[1] == 'lab' else ''}</p>"
        return self.reply(200, body.encode(), {"Content-Type": "text/html"})


def crawl(study: Path, *arguments: str) -> list[str]:
    return topiccrawl("crawl", "forward", "-a", f"study={study}", *(f"-a{one}" for one in arguments))


def make_study(study: Path, proxy: str) -> None:
    seeds = ",".join(f"http://lab{number}.org/" for number in range(SyntheticWeb.members))
    # The members stay the seeds and one more site at most.
    line = crawl(
        study, f"seeds={seeds}", f"pages_per_site={SyntheticWeb.pages}", f"max_looks={READ}", "max_sites=1"
    )
    subprocess.run([*line, *FULL_SPEED], env=environment(proxy), check=True, stderr=subprocess.DEVNULL)


def fill_history(path: Path, entries: int) -> None:
    """The later verdicts only change their notes, so the log can take them without a recount of the links."""
    draw = random.Random(0)
    with open_stored(path) as study:
        names = [site.site for site in study.sites()]
        decided = draw.sample(list(study.sites(status="rejected")), DECIDED)
        decide(study, list(map(choice_of, decided)), include=False)
        for number in range(len(study.log), entries):
            if number % 2:
                values = verdict_values(study, {draw.choice(decided).site: f"note {number}"}, include=False)
                study.log.record("exclude", "Excluded 1 site", {collection_of(VERDICTS): values})
            else:
                key = f"{draw.choice(names)}\tfield{number % 3}"
                study.log.record("tag", "Tagged 1 site", {collection_of(TAGS): {key: f"value {number}"}})


def measure(address: str, server: psutil.Process) -> None:
    session, root = requests.Session(), address.partition("/?")[0]
    session.trust_env = False
    times: dict[str, list[tuple[float, float]]] = {}

    def ask(name: str, path: str, form: dict[str, str] | None = None) -> requests.Response:
        """A decision is timed with the screen that follows it."""
        started, used = time.perf_counter(), sum(server.cpu_times()[:2])
        answer = session.request("POST" if form else "GET", root + path, data=form)
        times.setdefault(name, []).append((time.perf_counter() - started, sum(server.cpu_times()[:2]) - used))
        if not answer.ok or "notice failed" in answer.text or '{"problem"' in answer.text:
            sys.exit(f"{name} failed: {answer.text[-600:]}")
        return answer

    ask("Opening: first screen", address.removeprefix(root))
    review = ask("Opening: first review", "/review").text
    print(*(f"{name}: {count}." for name, count in re.findall(r">([\w ]+) <span>([\d,]+)<", review)))
    ask("Opening: first search", "/sites?q=ba")
    ask("Opening: first map", "/map.json")
    ask("Opening: first site", "/site?name=lab0.org")
    while "URLs queued" not in (progress := session.get(f"{root}/progress?whole=yes").text):
        time.sleep(0.5)
    print(*(f"{name}: {count}." for name, count in re.findall(r"<dt>(.*?)</dt><dd>(.*?)<", progress)[:4]))
    for turn in range(1, ROUNDS + 1):
        ask("Crawl", "/")
        ask("Review, filtered", f"/review?q=other{turn}")
        ask("Check", "/check")
        ask("Sites, all sorted", "/sites?list=all&sort=site")
        ask("Sites, searched", f"/sites?list=all&q=r1{turn}")
        ask("One site", f"/site?name=lab{turn}.org")
        ask("Export", "/export")
        ask("History", "/history")
        ask("History, searched", f"/history?q=note+{turn}234")
        done = ask("Review", "/review")
        for name, verdict in (("Include, and reorder", "in"), ("Exclude, and reorder", "out")):
            first = re.findall(r'name="site" value="(.*?)"', done.text)[0]
            done = ask(name, "/decide", {"site": first, "verdict": verdict, "back": "/review"})
        ask(
            "Undo",
            "/undo",
            {"entry": re.findall(r'name="entry" value="(\d+)"', done.text)[0], "back": "/review"},
        )
        ask("Tag", "/tag", {"site": f"lab{turn}.org", "field": "sector", "value": "x", "back": "/sites"})
        ask("Exclude a member", "/decide", {"site": f"lab1{turn}.org", "verdict": "out", "back": "/sites"})
        ask("Map, redrawn", "/map.json")
    if "Crawling" not in session.get(f"{root}/progress").text:
        sys.exit("The crawl ended before the measurement did.")
    print(f"{'Milliseconds':24}{'median':>8}{'slowest':>9}{'median CPU':>12}")
    for name, pairs in times.items():
        wall, cpu = ([1000 * seconds for seconds in column] for column in zip(*pairs, strict=True))
        print(f"{name:24}{statistics.median(wall):8.0f}{max(wall):9.0f}{statistics.median(cpu):12.0f}")
    print(f"Memory of the workbench: {server.memory_info().rss / 2**20:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", type=Path)
    parser.add_argument("--members", type=int, default=SyntheticWeb.members)
    parser.add_argument("--pages", type=int, default=SyntheticWeb.pages)
    parser.add_argument("--entries", type=int, default=100_000)
    given = parser.parse_args()
    SyntheticWeb.members, SyntheticWeb.pages = given.members, given.pages
    with tempfile.TemporaryDirectory() as folder, serving(SyntheticWeb) as proxy:
        made, study = given.study or Path(folder, "made.sqlite"), Path(folder, "study.sqlite")
        if not made.exists():
            make_study(made, proxy)
            fill_history(made, given.entries)
        shutil.copy(made, study)
        # It asks each host once in 10 s, which makes about 100 pages a second.
        line = [*crawl(study, f"pages_per_site={2 * given.pages}"), "-s", "DOWNLOAD_DELAY=10"]
        with (
            subprocess.Popen(line, env=environment(proxy), stderr=subprocess.DEVNULL) as crawling,
            subprocess.Popen(
                topiccrawl("open", study, "--no-browser"), stdout=subprocess.PIPE, text=True
            ) as server,
        ):
            try:
                measure(server.stdout.readline().strip(), psutil.Process(server.pid))
            finally:
                server.send_signal(signal.SIGINT)
                crawling.kill()


if __name__ == "__main__":
    main()
