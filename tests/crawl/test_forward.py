"""The forward spider on made-up webs."""

import csv
import json
from xml.etree import ElementTree

import pytest

from support.programs import export, topiccrawl
from support.web import crawl, page, redirect, serve, site

LINKS = {
    "http://www.cs.b.edu/": 3,
    "http://ai.cs.b.edu/": 4,
    "http://weak.c.edu/": 2,
    "http://www.b.edu/": 5,
    "http://mail.b.edu/": 3,
    "http://shop.com/": 3,
    "http://gone.d.edu/": 3,
    "http://partner.e.edu/": 12,
    "http://beian.miit.gov.cn/": 12,
}
WEB = {
    **site("cs.a.edu", 12, LINKS),
    **site("www.cs.b.edu", 4, {"http://cs.a.edu/unlisted": 1, "http://far.f.edu/": 3}),
    **site("ai.cs.b.edu", 2),
    **site("weak.c.edu", 2),
    **site("far.f.edu", 1),
    "http://cs.a.edu/unlisted": page(title="=1+1", text="a bell \a"),
}


def by_site(study):
    return {row["site"]: row for row in export(study, "sites")}


def weights(study):
    return {(row["source"], row["target"]): int(row["weight"]) for row in export(study, "links")}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forward")
    with serve(WEB) as web:
        feeds = json.dumps(
            {str(folder / f"feed.{kind}"): {"format": kind} for kind in ("csv", "xml", "json")}
        )
        done = crawl("forward", folder / "s.sqlite", web.url, {"FEEDS": feeds}, seeds="cs.a.edu")
    return folder / "s.sqlite", done.stderr, web


def test_verdicts(crawled):
    sites = by_site(crawled[0])
    assert {
        name: (row["status"], row["reason"].split(":")[0], row["crawl_state"]) for name, row in sites.items()
    } == {
        "cs.a.edu": ("seed", "a seed", "complete"),
        "cs.b.edu": ("included", "link strength", "complete"),
        "gone.d.edu": ("included", "link strength", "dead"),
        "weak.c.edu": ("rejected", "link strength", ""),
        "partner.e.edu": ("rejected", "link strength", ""),
        "beian.miit.gov.cn": ("rejected", "link strength", ""),
        "b.edu": ("rejected", "domain structure", ""),
        "shop.com": ("rejected", "domain structure", ""),
        "mail.b.edu": ("rejected", "blocklist", ""),
    }
    assert (sites["cs.a.edu"]["pages"], sites["cs.a.edu"]["url"]) == ("13", "http://cs.a.edu/")
    assert sites["cs.b.edu"]["pages"] == "6"


def test_links_are_rolled_up_and_footers_count_once(crawled):
    found = weights(crawled[0])
    assert found["cs.a.edu", "cs.b.edu"] == 4
    assert found["cs.b.edu", "cs.a.edu"] == 1
    assert found["cs.a.edu", "partner.e.edu"] == found["cs.a.edu", "beian.miit.gov.cn"] == 1
    assert found["cs.b.edu", "far.f.edu"] == 3


def test_only_members_are_asked_and_no_page_twice(crawled):
    asked = crawled[2].asked()
    assert len(asked) == len(set(asked))
    hosts = {url.split("/")[2].removeprefix("www.") for url in crawled[2].asked(robots=True)}
    assert hosts == {"cs.a.edu", "cs.b.edu", "ai.cs.b.edu", "gone.d.edu"}


def test_the_run_reports(crawled):
    for words in (
        "Seed cs.a.edu: the whole site",
        "Profile: academic",
        "3 by link strength",
        "topiccrawl map",
    ):
        assert words in crawled[1]
    assert "Pages: 19 stored" in topiccrawl("status", crawled[0]).stdout


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        (
            "www.b.edu",
            ["rejected", "general site of the university b.edu", "cs.a.edu (5)", "-> http://www.b.edu/"],
        ),
        ("ai.cs.b.edu", ["part of cs.b.edu", "included"]),
        ("far.f.edu", ["never judged", "cs.b.edu (3)"]),
        ("http://gone.d.edu/", ["skipped: host unreachable", "0 pages, dead"]),
    ],
)
def test_why(crawled, subject, words):
    answer = topiccrawl("why", crawled[0], subject).stdout
    assert all(word in answer for word in words), answer


def test_page_text_stays_text_in_exports_and_feeds(crawled):
    assert "'=1+1" in {row["title"] for row in export(crawled[0], "pages")}
    with crawled[0].with_name("feed.csv").open() as feed:
        titles = [row["title"] for row in csv.DictReader(feed)]
    assert len(titles) == 19
    assert "'=1+1" in titles
    assert len(ElementTree.parse(crawled[0].with_name("feed.xml")).findall("item/title")) == 19
    fed = json.loads(crawled[0].with_name("feed.json").read_text())
    assert ["http://cs.a.edu/", "cs.a.edu", "link"] in [link[:3] for item in fed for link in item["links"]]
    lines = topiccrawl("export", crawled[0], "pages", "--format", "jsonl", "--text").stdout.splitlines()
    assert "=1+1" in {json.loads(line)["title"] for line in lines}


