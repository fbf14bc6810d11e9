"""The members' pages are those in their walks, wherever they are shown or counted."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support.programs import export, topiccrawl
from support.reef_web import PAGES, PAGES_A_SITE, SEEDS, SHOPS
from support.web import crawl, serve
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.sites.corpus import Corpus
from topiccrawl.storage import open_stored

DATA = Path(__file__).parent / "data"
BUDGET = PAGES_A_SITE - 2


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A study whose members have more stored pages than their walks hold, and the summary of its last run."""
    study = tmp_path_factory.mktemp("corpus") / "study.sqlite"
    with serve(PAGES) as web:
        crawl("expand", study, web.url, seeds=",".join(f"http://{seed}/" for seed in SEEDS), admit=None)
        said = crawl("expand", study, web.url, admit=None, pages_per_site=BUDGET).stderr
    return study, said


@pytest.fixture
def study(crawled, tmp_path):
    return shutil.copy(crawled[0], tmp_path)


def pages_by_site(location):
    """The exported pages, which must be as many as the table of sites says."""
    with open_stored(location) as opened:
        columns, rows = EXPORTS["pages"](opened, Selection())
        exported = Counter(row[columns.index("site")] for row in rows)
        assert exported == Counter({site.site: site.pages for site in opened.members()})
        assert exported.total() == Corpus(opened).size
    return exported


def test_every_export_and_count_has_the_pages_of_the_walks(crawled, tmp_path):
    study, summary = crawled
    by_site = pages_by_site(study)
    assert by_site.keys() > {*SEEDS} and by_site.keys().isdisjoint(SHOPS)
    assert set(by_site.values()) == {BUDGET}
    urls, everything = ({row["url"] for row in export(study, "pages", *more)} for more in ([], ["--all"]))
    assert {f"http://{SHOPS[0]}/", *(url for url in PAGES if SEEDS[0] in url)} <= everything
    with open_stored(study) as opened:
        assert {page.url for page in opened.pages()} == everything
    assert {row["source_url"] for row in export(study, "page-links")} == urls
    assert {row["source_url"] for row in export(study, "page-links", "--all")} == everything
    topiccrawl("export", study, "pages", "--format", "markdown", "--out", tmp_path / "files")
    assert len(list(tmp_path.glob("files/*/*.md"))) == len(urls)
    line = f"Corpus: {len(urls)} pages of members. `export pages --all` adds {len(everything - urls)} other pages"
    assert line in summary
    assert line in topiccrawl("status", study).stdout
    assert f"sites with {len(urls)} pages" in topiccrawl("methods", study).stdout


def test_a_decision_moves_pages_at_once_and_its_undo_moves_them_back(study):
    before = pages_by_site(study)
    read_of_shop = sum(row["site"] == SHOPS[0] for row in export(study, "pages", "--all"))
    without_kelp_net = {name: count for name, count in before.items() if name != "kelp.net"}
    for line, expected in [
        (("exclude", "kelp.net"), without_kelp_net),
        (("include", SHOPS[0]), {**before, SHOPS[0]: read_of_shop}),
        (("merge", "kelp.org", "kelp.net"), without_kelp_net | {"kelp.org": 2 * BUDGET}),
        (("merge", "kelp.org", SHOPS[0]), {**before, "kelp.org": BUDGET + read_of_shop}),
    ]:
        topiccrawl(line[0], study, *line[1:])
        assert pages_by_site(study) == expected, line
        topiccrawl(line[0], study, line[-1], "--undo")
        assert pages_by_site(study) == before, line


def test_a_copy_without_text_has_the_same_corpus_and_no_anchor(study, tmp_path):
    topiccrawl("copy", study, copy := tmp_path / "public.sqlite", "--no-text")
    assert pages_by_site(copy) == pages_by_site(study)
    with open_stored(study) as opened, open_stored(copy) as public:
        assert b"visit kelp.org" in opened.blobs("tallies").get(SEEDS[0])
        assert not re.search(rb"visit |Ann Reed", public.blobs("tallies").get(SEEDS[0]))
    for location in (study, copy):
        topiccrawl("merge", location, "kelp.org", "kelp.net")
    assert pages_by_site(copy) == pages_by_site(study)
    assert export(copy, "links") == export(study, "links")


def test_without_tallies_a_member_has_every_page_that_lies_within_it(tmp_path):
    study = shutil.copy(DATA / "format-1.sqlite", tmp_path)
    before = pages_by_site(study)
    assert before.total() < len(export(study, "pages", "--all"))
    topiccrawl("merge", study, "cs.b1.edu", "cs.b2.edu")
    topiccrawl("exclude", study, "cs.b3.edu")
    merged = before.pop("cs.b2.edu")
    del before["cs.b3.edu"]
    assert pages_by_site(study) == before + Counter({"cs.b1.edu": merged})


def test_a_topic_beside_the_members_exports_its_pages_on_any_site(tmp_path):
    study = shutil.copy(DATA / "format-2.sqlite", tmp_path)
    assert pages_by_site(study).keys().isdisjoint(SHOPS)
    for options in (["--relevant"], ["--topic", "cars"]):
        assert {row["site"] for row in export(study, "pages", *options)} & {*SHOPS}


def test_all_is_refused_for_other_tables(study):
    assert "--all" in topiccrawl("export", study, "sites", "--all", check=False).stderr


def test_a_member_that_was_read_whole_still_is_when_a_part_leaves_it(tmp_path):
    # The chapters that it lists are sites of their own, so it never reads the page of one that it links to.
    chapters = [f"http://{city}.lab.org/" for city in "oslo rome lima pune kobe bern graz nice".split()]
    front = " ".join(
        f'<a href="{url}">Link</a>' for url in ["/a", "/shop/", *chapters, f"{chapters[0]}rules"]
    )
    pages = {f"http://lab.org/{path}": f"<p>{path} {front}" for path in ("", "a", "shop/")}
    with serve(pages) as web:
        crawl("forward", study := tmp_path / "s.sqlite", web.url, seeds="http://lab.org/", admit=None)
    topiccrawl("exclude", study, "lab.org/shop/*")
    [lab] = (row for row in export(study, "sites") if row["site"] == "lab.org")
    assert (lab["pages"], lab["crawl_state"]) == ("2", "complete")
