"""The providers that read a file or a study, and one of a user's own."""

import asyncio

import pytest
from scrapy.settings import Settings

from support.community import ALL_STEPS, FORWARD, PAGE_LINKS, PAGES, S1, S2, admitted, expand, sites_of
from support.web import page, serve
from topiccrawl.backlinks.answers import Answer, Answers, Backlink, Evidence
from topiccrawl.backlinks.provider import Target
from topiccrawl.backlinks.providers.file import FileProvider
from topiccrawl.errors import UserError
from topiccrawl.storage import open_stored

OWN_PROVIDER = """
from topiccrawl.backlinks.answers import Answer, Backlink, Evidence
from topiccrawl.backlinks.provider import BulkProvider

class Mine(BulkProvider):
    async def look_up(self, targets, study):
        urls = ["HTTP://CS.Two.edu", "no address"]
        return {"cs.s1.edu": Answer([Backlink(url, Evidence.COUNT, 7) for url in urls])}
"""


def links_in(tmp_path, text, site="x.org"):
    (path := tmp_path / "links.csv").write_text(text)
    provider = FileProvider("file", Settings({"BACKLINK_FILE": str(path)}))
    return asyncio.run(provider.look_up([Target(site, subhosts=True)], None))[site].links


def test_a_backlink_export_gives_all_steps_and_is_read_anew_by_each_run(tmp_path, study, web):
    rows = [f"{url},http://{target}/" for url, targets in PAGE_LINKS.items() for target in targets]
    options = ["--provider", "file", "-s", "BACKLINK_FILE=links.csv"]
    (tmp_path / "links.csv").write_text("\n".join(["Referring page URL,Target URL", *rows]))
    expand(study, web.url, *options, cwd=tmp_path)
    assert admitted(study) == ALL_STEPS
    (tmp_path / "links.csv").write_text(f"source,target,weight\ncs.two.edu,{S1},3\ncs.b2.edu,{S1},2")
    expand(study, web.url, *options, cwd=tmp_path)
    assert admitted(study) == FORWARD | {"cs.two.edu": "back"}


def test_a_page_that_two_counts_hold_counts_once(tmp_path, study):
    counts = {"cs.twice.edu": (2, 2), "cs.pooled.edu": (2, 1), "cs.two.edu": (1, 1)}
    rows = [
        f"{host},{seed},{count}"
        for host in counts
        for seed, count in zip((S1, S2), counts[host], strict=True)
    ]
    (tmp_path / "links.csv").write_text("\n".join(["source,target,weight", *rows]))
    twice = {
        f"http://cs.twice.edu/{path}": page("/1", f"http://{S1}/", f"http://{S2}/") for path in ("", "1")
    }
    with serve(PAGES | twice) as web:
        expand(study, web.url, "--provider", "file", "-s", "BACKLINK_FILE=links.csv", cwd=tmp_path)
    assert admitted(study) == FORWARD | {"cs.pooled.edu": "back"}
    assert sites_of(study)["cs.twice.edu"].reason.startswith("link strength: 2 pages")
    assert not [url for url in web.asked() if "cs.two.edu" in url]


def test_a_rerun_takes_in_the_answers_that_another_crawl_has_stored(own_copy, web, api):
    expand(own_copy, web.url, **api.variables())
    with open_stored(own_copy, create=True) as opened:
        Answers(opened).replace("other", S1, Answer([Backlink("http://cs.two.edu/", Evidence.COUNT, 7)]), 1)
    expand(own_copy, web.url, **api.variables())
    assert admitted(own_copy) == ALL_STEPS | {"cs.two.edu": "back"}


def test_another_study_answers_from_its_stored_pages(expanded, study, web):
    expand(study, web.url, "--provider", "study", "-s", f"BACKLINK_STUDY={expanded.study}")
    assert admitted(study) == ALL_STEPS


def test_a_provider_of_ones_own_is_one_class_named_in_settings(tmp_path, study, web):
    (tmp_path / "mine.py").write_text(OWN_PROVIDER)
    options = ["--provider", "mine", "-s", 'BACKLINK_PROVIDERS={"mine": "mine.Mine"}']
    expand(study, web.url, *options, PYTHONPATH=str(tmp_path))
    assert admitted(study) == FORWARD | {"cs.two.edu": "back"}


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("source,target\na.org,x.org\na.org,y.org", [("https://a.org/", Evidence.HOST, 1)]),
        (
            "From;To;Links\nA.org;www.x.org;2\na.org;lab.x.org;3\nb.org;x.org;0",
            [("https://a.org/", Evidence.COUNT, 5)],
        ),
        (
            "url_from,url_to\nhttp://a.org/,http://x.org/1\nhttp://a.org/,x.org/2",
            [("http://a.org/", Evidence.PAGE, 1)],
        ),
        ("source,target,count\na.org,x.org,", [("https://a.org/", Evidence.HOST, 1)]),
        ("source,target,count\nhttp://a.org/p,x.org,9", [("http://a.org/p", Evidence.PAGE, 1)]),
        ("source,target,weight\ngithub.com/lab,x.org,4", [("https://github.com/lab", Evidence.COUNT, 4)]),
        ("Source title,Source url,Target url\nHi,a.org/p,x.org", [("https://a.org/p", Evidence.PAGE, 1)]),
    ],
)
def test_a_row_is_a_page_a_count_or_a_bare_host(tmp_path, text, links):
    assert links_in(tmp_path, text) == links


def test_an_account_gets_only_the_links_to_itself(tmp_path):
    text = (
        "source,target\na.org,https://www.github.com/Lab/tool\nb.org,github.com/laboratory\nc.org,github.com"
    )
    assert [link.url for link in links_in(tmp_path, text, "github.com/lab")] == ["https://a.org/"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("source,target", "no rows"),
        ("site,links\na.org,3", "no column"),
        ("source,target\n1,2\n2,3", "line 2: its source or target is no URL"),
        ("source,target,weight\na.org,x.org,-1", "negative"),
    ],
)
def test_a_table_that_holds_no_backlinks_is_no_zero(tmp_path, text, words):
    with pytest.raises(UserError, match=words):
        links_in(tmp_path, text)
