"""Queries, their hits and counts, and the index that follows a study."""

import csv
import io
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from support.plain_scan import PlainScan
from support.reef_web import FAR, PAGES_A_SITE, SHOPS
from topiccrawl.cli import build_app
from topiccrawl.errors import UserError
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.search import search
from topiccrawl.search.query import parse_query
from topiccrawl.sites.tags import stored_tags
from topiccrawl.storage import Page, is_mongodb, open_stored
from topiccrawl.storage.copying import copy_study

TEXTS = [
    "A Diffusion-Policy for robots.\nRobotics at the CAFÉ, by Smith¹ and O'Brien.",
    "The policy of diffusion, in a cafe\u0301 in Łódź. Straße, ﬁsh, ＦＵＬＬ, CO₂.",
    "我们研究机器学习和RSA算法。",
    "其中，国家的机器，学习。",
    "ガラスの研究 학교에서 ภาษาไทยง่าย",
    "Ελλάδα Ёлка كَتَبَ किताब soft\xadware",
    "カラス क़ुतुब AND near",
]


def pages_of(texts, site="a.org", fetched_at=""):
    return [
        Page(f"{site}/{n}", f"http://{site}/{n}", site, 200, text=text, fetched_at=fetched_at)
        for n, text in enumerate(texts)
    ]


@pytest.fixture(scope="module")
def languages(tmp_path_factory):
    with open_stored(tmp_path_factory.mktemp("languages") / "study.sqlite", create=True) as study:
        study.put_pages(pages_of(TEXTS))
        yield study


@pytest.fixture(params=["sqlite", "mongodb"])
def empty(request, tmp_path):
    location = tmp_path / "s.sqlite" if request.param == "sqlite" else request.getfixturevalue("mongodb_uri")
    with open_stored(location, create=True) as study:
        yield study


@pytest.fixture
def study(crawled, tmp_path):
    return shutil.copy(crawled, tmp_path)


def run(*words):
    return CliRunner().invoke(build_app(words[0]), list(map(str, words)), catch_exceptions=False)


