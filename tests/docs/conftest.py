"""What the docs take a reader to have: a small synthetic web, a study of it, the demo, and the files that they name."""

import gzip
import json
import random
import zipfile

import pytest

from support.exports import Work, ror_record, wos_text
from support.programs import ROOT, environment
from support.terminal import Example, Terminal
from support.texts import examples, write_table
from support.web import serve
from topiccrawl.demo.markup import SyntheticSite, Voice
from topiccrawl.demo.search import searxng_reply
from topiccrawl.scholar.labelling.synthetic import draw_page, page_grammar

HOMEPAGE = ROOT / "tests" / "scholar" / "pages" / "modern.html"
UNIVERSITIES = {"Tsinghua University": "www.tsinghua.edu.cn", "Tianjin University": "www.tju.edu.cn"}
ARTICLE = """<html lang=en><title>Corals in decline</title><meta name=author content="Ann Reed">
<meta property="article:published_time" content="2024-05-03"><article>
<p>The divers counted fewer corals than the year before, and the water of the bay was warmer than ever measured.
<h2>What comes next</h2>
<p>The reef trust will count again in the autumn, and hopes that the storms of the summer will have cooled the bay.
</article>"""
HARD_SITES = {
    "http://app.example.org/": '<title>App</title><div id="app"></div><script src="/app.js"></script>',
    "http://old.example.org/": "<title>old.example.org</title><h1>This domain is for sale</h1>",
    "http://walled.example.org/": (403, b"<title>Just a moment...</title>", {"cf-mitigated": "challenge"}),
}


def _web():
    science = Voice(
        ("We study {} and {}.", "New results on {}.", "How does {} change {}?"),
        "coral bleaching, reef fish, coral spawning, lagoon habitats, heat stress, reef restoration".split(
            ", "
        ),
    )
    sales = Voice(("Order {} today.", "See pricing for {}."), ("wetsuits", "snorkels", "gift cards"))
    menu = ("Home", "People", "Research")
    names = {
        "reef.example.org": "Reef Lab",
        "lagoon.example.net": "Lagoon Group",
        "atoll.example.edu": "Atoll Lab",
        "old-reef.example.net": "Reef Lab, old site",
        "example.edu/labs/reef": "Reef Ecology Group",
        "coral.example.edu": "Coral Lab",
    }
    labs = [SyntheticSite(address, name, science, menu) for address, name in names.items()]
    shop = SyntheticSite("shop.example.org", "Dive Shop Ltd", sales)
    for lab in labs:
        # Nobody links to the last lab, so only a backlink provider finds it.
        for other in (*labs[:-1], shop):
            if other is not lab:
                lab.link(other.url(), other.name, range(3))
    labs[0].link("http://reef.example.org/corals", "Corals in decline")
    universities = [SyntheticSite(host, name, science) for name, host in UNIVERSITIES.items()]
    universities[0].link(universities[1].url(), "A partner")
    pages = {
        "http://reef.example.org/corals": ARTICLE,
        "http://earth.example.edu/": '<title>People</title><a href="/~nadia/">Nadia Okonkwo-Reyes</a>',
        "http://earth.example.edu/~nadia/": HOMEPAGE.read_text(),
    }
    dice = random.Random(0)
    for site in (*labs, shop, *universities):
        pages |= site.pages(dice)
    return pages


@pytest.fixture(scope="session")
def variables():
    """The environment of a terminal whose every request goes to the synthetic web."""
    pages = _web()

    def answer(url):
        if url.startswith("http://searxng.example.org/search?"):
            return 200, searxng_reply(pages, url), {"Content-Type": "application/json"}
        if url.startswith("http://links.example.org/links?"):
            return 200, json.dumps({"pages": ["http://coral.example.edu/"]}).encode(), {}
        return pages.get(url) or HARD_SITES.get(url)

    with serve(answer) as web:
        yield environment(web.url, SEARXNG_URL="http://searxng.example.org", TOPICCRAWL_CORES="1")


def _write_records(folder):
    names = list(UNIVERSITIES)
    works = [Work(n, [(names[n % 2], "Peoples R China"), (names[0], "Peoples R China")]) for n in range(24)]
    (folder / "exports").mkdir()
    (folder / "exports" / "savedrecs.txt").write_text(wos_text(works))
    write_table(folder / "universities.csv", UNIVERSITIES.items(), ("name", "site"))
    known = [
        ror_record(n, name, "CN", website=f"http://{UNIVERSITIES[name]}") for n, name in enumerate(names)
    ]
    with zipfile.ZipFile(folder / "ror-data.zip", "w") as archive:
        archive.writestr("ror-data.json", json.dumps(known))


@pytest.fixture(scope="session")
def readers_files(tmp_path_factory, variables):
    folder = tmp_path_factory.mktemp("reader")
    texts = {
        "seeds.txt": "reef.example.org\nlagoon.example.net\n",
        "blocklist.txt": "*casino*\n",
        "homepage.html": HOMEPAGE.read_text(),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    held = [url for url in _web() if "page-1" not in url]
    captures = "".join(f"- 20240101000000 {url} text/html 200 AAAA 100\n" for url in held)
    (folder / "archive.cdx.gz").write_bytes(gzip.compress(captures.encode()))
    for name in ("train.csv", "test.csv", "new.csv"):
        write_table(folder / name, examples(seed=name))
    grammar = page_grammar()
    labelled = (draw_page(grammar) for _ in range(10))
    lines = (json.dumps({"lines": page.lines, "labels": page.labels}) for page in labelled)
    (folder / "pages.jsonl").write_text("\n".join(lines))
    _write_records(folder)
    terminal = Terminal(folder, variables)
    terminal.run(Example("topiccrawl expand seeds.txt"))
    terminal.run(Example("topiccrawl map study.sqlite"))
    terminal.run(Example("topiccrawl demo"))
    return folder
