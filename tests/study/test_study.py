"""The `Study` of the Python API gives what the commands give, and takes Python's own values."""

import ast
import json
from pathlib import Path

import pandas as pd
import pytest

import topiccrawl
from support import programs
from support.reef_web import DEAD, PAGES_A_SITE, PEERS, SEEDS, SHOPS
from topiccrawl import UserError, analysis

QUICK = {"DOWNLOAD_DELAY": 0}


def members(study):
    return set(study.members().site)


def records(frame):
    return json.loads(frame.to_json(orient="records"))


def printed(*words):
    return list(map(json.loads, programs.topiccrawl(*words, "--format", "jsonl").stdout.splitlines()))


def test_tables_and_searches_are_those_of_the_commands(study):
    path = Path(study)
    assert members(study) >= {*SEEDS, *PEERS}
    assert records(study.table("sites")) == printed("export", path, "sites")
    pages = study.table("pages", text=True, language="en", search="coral", no_copies=True)
    options = ["--text", "--language", "en", "--search", "coral", "--no-copies"]
    assert len(pages) and records(pages) == printed("export", path, "pages", *options)
    assert records(study.search("coral", by="site")) == printed("search", path, "coral", "--by", "site")
    assert list(study.search("coral", limit=3).match) == ["coral"] * 3


def test_an_empty_table_has_its_columns(study):
    assert list(study.table("merges")) == ["site", "into"]
    assert study.search("zebra").url.empty


def test_it_shows_a_summary_and_holds_no_file_open(study):
    assert f"Sites: {len(members(study))} members" in repr(study)
    assert [file.name for file in Path(study).parent.iterdir()] == ["study.sqlite"]
    Path(study).unlink()
    assert "there is no study" in repr(study)


def test_it_is_found_after_a_change_of_folder(study, monkeypatch):
    monkeypatch.chdir(Path(study).parent)
    relative = topiccrawl.open_study("study.sqlite")
    monkeypatch.chdir("..")
    assert members(relative) == members(study)


@pytest.mark.parametrize(
    "given",
    [
        SHOPS[:2],
        [SHOPS[:2]],
        [pd.Series(SHOPS[:2])],
        [pd.Index(SHOPS[:2])],
        [pd.DataFrame({"site": SHOPS[:2], "title": "x"}, index=[7, 9])],
        [pd.DataFrame({"title": "x"}, index=pd.Index(SHOPS[:2], name="site"))],
        [pd.DataFrame({"site": SHOPS[:3], "decision": [True, True, None]})],
    ],
)
def test_sites_are_included_in_any_form_as_one_entry(study, given):
    before = members(study)
    study.include(*given, note="by hand")
    assert members(study) - before == set(SHOPS[:2])
    assert records(study.history()[["entry", "coder", "note"]])[-1] == {
        "entry": 1,
        "coder": "Ann",
        "note": "by hand",
    }
    study.undo(study.history().entry.max())
    assert members(study) == before


def test_tags_merges_and_seeds(study):
    study.tag(PEERS[:2], {"main field": "reefs"}, year=2024.0)
    study.tag(PEERS[1], year=pd.NA, note=None)
    study.tag(pd.DataFrame({"site": PEERS[2:4], "year": [1999, None]}))
    tags = study.table("tags").set_index("site")
    assert tags.year.dropna().to_dict() == {PEERS[0]: "2024", PEERS[2]: "1999"}
    assert set(tags["main field"].dropna().index) == set(PEERS[:2])
    study.merge("kelp.org", "kelp.net")
    assert records(study.table("merges")) == [{"site": "kelp.net", "into": "kelp.org"}]
    assert len(study.seeds(add=PEERS[:2], remove=SEEDS[0])) == len(SEEDS) + 1
    study.tag([SEEDS[1], *PEERS[:2]], side="north")
    assert set(study.map(select={"side": "north"}, color="year").graph) == {SEEDS[1], *PEERS[:2]}


def test_a_name_is_kept_also_in_a_copy(study, tmp_path):
    study.name(PEERS[0], "Reefs")
    published = study.copy(tmp_path / "copy.sqlite", text=False)
    assert published.map().node_table().community_name[PEERS[0]] == "Reefs"
    assert len(list(study.pages(f"www.{PEERS[0]}"))) == PAGES_A_SITE
    assert study.table("pages", published_from=pd.Timestamp("2020-01-01")).empty


