import pytest

from support.reef_web import PAGES, SEEDS
from support.web import crawl, serve


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """The folder for indexes that cannot stand beside their study."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "topiccrawl"


@pytest.fixture(scope="session")
def crawled(tmp_path_factory):
    """A study of the reef web, in which one seed is dead, and the shops were read and rejected."""
    study = tmp_path_factory.mktemp("search") / "study.sqlite"
    with serve(PAGES) as web:
        seeds = ",".join(f"http://{seed}/" for seed in (*SEEDS, "gone.org"))
        crawl("expand", study, web.url, seeds=seeds, admit=None)
    return study
