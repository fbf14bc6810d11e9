"""The signs of `admit=evidence`, on dossiers made by hand."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from support.topics import CLASSICS, HOUSING, OCEANS, RIVERS
from topiccrawl.expansion.filter import SignPipeline
from topiccrawl.pipelines import evidence
from topiccrawl.rules import signs
from topiccrawl.rules.accounts import own_accounts
from topiccrawl.rules.anchors import Wording, is_personal_name, wording_of
from topiccrawl.rules.dossier import Dossier, Mention, portray
from topiccrawl.rules.keywords import Keywords
from topiccrawl.rules.kinds import Kind, KindJudge, phrase_counts
from topiccrawl.rules.likeness import Likeness, count_terms
from topiccrawl.rules.units import Units
from topiccrawl.rules.yardstick import Yardstick
from topiccrawl.urls.sites import site_of

SIGNS = [
    pipeline.sign for pipeline in SignPipeline.__subclasses__() if pipeline.__module__ == evidence.__name__
]
SEEDS = ("ann.github.io", "bo.github.io", "cy.github.io")
SERVICES = Keywords.of_services().entry_for


def link(member=SEEDS[0], anchor="Dee Marsh", path="/", place="content", rel="", pages=1):
    return Mention(member, path, anchor, place, rel, range(pages))


def read(site, voice, *mentions, title="Dee Marsh", language=""):
    text = f"I am here. About me. {voice.prose(25, random.Random(site))}"
    return Dossier(site, list(mentions), portrait=portray(title, [text], text, language, []))


def dead(site, *mentions):
    return Dossier(site, list(mentions), unread="host unreachable")


def weigh(*candidates, size=4, **more):
    seeds = [read(seed, RIVERS, title="Ann Brook", language="en") for seed in SEEDS]
    yardstick = Yardstick(seeds, candidates, dict.fromkeys(SEEDS, size), SERVICES, **more)
    return [
        None
        if signs.obstacle(one, yardstick)
        else signs.total(filter(None, (sign(one, yardstick) for sign in SIGNS)))
        for one in candidates
    ]


def admitted(*candidates, **more):
    return [points is not None and points >= signs.MIN_EVIDENCE for points in weigh(*candidates, **more)]


def from_all(**how):
    return [link(seed, **how) for seed in SEEDS]


@pytest.mark.parametrize(
    ("candidate", "verdict"),
    [
        (dead("deemarsh.com", link()), True),
        (dead("reeflab.ai", link(anchor="Reef Lab")), True),
        (dead("eddies.github.io", link(anchor="Project page")), True),
        (dead("x.edu/~dee", link(path="")), True),
        (read("deemarsh.com", RIVERS, link()), True),
        (read("deemarsh.com", HOUSING, link()), False),
        (read("deemarsh.com", HOUSING, link(), language="de"), True),
        (dead("papers.org", *from_all(anchor="paper", path="/abs/2405.14871", pages=4)), False),
        (dead("cs.x.edu", *from_all(anchor="Department of Computer Science")), False),
        (dead("acme.com", link(anchor="Acme")), False),
        (dead("deemarsh.github.io", *from_all(place="footer", pages=4)), False),
        (read("deemarsh.com", RIVERS, *from_all(place="footer", anchor="Theme by Dee")), False),
        (read("deemarsh.com", RIVERS, *from_all(place="comment")), False),
        (read("deemarsh.com", RIVERS, *from_all(rel="ugc")), False),
        (read("deemarsh.com", RIVERS, *from_all(rel="noopener sponsored")), False),
        (read("deemarsh.com", RIVERS, link(rel="nofollow")), True),
        (read("github.com/dee", RIVERS, *from_all()), False),
        (read("people.x.edu", RIVERS, *from_all()), False),
        (read("en.wikipedia.org", RIVERS, *from_all()), False),
    ],
    ids=lambda value: getattr(value, "site", value),
)
def test_verdicts(candidate, verdict):
    assert admitted(candidate) == [verdict]


def test_one_link_says_less_from_a_large_site():
    assert admitted(dead("deemarsh.com", link()), size=1000) == [False]
    assert admitted(dead("deemarsh.com", link(pages=3)), size=1000) == [True]


def test_a_directory_of_all_topics_does_not_vouch_for_what_cannot_be_read():
    strangers = [read(f"p{number}.github.io", HOUSING, link()) for number in range(12)]
    for stranger in strangers:
        stranger.portrait.terms |= {f"{stranger.site}{number}": 1 for number in range(60)}
    unread = [dead("deemarsh.com", link()), dead("deemarsh.net", link(SEEDS[1]))]
    assert admitted(*unread, *strangers)[:2] == [False, True]


def test_topic_words_steer():
    candidates = [read("a.github.io", RIVERS, link(anchor="a")), read("b.github.io", HOUSING, link())]
    assert admitted(*candidates) == [True, False]
    before, after = weigh(*candidates), weigh(*candidates, topic="evictions, landlords")
    assert after[0] < before[0]
    assert after[1] >= signs.MIN_EVIDENCE


def test_decisions_carry_over_to_sites_like_them_and_to_no_others():
    projects = [dead(f"p{number}.github.io", link(anchor="Project page")) for number in range(6)]
    people = [dead(f"dee{number}.github.io", link(SEEDS[number % 3])) for number in range(40)]
    decided = {one.site: False for one in projects[:4]}
    assert all(admitted(*projects, *people))
    assert admitted(*projects, *people, decided=decided)[4:] == [False] * 2 + [True] * 40

    firms = [dead(f"firm{number}.com", *from_all(anchor=f"Firm{number}")) for number in range(6)]
    assert not any(admitted(*firms))
    assert all(admitted(*firms, decided={one.site: True for one in firms[:3]})[3:])


def test_a_site_that_reads_like_an_excluded_one_loses_points():
    twins = [read(f"{name}.github.io", HOUSING, *from_all()) for name in ("dee", "eve")]
    assert weigh(*twins, decided={twins[0].site: False})[1] < weigh(*twins)[1] - 2


MENTIONS = st.builds(
    link,
    st.sampled_from(SEEDS),
    st.one_of(st.sampled_from(["Dee Marsh", "paper", "Reef Lab", "王小明"]), st.text(max_size=20)),
    st.sampled_from(["/", "/a", "/a.pdf"]),
    st.sampled_from(["content", "menu", "footer", "comment"]),
    st.sampled_from(["", "nofollow", "ugc"]),
    st.integers(1, 4),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(MENTIONS, min_size=1, max_size=5), MENTIONS)
def test_neither_the_order_of_links_nor_a_comment_changes_the_points(mentions, comment):
    points = weigh(dead("dee.org", *mentions))
    assert weigh(dead("dee.org", *reversed(mentions))) == points
    assert weigh(dead("dee.org", *mentions, replace(comment, place="comment"))) == points


@pytest.mark.parametrize(("topic", "other"), [(RIVERS, HOUSING), (OCEANS, CLASSICS)])
def test_likeness_tells_topics_apart_in_english_and_chinese(topic, other):
    voices = dict.fromkeys("abcde", topic) | dict.fromkeys("xyz", other)
    terms = {site: count_terms([voice.prose(12, random.Random(site))]) for site, voice in voices.items()}
    likeness = Likeness(terms | {"empty": {}}, {"a", "b"})
    assert [site for site in voices if likeness.score(site) >= 0.5] == list("abcde")
    assert likeness.score("empty") is None
    assert Likeness(terms, {"unread"}).score("a") is None


@pytest.mark.parametrize("included", [(), ("rivers1",), ("oceans1", "oceans2")])
def test_each_subject_of_the_seeds_keeps_its_peers_whatever_is_included(included):
    voices = {"rivers": RIVERS, "housing": HOUSING, "oceans": OCEANS, "classics": CLASSICS}
    terms = {
        f"{name}{number}": count_terms([voice.prose(12, random.Random(f"{name}{number}"))])
        for name, voice in voices.items()
        for number in range(15)
    }
    likeness = Likeness(terms, {"rivers0", "housing0", "oceans0", *included})
    alike = {site for site in terms if not site.endswith("s0") and likeness.score(site) >= 0.5}
    assert alike >= {site for site in terms if not site.endswith(("s0", "g0")) and "classics" not in site}
    assert not any(site.startswith("classics") for site in alike)


@pytest.mark.parametrize(
    ("site", "title", "text", "kind"),
    [
        ("dee.ai", "Dee Marsh", "I am a student. My research", Kind.PERSON),
        ("reefs.com", "Reef Lab | Ashbay University", "", Kind.GROUP),
        ("reefs.github.io", "Reef Science - University of Ashbay", "", Kind.GROUP),
        ("eddy.github.io", "Eddy: tracking at scale", "Abstract. We propose. BibTeX", Kind.PROJECT),
        ("reef2026.org", "Home", "Call for papers. Important dates", Kind.EVENT),
        ("math.x.edu", "Welcome", "", Kind.INSTITUTE),
        ("hys.org.cn", "东海大学海洋研究所", "", Kind.INSTITUTE),
        ("x.edu", "Reef Lab", "", Kind.UNIVERSITY),
        ("homes.cs.x.edu", "", "", Kind.HOMEPAGE_HOST),
        ("reefwatch.org", "Reef Watch", "Donate. Get involved. Our mission", Kind.ORGANISATION),
        ("acme.io", "Acme", "Pricing. Book a demo. Our customers", Kind.COMPANY),
        ("hyrb.cn", "海洋日报", "", Kind.NEWS),
        ("coast.gov.uk", "Coast Council", "", Kind.GOVERNMENT),
        ("twitter.com/dee", "", "", Kind.ACCOUNT),
        ("zzz.io", "", "", Kind.UNKNOWN),
    ],
)
def test_kinds(site, title, text, kind):
    assert KindJudge({}).guess(site, [], title, phrase_counts(text)).kind == kind


def test_the_seeds_decide_what_an_unclear_name_is_taken_for():
    kinds = [KindJudge({"a.org": kind}).guess("reefwatch.org", ["Reef Watch"]).kind for kind in Kind]
    assert kinds[list(Kind).index(Kind.ORGANISATION)] == Kind.ORGANISATION
    assert kinds[list(Kind).index(Kind.PERSON)] == Kind.PERSON


def test_one_odd_seed_in_six_opens_no_door():
    seeds = dict.fromkeys("abcde", Kind.PERSON) | {"f": Kind.ACCOUNT}
    assert Kind.ACCOUNT not in KindJudge(seeds).peers
    assert Kind.ACCOUNT in KindJudge(seeds | {"g": Kind.ACCOUNT}).peers


def test_a_site_under_a_firms_own_suffix_is_no_person():
    guess = KindJudge({"ann.example.org": Kind.PERSON}).guess("lyra.google", ["Lyra Nova"])
    assert (guess.kind, guess.confidence.name) == (Kind.COMPANY, "SURE")


def test_names_and_wordings():
    names = ["J. R. Smith", 'Chiyu "Max" Jiang', "Ayça Çelik*", "Dr. Bo Li", "Kim, Min-ji", "李明 教授"]
    assert all(map(is_personal_name, [*names, "David Page", "Stephen Hawking", "Yang You"]))
    assert not any(map(is_personal_name, ["Gemini Omni", "Building Visual Intelligence", "Project Page"]))
    assert not any(map(is_personal_name, ["Ann", "Best Paper Award", "click here", "NASA Ames", "王府井网"]))
    assert wording_of("Reef Watch", "/en/", "reefwatch.org", is_name=False) == Wording.NAME
    assert wording_of("http://reefwatch.org", "/", "reefwatch.org", is_name=False) == Wording.FRONT_PAGE
    assert wording_of("Reefs in peril", "/2024/05/peril", "news.com", is_name=False) == Wording.DOCUMENT


def test_a_folder_that_one_link_names_takes_the_other_links_into_it():
    links = {
        "http://people.x.edu/~ann/": ("Ann Wu", "people.x.edu/~ann", "/"),
        "http://www2.x.edu/people/bo/": ("Bo Li", "x.edu/people/bo", "/"),
        "http://x.edu/people/bo/a.pdf": ("paper", "x.edu/people/bo", "/a.pdf"),
        "http://x.edu/people/board/": ("the board", "x.edu", "/people/board/"),
        "http://homes.x.edu/cy": ("Cy Ng", "homes.x.edu/cy", ""),
        "http://reeflab.org/people/bo/": ("Bo Li", "reeflab.org", "/people/bo/"),
        "http://m.b.org/": ("", "b.org", "/"),
        "http://github.com/orgs/Reef/people": ("", "github.com/reef", "/people"),
    }
    units = Units()
    for url, (anchor, *_) in links.items():
        units.learn(url, site_of(url), [anchor])
    assert [units.split(url, site_of(url)) for url in links] == [tuple(row[1:]) for row in links.values()]


def test_a_members_own_accounts_are_told_from_those_that_it_cites():
    links = [
        ("twitter.com/a_b_1", link(anchor="", path="", place="footer")),
        ("github.com/annbrook", link(anchor="code", path="/eddies")),
        ("linkedin.com/in/ab", link(anchor="LinkedIn", path="")),
        ("social.example/@x", link(anchor="toots", path="", rel="me")),
        ("github.com/themer", link(anchor="Tidy", path="/tidy", place="footer")),
        ("twitter.com/dee", link(anchor="Dee Marsh", path="")),
        ("twitter.com/annbrook", link(anchor="", path="", place="comment")),
        *((f"instagram.com/student{number}", link(anchor="", path="")) for number in range(3)),
    ]
    assert own_accounts(SEEDS[0], "Ann Brook", links) == [
        *("github.com/annbrook", "linkedin.com/in/ab", "social.example/@x", "twitter.com/a_b_1")
    ]
