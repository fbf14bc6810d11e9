"""Pacing the first requests to random addresses, most of which have no web server."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from topiccrawl.net import extension
from topiccrawl.net.guard import AddressGuard
from topiccrawl.net.pacer import Pacer
from topiccrawl.pages.exchange import UnansweredError
from topiccrawl.sampling.ranges import Ranges, address_of

_ALL_ADDRESSES = "random addresses"


class ProbeMiddleware:
    """Until they answer, all addresses together are paced like one host, and none is asked twice."""

    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._queue = asyncio.Lock()
        self._servers: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        ranges: Ranges | None = getattr(crawler.spider, "ranges", None)
        if ranges is None:
            raise NotConfigured
        for network in ranges.private_networks():
            extension(crawler, AddressGuard).allow_network(network)
        return cls(extension(crawler, Pacer))

    def _is_probe(self, request: Request) -> bool:
        server = request.url.split("/")[2]
        return server not in self._servers and address_of(server) is not None

    async def process_request(self, request: Request) -> None:
        if self._is_probe(request):
            async with self._queue, self._pacer.turn(_ALL_ADDRESSES, 0):
                pass

    def process_response(self, request: Request, response: Response) -> Response:
        if self._is_probe(request):
            self._servers.add(request.url.split("/")[2])
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, UnansweredError) and self._is_probe(request):
            exception.final = True
