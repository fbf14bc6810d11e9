"""`include` and `exclude`."""

import random
from contextlib import suppress
from functools import partial

import pytest

from support.community import ALL_STEPS, S1, S2, admitted, expand, sites_of
from support.programs import topiccrawl
from topiccrawl.errors import UserError
from topiccrawl.reports.explain import explain
from topiccrawl.reports.history import undo
from topiccrawl.sites.counting import AllVisits
from topiccrawl.sites.curation import decide, merge, unmerge, withdraw
from topiccrawl.sites.sheet import read_choices
from topiccrawl.sites.tally import site_links
from topiccrawl.sites.visited import count_visited_sites
from topiccrawl.storage import Link, Page, open_stored
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of


def choose(study, source, include):
    with open_stored(study) as opened:
        return decide(opened, read_choices(source, include, ""), include).lines


def test_decisions_hold_at_once_and_the_next_expand_grows_from_them(tmp_path, own_copy, web, api):
    sheet = topiccrawl("export", own_copy, "near-misses").stdout
    (tmp_path / "sheet.csv").write_text(sheet.replace("cs.f2.edu,,,", "cs.f2.edu,include,a founder,"))
    topiccrawl("include", own_copy, tmp_path / "sheet.csv")
    topiccrawl("exclude", own_copy, "cs.b3.edu", "https://www.cs.f3.edu/page", "--note", "off topic")
    curated = {name: step for name, step in ALL_STEPS.items() if name not in ("cs.b3.edu", "cs.f3.edu")}
    curated["cs.f2.edu"] = "forward"
    assert admitted(own_copy) == curated
    with open_stored(own_copy) as opened:
        assert not list(opened.links(source="cs.b3.edu"))

    said = expand(own_copy, web.url, "--provider", "searxng", **api.variables()).stderr
    # Without them, four back sites link to cs.bf.edu, and two pages of cs.fb5.edu link to the forward set.
    del curated["cs.bf.edu"], curated["cs.fb5.edu"]
    assert admitted(own_copy) == curated | {"cs.beyond.edu": "forward"}
    assert all("cs.f2.edu" in query or "cs.beyond.edu" in query for query in api.asked)
    assert "curation: 2 excluded, 1 included." in said
    with open_stored(own_copy) as opened:
        included, excluded = ("\n".join(explain(opened, name)) for name in ("cs.f2.edu", "cs.f3.edu"))
    assert "included by you" in included
    assert "(a founder)" in included
    assert f"FAILED  link strength: 2 from {S1}" in included
    assert "excluded by you" in excluded
    assert "(off topic)" in excluded


def test_an_excluded_seed_brings_nothing_in_and_an_unknown_site_is_crawled(own_copy, web):
    choose(own_copy, S2, False)
    assert "check the spelling of 1 site: cs.beyond.edu" in choose(own_copy, "cs.beyond.edu", True)[1]
    assert sites_of(own_copy)["cs.beyond.edu"].crawl_state == "pending"
    expand(own_copy, web.url)
    sites = sites_of(own_copy)
    assert (sites[S2].status, sites[S2].step) == ("rejected", "seed")
    assert (sites["cs.beyond.edu"].step, sites["cs.beyond.edu"].pages) == ("curated", 1)
    assert "cs.b3.edu" not in sites
    choose(own_copy, S2, True)
    assert sites_of(own_copy)[S2].status == "seed"


def test_undo_gives_back_the_verdicts_of_the_rules(expanded, own_copy):
    names = "cs.two.edu,cs.b1.edu,cs.new.edu"
    choose(own_copy, names, True)
    choose(own_copy, names, False)
    with open_stored(own_copy) as opened:
        withdraw(opened, read_choices(names, True, ""))
        with pytest.raises(UserError, match="nothing to undo"):
            withdraw(opened, read_choices(names, True, ""))
    assert sites_of(own_copy) == sites_of(expanded.study)


def test_a_focused_study_keeps_its_curation_through_the_next_crawl(study):
    link = Link("http://c.org/", "c.org", "")
    pages = [
        Page(f"{host}/", f"http://{host}/", host, crawl="topic:a", links=[link])
        for host in ("a.org", "b.org")
    ]
    with open_stored(study, create=True) as opened:
        opened.documents("crawls").put({"topic:a": {}})
        opened.put_pages(pages)
        count_visited_sites(opened.of("topic:a"))
        choose(study, "b.org", False)
        choose(study, "c.org", True)
        count_visited_sites(opened.of("topic:a"))
        assert list(opened.links()) == [("a.org", "c.org", 1)]
    assert admitted(study) == {"a.org": "focused", "c.org": "curated"}


