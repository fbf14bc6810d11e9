import json

import pytest

from support.programs import export, topiccrawl
from support.topical_web import made_up_texts
from support.web import crawl, serve
from topiccrawl.reports.markdown import as_markdown
from topiccrawl.reports.page_table import PageTable
from topiccrawl.reports.selection import PageFilter, period
from topiccrawl.storage import Page, open_stored

TEXTS = [text for _, text in made_up_texts(["volcano"], 5)]
CHINESE = "火山喷发以后，附近的居民都离开了自己的家，研究人员每天都在测量山顶的温度和气体。" * 3


def article(text, day, author="Ann Reed", language="en"):
    """The bar above and the plea below have no name, so only the site's other pages give them away."""
    return f"""<html lang={language}><title>Report</title><meta name=author content="{author}">
        <meta name=date content={day}><nav><a href=/>Home</a></nav>
        <p>Volcano Watch, the monthly of all who live below a mountain<p>{text}<h2>Outlook</h2><p>{text[:60]}
        <p>Please give five pounds a month to keep this magazine going
        <footer><a href=http://theme.test/ rel=nofollow>Theme</a></footer>"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    pages = {f"http://a.test/{n}": article(text, f"2024-0{n + 1}-15") for n, text in enumerate(TEXTS)}
    pages["http://a.test/zh"] = article(CHINESE, "", "王芳", "zh-CN")
    pages["http://a.test/"] = "".join(f"<li><a href={url}>report</a>" for url in pages)
    pages["http://b.test/"] = f"<meta name=date content=2024-01-14><p>{TEXTS[0]}"
    location = tmp_path_factory.mktemp("corpus") / "study.sqlite"
    with serve(pages) as web:
        crawl("forward", location, web.url, seeds="http://a.test/,http://b.test/", hops=0)
    with open_stored(location) as opened:
        stored = list(opened.pages(text=True, links=True))
        for page in stored:
            page.predicted = "report" if page.author else "front"
        opened.put_pages(stored)
    return location


def urls(study, **wanted):
    with open_stored(study) as opened:
        return [row[0].removeprefix("http://") for row in PageTable(opened, PageFilter(**wanted))]


def test_texts_and_metadata(study):
    lines = topiccrawl("export", study, "pages", "--text", "--full-text", "--format", "jsonl").stdout
    rows = {row["url"]: row for row in map(json.loads, lines.splitlines())}
    row = rows["http://a.test/1"]
    assert row["text"].splitlines() == [TEXTS[1], "Outlook", TEXTS[1][:60].strip()]
    assert row["full_text"].startswith("Home\nVolcano Watch")
    assert (row["published"], row["author"], row["language"], row["type"]) == (
        "2024-02-15",
        "Ann Reed",
        "en",
        "html",
    )
    # The copy that was published first is the original, wherever it stands in the table.
    assert {url: row["copy_of"] for url, row in rows.items() if row["copy_of"]} == {
        "http://a.test/0": "http://b.test/"
    }


def test_a_filter_does_not_change_a_text_and_full_text_takes_the_same_column(study):
    [row] = export(study, "pages", "--text", "--language", "ZH-cn,fr", "--class", "report")
    assert row["text"].startswith(CHINESE)
    [row] = export(study, "pages", "--full-text", "--published-from", "2024/5", "--published-to", "2024")
    assert row["text"].startswith("Home\n")


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ({"published_from": period("2024-04")}, "a.test/3 a.test/4"),
        ({"published_to": period("2024-1-14")}, "b.test/"),
        ({"published_to": period("2024-01"), "without_copies": True}, "b.test/"),
        ({"published_to": period("2024-01"), "without_copies": True, "classes": {"report"}}, "a.test/0"),
        ({"classes": {"front"}}, "a.test/ b.test/"),
    ],
)
def test_filters(study, wanted, found):
    assert urls(study, **wanted) == found.split()


def test_the_verdict_filter_leaves_out_pages_without_one():
    pages = [Page("k", "u", "s", relevant=verdict) for verdict in (True, False, None)]
    assert [PageFilter(relevant=True).admits(page) for page in pages] == [True, False, False]
    assert [PageFilter(relevant=False).admits(page) for page in pages] == [False, True, False]


def test_links_have_their_place_and_rel(study):
    rows = export(study, "page-links", "--language", "zh")
    assert [(row["place"], row["rel"]) for row in rows] == [("menu", ""), ("footer", "nofollow")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pages --relevant", "no page of this study has a verdict"),
        ("pages --class reprot", "the classes are front, report"),
        ("pages --language German", "two letters"),
        ("pages --published-from 05/01/2024", "write 2024, 2024-05 or 2024-05-01"),
        ("sites --language en", "apply to the tables pages and page-links"),
    ],
)
def test_mistakes(study, arguments, message):
    run = topiccrawl("export", study, *arguments.split(), check=False)
    assert (bool(run.returncode), run.stdout) == (True, "")
    assert message in " ".join(run.stderr.split())


def test_markdown_files(study, tmp_path):
    run = topiccrawl("export", study, "pages", "--format", "markdown", cwd=tmp_path)
    assert "Wrote 8 pages to pages." in run.stderr
    [path] = (tmp_path / "pages" / "a.test").glob("1-*.md")
    _, front, text = path.read_text().split("---\n")
    assert 'published: "2024-02-15"\nauthor: "Ann Reed"\n' in front
    assert text.startswith(f"\n{TEXTS[1]}\n\n## Outlook\n\n")
    again = topiccrawl(
        "export", study, "pages", "--format=markdown", "--no-copies", "--out", tmp_path / "pages"
    )
    assert "also holds 1 Markdown file from before" in " ".join(again.stderr.split())


def test_a_pages_text_stays_text_in_markdown():
    page = {"title": 'a"\n---\nb: c', "text": "<img src=x>\n# [a](b) *c* snake_case\n---", "author": ""}
    assert as_markdown(page).splitlines() == [
        *("---", r'title: "a\"\n---\nb: c"', "---", ""),
        *(r"\<img src=x>", "", r"\# \[a\](b) \*c\* snake_case", "", r"\---"),
    ]
