import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from topiccrawl.errors import UserError
from topiccrawl.sites.seed import parse_seed
from topiccrawl.sites.seed_lists import read_seeds
from topiccrawl.urls.scope import SiteIndex


@pytest.mark.parametrize(
    ("written", "site"),
    [
        ("WWW.Lab.org", "lab.org"),
        ("https://lab.org/en/", "lab.org"),
        ("https://lab.org/2020/an-article.html", "lab.org"),
        ("lab.org/projects/reef/*", "lab.org/projects/reef"),
        ("lab.org/*", "lab.org"),
        ("http://cs.x.edu/~ada/papers/one.html", "cs.x.edu/~ada"),
        ("http://cs.x.edu/%7Eada", "cs.x.edu/~ada"),
        ("http://cs.x.edu/people/", "cs.x.edu"),
        ("https://www.gla.ac.uk/schools/computing/", "gla.ac.uk/schools/computing"),
        ("https://www.uni-bonn.de/physik/en/index.html", "uni-bonn.de/physik"),
        ("https://www.gla.ac.uk/en/", "gla.ac.uk"),
        ("https://www.gla.ac.uk/news/story.html", "gla.ac.uk"),
        ("github.com/Org/repo", "github.com/org"),
        ("127.0.0.1:8000", "127.0.0.1:8000"),
        ("<http://lab.org>", "lab.org"),
    ],
)
def test_scope(written, site):
    assert parse_seed(written).site == site


@pytest.mark.parametrize(
    "written", ["", "notes", "3.5", "a@b.org", "ftp://a.org", "file:///x", "list.txt", "http://"]
)
def test_not_seeds(written):
    assert parse_seed(written) is None


def test_a_seed_can_stand_for_its_whole_domain():
    assert parse_seed("https://en.pku.edu.cn/about/", whole_domain=True).site == "pku.edu.cn"
    assert parse_seed("en.pku.edu.cn:8080", whole_domain=True).site == "pku.edu.cn"
    assert parse_seed("127.0.0.1:8080", whole_domain=True).site == "127.0.0.1:8080"


def sites(source):
    return [seed.site for seed in read_seeds(str(source)).seeds]


def test_a_list_may_hold_urls_with_commas():
    found = read_seeds("a.org, http://b.org/x,1,2.html,c.org d.org")
    assert [seed.url for seed in found.seeds][1] == "http://b.org/x,1,2.html"
    assert [seed.site for seed in found.seeds] == ["a.org", "b.org", "c.org", "d.org"]


def test_a_comment_does_not_cut_a_url_at_its_comma(tmp_path):
    (tmp_path / "seeds.txt").write_text("http://a.org/?p=1,2  # two pages")
    assert [seed.url for seed in read_seeds(str(tmp_path / "seeds.txt")).seeds] == ["http://a.org/?p=1,2"]


def test_a_list_may_be_longer_than_a_file_name():
    assert [seed.site for seed in read_seeds("a.org " + "实验室" * 40).seeds] == ["a.org"]


def test_a_bad_line_is_reported_with_its_number(tmp_path):
    (tmp_path / "s.txt").write_text(
        "# my seeds, so far\nhttp://a.org  # first\n\nsee notes\n- b.org The B lab\n"
    )
    found = read_seeds(str(tmp_path / "s.txt"))
    assert [seed.site for seed in found.seeds] == ["a.org", "b.org"]
    assert found.problems == ["s.txt, line 4: 'see notes' is not a URL or host name"]


@pytest.mark.parametrize(
    "text",
    [
        "name,url,email\nLab A,a.org,x@a.org\nLab B,http://b.org,y@b.org\n",
        "My seeds\n\nLogo;Web Site\nhttp://img.net/a.png;a.org\nhttp://img.net/b.png;b.org\n",
        "Name\tWhere\nJ.Smith\thttp://a.org\nLab\thttp://b.org\n",
        "a.org\nb.org\n",
        "site,status\na.org,seed\nb.org,included\nc.org,rejected\n",
    ],
)
def test_sheets(tmp_path, text):
    (tmp_path / "s.csv").write_text(text, encoding="utf-16")
    found = read_seeds(str(tmp_path / "s.csv"))
    assert ([seed.site for seed in found.seeds], found.problems) == (["a.org", "b.org"], [])


