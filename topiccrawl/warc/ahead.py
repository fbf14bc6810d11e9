"""Reading and parsing an archive's pages on the other cores, shortly before a crawl asks for them."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
from scrapy.http import Response

from topiccrawl.cores import Job
from topiccrawl.pages.exchange import RequestOptions, may_be_html
from topiccrawl.pages.parse import ParsedPage, parse_page
from topiccrawl.urls.links import Link
from topiccrawl.warc.archive import Archive, Content, Stored, read_content, replayed
from topiccrawl.warc.index import Found

# A crawl of fewer pages than this, or of a smaller archive, is over before the other cores could help.
_PAGES_BEFORE_START = 200
_LEAST_CAPTURES = 2000
#: At most this many pages wait in memory for their turn.
_MOST_JOBS = 512
_ONLY_HTML = RequestOptions(only_html=True)
_decode_links = msgspec.msgpack.Decoder(list[Link]).decode


class _Prepared(NamedTuple):
    content: Content
    parsed: ParsedPage | None
    #: The page's links as MessagePack, because pickle takes several times as long over them.
    links: bytes


class ReadAhead:
    """Reading ahead changes neither what a crawl asks for nor in which order, so the study is the same without it."""

    def __init__(self, archive: Archive, max_size: int) -> None:
        self._archive = archive
        self._max_size = max_size
        #: How many more pages the crawl's budget is sure to allow.
        self.room: Callable[[], int] = lambda: _MOST_JOBS
        self._expected = 0
        self._waiting: dict[str, None] = {}
        self._jobs: dict[str, tuple[Found, Job]] = {}

    def expect(self, url: str) -> None:
        """Note that the crawl will soon ask for `url`."""
        self._expected += 1
        if self._expected >= _PAGES_BEFORE_START and self._archive.size >= _LEAST_CAPTURES:
            self._archive.cores.start()
        if self._archive.cores.is_ready and url not in self._jobs:
            self._waiting[url] = None
            self._submit()

    def has(self, url: str) -> bool:
        return url in self._jobs

    def forget(self, url: str) -> None:
        self._waiting.pop(url, None)
        self._jobs.pop(url, None)
        self._submit()

    def take(self, url: str) -> tuple[Response, ParsedPage | None] | None:
        """The response to a plain GET of `url` and its parsed page, if another core has been asked for them."""
        started = self._jobs.get(url)
        self.forget(url)
        if not (started and (prepared := started[1].result())):
            return None
        if prepared.parsed:
            prepared.parsed.links = _decode_links(prepared.links)
        return replayed(started[0], prepared.content), prepared.parsed

    def _submit(self) -> None:
        while self._waiting and len(self._jobs) < min(_MOST_JOBS, self.room()):
            del self._waiting[url := next(iter(self._waiting))]
            found = self._archive.index.find(url, "")
            if found and not found.is_failure:
                stored = self._archive.stored(found)
                if job := self._archive.cores.submit(_prepare, stored, found.url, self._max_size):
                    self._jobs[url] = found, job


def _prepare(stored: Stored, url: str, max_size: int) -> _Prepared | None:
    """Read and parse a capture. If it is not HTML, give None: only the request knows whether its body is wanted."""
    content = read_content(stored, url, _ONLY_HTML, max_size)
    content_type = content.headers.get(b"Content-Type") or b""
    if not may_be_html(content_type):
        return None
    if content.status // 100 != 2:
        return _Prepared(content, None, b"")
    parsed = parse_page(url, content.body, content_type.decode("latin-1"))
    links, parsed.links = msgspec.msgpack.encode(parsed.links), []
    parsed.drop_tree()
    return _Prepared(content, parsed, links)
