import json

import pytest

from topiccrawl.pages.dates import date_in
from topiccrawl.pages.parse import parse_page

ENGLISH = (
    "<p>The divers counted fewer corals than the year before, and the water of the bay was warmer than ever."
)
GERMAN = (
    "<p>Die Taucher haben in diesem Jahr viel weniger Korallen gezählt als im letzten, und das Wasser war auch "
    "noch nie so warm wie jetzt, wie sie uns nach der langen Reise gesagt haben."
)
CHINESE = "<p>潜水员发现珊瑚比去年更少了，海水的温度也是有记录以来最高的。"


def parse(html, url="http://a.org/news/corals"):
    return parse_page(url, html.encode(), "text/html; charset=utf-8")


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def below_headline(line):
    return f"<h1>Corals in decline</h1><div>{line}</div>{ENGLISH * 5}"


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        ("2024-05-03T08:00:00Z", "", "2024-05-03"),
        ("发布时间：2024年5月3日08:00", "", "2024-05-03"),
        ("Friday, May 3rd, 2024", "", "2024-05-03"),
        ("3. März 2024", "", "2024-03-03"),
        ("3 de mayo de 2024", "", "2024-05-03"),
        ("03.05.24", "", "2024-05-03"),
        ("25/05/2024", "", "2024-05-25"),
        ("05/25/2024", "de", "2024-05-25"),
        ("03/05/2024", "en-us", "2024-03-05"),
        ("03/05/2024", "en-gb", "2024-05-03"),
        ("03/05/2024", "en", None),
        ("May 2024", "", None),
        ("2024-02-30", "", None),
        ("1970-01-01T00:00:00Z", "", None),
        ("version 1.2.10.4", "", None),
    ],
)
def test_dates_as_pages_write_them(text, locale, day):
    assert str(date_in(text, locale)) == str(day)


@pytest.mark.parametrize(
    ("html", "day"),
    [
        ('<meta property="article:published_time" content="2024-05-03T10:00+02:00">', "2024-05-03"),
        (
            json_ld({"@graph": [{"datePublished": "2024-05-03"}]}) + below_headline("1 June 2024"),
            "2024-05-03",
        ),
        ('<meta name=date content="2024-05-02T23:30:00Z">' + below_headline("3 May 2024"), "2024-05-03"),
        (below_headline("Posted 3 May 2024, updated 1 June 2024"), "2024-05-03"),
        (below_headline("<time datetime=2024-05-03>2 days ago</time>"), "2024-05-03"),
        (below_headline(f"Berlin, 3 May 2024 – {ENGLISH[3:] * 2}"), "2024-05-03"),
        (below_headline(f"Ann Reed (3 May 1920 – 1 June 2001) was a diver. {ENGLISH[3:]}"), ""),
        (below_headline("In office 3 May 2003 – 1 June 2011"), ""),
        (below_headline("The first count of the corals in this bay was on 3 May 2004."), ""),
        (below_headline("Last updated 1 June 2024"), ""),
        ('<meta property="article:modified_time" content="2024-06-01">', ""),
        (
            "<h1>Ann Reed</h1><ul><li>3 May 2024: a talk<li>1 May 2024: a paper<li>2 April 2024: a grant</ul>",
            "",
        ),
        (
            f"<h1>Corals</h1>{ENGLISH}<ul><li><a href=/x>What the vote of 3 May 2024 means for reefs</a></ul>",
            "",
        ),
        (below_headline("") + "<div id=comments>3 May 2024</div>", ""),
    ],
)
def test_published(html, day):
    assert parse(html).published == day


@pytest.mark.parametrize(
    ("html", "day"),
    [
        ('<meta property="article:modified_time" content="2024-06-01">', "2024-06-01"),
        (
            json_ld({"dateModified": "2024-05-31T23:00:00Z"}) + below_headline("更新于 2024-06-01"),
            "2024-06-01",
        ),
        (below_headline("Posted 3 May 2024, updated June 1, 2024"), "2024-06-01"),
        (f"<h1>Ann Reed</h1>{ENGLISH}<footer>Last modified: Sat, 1 June 2024</footer>", "2024-06-01"),
        (below_headline("3 May 2024") + "<footer>Site last updated 1 June 2024</footer>", ""),
        (json_ld({"datePublished": "2024-05-03", "dateModified": "0001-01-01"}), ""),
        (below_headline("3 May 2024"), ""),
    ],
)
def test_modified(html, day):
    assert parse(html).modified == day


@pytest.mark.parametrize(
    ("title", "html", "own"),
    [
        ("Corals - a count - Ocean Post", "<h1>Corals - a count</h1>", "Corals - a count"),
        ("Ocean Post | Corals", "<meta property=og:site_name content='Ocean Post'>", "Corals"),
        ("Corals | Ocean Post", "<h1 class=site-title>Ocean Post</h1>", "Corals"),
        ("Corals · Ocean Post", "<a href=/>Ocean Post</a>", "Corals"),
        ("Corals – Reef News", "<meta property=og:title content='Reef News'>", "Corals"),
        ("珊瑚正在减少_海洋网", "<h2>珊瑚正在减少</h2>", "珊瑚正在减少"),
        ("Corals - a count", "", "Corals - a count"),
    ],
)
def test_own_title(title, html, own):
    assert parse(f"<title>{title}</title>{html}", "http://reef-news.org/corals").own_title == own


