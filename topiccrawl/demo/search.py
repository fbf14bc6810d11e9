"""A search engine over made-up pages, which answers as SearXNG does."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager
from urllib.parse import parse_qs, urlsplit

from topiccrawl.demo.server import PagesHandler, serving

SEARCH_URL = "http://search.test"
_PAGE_SIZE = 20


def naming_pages(pages: Mapping[str, str], query: str) -> list[str]:
    """The hits for `"x.org" -site:x.org`: other sites' pages that name it, whether or not they link."""
    name = query.split('"')[1]
    return [
        url
        for url, html in pages.items()
        if name in html and not f".{urlsplit(url).netloc}".endswith(f".{name}")
    ]


def searxng_reply(pages: Mapping[str, str], url: str) -> bytes:
    query = parse_qs(urlsplit(url).query)
    start = (int(query["pageno"][0]) - 1) * _PAGE_SIZE
    hits = naming_pages(pages, query["q"][0])[start : start + _PAGE_SIZE]
    return json.dumps({"results": [{"url": hit} for hit in hits], "unresponsive_engines": []}).encode()


class _SearchHandler(PagesHandler):
    def do_GET(self) -> None:
        if self.path.startswith(f"{SEARCH_URL}/search?"):
            self.reply(200, searxng_reply(self.pages, self.path), {"Content-Type": "application/json"})
        else:
            super().do_GET()


def serving_with_search(pages: dict[str, str], port: int = 0) -> AbstractContextManager[str]:
    """Serve `pages`, which are HTML by URL, and the search engine as a proxy, and give its URL."""
    return serving(type("Handler", (_SearchHandler,), {"pages": pages}), port=port)
