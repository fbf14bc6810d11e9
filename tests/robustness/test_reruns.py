"""Reruns on the stored pages equal fresh crawls, leave the study's crawl alone, and know when they are out of date."""

import csv
import shutil

import pytest

from support import community
from support.field_web import PEERS, SEEDS, STRANGERS, field_web
from support.programs import topiccrawl
from support.web import crawl, serve, site
from topiccrawl.analysis.graphs.sources import open_source
from topiccrawl.analysis.measures.robustness import measure_robustness
from topiccrawl.errors import UserError
from topiccrawl.expansion.robustness.reruns import Reruns
from topiccrawl.expansion.robustness.result import Change, stored_robustness
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.reports.history import undo
from topiccrawl.reports.repeating import questions_of
from topiccrawl.sites.curation import decide
from topiccrawl.sites.naming import choice_of
from topiccrawl.storage import open_stored
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.store import BLOBS, DOCUMENTS, LINKS, VERDICTS, VISITS

FULL_SPEED = ("-s", "DOWNLOAD_DELAY=0")
#: Only a.org links to own.org, and only b.org to near.org, by one page too few. Nothing of near.org is read.
LINKED = {
    **site("a.org", 4, {"http://both.org/": 4, "http://own.org/": 3, "http://b.org/": 3}),
    **site("b.org", 4, {"http://both.org/": 4, "http://near.org/": 2}),
    **site("both.org", 2),
    **site("own.org", 2),
    **site("near.org", 3),
}


@pytest.fixture(scope="module")
def linked_web():
    with serve(LINKED) as web:
        yield web


@pytest.fixture(scope="module")
def crawled(linked_web, tmp_path_factory):
    path = tmp_path_factory.mktemp("linked") / "s.sqlite"
    crawl("forward", path, linked_web.url, seeds="http://a.org/,http://a.org/1,http://b.org/")
    return path


@pytest.fixture
def study(crawled, tmp_path):
    with open_stored(shutil.copy(crawled, tmp_path / "s.sqlite")) as opened:
        yield opened


def rows_of_the_crawl(study):
    rows = [
        row
        for one in (VISITS, VERDICTS, LINKS)
        for row in study.store.scan(one, {"crawl": MEMBERS}, one.columns)
    ]
    others = (row for one in (DOCUMENTS, BLOBS) for row in study.store.scan(one, {}, one.columns))
    return rows + [row for row in others if row["collection"].startswith((f"{MEMBERS}/", "decisions"))]


def support_column(study):
    columns, rows = EXPORTS["sites"](study, Selection())
    return {row[0]: row[list(columns).index("support")] for row in rows}


def members_of(path):
    with open_stored(path) as opened:
        return {one.site for one in opened.members()}


def after(result, rerun):
    return set(result.members) - set(rerun.left) | set(rerun.joined)


def test_a_rerun_that_lacks_pages_is_counted_apart(study, linked_web):
    assert stored_robustness(study) is None
    before, asked = rows_of_the_crawl(study), len(linked_web.log)
    measure_robustness(study)
    result = stored_robustness(study)
    assert [(one.variant.label, one.left, one.joined, one.gaps) for one in result.reruns] == [
        ("without a.org", ["a.org", "own.org"], [], ""),
        ("without b.org", [], [], ""),
        ("min_links=4", ["own.org"], [], ""),
        ("min_links=2", [], ["near.org"], "pages of 1 site"),
    ]
    assert support_column(study) == {
        "a.org": 0.667,
        "b.org": 1,
        "both.org": 1,
        "own.org": 0.333,
        "near.org": 0,
    }
    assert result.core == ["b.org", "both.org"]
    for words in (
        "Of these 4 reruns, 1 would have needed pages that were never fetched, and is not counted.",
        "Of the 4 members, 2 (50%) stayed in all 3 counted reruns, and form the provisional core.",
        "mattered most was a.org: without it, 1 other member left and 0 sites joined.",
    ):
        assert words in result.describe()
    assert (rows_of_the_crawl(study), len(linked_web.log)) == (before, asked)


def test_fetching_completes_the_reruns_and_the_core_is_mapped(study, linked_web, tmp_path):
    before, asked = rows_of_the_crawl(study), len(linked_web.asked())
    done = topiccrawl("robustness", study.location, "--fetch", *FULL_SPEED, proxy=linked_web.url)
    assert sorted(linked_web.asked()[asked:]) == [url for url in sorted(LINKED) if "near" in url]
    assert "in all 4 counted reruns, and form the stable core" in " ".join(done.stdout.split())
    assert "--fetch" not in done.stderr
    assert support_column(study)["near.org"] == 0.25
    assert rows_of_the_crawl(study) == before
    assert [question.crawl for question in questions_of(study)] == [MEMBERS]

    topiccrawl("map", study.location, "--select", "core=yes", "--out", tmp_path / "core")
    with (tmp_path / "core" / "nodes.csv").open(encoding="utf-8-sig") as file:
        assert {row["id"]: float(row["support"]) for row in csv.DictReader(file)} == {
            "b.org": 1,
            "both.org": 1,
        }


def test_a_decision_puts_the_result_out_of_date_until_it_is_undone(study):
    def map_the_core():
        with open_source(study.location, None, ["core"]):
            pass

    with pytest.raises(UserError, match="not been measured"):
        map_the_core()
    measure_robustness(study)
    done = decide(study, [choice_of(study.get_sites(["own.org"])["own.org"])], include=False)
    assert stored_robustness(study).describe().endswith("the decisions and the members have changed since.")
    assert set(support_column(study).values()) == {None}
    with pytest.raises(UserError, match="out of date"):
        map_the_core()
    undo(study, done.number)
    assert not stored_robustness(study).is_stale


