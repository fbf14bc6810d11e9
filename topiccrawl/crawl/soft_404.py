"""Servers that answer a URL which does not exist with an error page and status 200.

No list of phrases covers every language, so a server that gives a short page is asked once for one that cannot exist.
If it answers 200, each page with the same wording is that error page (Bar-Yossef et al., "Sic transit gloria telae").
"""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import starmap, zip_longest
from operator import eq

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from topiccrawl.pages.parse import ParsedPage, parse_page
from topiccrawl.pages.walls import may_be_error_page, wording
from topiccrawl.urls.addresses import origin_of

#: It never changes, so that a replay finds it in the archive, and it tells whoever reads the log what it is for.
PROBE_PATH = "/topiccrawl-checks-how-you-say-not-found"
_SERVERS_KEPT = 20_000


@dataclass(slots=True)
class _Server:
    #: The server has answered 404 for a page, so it needs no test.
    is_honest: bool = False
    #: The wording of its error page, or None if it has none with status 200.
    probe: asyncio.Task[list[int] | None] | None = None


class Soft404s:
    def __init__(self, download: Callable[[str], Awaitable[Response]]) -> None:
        self._download = download
        self._servers: OrderedDict[str, _Server] = OrderedDict()

    def note_real_404(self, url: str) -> None:
        self._server(url).is_honest = True

    async def is_error_page(self, url: str, page: ParsedPage) -> bool:
        if not may_be_error_page(page):
            return False
        server = self._server(url)
        if server.probe is None:
            if server.is_honest:
                return False
            server.probe = asyncio.create_task(self._probe(origin_of(url) + PROBE_PATH))
        error_wording = await server.probe
        return error_wording is not None and all(starmap(eq, zip_longest(error_wording, wording(url, page))))

    async def _probe(self, url: str) -> list[int] | None:
        try:
            response = await self._download(url)
        except IgnoreRequest:
            return None
        content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        if response.status != 200:
            return None
        return list(wording(url, parse_page(url, response.body, content_type)))

    def _server(self, url: str) -> _Server:
        if len(self._servers) > _SERVERS_KEPT:
            self._servers.popitem(last=False)
        origin = origin_of(url)
        return self._servers.get(origin) or self._servers.setdefault(origin, _Server())
