import shutil

import pytest

import topiccrawl
from support.reef_web import PAGES, SEEDS
from topiccrawl.demo.served import DemoWeb, served


@pytest.fixture(scope="module")
def reef():
    """While a module's tests run, their crawls go to the synthetic reef web."""
    with pytest.MonkeyPatch.context() as patch, served(DemoWeb(SEEDS, PAGES)) as web:
        patch.setenv("TOPICCRAWL_BROWSER", "none")
        yield web


@pytest.fixture(scope="module")
def crawled(reef, tmp_path_factory):
    path = tmp_path_factory.mktemp("api") / "study.sqlite"
    return topiccrawl.run("expand", seeds=reef.seeds, study=path, settings={"DOWNLOAD_DELAY": 0})


@pytest.fixture
def study(crawled, tmp_path):
    return topiccrawl.open_study(shutil.copy(crawled, tmp_path), coder="Ann")
