"""`topiccrawl check` with sheets, on a synthetic study whose verdicts are written directly."""

import csv
import io
import tarfile
from collections import Counter

import pytest

from support.servers import mongodb_uri, mongodb_url  # noqa: F401
from topiccrawl.checking.results import current_check
from topiccrawl.checking.strata import Stratum
from topiccrawl.cli.check import check
from topiccrawl.cli.tag import tag
from topiccrawl.errors import UserError
from topiccrawl.reports.history import undo
from topiccrawl.rules.evidence import NOT_READ
from topiccrawl.sites.curation import decide
from topiccrawl.sites.decisions import sites_revision
from topiccrawl.sites.naming import choice_of
from topiccrawl.sites.tags import stored_tags
from topiccrawl.storage import Site, open_stored
from topiccrawl.storage.copying import copy_study

#: Names start with "peer" if they belong. The number of each kind, its status and its probability follow.
KINDS = [
    ("peer-in", 500, "included", 0.95),
    ("shop-in", 107, "included", 0.6),
    ("peer-out", 30, "rejected", 0.3),
    ("shop-out", 400, "rejected", 0.01),
    ("shop-unread", 50, "rejected", 0.1),
]


def made(location):
    sites = [Site("seed.org", "seed", "seed")]
    for kind, count, status, probability in KINDS:
        evidence = {"checks": [[NOT_READ, False, "it waits"]] * ("unread" in kind)}
        shared = {"title": "=A1 珊瑚", "probability": probability, "evidence": evidence}
        sites += (Site(f"{kind}{number}.org", status, "forward", 1, **shared) for number in range(count))
    with open_stored(location, create=True) as study:
        study.replace_web(sites, [])
    return str(location)


@pytest.fixture
def study(tmp_path):
    return made(tmp_path / "study.sqlite")


@pytest.fixture
def sheet(capsys):
    def written(study, **options):
        capsys.readouterr()
        check(study, **options)
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    return written


