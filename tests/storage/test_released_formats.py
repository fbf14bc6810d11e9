"""A study that a release stored opens, whole, in every later one. Never make the files in `data` again.

`format-1.sqlite` holds four crawls of synthetic webs (expand, scholar, coverage and focused) and two curated sites.
`format-2.sqlite` is of `support.reef_web`: expand with min_evidence=3, decisions, a merge, a tag and a topic.
"""

import gzip
import json
import math
import resource
import shlex
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from support import reef_web
from support.community import ALL_STEPS, PAGES, admitted
from support.programs import command, export, topiccrawl
from support.web import crawl, serve
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.reports.repeating import questions_of
from topiccrawl.reports.selection import PageFilter
from topiccrawl.sites.corpus import Corpus
from topiccrawl.storage import format1, migration, open_store, open_stored
from topiccrawl.storage.documents import Documents
from topiccrawl.storage.store import (
    BLOBS,
    DOCUMENTS,
    FORMAT_VERSION,
    JOURNAL,
    LINKS,
    TABLES,
    VERDICTS,
    VISITS,
)
from topiccrawl.storage.store import PAGES as CAPTURES

DATA = Path(__file__).parent / "data"
OLD_TABLES = {
    1: (DOCUMENTS, CAPTURES, format1.OLD_SITES, format1.OLD_LINKS),
    2: (DOCUMENTS, CAPTURES, replace(VISITS, others=(*VISITS.others, "early")), VERDICTS, LINKS, BLOBS),
}
#: The include that format 2's merge wrote for kelp.org is not among them.
FIRST_ENTRIES = {
    1: ["Excluded 1 site: lab20.de", "Included 1 site: cs.f2.edu"],
    2: [
        "Merged 1 site into kelp.org: kelp.net",
        "Excluded 1 site: urchin.org",
        "Included 1 site: aquarium.org",
        "Tagged 1 site with ocean: algae.org",
    ],
}
DROPPED = "The stored min_evidence=3 is dropped"


@pytest.fixture(params=OLD_TABLES)
def version(request):
    return request.param


@pytest.fixture
def released(version, tmp_path):
    return shutil.copy(DATA / f"format-{version}.sqlite", tmp_path)


@pytest.fixture
def format_2(tmp_path):
    return shutil.copy(DATA / "format-2.sqlite", tmp_path)


@pytest.fixture(params=["sqlite", "mongodb"])
def restore(request, version, released):
    """A function that puts the released study into each store, row for row as that release wrote it."""
    source = DATA / f"format-{version}.sqlite"
    if request.param == "sqlite":
        return lambda: str(shutil.copy(source, released))
    uri, rows = request.getfixturevalue("mongodb_uri"), old_rows(released, version)

    def into_mongodb():
        with closing(open_store(uri, True)) as store:
            store.create_tables()  # the releases had the same indexes on the tables that they share
            for table in (*TABLES, *OLD_TABLES[version]):
                store.delete(table, {})
            for table, some in zip(OLD_TABLES[version], rows, strict=True):
                store.put(table, some)
        return uri

    return into_mongodb


def old_rows(location, version):
    with closing(open_store(location, False)) as store:
        return [list(store.scan(table, {}, table.columns)) for table in OLD_TABLES[version]]


def content(study):
    """Every row that the study shows. The revisions are random, and a killed migration may leave its time."""
    tables = [list(study.store.scan(one, {}, one.columns)) for one in TABLES if one is not JOURNAL]
    tables[0] = [row for row in tables[0] if row["key"] not in ("decided", "judged", "crawled", "migrating")]
    return tables


def write(location):
    with open_stored(location) as study:
        study.documents("mine").delete("nothing")


def assert_same_tables(location, tables):
    """A later release may add columns, and `--all` gives the pages that these releases exported."""
    for line, (columns, *rows) in tables.items():
        table, *options = line.split()
        if table in ("pages", "page-links") and not {"--topic", "--relevant"} & {*options}:
            options.append("--all")
        found = [[row[column] for column in columns] for row in export(location, table, *options)]
        assert sorted(found) == sorted(rows), line


def stored_exports(version):
    return json.loads(gzip.decompress((DATA / f"format-{version}.exports.json.gz").read_bytes()))


def assert_whole(location, version):
    if version == 2:
        assert_same_tables(location, stored_exports(2))
    with open_stored(location) as study:
        for table, expected in stored_exports(1).items() if version == 1 else ():
            columns, rows = EXPORTS[table](study, Selection(text=True, pages=PageFilter(among_all=True)))
            found = [{c: v for c, v in zip(columns, row, strict=True) if c in expected[0]} for row in rows]
            assert found == expected, table
        assert [entry.what for entry in study.log.entries(range(1, 5))] == FIRST_ENTRIES[version]
        arguments = study.crawls()["sites"].arguments
        assert (arguments.get("admit"), arguments["hops"]) == ("strength" if version == 1 else None, 1)
        assert not any("min_evidence" in one for one in (arguments, *(r["arguments"] for r in study.runs())))
        assert len(list(Corpus(study).pages())) == Corpus(study).size > 0


