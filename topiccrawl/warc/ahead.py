"""Reading and parsing an archive's pages on the other cores, shortly before a crawl asks for them."""

from collections.abc import Callable
from itertools import islice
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
_MOST_PAGES = 512
# Each job costs the crawl's own process some time, so a job holds this many pages while others are under way.
_PAGES_A_JOB = 16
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
        self.room: Callable[[], int] = lambda: _MOST_PAGES
        self._expected = 0
        self._waiting: dict[str, None] = {}
        #: For each URL that is under way: its capture, its job, and its place among the job's results.
        self._jobs: dict[str, tuple[Found, Job, int]] = {}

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
        if not started:
            return None
        found, job, place = started
        if not (job.results and (prepared := job.results[0][place])):
            return None
        if prepared.parsed:
            prepared.parsed.links = _decode_links(prepared.links)
        return replayed(found, prepared.content), prepared.parsed

    def _submit(self) -> None:
        while self._waiting:
            size = min(_PAGES_A_JOB, len(self._waiting), min(_MOST_PAGES, self.room()) - len(self._jobs))
            if size < min(_PAGES_A_JOB, 1 + len(self._jobs) // 2):  # A fuller job can be sent later.
                return
            captures = {}
            for url in list(islice(self._waiting, size)):
                del self._waiting[url]
                if (found := self._archive.index.find(url, "")) and not found.is_failure:
                    captures[url] = found
            pages = [(self._archive.stored(found), found.url) for found in captures.values()]
            if pages:
                job = self._archive.cores.submit(_prepare_each, pages, self._max_size)
                self._jobs |= {
                    url: (found, job, place) for place, (url, found) in enumerate(captures.items())
                }


def _prepare_each(pages: list[tuple[Stored, str]], max_size: int) -> list[_Prepared | None]:
    return [_prepare(stored, url, max_size) for stored, url in pages]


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