def test_a_date_in_the_url_counts_and_one_on_a_front_page_does_not():
    assert parse(ENGLISH, "http://a.org/2024/05/03/corals/").published == "2024-05-03"
    assert parse(below_headline("3 May 2024"), "http://a.org/").published == ""


@pytest.mark.parametrize(
    ("html", "author"),
    [
        (
            json_ld({"author": [{"name": "Ann Reed"}, {"@type": "Person", "name": "Bo Li"}]}),
            "Ann Reed; Bo Li",
        ),
        (json_ld({"@graph": [{"author": {"@id": "#1"}}, {"@id": "#1", "name": "Ann Reed"}]}), "Ann Reed"),
        (
            "<meta name=citation_author content='Reed, Ann'><meta name=citation_author content='Li, Bo'>",
            "Reed, Ann; Li, Bo",
        ),
        ("<meta name=author content='By Ann Reed and Bo Li'>", "Ann Reed; Bo Li"),
        (below_headline("By Ann Reed | 3 May 2024"), "Ann Reed"),
        (below_headline("3 May 2024 <a rel=author href=/ann>Ann Reed</a> 4 comments"), "Ann Reed"),
        (below_headline("2024年5月3日 作者：王芳 来源：海洋网"), "王芳"),
        (
            "<meta name=author content=Reefs><meta property=og:site_name content=Reefs>"
            + below_headline("Von Bo Li"),
            "Bo Li",
        ),
        (
            "<meta property=article:author content=https://facebook.com/reefs><meta name=author content=admin>",
            "",
        ),
        (below_headline("2024-05-03 作者：王芳 摄影：李波"), "王芳"),
        (below_headline("2024-05-03 作者： 点击数：12"), ""),
        (below_headline("3 May 2024, by Ann Reed ann@a.org"), "Ann Reed"),
        (below_headline("3 May 2024") + "<p>By reading the logs, we found the cause", ""),
        (
            below_headline("3 May 2024") + "<i hidden itemprop=author><meta itemprop=name content=ann9></i>",
            "ann9",
        ),
        (
            below_headline("3 May 2024")
            + f"{ENGLISH * 9}<div id=comments><i itemprop=author>Bo Li</i></div>",
            "",
        ),
        ("<meta name=author content='John Doe'>", ""),
        ("<meta name=author content='Ann Reed, Ap National Security Writer'>", "Ann Reed"),
        ("<meta name=author content='Ann Reed, MS, and BO LI, Reefs.com'>", "Ann Reed; BO LI"),
        (below_headline("Reefs are being killed by warm water"), ""),
        (json_ld({"author": [None, 7, {"name": {}}, {"@id": []}], "@type": {}, "datePublished": 7}), ""),
        ('<script type="application/ld+json">{"author": </script>', ""),
    ],
)
def test_author(html, author):
    assert parse(html).author == author


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<html lang=zh-CN><p>Home", "zh"),
        ("<meta property=og:locale content=pt_BR>", "pt"),
        (ENGLISH, "en"),
        (f"<html lang=en>{GERMAN}", "de"),
        (f"<html lang=en>{CHINESE * 3}{ENGLISH}", "zh"),
        ("<html lang=en><p>" + "Hyung Won Chung, Le Hou, Shayne Longpre, Barret Zoph, Yi Tay. " * 4, "en"),
        (f"<html lang=cn>{CHINESE}", "zh"),
        (f"<html lang=en>{CHINESE}<pre>{'for the item in the list and more: pass ' * 50}</pre>", "zh"),
        (f"<html lang=de>{ENGLISH * 3}", "en"),
        (f"<html lang=en-us>{GERMAN * 2}", "de"),
        ("<html lang=de><p>Home and news of the club", "de"),
        ("<html lang=zh><p>サンゴの数は去年よりも少なくなっていると、ダイバーたちは話しています。", "ja"),
        ("<html lang=zn><p>Menu", ""),
        ("<html lang='{{ lang }}'><p>Menu", ""),
    ],
)
def test_language(html, language):
    assert parse(html).language == language


def test_canonical_and_translations():
    page = parse(
        """<link rel=Canonical href="/post#top"><link rel=alternate href=/feed type=application/rss+xml>
        <link rel=alternate hreflang=de href=/de/post><link rel=alternate hreflang=x-default href=/de/post>"""
    )
    assert (page.canonical, page.translations) == ("http://a.org/post", ["http://a.org/de/post"])
    assert page.links == []


@pytest.mark.parametrize(
    ("path", "is_dated"),
    [
        *((path, False) for path in ("tags/", "tags/.net/", "en/category/reefs", "categories/kelp/page/2/")),
        *((path, False) for path in ("archives/", "archives/2024/05/", "page/3/", "blog/page/3/index.html")),
        *((path, True) for path in ("archives/2024/", "category/kelp/a-post/", "category/a-post.html")),
        *((path, True) for path in ("page/3", "page/about/", "a-post/page/2/", "price-tags/")),
    ],
)
def test_an_index_of_posts_does_not_take_the_dates_of_its_newest(path, is_dated):
    dates = json_ld({"datePublished": "2024-05-03", "dateModified": "2024-06-01"})
    page = parse(dates + below_headline("3 May 2024"), f"http://a.org/{path}")
    assert (page.published, page.modified) == (("2024-05-03", "2024-06-01") if is_dated else ("", ""))


@pytest.mark.parametrize("site", ["Ann's Blog", "小明的博客"])
def test_a_title_loses_the_name_of_someones_blog(site):
    assert parse(f"<title>Kelp - a guide | {site}</title>{ENGLISH}").own_title == "Kelp - a guide"
