"""The Internet Archive, or another Memento archive with addresses like its own, as a web that can be asked."""

import asyncio
import re
import time
from dataclasses import replace
from datetime import UTC, datetime

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from topiccrawl.errors import UserError
from topiccrawl.pages.exchange import UnansweredError, make_request, options_of
from topiccrawl.urls.addresses import host_of, page_key, redirect_target, web_url
from topiccrawl.urls.skips import Skip
from topiccrawl.warc.dates import MEMENTO_DATETIME, Period, captured_at, dated

#: The meta key of a request to the archive itself, which is neither replayed nor recorded.
TO_ARCHIVE = "to_archive"

_WAYBACK = "https://web.archive.org/web"
# The Internet Archive's limit is 600 captures a minute, and it asks clients to stay within 80% of that.
_WAYBACK_GAP_SECONDS = 60 / 480
_PAUSE_AFTER_429_SECONDS = 60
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
        self._not_before = 0.0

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
            if not (location := response.headers.get("Location")) or response.status // 100 != 3:
                if is_capture:
                    return self._as_original(request, response)
                self._raise_if_failure(response)
                return None
            address = redirect_target(location, response.url) or ""
            inside = _REPLAY_PATH.search(address) if address and host_of(address) == self._host else None
            if is_capture:
                target = f"{inside[1]}://{inside[2]}" if inside else redirect_target(location, request.url)
                # A redirect to another spelling of the same page would only find this capture again.
                if not (inside and target and page_key(target) == page_key(request.url)):
                    response.headers["Location"] = target or location
                    return self._as_original(request, response)
            elif not inside:
                raise self._unavailable("it redirects to something that is no capture")
        return None

    async def _download(self, request: Request, address: str) -> Response:
        await asyncio.sleep(max(0, self._not_before - time.monotonic()))
        asking = make_request(address, replace(options_of(request), trusted=True, crawl_delay=self._gap))
        asking.meta.update({TO_ARCHIVE: True, "dont_obey_robotstxt": True, "dont_redirect": True})
        try:
            return await self._crawler.engine.download_async(asking)
        except UnansweredError as error:
            if error.skip == Skip.TOO_LARGE:
                raise
            raise self._unavailable(error.detail or error.skip) from None

    def _as_original(self, request: Request, response: Response) -> Response:
        named = _ORIGINAL.search(b",".join(response.headers.getlist("Link")))
        url = web_url(named[1].decode(errors="replace")) if named else None
        is_respelt = url and page_key(url) == page_key(request.url)
        response.headers.pop("Set-Cookie", None)  # These are the archive's own.
        return dated(response.replace(url=url if is_respelt else request.url, request=None), None)

    def _raise_if_failure(self, response: Response) -> None:
        """An answer without a date is the archive's own, and says nothing about the site."""
        if response.status == 429 and "Retry-After" not in response.headers:
            self._not_before = time.monotonic() + _PAUSE_AFTER_429_SECONDS
        if response.status not in (400, 403, 404, 410, 451):
            raise self._unavailable(f"HTTP {response.status} without the header {MEMENTO_DATETIME}")

    def _unavailable(self, cause: str) -> UnansweredError:
        return UnansweredError(Skip.ARCHIVE_DOWN, f"{self._host}: {cause}")
