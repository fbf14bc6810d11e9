"""Peak memory and CPU of exporting a large study's pages.

The texts are synthetic, and all but one in fifty differ, which is the most that the search for copies must remember.
The exports run on one core, so that one process holds all of their memory.
"""

import argparse
import os
import random
import string
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import measure, topiccrawl

from topiccrawl.sites.tally import Tally, store_tally
from topiccrawl.storage import Page, Site, open_stored
from topiccrawl.storage.crawls import MEMBERS

SITE_PAGES = 200
FORMS = ([], ["--text"], ["--format", "markdown"])


def write_study(path: Path, pages: int) -> None:
    dice = random.Random(0)
    words = ["".join(dice.choices(string.ascii_lowercase, k=dice.randrange(3, 10))) for _ in range(30_000)]
    with open_stored(path, create=True) as study:
        study.documents("crawls").put({MEMBERS: {"finished": True}})
        for site in (f"news.site{number}.com" for number in range(pages // SITE_PAGES)):
            made: list[Page] = []
            for number in range(1, SITE_PAGES + 1):
                key = f"{site}/2019/11/19/{'-'.join(dice.choices(words, k=8))}.html"
                text = "\n".join(" ".join(dice.choices(words, k=60)) for _ in range(10))
                text = text if number % 50 else f"{made[-1].text} Reprinted."
                made.append(Page(key, f"http://{key}", site, 200, title=text[:70], crawl=MEMBERS, text=text))
                made[-1].published = "2019-11-19"
            study.put_pages(made)
            study.change_web([Site(site, "seed", pages=len(made))], (), (), ())
            store_tally(study, Tally(site, keys=[page.key for page in made]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    pages = parser.parse_args().pages
    os.environ["TOPICCRAWL_CORES"] = "1"
    with TemporaryDirectory() as folder:
        write_study(study := Path(folder, "study.sqlite"), pages)
        for form in FORMS:
            line = topiccrawl("export", study, "pages", *form)
            run = measure(["sh", "-c", '"$@" > table', "sh", *line], cwd=Path(folder))
            name = " ".join(["export pages", *form])
            print(f"{name:<32}{run.cpu_seconds:5.1f} CPU-s {run.peak_megabytes:4.0f} MB", flush=True)


if __name__ == "__main__":
    main()
