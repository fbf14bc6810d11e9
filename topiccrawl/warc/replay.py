"""`WARC_REPLAY`: every request is answered from WARC files, with no network, or from an online archive."""

import asyncio
from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.settings import BaseSettings

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.pages.exchange import UnansweredError, options_of
from topiccrawl.shell import quoted
from topiccrawl.storage import Skip, StoredStudy
from topiccrawl.text.wording import counted
from topiccrawl.warc import is_passing_failure
from topiccrawl.warc.asking import Censor
from topiccrawl.warc.dates import Period, replay_period
from topiccrawl.warc.memento import MementoArchive, archive_address, is_offline, not_archived

if TYPE_CHECKING:
    from topiccrawl.warc.ahead import ReadAhead

#: The flag of a response that no server gave.
MADE_UP = "made-up"
#: With any of these settings, some middleware must see every request.
_MIDDLEWARE_SETTINGS = ("DOWNLOADER_MIDDLEWARES", "HTTPCACHE_ENABLED", "WARC_RECORD")


class ReplayAddon:
    """Refuses archive settings that do not fit together, and lifts the delay where no host is asked."""

    def update_settings(self, settings: BaseSettings) -> None:
        if is_offline(settings):
            settings.set("DOWNLOAD_DELAY", 0, priority="cmdline")
        elif (
            settings["WARC_REPLAY"] == ""
        ):  # An unset shell variable gives this. The user meant to stay offline.
            raise UserError("WARC_REPLAY is empty: name a WARC file or a folder of them, or wayback")
        elif settings["REPLAY_DATE"] and not settings["WARC_REPLAY"]:
            raise UserError("REPLAY_DATE needs an archive: add -s WARC_REPLAY=wayback, or name a WARC file")


def refuse_other_date(study: StoredStudy, settings: BaseSettings) -> None:
    """Refuse to add pages of another date to a study. Settings are not remembered, so a rerun could do that."""
    runs = study.runs()
    earlier = runs[-1].get("settings", {}) if runs else {}
    date = earlier.get("REPLAY_DATE", "")
    if date == str(settings["REPLAY_DATE"] or "") or not study.count_visits("skip").get(""):
        return
    if not date:
        raise UserError(f"{study.name} holds pages of no REPLAY_DATE: name a new study for the past")
    raise UserError(
        f"{study.name} holds the web of {date}: add -s WARC_REPLAY={quoted(earlier['WARC_REPLAY'])} "
        f"-s REPLAY_DATE={quoted(date)} to go on with it, or name a new study for another time"
    )


class ReplayMiddleware:
    """An answer does not depend on what was asked before, so a replay can be resumed or shared by workers."""

    def __init__(self, crawler: Crawler) -> None:
        period = replay_period(crawler.settings)
        self._source: MementoArchive | _Files
        if address := archive_address(crawler.settings):
            self._source = MementoArchive(crawler, address, period)
            what = f"the archive at {address}"
        else:
            self._source = _Files(crawler, period)
            what = self._source.description
        say(f"Replaying {what}.")
        if period:
            say(f"Captures {period} are used, the nearest to {period.middle:%Y-%m-%d} first.")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["WARC_REPLAY"]:
            raise NotConfigured
        return cls(crawler)

    @property
    def ahead(self) -> "ReadAhead | None":
        """The reader to which a crawl announces its next URLs. An online archive has none."""
        return self._source.ahead if isinstance(self._source, _Files) else None

    def lacks(self, request: Request) -> bool:
        """Whether the request is sure to end as not archived, if robots.txt lets it through."""
        return isinstance(self._source, _Files) and self._source.lacks(request)

    async def process_request(self, request: Request) -> Response | None:
        if isinstance(self._source, MementoArchive) and options_of(request).trusted:
            return None  # Requests to the archive itself and to providers go to the live web.
        try:
            return await self._capture(request)
        except UnansweredError as error:
            # Archives often leave robots.txt out, and that forbids nothing.
            if error.skip == Skip.NOT_ARCHIVED and request.url.endswith("/robots.txt"):
                return Response(request.url, status=404, flags=[MADE_UP])
            raise

    async def _capture(self, request: Request) -> Response:
        """A temporary failure counts as not archived, unless topiccrawl recorded it: then it is replayed."""
        if not (response := await self._source.response(request)):
            raise not_archived()
        if is_passing_failure(response.status) and not (
            isinstance(self._source, _Files) and self._source.is_own_recording(request)
        ):
            raise not_archived(f"its capture is an HTTP {response.status}")
        return response


class _Files:
    """Answers requests from WARC files, as `MementoArchive` does from an online archive."""

    def __init__(self, crawler: Crawler, period: Period | None) -> None:
        from topiccrawl.warc.ahead import ReadAhead  # Other crawls need not wait for warcio's import.
        from topiccrawl.warc.archive import Archive
        from topiccrawl.warc.captures import archive_files

        source = crawler.settings["WARC_REPLAY"]
        paths = archive_files(str(source))
        self._archive = Archive(paths, period)
        if not self._archive.size:
            wanted = f"{period}: change REPLAY_DATE or REPLAY_MARGIN_DAYS" if period else "to replay"
            raise UserError(f"{source} holds no web response {wanted}")
        self.description = (
            f"{counted(self._archive.size, 'capture')} from {counted(len(paths), 'file')}, offline"
        )
        self._censor = Censor(crawler.settings)
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._has_middleware = any(crawler.settings[name] for name in _MIDDLEWARE_SETTINGS)
        self.ahead = ReadAhead(self._archive, self._max_size)
        crawler.signals.connect(self._archive.close, signals.engine_stopped)

    def lacks(self, request: Request) -> bool:
        if self._has_middleware or request.url.endswith("/robots.txt") or self.ahead.has(request.url):
            return False
        asked = self._censor.asked(request)
        return not (asked and self._archive.index.find(asked.url, asked.variant))

    def is_own_recording(self, request: Request) -> bool:
        asked = self._censor.asked(request)
        found = self._archive.index.find(asked.url, asked.variant) if asked else None
        return found is not None and self._archive.is_own_recording(found)

    async def response(self, request: Request) -> Response | None:
        await asyncio.sleep(0)  # Nothing else here would let Ctrl-C or the progress line have a turn.
        asked = self._censor.asked(request)
        options, max_size = options_of(request), request.meta.get("download_maxsize", self._max_size)
        is_plain = asked and not asked.variant and asked.url == request.url and not options.cut_at
        if is_plain and max_size == self._max_size and (taken := self.ahead.take(request.url)):
            response, options.parsed = taken
            return response
        if not (asked and (found := self._archive.index.find(asked.url, asked.variant))):
            return None
        url = request.url if found.url == asked.url else found.url
        return self._archive.response(found, url, options, max_size)
