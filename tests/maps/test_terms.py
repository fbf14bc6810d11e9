"""Key terms, the names that come from them, and maps coloured by a search."""

import csv
import io
import shutil

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from support.programs import topiccrawl
from support.web import crawl, replay
from topiccrawl.analysis import MapOptions, make_map, map_source
from topiccrawl.analysis.term_tables import term_table
from topiccrawl.analysis.terms.keyness import keyness
from topiccrawl.analysis.terms.keywords import community_keywords
from topiccrawl.analysis.terms.vocabulary import Vocabulary
from topiccrawl.errors import UserError
from topiccrawl.sites.tags import set_tags
from topiccrawl.storage import open_stored


@settings(max_examples=40, derandomize=True)
@given(*[st.integers(1, 60)] * 4)
def test_keyness_is_the_log_likelihood_ratio_with_a_sign(a, b, c, d):
    expected = chi2_contingency([[a, b], [c, d]], correction=False, lambda_="log-likelihood").statistic
    assert keyness(a, a + b, c, c + d) == pytest.approx(expected if a * d >= b * c else -expected, abs=0.006)


def test_terms_are_counted_in_sites_with_their_denominators(study_path):
    rows = list(
        csv.DictReader(io.StringIO(topiccrawl("export", study_path, "terms").stdout.lstrip("\ufeff")))
    )
    by_term = {row["term"]: row for row in rows}
    assert list(by_term["warbler"].values())[1:] == ["warbler", "6", "6", "0", "12", "22.91", "1"]
    assert by_term["warbler"]["community"].startswith("1 · ") and "龙井" in by_term
    assert "newsletter" not in by_term


def test_a_tags_value_is_compared_with_all_other_members(study_path, tmp_path):
    with open_stored(shutil.copy(study_path, tmp_path / "tagged.sqlite")) as study:
        set_tags(study, {f"stars{number}.org": {"Sector": "sky"} for number in range(4)})
        table = term_table(study, "sector").set_index("term")
        assert table.loc["nebula"].tolist()[:5] == ["sky", 4, 4, 2, 14] and set(table.group) == {"sky"}
        with pytest.raises(UserError, match=r"no field 'sort'.*Sector"):
            term_table(study, "sort")


def test_communities_are_named_from_their_own_words(study_map):
    names = study_map.node_table().community_name
    assert set(names["stars3.org"].replace(",", "").split()) <= {"telescope", "galaxy", "nebula", "orbit"}
    assert "茶" in names["tea3.org"]
    assert "newsletter" not in " ".join(study_map.communities.keywords)


def keywords_of(texts):
    """Of five sites with these texts, against ten on violins. Each site's lines are its own, and no theme's."""
    sites = {name: [text.replace("OWNER", name * 4) for text in texts] for name in "abcde"}
    others = {name: [f"violins by {name * 4}"] for name in "klmnopqrst"}
    return community_keywords({1: list(sites), 2: list(others)}, Vocabulary((sites | others).get)).get(1, [])


CZECH = "OWNER: Kurz je pro všechny, nebo pro ty, kteří se chtějí učit, protože to není tak těžké a je to pro nás. "


@pytest.mark.parametrize(
    ("texts", "best", "never"),
    [
        (
            ["OWNER and Ada Byron, Beal Avenue, study sea ice. The sea ice melts."],
            "sea ice",
            "ada byron beal",
        ),
        ([2 * CZECH + "A kurz je kurz."], "kurz", "pro je nebo"),
        (
            [
                "OWNER 研究珊瑚礁，海洋，鱼类，气候，珊瑚礁。\n阅读全文 3 分钟",
                "OWNER 的珊瑚礁\n阅读全文 5 分钟",
            ],
            "珊瑚礁",
            "阅读 分钟",
        ),
        (["OWNER on glaciers\nint mid = (p1 + OWNER) >> 1; f(mid, mid);"], "glaciers", "mid p1 int"),
    ],
)
def test_a_name_is_a_subject_and_not_a_person_a_stop_word_a_label_or_code(texts, best, never):
    found = keywords_of(texts)
    assert found[0] == best
    assert not set(" ".join(found).lower().split()) & set(never.split())


def test_a_community_with_two_read_sites_is_named_after_its_main_sites():
    graph = nx.DiGraph([("hub", "second", {"weight": 5}), *(("hub", f"leaf{n}") for n in range(47))])
    graph.add_edges_from(nx.complete_graph(["x" * n for n in range(1, 40)]).edges)
    nx.set_node_attributes(graph, {f"leaf{n}": "dead" for n in range(47)}, "crawl_state")
    found = make_map(
        graph, MapOptions(runs=1), texts=lambda s: [f"{'violin' if 'x' in s else 'coral'} of {s}"]
    )
    assert found.communities.name.tolist() == ["hub, second", "violin"]


def test_a_lone_community_has_no_keywords():
    assert community_keywords({1: list("abcdefgh")}, Vocabulary(lambda name: [f"glacier {name}"])) == {}


def test_a_copy_without_text_has_the_same_names_and_no_terms(study_path, study_map, tmp_path):
    topiccrawl("copy", study_path, tmp_path / "public.sqlite", "--no-text")
    assert map_source(tmp_path / "public.sqlite").communities.equals(study_map.communities)
    assert map_source(tmp_path / "public.sqlite", MapOptions(resolution=0.001)).communities.keywords[1] == ""
    with open_stored(tmp_path / "public.sqlite") as study, pytest.raises(UserError, match="without text"):
        term_table(study)


def test_a_search_colours_the_map_and_an_unread_site_is_unknown(study_path):
    found = map_source(study_path, search="nebula OR 龙井")
    keys = found.nodes.search[["stars1.org", "tea1.org", "birds1.org", "gone.org"]].tolist()
    assert keys == ["Hits on 2 to 9 pages", "Hits on 2 to 9 pages", "No hits", "Unknown: not read"]
    assert found.nodes.search_hits.isna().sum() == 1
    assert "No hits (6)" in found.svg() and "Found on 24 of 36 pages" in found.html()
    with pytest.raises(UserError, match="cannot go with --color"):
        map_source(study_path, MapOptions(color="layer"), search="nebula")


@pytest.mark.parametrize(
    ("web", "fields", "never"),
    [
        ("labs", ["vision|3d", "language", "robot", "systems"], "university|avenue|phd|updated"),
        ("groups", ["python", "mesh", "data|daten"], r"\b(?:pro|je|nebo|mais|können)\b"),
    ],
)
def test_the_names_of_real_sites_tell_their_fields_apart(shared, tmp_path, web, fields, never):
    sites = (shared / f"webs/{web}.sources.tsv").read_text().splitlines()[1:]
    seeds = ",".join(f"http://{line.split()[0]}/" for line in sites)
    with replay(shared / f"webs/{web}.warc.gz") as proxy:
        crawl("forward", tmp_path / "study.sqlite", proxy, seeds=seeds, hops=0)
    names = map_source(tmp_path / "study.sqlite").communities.query("size >= 5").name.str.lower()
    assert all(names.str.contains(field).any() for field in fields), names
    assert not names.str.contains(never).any(), names
