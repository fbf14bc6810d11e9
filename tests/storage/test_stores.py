"""One suite for both stores."""

import sqlite3

import pytest

from topiccrawl.errors import StudyError
from topiccrawl.storage import Link, Page, Site, SiteLink, Skip, open_stored


@pytest.fixture(params=["sqlite", "mongodb"])
def location(request, tmp_path):
    return (
        tmp_path / "a ?#b" / "s.sqlite"
        if request.param == "sqlite"
        else request.getfixturevalue("mongodb_uri")
    )


@pytest.fixture
def study(location):
    with open_stored(location, create=True) as opened:
        yield opened


def page(key, **fields):
    return Page(key, f"http://{key}", key.partition("/")[0], **fields)


def test_a_page_comes_back_whole_and_writing_twice_changes_nothing(study, location):
    links = [Link("http://b.org/", "b.org", "$链接'")]
    stored = page(
        "a.org/",
        title="007",
        text="1\n中文",
        full_text="menu\n1\n中文",
        author="Ann",
        links=links,
        relevance=0.5,
        relevant=False,
        notes={"$a.b": [1]},
    )
    study.put_pages([stored])
    study.put_pages([stored])
    with open_stored(location) as again:
        assert list(again.pages(text=True, links=True)) == [stored]
        assert [(p.text, p.links) for p in again.pages()] == [("", [])]


def test_visits_are_selected_counted_and_ordered_by_key(study):
    pages = [
        page(f"{'ab'[n % 2]}.org/{n}", skip="" if n % 5 else Skip.NOT_FOUND, wave=n % 3) for n in range(2100)
    ]
    study.put_pages(pages)
    assert [p.key for p in study.visits()] == sorted(p.key for p in pages)
    assert [p.key for p in study.pages("a.org")] == sorted(
        p.key for p in pages if p.site == "a.org" and not p.skip
    )
    assert study.count_visits("skip", wave=0) == {"": 560, "not found": 140}
    assert len(study.get_pages([p.key for p in pages[:1200]] + ["none"])) == 1200


def test_a_failure_never_overwrites_a_page(study):
    study.put_pages([page("a.org/", text="kept"), page("a.org/x", skip=Skip.TIMEOUT)])
    study.put_pages([page("a.org/", skip=Skip.TIMEOUT), page("a.org/x", text="new")])
    assert [p.text for p in study.pages(text=True)] == ["kept", "new"]


def test_the_web_is_replaced_whole(study):
    study.replace_web([Site("old.org", "seed")], [SiteLink("old.org", "x.org", 1)])
    sites = [Site("a.org", "seed", layer=0, subhosts=True, aliases=["z.org"]), Site("b.org", "rejected")]
    links = [SiteLink("a.org", "b.org", 3), SiteLink("a.org-x", "a.org", 1), SiteLink("a.org/x", "b.org", 2)]
    study.replace_web(sites[::-1], links[::-1])
    assert (list(study.sites()), list(study.links())) == (sites, links)
    assert list(study.links(target="a.org")) == [links[1]]
    study.replace_web([], [])
    assert (list(study.sites()), list(study.links())) == ([], [])


def test_documents(study):
    study.documents("a").put({"2": {"x": None}, "1": [1.5], "3": 0})
    study.documents("b").put({"1": "other"})
    study.documents("a").delete("3")
    assert list(study.documents("a").items()) == [("1", [1.5]), ("2", {"x": None})]
    study.documents("a").clear()
    assert (study.documents("a").get("1", "gone"), study.documents("b").get("1")) == ("gone", "other")


def test_a_missing_study_is_not_created_by_reading(location):
    for _ in range(2):
        with pytest.raises(StudyError, match="there is no study"):
            open_stored(location)


def test_a_newer_format_is_refused(study, location):
    study.documents("meta").put({"format": 99})
    with pytest.raises(StudyError, match="format 99, from a newer topiccrawl"):
        open_stored(location, create=True)


def test_other_files_are_refused_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes, which are no database")
    with sqlite3.connect(tmp_path / "other.db") as other:
        other.execute("CREATE TABLE pages (x)")
    for name, cause in (
        ("notes.txt", "not a database"),
        ("other.db", "not a topiccrawl study"),
        ("", "folder"),
    ):
        with pytest.raises(StudyError, match=cause):
            open_stored(tmp_path / name, create=True)
    assert (tmp_path / "notes.txt").read_text() == "my notes, which are no database"
