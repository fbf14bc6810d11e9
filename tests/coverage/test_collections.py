"""URL spellings, and the forms in which a collection comes."""

import bz2
import gzip
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccrawl.analysis.coverage.measuring import measure_coverage
from topiccrawl.analysis.coverage.spellings import identify, plain_url
from topiccrawl.errors import UserError

HELD = ["http://a.org/", "http://a.org/x,y", "https://www.b.org/新闻/1?p=2&q=3"]
LACKED = ["http://a.org/gone", "http://c.org/"]
CAPTURES = [*((url, "200") for url in HELD), (LACKED[0], "404"), (LACKED[1], "301")]


def lines(template, header=""):
    return header + "".join(template.format(url=url, status=status) + "\n" for url, status in CAPTURES)


FORMS = {
    "plain": "\n".join(HELD),
    "windows": "\ufeff# our pages\r\n\r\n" + "".join(f" {url} \r\n" for url in HELD),
    "old mac": "\r".join(HELD),
    "no schemes": "url\n" + "\n".join(url.partition("//")[2] for url in HELD),
    "quoted": "\n".join(f'"{url}"' for url in HELD),
    "labelled": "\n".join(f"- {url} a page of ours" for url in HELD),
    "utf-16": "\n".join(HELD).encode("utf-16"),
    "gzip": gzip.compress("\n".join(HELD).encode()),
    "bzip2": bz2.compress("\n".join(HELD).encode()),
    "export": lines('"{url}",c.org,{status},"A, b\nc"', "url,site,status,title\n"),
    "titled table": lines("7;c.org;{status};{url}", "Our crawl\n\nid;Host;Status Code;Address\n"),
    "tabs": "".join(f'"Open quote\t{url}\n' for url in HELD),
    "cdx": lines(
        "org,a)/ 20200101000000 {url} text/html {status} AAA - - 1 2 f.warc", " CDX N b a m s k r M S V g\n"
    ),
    "commented cdx": lines("org,a)/ 20200101000000 {url} text/html {status}", "# made in May by us\n"),
    "commented json": lines('{{"url": "{url}", "status": {status}}}', "# made in May\n"),
    "negative status": lines("{url}\t{status}", "url\tstatus\n").replace("404", "-6"),
    "other cdx": lines("20200101000000 {status} {url}", " CDX b s a\n"),
    "bare cdx": lines("org,a)/ 20200101000000 {url} text/html {status} AAA 12").replace(" 200 ", " - ", 1),
    "cdxj": lines(
        'org,a)/ 20200101000000 {{"url": "{url}", "status": "{status}"}}', '!meta 0 {"format": "cdxj"}\n'
    ),
    "json lines": lines('{{"urlkey": "org,a)/", "url": "{url}", "status": {status}}}'),
    "json rows": json.dumps([["original", "statuscode"], *CAPTURES], indent=0),
    "json list": json.dumps(HELD),
    "json objects": json.dumps([{"status": status, "url": url} for url, status in CAPTURES]),
}


@pytest.fixture
def sample(tmp_path):
    (tmp_path / "sample.txt").write_text("\n".join(HELD + LACKED))
    return tmp_path / "sample.txt"


def check(sample, collection):
    report = measure_coverage(sample, collection)
    assert sorted(report.pages.missing.url) == LACKED
    assert list(report.sites.missing.url) == ["http://c.org/"]
    assert report.collection_urls == len(HELD)
    assert not any("no URL" in note for note in report.notes)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_collection_gives_the_same(form, sample, tmp_path):
    content = FORMS[form]
    (tmp_path / "held").write_bytes(content if isinstance(content, bytes) else content.encode())
    check(sample, tmp_path / "held")


