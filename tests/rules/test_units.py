"""Under `admit=evidence`: what one site is, its kind, its accounts, and what a link counts for."""

import pytest

from topiccrawl.expansion.accounts import own_accounts
from topiccrawl.rules.evidence import kind_obstacle, vote_of
from topiccrawl.rules.kinds import kind_of_address, stated_kind
from topiccrawl.rules.units import Units
from topiccrawl.sites.counting import TallyCounter
from topiccrawl.storage import Link, Page, Site
from topiccrawl.text.names import is_personal_name
from topiccrawl.urls.sites import site_of


@pytest.mark.parametrize(
    ("site", "kind"),
    [
        ("x.edu", "university"),
        ("homes.cs.x.edu", "homepage host"),
        ("coast.gov.uk", "government"),
        ("twitter.com/dee", "account"),
        *((site, "") for site in ("acme.com", "reeflab.de", "dee.github.io", "math.x.edu", "x.edu/~dee")),
    ],
)
def test_an_address_states_few_kinds(site, kind):
    assert kind_of_address(site) == kind


def test_metadata_states_a_kind_unless_it_contradicts_itself():
    described = [
        ["WebSite", "Person"],
        ["Organization", "NewsMediaOrganization"],
        ["Organization", "Person"],
        [],
    ]
    assert list(map(stated_kind, described)) == ["person", "news", "", ""]


@pytest.mark.parametrize(
    "site",
    [
        "groups.google.com/forum",
        "docs.google.com",
        "reef.eventbrite.com",
        "en.wikipedia.org",
        "github.com/dee",
        "x.edu",
    ],
)
def test_services_accounts_and_general_sites_stay_out(site):
    assert kind_obstacle(site, ["reef.org"], ())


def test_a_homepage_on_a_platform_and_an_account_among_accounts_may_join():
    assert not kind_obstacle("sites.google.com/view/reef", ["reef.org"], ())
    assert not kind_obstacle("github.com/dee", ["github.com/ann"], ())


def test_a_vote_falls_with_the_length_of_its_list_and_footers_have_none():
    assert vote_of("content", "", 3) == vote_of("menu", "", 10) == 1
    assert 1 > vote_of("content", "", 40) > vote_of("content", "", 400) > 0
    assert vote_of("content", "nofollow", 3) == 0.5
    assert vote_of("footer", "", 1) == 0
    assert {vote_of("comment", "", 1), vote_of("content", "ugc", 1), vote_of("menu", "sponsored", 1)} == {
        None
    }


def test_names():
    names = ["J. R. Smith", 'Chiyu "Max" Jiang', "Ayça Çelik*", "Dr. Bo Li", "Kim, Min-ji", "李明 教授"]
    assert all(map(is_personal_name, [*names, "David Page", "Stephen Hawking", "Yang You"]))
    assert not any(map(is_personal_name, ["Building Visual Intelligence", "Project Page"]))
    assert not any(map(is_personal_name, ["Ann", "Best Paper Award", "click here", "NASA Ames", "王府井网"]))


def test_a_folder_that_one_link_names_takes_the_other_links_into_it():
    links = {
        "http://people.x.edu/~ann/": ("Ann Wu", "people.x.edu/~ann", "/"),
        "http://www2.x.edu/people/bo/": ("Bo Li", "x.edu/people/bo", "/"),
        "http://x.edu/people/bo/a.pdf": ("paper", "x.edu/people/bo", "/a.pdf"),
        "http://x.edu/people/board/": ("the board", "x.edu", "/people/board/"),
        "http://x.edu/labs/reef/": ("Reef Lab", "x.edu/labs/reef", "/"),
        "http://homes.x.edu/cy": ("Cy Ng", "homes.x.edu/cy", ""),
        "http://reeflab.org/people/bo/": ("Bo Li", "reeflab.org", "/people/bo/"),
        "http://m.b.org/": ("", "b.org", "/"),
        "http://github.com/orgs/Reef/people": ("", "github.com/reef", "/people"),
        "http://ann92.cnblogs.com/p/1": ("", "cnblogs.com/ann92", "/p/1"),
        "http://www.cnblogs.com/ann92/p/2": ("", "cnblogs.com/ann92", "/p/2"),
    }
    units = Units()
    for url, (anchor, *_) in links.items():
        units.learn(url, site_of(url), anchor)
    assert [units.split(url, site_of(url)) for url in links] == [tuple(row[1:]) for row in links.values()]


def test_users_blogs_on_one_host_are_told_apart_where_a_list_of_sites_has_them():
    units = Units()
    for path, is_listed in (
        ("ann92/", True),
        ("bo_li", True),
        ("pricing", False),
        ("how-to-grow-coral", True),
    ):
        units.learn(f"http://judge.cn/blog/{path}", "judge.cn", is_listed=is_listed)
    assert units.folders == {"judge.cn": {"blog/ann92", "blog/bo_li"}}


def test_a_members_own_accounts_are_told_from_those_that_it_cites():
    def link(address, anchor="", place="content", rel=""):
        return Link(f"http://{address}", site_of(f"http://{address}"), anchor, place, rel)

    links = [
        link("twitter.com/a_b_1", place="footer"),
        link("github.com/annbrook/eddies", "code"),
        link("linkedin.com/in/ab", "LinkedIn"),
        link("social.example/@x", "toots", rel="me"),
        link("github.com/themer/tidy", "Tidy", "footer"),
        link("twitter.com/dee", "Dee Marsh"),
        link("twitter.com/annbrook", place="comment"),
        *(link(f"instagram.com/student{number}") for number in range(3)),
    ]
    counter = TallyCounter(Site("ann.github.io", "seed"), "content")
    counter.add(Page("ann.github.io/", "http://ann.github.io/", "ann.github.io", title="Ann Brook"), links)
    assert own_accounts(counter.total({}, lambda *_: False)) == [
        *("github.com/annbrook", "linkedin.com/in/ab", "social.example/@x", "twitter.com/a_b_1")
    ]
