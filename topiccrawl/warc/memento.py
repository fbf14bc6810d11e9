"""Answering requests from the Internet Archive, or from another Memento archive with addresses like its own."""

import asyncio
import re
import time
from dataclasses import replace
from datetime import UTC, datetime

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from topiccrawl.console import say
from topiccrawl.errors import OutageError, UserError
from topiccrawl.pages.exchange import (
    LONGEST_WAIT_SECONDS,
    MEMENTO_DATETIME,
    UnansweredError,
    make_request,
    options_of,
)
from topiccrawl.text.wording import duration
from topiccrawl.urls.addresses import host_of, origin_of, page_key, redirect_target, web_url
from topiccrawl.urls.skips import Skip
from topiccrawl.warc.dates import Period, captured_at, dated

_WAYBACK = "https://web.archive.org/web"
# The Internet Archive's limit is 600 captures a minute, and it asks clients to stay within 80% of that.
_WAYBACK_GAP_SECONDS = 60 / 480
# The Wayback Machine and OpenWayback name here the Java exception that kept them from answering.
_RUNTIME_ERROR = "X-Archive-Wayback-Runtime-Error"
_MOST_HOPS = 10
_REPLAY_PATH = re.compile(r"/\d{4,14}(?:[a-z]{2}_)?/(https?):/+(.*)", re.DOTALL)
_ORIGINAL = re.compile(rb'<([^>]+)>;\s*rel="?original')


def archive_address(settings: BaseSettings) -> str | None:
    """The address of the online archive that WARC_REPLAY names, if it names one."""
    source = str(settings["WARC_REPLAY"] or "").strip()
    if source.lower() == "wayback":
        return _WAYBACK
    if not re.match("https?://", source, re.IGNORECASE):
        return None
    if not (url := web_url(source)) or re.search(r"\?|\.(?:w?arc|wacz)(?:\.gz)?$", url):
        raise UserError(f"WARC_REPLAY takes an archive's address such as {_WAYBACK}. Download a file first")
    return url.rstrip("/")


def is_offline(settings: BaseSettings) -> bool:
    """Whether every request is answered from files."""
    return bool(settings["WARC_REPLAY"]) and not archive_address(settings)


