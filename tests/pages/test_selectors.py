import pytest

from support.programs import export
from support.web import crawl, serve
from topiccrawl.crawl.site_selectors import SiteSelectors, as_remembered
from topiccrawl.errors import UserError
from topiccrawl.pages.parse import parse_page
from topiccrawl.pages.selectors import Selectors

PAGE = """<meta name=date content=2020-01-01><meta name=author content="Reef News"><h1>Corals</h1>
    <p>A long notice that the site puts on every page, and that has more words than the post itself.</p>
    <font id=post>Fewer corals<sup class=note><a href=/note>[1]</a></sup> this year.<p>Much fewer.</p></font>
    <footer><i class=when>3 May 2024</i> <i class=who>By Ann Reed</i> <i class=who>Bo Li</i></footer>"""
MINE = Selectors("#post", ".note", ".when", ".who")


def test_selectors_stand_above_the_rules():
    page = parse_page("http://a.org/post", PAGE.encode(), None, MINE)
    assert page.text == "Fewer corals this year.\nMuch fewer."
    assert (page.published, page.author) == ("2024-05-03", "Ann Reed; Bo Li")
    assert [(link.url, link.place) for link in page.links] == [("http://a.org/note", "menu")]


def test_the_rules_apply_where_a_selector_matches_nothing():
    plain, page = (
        parse_page("http://a.org/post", PAGE.encode(), None, Selectors(*[name] * 4)) for name in ("", "#x")
    )
    assert (page.text, page.published, page.author) == (plain.text, "2020-01-01", "Reef News")


@pytest.mark.parametrize("body", ["html", "body", "tr", "td", "table", "*"])
def test_any_element_can_be_the_body(body):
    html = b"<table><tr><td>One<td>two</table>"
    assert parse_page("http://a.org/post", html, None, Selectors(body)).text.split() == ["One", "two"]


def test_a_folders_selectors_stand_above_its_hosts(tmp_path):
    (tmp_path / "s.csv").write_text("Site;Body\nhttps://www.a.org/;main, article\na.org/blog/*;#post\n")
    selectors = SiteSelectors(as_remembered(as_remembered(str(tmp_path / "s.csv"))))
    urls = ["a.org/x", "docs.a.org/", "a.org/blog/1", "a.org/blogs", "b.org/"]
    assert [selectors.of(f"http://{url}").body for url in urls] == [
        *["main, article"] * 2,
        "#post",
        "main, article",
        "",
    ]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("site,body\na.org,//div", "line 2, body: invalid CSS selector"),
        ("site,body\nReef News,p", "line 2: 'Reef News' is not a site"),
        ("site,body\na.org,p\nwww.a.org,div", "line 3: a.org is listed twice"),
        ("site,text\na.org,p", "has no selector"),
    ],
)
def test_mistakes_in_the_sheet(tmp_path, sheet, message):
    (tmp_path / "s.csv").write_text(sheet)
    with pytest.raises(UserError, match=message):
        as_remembered(str(tmp_path / "s.csv"))


def test_a_misspelt_column_is_named(tmp_path, capsys):
    (tmp_path / "s.csv").write_text("site,body,auther,remarks\na.org,p,.who,\n")
    assert as_remembered(str(tmp_path / "s.csv")) == '{"a.org":{"body":"p"}}'
    said = capsys.readouterr().err
    assert "Left out: the column 'auther'" in said and "remarks" not in said


def test_a_crawl_remembers_its_selectors_and_reads_only_their_sites_again(tmp_path):
    study, sheet = tmp_path / "study.sqlite", tmp_path / "selectors.csv"
    sheet.write_text(f"site,body,noise,date,author\na.test,{','.join(MINE)}\nc.test,p\ntypo.test,p")
    pages = {
        "http://a.test/": PAGE,
        "http://a.test/note": PAGE.replace("Fewer", "More"),
        "http://b.test/": PAGE,
        "http://c.test/": "<div>No paragraph</div>",
    }
    with serve(pages) as web:
        seeds = "http://a.test/,http://b.test/,http://c.test/"
        crawl("forward", study, web.url, seeds=seeds, hops=0, pages_per_site=1)
        said = crawl("forward", study, web.url, selectors=sheet).stderr
        assert "Reading 2 pages again" in said and "selectors for typo.test, of which" in said
        assert "the body selector 'p' matches nothing on the 1 page read of c.test" in said
        assert said.count("matches nothing") == 1
        sheet.unlink()
        assert "again" not in crawl("forward", study, web.url, pages_per_site=2).stderr
    rows = export(study, "pages", "--text")
    assert {row["url"]: (row["text"][:6], row["published"]) for row in rows} == {
        "http://a.test/": ("Fewer ", "2024-05-03"),
        "http://a.test/note": ("More c", "2024-05-03"),
        "http://b.test/": ("Corals", "2020-01-01"),
        "http://c.test/": ("No par", ""),
    }