def test_workbook(tmp_path):
    book = Workbook()
    for row in (
        ["学校", "网址", "排名"],
        ["甲", "www.a.edu.cn", 1],
        ["乙", None, 2.5],
        ["丙", "c.edu.cn", 3],
    ):
        book.active.append(row)
    book.save(tmp_path / "s.xlsx")
    assert sites(tmp_path / "s.xlsx") == ["a.edu.cn", "c.edu.cn"]
    assert "line 3" in read_seeds(str(tmp_path / "s.xlsx")).problems[0]


def test_a_missing_file_is_not_taken_for_a_host():
    with pytest.raises(UserError, match=r"no file my-seeds\.csv"):
        read_seeds("my-seeds.csv")


@given(
    st.lists(st.sampled_from(["www.x.edu", "http://", "/", "~a", "en", "*", "?q", "github.com", "%7E", "b"]))
)
def test_a_seeds_pages_lie_within_its_site(pieces):
    if seed := parse_seed("".join(pieces)):
        index = SiteIndex()
        index.add(seed.site)
        assert index.owner(seed.url) == index.owner(seed.front) == seed.site


@pytest.mark.parametrize(
    ("sheets", "left_out"),
    [
        (
            {"Notes": ["Collected in May", "from https://list.org/", "by Ann"], "Sites": ["a.org", "b.org"]},
            [],
        ),
        ({"Source": ["https://list.org/"], "Sites": ["Website", "a.org", "b.org"]}, ["Source"]),
        ({"Sites": ["a.org", "b.org"], "Dropped": ["c.org", "d.org", "e.org"]}, ["Dropped"]),
    ],
)
def test_a_workbook_gives_the_sheet_that_lists_addresses_and_names_any_other(tmp_path, sheets, left_out):
    book = Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for cell in cells:
            sheet.append([cell])
    book.save(tmp_path / "s.xlsx")
    found = read_seeds(str(tmp_path / "s.xlsx"))
    assert [seed.site for seed in found.seeds] == ["a.org", "b.org"]
    assert found.problems == [
        f"s.xlsx, sheet '{name}': it lists addresses too, but only 'Sites' is read" for name in left_out
    ]


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("http://a.org/wiki/Arsenal_F.C.", "http://a.org/wiki/Arsenal_F.C."),
        ('"http://a.org/wiki/Apple_Inc."', "http://a.org/wiki/Apple_Inc."),
        ("http://a.org/people.html.", "http://a.org/people.html"),
        ("http://a.org/people/.", "http://a.org/people/"),
        ("http://a.org.", "http://a.org/"),
        ("<a.org>.", "https://a.org/"),
    ],
)
def test_a_full_stop_stays_where_it_can_be_part_of_a_pages_name(written, url):
    assert parse_seed(written).url == url


@pytest.mark.parametrize(
    "written", ["a.org", "http://a.org/x", "a.edu/~b/c.html", "a.org/b/*", "http://a.org/b/*"]
)
def test_a_seed_is_shown_as_text_that_gives_it_again(written):
    assert parse_seed(parse_seed(written).as_typed()) == parse_seed(written)


def test_of_several_columns_the_homepages_are_read_unless_another_is_named(tmp_path):
    rows = [
        f"#{n},Lab {n},https://scholar.google.com/citations?user={n},https://github.com/u{n},l{n}.org"
        for n in range(5)
    ]
    (path := tmp_path / "s #1.csv").write_text("\n".join(["#,Name,Scholar URL,GitHub URL,Homepage", *rows]))
    assert sites(path) == [f"l{n}.org" for n in range(5)]
    assert read_seeds(str(path)).columns == ["Homepage", "GitHub URL", "Scholar URL"]
    assert sites(f"{path}#github url") == [f"github.com/u{n}" for n in range(5)]
    with pytest.raises(
        UserError, match="no column 'Name' with addresses: those with addresses are Homepage, "
    ):
        sites(f"{path}#Name")


def test_hyperlinks_under_a_word_are_read(tmp_path):
    book = Workbook()
    book.active["B2"], book.active["C2"] = "Name", "Page"
    for row, host in enumerate(["a.org", "b.org"], 3):
        book.active.cell(row, 2, "A lab")
        book.active.cell(row, 3, "Homepage").hyperlink = f"https://{host}/"
    book.save(tmp_path / "s.xlsx")
    assert sites(tmp_path / "s.xlsx") == ["a.org", "b.org"]
