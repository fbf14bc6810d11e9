import csv
import json

import pytest
from warcio import ArchiveIterator

from support.programs import export, topiccrawl
from support.web import crawl, redirect, serve
from topiccrawl.pages.parse import parse_page
from topiccrawl.pipelines.scholar import ScholarPipeline
from topiccrawl.scholar.folders import home_of, lies_under, owners_home
from topiccrawl.scholar.labelling.model import open_model
from topiccrawl.scholar.table import fill_scholars, member_profile
from topiccrawl.storage import Page, open_stored
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of

SITE = "http://geo.harlow.example"


def html(title, *lines, **links):
    anchors = "".join(f'<li><a href="{url}">{text.replace("_", " ")}</a>' for text, url in links.items())
    return f"<title>{title}</title>" + "".join(f"<p>{line}</p>" for line in lines) + f"<ul>{anchors}</ul>"


def homepage(name, email, *lines, **links):
    return html(name, name, "Associate Professor", f"Email: {email}", "Phone: 555-0100", *lines, **links)


def papers(author):
    return html("Papers", "Publications", f"{author} and B. Stone. Tides. Journal of Seas, 12(3):1-20, 2001.")


WEB = {
    f"{SITE}/": html("Earth Sciences", People="/people/", **{f"Story_{n}": f"/a/{n}" for n in range(12)}),
    **{f"{SITE}/a/{n}": html("Ann Reed wins a prize", "Ann Reed, Professor, has won.") for n in range(12)},
    f"{SITE}/people/": html(
        "People",
        Ann_Reed="/~reed/",
        Wei_Wang="/people/w1.html",
        Wei_Wang_="/people/w2.html",
        Mei_Tanabe="http://tanabe.example/",
        Carl_Voss="/~voss/",
        Polar_Research_Institute="http://polar.example/",
    ),
    f"{SITE}/~reed/": homepage(
        "Ann Reed",
        "reed@harlow.example",
        Publications="papers.html",
        Students="students.html",
        Recipes="recipes.html",
        Research="/research.html",
        Bob_Stone="http://stone.example/",
        GEO_101="geo101/",
    ),
    f"{SITE}/~reed/papers.html": papers("A. Reed"),
    f"{SITE}/~reed/students.html": html(
        "Students", "Current students", "Liam Brandt (PhD student, 2021-present)"
    ),
    f"{SITE}/~reed/recipes.html": html("Recipes", "Awards", "Best Cake Award, 1999"),
    f"{SITE}/~reed/geo101/": html("GEO 101", "Ann Reed", "Professor", "Email: reed@harlow.example"),
    f"{SITE}/research.html": papers("Z. Other"),
    f"{SITE}/people/w1.html": homepage("Wei Wang", "ww1@harlow.example"),
    f"{SITE}/people/w2.html": homepage("Wei Wang", "ww2@harlow.example"),
    f"{SITE}/~voss/": redirect("http://voss.example/"),
    "http://voss.example/": homepage("Carl Voss", '<a href="mailto:voss@harlow.example">write</a>'),
    "http://tanabe.example/": homepage("Mei Tanabe", "mei@harlow.example", Papers="/papers", Cats="/cats"),
    "http://tanabe.example/papers": papers("M. Tanabe"),
    "http://stone.example/": homepage("Bob Stone", "stone@elsewhere.example"),
    "http://polar.example/": html("Polar Research Institute"),
}


def scholars(study):
    rows = map(json.loads, topiccrawl("export", study, "scholars", "--format", "jsonl").stdout.splitlines())
    return {row["email"].partition("@")[0]: row for row in rows}


def test_a_budget_goes_to_people_first_and_a_second_run_finds_the_rest(tmp_path):
    study = tmp_path / "study.sqlite"
    with serve(WEB) as web:
        crawl("scholar", study, web.url, seeds=f"{SITE}/", max_pages=7)
        assert scholars(study).keys() == {"reed", "ww1", "ww2"}
        assert not any("/a/" in url for url in web.asked())
        done = crawl("scholar", study, web.url, max_pages="")
    found = scholars(study)
    assert found.keys() == {"reed", "ww1", "ww2", "mei", "voss"}
    assert "Scholars: 5." in done.stderr
    assert found["reed"]["pages"] == [f"{SITE}/~reed/{file}" for file in ("", "papers.html", "students.html")]
    assert [entry[:7] for entry in found["reed"]["publications"]] == ["A. Reed"]
    assert found["reed"]["students"] == ["Liam Brandt (PhD student, 2021-present)"]
    assert found["reed"]["awards"] == []
    assert [entry[:9] for entry in found["mei"]["publications"]] == ["M. Tanabe"]
    asked = web.asked()
    assert len(asked) == len(set(asked))
    assert not [url for url in asked if "stone" in url or "polar" in url or "cats" in url]


def pdf(*lines):
    """A PDF of one page. A reader finds its objects without the table of their places."""
    text = "".join(f"({line}) Tj T* " for line in lines)
    stream = f"BT /F 9 Tf 12 TL 40 800 Td {text}ET"
    font = "<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font{font}>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


