"""Markdown is checked by what a CommonMark parser makes of it."""

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from topiccrawl.pages.parse import parse_page
from topiccrawl.reports.markdown_text import markdown_of
from topiccrawl.storage import Page
from topiccrawl.storage.rows import page_row, row_page

RENDER = MarkdownIt("commonmark").enable("table").render


def parse(html):
    return parse_page("http://a.org/", html.encode(), "text/html; charset=utf-8")


def markdown(html):
    page = parse(html)
    return markdown_of(page.text, page.headings, page.structure)


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        ("<p>10<sup>3</sup> m of CO<sub>2</sub>", ["10<sup>3</sup> m of CO<sub>2</sub>"]),
        (
            "<p>See<a href='/a_(b)'> *this* </a>and <a href=/a_(b)>this</a>",
            [r"See [\*this\*](http://a.org/a_%28b%29) and [this](http://a.org/a_%28b%29)"],
        ),
        (
            "<p>Our code 3 is <a href=/c>code</a> 2<sup>3</sup>",
            ["Our code 3 is [code](http://a.org/c) 2<sup>3</sup>"],
        ),
        ("<p>Look!<a href=/x>x</a> <a href=javascript:go()>y</a>", [r"Look\![x](http://a.org/x) y"]),
        ("<p>Run <code>a_b *c*</code> or <code>`<i>&lt;b></i></code>", [r"Run `a_b *c*` or \`\<b>"]),
        ("<h2><a href=http://b.org/>B</a><a href=#b>¶</a></h2>", ["## [B](http://b.org/)"]),
        ("<ol start=9><li>a<ul><li>b</ul><li><p>c<p>d</ol>", ["9. a", "   - b", "10. c", "", "    d"]),
        ("<ol reversed><li>a<li>b</ol>", ["2. a", "1. b"]),
        ("<blockquote><p>a<p>b</blockquote>c", ["> a", ">", "> b", "", "c"]),
        (
            "<pre>if a:\n\n  <b>b</b> = '```'</pre><pre>c</pre>",
            ["````", "if a:", "", "  b = '```'", "````", "", "```", "c", "```"],
        ),
        ("<table><tr><td><h1>A</h1><td>b<tr><td>c<td>d</table>", ["# A", "", "b", "", "c d"]),
    ],
)
def test_structure(html, lines):
    assert markdown(html).split("\n") == lines


@pytest.mark.parametrize("cell", ["<td>{}", "<td><p>{}</p>", "<td>\n<div>{}</div>\n"])
def test_values_stay_in_their_columns(cell):
    rows = [["Site", "2023", "2024"], ["South shelf", "", "35"], ["", "a|b", ""]]
    html = "".join("<tr>" + "".join(map(cell.format, row)) for row in rows)
    spans = "<tr><td rowspan=2>North<td colspan=2>none<tr><td>1<td>2"
    [table] = turbohtml.parse(RENDER(markdown(f"<p>Counts<table>{html}{spans}</table>"))).tables()
    assert table == [*rows, ["North", "none", ""], ["", "1", "2"]]


def test_a_text_that_a_pipeline_has_changed_is_exported_as_it_now_is():
    page = parse("<ul><li>Write to <a href=/ann>Ann</a></ul>")
    assert markdown_of("Write to X", [], page.structure) == "Write to X"


@pytest.mark.parametrize("full_text", ["", "a", "Menu\na"])
def test_the_structure_is_stored_with_the_text(full_text):
    page = Page("k", "u", "s", text="a", full_text=full_text, structure=parse("<li>a").structure)
    stored = row_page(page_row(page))
    assert (stored.text, stored.full_text, stored.structure) == ("a", full_text or "a", page.structure)


TAGS = [
    f"<{tag}>" for tag in "p br li ol /ol blockquote pre /pre code /code sup /sup /a table tr td h2".split()
]
TEXTS = "&lt;img&#32;src=x> ` ``` ! [ ](x) \\ | * # &amp;lt; word".split()


@given(st.lists(st.sampled_from([*TAGS, *TEXTS, " ", "\n", "<a href=/x>"]), max_size=25).map("".join))
def test_a_pages_text_stays_text(html):
    shown = turbohtml.parse(RENDER(markdown(html)))
    assert not shown.select("img,em,strong,h1")
    assert {link.attr("href") for link in shown.select("a")} <= {"http://a.org/x"}
    assert "".join(parse(html).text.split()) in "".join(shown.text.split()) or shown.select("table")
