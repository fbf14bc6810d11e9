from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccrawl.scholar.contact import email_of
from topiccrawl.scholar.entries import entries_of
from topiccrawl.scholar.inputs import read_page
from topiccrawl.scholar.interests import interests_of
from topiccrawl.scholar.labelling.model import open_model
from topiccrawl.scholar.lines import LONGEST_LINE, page_lines
from topiccrawl.scholar.names import names_in, same_person
from topiccrawl.scholar.profile import FIELDS, Clues, read_lines
from topiccrawl.scholar.years import year_published, years_of

PAGES = Path(__file__).parent / "pages"
MODEL = open_model()


def profile_of(*lines):
    return read_lines(list(lines), MODEL)[1]


def spans(entries):
    return [(entry["start"], entry["end"]) for entry in entries]


def test_english_page():
    profile = profile_of(*read_page(PAGES / "modern.html")[0])
    assert [profile[field] for field in FIELDS[:4]] == [
        "Nadia Okonkwo-Reyes",
        "Associate Professor",
        "Department of Earth Sciences, Harlow University",
        "nokonkwo@harlow.example",
    ]
    assert {"Ice sheet dynamics", "Sea-level rise", "Remote sensing"} <= set(profile["interests"])
    assert spans(profile["education"])[-2:] == [(2007, 2011), (2006, 2006)]
    assert spans(profile["work"])[-2:] == [(2016, None), (2012, 2016)]
    assert spans(profile["publications"]) == [(2021, 2021), (2018, 2018)]
    assert spans(profile["projects"]) == [(2020, 2024)]
    assert spans(profile["awards"]) == [(2019, 2019)]
    assert spans(profile["service"]) == [(2020, None)]
    assert spans(profile["students"]) == [(2017, 2021), (2022, None)]
    assert [entry["text"][:8] for entry in profile["teaching"]] == ["EART 210", "EART 455"]


def test_chinese_page():
    profile = profile_of(*read_page(PAGES / "chinese.html")[0])
    assert [profile[field] for field in FIELDS[:4]] == [
        "闻岚",
        "教授",
        "云岭大学环境学院",
        "wenlan@yunling.example",
    ]
    assert profile["interests"] == ["湖泊富营养化", "重金属污染修复", "湿地生态"]
    assert spans(profile["education"]) == [(2003, 2008), (1999, 2003)]
    assert spans(profile["work"]) == [(2015, None), (2008, 2015)]
    assert spans(profile["publications"]) == [(2020, 2020)]


@pytest.mark.parametrize(
    ("lines", "name", "title", "email"),
    [
        (
            ["Advisor: Professor Henrik Aalto, aalto@u.example", "Mei Tanabe", "PhD student", "mt@u.example"],
            *("Mei Tanabe", "PhD student", "mt@u.example"),
        ),
        (
            ["Ann Reed", "Lecturer", "Secretary:", "Bob Stone, office7@u.example", "Email: x17@u.example"],
            *("Ann Reed", "Lecturer", "x17@u.example"),
        ),
        (
            ["Ann Reed", "I work with Professor Bob Stone.", "Page maintained by Carl Voss, voss@u.example"],
            *("Ann Reed", "", ""),
        ),
        (
            ["教师简介", "上一篇：孙一鸣 教授", "姓名：", "闻岚", "职称：讲师", "导师：高远山教授"],
            *("闻岚", "讲师", ""),
        ),
        (["Publications", "Ann Reed and Bob Stone. Tides. Journal of Seas, 2001."], "", "", ""),
    ],
)
def test_another_person_is_not_the_owner(lines, name, title, email):
    profile = profile_of(*lines)
    assert (profile["name"], profile["title"], profile["email"]) == (name, title, email)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Ann Reed's Home Page", ["Ann Reed"]),
        ("Welcome to the home page of Prof. Ann B. Reed", ["Ann B. Reed"]),
        ("ANN REED, Ph.D.", ["Ann Reed"]),
        ("Jörg van der Meer | Physics", ["Jörg van der Meer"]),
        ("Robert (Bob) O'Hara - Associate Professor", ["Robert O'Hara"]),
        ("Ann Reed is a professor of physics.", ["Ann Reed"]),
        ("欧阳晓东副教授", ["欧阳晓东"]),
        ("云岭大学教师主页 闻岚--首页", ["闻岚"]),
        ("C. David Page's Home Page", ["C. David Page"]),
        ("Sarah Street, Lecturer", ["Sarah Street"]),
        ("Prof. Ngozi Winter", ["Ngozi Winter"]),
        ("Yang You - Homepage", ["Yang You"]),
        ("Ann Reed Page", ["Ann Reed"]),
        ("Golf Page", []),
        ("Main Street", []),
        ("Thank You", []),
        ("Google DeepMind", []),
        ("Computer Vision Group", []),
        ("Ann Reed wins a prize", []),
        ("师资队伍", []),
        ("高级工程师", []),
    ],
)
def test_names(line, names):
    assert list(names_in(line)) == names