@pytest.fixture
def hand_in(tmp_path):
    """Fills a sheet in with the truth, but for the `other` answers, and saves it as Excel does in Germany."""

    def given(study, rows, other=None, **options):
        lines = ["Site;Belongs;Remark"]
        for name in (row["site"] for row in rows):
            lines.append(f"{name};{(other or {}).get(name, 'Yes' if 'peer' in name else 'n')};für später")
        (path := tmp_path / "sheet.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
        check(study, str(path), **options)

    return given


def result(study):
    with open_stored(study) as opened:
        return current_check(opened)


def test_the_sheet_is_blind_shuffled_and_drawn_once(study, sheet):
    rows = sheet(study, draw=100)
    assert list(rows[0]) == ["site", "url", "title", "belongs"] and rows[0]["title"] == "'=A1 珊瑚"
    inside = ["-in" in row["site"] for row in rows]
    assert sum(inside) == 50 and 15 < sum(inside[:50]) < 35
    assert {one.stratum: one.size for one in result(study).strata}[Stratum.UNREAD] == 50
    assert rows == sheet(study, draw=100) == sheet(study, blank=True)


def test_the_estimate_stands_for_the_members_as_they_were_drawn(study, sheet, hand_in, capsys):
    rows = sheet(study, draw=30)
    with open_stored(study) as opened:
        before = sites_revision(opened), list(opened.sites())
    hand_in(study, rows)
    first = result(study)
    assert (first.precision.value, first.recall.value, first.missed.value) == (500 / 607, 500 / 530, 30)
    with open_stored(study) as opened:
        assert (sites_revision(opened), list(opened.sites())) == before
        unchecked = {site.site for site in opened.sites(status="included")} - {row["site"] for row in rows}
        decide(opened, list(map(choice_of, sorted(unchecked)[:554])), include=False)
        decide(opened, [choice_of(f"peer-out{number}.org") for number in range(7)], include=True)
    later = result(study)
    assert (later.precision, later.recall, later.answered) == (first.precision, first.recall, 30)
    assert "15 of the 607 members" in later.describe() and "(7 joined and 554 left)" in later.describe()
    check(study)
    assert "draw a new sample" in capsys.readouterr().err

    assert sheet(study, draw=30) != rows
    assert (result(study).answered, result(study).members_changed) == (0, False)
    assert "It followed 1 earlier sample" in result(study).describe()
    with pytest.raises(UserError, match="on an earlier sample"):
        hand_in(study, rows)
    with open_stored(study) as opened:
        undo(opened)
    assert result(study).precision == first.precision


def test_a_larger_sample_keeps_the_answers_and_a_smaller_one_drops_none(study, sheet, hand_in):
    hand_in(study, rows := sheet(study, draw=30))
    assert sheet(study, draw=10) == rows
    assert len(sheet(study, draw=90)) == 90
    told = result(study).describe()
    assert "Of these, 30 were judged by 1 coder" in told and "no answer on 60 drawn sites" in told


@pytest.mark.parametrize("store", ["sqlite", "mongodb"])
def test_two_coders_sheets_are_both_kept_and_a_ruling_settles_them(store, request, sheet, hand_in, capsys):
    study = (
        request.getfixturevalue("study")
        if store == "sqlite"
        else made(request.getfixturevalue("mongodb_uri"))
    )
    rows = sheet(study, draw=40)
    first, second = [row["site"] for row in rows if "peer-in" in row["site"]][:2]
    hand_in(study, rows, coder="Ann")
    hand_in(study, rows, {first: "no", second: "?"}, coder="Bo")
    assert f"{first}: Ann says yes, Bo says no" in capsys.readouterr().out
    found = result(study)
    assert (found.agreement.shared, found.agreement.agreed) == (39, 38)
    assert found.precision_bounds[0] < found.precision_bounds[1] == 500 / 607

    conflicts = sheet(study, conflicts=True)
    assert [(row["site"], row["by Ann"], row["by Bo"], row["belongs"]) for row in conflicts] == [
        (first, "yes", "no", "")
    ]
    hand_in(study, conflicts, {first: "no"}, rule=True, coder="Ann")
    ruled = result(study)
    assert ruled.precision.value == found.precision_bounds[0] and ruled.precision_bounds is None
    assert (ruled.agreement.alpha, ruled.agreement.conflicts) == (found.agreement.alpha, {})
    assert ruled.coding.answers == found.coding.answers

    table = sheet(study, answers=True)
    assert [(row["by Ann"], row["by Bo"], row["ruling"]) for row in table if row["site"] == first] == [
        ("yes", "no", "no")
    ]
    members = [row for row in table if row["verdict"] == "member"]
    drawn = Counter(row["stratum"] for row in members)
    belong = sum(
        int(row["stratum_size"]) / drawn[row["stratum"]] for row in members if row["outcome"] == "yes"
    )
    assert belong / 607 == pytest.approx(ruled.precision.value)


def test_a_sheet_that_would_bend_the_figures_is_refused_or_pointed_out(
    study, sheet, hand_in, tmp_path, capsys
):
    rows = sheet(study, draw=30)
    with pytest.raises(UserError, match="only yes and empty cells"):
        hand_in(study, rows, {row["site"]: "" for row in rows if "shop" in row["site"]}, coder="Ann")
    hand_in(study, rows, coder="Ann")
    assert "same sheet" not in capsys.readouterr().err
    hand_in(study, rows, coder="Anne")
    told = capsys.readouterr()
    assert "same sheet under another name" in told.err and "Answers: 30 by Ann, 30 by Anne" in told.out

    site = rows[0]["site"]
    hand_in(study, rows, {site: "no" if "peer" in site else "yes"}, coder="Anne")
    with pytest.raises(UserError, match="settles a conflict, and there is none on 29 sites"):
        hand_in(study, rows, rule=True)
    (conflicts := tmp_path / "conflicts.csv").write_text(f"site,by Ann,by Anne,belongs\n{site},yes,no,yes\n")
    with pytest.raises(UserError, match="no blind sheet"):
        check(study, str(conflicts), coder="Cy")
    assert result(study).coding.coders.keys() == {"Ann", "Anne"} and not result(study).coding.rulings


def test_only_a_named_coder_changes_an_answer_and_only_their_own(study, sheet, hand_in):
    rows = sheet(study, draw=10)
    other = {rows[0]["site"]: "?"}
    hand_in(study, rows)
    with pytest.raises(UserError, match="Name the coder"):
        hand_in(study, rows, other)
    hand_in(study, rows, coder="Ann")
    hand_in(study, rows, other, coder="ANN")
    given = result(study).coding.answers[rows[0]["site"]]
    assert given.keys() == {"", "Ann"} and given["Ann"] == "?" != given[""]


def test_bad_input_is_refused_whole(study, sheet, hand_in):
    with pytest.raises(UserError, match="no sample has been drawn"):
        hand_in(study, [{"site": "peer-in1.org"}])
    for size in (-1, 4, 10**9):
        with pytest.raises(UserError, match="5 to 10,000 sites"):
            check(study, draw=size)
    rows = sheet(study, draw=10)
    for extra, other, message in (
        ([], {rows[3]["site"]: "maybe", rows[5]["site"]: "yse"}, "not 'maybe' (line 5) and 'yse' (line 7)"),
        ([], {row["site"]: "" for row in rows}, "holds no answer"),
        ([{"site": "seed.org"}], {}, "does not hold 1 site: seed.org"),
    ):
        with pytest.raises(UserError) as refusal:
            hand_in(study, rows + extra, other)
        assert message in str(refusal.value)
    with pytest.raises(UserError, match="there is none on"):
        hand_in(study, rows, rule=True)
    assert result(study).answered == 0


def test_two_coders_tags_are_both_kept_and_compared(study, sheet, tmp_path, capsys):
    sites = [f"peer-in{number}.org" for number in range(4)]
    for coder, values in (("Ann", "lab lab firm firm"), ("Bo", "Lab firm firm FIRM")):
        for site, value in zip(sites, values.split(), strict=True):
            tag(study, [site, f"sector={value}"], coder=coder)
    assert capsys.readouterr().err.count("Both are kept") == 1
    check(study, field="Sector")
    told = capsys.readouterr().out
    assert "for 3 of 4 sites" in told and "alpha 0.53" in told and "Ann says lab, Bo says firm" in told

    assert [row["site"] for row in sheet(study, field="sector", conflicts=True)] == [sites[1]]
    (tmp_path / "ruled.csv").write_text(f"site,by Ann,by Bo,sector\n{sites[1]},lab,firm,lab\n")
    check(study, str(tmp_path / "ruled.csv"), field="sector", rule=True, coder="Bo")
    assert "alpha 0.53). A ruling settled 1 conflict" in capsys.readouterr().out
    with open_stored(study) as opened:
        assert stored_tags(opened)[sites[1]] == {"sector": "lab"}
        undo(opened, len(opened.log))
    assert len(sheet(study, field="sector", conflicts=True)) == 1


def test_two_coders_decisions_are_compared_until_a_further_one_rules(study, capsys):
    def decided(coder, include, *numbers, note=""):
        with open_stored(study, coder=coder) as opened:
            done = decide(opened, [choice_of(f"peer-out{number}.org", note) for number in numbers], include)
        assert ("Another coder" in done.lines[-1]) == (not include and not note)
        check(study)
        return capsys.readouterr().out

    assert decided("Ann", True, 1, 2, 3) == ""
    decided("Bo", True, 1)
    told = decided("Bo", False, 2)
    assert "for 1 of 2 sites" in told and "peer-out2.org: Ann says in, Bo says out" in told
    told = decided("Bo", False, 2, note="we talked")
    assert "for 1 of 2 sites" in told and "settled 1 conflict" in told and "says" not in told
    with open_stored(study, coder="Bo") as opened:
        undo(opened)
    check(study)
    assert "Bo says out" in capsys.readouterr().out


def test_a_copy_without_text_keeps_the_check(study, sheet, hand_in, tmp_path):
    hand_in(study, sheet(study, draw=30), coder="Ann")
    with open_stored(study) as opened:
        copy_study(opened, str(tmp_path / "public.sqlite"), lambda *_: None, keep_text=False)
    assert result(tmp_path / "public.sqlite") == result(study)


def test_a_check_of_format_2_keeps_its_estimate(shared, tmp_path):
    with tarfile.open(shared / "studies" / "format2.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    told = result(tmp_path / "sites.sqlite").describe()
    assert "Of 12 sites drawn at random from the 127 added to the seeds, 9 belonged" in told
    assert "75% (95% interval 48% to 91%)" in told and "recall" not in told.lower()
