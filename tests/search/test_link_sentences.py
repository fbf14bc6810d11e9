"""The sentence around a link, and the pages behind the links between two sites."""

import shutil
from pathlib import Path

import pytest

from support.reef_web import FAR, SHOPS
from topiccrawl.errors import UserError
from topiccrawl.pages.parse import KEPT_FIELDS, parse_page
from topiccrawl.reports.explain import explain_links
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.reports.link_sentences import LinkSentences
from topiccrawl.reports.links_between import links_between, links_to
from topiccrawl.sites.counting import TallyCounter
from topiccrawl.sites.tally import site_links, store_tally
from topiccrawl.storage import Page, Site, open_stored
from topiccrawl.storage.copying import copy_study

BODY = "<p>The divers counted fewer corals than the year before, and the water was warmer than ever measured.</p>"


def parsed(html, url="http://a.org/news/1"):
    found = parse_page(url, html.encode(), "text/html; charset=utf-8")
    return Page(url[7:], url, "a.org", 200, **{name: getattr(found, name) for name in KEPT_FIELDS})


@pytest.mark.parametrize(
    ("html", "context"),
    [
        ("<p>We dive daily. I work with [Ann]. She counts fish.", "I work with Ann."),
        (
            "<p>It rained. Ask Prof. J. Ho, e.g. at [the lab], today! Or not.",
            "Ask Prof. J. Ho, e.g. at the lab, today!",
        ),
        ("<p>Bylo pozdě. Mluvil prof. [Novák] o rybách. Pak odešel.", "Mluvil prof. Novák o rybách."),
        ("<p>今天下雨。感谢[小明]的帮助！明天见。", "感谢小明的帮助！"),
        ("<p>यह घर है। [राम] यहाँ है। वह गया।", "राम यहाँ है।"),
        ("<p>Code is <a href=/c>here</a>. There the data is [here]. Enjoy it.", "There the data is here."),
        ("<p>Code is [here]. The data is <a href=/d>here</a>. Enjoy it.", "Code is here."),
        ("<p>Ann is a diver. See [Ann] for more. Thanks.", "Ann is a diver. See Ann for more."),
        ("<p>We read [Reefs. A history] twice. It is long.", "We read Reefs. A history twice."),
        ("<p>" + "word " * 99 + "[lab]" + " word" * 99, "…" + "word " * 39 + "lab" + " word" * 39 + "…"),
        ("<p>Our partner in all of this work: [<img alt=Logo>]", ""),
        (
            "<p>Ann dives.</p></main><footer><p>All rights kept. Drawn by [Ann] at sea.</footer>",
            "Drawn by Ann at sea.",
        ),
        ("</main><nav><ul><li><a href=/>Home</a><li>[Partner]</ul></nav>", "Partner"),
        ("</main><footer><p>Ann is away.<p>Thanks to [Ann] for this.</footer>", ""),
    ],
    ids=lambda text: text[:30],
)
def test_the_sentence_around_a_link(html, context):
    page = parsed(f"<main>{BODY * 2}" + html.replace("[", '<a href="http://b.org/">').replace("]", "</a>"))
    number = [link.site for link in page.links].index("b.org")
    assert LinkSentences(page).around(number) == context


def test_line_numbers_that_no_longer_hold_are_not_used():
    page = parsed(f'{BODY}<p>First <a href="/x">one</a>.<p>We thank <a href="http://b.org/">Ann</a> for it.')
    del page.links[0]
    assert LinkSentences(page).around(0) == "We thank Ann for it."


def test_links_count_for_the_site_that_owns_them_and_a_template_is_shown_once(tmp_path):
    footer = '<footer><p>Hosted by <a href="http://b.org/">B</a> since May.</footer>'
    said = {3: "http://www.b.org/x", 4: "http://b.org/~ann/", 5: "http://bit.ly/abc"}
    pages = [
        parsed(
            f"<title>{n}</title><main>{BODY}<p>Day {n} was spent with "
            + (f'<a href="{said[n]}">friend {n}</a>' if n in said else "nobody")
            + f" at sea.</main>{footer}",
            f"http://a.org/news/{n}",
        )
        for n in range(12)
    ]
    sites = [Site(name, "seed") for name in ("a.org", "b.org", "b.org/~ann")]
    counter = TallyCounter(sites[0], "content")
    for page in pages:
        counter.add(page, page.links)
    tally = counter.total({said[5]: "http://b.org/far"}, lambda *_: False)
    with open_stored(tmp_path / "s.sqlite", create=True) as study:
        study.put_pages(pages)
        store_tally(study, tally)
        study.replace_web(sites, site_links([tally], sites))
        found = links_between(study, "a.org", "b.org")
        assert (found.weight, found.pages, found.pages_read) == (3, 12, 12)
        assert [(one.url, one.context, one.pages) for one in found.passages] == [
            ("http://b.org/far", "Day 5 was spent with friend 5 at sea.", 1),
            ("http://www.b.org/x", "Day 3 was spent with friend 3 at sea.", 1),
            ("http://b.org/", "Hosted by B since May.", 12),
        ]
        assert links_between(study, "a.org", "b.org", limit=1).passages == found.passages[:1]
        (to_ann,) = links_to(study, "b.org/~ann")
        assert [one.page for one in to_ann.passages] == ["http://a.org/news/4"]


def test_why_two_sites_are_linked(crawled):
    with open_stored(crawled) as study:
        lines = explain_links(study, "algae.org", f"http://www.{FAR}/3")
        assert lines[:3] == [
            f"algae.org -> {FAR}: strength 2, from 2 of 6 pages read (complete)",
            f'  http://algae.org/ -> http://{FAR}/ ("visit {FAR}", and on 1 more page)',
            f"    See visit {FAR}.",
        ]
        assert lines[3:] == [f"{FAR} -> algae.org: no link on 6 pages read (complete)"]
        assert explain_links(study, "gone.org", FAR)[0].endswith("unknown, as gone.org was not read (dead)")
        assert explain_links(study, SHOPS[0], "atoll.org")[0].endswith("no link on 3 pages read")
        for other, cause in (("nowhere.org", "knows nothing of nowhere.org"), (f"www.{FAR}", "both part of")):
            with pytest.raises(UserError, match=cause):
                explain_links(study, FAR, other)


def test_a_study_of_format_2_has_the_sentences_and_its_copy_without_text_has_none(tmp_path):
    def contexts(study):
        columns, rows = EXPORTS["page-links"](study, Selection(external=True))
        return {row[columns.index("context")] for row in rows}

    released = Path(__file__).parents[1] / "storage" / "data" / "format-2.sqlite"
    with open_stored(shutil.copy(released, tmp_path)) as study:
        assert "See visit algae.org." in contexts(study)
        for link in study.links():
            assert links_between(study, link.source, link.target).weight == link.weight
        copy_study(study, str(tmp_path / "bare.sqlite"), lambda *_: None, keep_text=False)
    with open_stored(tmp_path / "bare.sqlite") as bare:
        assert contexts(bare) == {""}
        assert links_between(bare, "atoll.org", "algae.org").pages == 2