CV = pdf(
    "Ann Reed",
    "Education",
    "University of Tessaly 2007 - 2011",
    "Ph.D. in Geophysics",
    "Publications",
    "[1] Ann Reed, Bob Stone, and Mei Tanabe. The tidal flexure of ice shelves, as measured",
    "From Space. Journal of Seas, 2010.",
)


def test_a_members_profile_takes_in_their_cv_and_gives_the_tables_and_the_map(tmp_path):
    study, site = tmp_path / "study.sqlite", "http://reed.example"
    web = {
        f"{site}/": html("Ann Reed", "Ann Reed", "I am a lecturer at Harlow University.", CV="/files/r.pdf"),
        f"{site}/files/r.pdf": (200, CV, {"Content-Type": "application/pdf"}),
        "http://polar.example/": html("Polar Research Institute", "We study ice."),
    }
    web[f"{site}/"] += '<h3 class="author__name">Ann Reed</h3><a href="mailto:x7@harlow.example">Email</a>'
    with serve(web) as served:
        crawl("forward", study, served.url, seeds=f"{site}/,http://polar.example/", hops=0)
    with open_stored(study) as opened:
        profiles = {member.site: member_profile(opened, member) for member in opened.members()}
    assert (profiles["reed.example"]["title"], profiles["polar.example"]) == ("Lecturer", None)
    assert [row["email"] for row in export(study, "scholars")] == ["x7@harlow.example"]
    (degree,) = export(study, "education")
    assert [degree[column] for column in ("name", "field", "institution", "end")] == [
        "Ann Reed",
        "Geophysics",
        "University of Tessaly",
        "2011",
    ]
    papers = topiccrawl("export", study, "publications", "--format", "bibtex").stdout
    assert "title = {The tidal flexure of ice shelves, as measured From Space}" in papers
    topiccrawl("map", study, "--network", "moves", "--out", tmp_path / "map")
    assert "University of Tessaly,Harlow University,1" in (tmp_path / "map" / "edges.csv").read_text()


def test_a_cv_can_be_read_from_a_file(tmp_path):
    (tmp_path / "cv.pdf").write_bytes(CV)
    profile = json.loads(topiccrawl("scholar", "extract", tmp_path).stdout)["profile"]
    assert (profile["name"], profile["education"][0]["degree"]) == ("Ann Reed", "Ph.D.")


def test_pages_that_only_repeat_the_sidebar_add_nothing(tmp_path):
    pages = {
        "http://reed.example/": homepage("Ann Reed", "reed@harlow.example"),
        "http://reed.example/demo/": homepage(
            "Ann Reed", "reed@harlow.example", "Education", "PhD, MIT, 2001"
        ),
        "http://reed.example/cn.html": homepage("闻岚", "reed@harlow.example"),
    }
    (scholar,) = found_among({url: page.encode() for url, page in pages.items()}, tmp_path)
    assert (scholar["pages"], scholar["profile"]["education"]) == (["http://reed.example/"], [])


def test_max_outside(tmp_path):
    with serve(WEB) as web:
        crawl("scholar", tmp_path / "study.sqlite", web.url, seeds=f"{SITE}/", max_outside=1)
    assert len({site_of(url) for url in web.asked() if not url.startswith(SITE)}) == 1


def test_the_pipeline_in_another_spider_and_the_command_on_its_study_agree(tmp_path):
    study = tmp_path / "study.sqlite"
    with serve(WEB) as web:
        crawl("forward", study, web.url, {"SCHOLAR_PROFILES": 1}, seeds=f"{SITE}/", hops=0)
    during = export(study, "scholars")
    assert sorted(row["name"] for row in during) == ["Ann Reed", "Wei Wang", "Wei Wang"]
    with open_stored(study) as opened:
        assert (
            opened.get_pages([key := page_key(f"{SITE}/~reed/")])[key].notes["scholar"]["name"] == "Ann Reed"
        )
        opened.documents("scholars").clear()
        opened.documents("scholars").put({"gone": {"url": "http://gone.example/", "name": "Gone"}})
    printed = [json.loads(line) for line in topiccrawl("scholar", "extract", study).stdout.splitlines()]
    assert export(study, "scholars") == during
    assert printed[-1]["profile"]["publications"][0]["start"] == 2001


def test_pages_that_another_crawl_stored_lead_on_to_homepages_elsewhere(tmp_path):
    study = tmp_path / "study.sqlite"
    with serve(WEB) as web:
        crawl("forward", study, web.url, seeds=f"{SITE}/", hops=0)
        crawl("scholar", study, web.url, seeds=f"{SITE}/")
    found = scholars(study)
    assert found.keys() == {"reed", "ww1", "ww2", "mei", "voss"}
    assert len(found["mei"]["publications"]) == 1


def found_among(pages, folder):
    with open_stored(folder / "study.sqlite", create=True) as study:
        parsed = ((url, parse_page(url, body)) for url, body in pages.items())
        study.put_pages(
            [
                Page(page_key(url), url, site_of(url), title=p.title, text=p.text, links=p.links)
                for url, p in parsed
            ]
        )
        return fill_scholars(study, open_model())


