"""`topiccrawl copy`."""

import shutil

import pytest

from support.programs import topiccrawl
from support.web import crawl, serve, site
from topiccrawl.errors import UserError
from topiccrawl.storage import open_stored
from topiccrawl.storage.copying import copy_study


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = tmp_path_factory.mktemp("original") / "study.sqlite"
    with serve(site("a.org", 6, {"http://b.org/": 1, "http://c.org/": 1}) | site("b.org", 2)) as web:
        crawl("forward", study, web.url, seeds="http://a.org/", min_links=1)
    return study


def content(location):
    with open_stored(location) as study:
        documents = [list(study.documents(name).items()) for name in ("meta", "seeds", "runs")]
        return list(study.visits(text=True, links=True)), list(study.sites()), list(study.links()), documents


def test_there_and_back_changes_nothing(original, mongodb_uri, tmp_path):
    assert "3 sites and 2 links" in topiccrawl("copy", original, mongodb_uri).stderr
    topiccrawl("copy", mongodb_uri, tmp_path / "home.sqlite")
    assert content(original) == content(mongodb_uri) == content(tmp_path / "home.sqlite")


def test_nothing_is_overwritten(original, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes, which are longer than a database's header" * 9)
    before = content(original)
    with open_stored(original) as study:
        with pytest.raises(UserError, match="exists already"):
            copy_study(study, str(original), print)
        with pytest.raises(UserError, match="not a database"):
            copy_study(study, str(tmp_path / "notes.txt"), print)
    assert content(original) == before


def test_an_interrupted_copy_is_refused_until_it_is_repeated(original, tmp_path):
    def interrupt(table, rows):
        if table == "documents":
            raise KeyboardInterrupt

    target = str(tmp_path / "copy.sqlite")
    with open_stored(original) as study:
        with pytest.raises(KeyboardInterrupt):
            copy_study(study, target, interrupt)
        with pytest.raises(UserError, match="unfinished copy"):
            open_stored(target)
        copy_study(study, target, print)
    assert content(target) == content(original)


def test_a_copy_is_another_study_to_redis_and_another_spelling_is_not(original, tmp_path):
    def identity(location):
        with open_stored(location) as study:
            return study.store.identity()

    (tmp_path / "link").symlink_to(original.parent)
    assert identity(original) == identity(tmp_path / "link" / original.name)
    assert identity(original) != identity(shutil.copy(original, tmp_path))
