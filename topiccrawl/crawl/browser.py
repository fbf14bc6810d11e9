"""A Chromium that has no network of its own, in which a page's scripts can run.

The scripts are strangers'. Whatever they ask for is handed to a function of the crawl's, and three things stop what
would get past it: the browser can look up no host, each page has a strict content policy, and WebRTC is removed.
"""

import asyncio
import os
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil
from playwright import async_api as playwright
from scrapy.settings import BaseSettings

from topiccrawl.console import say
from topiccrawl.crawl.script_requests import BrowserResponse, ScriptRequest
from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_TAB_MEGABYTES = 1000
_SWITCHES = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--dns-prefetch-disable",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--no-pings",
    "--blink-settings=imagesEnabled=false",
    f"--js-flags=--max-old-space-size={_TAB_MEGABYTES // 2}",
]
# The sandbox directive forbids pop-ups, downloads, dialogs and forms. No source here allows a WebSocket or a worker.
_POLICY = (
    "sandbox allow-scripts allow-same-origin; default-src 'none'; connect-src http: https: data: blob:; "
    "script-src http: https: data: blob: 'unsafe-inline' 'unsafe-eval'; style-src http: https: 'unsafe-inline'; "
    "worker-src 'none'"
)
_WITHOUT_PEER_CONNECTIONS = "delete RTCPeerConnection; delete webkitRTCPeerConnection; delete WebTransport"
# What web components draw is in their shadow trees, which `outerHTML` leaves out.
_SNAPSHOT = """limit => {
  const flatten = root => root.querySelectorAll('*').forEach(host => {
    if (!host.shadowRoot) return;
    flatten(host.shadowRoot);
    const copy = document.createElement('div');
    copy.innerHTML = host.shadowRoot.innerHTML;
    host.prepend(copy);
  });
  flatten(document);
  document.querySelectorAll('noscript, style').forEach(element => element.remove());
  return ('<!doctype html>' + document.documentElement.outerHTML).slice(0, limit || undefined).toWellFormed();
}"""
#: A page's timers are run this far ahead, on a clock that skips idle time and stands still during a request.
_VIRTUAL_MILLISECONDS = 5000
_FRAMES_SECONDS = 0.1
_MOST_ROUNDS = 4
_CHECK_SECONDS = 0.25
#: A page's clock runs at least at this share of real time, so a page that hangs idly still runs out of time.
_SLOWEST_CLOCK = 0.25
_CLOSING_SECONDS = 5


class RenderError(Exception):
    """The page could not be drawn. The message says why."""


@dataclass(slots=True)
class Drawn:
    html: str = ""
    #: The addresses to which the scripts tried to send the browser. It stays on the page.
    jumps: list[str] = field(default_factory=list)


#: Answers a request, or refuses it with None.
Download = Callable[[ScriptRequest], Awaitable[BrowserResponse | None]]


class Browser:
    """`is_available` starts the browser, and starts it again if it has died."""

    def __init__(self, settings: BaseSettings) -> None:
        self._program = settings["RENDER_BROWSER"]
        self._user_agent = settings["USER_AGENT"]
        self._seconds = settings.getfloat("RENDER_TIMEOUT")
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._starting = asyncio.Lock()
        self._driver: playwright.Playwright | None = None
        self._browser: playwright.Browser | None = None
        self._processes: playwright.CDPSession | None = None
        self._is_missing = False

    async def is_available(self) -> bool:
        async with self._starting:
            if not self._is_missing and not (self._browser and self._browser.is_connected()):
                self._browser = await self._launch()
                self._is_missing = self._browser is None
        return not self._is_missing

    async def _launch(self) -> playwright.Browser | None:
        self._driver = self._driver or await playwright.async_playwright().start()
        # Chromium refuses its sandbox to root, and some systems refuse it to everyone.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for sandbox in (False,) if is_root else (True, False):
            for choice in self._choices():
                with suppress(playwright.Error):
                    browser = await self._driver.chromium.launch(
                        args=_SWITCHES, chromium_sandbox=sandbox, handle_sigint=False, **choice
                    )
                    self._processes = await browser.new_browser_cdp_session()
                    if not sandbox:
                        say("Note: the browser's sandbox is not allowed here, so it runs without one.")
                    return browser
        if self._program:
            raise UserError(f"RENDER_BROWSER={self._program} does not start as Chrome, Chromium or Edge")
        return None

    def _choices(self) -> list[dict[str, Any]]:
        """The launch options to try, in order. The last is Playwright's own browser."""
        if self._program:
            return [{"executable_path": shutil.which(self._program) or user_path(self._program)}]
        on_path = [{"executable_path": path} for path in map(shutil.which, _PROGRAMS) if path]
        return [*on_path, {"channel": "chrome"}, {"channel": "msedge"}, {}]

    async def draw(self, url: str, page: BrowserResponse, download: Download) -> Drawn:
        """Open `page` as `url`, in a profile of its own, and run its scripts until they have nothing left to do."""
        if not await self.is_available():  # it may have died while the page waited for a tab
            raise RenderError("the browser no longer starts")
        assert self._browser
        try:
            context = await self._browser.new_context(
                user_agent=self._user_agent, service_workers="block", accept_downloads=False
            )
            tab = _Tab(url, page, download)
            drawing = asyncio.create_task(tab.draw(context, self._max_size))
            try:
                return await self._supervise(tab, drawing)
            finally:
                drawing.cancel()
                with suppress(playwright.Error, TimeoutError):
                    await asyncio.wait_for(context.close(), _CLOSING_SECONDS)
        except playwright.Error as error:
            raise RenderError("it crashed the browser") from error

    async def _supervise(self, tab: "_Tab", drawing: asyncio.Task[Drawn]) -> Drawn:
        """The page's clock stops while it waits for downloads, which keep each host's pace.

        Otherwise it goes as fast as the busiest tab gets a processor, so that a loaded machine fails no sound page.
        """
        spent = 0.0
        before: dict[int, float] = {}
        while not (await asyncio.wait([drawing], timeout=_CHECK_SECONDS))[0]:
            now = await self._processor_seconds()
            busiest = max((now[process] - before[process] for process in now.keys() & before), default=0)
            spent += 0 if tab.downloads else max(busiest, _CHECK_SECONDS * _SLOWEST_CLOCK)
            if spent > self._seconds:
                raise RenderError(f"its scripts ran for over {self._seconds:g} s")
            for process in now:
                _end_if_greedy(process)
            before = now
        return drawing.result()

    async def _processor_seconds(self) -> dict[int, float]:
        """What each tab's process has used so far, by its id."""
        assert self._processes
        processes = (await self._processes.send("SystemInfo.getProcessInfo"))["processInfo"]
        return {one["id"]: one["cpuTime"] for one in processes if one["type"] == "renderer"}

    async def close(self) -> None:
        """Stopping the driver ends the browser. Ctrl-C in a terminal may have ended both already."""
        if self._driver:
            with suppress(Exception):
                await asyncio.wait_for(self._driver.stop(), _CLOSING_SECONDS)


