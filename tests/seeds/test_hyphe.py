"""Moving in from Hyphe: its corpus as seeds, exclusions and tags."""

import json

import pytest

from support.programs import export
from support.web import crawl, page, serve
from topiccrawl.errors import UserError
from topiccrawl.sites.hyphe import read_corpus
from topiccrawl.sites.seed_lists import read_seeds

CORPUS = """"ID","NAME","STATUS","PREFIXES AS URL","HOME PAGE","type (TAGS)","kind (TAGS)"
"1","Reef","IN","http://reef.org https://reef.org http://www.reef.org http://reefblog.net","http://reef.org/","NGO|science","big"
"2","Lab","IN","https://host.org/lab http://host.org/lab","http://host.org/lab/start.html","",""
"3","Shop","OUT","http://shop.com https://shop.com","http://shop.com/","shop",""
"4","Maybe","UNDECIDED","http://maybe.org","http://maybe.org/","",""
"5","Forum","OUT","http://reef.org/forum","","",""
"""


@pytest.mark.parametrize(
    ("content", "sites"),
    [
        (CORPUS, ["reef.org", "reefblog.net", "host.org/lab"]),
        (CORPUS.replace('","', '";"'), ["reef.org", "reefblog.net", "host.org/lab"]),
        (
            "NAME,PREFIXES AS LRU,STATUS\nA,s:http|h:org|h:a|p:lab| s:http|h:org|h:a|h:www|p:lab|,IN",
            ["a.org/lab"],
        ),
        ("NAME,PREFIXES,STATUS\nA,http://a.org/one.html,IN\nB,http://b.org,OUT", ["a.org/one.html"]),
        ("NAME,STATUS,HOME PAGE\nA,IN,http://a.org/\nB,DISCOVERED,http://b.org/", ["a.org"]),
        ("name,status,home page\nA,active,http://a.org/\nB,closed,http://b.org/", ["a.org", "b.org"]),
    ],
    ids=["commas", "semicolons", "LRUs", "a page", "no prefixes", "not from Hyphe"],
)
def test_the_entities_that_are_in_become_seeds(tmp_path, content, sites):
    (tmp_path / "corpus.csv").write_text(content)
    assert [seed.site for seed in read_seeds(str(tmp_path / "corpus.csv")).seeds] == sites


def test_the_json_export_is_read_as_the_csv_export_is(tmp_path):
    prefixes = ["http://reef.org", "http://www.reef.org", "http://reefblog.net"]
    entities = [
        {"NAME": "Reef", "STATUS": "IN", "PREFIXES AS URL": prefixes, "TAGS": {"type": ["NGO", "science"]}},
        {"NAME": "Shop", "STATUS": "OUT", "PREFIXES AS URL": ["http://shop.com"], "TAGS": ""},
    ]
    path, text = tmp_path / "corpus.json", json.dumps({"exportTimestamp": 1, "webentities": entities})
    path.write_text(text, encoding="utf-8-sig")
    assert [(one.status, [seed.site for seed in one.seeds], one.tags) for one in read_corpus(str(path))] == [
        ("IN", ["reef.org", "reefblog.net"], {"type": "NGO; science"}),
        ("OUT", ["shop.com"], {}),
    ]
    path.write_text(text[:-20])
    with pytest.raises(UserError, match="not a whole JSON export of Hyphe"):
        read_seeds(str(path))


def test_statuses_prefixes_and_tags_become_decisions(tmp_path):
    header, *rows = CORPUS.splitlines()
    twin = '"6","Reef, again","IN","http://www.reef.org","","","","large"'
    (tmp_path / "corpus.csv").write_text(
        "\n".join([f'{header},"size (TAGS)"', *(f'{row},""' for row in rows), twin])
    )
    pages = {
        "http://reef.org/": page("/forum/", "http://shop.com/", "http://maybe.org/"),
        "http://reefblog.net/": page("http://host.org/lab/"),
        "http://host.org/lab/start.html": page("http://reefblog.net/"),
        "http://shop.com/": page(),
        "http://maybe.org/": page(),
    }
    with serve(pages) as web:
        study = tmp_path / "s.sqlite"
        said = crawl("forward", study, web.url, seeds=tmp_path / "corpus.csv", min_links=1).stderr
    sites = {row["site"]: row for row in export(study, "sites")}
    members = {name: row["status"] for name, row in sites.items() if row["status"] != "rejected"}
    assert members == {"reef.org": "seed", "host.org/lab": "seed", "maybe.org": "included"}
    assert "excluded by you" in sites["shop.com"]["reason"] and "http://shop.com/" not in web.asked()
    assert (sites["reef.org"]["type"], sites["reef.org"]["hyphe_kind"]) == ("NGO; science", "big")
    links = {(row["source"], row["target"]) for row in export(study, "links")}
    assert {("host.org/lab", "reef.org"), ("reef.org", "host.org/lab")} <= links
    assert (
        "excluded by you" in sites["reef.org/forum"]["reason"] and "http://reef.org/forum/" not in web.asked()
    )
    assert sites["reef.org"]["size"] == "large" and "2 OUT as exclusions" in said
