"""The log of decisions, on both stores."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from topiccrawl.errors import UserError
from topiccrawl.storage import open_stored
from topiccrawl.storage.log import Log, collection_of

COLOURS = collection_of("colours")


@pytest.fixture(params=["sqlite", "mongodb"])
def study(request, tmp_path):
    location = tmp_path / "s.sqlite" if request.param == "sqlite" else request.getfixturevalue("mongodb_uri")
    with open_stored(location, create=True, coder=" Ada\tL ") as opened:
        yield opened


def paint(study, **colours):
    return study.log.record("paint", f"Painted {', '.join(colours)}", {COLOURS: colours})


def colours(study):
    return dict(study.decisions("colours").items())


def test_an_act_is_one_entry_and_one_that_changes_nothing_is_none(study):
    entry = study.log.entry(paint(study, a="red", b="blue").number)
    assert (entry.number, entry.coder, entry.what) == (1, "Ada L", "Painted a, b")
    assert paint(study, a="red", c=None) == (1, ["Painted a, c. That was so already."])
    assert paint(study, a=None).number == len(study.log) == 2
    assert colours(study) == {"b": "blue"}


def test_any_entry_can_be_undone_and_done_again(study):
    paint(study, a="red"), paint(study, b="blue")
    assert study.log.undo(1).what == "Undone: Painted a"
    assert colours(study) == {"b": "blue"}
    with pytest.raises(UserError, match="entry 1 has been undone already, by entry 3"):
        study.log.undo(1)
    assert study.log.undo(3).what == "Done again: Painted a"
    assert colours(study) == {"a": "red", "b": "blue"}
    assert study.log.undone_by(study.log.newest_first()) == {3: 4}
    with pytest.raises(UserError, match="no entry 9: its entries are 1 to 4"):
        study.log.undo(9)


def test_a_later_entry_conflicts_even_if_it_brought_the_same_value_back(study):
    paint(study, a="red"), paint(study, a="blue"), paint(study, a="red")
    with pytest.raises(UserError, match=r"the later entry 3 \(Painted a, by Ada L\)"):
        study.log.undo(1)
    for number in (3, 2, 1):
        study.log.undo(number)
    assert colours(study) == {}
    with pytest.raises(UserError, match=r"the later entry 6 \(Undone: Painted a"):
        study.log.undo(5)


def test_writers_at_the_same_time_lose_nothing(study):
    def work(name):
        with open_stored(study.location, coder=name) as own:
            return [paint(own, shared=f"{name}{n}", **{f"{name}{n}": n}).number for n in range(10)]

    with ThreadPoolExecutor(3) as pool:
        assert sorted(number for some in pool.map(work, "xyz") for number in some) == list(range(1, 31))
    assert len(colours(study)) == 31
    assert colours(study)["shared"] == study.log.entry(30).what.split()[-1]
    for number in range(30, 0, -1):
        study.log.undo(number)
    assert colours(study) == {}


def test_a_writer_that_is_killed_leaves_its_entry_whole_or_absent(study, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Log, "_apply", lambda *_: 1 / 0)
        paint(study, a="red")
    assert len(study.log) == 0
    paint(study, b="blue")
    painted = [entry.what[-1] for entry in study.log.newest_first()]
    assert sorted(painted) == sorted(colours(study)) and "b" in painted


def test_a_killed_writers_turn_is_taken_over(study, monkeypatch):
    study.documents("log/state").put({"writer": "killed"})
    monkeypatch.setattr("topiccrawl.storage.log._SECONDS_OF_A_TURN", 0.1)
    assert paint(study, a="red").number == 1
    assert study.documents("log/state").get("writer") is None
