"""Correcting a profile's entries. All people here are invented."""

import pytest

from support.programs import export, topiccrawl
from topiccrawl.errors import UserError
from topiccrawl.reports.history import undo
from topiccrawl.scholar.corrections import correct, entries_to_correct
from topiccrawl.scholar.exports import described, moves
from topiccrawl.scholar.homepages import as_homepage
from topiccrawl.scholar.labelling.model import open_model
from topiccrawl.scholar.table import fill_scholars, scholar_called, scholar_rows, scholars_of
from topiccrawl.storage import Page, Site, open_stored
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of

STORY = "I am a lecturer at Yale. I got my PhD from MIT in 2011 and my BSc from Marwick College in 2006."


def store(study, *stories):
    pages = []
    for number, story in enumerate(stories):
        url, text = f"http://u{number}.example/~reed/", f"Ann Reed\n{story}"
        pages.append(Page(page_key(url), url, site_of(url), title="Ann Reed", text=text, full_text=text))
    study.put_pages(pages)
    return fill_scholars(study, open_model())


@pytest.fixture
def study(tmp_path):
    with open_stored(tmp_path / "study.sqlite", create=True) as opened:
        store(opened, STORY)
        yield opened


def change(study, number, **values):
    return correct(study, scholar_called(study, "Ann Reed"), number, values)


def route(study):
    return sorted(
        f"{source.split()[0]} > {target.split()[0]}" for source, target, *_ in moves(scholars_of(study))[1]
    )


def test_the_command_lists_corrects_and_is_undone(study, tmp_path):
    path = tmp_path / "study.sqlite"
    options = ["--set", "institution=Caltech", "--coder", "bo", "--note", "See her CV"]
    done = topiccrawl("scholar", "correct", path, "u0.example/~reed", 1, *options)
    assert done.stdout.splitlines() == [
        "1. PhD, Caltech, 2011",
        "2. BSc, Marwick College, 2006",
        "3. lecturer, Yale, present",
    ]
    assert [(row["institution"], row["corrected"]) for row in export(path, "education")] == [
        ("Caltech", "true"),
        ("Marwick College", "false"),
    ]
    entry = study.log.entry(1)
    assert (entry.coder, entry.act, entry.note) == ("bo", "correct", "See her CV")
    assert route(study) == ["California > Yale", "Marwick > California"]
    undo(study, 1)
    assert route(study) == ["Marwick > Massachusetts", "Massachusetts > Yale"]


def test_one_table_has_the_doctorate_and_the_present_institution_and_follows(study):
    def row():
        (found,) = scholar_rows(study)
        return [
            found[column] for column in ("doctorate_institution", "doctorate_year", "title", "institution")
        ]

    assert row() == ["MIT", 2011, "Lecturer", "Yale"]
    change(study, 3, start="2012", end="2020")
    assert row() == ["MIT", 2011, "", ""]
    change(study, None, position="Professor", institution="Harlow University", start="2020", current="yes")
    change(study, 1)
    assert row() == ["", None, "Professor", "Harlow University"]
    assert route(study) == ["Marwick > Yale", "Yale > Harlow"]
    undo(study)
    assert row()[0] == "MIT"


def test_an_added_post_takes_its_place_from_the_page_or_else_is_not_guessed(study):
    store(study, "I am a lecturer at Yale. Previously, I led a team at Apple. I got my PhD from MIT.")
    change(study, None, position="Team Lead", institution="Apple")
    assert route(study) == ["Apple > Yale", "Massachusetts > Apple"]
    change(study, None, position="Engineer", institution="Intel", start="2010", end="2012")
    assert route(study) == []


def test_removing_twice_removes_one_entry(study):
    assert change(study, 1).number == change(study, 1).number
    assert [
        each and described(each)[:3]
        for each in entries_to_correct(study, scholar_called(study, "ann reed")).values()
    ] == [{}, "BSc", "lec"]


def test_corrections_outlast_a_new_reading_and_a_page_that_catches_up_adds_no_repeat(study):
    change(study, 2, field="Geology")
    change(study, None, degree="MSc", institution="Harlow University", end="2008")
    (scholar,) = store(study, f"{STORY} I hold a Master's degree from Harlow University.")
    assert list(map(described, scholar["profile"]["education"])) == [
        "PhD, MIT, 2011",
        "BSc in Geology, Marwick College, 2006",
        "MSc, Harlow University, 2008",
    ]


@pytest.mark.parametrize(
    ("number", "values", "message"),
    [
        (4, {"end": "2001"}, "no entry 4"),
        (0, {}, "no entry 0"),
        (1, {"school": "MIT"}, "no field 'school'"),
        (1, {"end": "last year"}, "end is a year"),
        (1, {"start": "2015"}, "before its start"),
        (1, {"current": "maybe"}, "yes or no"),
        (1, {"institution": " "}, "needs an institution"),
        (1, {"position": "Dean"}, "not both"),
        (None, {"institution": "MIT"}, "either a degree or a position"),
    ],
)
def test_a_bad_correction_is_refused_and_not_logged(study, number, values, message):
    with pytest.raises(UserError, match=message):
        change(study, number, **values)
    assert not len(study.log)


def test_namesakes_are_told_apart_by_their_address(study):
    store(study, STORY, "I am a professor of ice at Harlow University.")
    with pytest.raises(UserError, match=r"several people.*u0\.example.*u1\.example"):
        scholar_called(study, "Ann Reed")
    assert scholar_called(study, "https://u1.example/~reed/")["profile"]["title"] == "Professor"
    for nobody in ("Bob Stone", "", "http://["):
        with pytest.raises(UserError, match="no scholar"):
            scholar_called(study, nobody)


def test_a_member_is_found_without_reading_the_others(tmp_path, monkeypatch):
    pages = [
        Page(page_key(url), url, site_of(url), title=name, text=STORY, full_text=f"{name}\n{STORY}")
        for url, name in (("http://reed.example/", "Ann Reed"), ("http://stone.example/", "Bob Stone"))
    ]
    read = []
    monkeypatch.setattr(
        "topiccrawl.scholar.table.as_homepage",
        lambda page, model: read.append(page.site) or as_homepage(page, model),
    )
    with open_stored(tmp_path / "study.sqlite", create=True) as study:
        study.put_pages(pages)
        study.replace_web([Site(page.site, "seed", url=page.url) for page in pages], [])
        for person in ("ann reed", "www.reed.example"):
            assert scholar_called(study, person)["url"] == "http://reed.example/"
        with pytest.raises(UserError, match="no scholar reed: it has Ann Reed"):
            scholar_called(study, "reed")
    assert set(read) == {"reed.example"}