def _end_if_greedy(process_id: int) -> None:
    """Kill a tab that uses too much memory. The limit on the script heap leaves out buffers and elements."""
    with suppress(psutil.Error):
        process = psutil.Process(process_id)
        # A browser in a container numbers its processes in its own way, so the id may be a stranger's.
        if process.memory_info().rss > _TAB_MEGABYTES * 1e6 and psutil.Process() in process.parents():
            process.kill()


class _Tab:
    def __init__(self, url: str, page: BrowserResponse, download: Download) -> None:
        self._url = url
        self._page: BrowserResponse | None = page
        self._download = download
        self._drawn = Drawn()
        self._settled = asyncio.Event()
        self._failure: Exception | None = None
        self._requests = 0
        #: This many of the page's requests are waiting for the crawl.
        self.downloads = 0

    async def draw(self, context: playwright.BrowserContext, max_size: int) -> Drawn:
        await context.add_init_script(_WITHOUT_PEER_CONNECTIONS)
        await context.route("**/*", self._answer)
        page = await context.new_page()
        page.on("crash", lambda _: self._fail(RenderError("it crashed its tab, or used too much memory")))
        session = await context.new_cdp_session(page)
        session.on("Emulation.virtualTimeBudgetExpired", lambda _: self._settled.set())
        await page.goto(self._url, wait_until="commit", timeout=0)
        await self._run_timers(session, _VIRTUAL_MILLISECONDS)
        # Animation frames come in real time only, and what a page does in one may start more requests.
        for _ in range(_MOST_ROUNDS):
            before = self._requests
            await asyncio.sleep(_FRAMES_SECONDS)
            await self._run_timers(session, _VIRTUAL_MILLISECONDS // 10)
            if self._requests == before:
                break
        self._drawn.html = str(await page.evaluate(_SNAPSHOT, max_size))
        return self._drawn

    async def _run_timers(self, session: playwright.CDPSession, milliseconds: int) -> None:
        if not self._failure:
            self._settled.clear()
            clock = {"policy": "pauseIfNetworkFetchesPending", "maxVirtualTimeTaskStarvationCount": 1000}
            await session.send("Emulation.setVirtualTimePolicy", clock | {"budget": milliseconds})
            await self._settled.wait()
        if self._failure:
            raise self._failure

    def _fail(self, error: Exception) -> None:
        self._failure = error
        self._settled.set()

    async def _answer(self, route: playwright.Route) -> None:
        try:
            answer = await self._answer_for(route.request)
        except Exception as error:  # Playwright would only log it
            self._fail(error)
            answer = None
        with suppress(playwright.Error):  # the tab may have been closed meanwhile
            if answer:
                await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)
            else:
                await route.abort()

    async def _answer_for(self, request: playwright.Request) -> BrowserResponse | None:
        if request.is_navigation_request():
            if page := self._page:
                self._page = None
                return BrowserResponse(200, page.headers | {"content-security-policy": _POLICY}, page.body)
            self._drawn.jumps.append(request.url)
            return BrowserResponse(204, {}, b"")
        if request.resource_type == "stylesheet":  # Some apps stop if their styles fail to load.
            return BrowserResponse(200, {"content-type": "text/css"}, b"")
        if request.resource_type not in ("script", "xhr", "fetch"):
            return None
        self.downloads += 1
        self._requests += 1
        try:
            is_script = request.resource_type == "script"
            return await self._download(
                ScriptRequest(
                    request.url, is_script, request.method, request.headers, request.post_data_buffer
                )
            )
        finally:
            self.downloads -= 1