def test_a_directory_entry_and_a_personal_page_are_one_scholar(tmp_path):
    pages = {
        f"{SITE}/staff/17.html": homepage(
            "Ann B. Reed", "reed@harlow.example", "Awards", "Polar Medal, 2010"
        ),
        f"{SITE}/~reed/": homepage("Ann Reed", "reed@harlow.example"),
    }
    (scholar,) = found_among({url: page.encode() for url, page in pages.items()}, tmp_path)
    assert scholar["url"] == f"{SITE}/~reed/"
    assert scholar["profile"]["awards"][0]["start"] == 2010


def test_co_authors_and_colleagues_of_like_names_stay_apart(tmp_path):
    paper = ["Publications", "J. Wang and J. Wang. Tides of ice. Journal of Seas, 12(3):1-20, 2001."]
    pages = {
        f"{SITE}/~jing/": homepage("Jing Wang", "jing@harlow.example", *paper, Jun_Wang="/~jun/"),
        f"{SITE}/~jun/": homepage("Jun Wang", "jun@harlow.example", *paper),
        "http://jun.example/": homepage("Jun Wang", "me@jun.example", *paper),
        f"{SITE}/people/geology/wei-li.html": homepage("Wei Li", "wl1@harlow.example"),
        f"{SITE}/people/geology/wei-li2.html": homepage("Wei Li", "wl2@harlow.example"),
    }
    found = found_among({url: page.encode() for url, page in pages.items()}, tmp_path)
    assert sorted((scholar["profile"]["name"], len(scholar["pages"])) for scholar in found) == [
        ("Jing Wang", 1),
        ("Jun Wang", 2),
        ("Wei Li", 1),
        ("Wei Li", 1),
    ]


def test_a_revisited_page_keeps_only_its_last_verdict():
    url, pipeline = f"{SITE}/~reed/", ScholarPipeline(open_model())
    page = Page(page_key(url), url, site_of(url), title="Ann Reed", full_text="Ann Reed\nProfessor")
    assert pipeline.process_item(page).profile["name"] == "Ann Reed"
    page.title = page.text = page.full_text = "This account is closed"
    assert (pipeline.process_item(page).profile, page.notes) == (None, {})


@pytest.mark.parametrize(
    ("path", "folder"),
    [
        ("/~ann/cv/", "/~ann"),
        ("/people/faculty/ann/cv.html", "/people/faculty/ann"),
        ("/people/phd-students/ann/", "/people/phd-students/ann"),
        ("/people/phd-students/", ""),
        ("/prospective-students/visits/", ""),
    ],
)
def test_owners_homes(path, folder):
    assert owners_home(SITE + path).removeprefix("geo.harlow.example") == folder


def test_a_chinese_profile_counts_and_news_of_a_lecture_does_not(tmp_path):
    lines = [
        "闻岚",
        "职称：教授",
        "所在单位：环境学院",
        "教育经历",
        "2003-2008 江源大学 博士",
        "研究方向",
        "湿地生态",
    ]
    pages = {
        f"{SITE}/info/1/1.htm": html("环境学院", *["学院概况", "师资队伍"] * 20, *lines),
        f"{SITE}/info/2/2.htm": html(
            "高远山教授学术报告", "高远山教授学术报告", "报告人：高远山", *lines[1:]
        ),
    }
    found = found_among({url: page.encode() for url, page in pages.items()}, tmp_path)
    assert [scholar["profile"]["name"] for scholar in found] == ["闻岚"]


@pytest.mark.parametrize(
    ("home", "other", "is_under"),
    [
        ("/~ann/index.html", "/%7Eann/cv/", True),
        ("/~ann/ann.html", "/~ann/cv.html", True),
        ("/~ann", "/~anna/cv.html", False),
        ("/wl/zh_CN/index.htm", "/wl/zh_CN/lwcg/1/list/index.htm", True),
        ("/people/ann.html", "/people/ann-talks.html", True),
        ("/info/1/26.htm", "/info/1/261.htm", False),
        ("/show.php?id=1", "/show.php?id=12", False),
        ("/show.php?id=1", "/show.php?id=1&tab=papers", True),
    ],
)
def test_which_pages_lie_under_a_homepage(home, other, is_under):
    assert lies_under(SITE + other, home_of(SITE + home)) == is_under


def test_homepages_of_a_real_department(shared, tmp_path):
    with (shared / "webs" / "webkb.labels.tsv").open() as table:
        classes = {row["url"]: row["class"] for row in csv.DictReader(table, delimiter="\t")}
    with (shared / "webs" / "webkb.warc.gz").open("rb") as warc:
        pages = {
            url: record.content_stream().read()
            for record in ArchiveIterator(warc)
            if (url := record.rec_headers["WARC-Target-URI"] or "").startswith("http://www.cs.utexas.edu/")
        }
    found = [classes.get(scholar["url"]) for scholar in found_among(pages, tmp_path)]
    assert found.count("faculty") >= 0.85 * sum(classes.get(url) == "faculty" for url in pages)
    assert sum(map(found.count, ["faculty", "staff", "student"])) >= 0.92 * len(found)
