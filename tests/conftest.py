import pytest
from hypothesis import settings

from support.programs import SHARED, require

pytest_plugins = ["support.servers"]

SLOW_PLACES = set(
    "api cluster coverage crawl docs expansion focus study warc workbench test_notebooks.py".split()
)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of recorded webs, texts and records, which is not part of the project."""
    require(SHARED.is_dir(), "needs the test data in ../shared, which is not distributed")
    return SHARED


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and parallel workers must give each test the same name."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """The tests that take long start first, so that parallel workers end at about the same time."""
    items.sort(key=lambda item: SLOW_PLACES.isdisjoint(item.nodeid.split("::")[0].split("/")))
