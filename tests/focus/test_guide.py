"""Relevance, the T-graph and the queue, with no crawler."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.topical_web import document, labelled_texts, made_up_texts, news_web
from topiccrawl.focus import relevance
from topiccrawl.focus.guide import STRATEGIES, Guide
from topiccrawl.focus.nodes import node_links, page_levels
from topiccrawl.focus.queue import LinkQueue
from topiccrawl.focus.scorers import LinkScorer
from topiccrawl.focus.texts import Texts
from topiccrawl.text.words import Tokenizer
from topiccrawl.urls.addresses import page_key

VOLCANO, OPERA = ([text for _, text in made_up_texts([label], 30)] for label in ("volcano", "opera"))


def guide_of(pages, examples=(), description=(), strategy="auto", vectors=False):
    guide = Guide(description, STRATEGIES[strategy], vectors=vectors)
    for name, html in pages.items():
        guide.add(document(f"http://a.test/{name}", html, name in examples))
    guide.relearn()
    return guide


def verdicts(guide):
    return guide.web.pages["relevant"].tolist()


def test_each_link_has_its_four_texts():
    html = """<title>Site</title><nav><a href=menu>Menu</a></nav><h1>Sport</h1><h2>Football</h2>
        <p>Latest <a href=first>scores</a><h3>Cups</h3><table><tr><td>Final<td><a href=second>report</a></table>
        <h2>Tennis</h2><ul><li>Wimbledon <a href=third>draw</a><li>Paris</ul>"""
    web = guide_of({"": html}).web
    texts = np.array(web.link_texts(np.arange(4))).T
    assert [[" ".join(web.texts.words(text)) for text in link] for link in texts] == [
        ["sport", "", "", "menu"],
        ["sport", "football", "football", "latest scores"],
        ["sport", "football", "cups", "final report"],
        ["sport", "tennis", "tennis", "wimbledon draw"],
    ]


@pytest.mark.parametrize(
    "furniture",
    [
        "<nav>{}</nav>",
        "<footer>{}</footer>",
        '<div class="wide sidebar">{}</div>',
        "<div>{}</div>",
        "<a href=/x{n}>{}</a>",
    ],
)
def test_menus_and_footers_do_not_decide(furniture):
    def page(number, text):
        return f"<p>{text}</p>" + furniture.format(
            "volcano " * 20 + str(number) * ("{n}" in furniture), n=number
        )

    pages = {number: page(number, text) for number, text in enumerate(VOLCANO[:3] + OPERA[:5])}
    assert verdicts(guide_of(pages, description=["volcano"])) == [True] * 3 + [False] * 5


@pytest.mark.parametrize(("found", "others"), [(5, 30), (20, 20), (24, 2)])
def test_the_threshold_sets_itself(found, others):
    pages = dict(enumerate(VOLCANO[: 6 + found] + OPERA[:others] + [""]))
    judged = verdicts(guide_of(pages, examples=range(6)))
    assert sum(judged[6 + found :]) <= (others < 5)  # two pages are too few to form a group of their own
    assert sum(judged[6:]) >= 0.9 * found


def test_a_site_that_is_all_on_the_topic_is_judged_so():
    assert sum(verdicts(guide_of(dict(enumerate(VOLCANO)), examples=range(6)))) >= 27
    assert sum(verdicts(guide_of(dict(enumerate(VOLCANO)), description=["volcano"]))) >= 27


def test_a_site_on_one_topic_with_several_kinds_of_page_is_judged_so():
    kinds = ["ash", "geyser", "magma"]
    own = made_up_texts(kinds, 20, seed=1)
    shared = made_up_texts(["volcano"], 60, seed=2)
    pages = [f"{one} {both[:500]}" for (_, one), (_, both) in zip(own, shared, strict=True)]
    # The keyword is the subject of most pages of the first kind, and of a few of the others.
    pages = [with_words("lava", text) if n < 14 or n % 5 == 0 else text for n, text in enumerate(pages)]
    judged = verdicts(guide_of(dict(enumerate(pages + OPERA[:2])), description=["lava"]))
    assert sum(judged[:60]) >= 57


def test_one_example_is_enough_and_no_match_is_no_match():
    pages = dict(enumerate(VOLCANO[:8] + OPERA[:20]))
    judged = verdicts(guide_of(pages, examples=[0]))
    assert all(judged[:8])
    assert sum(judged[8:]) <= 1
    assert not any(verdicts(guide_of(pages, description=["cricket"])))


def with_words(words, text):
    return f"<title>{words}</title><p>{words} {text}"


def test_pages_that_hold_only_some_of_the_keywords_are_no_match():
    storms = [with_words("power", f"{text} power") for text in VOLCANO[:10]]
    guide = guide_of(dict(enumerate(storms + OPERA[:10])), description=["power grid blackout"])
    assert guide.web.pages["relevance"].max() <= 0.2
    assert guide.topic.missing_keywords() == ["grid", "blackout"]


def test_a_misspelt_keyword_does_not_hide_the_topic():
    pages = [with_words("lava crater", text) for text in VOLCANO[:10]] + OPERA[:10]
    guide = guide_of(dict(enumerate(pages)), description=["lava crater erupshun"])
    assert verdicts(guide) == [True] * 10 + [False] * 10


def test_keywords_find_the_pages_of_their_group_that_lack_them():
    pages = [with_words("lava", text) for text in VOLCANO[:5]] + VOLCANO[5:15] + OPERA[:15]
    assert verdicts(guide_of(dict(enumerate(pages)), description=["lava"])) == [True] * 15 + [False] * 15


@pytest.mark.parametrize("prose", ["", "<p>Our recipes for soup, bread and cake, from a home kitchen. " * 9])
@pytest.mark.parametrize(
    "anchor", ["grid blackout", "After the blackout, a report on what went wrong that night"]
)
def test_the_first_choice_follows_the_keywords_and_says_so(prose, anchor):
    dishes = [f"{dish} {way} recipes" for dish in ("soup", "bread", "cake", "fish") for way in "abcdefghij"]
    items = [*enumerate(dishes[:25]), ("news", anchor), *enumerate(dishes[25:], 25)]
    html = "<title>Recipes</title>" + prose + "".join(f"<li><a href={to}>{text}</a>" for to, text in items)
    guide = guide_of({"": html}, description=["grid blackout"])
    assert guide.take() == "http://a.test/news"
    why = "\n".join(guide.explain("a.test/news"))
    assert "raised by your keywords in its anchors" in why
    assert "lowered by the words" not in why
    assert "lowered by your keywords in its anchors" in "\n".join(guide.explain("a.test/0"))


GEYSER = [text for _, text in made_up_texts(["geyser"], 15)]


def test_a_few_included_pages_bring_in_the_others_of_their_kind():
    guide = guide_of(dict(enumerate(VOLCANO[:15] + GEYSER + OPERA)), description=["volcano"])
    assert verdicts(guide) == [True] * 15 + [False] * 45
    guide.web.pages["corrected"][15:19] = 1
    guide.relearn()
    assert verdicts(guide) == [True] * 30 + [False] * 30


def test_excluded_pages_lower_those_like_them_and_raise_none():
    mixed = [f"{text[:350]} {other}" for text, other in zip(GEYSER, VOLCANO[15:], strict=True)]
    guide = guide_of(dict(enumerate(VOLCANO[:15] + mixed + OPERA)), description=["volcano"])
    before = guide.web.pages["relevance"].copy()
    guide.web.pages["corrected"][15:19] = 0
    guide.relearn()
    fall = before - guide.web.pages["relevance"]
    assert fall[19:30].mean() > fall[:15].mean() > 0
    assert sum(verdicts(guide)[:15]) >= 13
    assert not any(verdicts(guide)[15:19])
    assert not any(verdicts(guide)[30:])


def test_pages_outside_the_sample_are_judged_like_those_in_it(monkeypatch):
    monkeypatch.setattr(relevance, "SAMPLE", 30)
    texts = [text for _, text in made_up_texts(["volcano", "opera", "baking", "cricket"], 40)]
    judged = verdicts(guide_of(dict(enumerate(texts)), description=["volcano"]))
    assert sum(judged[:40]) >= 38
    assert sum(judged[40:]) <= 2


def test_the_words_beside_an_anchor_tell_where_an_unknown_name_leads():
    def lines(names, wording):
        return "".join(f"<p>Then {wording} <a href={name}>Name{name}</a> too" for name in names)

    pages = dict(enumerate(VOLCANO[:10] + OPERA[:10]))
    lists = {
        "old": lines(range(10), "by") + lines(range(10, 20), "in"),
        "new": lines([21], "in") + lines([22], "by") + lines([23], "in"),
    }
    assert guide_of(lists | pages, description=["volcano"]).take() == "http://a.test/22"


def test_levels_have_no_inner_links_and_no_dead_nodes():
    links = {"target": ["other"], "other": ["target"], "list": ["target", "twin"], "twin": ["other"],
             "top": ["list", "dead"], "dead": ["end"], "end": []}  # fmt: skip
    web = guide_of(
        {name: "".join(f"<a href={to}>x</a>" for to in targets) for name, targets in links.items()}
    ).web
    targets = np.arange(7) < 2
    assert page_levels(web, targets).tolist() == [0, 0, 1, 1, 2, -1, -1]
    ends = [
        [web.urls[target][14:] for target in web.links["target"][level]] for level in node_links(web, targets)
    ]
    assert ends == [["target", "other"], ["list"], []]


def league(heading, sections):
    return f"<h1>{heading}</h1>" + "".join(
        f"<h2>{section}</h2>" + "".join(f"<li><a href={name}>{anchor}</a>" for name in names)
        for section, anchor, names in sections
    )


def test_the_tgraph_ranks_by_level_and_keeps_the_unmatched(monkeypatch):
    monkeypatch.setattr(STRATEGIES["tgraph"], "strict_levels", True)
    targets, others = range(8), range(8, 16)
    pages = dict(enumerate(VOLCANO[:8] + OPERA[:8])) | {
        "list": league("League", [("Results", "match report", targets), ("Shop", "scarf", others)]),
        "top": league("Portal", [("Divisions", "table standings", ["list"])]),
        "new1": league("Town", [("Weather", "rain", ["unmatched"])]),
        "new2": league("Portal", [("Divisions", "table standings", ["level2"])]),
        "new3": league("League", [("Results", "match report", ["level1"])]),
    }
    guide = guide_of(pages, examples=targets, strategy="tgraph")
    assert (guide.scorer.check.precision, guide.scorer.check.recall) == (1, 1)
    assert "level 2" in guide.explain("a.test/level2")[1]
    assert [url[14:] for url in iter(guide.take, None)] == ["level1", "level2", "unmatched"]


def test_a_tgraph_that_fails_its_check_is_not_used():
    pages = dict(enumerate(VOLCANO[:8] + OPERA[:8])) | {"list": league("All", [("Pages", "page", range(17))])}
    guide = guide_of(pages, examples=range(8), strategy="tgraph")
    assert "not used" in guide.scorer.summary()[0]
    assert "matching no node" in guide.explain("a.test/16")[1]


@pytest.mark.parametrize("strategy", ["tgraph", "auto"])
def test_word_meaning_lifts_a_link_that_shares_no_word(strategy, monkeypatch):
    monkeypatch.setattr(STRATEGIES["tgraph"], "min_similarity", 0.05)
    vectors = pytest.importorskip("gensim.models").KeyedVectors(2)
    vectors.add_vectors(
        ["volcano", "crater", "opera", "aria"], np.array([[1, 0], [1, 0.1], [0, 1], [0.1, 1]])
    )
    pages = dict(enumerate(VOLCANO[:8] + OPERA[:8])) | {
        "list": league("", [("", "volcano", range(8)), ("", "opera", range(8, 16))]),
        "new": league("", [("", "aria", ["x"]), ("", "crater", ["y"])]),
    }
    options = {"examples": range(8), "strategy": strategy}
    assert guide_of(pages, **options).take() == "http://a.test/x"
    assert guide_of(pages, **options, vectors=vectors).take() == "http://a.test/y"


@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from([-8.0, -1.0, 0.0, 0.25, 1.0, 9.0]))), st.booleans()
)
def test_the_queue_gives_each_target_once_by_its_last_priority(changes, rebuild):
    queue, latest = LinkQueue(lambda host: 1.0), dict(changes)
    for target, priority in changes:
        targets = queue.waiting(np.array([target]))
        queue.update(targets, targets % 3, np.array([priority], np.float32))
    if rebuild:
        targets = np.array(list(latest), int)
        queue.rebuild(targets, targets % 3, np.array(list(latest.values()), np.float32))
    assert bool(queue) == bool(latest)
    taken = list(iter(lambda: queue.take(lambda host: True, lambda host: True, 1.0), None))
    assert taken == sorted(latest, key=lambda target: (-latest[target], target))
    assert not queue


@pytest.mark.parametrize(
    ("others_answer", "first"), [(True, "http://new.test/"), (False, "http://b.test/next")]
)
def test_a_new_host_is_trusted_as_far_as_others_have_answered(others_answer, first):
    guide = Guide(["volcano"])
    for number, host in enumerate(["b", *(f"other{number}" for number in range(30))]):
        text = VOLCANO[number % 30] if others_answer or host == "b" else ""
        guide.add(document(f"http://{host}.test/", text))
    links = '<p><a href="http://b.test/next">volcano</a><p><a href="http://new.test/">volcano</a>'
    guide.add(document("http://a.test/", f"<p>{VOLCANO[0]}{links}"))
    guide.relearn()
    assert guide.take() == first


def test_a_users_scorer_finds_a_word_in_either_number():
    class Reports(LinkScorer):
        def score(self, link):
            return "report" in link.anchor

    guide = Guide(scorer=Reports)
    guide.add(document("http://a.test/", "<h1>Reports</h1><a href=x>shop</a> <a href=y>report</a>"))
    assert guide.take() == "http://a.test/y"


def test_a_priority_that_is_no_number_goes_last():
    class Broken(LinkScorer):
        def score(self, link):
            return 0

        def priorities(self, targets):
            return np.where(targets == 1, np.nan, -1)

    guide = Guide(scorer=Broken)
    guide.add(document("http://a.test/", "<a href=x>x</a> <a href=y>y</a>"))
    assert [url[14:] for url in iter(guide.take, None)] == ["y", "x"]


def test_the_typical_words_are_those_of_the_relevant_pages():
    pages = dict(enumerate([f"lava {text}" for text in VOLCANO[:8]] + [f"aria {text}" for text in OPERA[:8]]))
    words = guide_of(pages, description=["volcano"]).topic.typical_words()
    assert "volcano" in words
    assert not {"opera", "aria"} & set(words)


def test_a_far_better_link_is_waited_for_unless_its_host_is_slow():
    queue = LinkQueue(lambda host: 1.0)
    targets = queue.waiting(np.arange(3))
    queue.rebuild(targets, targets, np.array([0.9, 0.7, 0.1], np.float32))
    assert queue.take(lambda host: host > 0, lambda host: True, 0.6) == 1
    assert queue.take(lambda host: host > 0, lambda host: True, 0.6) is None
    assert queue.take(lambda host: host > 0, lambda host: False, 0.6) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("seed", range(6))
def test_any_small_web_is_crawled_whole_and_once(strategy, seed):
    dice = random.Random(seed)
    texts = ["", "volcano", *VOLCANO[: seed * 3], *OPERA[: seed % 3]]
    links = {name: dice.choices(range(20), k=dice.choice([0, 1, 5])) for name in range(20)} | {0: [1, 2, 3]}
    guide, fetched, url = Guide(["volcano"][: seed % 2], STRATEGIES[strategy]), [], "http://a.test/0"
    while url:
        fetched.append(name := int(url[14:]))
        html = f"<p>{dice.choice(texts)}" + "".join(
            f"<li><a href={to}>{dice.choice(texts)[:9]}</a>" for to in links[name]
        )
        guide.explain(page_key(url))
        guide.add(document(url, html, example=len(fetched) <= seed // 2))
        url = guide.take()
    assert sorted(fetched) == sorted({0}.union(*map(links.get, fetched)))
    assert np.all((guide.web.pages["relevance"] >= 0) & (guide.web.pages["relevance"] <= 1))


@given(st.lists(st.text() | st.just("one qqendoftextqq two"), max_size=5))
def test_texts_split_together_stay_apart(written):
    texts = Texts(Tokenizer())
    first = texts.add([*written, "last"])
    assert len(texts) == first + len(written) + 1
    assert texts.words(len(texts) - 1) == ["last"]


@pytest.mark.parametrize(
    ("name", "step", "label", "words"),
    [("sogou", 3, "military", "军事 军队 武器"), ("bbc", 1, "tech", "technology computer")],
)
def test_auto_beats_best_first_with_keywords_alone(shared, name, step, label, words):
    web = news_web(labelled_texts(shared / f"text/{name}.test.csv.gz")[::step])
    topic, found = set(web.topics[label]), {}
    for strategy in ("auto", "bestfirst"):
        guide, fetched = Guide([words], STRATEGIES[strategy]), []
        while len(fetched) < 2 * len(topic):
            fetched.append(url := web.seeds[len(fetched)] if len(fetched) < len(web.seeds) else guide.take())
            guide.add(document(url, web.pages[url]))
        found[strategy] = len(topic.intersection(fetched))
    assert found["auto"] > max(found["bestfirst"], 0.5 * len(topic))


@pytest.mark.parametrize(
    ("language", "filler"),
    [
        ("de", "der die das und ist nicht mit dem auch einem weil wir doch noch sehr haben "),
        ("cs", "ale není jako také protože jsou tady ještě jenom které tam byly "),
    ],
    ids=["de", "cs"],
)
def test_pages_are_not_alike_by_the_stop_words_of_their_language(language, filler):
    pages = [
        f"<html lang={language}><p>{n} {filler * 30} {text}"
        for n, text in enumerate(VOLCANO[:10] + OPERA[:10])
    ]
    guide = guide_of(dict(enumerate(pages + GEYSER)), examples=range(5))
    assert verdicts(guide) == [True] * 10 + [False] * 25
    assert not set(filler.split()) & set(guide.topic.typical_words(30))


def test_stop_words_belong_to_one_language_and_spare_the_keywords():
    texts = Guide(["Recht Tage"]).web.texts
    german, english = (texts.add(["Das Recht war die Tage gut"], language) for language in ("de", "en"))
    assert texts.words(german) == ["recht", "tage"]
    assert {"war", "die"} <= set(texts.words(english))


def test_a_keyword_on_the_stop_list_of_the_pages_language_finds_its_pages():
    pages = [with_words("Recht", text) for text in VOLCANO[:5]] + OPERA[:10]
    guide = guide_of({n: f"<html lang=de>{html}" for n, html in enumerate(pages)}, description=["Recht"])
    assert verdicts(guide) == [True] * 5 + [False] * 10
