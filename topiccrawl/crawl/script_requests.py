"""The requests that a page's scripts make. Each goes through the crawl's downloader, like any other."""

import asyncio
import re
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from topiccrawl.pages.exchange import REDIRECTS, RequestOptions, UnansweredError, make_request
from topiccrawl.urls.addresses import host_of, origin_of, redirect_target, web_url
from topiccrawl.urls.sites import own_domain
from topiccrawl.urls.skips import Skip

#: One page may ask for this many scripts, and make this many other requests.
MAX_SCRIPTS, MAX_DATA_REQUESTS = 150, 30
_MAX_REDIRECTS = 5
_KEPT_BYTES = 100_000_000
_ALLOW_ORIGIN = "access-control-allow-origin"
_UNSENT_HEADERS = re.compile(r"cookie|host|user-agent|referer|range|content-length|sec-.*|proxy-.*|if-.*")
# These draw nothing, a crawl is no visitor to count, and all sites would share the pace of their few hosts.
_TRACKERS = re.compile(
    r"(?:^|\.)(?:google-analytics\.com|googletagmanager\.com|googlesyndication\.com|doubleclick\.net|facebook\.net"
    r"|hm\.baidu\.com|hotjar\.com|clarity\.ms|cloudflareinsights\.com|plausible\.io|sentry\.io|mc\.yandex\.ru)$"
)


@dataclass(frozen=True, slots=True)
class ScriptRequest:
    url: str
    is_script: bool
    method: str
    headers: dict[str, str]
    body: bytes | None


@dataclass(frozen=True, slots=True)
class BrowserResponse:
    status: int
    headers: dict[str, str]
    body: bytes


class ScriptFiles:
    """Downloads what scripts ask for, and keeps it, so that the pages of a site share one copy."""

    def __init__(self, download: Callable[[Request], Awaitable[Response]]) -> None:
        self._download = download
        self._kept: OrderedDict[tuple[object, ...], asyncio.Task[BrowserResponse]] = OrderedDict()
        self._sizes: dict[tuple[object, ...], int] = {}
        self._size = 0

    async def get(self, asked: ScriptRequest, origin: str) -> BrowserResponse:
        """The answer for a page at `origin`. Raises `IgnoreRequest` if there is none."""
        # A script is the same for everyone, but a server decides for each origin whether it may read data.
        key = (asked.url,) if asked.is_script else (asked.url, origin, asked.method, asked.body)
        if key not in self._kept:
            self._kept[key] = asyncio.create_task(self._fetch(asked, key))
        self._kept.move_to_end(key)
        return await asyncio.shield(self._kept[key])

    async def _fetch(self, asked: ScriptRequest, key: tuple[object, ...]) -> BrowserResponse:
        try:
            answer = await self._follow_redirects(asked)
        except BaseException:
            self._kept.pop(key, None)  # The next page tries again.
            raise
        self._sizes[key] = len(answer.body) + len(asked.body or b"") + 1000
        self._size += self._sizes[key]
        while self._size > _KEPT_BYTES:
            oldest = next(kept for kept in self._kept if kept in self._sizes)
            del self._kept[oldest]
            self._size -= self._sizes.pop(oldest)
        return answer

    async def _follow_redirects(self, asked: ScriptRequest) -> BrowserResponse:
        """The browser would follow a redirect by itself, past the crawl's checks."""
        headers = {
            name: value for name, value in asked.headers.items() if not _UNSENT_HEADERS.fullmatch(name)
        }
        request = make_request(asked.url, RequestOptions(), headers)
        request = request.replace(method=asked.method, body=asked.body)
        for _ in range(_MAX_REDIRECTS + 1):
            response = await self._download(request)
            if response.status not in REDIRECTS:
                return _answer(asked, request.url, response)
            if not (url := redirect_target(response.headers.get("Location"), request.url)):
                break
            request = make_request(url, RequestOptions())
        raise UnansweredError(Skip.BAD_REDIRECT)

    def close(self) -> None:
        for download in list(self._kept.values()):
            download.cancel()


class PageRequests:
    """What the scripts of one page may ask for."""

    def __init__(self, files: ScriptFiles, url: str, max_url_length: int) -> None:
        self._files = files
        self._origin = origin_of(url)
        self._domain = own_domain(host_of(url))
        self._max_url_length = max_url_length
        self._counts: Counter[bool] = Counter()
        #: Why the requests that got no answer got none.
        self.failures: list[str] = []

    async def answer(self, asked: ScriptRequest) -> BrowserResponse | None:
        if web_url(asked.url) != asked.url or _TRACKERS.search(host_of(asked.url)):
            return None
        # Apps query their own site by POST too. Nothing that could change data is sent anywhere else.
        is_own_post = asked.method == "POST" and own_domain(host_of(asked.url)) == self._domain
        if asked.method != "GET" and not is_own_post:
            return None
        self._counts[asked.is_script] += 1
        if self._counts[asked.is_script] > (MAX_SCRIPTS if asked.is_script else MAX_DATA_REQUESTS):
            return None
        try:
            if 0 < self._max_url_length < len(asked.url):
                raise UnansweredError(Skip.URL_TOO_LONG)
            answer = await self._files.get(asked, self._origin)
        except IgnoreRequest as error:
            self.failures.append(error.skip if isinstance(error, UnansweredError) else Skip.DROPPED)
            return None
        if answer.status >= 400 and asked.is_script:
            self.failures.append(Skip.NOT_FOUND if answer.status in (404, 410) else Skip.REFUSED)
        return answer


def _answer(asked: ScriptRequest, final_url: str, response: Response) -> BrowserResponse:
    """A page reads another origin's data only if that origin allows it, which Playwright would do in its name."""
    names = ("content-type", _ALLOW_ORIGIN, "access-control-allow-credentials")
    headers = {name: value.decode("latin-1") for name in names if (value := response.headers.get(name))}
    if asked.is_script:
        headers[_ALLOW_ORIGIN] = "*"
    elif _ALLOW_ORIGIN not in headers:
        if origin_of(final_url) != origin_of(asked.url) and host_of(final_url) != host_of(asked.url):
            raise UnansweredError(Skip.REFUSED)
        headers[_ALLOW_ORIGIN] = origin_of(asked.url)
    return BrowserResponse(response.status, headers, response.body)
