"""Merges, parts of sites and seeds as decisions with a history, through the commands."""

import csv
import io
import shutil

import pytest

from support import reef_web
from support.programs import topiccrawl
from support.web import crawl, page, redirect, serve
from topiccrawl.cli.curate import exclude, include
from topiccrawl.cli.history import history, undo
from topiccrawl.cli.seeds import seeds
from topiccrawl.cli.tag import merge, tag
from topiccrawl.errors import UserError
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.sites.holdings import hosts_of
from topiccrawl.storage import open_stored


def table(study, name="sites"):
    with open_stored(study) as opened:
        columns, rows = EXPORTS[name](opened, Selection())
        return {
            row[0] if name != "links" else tuple(row): dict(zip(columns, row, strict=True)) for row in rows
        }


def members(study):
    return {name for name, row in table(study).items() if row["status"] != "rejected"}


def test_a_merge_changes_who_is_one_site_and_nothing_else(study, web):
    before = table(study)
    merge(study, ["reef2.org", "ice1.org"])
    for _ in ("at once", "after a crawl"):
        row = table(study)["reef2.org"]
        assert members(study) == {name for name in before if "shop" not in name} - {"ice1.org"}
        assert [row[name] for name in ("status", "title", "merged", "pages")] == [
            "included",
            "reef lab 2",
            "ice1.org",
            8,
        ]
        assert row["reason"].startswith("link strength")
        crawl("forward", study, web.url)
    undo(study)
    assert (table(study)["ice1.org"], table(study)["reef2.org"]["pages"]) == (before["ice1.org"], 4)


def test_verdicts_outlast_a_merge_and_the_merge_outlasts_them(study, capsys):
    exclude(study, ["reef1.org", "reef2.org"])
    merge(study, ["reef1.org", "reef2.org", "reef3.org"])
    assert "reef1.org is out, and so are the members" in capsys.readouterr().err
    merge(study, ["reef1.org"], undo=True)
    assert {"reef1.org", "reef2.org", "reef3.org"} & members(study) == {"reef3.org"}
    merge(study, ["ice1.org", "ice2.org"])
    exclude(study, ["ice2.org"])
    include(study, ["ice1.org"], undo=True)
    undo(study, 1)
    rows = table(study)
    assert (rows["ice1.org"]["status"], rows["ice1.org"]["merged"], rows["reef2.org"]["status"]) == (
        "included",
        "ice2.org",
        "included",
    )


def test_an_excluded_folder_leaves_the_corpus_and_returns_with_the_undo(study, web):
    folder, before = "http://reef1.org/team/", table(study, "pages").keys()
    include(study, [f"{folder}*"])
    exclude(study, [f"{folder}*"])
    assert table(study, "pages").keys() == before - {folder}
    crawl("forward", study, web.url)
    assert table(study, "pages").keys() == before - {folder}
    undo(study), undo(study)
    assert table(study, "pages").keys() == before and "reef1.org/team" not in table(study)


def test_the_history_names_each_act_and_the_one_that_an_undo_conflicts_with(study, capsys):
    exclude(study, ["reef1.org", "reef2.org"], note="shops", coder="Ann")
    tag(study, ["reef3.org", "sector==1+1"], coder="Bo")
    include(study, ["reef2.org"], coder="Bo")
    with pytest.raises(UserError, match=r"the later entry 3 \(Included 1 site: reef2.org, by Bo\)"):
        undo(study, coder="Ann")
    with pytest.raises(UserError, match="no decision by Cy"):
        undo(study, coder="Cy")
    undo(study, coder="Bo"), undo(study, coder="Ann")
    assert table(study)["reef1.org"]["status"] == "included"
    assert (
        'Excluded 2 sites: reef1.org, reef2.org, by Ann "shops" [undone by 5]'
        in topiccrawl("history", study).stdout
    )
    capsys.readouterr()
    history(study, output="csv")
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [(row["act"], row["coder"], row["undoes"]) for row in rows][2:] == [
        ("include", "Bo", ""),
        ("undo", "Bo", "3"),
        ("undo", "Ann", "1"),
    ]


def test_removing_a_seed_gives_the_study_of_the_others(tmp_path, capsys):
    both, fresh, urls = (
        tmp_path / "both.sqlite",
        tmp_path / "fresh.sqlite",
        [f"http://{one}/" for one in reef_web.SEEDS],
    )
    with serve(reef_web.PAGES) as web:
        crawl("forward", both, web.url, seeds=",".join([*urls, "http://tyres.com/"]), admit=None)
        crawl("forward", fresh, web.url, seeds=",".join(urls), admit=None)
        seeds(both, remove=["www.tyres.com"])
        said = capsys.readouterr()
        assert said.out.split() == urls and "topiccrawl expand --study" in said.err
        crawl("expand", both, web.url, admit=None)
    for name in ("sites", "links"):
        assert table(both, name) == table(fresh, name)
    assert table(both, "pages").keys() == table(fresh, "pages").keys()
    with pytest.raises(UserError, match=r"tyres\.com is no seed\. The seeds are atoll\.org, "):
        seeds(both, remove=["tyres.com"])
    with pytest.raises(UserError, match="at least one seed"):
        seeds(both, remove=urls)
    seeds(both, add=["kelp.org"]), seeds(both, remove=urls)
    with pytest.raises(UserError, match="would leave the crawl no seed"):
        undo(both, 2)


def test_sites_that_lead_to_each_other_or_serve_the_same_pages_are_proposed(tmp_path, capsys):
    def site(host, words, *links):
        return {
            f"http://{host}/{path}": page("/", "/a", *links, text=f"{words} {path} " * 60)
            for path in ("", "a")
        }

    pages = site("reef.org", "coral", "http://blog.reef.org/") | site(
        "mirror.net", "coral", "http://blog.reef.org/"
    )
    pages |= (
        site("blog.reef.org", "news")
        | site("kelp.org", "kelp")
        | {"http://old.org/": redirect("http://kelp.org/")}
    )
    with serve(pages) as web:
        crawl(
            "forward",
            study := tmp_path / "s.sqlite",
            web.url,
            seeds="http://reef.org/,http://kelp.org/",
            hops=0,
        )
        include(study, ["http://mirror.net/", "http://old.org/"])
        crawl("forward", study, web.url)
    capsys.readouterr()
    merge(study, propose=True)
    (tmp_path / "merges.csv").write_text(sheet := capsys.readouterr().out)
    assert [row[:2] for row in csv.reader(io.StringIO(sheet))][1:] == [
        ["mirror.net", "reef.org"],
        ["old.org", "kelp.org"],
    ]
    merge(shutil.copy(study, tmp_path / "merged.sqlite"), [str(tmp_path / "merges.csv")])
    assert members(tmp_path / "merged.sqlite") == {"reef.org", "kelp.org"}
    with open_stored(study) as opened:
        assert hosts_of(opened, opened.get_sites(["reef.org"])["reef.org"]) == {"blog.reef.org": 2}
