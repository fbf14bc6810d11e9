"""What `compare` and `methods` make of the learned judge: unread sites, limits, early ends, and other judges."""

import shlex
import shutil
import tarfile

import pytest

from support.field_web import PEERS, SEEDS, STRANGERS, field_web, prose
from support.programs import topiccrawl
from support.web import crawl, page, serve
from topiccrawl.analysis import compare_studies, describe_methods
from topiccrawl.storage import open_stored

DIED, SILENT, DROPPED, BEHIND_SILENT, NEWCOMER, LISTS = PEERS[:6]


def web(later):
    """One peer dies, one fails for now, one loses its link and one gains it. Another has many empty pages."""
    linked = [name for name in PEERS if name not in (BEHIND_SILENT, DROPPED if later else NEWCOMER)]
    links = {SEEDS[0]: [*linked, *STRANGERS], SILENT: [BEHIND_SILENT], LISTS: [SEEDS[1 + later]]}
    if not later:
        links[SEEDS[1]] = [BEHIND_SILENT]
    pages = field_web(links)
    pages[f"http://{LISTS}/"] += "".join(f'<a href="/day/{number}"></a>' for number in range(150))
    pages |= {f"http://{LISTS}/day/{number}": page(text=prose(LISTS)) for number in range(150)}
    if later:
        del pages[f"http://{DIED}/"]
        pages[f"http://{SILENT}/"] = (403,)
    return pages


def grown(path, later, **arguments):
    with serve(web(later)) as server:
        seeds = ",".join(f"http://{seed}/" for seed in SEEDS)
        crawl("forward", path, server.url, **{"seeds": seeds, "admit": None} | arguments)
    return path


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return grown(tmp_path_factory.mktemp("judges") / "old.sqlite", later=False)


@pytest.fixture(scope="module")
def cut_short(tmp_path_factory):
    return grown(tmp_path_factory.mktemp("judges") / "cut.sqlite", later=True, max_looks=2)


def changed(comparison):
    return {row.site: row.change for row in comparison.sites.itertuples() if row.change != "stayed"}


def members(path):
    with open_stored(path) as study:
        return {site.site: site for site in study.members()}


def test_a_death_is_told_from_a_site_that_was_not_read_and_from_an_early_end(old, tmp_path):
    new = grown(tmp_path / "new.sqlite", later=True)
    comparison = compare_studies(old, new)
    assert DIED not in members(new) and not comparison.cautions
    assert changed(comparison) == {
        DIED: "died",
        DROPPED: "left",
        NEWCOMER: "joined",
        SILENT: "unknown",
        BEHIND_SILENT: "unknown",
    }
    assert members(old)[LISTS].crawl_state == "capped" and members(old)[LISTS].pages < 100
    from_lists = comparison.links[comparison.links.source == LISTS]
    # Both links stand on its front page, which both studies read.
    assert from_lists[["target", "change"]].to_numpy().tolist() == [[SEEDS[2], "gained"], [SEEDS[1], "lost"]]


def test_sites_that_wait_to_be_read_have_neither_left_nor_joined(old, cut_short):
    waiting = members(old).keys() - members(cut_short).keys() - {DIED, DROPPED, BEHIND_SILENT}
    assert len(waiting) > 3
    for comparison in (compare_studies(old, cut_short), compare_studies(cut_short, old)):
        assert {changed(comparison)[name] for name in waiting} == {"unknown"}
        assert any("Growth was cut short in cut.sqlite" in line for line in comparison.cautions)


def test_another_judge_is_no_change_on_the_web(old, tmp_path):
    comparison = compare_studies(old, grown(tmp_path / "new.sqlite", True, admit="strength", min_links=1))
    assert "the learned judge in old.sqlite, and link strength in new.sqlite" in comparison.cautions[0]
    assert changed(comparison) == {DIED: "died"} | dict.fromkeys(
        [DROPPED, NEWCOMER, BEHIND_SILENT, *STRANGERS], "unknown"
    )


def test_an_encoder_makes_another_judge(old, tmp_path):
    with open_stored(other := shutil.copy(old, tmp_path / "other.sqlite")) as study:
        for key, run in list(study.documents("runs").items()):
            study.documents("runs").put({key: run | {"arguments": run["arguments"] | {"encoder": "default"}}})
    assert "the learned judge with the encoder paraphrase-" in compare_studies(old, other).cautions[0]
    assert "by the model sentence-transformers/paraphrase-" in describe_methods(other).paragraph


def test_the_methods_tell_the_judge_and_their_commands_repeat_the_study(old, cut_short, tmp_path):
    told = describe_methods(old).paragraph
    for fact in ("probability of belonging was at least 0.5", "until no further site joined", "ended early"):
        assert fact in told
    assert "cut short" not in told and "points" not in told
    methods = describe_methods(cut_short)
    assert "cut short by the limit of 2 candidates" in methods.paragraph
    assert f"{len(PEERS) + len(STRANGERS) - 4} lay beyond max_looks" in methods.paragraph
    assert "until no further" not in methods.paragraph
    with serve(web(later=True)) as server:
        for line in methods.commands:
            topiccrawl(*shlex.split(line)[1:], proxy=server.url, cwd=tmp_path)
    assert members(tmp_path / "repeated.sqlite") == members(cut_short)


@pytest.mark.parametrize(
    ("hops", "facts"),
    [
        (0, ["limited to 3 seed sites"]),
        (2, ["at most 2 steps", "seeds or later members link to", "2 could not be read"]),
    ],
)
def test_the_methods_tell_the_hops(tmp_path, hops, facts):
    told = describe_methods(grown(tmp_path / "study.sqlite", later=True, hops=hops)).paragraph
    assert [fact for fact in facts if fact not in told] == []
    assert "until no further" not in told and ("was grown" in told) == bool(hops)


def test_a_study_of_the_points_is_told_as_one(shared, tmp_path):
    with tarfile.open(shared / "studies" / "format2.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    points, learned = tmp_path / "sites.sqlite", tmp_path / "learned.sqlite"
    methods = describe_methods(points)
    assert "3.5 points of evidence" in methods.paragraph and "probability" not in methods.paragraph
    assert "hops=1" in methods.commands[0] and "may choose others" in str(methods)
    settings = {"WARC_REPLAY": shared / "webs" / "labs.warc.gz"}
    crawl("forward", learned, None, settings, seeds="tianyin.github.io", admit=None, max_looks=20)
    comparison = compare_studies(points, learned)
    assert "the points of version 0.2 in" in comparison.cautions[0]
    assert not {"joined", "left"} & {*comparison.sites.change}