def test_every_earlier_format_has_a_step_and_a_study():
    assert list(migration.STEPS) == list(OLD_TABLES) == list(range(1, FORMAT_VERSION))


def test_a_study_is_whole_before_and_after_its_migration_and_reading_writes_nothing(restore, version):
    before = old_rows(location := restore(), version)
    assert_whole(location, version)
    with open_stored(location) as study:
        assert study.format == version
        read = content(study)
    assert old_rows(location, version) == before
    write(location)
    with open_stored(location) as study:
        assert study.format == FORMAT_VERSION
        assert content(study) == read
        assert not list(study.store.scan(JOURNAL, {}, JOURNAL.key))
        assert not list(study.store.scan(BLOBS, {"collection": "sites/looks"}, BLOBS.key))


class Killed:
    """A store whose process is killed at its `fatal` write."""

    def __init__(self, store, fatal, has_transactions):
        self.store, self.fatal, self.writes = store, fatal, 0
        self.atomically = store.atomically if has_transactions else nullcontext

    def __getattr__(self, name):
        if name in ("put", "delete"):
            self.writes += 1
            if self.writes > self.fatal:
                raise KeyboardInterrupt
        return getattr(self.store, name)


@pytest.fixture
def kill(restore, version, monkeypatch):
    """A function that kills a migration and checks the study. It gives the format that was left, and the writes."""

    def old_content():
        documents, *others = old_rows(location, version)
        marks = ("migrating", f"journal-{FORMAT_VERSION}")
        return [[row for row in documents if row["key"] not in marks], *others]

    def killed_at(fatal, has_transactions=False):
        restore()
        with closing(open_store(location, False)) as store, suppress(KeyboardInterrupt):
            migration._migrate(victim := Killed(store, fatal, has_transactions))
        with open_stored(location) as study:
            left = study.format
            assert content(study) == expected, fatal
            assert left == FORMAT_VERSION or old_content() == before, fatal
        write(location)
        with open_stored(location) as study:
            assert (study.format, content(study)) == (FORMAT_VERSION, expected), fatal
        return left, victim.writes

    monkeypatch.setattr(migration, "_STALE_SECONDS", 0)
    location = restore()
    before = old_content()
    with open_stored(location) as study:
        expected = content(study)
    return killed_at


@pytest.mark.parametrize("restore", ["sqlite"], indirect=True)
@pytest.mark.parametrize("has_transactions", [True, False])
def test_a_migration_that_is_killed_at_any_write_leaves_the_old_study_or_the_new(
    kill, version, has_transactions
):
    last, writes = kill(math.inf)
    # Format 1 takes many more writes, of the same kinds. In a transaction, all writes are alike.
    formats = {
        kill(fatal, has_transactions)[0]
        for fatal in range(0, writes, 7 if version == 1 or has_transactions else 1)
    }
    assert last == FORMAT_VERSION
    assert formats == ({version} if has_transactions else {version, FORMAT_VERSION})


