"""Which pages are drawn in a browser. What the drawn ones turn out to hold decides for the rest of their site."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from topiccrawl.crawl.script_requests import BrowserResponse, PageRequests, ScriptFiles
from topiccrawl.errors import UserError
from topiccrawl.pages.exchange import UTF8_HTML, UnansweredError
from topiccrawl.pages.headers import add_links
from topiccrawl.pages.parse import ParsedPage, parse_page
from topiccrawl.pages.shells import looks_like_shell, route_links, script_sources
from topiccrawl.urls.addresses import page_key, web_url
from topiccrawl.urls.links import Link, Place
from topiccrawl.urls.sites import site_of
from topiccrawl.urls.skips import Skip

if TYPE_CHECKING:
    from topiccrawl.crawl.browser import Browser, Drawn

INSTALL_COMMAND = "playwright install chromium"
#: After this many pages of one build in a row have gained nothing in the browser, the rest are read without it.
_TRIES_IN_VAIN = 2
_TABS = 8
#: Scripts that add less text than this, and no link, have added nothing that matters.
_LEAST_GAIN = 100

#: A site, and the scripts that some of its pages share.
Build = tuple[str, int]


@dataclass(slots=True)
class Shown:
    """A page as a visitor sees it, or as near to that as could be had."""

    parsed: ParsedPage
    met_browser: bool = False
    #: Why its scripts could not draw it, if it needs them.
    lack: str = ""


class Renderer:
    """`mode` is auto, never or always."""

    def __init__(
        self, mode: str, settings: BaseSettings, download: Callable[[Request], Awaitable[Response]]
    ) -> None:
        self._mode = mode
        self._settings = settings
        self._files = ScriptFiles(download)
        self._browser: Browser | None = None
        self._tabs = asyncio.Semaphore(_TABS)
        self._drawn_sites: set[str] = set()
        self._drawn_builds: set[Build] = set()
        self._in_vain: Counter[Build] = Counter()
        self._drawing = 0

    async def show(self, url: str, site: str, response: Response, parsed: ParsedPage) -> Shown | None:
        """The page as its scripts draw it, or None if it needs no browser."""
        is_route = "#" in url
        is_shell = is_route or looks_like_shell(parsed)
        if not (is_shell or self._mode == "always" or site in self._drawn_sites):
            return None
        build = site, hash(scripts := script_sources(parsed))
        if not scripts or not (is_route or self._is_worth_drawing(build, is_shell)):
            return None
        if self._mode == "never":
            return Shown(parsed, lack="render=never")
        if not await self.can_draw():
            if self._mode == "always":
                raise UserError(
                    f"render=always needs a browser: run `{INSTALL_COMMAND}`, or set RENDER_BROWSER"
                )
            return Shown(parsed, lack="no browser")
        async with self._tabs:
            shown = await self._draw(url, response, parsed)
        if shown.parsed is not parsed:
            self._drawn_sites.add(site)
            self._drawn_builds.add(build)
            self._in_vain.pop(build, None)
        elif not (shown.lack and is_shell):
            self._in_vain[build] += 1
            return None
        return shown

    @property
    def is_off(self) -> bool:
        return self._mode == "never" or self._settings["RENDER_BROWSER"] == "none"

    async def can_draw(self) -> bool:
        """Whether there is a browser, which this starts."""
        if self.is_off:
            return False
        from topiccrawl.crawl.browser import Browser  # Most crawls never need Playwright.

        self._browser = self._browser or Browser(self._settings)
        return await self._browser.is_available()

    def _is_worth_drawing(self, build: Build, is_shell: bool) -> bool:
        if self._mode == "always" or (is_shell and build in self._drawn_builds):
            return True
        return (is_shell or build in self._drawn_builds) and self._in_vain[build] < _TRIES_IN_VAIN

    async def _draw(self, url: str, response: Response, parsed: ParsedPage) -> Shown:
        from topiccrawl.crawl.browser import RenderError

        assert self._browser
        requests = PageRequests(self._files, url, self._settings.getint("URLLENGTH_LIMIT"))
        content_type = f"text/html; charset={parsed.document.encoding or 'utf-8'}"
        self._drawing += 1
        try:
            drawn = await self._browser.draw(
                url, BrowserResponse(200, {"content-type": content_type}, response.body), requests.answer
            )
        except RenderError as error:
            return Shown(parsed, True, str(error))
        except asyncio.CancelledError:
            if self._drawing == 1:  # Scrapy would not stop before the downloads that no page needs now.
                self._files.close()
            raise
        finally:
            self._drawing -= 1
        shown = _read_drawn(url, drawn)
        if _has_gained(url, parsed, shown):
            is_unfinished = requests.failures and looks_like_shell(shown)
            return Shown(shown, True, _lack(requests) if is_unfinished else "")
        if drawn.jumps and not parsed.links:
            # A script that only loads its page again has set a cookie to prove that it ran, and that is not sent.
            raise UnansweredError(Skip.CHALLENGE, "its script sets a test and loads the page again")
        return Shown(parsed, True, _lack(requests))

    async def close(self) -> None:
        self._files.close()
        if self._browser:
            await self._browser.close()


def _read_drawn(url: str, drawn: "Drawn") -> ParsedPage:
    page = parse_page(url.partition("#")[0], drawn.html.encode(), UTF8_HTML)
    key = page_key(url.partition("#")[0])
    jumps = [target for target in map(web_url, drawn.jumps) if target and page_key(target) != key]
    add_links(
        page,
        [*route_links(url, page), *(Link(target, site_of(target), "", Place.CONTENT) for target in jumps)],
    )
    if jumps and len(page.full_text) < _LEAST_GAIN:
        page.refresh = jumps[0]
    return page


def _has_gained(url: str, before: ParsedPage, after: ParsedPage) -> bool:
    if {link.url for link in after.links} - {url, *(link.url for link in before.links)}:
        return True
    seen = set(before.full_text.splitlines())
    added = sum(len(line) for line in after.full_text.splitlines() if line not in seen)
    return added > min(_LEAST_GAIN, len(before.full_text) // 4)


def _lack(requests: PageRequests) -> str:
    return f"a request of its scripts: {requests.failures[0]}" if requests.failures else ""
