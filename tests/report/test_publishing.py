"""What leaves the researcher's hands: the report in a browser, and the copy without text."""

import shutil
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.browser import assert_accessible, chromium, offline_page
from support.field_web import PEERS, STRANGERS
from support.programs import topiccrawl
from support.stored import everything_in
from support.texts import pdf
from support.web import crawl, page, serve
from topiccrawl.analysis import describe_methods, map_source, study_report
from topiccrawl.analysis.measures.robustness import measure_robustness
from topiccrawl.analysis.report.cautions import of_map, of_tests
from topiccrawl.checking.estimates import Interval
from topiccrawl.checking.results import current_check
from topiccrawl.checking.sample import Belongs, coding_of, draw, give_answers
from topiccrawl.reports.history import history, undo
from topiccrawl.scholar.corrections import CORRECTIONS
from topiccrawl.sites.corpus import Corpus
from topiccrawl.sites.curation import decide
from topiccrawl.sites.naming import choice_of
from topiccrawl.sites.tags import set_tags
from topiccrawl.storage import open_stored
from topiccrawl.storage.copying import copy_study
from topiccrawl.storage.log import collection_of
from topiccrawl.text.emails import without_emails

MARKUP = "<img src=x onerror=alert(1)>"
IN_DECISIONS = "which was not blind, 2 coders agreed for 1 of 1 site"


def test_the_report_loads_nothing_and_shows_the_checks(studies, tmp_path):
    with open_stored(path := shutil.copy(studies["learned"], tmp_path)) as study:
        draw(study, 20)
    for coder in ("Ann", MARKUP):
        with open_stored(path, coder=coder) as study:
            drawn = coding_of(study).sample.urls
            give_answers(study, {name: Belongs.YES if name in PEERS else Belongs.NO for name in drawn})
            set_tags(study, {PEERS[0]: {"sector": coder}, PEERS[1]: {"sector": "sea"}}, note=MARKUP)
            decide(study, [choice_of(PEERS[0])], True)
            check = current_check(study)
    with open_stored(path) as study:
        core = measure_robustness(study).core
    topiccrawl("report", path, "--out", tmp_path / "new" / "report.html")
    with chromium() as browser, offline_page(browser, tmp_path / "new" / "report.html", width=380) as shown:
        assert_accessible(shown)
        assert shown.evaluate("document.documentElement.scrollWidth") <= 380
        assert MARKUP in shown.inner_text("#history") and shown.locator("figure svg circle").count() >= 10
        figures = " ".join(shown.inner_text("#figures").split())
        assert f"core {len(core)} " in figures and f"without seeds {check.precision.value:.0%}" in figures
        assert shown.locator("#reruns tbody tr").count() >= 5
        assert STRANGERS[0] not in shown.inner_text("#members")
        assert shown.inner_text("main").count(IN_DECISIONS) == 2
        told = " ".join(shown.inner_text("#paragraph").split())
    methods = describe_methods(path)
    assert told == methods.paragraph and methods.commands[-1] == "topiccrawl robustness repeated.sqlite"
    facts = check.describe(), "“sector”, 2 coders agreed for 1 of 2", IN_DECISIONS, "Jaccard"
    assert all(fact in told for fact in facts)
    authors = {source.partition(",")[0] for source in methods.sources}
    assert {"Brown", "Hubert", "Krippendorff"} <= authors and ("Traag" in told) == ("Traag" in authors)


def test_the_report_opens_with_the_weak_points_of_a_check(studies, tmp_path):
    with open_stored(path := shutil.copy(studies["learned"], tmp_path)) as study:
        draw(study, 100)
        drawn = sorted(coding_of(study).sample.urls)
    for coder, wrong in (("Ann", []), ("Bo", [*PEERS[:4], *STRANGERS[:4]])):
        with open_stored(path, coder=coder) as study:
            answered = (name for name in drawn if name != STRANGERS[-1])
            give_answers(
                study,
                {one: Belongs.YES if (one in PEERS) != (one in wrong) else Belongs.NO for one in answered},
            )
    cautions = study_report(path).partition("<nav")[0]
    for caution in ("no answer on 1 drawn site", "coders often disagree", "8 conflicts between its coders"):
        assert caution in cautions
    assert "cannot rule out" not in cautions
    with open_stored(path) as study:
        check = current_check(study)
        decide(study, [choice_of(PEERS[0])], False)
        draw(study, 100)
    vague = replace(check, recall=Interval(0.86, 0.03, 0.94))
    assert "cannot rule out that most of the candidates" in " ".join(of_tests(vague, None))
    assert "It followed 1 earlier sample" in describe_methods(path).paragraph