def test_a_workbook_a_folder_and_a_pattern(sample, tmp_path):
    book = openpyxl.Workbook()
    for row in [("Notes on our crawl",), ("Made in May",), ("c.org",)]:
        book.active.append(row)
    for urls in (HELD[:1], HELD[1:]):
        sheet = book.create_sheet()
        for row in [("Name", "URL"), *(("c.org", url) for url in urls)]:
            sheet.append(row)
    book.save(tmp_path / "held.xlsx")
    check(sample, tmp_path / "held.xlsx")
    (tmp_path / "books").mkdir()
    book.save(tmp_path / "books" / "held.xlsx")
    (tmp_path / "books" / "~$held.xlsx").write_bytes(b"\0lock")
    check(sample, tmp_path / "books")
    (tmp_path / "parts").mkdir()
    for number, url in enumerate(HELD):
        (tmp_path / "parts" / f"{number}.txt").write_text(url)
    check(sample, tmp_path / "parts")
    check(sample, tmp_path / "parts" / "*.txt")


def test_entries_of_a_sample_that_are_no_url_are_counted(sample, tmp_path):
    (tmp_path / "typed.txt").write_text("\n".join(["url", "# ours", *HELD, "htp:/a.org/typo", ""]))
    notes = measure_coverage(tmp_path / "typed.txt", sample).notes
    assert notes[-1] == "Entries of the samples that are no URL, and are left out: 1."


def test_a_long_list_is_read_across_its_blocks(sample, tmp_path):
    filler = [f"http://a.org/filler/{number}" for number in range(50_000)]
    (tmp_path / "held.txt").write_text("\n".join([HELD[0], *filler, "see notes", *HELD[1:]]))
    report = measure_coverage(sample, tmp_path / "held.txt")
    assert (report.collection_urls, report.pages.quantity.covered) == (50_003, 3)
    assert "no URL: 1, such as 'see notes'" in report.notes[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no list of held pages"),
        (b"Dear Ada,\nthanks for all\n", "no list of held pages"),
        (bytes(range(256)) * 10, "is not a study, a URL list"),
        (gzip.compress(b"http://a.org/\n" * 1000)[:-12], "cannot read"),
        (b" CDX N b\norg,a)/ 20200101000000\n", "without the original URLs"),
        (b'url,title\nhttp://a.org/,"open\nhttp://b.org/,b\n', "quotation mark"),
        (b'["http://a.org/", ', "not a JSON array"),
    ],
)
def test_what_is_no_collection_is_refused(content, message, sample, tmp_path):
    (tmp_path / "held").write_bytes(content)
    with pytest.raises(UserError, match=message):
        measure_coverage(sample, tmp_path / "held")


@pytest.mark.parametrize(
    "spellings",
    [
        (
            "http://a.org",
            "a.org/",
            "//a.org",
            "HTTPS://WWW.A.ORG:443/index.html#top",
            "http://u:p@a.org.:80/",
        ),
        ("http://a.org/d", "http://a.org/d/", "http://a.org/x/../d/Default.aspx", "http://a.org/%64"),
        ("http://a.org/Å_(x),y", "http://a.org/%c3%85_%28x%29%2Cy"),
        ("http://a.org/a b", "http://a.org/a%20b"),
        ("http://a.org/?a=1&b=x+y", "http://a.org/index.php?b=x%20y&utm_source=z&a=1&PHPSESSID=77"),
        ("http://例子.中国/", "xn--fsqu00a.xn--fiqs8s"),
    ],
)
def test_spellings_of_one_url_match(spellings):
    assert len(set(map(identify, spellings)) - {None}) == 1 and all(map(identify, spellings))


def test_different_pages_do_not_match():
    paths = [
        "/",
        "/a",
        "/A",
        "/a?p=1",
        "/a?p=2",
        "/a%3Fp=1x",
        "/index2.html",
        "/%D6%D0",
        "/%CE%C4",
        ":8080/",
        ".cn/",
    ]
    assert len({identify(f"http://a.org{path}") for path in paths}) == len(paths)


pieces = st.sampled_from([*"/aZ9.~-_(),;=+%?#: ", "/", "/", "index.html", "..", "(S(a))", "%41", "é"])


@given(
    st.sampled_from(["a.org", "www.a.org", "www.org", "github.com", "m.facebook.com", "1.2.3.4", "a.org:80"]),
    st.lists(pieces, max_size=6).map("".join),
)
def test_the_quick_path_agrees_with_the_parser(host, path):
    assert plain_url(f"HTTP://{host}/{path}") is None
    assert identify(f"http://{host}/{path}") == identify(f"HTTP://{host}/{path}")
