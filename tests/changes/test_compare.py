"""Planted changes are reported, and differences in what was seen are not."""

import csv
from xml.etree.ElementTree import fromstring

import pytest

from support.archives import warc
from support.browser import assert_accessible, chromium, offline_page
from support.changing_web import DIED, HIDDEN, JOINED, LEFT, MOVED, hosts
from support.programs import topiccrawl
from support.web import HTML, crawl, page
from topiccrawl.analysis import compare_studies
from topiccrawl.analysis.commands.compare import compare
from topiccrawl.errors import UserError


@pytest.fixture(scope="module")
def comparison(studies):
    return compare_studies(*studies)


def changed(comparison):
    return {row.site: row.change for row in comparison.sites.itertuples() if row.change != "stayed"}


def pairs(comparison, change):
    return {(row.source, row.target) for row in comparison.links.itertuples() if row.change == change}


def test_exactly_the_planted_sites_change(comparison):
    assert changed(comparison) == {
        **dict.fromkeys(JOINED, "joined"),
        LEFT: "left",
        DIED: "died",
        **dict.fromkeys(MOVED, "moved"),
        **dict.fromkeys(HIDDEN, "unknown"),
    }
    sites = comparison.sites.set_index("site")
    assert sites.moved_to[list(MOVED)].tolist() == list(MOVED.values())
    assert "ship0.org was blocked" in sites.reason[HIDDEN[0]]
    assert not comparison.cautions


def test_links_are_gained_and_lost_only_where_they_were_looked_for(comparison):
    first, second = hosts("bird", 0, 6), hosts("bird", 6)
    apart = {pair for a in first for b in second for pair in ((a, b), (b, a))}
    assert pairs(comparison, "lost") == apart | {("star0.org", LEFT)}
    assert {("star0.org", JOINED[0]), ("tea1.org", "milk1.org")} <= pairs(comparison, "gained")
    assert {("ship0.org", site) for site in HIDDEN} <= pairs(comparison, "unknown")
    assert not any("coin" in source for source, _ in pairs(comparison, "gained"))


def test_exactly_the_planted_communities_change_and_keep_their_colours(comparison):
    old, new, _ = comparison.maps
    told = {
        (row.change, old.members()[row.old][0][:3])
        for row in comparison.communities.itertuples()
        if row.change != "stayed"
    }
    assert told == {
        ("split", "bir"),
        ("merged", "tea"),
        ("merged", "mil"),
        ("grew", "sta"),
        ("unknown", "shi"),
    }
    colour = [
        {site: side.marks[side.nodes.community[site]] for site in side.nodes.index} for side in (old, new)
    ]
    assert colour[0]["star1.org"] == colour[1]["star1.org"]
    second_half = {colour[1]["bird0.org"], colour[1]["bird6.org"]} - {colour[0]["bird0.org"]}
    assert len(second_half) == 1 and second_half.isdisjoint(colour[0].values())
    shift = (old.nodes[["x", "y"]] - new.nodes[["x", "y"]]).dropna()
    assert shift.abs().max().max() < 20


def test_a_word_that_came_is_found(comparison):
    came = comparison.words.query("change == 'came'")
    assert {word for term in came.word for word in term.split()} >= {"comet", "dust", "tail"}
    assert set(zip(came.old_sites, came.new_sites, strict=True)) == {(0, 5)}
    assert came.sites_read.min() > 30 and came.keyness.min() > 6
    assert "comet" in comparison.findings[-1]


def test_queries_are_followed_on_the_sites_read_in_both_and_on_all(studies, tmp_path):
    searched = compare_studies(*studies, queries=["comet", "nowhere"])
    both, everyone, nowhere, _ = searched.queries.itertuples()
    assert (both.old_sites, both.new_sites, both.old_sites_read) == (0, 5, both.new_sites_read)
    assert everyone.new_sites_read > both.new_sites_read and nowhere.new_hits == 0 < nowhere.new_pages
    assert "0 had a hit in old.sqlite" in searched.write(tmp_path).read_text("utf-8")
    assert (tmp_path / "queries.csv").read_text("utf-8").count("\n") == 5


def test_the_page_lists_every_site_and_calls_the_studies_by_their_given_names(studies):
    named = compare_studies(*studies, old_name="Spring", new_name="Autumn")
    named.sites = named.sites.iloc[[0] * 254].assign(site=[f"joined{n}.org" for n in range(254)])
    page = named.html()
    assert "From Spring to Autumn" in page and "joined253.org" in page and ".sqlite" not in page


def test_a_study_does_not_differ_from_itself(studies):
    same = compare_studies(studies[1], studies[1])
    assert {*same.sites.change, *same.links.change, *same.communities.change} == {"stayed"}
    assert same.words.empty


def test_the_command_writes_a_page_that_opens_with_the_findings(studies, tmp_path):
    before = [path.read_bytes() for path in studies]
    said = topiccrawl("compare", *studies, "--out", tmp_path).stdout
    assert f"1 site died: {DIED}." in said
    assert [path.read_bytes() for path in studies] == before
    with (tmp_path / "sites.csv").open() as table:
        assert next(csv.reader(table))[:3] == ["site", "change", "reason"]
    assert len(fromstring((tmp_path / "compare.svg").read_text()).findall("{*}svg")) == 3
    with chromium() as browser, offline_page(browser, tmp_path / "compare.html") as opened:
        assert opened.locator("#findings li").all_inner_texts() == said.splitlines()
        assert opened.locator("figure svg").count() == 4
        assert_accessible(opened)