@pytest.mark.parametrize(
    ("text", "included", "excluded"),
    [
        ("a.org\n# a comment\nb.org", "a.org b.org", "a.org b.org"),
        ("site,decision\na.org,\nb.org,", "a.org b.org", "a.org b.org"),
        ("site,status\na.org,rejected\nb.org,rejected", "a.org b.org", "a.org b.org"),
        ("Site;Decision\na.org;IN\nb.org;out\nc.org;\nd.org;?", "a.org", "b.org"),
        ("url,keep\nhttp://a.org/,yes\nb.org,No", "a.org", "b.org"),
        ("site,exclude\na.org,0\nb.org,x", "a.org", "b.org"),
        ("site,include,exclude\na.org,x,\nb.org,,x\nc.org,,", "a.org", "b.org"),
        ("Name,Homepage,Action\nLab A,a.org,include\nLab B,b.org,exclude", "a.org", "b.org"),
        ("site,country\na.org,IN\nb.org,NO", "a.org b.org", "a.org b.org"),
    ],
)
def test_a_sheet_gives_the_rows_that_are_marked_or_else_all(tmp_path, text, included, excluded):
    (path := tmp_path / "sheet.csv").write_text(text)
    chosen = [" ".join(one.seed.site for one in read_choices(str(path), keep, "")) for keep in (True, False)]
    assert chosen == [included, excluded]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("site,decision\na.org,include\nb.org,later", "line 3: the decision 'later'"),
        ("site,decision\nsee notes,include", "line 2: 'see notes'"),
        ("site,decision\na.org,exclude", "marks no site to include"),
        ("site,status\na.org,rejected\nb.org,included", "both members and rejected sites"),
        ("a.org\nsee notes", "line 2"),
        ("site,include,exclude\na.org,x,x", "line 2: one column includes"),
        ("a.org,exclude\nb.org,include", "line 1: 'exclude' looks like a decision"),
        ("a.org\nb.org exclude", "line 2: 'exclude' looks like"),
        ("Seite,decision\na.org,exclude", "line 2: 'exclude' looks like"),
        ("site,relevant\na.org,no\nb.org,Yes", "line 3: 'Yes' looks like"),
        ("site,decision,note\na.org,,include\nb.org,,", "line 2: 'include' looks like"),
    ],
)
def test_an_unclear_sheet_is_refused(tmp_path, text, words):
    (path := tmp_path / "sheet.csv").write_text(text)
    with pytest.raises(UserError, match=words):
        read_choices(str(path), True, "")


@pytest.mark.parametrize("seed", range(20))
def test_each_decision_leaves_the_links_that_a_whole_count_gives(study, seed):
    dice = random.Random(seed)
    ways = [withdraw, unmerge, partial(decide, include=True), partial(decide, include=False)]
    ways += [
        lambda study, choices: merge(study, [[one.seed.url for one in choices]]),
        lambda study, _: undo(study),
    ]
    hosts = [f"{below}{domain}" for domain in ("a.org", "b.org", "c.edu") for below in ("", "x.", "y.x.")]
    urls = [f"http://{host}/{path}" for host in hosts for path in ("", "~p/", "~p/1")]
    pages = [
        Page(page_key(url), url, site_of(url), crawl="topic:a", relevant=dice.random() < 0.7)
        for url in dice.sample(urls, 12)
    ]
    for one in pages:
        one.links = [Link(url, site_of(url), "") for url in dice.sample(urls, 8)]
    with open_stored(study, create=True) as whole:
        whole.documents("crawls").put({"topic:a": {}})
        (view := whole.of("topic:a")).put_pages(pages)
        count_visited_sites(view)
        for _ in range(8):
            names = [site.site for site in view.sites()]
            choices = read_choices(",".join(dice.sample([*names, *hosts, "a.org/~p/"], 2)), True, "")
            with suppress(UserError):
                dice.choice(ways)(whole, choices)
            all_visits = AllVisits(view, view.site_index())
            counted = site_links(map(all_visits.tally, view.members()), list(view.sites()))
            assert sorted(view.links()) == sorted(counted)
