"""`admit=evidence`, the default, in real crawls of synthetic webs and of recorded ones."""

import csv
import json
import shutil
from collections import Counter
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from support.community import admitted, sites_of
from support.programs import topiccrawl
from support.topics import TOPICS, charities
from support.web import crawl, replay, serve
from topiccrawl.errors import UserError
from topiccrawl.expansion.arguments import ExpandArguments
from topiccrawl.rules.dossier import FIRST_PAGES


def grow(study, topic, **arguments):
    with serve(topic.pages) as web:
        crawl("forward", study, web.url, seeds=",".join(topic.seeds), admit=None, **arguments)
    return web


def table(study, name):
    return list(csv.DictReader(topiccrawl("export", study, name).stdout.splitlines()))


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """The charities' web, in which one peer keeps crawlers out. Leave its study as it is."""
    topic, study = charities(), tmp_path_factory.mktemp("charities") / "study.sqlite"
    topic.pages["http://teesrivers.org/robots.txt"] = (200, b"User-agent: *\nDisallow: /", {})
    return SimpleNamespace(topic=topic, study=study, asked=grow(study, topic).asked())


@pytest.mark.parametrize("name", ["newspapers", "Chinese institutes"])
def test_the_peers_of_any_topic_are_admitted_and_no_site_on_another_subject(name, tmp_path):
    topic = TOPICS[name]()
    grow(tmp_path / "study.sqlite", topic)
    assert admitted(tmp_path / "study.sqlite").keys() == topic.peers - topic.dead


def test_a_site_that_cannot_be_read_is_a_near_miss_that_only_the_user_admits(grown):
    sites, unread = sites_of(grown.study), {*grown.topic.dead, "teesrivers.org"}
    assert admitted(grown.study).keys() == grown.topic.peers - unread
    assert unread <= {
        row["site"] for row in table(grown.study, "near-misses") if "not read: " in row["reason"]
    }
    assert "forbidden by robots.txt" in sites["teesrivers.org"].reason
    assert sites["wildbrook.org"].topic_score > 0.5 > sites["roofsforall.org"].topic_score


def test_the_look_obeys_robots_txt_and_its_cap(grown):
    asked = Counter(urlsplit(url).netloc for url in grown.asked)
    assert asked["roofsforall.org"] == FIRST_PAGES
    assert not {"teesrivers.org", "win-big.org", "waders.co.uk", "en.wikipedia.org"} & asked.keys()


def test_near_misses_come_likeliest_first_and_the_thresholds_foretell_the_members(grown):
    rows = table(grown.study, "near-misses")
    probabilities = [float(row["probability"]) for row in rows]
    assert probabilities == sorted(probabilities, reverse=True)
    assert {row["site"]: row["anchors"] for row in rows}["fenwaters.org"] == "Fen Waters"
    in_use = [row for row in table(grown.study, "thresholds") if row["in_use"] == "true"]
    assert [(row["argument"], int(row["admitted"])) for row in in_use] == [
        ("min_probability", len(admitted(grown.study)))
    ]


def test_words_steer_it_and_the_budgets_hold(tmp_path):
    topic, study = charities(), tmp_path / "study.sqlite"
    for seed in topic.seeds:  # A budget of one page reads only the front pages.
        topic.pages[seed] += topic.pages[f"{seed}page-4.html"].partition("</nav>")[2]
    with serve(topic.pages) as web:
        arguments = {
            "seeds": ",".join(topic.seeds),
            "topic": "eviction, landlords, rent",
            "pages_per_site": 1,
        }
        crawl("forward", study, web.url, admit=None, **arguments)
    assert "roofsforall.org" in admitted(study)
    assert max(Counter(urlsplit(url).netloc for url in web.asked()).values()) == 1


def test_it_learns_from_decisions_and_downloads_nothing_twice(grown, tmp_path):
    study = shutil.copy(grown.study, tmp_path / "study.sqlite")
    topiccrawl("exclude", study, "wildbrook.org", "saveourdart.com", "blueweir.eu")
    assert not set(grow(study, grown.topic).asked()) & grown.topic.pages.keys()
    assert (
        sites_of(study)["ottervalley.net"].probability < sites_of(grown.study)["ottervalley.net"].probability
    )


def test_a_host_that_a_provider_names_is_read_over_http_and_a_replay_repeats_it_all(tmp_path):
    topic, backlinks = charities(), tmp_path / "backlinks.csv"
    backlinks.write_text("source,target\nsource.org,avonwatch.org\n")
    topic.pages["http://source.org/"] = topic.pages["http://wildbrook.org/"]
    arguments = {"seeds": ",".join(topic.seeds), "provider": "file", "admit": None}
    settings = {"BACKLINK_FILE": backlinks}
    with serve(topic.pages) as web:
        crawl(
            "expand", tmp_path / "live", web.url, settings | {"WARC_RECORD": tmp_path / "warc"}, **arguments
        )
        crawl(
            "expand", tmp_path / "again", web.url, settings | {"WARC_REPLAY": tmp_path / "warc"}, **arguments
        )
    assert admitted(tmp_path / "live")["source.org"] == "back"
    assert table(tmp_path / "again", "sites") == table(tmp_path / "live", "sites")


def test_an_argument_selects_its_rule():
    def rule(**given):
        return ExpandArguments.parse(ExpandArguments.as_given(given)).admit

    assert [rule(), rule(min_links="3"), rule(count="pages"), rule(min_coupling="2"), rule(topic="reef")] == [
        *("evidence", "strength", "strength", "strength", "evidence")
    ]
    for given in ({"admit": "evidence", "min_links": "2"}, {"topic": "reef", "count": "pages"}):
        with pytest.raises(UserError, match="leave out one of the two"):
            rule(**given)
    with pytest.raises(UserError, match=r"min_evidence is gone.*min_probability"):
        rule(min_evidence="4")
    with pytest.raises(UserError, match="blocklist=FILE"):
        rule(keywords="")


def test_real_researchers_find_their_peers(shared, tmp_path):
    key, study = json.loads((shared / "webs" / "labs.key.json").read_text()), tmp_path / "study.sqlite"
    with replay(shared / "webs" / "labs.warc.gz") as proxy:
        crawl("forward", study, proxy, seeds=",".join(key["seeds"]["systems"]), admit=None)
    members = admitted(study)
    outsiders = [
        name for name in members if name.partition("/")[0] in key["services"] or name in key["general"]
    ]
    assert len(members.keys() & key["linked"]["systems"]) >= 0.8 * len(key["linked"]["systems"])
    assert len(outsiders) <= 0.05 * len(members)