def test_a_figure_of_the_users_is_not_replaced(studies, tmp_path):
    (tmp_path / "flow.svg").write_text("mine")
    with pytest.raises(UserError, match=r"would overwrite .*flow\.svg"):
        compare(*map(str, studies), out=tmp_path)


def test_a_later_study_that_read_nothing_is_not_taken_for_the_earlier(tmp_path):
    old = archived_study(tmp_path / "old.sqlite", 2019, {"a.org/": page("http://b.org/"), "b.org/": page()})
    new = archived_study(tmp_path / "new.sqlite", 2024, {"other.org/": page()}, check=False)
    assert not any("backwards" in caution for caution in compare_studies(old, new).cautions)


def archived_study(path, year, pages, seeds="http://a.org/,http://b.org/", **arguments):
    captures = [(f"http://{url}", year, 200, HTML, html.encode()) for url, html in pages.items()]
    path.with_suffix(".warc.gz").write_bytes(warc(*captures))
    settings = {"WARC_REPLAY": path.with_suffix(".warc.gz")}
    crawl("forward", path, None, settings, seeds=seeds, min_links=1, **arguments)
    return path


def test_what_an_archive_lacks_is_no_change(tmp_path, studies):
    same = {
        "a.org/": page("/links", "/paper", "http://b.org/", "http://lacking.org/"),
        "b.org/": page("/people"),
    }
    old = same | {
        "a.org/links": page("http://gone.org/"),
        "b.org/people": page("http://behind-a-gap.org/"),
        "lacking.org/": page(title="<script>alert(1)</script>"),
    }
    new = same | {"a.org/links": page("http://fresh.org/")}
    earlier = archived_study(tmp_path / "old.sqlite", 2010, old)
    later = archived_study(
        tmp_path / "new.sqlite", 2020, new, "http://a.org/,http://b.org/,http://c.org/", hops=2
    )
    comparison = compare_studies(earlier, later)
    assert changed(comparison) == {
        "fresh.org": "joined",
        "gone.org": "left",
        "behind-a-gap.org": "unknown",
        "c.org": "unknown",
    }
    assert "not archived in January 2020" in comparison.sites.set_index("site").reason["lacking.org"]
    assert "hops (1, then 2)" in comparison.cautions[0] and "c.org" in comparison.cautions[1]
    assert "<script>" not in comparison.html()
    assert "backwards" in compare_studies(later, earlier).cautions[-1]
    with pytest.raises(UserError, match="no site in common"):
        compare_studies(earlier, studies[0])


def test_a_page_that_both_studies_read_shows_the_change_of_a_capped_site(tmp_path):
    same = {"a.org/1": page(text="one"), "a.org/2": page(text="two"), "b.org/": page()}
    old = same | {"a.org/": page("/1", "/2", "http://b.org/", "http://gone.org/")}
    new = same | {"a.org/": page("/0", "/1", "/2", "http://b.org/", "http://fresh.org/")}
    new["a.org/0"] = page("http://deep.org/")
    earlier = archived_study(tmp_path / "old.sqlite", 2010, old, pages_per_site=2)
    later = archived_study(tmp_path / "new.sqlite", 2020, new, pages_per_site=2)
    comparison = compare_studies(earlier, later)
    assert comparison.sites.set_index("site").old_state["a.org"] == "capped"
    assert dict(zip(comparison.links.target, comparison.links.change, strict=True)) == {
        "fresh.org": "gained",
        "gone.org": "lost",
        "deep.org": "unknown",
        "b.org": "stayed",
    }


@pytest.mark.parametrize("also", ["", ",http://uni.edu/~ada/"])
def test_a_seed_that_went_back_to_the_address_that_led_to_it_has_moved(tmp_path, also):
    old = {
        "a.org/": '<meta http-equiv="refresh" content="0; URL=http://uni.edu/~ada/">',
        "uni.edu/~ada/": page("http://b.org/"),
        "b.org/": page("http://uni.edu/~ada/"),
    }
    new = {"a.org/": page("http://b.org/"), "b.org/": page("http://a.org/")}
    earlier = archived_study(tmp_path / "old.sqlite", 2010, old)
    later = archived_study(tmp_path / "new.sqlite", 2020, new, f"http://a.org/,http://b.org/{also}")
    comparison = compare_studies(earlier, later)
    assert changed(comparison) == {"uni.edu/~ada": "moved"}
    assert set(comparison.links.change) == {"stayed"} and not comparison.cautions


def test_a_refresh_into_the_past_names_the_earlier_study_first(tmp_path):
    later = archived_study(tmp_path / "2020.sqlite", 2020, {"a.org/": page(), "b.org/": page()})
    past, earlier = tmp_path / "past.warc.gz", tmp_path / "2010.sqlite"
    past.write_bytes(warc(("http://a.org/", 2010, 200, HTML, page().encode())))
    said = topiccrawl("refresh", later, "--study", earlier, "-s", f"WARC_REPLAY={past}").stderr
    assert f"topiccrawl compare {earlier} {later}" in said


def test_a_link_that_only_the_naming_of_sites_changes_is_no_change(tmp_path):
    pages = {
        "a.org/": page("http://b.org/", "http://host.org/lab/"),
        "b.org/": page(),
        "host.org/lab/": page(),
    }
    earlier = archived_study(tmp_path / "old.sqlite", 2010, pages)
    later = archived_study(
        tmp_path / "new.sqlite", 2020, pages, "http://a.org/,http://b.org/,http://host.org/lab/*"
    )
    comparison = compare_studies(earlier, later)
    assert changed(comparison) == {"host.org": "unknown", "host.org/lab": "unknown"}
    assert set(comparison.links.change) == {"stayed"}
