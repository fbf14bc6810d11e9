"""Degrees, posts and publications with their fields. All people and papers here are invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topiccrawl.scholar.careers.institutions import institution_id
from topiccrawl.scholar.careers.lists import listed_steps
from topiccrawl.scholar.careers.moves import moves_of
from topiccrawl.scholar.exports import bibtex, described, moves
from topiccrawl.scholar.inputs import read_page
from topiccrawl.scholar.labelling.model import open_model
from topiccrawl.scholar.lines import LabelledPage, page_lines
from topiccrawl.scholar.papers.citations import parse_citation
from topiccrawl.scholar.papers.publications import publications_of
from topiccrawl.scholar.profile import read_lines
from topiccrawl.text.institution_keys import institution_key


def profile_of(*lines):
    return read_lines(list(lines), open_model())[1]


def profile_of_html(folder, html):
    (folder / "page.html").write_text(html, encoding="utf-8")
    lines, clues = read_page(folder / "page.html")
    return read_lines(lines, open_model(), clues)[1]


def degrees(profile):
    return [
        (step["degree"], step["field"], step["institution"], step["end"]) for step in profile["education"]
    ]


def posts(profile):
    return [(step["position"], step["institution"], step["current"]) for step in profile["work"]]


@pytest.mark.parametrize(
    ("told", "expected"),
    [
        (
            "I received my PhD in Geology from Harlow University in 2011, and my B.S. from Marwick College in 2006.",
            [("PhD", "Geology", "Harlow University", 2011), ("B.S.", "", "Marwick College", 2006)],
        ),
        (
            "She holds M.S. and Ph.D. in Physics from the University of Tessaly in 1987 and 1993, respectively.",
            [
                ("M.S.", "Physics", "University of Tessaly", 1987),
                ("Ph.D.", "Physics", "University of Tessaly", 1993),
            ],
        ),
        (
            "I did my PhD at UC Berkeley, advised by Prof. Bob Stone (Harlow University).",
            [("PhD", "", "UC Berkeley", None)],
        ),
        (
            "I graduated from Harlow University with a BA in History in 1999.",
            [("BA", "History", "Harlow University", 1999)],
        ),
        ("During my PhD I often spoke at Harlow University. I am looking for PhD students at MIT.", []),
        (
            "2004年毕业于江源大学，获化学专业学士学位；2010年在云岭大学获环境科学专业博士学位。",
            [("学士", "化学", "江源大学", 2004), ("博士", "环境科学", "云岭大学", 2010)],
        ),
        (
            "河南人，硕士、博士分别毕业于江源大学、云岭大学。",
            [("硕士", "", "江源大学", None), ("博士", "", "云岭大学", None)],
        ),
    ],
)
def test_degrees_in_a_biography(told, expected):
    assert degrees(profile_of("Ann Reed" if told.isascii() else "闻岚", told)) == expected


def test_the_present_post_is_told_from_former_and_future_ones():
    profile = profile_of(
        "Ann Reed",
        "Previously, I was a professor at Harlow University. I am now the Head of Data at Polarworks. "
        "I was an intern at Google and Adobe. I will be a lecturer at Marwick College.",
    )
    assert (profile["title"], profile["affiliation"]) == ("Head of Data", "Polarworks")
    assert posts(profile) == [
        ("professor", "Harlow University", False),
        ("Head of Data", "Polarworks", True),
        ("intern", "Google", False),
        ("intern", "Adobe", False),
    ]


def test_a_student_has_an_unfinished_degree():
    profile = profile_of(
        "Ann Reed", "I'm a third-year PhD student at Harlow University, advised by Prof. Bob Stone."
    )
    assert (profile["title"], profile["institution"], profile["work"]) == (
        "PhD student",
        "Harlow University",
        [],
    )
    assert [(step["doctorate"], step["current"]) for step in profile["education"]] == [(True, True)]


def test_entries_of_several_lines_and_a_biography_that_repeats_them():
    profile = profile_of(
        "Ann Reed",
        "I received my PhD from UIUC.",
        "Education",
        *["2007 - 2011", "Ph.D.", "University of Illinois at Urbana-Champaign", "Advisor: Bob Stone"],
        *["2003 - 2007", "B.Sc. in Physics", "Marwick College"],
        "Work Experience",
        *["Lecturer, Sep. 2016 - present", "Department of Earth Sciences", "Harlow University, UK"],
        *["Postdoctoral Fellow, 2012 - 2016", "University of Tessaly"],
    )
    assert degrees(profile) == [
        ("Ph.D.", "", "University of Illinois at Urbana-Champaign", 2011),
        ("B.Sc.", "Physics", "Marwick College", 2007),
    ]
    assert posts(profile) == [
        ("Lecturer", "Harlow University", True),
        ("Postdoctoral Fellow", "University of Tessaly", False),
    ]


def test_a_chinese_form_gives_a_degree_and_no_affiliation_that_is_not_on_the_page():
    form = ["闻岚", "教授", "毕业院校：江源大学", "学位：理学博士学位", "所在单位：环境学院"]
    profile = profile_of(*form, "研究方向", "湿地生态", "版权所有 云岭大学")
    assert degrees(profile) == [("理学博士", "", "江源大学", None)]
    assert (profile["affiliation"], profile["department"]) == ("云岭大学", "环境学院")


def test_a_year_of_birth_dates_no_degree():
    (step,) = listed_steps(["1975年3月生，获江源大学博士学位"])
    assert (step.institution, step.start) == ("江源大学", None)


def test_a_typing_error_in_the_word_university_makes_no_new_institution():
    profile = profile_of(
        "Ann Reed", "Education", "Ph.D., Univeristy of Tessaly, 2011", "B.Sc., Harlow Unversity, 2007"
    )
    right = ["University of Tessaly", "Harlow University"]
    assert [step["institution_id"] for step in profile["education"]] == list(map(institution_id, right))


def test_spellings_share_the_key_of_the_institutions_command():
    names = ["UC Berkeley", "Berkeley", "University of California at Berkeley"]
    assert set(map(institution_id, names)) == {institution_key("Univ Calif Berkeley")}
    assert institution_id("清华大学") == institution_id("Tsinghua") != institution_id("Peking University")


TITLE = "Tides of ice: a survey"


@pytest.mark.parametrize(
    ("text", "authors", "venue"),
    [
        (
            f"Reed, A., & Stone, B. (2021). {TITLE}. Polar Letters, 67(3), 1999–2010.",
            "Reed, A., & Stone, B.",
            None,
        ),
        (f'A. Reed and B. Stone, "{TITLE}," in Polar Letters, vol. 6, 2021.', "A. Reed and B. Stone", None),
        (f"Reed AB, Stone B, et al. {TITLE}. Polar Letters. 2021;6:1-9.", "Reed AB, Stone B, et al.", None),
        (f"Ann Reed*, Bob Stone. {TITLE}. Polar Letters, 2021. [pdf] [code]", "Ann Reed*, Bob Stone", None),
        (f"{TITLE} (with B. Stone), Polar Letters, 2021.", "B. Stone", None),
        (f"{TITLE} (joint with Bob Stone), Polar Letters, 2021.", "Bob Stone", None),
        (f"Reed, A. (2018) '{TITLE}', Polar Letters, 23(2), pp. 120-140.", "Reed, A.", None),
        (f"A. Reed, {TITLE}, Theor. Comp. Sci. 43, 169-188 (1986).", "A. Reed", "Theor. Comp. Sci"),
        (
            f"[ICE 2021] A. Reed, B. Stone, “{TITLE}”, Ice Conference, 2021.",
            "A. Reed, B. Stone",
            "Ice Conference",
        ),
        (f"闻岚，孙一鸣．{TITLE}[J]．环境科学学报，2020，40(2)：511-519．", "闻岚，孙一鸣", "环境科学学报"),
    ],
)
def test_citation_styles(text, authors, venue):
    assert parse_citation(text) == (TITLE, authors, venue or "Polar Letters")


PAPERS = [
    ("Tides of Ice", "Ann Reed, Bob Stone, and Mei Tanabe", "Ice Conference (ICE), 2024"),
    ("Melting Floes, Slowly", "Ann Reed", "Journal of Seas, 2023"),
    ("What the Fjord Knows?", "Carl Voss* and Ann Reed*", "In Proceedings of the Fjord Workshop, 2021"),
]
LAYOUTS = {
    "al-folio": [
        "1.",
        "ICE",
        "{title}",
        "{authors}",
        "{venue}",
        "Abs PDF",
        "We show that ice melts. It does.",
    ],
    "venue between": ["{title}", "{venue}", "{authors}", "[Project page] [Code]"],
    "authors first": ["{authors}", "{title}", "{venue}"],
    "two lines": ["{title}", "{authors}. {venue}. [code]"],
    "with BibTeX": [
        "{title}",
        "{authors}",
        "{venue}",
        "@misc{{x,",
        "author={{Reed, Ann and",
        "Stone, Bob}},",
        "}}",
    ],
    "academicpages": [
        "{title}",
        "Published in {venue}",
        "This paper is about ice",
        'Recommended citation: {authors}. (2020). "{title}." {venue}.',
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_publications_of_several_lines(layout):
    lines = ["Publications"]
    lines += [line.format(title=t, authors=a, venue=v) for t, a, v in PAPERS for line in LAYOUTS[layout]]
    found, _ = publications_of(LabelledPage(lines, ["publications"] * len(lines)), "Ann Reed")
    assert [(paper["title"], paper["authors"], paper["year"]) for paper in found] == [
        (title, authors, int(venue[-4:])) for title, authors, venue in PAPERS
    ]
    assert found[1]["venue"] == "Journal of Seas"


def test_a_year_may_head_the_list_and_talks_are_no_publications():
    profile = profile_of(
        *[
            "Ann Reed",
            "Publications",
            "2019",
            "A. Reed and B. Stone. Tides of ice. Polar Letters. doi:10.1234/ice.5.",
        ],
        *["Invited Talks", "Why ice melts, Harlow University, March 2020"],
    )
    assert [(paper["year"], paper["doi"]) for paper in profile["publications"]] == [(2019, "10.1234/ice.5")]
    assert [talk["start"] for talk in profile["outputs"]] == [2020]


@pytest.mark.parametrize(
    "markup",
    [
        """<script type="application/ld+json">{"@graph": [{"@type": "ProfilePage", "mainEntity": {"@type": "Person",
        "name": "Ann Page", "jobTitle": "Curator", "worksFor": {"name": "Polarworks"},
        "email": "mailto:ap@u.example"}}]}
        </script><script type="application/ld+json">{not JSON</script><h1>Ann Page</h1>""",
        """<div itemscope itemtype="https://schema.org/Person"><h1 itemprop="name">Ann Page</h1>
        <meta itemprop="jobTitle" content="Curator"><meta itemprop="email" content="ap@u.example">
        <div itemprop="affiliation" itemscope><meta itemprop="name" content="Polarworks"></div></div>""",
    ],
    ids=["JSON-LD", "microdata"],
)
def test_markup_names_the_person(tmp_path, markup):
    profile = profile_of_html(tmp_path, markup)
    fields = [profile[field] for field in ("name", "title", "affiliation", "email")]
    assert fields == ["Ann Page", "Curator", "Polarworks", "ap@u.example"]


def test_accounts_are_the_owners_and_not_a_co_authors(tmp_path):
    scholar = "https://scholar.google.com/citations?hl=en&user="
    profile = profile_of_html(
        tmp_path,
        f"""<h1>Ann Reed</h1><p>Lecturer<p>I work with <a href="{scholar}BOB">Bob Stone</a>.
        <a href="{scholar}ANN&oi=ao">Google Scholar</a> <a href="https://dblp.org/pid/12/34.html"><img alt=""></a>
        <a href="https://www.google.com/url?q=https%3A%2F%2Forcid.org%2F0000-0001-2345-678X&sa=D">ORCID</a>""",
    )
    assert [profile[account] for account in ("google_scholar", "dblp", "orcid")] == [
        f"{scholar}ANN",
        "https://dblp.org/pid/12/34.html",
        "https://orcid.org/0000-0001-2345-678X",
    ]


def scholar(name, *lines):
    return {"url": name, "pages": [name], "profile": profile_of(name, *lines)}


def test_moves_follow_a_career_and_leave_out_internships():
    story = "I am a lecturer at {}. I was an intern at Google. I got my PhD from {} and my BSc from Marwick College."
    people = [
        scholar("Ann Reed", story.format("Harlow University", "MIT")),
        scholar("Bob Stone", story.format("MIT", "the Massachusetts Institute of Technology")),
    ]
    assert [row[:4] for row in moves(people)[1]] == [
        ("Marwick College", "Massachusetts Institute of Technology", 2, ["Ann Reed", "Bob Stone"]),
        ("Massachusetts Institute of Technology", "Harlow University", 1, ["Ann Reed"]),
    ]


STUDENT = "I am a PhD student at Harlow University."
ROBOTICS = ["Marwick College", "Master of Science in Robotics (MSR)", "2021 - 2023"]


@pytest.mark.parametrize(
    ("lines", "stated"),
    [
        # An acronym means what the page spells out.
        (
            [STUDENT, "Education", *ROBOTICS, "Experience", "Research Assistant, MSR, 2022"],
            "PhD, Harlow University, present; Master of Science in Robotics, Marwick College, 2021-2023",
        ),
        (["I was an intern at MSR."], "intern, MSR"),
        # Hobbies, news, papers, service and other people give no step.
        (
            [
                STUDENT,
                "Hobbies",
                "I was the founder of the league at Marwick College.",
                "2015 UCL final: 3-1",
            ],
            "PhD, Harlow University, present",
        ),
        (["May 2020: I was a visiting student at MIT.", "I am an Area Chair at ICLR."], ""),
        (["Publications", "Ann Reed. Why every engineer at Google sleeps. Journal of Seas, 2001."], ""),
        (
            [
                "I work closely with Professor Bob Stone from MIT.",
                "I work with Carl Voss, a lecturer at Yale.",
            ],
            "",
        ),
        (["My first PhD student, Mei Tanabe, is now a professor at Yale."], ""),
        (["Education", "B.S. in GitHub, GitHub University, 2012"], ""),
        # It takes a role and an institution, and both must be had already.
        (["I graduated from Harlow University in 2014. I spent a year at Google. I hold a PhD."], ""),
        (["I am an incoming professor at Yale. I am applying for a PhD at MIT."], ""),
        (["I am an Engineering PhD at Google."], ""),
        # Each degree has its own school and year.
        (
            ["I got my BSc from the Indian Institute of Technology Jodhpur, India."],
            "BSc, Indian Institute of Technology Jodhpur",
        ),
        (
            [
                "Before joining Yale as a Ph.D. student, I graduated with a BSc from Harlow University in 2014."
            ],
            "Ph.D., Yale; BSc, Harlow University, 2014",
        ),
        (
            ["I received my MSc and BSc from Harlow University and Marwick College, respectively."],
            "MSc, Harlow University; BSc, Marwick College",
        ),
        (
            ["I completed a Masters in Optics with distinction, and a BSc at Marwick College."],
            "BSc, Marwick College",
        ),
        (
            ["I got my PhD from Yale in 2020, during which I often visited Marwick College in 2018."],
            "PhD, Yale, 2020",
        ),
        # A supervisor's post is not the owner's, and a college may have schools.
        (
            ["工作经历", "江源大学", "2019.08--2019.09", "职位: 研究助理", "主管: 王海 教授"],
            "研究助理, 江源大学, 2019",
        ),
        (
            ["个人简介", "博士毕业于江源大学，现任云岭商学院信息工程学院副教授。"],
            "博士, 江源大学; 副教授, 云岭商学院, present",
        ),
        # A list keeps to its layout, also where an institution has no known form.
        (
            [
                *["Experience", "Research Scientist", "Polarworks", "2025 - Present"],
                *["Student Researcher", "Google", "2023 - 2024", "Research Intern", "Adobe", "2022"],
            ],
            "Research Scientist, Polarworks, 2025-present; Student Researcher, Google, 2023-2024; "
            "Research Intern, Adobe, 2022",
        ),
        (
            [
                *["Experience", "Google", "Senior Engineer", "2020 - 2022", "Engineer", "2018 - 2020"],
                *["Adobe", "Research Intern", "2017", "- Built Tools for AWS"],
            ],
            "Senior Engineer, Google, 2020-2022; Engineer, Google, 2018-2020; Research Intern, Adobe, 2017",
        ),
    ],
)
def test_only_what_the_page_states_is_an_entry(lines, stated):
    profile = profile_of("Ann Reed", *lines)
    assert "; ".join(map(described, profile["education"] + profile["work"])) == stated


@pytest.mark.parametrize(
    ("lines", "made"),
    [
        (
            [
                "Experience",
                "Engineer, Bloomberg L.P., 2015 - 2018",
                "Senior Engineer, Bloomberg, 2018 - present",
            ],
            [],
        ),
        (["I am a lecturer at the University of Wessex. Before that, I was a postdoc at UW."], []),
        (
            ["I am a lecturer at Yale. I got my PhD from MIT. Prior to my PhD, I was an engineer at Apple."],
            ["Apple > MIT", "MIT > Yale"],
        ),
        (
            ["I am a lecturer at Yale. Previously, I was an engineer at Apple. I got my PhD from MIT."],
            ["Apple > Yale", "MIT > Apple"],
        ),
        (["I am a lecturer at Yale. I got my PhD from MIT. I was an engineer at Apple."], []),
        (
            ["I am a lecturer at Yale. I got my PhD from MIT.", "Experience", "Engineer, Apple, 2015 - 2018"],
            [],
        ),
        (["I am a lecturer at Yale. Previously, I led a team at Apple. I got my PhD from MIT."], []),
        (["I am a lecturer at Yale. I got my PhD from MIT. I spent two years as a postdoc abroad."], []),
        (
            [
                "I am a lecturer at Yale. Previously, I was an engineer at Apple and a researcher at Google.",
                "I got my PhD from MIT.",
            ],
            [],
        ),
        (
            [STUDENT, "I interned as a Research Scientist at Apple. I got my BSc from MIT."],
            ["MIT > Harlow University"],
        ),
    ],
)
def test_a_move_needs_two_institutions_in_an_order_that_the_page_shows(lines, made):
    pairs = moves_of(profile_of("Ann Reed", *lines))
    assert sorted(f"{left['institution']} > {joined['institution']}" for left, joined in pairs) == made


def test_bibtex_is_read_back_and_a_pages_text_stays_text():
    import bibtexparser

    papers = [
        r"Reed AB, Stone B. Ice & 5% salt} \input{x}. Journal of Seas, 2001.",
        "Ann Reed*, Bob Stone. Tides of ice. In Proceedings of ICE, 2002.",
    ]
    people = [scholar(name, "Publications", *papers) for name in ("Ann Reed", "Bob Stone")]
    first, second = bibtexparser.parse_string("".join(bibtex(people))).entries
    assert (first.entry_type, first["author"]) == ("article", "Reed, AB and Stone, B.")
    assert first["title"] == r"Ice \& 5\% salt) \textbackslash{}input(x)"
    assert (second.key, second["author"], second["year"]) == (
        "reed2002tides",
        "Ann Reed and Bob Stone",
        "2002",
    )


PIECES = [
    *[
        "Ann Reed",
        "A. Reed",
        "Education",
        "Publications",
        "Work Experience",
        "I am a ",
        "I received my ",
        "PhD",
        "MS",
    ],
    *[
        "Lecturer",
        " at ",
        " from ",
        " in ",
        " and ",
        "Harlow University",
        "Department of Ice",
        "2001",
        "-",
        "present",
    ],
    *[
        "闻岚",
        "江源大学",
        "博士",
        "教授",
        "毕业于",
        "分别",
        "。",
        "，",
        "、",
        ", ",
        ". ",
        " ",
        "\n",
        "\n",
        '"',
        "(",
        ")",
    ],
]


@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=50).map("".join))
def test_every_value_stands_on_the_page(text):
    lines = page_lines(text)
    profile, shown = profile_of(*lines), " ".join(lines)
    for entry in profile["education"] + profile["work"]:
        assert entry["institution"] and (entry.get("degree") or entry["position"])
    assert all(left["institution_id"] != joined["institution_id"] for left, joined in moves_of(profile))
    for entry in profile["education"] + profile["work"] + profile["publications"]:
        for field in ("degree", "field", "position", "institution", "title", "authors", "venue"):
            assert entry.get(field, "") in shown
