"""`WARC_RECORD`: every exchange with the web, failures included, goes into WARC files."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from topiccrawl.console import say
from topiccrawl.files.paths import user_path
from topiccrawl.pages.exchange import UnansweredError, options_of
from topiccrawl.storage import Skip, StoredStudy
from topiccrawl.text.wording import counted
from topiccrawl.warc.asking import Asked, Censor
from topiccrawl.warc.folder import RecordingFolder
from topiccrawl.warc.records import failure_records, response_records
from topiccrawl.warc.replay import MADE_UP

#: These failures are an archive's and not a site's, so they are not recorded.
_ARCHIVE_FAILURES = (Skip.NOT_ARCHIVED, Skip.ARCHIVE_DOWN)


class RecordMiddleware:
    def __init__(self, crawler: Crawler, folder: RecordingFolder) -> None:
        self._crawler = crawler
        self._folder = folder
        self._censor = Censor(crawler.settings)
        #: A request that an earlier middleware refuses or answers never reaches the web, and is not recorded.
        self._sent: dict[Request, Asked | None] = {}
        self._count = 0
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["WARC_RECORD"]:
            raise NotConfigured
        path = user_path(crawler.settings["WARC_RECORD"])
        is_new = not (path.is_dir() and any(path.glob("*.warc.gz")))
        folder = RecordingFolder(path, crawler.settings.getint("WARC_FILE_BYTES"))
        study = getattr(crawler.spider, "study", None)
        if is_new and isinstance(study, StoredStudy) and (pages := study.count_visits("skip").get("")):
            say(f"Note: {path} will lack the {counted(pages, 'page')} that the study has already.")
        return cls(crawler, folder)

    def process_request(self, request: Request) -> None:
        if not options_of(request).to_archive:
            self._sent[request] = self._censor.asked(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if (asked := self._sent.pop(request, None)) and MADE_UP not in response.flags:
            self._write(response_records(asked, response, _why_truncated(request, response)))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        asked = self._sent.pop(request, None)
        if asked and isinstance(exception, UnansweredError) and exception.skip not in _ARCHIVE_FAILURES:
            self._write(failure_records(asked, exception))

    def _write(self, records: bytes) -> None:
        """Nothing is written during a shutdown, which makes requests fail through no fault of their hosts."""
        if self._crawler.engine and self._crawler.engine.running:
            self._folder.write(records)
            self._count += 1

    def _close(self) -> None:
        self._folder.close()
        path = self._folder.path
        say(f"Recorded {counted(self._count, 'request')}. To repeat the crawl: -s WARC_REPLAY={path}")


def _why_truncated(request: Request, response: Response) -> str:
    options = options_of(request)
    if not options.wants(request.url, response.headers):
        return "unspecified"
    return "length" if len(response.body) == options.cut_at else ""