def test_a_site_that_makes_a_third_of_the_links_is_named(studies):
    made = map_source(studies["learned"])
    others = Counter({f"site{number}.org": 2 for number in range(15)})
    assert "list.org, makes 25 of the 55 links" in " ".join(of_map(made, others + Counter({"list.org": 25})))
    assert "list.org" not in " ".join(of_map(made, others + Counter({"list.org": 10})))


def test_the_report_never_replaces_the_study(studies):
    refused = topiccrawl("report", studies["learned"], "--out", studies["learned"], check=False)
    assert refused.returncode == 1 and "name of an HTML file" in refused.stderr


def test_neither_copy_nor_report_has_an_address_a_first_line_or_a_profile(tmp_path):
    secrets = ["Wombat", "1971", "inbody", "inanchor", "inquery", "inpath", "intitle", "innote", "Oolong"]
    front = page("/cv.pdf", "/to/inpath@a.org", "/to/other@a.org", title="Write to intitle [at] a.org")
    pages = {
        "http://a.org/": front + '<a href="http://b.org/?to=inquery%40a.org">inanchor@a.org</a>',
        "http://a.org/cv.pdf": (
            200,
            pdf("12 Wombat Lane, born 3 May 1971"),
            {"Content-Type": "application/pdf"},
        ),
        "http://a.org/to/inpath@a.org": page(text="one"),
        "http://a.org/to/other@a.org": page(text="two"),
        "http://b.org/": page(text="a line of inbody text"),
    }
    with serve(pages) as server:
        crawl("forward", old := tmp_path / "old.sqlite", server.url, seeds="http://a.org/", admit=None)
    with open_stored(old) as study:
        decide(study, [choice_of("b.org", "ask innote@a.org")], True)
        report = study_report(old)
        study.log.record(
            "correct", "Added to Ann: Oolong", {collection_of(CORRECTIONS): {"a.org/ Oolong": {"a": 1}}}
        )
        undo(study, undo(study).number)
        copy_study(study, str(public := tmp_path / "public.sqlite"), lambda *_: None, keep_text=False)
        sizes = [len(list(Corpus(study).pages())), len(list(history(study)))]
    assert [one for one in secrets if one.encode() in everything_in(old)] == secrets
    assert [one for one in secrets if one.encode() in everything_in(public)] == []
    assert [one for one in secrets if one in report] == [] and "ask [e-mail address]" in report
    with open_stored(public) as copy:
        assert [len(list(Corpus(copy).pages())), len(list(history(copy)))] == sizes
        undo(copy, 1)
        assert not copy.get_sites(["b.org"])["b.org"].decided


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Write to Ann.Lee+x@cs.a.ac.uk, please", "Write to #, please"),
        ("http://a.org/?to=ann%2540a.org&b=1", "http://a.org/?to=#&b=1"),
        ("ann (at) a (dot) org; ann at a dot org; ann_at_a_dot_org", "#; #; #"),
        ("jörg＠bücher.de", "#"),
        ("mastodon.social/@ann@a.org", None),
        ("medium.com/@ann.lee", None),
        ("a.org/logo@2x.png", None),
        ("Folding@home, at a.org", None),
    ],
)
def test_addresses_are_found_however_they_are_written(text, left):
    assert without_emails(text, lambda _: "#") == (left or text)


@settings(derandomize=True, max_examples=60)
@given(
    st.from_regex(r"[a-z][\w.+-]{0,20}@[a-z][a-z\d-]{0,9}(\.[a-z]{2,6}){1,3}", fullmatch=True),
    st.text("<>\"'= /,", max_size=3),
)
def test_no_part_of_an_address_is_left(address, around):
    assert without_emails(f"{around}{address}{around}", lambda _: "#") == f"{around}#{around}"
