import shutil
from types import SimpleNamespace

import pytest

from support.community import PAGES, expand
from support.providers import serve_api
from support.web import serve


@pytest.fixture
def web():
    with serve(PAGES) as served:
        yield served


@pytest.fixture
def api():
    with serve_api() as served:
        yield served


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study.sqlite"


@pytest.fixture(scope="session")
def expanded(tmp_path_factory):
    """One recorded run of all four steps. Leave its study as it is."""
    folder = tmp_path_factory.mktemp("expanded")
    with serve(PAGES) as served, serve_api() as api:
        options = ["--provider", "searxng", "-s", "WARC_RECORD=warc"]
        done = expand("study.sqlite", served.url, *options, cwd=folder, **api.variables())
    return SimpleNamespace(study=folder / "study.sqlite", warc=folder / "warc", said=done.stderr, api=api)


@pytest.fixture
def own_copy(expanded, study):
    return shutil.copy(expanded.study, study)
