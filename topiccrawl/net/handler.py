"""The download handler for HTTP and HTTPS: aiohttp, behind the address guard, the pacer and the limits."""

import asyncio
import sys
import time
from contextlib import suppress

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from topiccrawl.net import extension
from topiccrawl.net.client import NETWORK_ERRORS, Client, Route, certificate_fault, failure_of, is_malformed
from topiccrawl.net.mending import gunzipped
from topiccrawl.net.pacer import Pacer
from topiccrawl.net.tls import complete_chain, lacks_issuer
from topiccrawl.pages.exchange import (
    TRANSFER_HEADERS,
    RequestOptions,
    UnansweredError,
    make_request,
    make_response,
    may_be_html,
    options_of,
)
from topiccrawl.urls.addresses import web_url, without_www
from topiccrawl.urls.skips import Skip

_CERTIFICATE_BYTES = 65_536


class HttpHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._pacer = extension(crawler, Pacer)
        self._client = extension(crawler, Client)
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        # Scrapy applies this limit only to requests that go through its scheduler.
        self._slots = asyncio.Semaphore(settings.getint("CONCURRENT_REQUESTS") or sys.maxsize)
        #: These servers have sent a malformed head, so their replies are mended from the start.
        self._sloppy_servers: set[str] = set()

    async def download_request(self, request: Request) -> Response:
        route = None
        try:
            route = self._client.route(request)
            try:
                return await self._exchange(request, route, mend=self._is_sloppy(route))
            except NETWORK_ERRORS as error:
                return await self._try_as_a_browser_would(request, route, error)
        except NETWORK_ERRORS as error:
            raise failure_of(error, route) from None

    async def _try_as_a_browser_would(self, request: Request, route: Route, error: Exception) -> Response:
        """Ask once more if `error` is a fault that browsers get past, and otherwise raise it."""
        if (fault := certificate_fault(error)) and lacks_issuer(fault):
            leaf = await self._client.certificate(route)
            if await complete_chain(self._client.tls, route.host, leaf, self._download_certificate):
                return await self._exchange(request, route, mend=self._is_sloppy(route))
        elif is_malformed(error) and request.method == "GET" and not self._is_sloppy(route):
            response = await self._exchange(request, route, mend=True)
            # A body that was cut short may have been an accident, which says nothing about the host.
            if not isinstance(error, aiohttp.ClientPayloadError):
                self._sloppy_servers.add(route.url.raw_authority)
            return response
        raise error

    def _is_sloppy(self, route: Route) -> bool:
        return bool(self._sloppy_servers) and route.url.raw_authority in self._sloppy_servers

    async def _download_certificate(self, written: str) -> bytes:
        """This download is part of making a connection, so it passes the guard and the pacer but no middleware."""
        if url := web_url(written):
            agent = {"User-Agent": self.crawler.settings["USER_AGENT"]}
            with suppress(UnansweredError):
                request = make_request(url, RequestOptions(cut_at=_CERTIFICATE_BYTES), agent)
                return (await self.download_request(request)).body
        return b""

    async def _exchange(self, request: Request, route: Route, *, mend: bool) -> Response:
        options = options_of(request)
        limit = options.cut_at or request.meta.get("download_maxsize", self._max_size)
        seconds = request.meta.get("download_timeout", self._timeout)
        async with self._pacer.turn(without_www(route.host), options.crawl_delay) as clock, self._slots:
            try:
                reply = await self._client.send(request, route, seconds, limit if mend else None)
            except Exception:
                clock.last_sent = time.time()  # The request may have been sent at any time until now.
                raise
            async with reply:
                # A Crawl-delay is counted from the host's answer, so that the host's own log shows all of it.
                has_own_delay = options.crawl_delay or route.url.raw_path == "/robots.txt"
                clock.last_sent = time.time() if has_own_delay else reply.sent_at
                request.meta["download_latency"] = time.time() - reply.sent_at
                headers = Headers(
                    [pair for pair in reply.raw_headers if pair[0].lower() not in TRANSFER_HEADERS]
                )
                if pause := options.pause_after(reply.status, headers):
                    clock.not_before = time.time() + pause
                body = b""
                if options.wants(request.url, headers):
                    # A page's stated length may be wrong, but a large document need not be downloaded to be refused.
                    if not may_be_html(headers.get(b"Content-Type")):
                        _check_size(reply.content_length or 0, limit, options)
                    body = await _body(reply, limit)
        _check_size(len(body), limit, options)
        return make_response(request.url, reply.status, headers, body[: options.cut_at])

    async def close(self) -> None:
        await self._client.close()


def _check_size(size: int, limit: int, options: RequestOptions) -> None:
    if 0 < limit < size and not options.cut_at:
        raise UnansweredError(Skip.TOO_LARGE, f"over {limit:,} bytes")


async def _body(reply: aiohttp.ClientResponse, limit: int) -> bytes:
    """The decompressed body, or enough of it to show that it is over the limit."""
    chunks: list[bytes] = []
    size = 0
    async for chunk in reply.content.iter_any():
        chunks.append(chunk)
        size += len(chunk)
        if 0 < limit < size:
            break
    body = b"".join(chunks)
    return gunzipped(body, limit) if reply.headers.get("Content-Encoding", "").lower() == "x-gzip" else body