@pytest.mark.parametrize(("restore", "version"), [("mongodb", 2)], indirect=True)
def test_mongodb_is_whole_after_a_kill_in_storing_the_journal_or_in_replaying_it(kill):
    writes = kill(math.inf)[1]
    assert [kill(writes // 4)[0], kill(3 * writes // 4)[0]] == [2, FORMAT_VERSION]


def test_a_study_that_another_process_has_migrated_meanwhile_is_not_migrated_again(restore):
    with open_stored(location := restore()) as late:
        with open_stored(location) as first:
            first.of("sites").own("state").put({"counting": "hosts"})
        late.documents("mine").put({"a write": 1})
        assert late.of("sites").own("state").get("counting") == "hosts"


def test_a_full_disk_leaves_the_old_study(released, version):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    with closing(sqlite3.connect(released)) as database:
        database.execute("PRAGMA journal_mode = DELETE")  # so that the study's own file has to grow
        database.execute("CREATE TABLE padding AS SELECT zeroblob(3000000)")  # and temporary files still fit
    limit, before = Path(released).stat().st_size + 4096, old_rows(released, version)
    line = command("include", released, "cs.two.edu")
    done = subprocess.run(line, preexec_fn=small_disk, capture_output=True, text=True)
    assert (done.returncode, "Bringing the study" in done.stderr) == (1, True)
    assert "cannot use the study" in done.stderr
    assert old_rows(released, version) == before


def test_real_studies_give_the_tables_that_they_gave(shared, version, tmp_path):
    with tarfile.open(shared / "studies" / f"format{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    for name, tables in json.loads((tmp_path / "exports.json").read_text()).items():
        if name.endswith(".sqlite"):
            tables = {line: [columns, *rows] for line, (columns, rows) in tables.items()}
            assert_same_tables(tmp_path / name, tables)
            write(tmp_path / name)
            assert_same_tables(tmp_path / name, tables)


def test_a_study_is_explained_and_mapped_without_a_write(released, version, tmp_path):
    site, reason, member = {
        1: ("cs.lonely.edu", "link coupling", "cs.bf.edu"),
        2: ("gears.com", "points", "kelp.org"),
    }[version]
    before = Path(released).read_bytes()
    assert f"(format {version})" in topiccrawl("status", released).stdout
    assert reason in topiccrawl("why", released, site).stdout
    topiccrawl("map", released, "--out", tmp_path / "map")
    assert member in (tmp_path / "map" / "nodes.csv").read_text()
    assert Path(released).read_bytes() == before


def test_a_crawl_goes_on_from_format_1(tmp_path):
    released = shutil.copy(DATA / "format-1.sqlite", tmp_path)
    with serve(PAGES) as web:
        said = crawl("forward", released, web.url).stderr
    assert not {"http://cs.s1.edu/", "http://cs.b1.edu/"} & set(web.asked())
    assert ALL_STEPS.keys() - admitted(released).keys() == {"lab20.de"}  # which was excluded
    assert "Joined: 1 site" in said


def test_format_2_keeps_its_members_until_a_crawl_which_says_who_joined_and_left(format_2):
    members = admitted(format_2).keys()
    assert DROPPED in topiccrawl("exclude", format_2, "wrasse.org").stderr
    assert admitted(format_2).keys() == members - {"wrasse.org"}
    topiccrawl("exclude", format_2, "wrasse.org", "--undo")
    assert_whole(format_2, 2)
    with serve(reef_web.PAGES) as web:
        said = crawl("expand", format_2, web.url, admit=None).stderr
        assert "hops=1" in said
        assert f"Left: 1 site.\n  {reef_web.DEAD}: " in said
        assert admitted(format_2).keys() == members - {reef_web.DEAD}
        assert all(reef_web.DEAD in url for url in web.asked())
        said = crawl("expand", format_2, web.url, admit=None, hops="").stderr
    assert f"Joined: 1 site.\n  {reef_web.FAR}: " in said
    with open_stored(format_2) as study:
        assert "min_evidence" not in questions_of(study)[0].values


def test_a_list_that_was_given_as_keywords_goes_on_as_the_block_list(released, version):
    pages, barred = {1: (PAGES, "cs.b1.edu"), 2: (reef_web.PAGES, "sponge.org")}[version]
    assert barred in admitted(released)
    with closing(open_store(released, False)) as store:
        for name in ("crawls", "runs"):
            for key, record in list(Documents(store, name).items()):
                if record["spider"] == "expand":
                    record["arguments"]["keywords"] = "/moved/words.txt"
                    Documents(store, name).put({key: record})
        if version == 1:
            recipes = Documents(store, "recipes")
            recipes.put({step: recipe | {"keywords": barred} for step, recipe in recipes.items()})
        else:
            Documents(store, "sites/criteria").put({"keywords": barred})
    methods = topiccrawl("methods", released).stdout
    assert "blocklist=" in methods and "keywords" not in methods
    with serve(pages) as web:
        assert "blocklist=/moved/words.txt" in crawl("forward", released, web.url, admit=None).stderr
    reasons = {row["site"]: row["reason"] for row in export(released, "sites")}
    assert reasons[barred] == f"blocklist: on your own list ({barred})"


def test_format_2_keeps_the_hops_that_it_was_given(format_2):
    with closing(sqlite3.connect(format_2)) as database, database:
        database.execute(
            "UPDATE documents SET value = json_set(value, '$.arguments.hops', '2') "
            "WHERE collection = 'crawls' AND key = 'sites'"
        )
    write(format_2)
    with open_stored(format_2) as study:
        assert study.crawls()["sites"].arguments["hops"] == "2"


def test_format_2_is_described_copied_and_refreshed_with_one_hop_and_no_points(format_2, tmp_path):
    before = Path(format_2).read_bytes()
    methods = topiccrawl("methods", format_2)
    assert DROPPED in methods.stderr
    assert "admitted at 3 points" in methods.stdout
    first = next(line for line in methods.stdout.splitlines() if "topiccrawl crawl expand" in line)
    assert DROPPED in topiccrawl("copy", format_2, tmp_path / "copy.sqlite").stderr
    assert_whole(tmp_path / "copy.sqlite", 2)
    with serve(reef_web.PAGES) as web:
        topiccrawl(*shlex.split(first)[1:], cwd=tmp_path, proxy=web.url)
        line = ("refresh", format_2, "--study", tmp_path / "new.sqlite", "-s", "DOWNLOAD_DELAY=0")
        assert DROPPED in topiccrawl(*line, proxy=web.url).stderr
    for name in ("repeated.sqlite", "new.sqlite"):
        assert "algae.org" in admitted(tmp_path / name)
        assert reef_web.FAR not in admitted(tmp_path / name)
    assert Path(format_2).read_bytes() == before
