"""Whatever the arguments and decisions, the paragraph, report, summary and Crawl screen give the tables' numbers."""

import re
import shutil
from collections import Counter
from contextlib import suppress

import lxml.html
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from support.field_web import PEERS, SEEDS, STRANGERS
from topiccrawl.analysis import map_source, study_report
from topiccrawl.errors import UserError
from topiccrawl.expansion.report import verdict_lines
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.reports.history import undo
from topiccrawl.reports.selection import PageFilter
from topiccrawl.sites.curation import decide, merge, withdraw
from topiccrawl.sites.naming import choice_of
from topiccrawl.sites.tags import set_tags
from topiccrawl.storage import open_stored
from topiccrawl.workbench.app import create_app
from topiccrawl.workbench.bench import Bench

NAMES = st.sampled_from([*SEEDS[1:], *PEERS[:5], *STRANGERS[:4], "reefgone.org", "new.org", "other.org"])
ACTS = {
    "include": lambda study, one, _: decide(study, [choice_of(one)], True),
    "exclude": lambda study, one, _: decide(study, [choice_of(one)], False),
    "withdraw": lambda study, one, _: withdraw(study, [choice_of(one)]),
    "merge": lambda study, one, other: merge(study, [[one, other]]),
    "tag": lambda study, one, other: set_tags(study, {one: {"like": other}}),
    "undo": lambda study, *_: undo(study),
}


def table(study, name, **selection):
    columns, rows = EXPORTS[name](study, Selection(**selection))
    return [dict(zip(columns, row, strict=True)) for row in rows]


def number(text):
    return int(text.replace(",", "").replace("−", "-"))


def said(pattern, text, otherwise=0):
    """The number that stands for # in the pattern."""
    found = re.search(pattern.replace("#", r"(\d+(?:,\d{3})*)"), text)
    return number(found[1]) if found else otherwise


def on_screen(path):
    with Bench(str(path), []) as bench:
        client = create_app(bench, "token").test_client()
        screen = lxml.html.fromstring(client.get("/?token=token", follow_redirects=True).text)
    return {name.text: number(name.getnext().text) for name in screen.xpath("//*[@id='figures']//dt")}


def decided(path, acts):
    with open_stored(path) as study:
        ruled = {row["site"]: row for row in table(study, "sites")}
        for act, *names in acts:
            with suppress(UserError):  # Such as an undo when there is nothing to undo.
                ACTS[act](study, *names)
    return ruled


@pytest.mark.parametrize("way", ["learned", "limited", "strength", "seeds only"])
@settings(max_examples=7, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from([*ACTS, "include", "exclude"]), NAMES, NAMES), max_size=10))
@example(
    [("include", name, "") for name in (*STRANGERS[:2], *PEERS[:3])]
    + [("exclude", name, "") for name in STRANGERS[2:7]]
)
def test_every_number_is_the_tables(studies, tmp_path_factory, way, acts):
    path = shutil.copy(studies[way], tmp_path_factory.mktemp("decided"))
    ruled = decided(path, acts)
    page = lxml.html.fromstring(study_report(path))
    told = " ".join(page.get_element_by_id("paragraph").text_content().split())
    with open_stored(path) as study:
        sites, links, pages, skipped = (table(study, name) for name in ("sites", "links", "pages", "skipped"))
        stored, merges = table(study, "pages", pages=PageFilter(among_all=True)), table(study, "merges")
        summary, entries = "\n".join(verdict_lines(study)), len(study.log)
    members = {row["site"]: row for row in sites if row["status"] != "rejected"}
    inner = sum(row["target"] in members for row in links)

    assert said("result has # site", told) == said("Sites: # member", summary) == len(members)
    assert said("sites? with # page", told) == len(pages) == sum(row["pages"] for row in members.values())
    assert said("and # directed link", told) == inner
    assert said("# more lead from them", told) == len(links) - inner
    assert said("the crawl stored #", told, len(pages)) == len(stored)
    assert said("Of the # URLs? that gave no page", told, len(skipped)) == len(skipped)
    assert on_screen(path) == {
        "Pages stored": len(stored),
        "URLs skipped": len(skipped),
        "Members": len(members),
        "Candidates left out": len(sites) - len(members),
        "Members’ pages": len(pages),
    }
    assert said("merged # site", told) == len(merges)
    assert said(r"“like” \(# of", told) == sum(bool(row.get("like")) for row in members.values())
    tiles = [number(tile.text) for tile in page.xpath("//*[@id='figures']//dd")]
    assert tiles[:3] == [len(members), len(pages), inner]
    listed = {row[0][0].text: row for row in page.xpath("//*[@id='members']/tbody/tr")}
    assert {name: number(row[-2].text) for name, row in listed.items()} == {
        name: row["pages"] for name, row in members.items()
    }
    assert len(page.xpath("//*[@id='history']/tbody/tr")) == entries

    if inner:
        made = map_source(path)
        sizes = [number(row[2].text) for row in page.xpath("//*[@id='communities']/tbody/tr")]
        assert sizes == made.communities["size"].tolist() and tiles[3] == len(sizes) == said(
            "into # comm", told
        )
        assert said("The # linked member", told) + said("leaves out # member", told) == len(members)
        assert f"modularity of {made.summary['modularity']:.2f}" in told

    levels = [[number(box.text) for box in level.iter("b")] for level in page.get_element_by_id("flow")]
    assert [sum(level) for level in levels[:-1]] == [level[0] for level in levels[1:]]
    assert levels[-1] == [len(members)] and levels[0][0] == said("Of # candidates? in all", told)
    if equation := re.search(r"That gives (.*?) = (\d+) member", told):
        terms = re.findall(r"(−?) ?(\d+)", equation[1])
        assert sum(number(sign + digits) for sign, digits in terms) == int(equation[2]) == len(members)
    for words in ("# candidate", "# admitted"):
        in_summary = said(f"forward: .*?{words}", summary)
        assert in_summary == said("step found # site" if "cand" in words else "and admitted #", told)
    if merges:
        return

    # Without merges, the table from before the decisions says what the rules did and what was changed by hand.
    candidates = {name: row for name, row in ruled.items() if row["status"] != "seed"}
    admitted = {name for name, row in candidates.items() if row["status"] == "included"}
    rules = Counter(
        row["reason"].partition(":")[0] for name, row in candidates.items() if name not in admitted
    )
    assert levels[0][0] == len(candidates) == said("step found # site", told)
    assert said("the rules admitted #", told) == len(admitted)
    assert said("left # unread", told) == rules.pop("not read", 0)
    assert said(r"rejected # \(", told) == rules.total()
    by_rule = page.xpath("//*[@id='flow']//small[starts-with(., 'Rule: ')]")
    assert {note.text[6:].partition(" (")[0]: -number(note.getprevious().text) for note in by_rule} == rules
    assert said("excluded # sites? that the rules had admitted", told) == len(admitted - members.keys())
    assert said("included # candidate", told) == len(members.keys() & candidates.keys() - admitted)
    assert said("added # site", told) == len(members.keys() - ruled.keys())
    assert said("excluded # seed", told) == len({*SEEDS} - members.keys())