def test_a_copy_in_mongodb_keeps_the_result_and_gives_the_same(study, mongodb_uri):
    result = measure_robustness(study)
    topiccrawl("copy", study.location, mongodb_uri)
    with open_stored(mongodb_uri) as copy:
        assert stored_robustness(copy) == result
        assert measure_robustness(copy).reruns == result.reruns


def test_a_study_of_an_archive_gets_no_pages_of_the_live_web(study, linked_web):
    runs, asked = study.documents("runs"), len(linked_web.log)
    runs.put({key: run | {"settings": {"WARC_REPLAY": "old.warc"}} for key, run in runs.items()})
    done = topiccrawl("robustness", study.location, "--fetch", proxy=linked_web.url, check=False)
    assert done.returncode == 1 and "crawled with WARC_REPLAY=old.warc" in done.stderr
    assert len(linked_web.log) == asked


def test_of_many_seeds_a_seeded_sample_is_left_out(study):
    def drawn(random_seed):
        return tuple(one.seed for one in Reruns(study).variants(1, random_seed) if one.change == Change.SEED)

    assert {drawn(number) for number in range(10)} == {("a.org",), ("b.org",)}
    assert "without 1 of the 2 seeds, drawn at random, and" in measure_robustness(study, 1).describe()


def test_a_study_without_a_finished_crawl_is_refused(study, tmp_path):
    with (
        open_stored(tmp_path / "new.sqlite", create=True) as new,
        pytest.raises(UserError, match="no crawl of"),
    ):
        measure_robustness(new)
    crawls = study.documents("crawls")
    crawls.put({MEMBERS: crawls.get(MEMBERS) | {"finished": False}})
    with pytest.raises(UserError, match="let it finish first"):
        measure_robustness(study)


def test_the_colink_baseline_is_rerun_as_it_was_run(study, linked_web):
    line = ["expand", "--study", study.location, "--colink", *FULL_SPEED]
    topiccrawl(*line, proxy=linked_web.url)
    result = measure_robustness(study)
    assert (result.members, result.control.overlap) == (["a.org", "b.org", "both.org"], 1)
    assert [(one.variant.label, one.members) for one in result.reruns] == [
        ("without a.org", 1),
        ("without b.org", 1),
        ("min_colinks=3", 2),
        ("min_colinks=1", 5),
    ]


def test_the_back_steps_use_the_stored_answers(tmp_path):
    rows = [f"{url},http://{target}/" for url, targets in community.PAGE_LINKS.items() for target in targets]
    (tmp_path / "links.csv").write_text("\n".join(["Referring page URL,Target URL", *rows]))
    options = ["--provider", "file", "-s", "BACKLINK_FILE=links.csv"]
    with serve(community.PAGES) as web:
        community.expand(tmp_path / "s.sqlite", web.url, *options, cwd=tmp_path)
        line = ["expand", f"http://{community.S1}/", "--study", "fresh.sqlite", "-a", "admit=strength"]
        topiccrawl(*line, *options, *FULL_SPEED, proxy=web.url, cwd=tmp_path)
    with open_stored(tmp_path / "s.sqlite") as study:
        result = measure_robustness(study)
    assert not (result.control.left or result.control.joined or result.has_own_filters)
    _, without_second, _, looser = result.reruns
    assert without_second.is_complete and without_second.others_left
    assert after(result, without_second) == members_of(tmp_path / "fresh.sqlite")
    assert looser.lacking_answers == 1  # Nobody was asked who links to cs.f2.edu.


OWN_PIPELINES = """
from topiccrawl.expansion.filter import CandidateFilter, SignPipeline
from topiccrawl.rules.candidate import Check
from topiccrawl.rules.signs import Sign

class Shop(SignPipeline):
    def sign(self, dossier, yardstick):
        return Sign("shop", 9.04, "it sells fins") if dossier.site == "shop0.org" else None

class NotFour(CandidateFilter):
    def check(self, candidate, criteria):
        return Check("not four", candidate.site != "reef4.org", "its number")
"""


def test_the_judge_with_a_users_sign_and_filter_gives_what_a_fresh_crawl_does(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_PIPELINES)
    settings = {"ITEM_PIPELINES": '{"mine.Shop": 400, "mine.NotFour": 410}'}
    links = {SEEDS[0]: [*PEERS[:6], *STRANGERS], SEEDS[1]: PEERS[:6], SEEDS[2]: PEERS[5:]}
    pages = field_web(links)
    with serve(pages) as web:
        for name, seeds in (("s", SEEDS), ("fresh", SEEDS[:2])):
            given = ",".join(f"http://{seed}/" for seed in seeds)
            crawl("forward", f"{name}.sqlite", web.url, settings, cwd=tmp_path, seeds=given, admit=None)
    with open_stored(tmp_path / "s.sqlite") as study:
        result = measure_robustness(study)
    assert not (result.control.left or result.control.joined)
    assert result.weightiest.variant.seed == SEEDS[2]
    assert after(result, result.weightiest) == members_of(tmp_path / "fresh.sqlite")
    assert "shop0.org" in after(result, result.weightiest)
    assert "reef4.org" not in result.support
    assert [one.variant.label for one in result.reruns[3:]] == ["min_probability=0.7", "min_probability=0.3"]
    assert "counted by their stored results" in result.describe()