def test_mongodb_gives_the_same_exports(crawled, mongodb_uri):
    with serve(WEB) as web:
        crawl("forward", mongodb_uri, web.url, seeds="cs.a.edu")
    for table in ("sites", "links", "page-links", "skipped"):
        assert export(mongodb_uri, table) == export(crawled[0], table)


def test_other_thresholds_download_nothing_twice(tmp_path, crawled):
    study = tmp_path / "s.sqlite"
    with serve(WEB) as web:
        crawl("forward", study, web.url, seeds="cs.a.edu", min_links=2, hops=2)
        sites = by_site(study)
        assert [sites[name]["layer"] for name in ("weak.c.edu", "far.f.edu")] == ["1", "2"]
        assert sites["weak.c.edu"]["status"] == sites["far.f.edu"]["status"] == "included"
        web.log.clear()
        crawl("forward", study, web.url, min_links="", hops="")
        assert web.asked() == []
    assert (by_site(study), weights(study)) == (by_site(crawled[0]), weights(crawled[0]))


def test_open_profile_spellings_accounts_and_private_suffixes(tmp_path):
    targets = "a.uk.com b.uk.com a.github.io b.github.io brand.com shop.brand.com m.facebook.com/labA facebook.com/labA"
    links = {
        f"http://{target}": 3 for target in [*targets.split(), "facebook.com/labB", "bit.ly", "www.a.org/1"]
    }
    with serve(site("a.org", 3, links)) as web:
        crawl(
            "forward",
            tmp_path / "s.sqlite",
            web.url,
            {"RETRY_TIMES": 0},
            seeds="http://a.org,https://www.a.org/",
        )
    members = {name for name, row in by_site(tmp_path / "s.sqlite").items() if row["status"] != "rejected"}
    assert members == {"a.org", *targets.split()[:5], "facebook.com/laba", "facebook.com/labb"}
    assert ("a.org", "a.org") not in weights(tmp_path / "s.sqlite")


def test_moves_and_redirects(tmp_path):
    pages = {
        "http://old.org/": redirect("http://new.org/", 301),
        **site("new.org", 2, {"/out": 1}),
        "http://new.org/out": redirect("http://elsewhere.org/"),
        "http://refresh.org/": '<meta http-equiv=refresh content="0;url=http://www.x.edu/lab/">',
        "http://www.x.edu/lab/": page("/lab/people", "/admissions", "http://old.org/"),
        "http://www.x.edu/lab/people": page(),
        "http://closed.org/": redirect("http://login.org/?next=http%3A%2F%2Fwww.closed.org%2F"),
    }
    with serve(pages) as web:
        crawl("forward", tmp_path / "s.sqlite", web.url, seeds="old.org,refresh.org,closed.org")
    sites = by_site(tmp_path / "s.sqlite")
    assert {name: row["pages"] for name, row in sites.items() if row["status"] == "seed"} == {
        "closed.org": "0",
        "new.org": "2",
        "x.edu/lab": "3",
    }
    assert weights(tmp_path / "s.sqlite") == {
        ("closed.org", "login.org"): 1,
        ("new.org", "elsewhere.org"): 1,
        ("x.edu/lab", "new.org"): 1,
        ("x.edu/lab", "x.edu"): 1,
    }


def test_budgets_are_exact(tmp_path):
    links = {f"http://s{n}.org/": 3 + n for n in range(4)}
    with serve({**site("a.org", 101, links), **site("s3.org", 30)}) as web:
        crawl(
            "forward",
            tmp_path / "a.sqlite",
            web.url,
            {"CONCURRENT_REQUESTS_PER_DOMAIN": 16},
            seeds="a.org",
            max_pages=10,
        )
        assert len(export(tmp_path / "a.sqlite", "pages")) == len(web.asked()) == 10
        crawl("forward", tmp_path / "b.sqlite", web.url, seeds="s3.org,a.org", pages_per_site=3)
        crawl("forward", tmp_path / "c.sqlite", web.url, seeds="a.org", max_sites=1)
    assert [row["url"] for row in export(tmp_path / "b.sqlite", "pages")] == [
        f"http://{host}/{path}" for host in ("a.org", "s3.org") for path in ("", "1", "2")
    ]
    assert by_site(tmp_path / "b.sqlite")["a.org"]["crawl_state"] == "capped"
    sites = by_site(tmp_path / "c.sqlite")
    assert (sites["s3.org"]["status"], sites["s2.org"]["reason"][:10]) == ("included", "site limit")


def test_seeds_without_links_end_and_say_why(tmp_path):
    with serve({f"http://{name}.org/": page() for name in "abc"}) as web:
        said = crawl("forward", tmp_path / "s.sqlite", web.url, seeds="a.org,see notes,b.org,c.org").stderr
    assert "entry 2: 'see notes'" in said
    assert "no links are left" in said
    assert "link to no other site" in said