def test_same_person():
    assert same_person("Thomas A. Reed", "Tom Reed")
    assert same_person("Li Wei", "Wei Li")
    assert not same_person("Ann Reed", "Tom Reed")
    assert not same_person("闻岚", "闻涛")


@pytest.mark.parametrize(
    "line",
    [
        "a.r@cs.u.edu",
        "a.r [at] cs [dot] u [dot] edu",
        "Email: a.r at cs dot u dot edu",
        "邮箱：a.r#cs.u.edu。",
        "a.r-at-cs-dot-u-dot-edu",
        "Contact: a.r_AT_cs_DOT_u_DOT_edu",
        "a.r [Shift+2] cs.u.edu",
        "write to a.r AT cs DOT u DOT edu",
    ],
)
def test_email_spellings(line):
    assert email_of(["webmaster@u.edu", line], "") == "a.r@cs.u.edu"


def test_a_linked_address_counts_if_it_is_made_from_the_name(tmp_path):
    links = '<a href="mailto:voss@u.example">Help</a> <a href="MAILTO:areed%40u.example?subject=Hi">Email</a>'
    (tmp_path / "a.html").write_text(f"<h1>Ann Reed</h1><p>Professor</p>{links}")
    lines, clues = read_page(tmp_path / "a.html")
    assert read_lines(lines, MODEL, clues)[1]["email"] == "areed@u.example"
    assert read_lines(lines, MODEL, Clues(mailto=clues.mailto[:1]))[1]["email"] == ""


def test_prose_is_no_email():
    assert email_of(["Find me at example.org", "Room #12.a"], "") == ""


def test_a_past_post_and_school_are_not_the_present_ones():
    profile = profile_of("闻岚", "毕业院校：", "江源大学", "曾任江源大学讲师，现任云岭大学环境学院教授。")
    assert (profile["title"], profile["affiliation"]) == ("教授", "云岭大学环境学院")


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("1992-94, Chair", (1992, 1994)),
        ("1998-02 Lecturer", (1998, 2002)),
        ("Sep 2010 – June 2014", (2010, 2014)),
        ("2003年9月至2008年6月", (2003, 2008)),
        ("2016/03–2021/12，讲师", (2016, 2021)),
        ("2011-09 至 2014-06", (2011, 2014)),
        ("2019-05-22 入职", (2019, 2019)),
        ("2008-12 国家奖学金", (2008, 2008)),
        ("2008-09学年 优秀教师", (2008, 2009)),
        ("2012年起任博士生导师", (2012, None)),
        ("2021.10至今", (2021, None)),
        ("Editor since March 2001", (2001, None)),
        ("Editor, 1995-", (1995, None)),
        ("Grant 61972001, $2000", (None, None)),
    ],
)
def test_years(text, years):
    assert years_of(text) == years


def test_a_course_number_is_no_year():
    courses = ["CS 2010: Algorithms, Fall 2021", "GEO1950 Rocks", "FALL 2019 Tides", "Ice, MIT 2018"]
    assert [entry["start"] for entry in entries_of(courses, "teaching")] == [2021, None, 2019, 2018]


def test_a_post_in_one_case_is_capitalised():
    posts = [
        profile_of("Ann Reed", line)["title"]
        for line in ("I am a master's student.", "PHD CANDIDATE", "a ph.d. student")
    ]
    assert posts == ["Master's Student", "PhD Candidate", "Ph.D. Student"]


def test_page_numbers_and_titles_are_not_the_year_published():
    assert (
        year_published("The crash of 1987. Journal of Money, 2004, 12: 1999-2010. arXiv:2011.01234") == 2004
    )


def test_entries_spread_over_lines_are_joined():
    cells = ["教育经历", "2011.9", "2017.6", "江源大学", "博士", "2007.9", "2011.6", "云岭大学", "学士"]
    assert spans(profile_of("闻岚", *cells)["education"]) == [(2011, 2017), (2007, 2011)]


def test_interests():
    assert interests_of(["My interests include ice, tides, and seas. I also sail."]) == [
        "ice",
        "tides",
        "seas",
    ]
    assert interests_of(["主要从事湖泊治理、湿地生态等方面的研究。"]) == ["湖泊治理", "湿地生态"]
    assert interests_of(["We want to know why ice moves."]) == ["We want to know why ice moves."]


def test_long_lines_are_split_at_sentences():
    sentence = "Prof. Reed has measured the glacier."
    assert page_lines(" ".join([sentence] * 40) + "\n\n", "Title") == ["Title"] + [sentence] * 40
    assert max(map(len, page_lines("x" * 5000))) == LONGEST_LINE


PIECES = [
    "Ann Reed",
    "闻岚",
    "教授",
    "Education",
    "研究方向",
    "2001",
    "-",
    ":",
    "。",
    " ",
    "\n",
    "@",
    "(",
    "I am a ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join))
def test_any_text_gives_a_label_a_line_and_ordered_years(text):
    page, profile = read_lines(page_lines(text), MODEL)
    assert len(page.labels) == len(page.lines)
    assert all(start <= end for start, end in spans(profile["education"] + profile["work"]) if end)
