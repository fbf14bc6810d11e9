"""Downloader middlewares that turn "who links to these sites" into a provider's requests."""

import asyncio
import time
from dataclasses import dataclass
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from topiccrawl.backlinks.inquiry import Inquiry
from topiccrawl.backlinks.provider import PassingError, ProviderError, TargetError
from topiccrawl.console import say, show_status
from topiccrawl.pages.exchange import LONGEST_WAIT_SECONDS, UnansweredError, options_of
from topiccrawl.text.wording import counted
from topiccrawl.warc.memento import is_offline

_INQUIRY, _QUERY = "backlink_inquiry", "backlink_query"
_QUERIES_BETWEEN_REPORTS = 100
# Masking a shorter text would garble replies that hold it by chance.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class _Query:
    inquiry: Inquiry
    retries: int = 0
    #: It is the provider's `check_request`, and asks about no site.
    is_check: bool = False


class InquiryEnded(IgnoreRequest):
    """How the download of an `inquiry_request` ends when its last query got no response."""


def inquiry_request(inquiry: Inquiry) -> Request:
    """Downloading this request makes all of the inquiry's queries."""
    return Request(f"backlinks://{inquiry.provider.name}", meta={_INQUIRY: inquiry})


class BacklinkMiddleware:
    """Pages through the results, keeps to the rate limit, retries, and stops at a spent quota."""

    def __init__(self, retries: int, waits: bool) -> None:
        self._retries = retries
        self._waits = waits
        self._not_before = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        retries = settings.getint("BACKLINK_RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
        return cls(retries, waits=not is_offline(settings))

    async def process_request(self, request: Request) -> Request | None:
        if _INQUIRY in request.meta:
            inquiry = request.meta[_INQUIRY]
            if check := inquiry.provider.check_request():
                return _as_query(check, _Query(inquiry, is_check=True))
            if first := self._request(_Query(inquiry)):
                return first
            raise InquiryEnded
        if _QUERY in request.meta and self._waits:
            await asyncio.sleep(max(0, self._not_before - time.monotonic()))
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (query := request.meta.get(_QUERY)):
            return response
        inquiry = query.inquiry
        if query.is_check:
            _check(inquiry, response)
            return self._request(_Query(inquiry)) or response
        try:
            reply = inquiry.provider.read(response)
        except ProviderError as error:
            return self._after_failure(query, error) or response
        except (AttributeError, LookupError, TypeError, ValueError):
            return self._after_failure(query, TargetError("the reply has an unknown form")) or response
        inquiry.take(reply)
        self._not_before = time.monotonic() + min(reply.wait, LONGEST_WAIT_SECONDS)
        _show_progress(inquiry)
        return self._request(_Query(inquiry)) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not (query := request.meta.get(_QUERY)) or not isinstance(exception, IgnoreRequest):
            return None
        may_pass = isinstance(exception, UnansweredError) and not exception.final
        error = (PassingError if may_pass else ProviderError)(str(exception) or "the request was dropped")
        following = (
            self._request(_Query(query.inquiry)) if query.is_check else self._after_failure(query, error)
        )
        if following:
            return following
        raise InquiryEnded

    def _after_failure(self, query: _Query, error: ProviderError) -> Request | None:
        inquiry = query.inquiry
        if isinstance(error, PassingError) and query.retries < self._retries:
            wait = max(error.wait, error.first_wait * 2**query.retries)
            self._not_before = time.monotonic() + min(wait, LONGEST_WAIT_SECONDS)
            return self._request(_Query(inquiry, query.retries + 1))
        if isinstance(error, PassingError | TargetError):
            inquiry.set_aside(str(error))
        else:
            inquiry.failures.stop = str(error)
        return self._request(_Query(inquiry))

    def _request(self, query: _Query) -> Request | None:
        if not (following := query.inquiry.next_query()):
            return None
        return _as_query(query.inquiry.provider.request(*following), query)


def _as_query(request: Request, query: _Query) -> Request:
    # robots.txt does not apply to an API's clients. Redirects are not followed, since they would take the key along.
    request.meta.update(
        {_QUERY: query, "dont_obey_robotstxt": True, "dont_redirect": True, "dont_cache": True}
    )
    options_of(request).trusted = True
    return request


def _check(inquiry: Inquiry, response: Response) -> None:
    try:
        inquiry.provider.check(response)
    except (PassingError, AttributeError, LookupError, TypeError):
        pass  # A service that cannot be checked may still answer queries.
    except ProviderError as error:
        inquiry.failures.stop = str(error)


class KeyMiddleware:
    """Stands next to the network, and keeps the key from every other component: logs, caches and archives."""

    def process_request(self, request: Request) -> None:
        if query := request.meta.get(_QUERY):
            request.headers.update(query.inquiry.provider.secret_headers)

    def process_response(self, request: Request, response: Response) -> Response:
        if not (query := request.meta.get(_QUERY)):
            return response
        self._take_key_back(request, query)
        secrets = query.inquiry.provider.secrets
        headers = {
            name: [_masked(value, secrets) for value in values] for name, values in response.headers.items()
        }
        return response.replace(headers=headers, body=_masked(response.body, secrets))

    def process_exception(self, request: Request, exception: Exception) -> None:
        if query := request.meta.get(_QUERY):
            self._take_key_back(request, query)

    def _take_key_back(self, request: Request, query: _Query) -> None:
        for name in query.inquiry.provider.secret_headers:
            request.headers.pop(name, None)


def _masked(data: bytes, secrets: list[str]) -> bytes:
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            data = data.replace(secret.encode(), b"***")
    return data


def _show_progress(inquiry: Inquiry) -> None:
    line = f"{inquiry.provider.name}: {inquiry.answered:,} answered, {counted(inquiry.targets_left, 'site')} left"
    (show_status if inquiry.answered % _QUERIES_BETWEEN_REPORTS else say)(line)