class MementoArchive:
    """Asks for `ADDRESS/TIMESTAMPid_/URL`, which gives the nearest capture as its server sent it."""

    def __init__(self, crawler: Crawler, address: str, period: Period | None) -> None:
        self._crawler = crawler
        self._period = period
        self._host = host_of(f"{address}/")
        self._prefix = f"{address}/{period.middle if period else datetime.now(UTC):%Y%m%d%H%M%S}id_/"
        self._gap = _WAYBACK_GAP_SECONDS if self._host == host_of(_WAYBACK) else 0.0
        #: Requests wait here and not in the downloader, where they could not be cancelled after a 429.
        self._slots = asyncio.Semaphore(crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        self._pause_ends = 0.0
        #: Why nothing more may be asked in this run.
        self._stop = ""

    async def response(self, request: Request) -> Response | None:
        """The capture that answers `request`, or None if the archive has none of the period."""
        capture = await self._nearest(request)
        is_too_far = capture and self._period and not self._period.holds(captured_at(capture))
        return None if is_too_far else capture

    async def _nearest(self, request: Request) -> Response | None:
        address = self._prefix + request.url
        for _ in range(_MOST_HOPS):
            response = await self._download(request, address)
            is_capture = MEMENTO_DATETIME in response.headers
            location = response.headers.get("Location") if response.status // 100 == 3 else None
            if _RUNTIME_ERROR in response.headers or not (is_capture or location):
                raise self._why_no_capture(response)
            if not location:
                return self._as_original(request, response)
            address = redirect_target(location, response.url) or ""
            inside = _replayed_url(address) if address and host_of(address) == self._host else None
            if is_capture:
                target = inside or redirect_target(location, _captured_url(response) or request.url)
                # A redirect to another spelling of the same page would only find this capture again.
                if not (inside and page_key(inside) == page_key(request.url)):
                    response.headers["Location"] = target or location
                    return self._as_original(request, response)
            elif not inside:
                raise self._unavailable("it redirects to something that is no capture")
        return None

    async def _download(self, request: Request, address: str) -> Response:
        """After the archive's own 429, the pacer holds every request back. A second in a row ends the run."""
        options = replace(options_of(request), trusted=True, to_archive=True, crawl_delay=self._gap)
        async with self._slots:
            for is_last_try in (False, True):
                response = await self._send(make_request(address, options))
                if response.status != 429 or MEMENTO_DATETIME in response.headers:
                    return response
                pause = options.pause_after(response.status, response.headers)
                if is_last_try:
                    self._stop = self._stop or "again after a pause"
                elif pause > LONGEST_WAIT_SECONDS:
                    self._stop = self._stop or f"and asks for a pause of {duration(pause)}"
                elif time.monotonic() > self._pause_ends:
                    self._pause_ends = time.monotonic() + pause
                    say(
                        f"{self._host} answers 429, too many requests. All requests stop for {duration(pause)}."
                    )
        raise self._stopped()

    async def _send(self, asking: Request) -> Response:
        if self._stop:
            raise self._stopped()
        asking.meta.update({"dont_obey_robotstxt": True, "dont_redirect": True, "dont_retry": True})
        try:
            return await self._crawler.engine.download_async(asking)
        except UnansweredError as error:
            if error.skip == Skip.TOO_LARGE:
                raise
            raise self._unavailable(error.detail or error.skip) from None

    def _stopped(self) -> OutageError:
        return OutageError(
            f"{self._host} answers 429, too many requests, {self._stop}. An archive may ban those who go on, "
            "so wait an hour and raise DOWNLOAD_DELAY"
        )

    def _as_original(self, request: Request, response: Response) -> Response:
        url = _captured_url(response) or request.url
        response.headers.pop("Set-Cookie", None)  # These are the archive's own.
        if response.status // 100 == 2 and _depth(url) != _depth(request.url):
            # Archives take `/~smith` and `/~smith/` for one URL, but relative links tell them apart.
            # The site's server would have redirected from one to the other.
            target = origin_of(request.url) + url.removeprefix(origin_of(url))
            headers = {"Location": target, MEMENTO_DATETIME: response.headers[MEMENTO_DATETIME]}
            return dated(Response(request.url, status=302, headers=headers), None)
        is_respelt = page_key(url) == page_key(request.url)
        return dated(response.replace(url=url if is_respelt else request.url, request=None), None)

    def _why_no_capture(self, response: Response) -> UnansweredError:
        """The error for an answer that is the archive's own, and so says nothing about the site."""
        status = response.status
        error = (response.headers.get(_RUNTIME_ERROR) or b"").decode("latin-1")
        if "AccessControlException" in error or status in (403, 451):
            return not_archived("the archive excludes it")
        if status in (400, 404, 410) or "NotInArchive" in error:
            return not_archived()
        if error and status < 500:
            return not_archived(f"the archive cannot play its capture: {error[:200]}")
        return self._unavailable(f"HTTP {status}: {error[:200] or f'no header {MEMENTO_DATETIME}'}")

    def _unavailable(self, cause: str) -> UnansweredError:
        return UnansweredError(Skip.ARCHIVE_DOWN, f"{self._host}: {cause}")


def not_archived(why: str = "") -> UnansweredError:
    return UnansweredError(Skip.NOT_ARCHIVED, why, final=True)


def _replayed_url(address: str) -> str | None:
    """The URL that an address in the archive replays."""
    found = _REPLAY_PATH.search(address)
    return web_url(f"{found[1]}://{found[2]}") if found else None


def _captured_url(capture: Response) -> str | None:
    """The URL of which the capture was made. An archive may answer with the capture of a similar URL."""
    named = _ORIGINAL.search(b",".join(capture.headers.getlist("Link")))
    return web_url(named[1].decode(errors="replace")) if named else _replayed_url(capture.url)


def _depth(url: str) -> int:
    return url.partition("?")[0].count("/")
