"""The synthetic web for a script or notebook that wants to try a crawl."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from topiccrawl.demo.search import SEARCH_URL, serving_with_search
from topiccrawl.demo.server import proxy_environment
from topiccrawl.demo.web import DemoWeb, demo_web


@contextmanager
def served(web: DemoWeb | None = None) -> Iterator[DemoWeb]:
    """Within this block, each crawl that the program starts goes to `web` on this machine, by default the demo's."""
    web, before = web or demo_web(), dict(os.environ)
    with serving_with_search(web.pages) as proxy:
        _set_environment(proxy_environment(proxy) | {"SEARXNG_URL": SEARCH_URL, "REDIS_URL": ""})
        try:
            yield web
        finally:
            _set_environment(before)


def _set_environment(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)
