"""The paragraph after each kind of run, and its commands, run for real."""

import shlex
import shutil

from support.field_web import PEERS, SEEDS, STRANGERS
from support.programs import environment
from support.terminal import Example, Terminal
from support.web import crawl
from topiccrawl.analysis import describe_methods, map_source
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.reports.selection import PageFilter
from topiccrawl.sites.curation import decide
from topiccrawl.sites.naming import choice_of
from topiccrawl.sites.registry import change_seeds
from topiccrawl.sites.seed import parse_seed
from topiccrawl.storage import open_stored


def lacking(told, *facts):
    return [fact for fact in facts if fact not in told]


def test_the_judge_the_unread_the_budgets_and_the_communities_are_told(studies):
    methods = describe_methods(studies["learned"])
    assert not lacking(
        methods.paragraph,
        "150 commonest words",
        "The seeds (but for mere lists of links) served as examples, and the other",
        "3 could not be read",
        "A member's budget of 200 pages, or 2,000 for a seed,",
        "Louvain method (Blondel et al. 2008)",
        "No verdict on a site was changed by hand",
    )
    assert any(source.startswith("Blondel") for source in methods.sources) and not methods.caveat
    published = describe_methods(studies["strength"]).paragraph
    assert "needing at least a link strength of 1" in published and "probability" not in published


def test_includes_excludes_and_confirmations_add_up(studies, tmp_path):
    with open_stored(path := shutil.copy(studies["learned"], tmp_path)) as study:
        for names, include in (([*STRANGERS[:2], *PEERS[:3]], True), (STRANGERS[2:7], False)):
            decide(study, list(map(choice_of, names)), include)
        change_seeds(study.shown, [parse_seed("later.org")], [])
    methods = describe_methods(path)
    assert not lacking(
        methods.paragraph,
        "we included 2 candidates that the rules had left out and confirmed 8 verdicts",
        "3 seeds + 10 admitted + 2 included = 15 members",
        "were not judged again",
        "Starting from 3 seed sites",
        "still that of the earlier list",
    )
    assert "counter-examples" not in methods.paragraph and "later.org" not in str(methods)
    assert [line.split()[1] for line in methods.commands] == ["crawl", "include", "exclude", "map"]


def test_a_back_step_that_found_nothing_is_told(studies, web, tmp_path):
    (links := tmp_path / "links.csv").write_text("source,target\nhttp://x.org/,http://y.org/\n")
    path = shutil.copy(studies["learned"], tmp_path)
    crawl("expand", path, web, {"BACKLINK_FILE": links}, admit=None, provider="file")
    methods = describe_methods(path)
    assert not lacking(
        methods.paragraph,
        "The back step looked for further sites that link to the seeds (by the provider file), and found none",
        "The back-forward step looked for further sites that the back step's sites link to, and found none",
    )
    assert "provider needs its own settings" in methods.caveat


def outcome(path):
    """All that the commands must bring back. Reasons differ, as they have the dates of decisions."""
    with open_stored(path) as study:
        columns, rows = EXPORTS["sites"](study, Selection())
        sites = [
            {name: cell for name, cell in zip(columns, row, strict=True) if name != "reason"} for row in rows
        ]
        relevant = EXPORTS["pages"](study.topic("my reefs"), Selection(pages=PageFilter(relevant=True)))[1]
        found = sites, list(study.links()), [row[0] for row in relevant]
    return *found, map_source(path).communities.name.tolist()


def test_the_commands_repeat_decisions_tags_page_verdicts_and_names(web, tmp_path):
    (again := tmp_path / "again").mkdir()
    seeds = ",".join(f"http://{seed}/" for seed in SEEDS)
    grow = f"crawl forward -a study=s.sqlite -a seeds={seeds} -a ignore=/calendar/"
    lines = [
        grow,
        f"exclude s.sqlite {PEERS[4]} {PEERS[3]}",
        f"merge s.sqlite {PEERS[1]} {PEERS[2]}",
        grow,
        f"exclude s.sqlite {PEERS[3]} --undo",
        f"include s.sqlite {STRANGERS[0]}",
        "crawl focused -a study=s.sqlite -a topic='coral reef' -a name='my reefs' -a max_pages=5",
        f"exclude s.sqlite http://{SEEDS[2]}/ --page",
        f"tag s.sqlite {PEERS[0]} {STRANGERS[1]} twitter.com/reefs 'sector=it'\"'\"'s $mine'",
        f"name s.sqlite {SEEDS[0]} -- '-North + co'",
    ]
    for line in lines:
        Terminal(tmp_path, environment(web)).run(Example(f"topiccrawl {line}"))
    methods = describe_methods(tmp_path / "s.sqlite")
    for line in methods.commands[:-1]:
        Terminal(again, environment(web)).run(Example(line))
    assert shlex.split(methods.commands[-1]) == ["topiccrawl", "map", "repeated.sqlite"]
    _, _, relevant, names = original = outcome(tmp_path / "s.sqlite")
    assert outcome(again / "repeated.sqlite") == original and "-North + co" in names
    assert not lacking(
        methods.paragraph,
        "2 sites that we had excluded as counter-examples",
        "ignore=/calendar/",
        f"so the topic has {len(relevant)} relevant pages in all",
        "our own verdicts on 1 page (0 relevant)",
        "We named 1 community",
    )


def test_the_totals_of_all_crawls_are_named_where_they_differ(studies, web, tmp_path):
    path = shutil.copy(studies["seeds only"], tmp_path)
    assert "Over all crawls" not in describe_methods(path).paragraph
    crawl("focused", path, web, seeds=f"http://{PEERS[0]}/", topic="coral reef", max_pages=3)
    with open_stored(path) as study:
        pages = len(list(EXPORTS["pages"](study, Selection(pages=PageFilter(among_all=True)))[1]))
        skipped = len(list(EXPORTS["skipped"](study, Selection())[1]))
    assert f"the study holds {pages} pages and {skipped} URL" in describe_methods(path).paragraph
