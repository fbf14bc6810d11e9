"""The commands `tag` and `merge`."""

import pandas as pd
import pytest

from support.programs import export, topiccrawl
from topiccrawl.analysis.commands.map import map_command
from topiccrawl.cli.tag import merge, tag
from topiccrawl.errors import UserError
from topiccrawl.sites.tags import stored_tags
from topiccrawl.storage import open_stored


def tags(study):
    with open_stored(study) as opened:
        return stored_tags(opened)


def test_tags_reach_the_exports_and_colour_and_select_the_map(study, tmp_path):
    topiccrawl(
        "tag", study, "reef1.org", "https://www.reef2.org/a?x=1", "reef3.org", "Sector=a=b", "land==1+1"
    )
    tag(study, ["reef-shop0.org", "ice1.org", "sector=shop"])
    tag(study, ["reef3.org", "land="])
    rows = {row["site"]: (row["Sector"], row["land"]) for row in export(study, "sites")}
    assert [rows[name] for name in ("reef2.org", "reef3.org", "ice0.org")] == [
        ("a=b", "'=1+1"),
        ("a=b", ""),
        ("", ""),
    ]
    assert rows["reef-shop0.org"] == ("shop", "")
    map_command(str(study), tmp_path / "map", color="sector")
    assert "a=b (3)" in (tmp_path / "map/map.svg").read_text()
    map_command(str(study), tmp_path / "map", select=["sector=A=B"])
    assert sorted(pd.read_csv(tmp_path / "map/nodes.csv").id) == ["reef1.org", "reef2.org", "reef3.org"]


def test_values_that_differ_in_case_are_one_until_all_their_sites_are_respelled(study, capsys):
    tag(study, ["reef1.org", "sector=ngo"])
    tag(study, ["reef2.org", "sector=NGO", "legal=NGO"])
    assert "Stored as ngo" in capsys.readouterr().err
    assert tags(study) == {"reef1.org": {"sector": "ngo"}, "reef2.org": {"sector": "ngo", "legal": "NGO"}}
    tag(study, ["reef1.org", "reef2.org", "sector=NGO"])
    assert {one["sector"] for one in tags(study).values()} == {"NGO"}


def test_a_sheet_goes_out_and_comes_back(study, tmp_path):
    tag(study, ["reef1.org", "reef2.org", "sector=charity"])
    sheet = pd.DataFrame(export(study, "tags")).set_index("site")
    tag(study, ["reef3.org", "sector=newer"])
    sheet.loc["reef2.org", "sector"], sheet.loc["ice0.org", "size"] = "-", "007"
    sheet.to_excel(tmp_path / "tags.xlsx")
    tag(study, [str(tmp_path / "tags.xlsx")])
    assert tags(study) == {
        "reef1.org": {"sector": "charity"},
        "reef3.org": {"sector": "newer"},
        "ice0.org": {"size": "007"},
    }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["reef1.org"], "FIELD=VALUE"),
        (["reef1.org", "raef2.org", "a=b"], "no site raef2.org"),
        (["reef1.org", "=b"], "cannot name a field"),
        (["reef1.org", "Community=b"], "own columns"),
        (["reef1.org", "a=" + "b" * 2000], "longer than"),
    ],
)
def test_one_mistake_refuses_all_tags(study, words, message):
    with pytest.raises(UserError, match=message):
        tag(study, words)
    assert not tags(study)


def test_merged_sites_pool_their_links_and_tags_until_they_are_parted(study, tmp_path):
    def web():
        with open_stored(study) as opened:
            return [(site.site, site.status, site.pages) for site in opened.sites()], list(opened.links())

    before = web()
    tag(study, ["reef2.org", "sector=charity"])
    (tmp_path / "merges.csv").write_text("site,into\nreef2.org,reef1.org\nreef3.org,reef1.org\nice1.org,\n")
    merge(study, [str(tmp_path / "merges.csv")])
    rows = {row["site"]: row for row in export(study, "sites")}
    assert (rows["reef1.org"]["pages"], rows["reef1.org"]["sector"], "reef3.org" in rows) == (
        "12",
        "charity",
        False,
    )
    assert {link.target for link in web()[1] if link.source == "reef1.org"} == {"reef0.org", "reef4.org"}
    assert [(row["site"], row["into"]) for row in export(study, "merges")] == [
        ("reef2.org", "reef1.org"),
        ("reef3.org", "reef1.org"),
    ]
    merge(study, [str(tmp_path / "merges.csv")], undo=True)
    assert web() == before
    with pytest.raises(UserError, match=r"no site raef2\.org"):
        merge(study, ["reef1.org", "raef2.org"])
