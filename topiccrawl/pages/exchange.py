"""What the crawl core tells the downloader about a request, and what it hears back when there is no answer."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, HtmlResponse, Response, TextResponse

from topiccrawl.pages.documents import may_be_document
from topiccrawl.pages.parse import ParsedPage
from topiccrawl.urls.skips import Skip

_META_KEY = "topiccrawl"
REDIRECTS = frozenset({301, 302, 303, 307, 308})
UTF8_HTML = "text/html; charset=utf-8"
#: An archive sends this header with a recorded response, and not with its own error pages (RFC 7089).
MEMENTO_DATETIME = "Memento-Datetime"
#: A host that asks for a longer Crawl-delay or Retry-After is left alone instead of waited for.
LONGEST_WAIT_SECONDS = 120
# The Internet Archive names no time with its 429, and bans a client that does not stop within this one.
_ARCHIVE_PAUSE_SECONDS = 60
#: A body is handed on whole and decompressed, so these headers no longer describe it.
TRANSFER_HEADERS = frozenset({b"content-encoding", b"content-length", b"transfer-encoding"})
# Browsers look at the body when the type is missing, malformed or said to be unknown.
_MAYBE_HTML = re.compile(
    rb"[\s\"']*(?:text/html|application/xhtml\+xml|[^/]*(?:;|$)|\*/\*|\w+/unknown)", re.IGNORECASE
)


@dataclass(slots=True)
class RequestOptions:
    #: Leave the body unread unless it is HTML.
    only_html: bool = False
    #: With `only_html`, read PDF and Word files too.
    documents: bool = False
    #: Keep this many bytes of a longer body, instead of refusing it.
    cut_at: int | None = None
    #: The least gap that the host's robots.txt asks for.
    crawl_delay: float = 0.0
    #: The address is the user's own, such as a provider's, so it may be private.
    trusted: bool = False
    #: The request goes to an online archive itself, so it is neither replayed nor recorded.
    to_archive: bool = False
    #: The response's page, where a replay has had it parsed on another core.
    parsed: ParsedPage | None = None

    def wants(self, url: str, headers: Headers) -> bool:
        """Whether the body that these headers announce is worth downloading."""
        if not self.only_html or may_be_html(headers.get(b"Content-Type")):
            return True
        return self.documents and may_be_document(url, headers)

    def pause_after(self, status: int, headers: Headers) -> float:
        """For how many seconds this answer asks that its host be left alone."""
        if status not in (429, 503) or (self.to_archive and MEMENTO_DATETIME in headers):
            return 0.0
        seconds = _seconds_until((headers.get("Retry-After") or b"").decode("latin-1"))
        return seconds or (_ARCHIVE_PAUSE_SECONDS if self.to_archive and status == 429 else 0.0)


class UnansweredError(IgnoreRequest):
    """A request that got no usable response."""

    def __init__(self, skip: Skip, detail: str = "", *, final: bool = False, status: int = 0) -> None:
        super().__init__(f"{skip}: {detail}" if detail else skip)
        self.skip = skip
        self.detail = detail
        #: Asking again in this run would not help.
        self.final = final
        #: The HTTP status, where that is the failure.
        self.status = status


def make_request(url: str, options: RequestOptions, headers: dict[str, str] | None = None) -> Request:
    return Request(url, headers=headers, meta={_META_KEY: options, "verbatim_url": True})


def options_of(request: Request) -> RequestOptions:
    options: RequestOptions = request.meta.get(_META_KEY) or request.meta.setdefault(
        _META_KEY, RequestOptions()
    )
    return options


def make_response(url: str, status: int, headers: Headers, body: bytes) -> Response:
    kind = HtmlResponse if may_be_html(headers.get(b"Content-Type")) else TextResponse
    return kind(url, status=status, headers=headers, body=body)


def may_be_html(content_type: bytes | None) -> bool:
    return not content_type or bool(_MAYBE_HTML.match(content_type))


def _seconds_until(retry_after: str) -> float:
    """A Retry-After header holds seconds or a date."""
    with suppress(ValueError, OverflowError):
        if retry_after.isdecimal():
            return float(retry_after)
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0
