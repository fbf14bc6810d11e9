"""Lets a plain Scrapy spider run as in any project, behind the address guard."""

import asyncio
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.depth import DepthMiddleware
from scrapy.utils.httpobj import urlparse_cached

from topiccrawl.console import say
from topiccrawl.errors import ERROR_PREFIX, OutageError
from topiccrawl.net import extension
from topiccrawl.net.guard import AddressGuard
from topiccrawl.pages.exchange import UnansweredError
from topiccrawl.urls.skips import PASSING_SKIPS


class PlainSpiderMiddleware:
    """Takes the spider's start URLs as its seeds, retries temporary failures, and reports what gave no response.

    Our downloader's failures are `IgnoreRequest`s, which Scrapy would neither retry nor mention.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._told: set[tuple[str, str]] = set()
        self._closing: asyncio.Task[None] | None = None
        crawler.signals.connect(self._trust_start_urls, signals.spider_opened)
        crawler.signals.connect(self._trust_if_start, signals.request_scheduled)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _trust_start_urls(self, spider: Spider) -> None:
        for url in spider.start_urls:
            self._trust(Request(url))

    def _trust_if_start(self, request: Request) -> None:
        # scrapy-redis feeds its start URLs in by itself. Unlike followed links, they have no depth.
        counts_depth = self._crawler.get_spider_middleware(DepthMiddleware) is not None
        is_fed = counts_depth and "depth" not in request.meta
        is_start = request.meta.get("is_start_request") and not request.meta.get("depth")
        if (is_start or is_fed) and "redirect_urls" not in request.meta:
            self._trust(request)

    def _trust(self, request: Request) -> None:
        extension(self._crawler, AddressGuard).allow_seed(urlparse_cached(request).hostname or "")

    def _stop(self, error: OutageError) -> None:
        if self._closing is None:
            say(f"{ERROR_PREFIX}{error}")
            self._closing = asyncio.create_task(self._crawler.engine.close_spider_async(reason="outage"))

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        spider = self._crawler.spider
        if isinstance(exception, OutageError):
            self._stop(exception)
            raise IgnoreRequest from None
        if not (spider and isinstance(exception, UnansweredError)) or request.meta.get("dont_obey_robotstxt"):
            return None
        self._crawler.stats.inc_value(f"skipped/{exception.skip}")
        may_pass = (
            exception.skip in PASSING_SKIPS and not exception.final and not request.meta.get("dont_retry")
        )
        if may_pass and spider.settings.getbool("RETRY_ENABLED"):
            return get_retry_request(request, spider=spider, reason=str(exception.skip))
        if (told := (urlparse_cached(request).netloc, exception.skip)) not in self._told:
            self._told.add(told)
            spider.logger.warning("No response from %s: %s", request.url, exception)
        return None
