"""The user's block list and universities."""

import json
from importlib.resources import files

import pytest

from topiccrawl.errors import UserError
from topiccrawl.expansion.lists import read_blocklist, read_universities
from topiccrawl.files.shipped import list_lines, shipped_entries
from topiccrawl.rules.blocklist import Blocklist

SITES = ["spam.org", "shop.a.org", "news.a.org", "xn--bcher-kva.de", "github.com/bot", "a.org"]


def saved(tmp_path, text):
    (path := tmp_path / "list.csv").write_text(text, encoding="utf-8")
    return str(path)


@pytest.mark.parametrize(
    ("text", "rejected"),
    [
        ("# mine, for now\n[junk]\nSpam.org  shop # and, later, news", "spam.org shop.a.org"),
        ('"keyword"\n"spam.*"\n"*sho*"', "spam.org shop.a.org"),
        ("=spam.org; shop, =a.org", "spam.org shop.a.org a.org"),
        ("My list,\nReason,Site\nfake news,spam.org", "spam.org"),
        ("Not news\nKeywords\nshop", "shop.a.org"),
        ("Not news\nBlocklist\nshop", "shop.a.org"),
        ("shop\nsite", "shop.a.org"),
        ("https://www.spam.org/page\nbücher.de\ngithub.com/Bot/", "spam.org xn--bcher-kva.de github.com/bot"),
    ],
)
def test_a_block_list_is_read_as_people_write_it(tmp_path, text, rejected):
    blocklist = Blocklist.of_profile(False, read_blocklist(saved(tmp_path, text)))
    assert [site for site in SITES if not blocklist.check(site).passed] == rejected.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# to do", "no site or word"),
        ("shop\ncasino*", r"line 2: 'casino\*' would match no site"),
        ("web-shop", "no site"),
    ],
)
def test_entries_that_could_reject_nothing_are_refused(tmp_path, text, words):
    with pytest.raises(UserError, match=words):
        read_blocklist(saved(tmp_path, text))


def test_a_copy_of_a_shipped_list_is_read_whole():
    path = files("topiccrawl.rules") / "data" / "general_sites.txt"
    entries = {entry for line in list_lines(read_blocklist(str(path))) for entry in line}
    assert entries == shipped_entries("topiccrawl.rules", path.name)


def test_universities_are_whole_domains_and_a_bad_line_is_named(tmp_path, capsys):
    path = saved(tmp_path, "name,website\nETH,https://www.inf.ethz.ch/en/\nKTH,kth.se\nTUM,unknown")
    assert read_universities(path) == ["ethz.ch", "kth.se"]
    assert "line 4" in capsys.readouterr().err


def test_a_file_that_is_mostly_no_domains_is_refused(tmp_path):
    (path := tmp_path / "list.json").write_text(json.dumps([{"domains": ["ethz.ch"]}], indent=1))
    with pytest.raises(UserError, match="universities must be a list or table"):
        read_universities(str(path))