def rows(*words):
    return list(csv.DictReader(io.StringIO(run(*words, "--format", "csv").stdout)))


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ('"diffusion policy"', {0: "Diffusion-Policy"}),
        ("“diffusion pol*”", {0: "Diffusion-Policy"}),
        ("diffusion policy", {0: "Diffusion", 1: "policy"}),
        ("robot", {}),
        ("robot*", {0: "robots"}),
        ("cafe", {0: "CAFÉ", 1: "café"}),
        ("Cafe\u0301 NOT robots", {1: "café"}),
        ("-robots café", {1: "café"}),
        ("café AND NOT (lodz OR fish)", {0: "CAFÉ"}),
        ("café (smith OR NOT policy)", {0: "CAFÉ"}),
        ("rsa OR cafe lodz", {1: "café", 2: "RSA"}),
        ("o’brien", {0: "O'Brien"}),
        ("lodz strasse fish full co2", {1: "Łódź"}),
        ("机器学习", {2: "机器学习"}),
        ("器学", {2: "器学"}),
        ("中国", {}),
        ("（机器 学习）", {2: "机器", 3: "机器"}),
        ("和rsa算", {2: "和RSA算"}),
        ("ガラス", {4: "ガラス"}),
        ("カラス", {6: "カラス"}),
        ("학교", {4: "학교"}),
        ("하", {}),
        ("ไทย", {4: "ไทย"}),
        ("ΕΛΛΑΔΑ елка", {5: "Ελλάδα"}),
        ("كتب", {5: "كَتَبَ"}),
        ("किताब", {5: "किताब"}),
        ("कतब", {}),
        ("software", {5: "soft\xadware"}),
        ('"AND" NEAR', {6: "AND"}),
        ("text:cafe", {}),
    ],
)
def test_what_a_query_finds(languages, query, matches):
    hits = list(search(languages, query))
    assert {int(hit.url[-1]): hit.match for hit in hits} == matches


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (" ", "is empty"),
        ('"coral reef', "quotation mark that is not closed"),
        ("(coral OR reef", r"\( that is not closed"),
        ("coral)", r"\) without"),
        ("coral ()", "empty brackets"),
        ("coral AND", "no word after AND"),
        ("OR reef", "no word before OR"),
        ("NOT shop", "by what they lack"),
        ("reef OR -shop", "by what they lack"),
        ("*reef", "does not end a word"),
        ("coral & reef", "has &, which holds no letter"),
        ("(" * 11 + "a" + ")" * 11, "more than 10 deep"),
        ("a " * 3000, "can have 5,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_query_is_told_its_cause(languages, query, cause):
    with pytest.raises(UserError, match=cause):
        search(languages, query)


def test_a_query_that_may_be_meant_otherwise_gets_a_note(languages):
    said = search(languages, "C++ or cafe").describe()
    assert said.endswith("so C++ finds c. 'or' was looked for as a word. The operator is OR.")
    assert search(languages, 'cafe OR "or"').describe() == "Found on 2 of 7 pages, on 1 of 1 site read."


def test_the_largest_queries_are_answered(languages):
    assert search(languages, " OR ".join(["cafe", *(f"w{n}" for n in range(600))])).total.hits == 2
    assert search(languages, "cafe -x OR y -z -(" * 10 + "cafe -x OR y" + ")" * 10).total.hits == 2


@given(st.lists(st.sampled_from([*'"()*- ', " AND ", " OR ", " NOT ", "cafe", "机"]) | st.text(max_size=3)))
def test_any_query_gets_hits_with_a_match_or_a_message_about_itself(languages, parts):
    try:
        result = search(languages, "".join(parts))
    except UserError as error:
        assert "query" in str(error) and "index" not in str(error)
    else:
        assert len(list(result)) == result.total.hits


def test_hits_stand_in_their_context(languages):
    result = search(languages, "robot* OR smith")
    assert [hit.match for hit in result.hits(every_match=True)] == ["robots", "Robotics", "Smith"]
    (hit,) = result
    assert (hit.before, hit.matches) == ("A Diffusion-Policy for ", 3)
    assert hit.after == ". Robotics at the CAFÉ, by Smith¹ and O'Brien."
    assert list(result.hits(start=1)) == list(result.hits(site="b.org")) == []


def test_the_hits_are_those_of_a_plain_scan_of_the_export(empty):
    dice = random.Random(0)
    words = "reef reefs Reeve café cafe Straße łąka síť SIT ёж 机器 学习 中 国 RSA x2 ガラス , ， - \n".split(
        " "
    )
    for site in ("a.org", "b.org"):
        texts = (
            "".join(dice.choice(words) + dice.choice(["", " ", " "]) for _ in range(25)) for _ in range(30)
        )
        empty.put_pages(pages_of([f"{text}\nThe reef template" for text in texts], site))
    columns, exported = EXPORTS["pages"](empty, Selection(text=True))
    scan = PlainScan({row[0]: row[columns.index("text")] for row in exported})
    sizes = set()
    # The index is the same for both stores, so the slower one gets fewer queries.
    for query, expected in (scan.query() for _ in range(10 if is_mongodb(empty.location) else 200)):
        assert {hit.url for hit in search(empty, query)} == expected, query
        sizes.add(len(expected))
    assert len(sizes) > 5
    assert search(empty, "template").total.hits == 0


def test_the_index_follows_new_and_changed_pages_and_templates(empty):
    texts = [f"word{n}\nThe footer" for n in range(5)]
    empty.put_pages(pages_of(texts[:2]))
    assert search(empty, "footer").total[1:3] == (2, 2)
    empty.put_pages(pages_of(texts)[2:])
    assert search(empty, "footer").total[1:3] == (0, 5)
    empty.put_pages(pages_of(["other"], fetched_at="later"))
    assert [search(empty, query).total.hits for query in ("word0", "other", "word*")] == [0, 1, 4]


def test_the_members_pages_are_searched_and_unread_sites_are_unknown(study):
    counts = {row["site"]: row for row in rows("search", study, f"visit {FAR}", "--by", "site")}
    assert [counts[site]["hits"] for site in ("algae.org", "atoll.org", "gone.org")] == ["2", "0", ""]
    assert [counts[site]["pages"] for site in ("atoll.org", "gone.org")] == [str(PAGES_A_SITE), "0"]
    assert sum(int(row["pages"]) for row in counts.values()) == len(rows("export", study, "pages"))
    shown = run("search", study, FAR, "--by", "site")
    assert shown.stdout.splitlines()[-1].split() == ["unknown", "0", "dead", "gone.org"]
    assert "Unknown for 1 site not read" in shown.stderr


def test_the_index_follows_decisions(study):
    assert rows("search", study, "tyre") == []
    run("include", study, SHOPS[0])
    assert {row["site"] for row in rows("search", study, "tyre")} == {SHOPS[0]}
    run("merge", study, "atoll.org", SHOPS[0])
    assert {row["site"] for row in rows("search", study, "tyre")} == {"atoll.org"}
    run("exclude", study, "atoll.org")
    assert rows("search", study, "tyre") == []


def test_hits_become_a_tag_counts_and_a_corpus(study):
    assert f"visit [{FAR}]" in run("search", study, FAR, "--tag", "links=far").stdout
    with open_stored(study) as opened:
        assert stored_tags(opened) == {site: {"links": "far"} for site in ("algae.org", "sponge.org")}
    tagged, others = rows("search", study, FAR, "--by", "links")
    assert list(tagged.values()) == ["far", "4", "12", "2", "2", "0"]
    assert (others["links"], others["hits"], others["sites_not_read"]) == ("", "0", "1")
    assert sum(int(row["hits"] or 0) for row in rows("search", study, FAR, "--by", "community")) == 4
    corpus = rows("export", study, "pages", "--text", "--search", FAR)
    assert {row["url"] for row in corpus} == {row["url"] for row in rows("search", study, FAR)}
    assert len(corpus) == 4 and all(FAR in row["text"] for row in corpus)
    assert rows("export", study, "pages", "--search", "nothing") == []
    with pytest.raises(UserError, match="looks in the members' pages"):
        run("export", study, "pages", "--search", "tyre", "--all")
    with pytest.raises(UserError, match=r"no field 'sector'.* links"):
        run("search", study, FAR, "--by", "sector")


@pytest.mark.parametrize("damage", [b"", b"no database" * 100, None])
def test_a_damaged_or_deleted_index_is_made_again(study, damage):
    expected, index = rows("search", study, FAR), Path(f"{study}.search-index")
    index.write_bytes(index.read_bytes()[:5000] if damage is None else damage)
    assert rows("search", study, FAR) == expected != []


@pytest.mark.parametrize("version", [1, 2])
def test_a_study_of_an_earlier_format_is_searched_and_not_changed(version, tmp_path):
    released = Path(__file__).parents[1] / "storage" / "data" / f"format-{version}.sqlite"
    study = Path(shutil.copy(released, tmp_path))
    with open_stored(study) as opened:
        result = search(opened, "link OR coral")
        assert (
            0 < result.total.hits <= result.total.pages == len(list(EXPORTS["pages"](opened, Selection())[1]))
        )
    assert study.read_bytes() == released.read_bytes()


def test_the_index_goes_to_the_cache_where_it_cannot_stand_beside_the_study(study, cache):
    Path(f"{study}.search-index").symlink_to(Path(study, "nowhere"))  # Even root cannot write there.
    assert len(rows("search", study, FAR)) == 4
    assert [file.stat().st_mode & 0o777 for file in cache.iterdir()] == [0o600]


def test_a_copy_without_text_has_no_index(study, tmp_path):
    with open_stored(study) as opened:
        search(opened, "coral")
        copy_study(opened, str(tmp_path / "bare" / "copy.sqlite"), lambda *_: None, keep_text=False)
    with pytest.raises(UserError, match="copy without text"):
        run("search", tmp_path / "bare" / "copy.sqlite", "coral")
    assert not list(tmp_path.glob("bare/*index"))


@pytest.mark.parametrize("comma", "，、；")
def test_a_chinese_comma_parts_words_unless_it_stands_in_quotes(comma):
    assert parse_query(f"内核{comma}漏洞").expression == parse_query("内核 漏洞").expression
    assert " AND " not in parse_query(f"“内核{comma}漏洞”").expression