def test_a_check_from_draw_to_estimate(study):
    with pytest.raises(UserError, match=r"study\.draw"):
        study.check()
    sheet = study.draw(100)
    sheet["belongs"] = ~sheet.site.isin(SHOPS)
    study.answer(sheet, coder="Bo")
    assert study.history().coder.iloc[-1] == "Bo"
    assert study.check().precision.value == 1
    assert "Precision" in repr(study.check())
    assert list(study.draw().site) == list(sheet.site)


def test_robustness_report_and_markdown(study, tmp_path):
    assert set(PEERS) <= set(study.robustness().core)
    assert study.table("sites").set_index("site").support[PEERS[0]] == 1
    assert PEERS[0] in study.report(tmp_path / "r.html").read_text("utf-8")
    study.write_markdown(tmp_path / "corpus", search="coral")
    assert len(list(tmp_path.glob("corpus/*/**/*.md"))) == len(study.search("coral"))


def test_the_analysis_takes_a_study_for_its_path(study, tmp_path):
    later = topiccrawl.refresh(study, tmp_path / "later.sqlite", settings=QUICK)
    assert set(analysis.read_network(study)) == set(analysis.map_source(later, search="coral").graph)
    assert set(analysis.compare_studies(study, later).sites.change) == {"stayed"}
    assert str(analysis.describe_methods(study)) == str(study.methods())


def test_a_topic_has_its_own_pages_and_takes_corrections(study):
    topiccrawl.run("focused", study=study, topic="coral reef", name="reefs", max_pages=30, settings=QUICK)
    topic = study.topic("Reefs")
    url = topic.table("pages", relevant=True).url[0]
    topic.exclude(url, page=True)
    assert url in set(topic.table("pages", relevant=False).url)
    for of_the_members in (lambda: analysis.map_source(topic), topic.check, topic.methods):
        with pytest.raises(UserError, match="takes the whole study"):
            of_the_members()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda study: study.table("site"), "there is no table site"),
        (lambda study: study.table("sites", language="en"), "apply to the tables pages"),
        (lambda study: study.include([]), "no site is given"),
        (lambda study: study.include(), "no site is given"),
        (lambda study: study.include([DEAD, float("nan")]), "nan is given where a name"),
        (lambda study: study.include(pd.DataFrame({"probability": [0.5, 0.7]})), "DataFrame"),
        (lambda study: study.include(pd.DataFrame({"site": SHOPS[:2], "good": [1, 0]})), "'good' looks like"),
        (
            lambda study: study.exclude(pd.DataFrame({"site": [DEAD, "a b"], "title": "x"}, index=[4, 9])),
            "^the DataFrame, row 9: 'a b' is not a URL",
        ),
        (lambda study: study.tag(PEERS[:2], side=["north", "south"]), "the tag side takes one value"),
        (lambda study: study.search(["coral", "reef"]), "query takes one value"),
        (lambda study: study.undo(DEAD), "entry takes a whole number"),
        (lambda study: study.map(select="seed"), "select takes a dictionary"),
        (lambda study: study.sites(status="member"), "status is seed, included or rejected"),
        (lambda study: topiccrawl.run([DEAD]), "the spider comes first"),
        (lambda study: topiccrawl.run("expand", study=f"{Path(study)}x"), "there is no study at"),
        (lambda study: study.tag(DEAD), "give sites and their tags"),
        (lambda study: study.search('"coral'), "quot"),
        (lambda study: study.topic(), "has no topic"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(study, call, cause):
    before = len(study.history())
    with pytest.raises(UserError, match=cause):
        call(study)
    assert len(study.history()) == before


@pytest.mark.parametrize("package", [topiccrawl, analysis])
def test_editors_see_every_name_that_is_imported_late(package):
    tree = ast.parse(Path(package.__file__).read_text("utf-8"))
    imported = {
        alias.name for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) for alias in node.names
    }
    assert set(package.__all__) <= imported
    assert all(getattr(package, name) for name in package.__all__)
