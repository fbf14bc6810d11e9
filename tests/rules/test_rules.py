import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccrawl.rules.blocklist import Blocklist
from topiccrawl.rules.domains import check_domain, looks_academic
from topiccrawl.rules.strength import check_strength
from topiccrawl.sites.tally import Outlink, link_strength
from topiccrawl.urls.rollup import takes_subhosts


def outlink(path, pages):
    return Outlink(f"http://b.org/{path}", "b.org", list(pages))


def test_thelwalls_counts():
    keys = ["x.a.org/d/1", "x.a.org/d/2", "x.a.org/e/1", "y.a.org/1"]
    links = [Outlink("http://b.org/", "b.org", [0, 1, 2, 3])]
    assert [link_strength(links, keys, 4, way) for way in ("pages", "directories", "hosts", "sites")] == [
        4,
        3,
        2,
        1,
    ]


@pytest.mark.parametrize(
    ("links", "site_pages", "strength"),
    [
        ([outlink("", range(100))], 100, 1),
        ([outlink("", range(6))], 10, 1),
        ([outlink("", range(5))], 10, 5),
        ([outlink("", range(9))], 9, 9),
        ([outlink(path, range(100)) for path in "xyz"], 100, 1),
        ([outlink("", range(100)), outlink("paper", range(3))], 100, 4),
        ([outlink(number, [number]) for number in range(10)], 10, 10),
    ],
)
def test_a_template_link_counts_once(links, site_pages, strength):
    assert link_strength(links, [], site_pages) == strength


@given(st.lists(st.sets(st.integers(0, 19), min_size=1), min_size=1, max_size=5))
def test_the_default_count_lies_between_one_and_the_plain_count(linking):
    links = [outlink(number, pages) for number, pages in enumerate(linking)]
    assert (
        1
        <= link_strength(links, [], 20)
        <= link_strength(links, [], 20, "pages")
        == len(set().union(*linking))
    )


def test_strength_must_come_from_one_source():
    assert check_strength({"a": 3, "b": 1}, 3).passed
    assert not check_strength({"a": 2, "b": 2}, 3).passed


KEPT = """cs.cmu.edu dcs.gla.ac.uk cs.pku.edu.cn ict.ac.cn acm.org nsf.gov npl.gov.uk ccf.org.cn fraunhofer.de inria.fr
    inf.ethz.ch informatik.uni-bonn.de lab.github.io github.com/lab uniqlo.jp"""
REJECTED = """cmu.edu www2.cmu.edu homepage.cmu.edu gla.ac.uk pku.edu.cn ibm.com research.att.com bbc.co.uk sina.com.cn
    uni-bonn.de tu-berlin.de univ-lille.fr unibo.it ethz.ch a.uk.com facebook.com/lab 192.0.2.7 isp.net ci.reno.nv.us"""


@pytest.mark.parametrize("site", KEPT.split() + REJECTED.split())
def test_domain_structure(site):
    assert check_domain(site).passed == (site in KEPT.split())


def test_a_seeds_suffix_is_no_reason_to_reject_and_users_can_list_universities():
    assert check_domain("ibm.com", {"com"}).passed
    assert check_domain("bbc.co.uk", {"co.uk"}).passed
    assert not check_domain("cmu.edu", {"edu"}).passed
    assert check_domain("xyz.de").passed
    assert not check_domain("xyz.de", universities={"xyz.de"}).passed


def test_a_third_of_the_seeds_make_the_profile_academic():
    assert looks_academic(["cs.x.edu", "a.com", "b.com"])
    assert not looks_academic(["cs.x.edu", "a.com", "b.com", "c.com"])


@pytest.mark.parametrize(
    ("site", "kept_when_open", "kept_when_academic"),
    [
        ("beian.miit.gov.cn", False, False),
        ("google.co.uk", False, False),
        ("facebook.com", False, False),
        ("wordpress.com", False, False),
        ("lab.wordpress.com", True, True),
        ("sites.google.com/view/lab", True, True),
        ("en.wikipedia.org", True, False),
        ("mail2.x.edu", True, False),
        ("jwc.pku.edu.cn", True, False),
        ("libertystudies.x.edu", True, True),
    ],
)
def test_blocklist(site, kept_when_open, kept_when_academic):
    assert Blocklist.of_profile(False).check(site).passed == kept_when_open
    assert Blocklist.of_profile(True).check(site).passed == kept_when_academic


def test_users_extend_the_blocklist():
    blocklist = Blocklist.of_profile(False, "Spam.org  # why\n*casino*\nhttps://www.other.org/\n")
    sites = ("x.spam.org", "bigcasinos.net", "other.org", "ham.org")
    assert [blocklist.check(site).passed for site in sites] == [False, False, False, True]


@pytest.mark.parametrize(
    ("site", "when_open", "when_academic"),
    [
        ("cs.cmu.edu", True, True),
        ("cmu.edu", False, False),
        ("ethz.ch", False, False),
        ("acm.org", True, False),
        ("brand.com", True, False),
        ("gov.uk", False, False),
        ("github.com/org", False, False),
    ],
)
def test_roll_up(site, when_open, when_academic):
    assert (takes_subhosts(site, False), takes_subhosts(site, True)) == (when_open, when_academic)
