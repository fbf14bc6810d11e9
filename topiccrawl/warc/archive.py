"""Answering requests from a set of WARC files."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from scrapy.http import Headers, Response
from warcio.recordloader import ArcWarcRecord

from topiccrawl.cores import Cores
from topiccrawl.errors import UserError
from topiccrawl.pages.exchange import (
    TRANSFER_HEADERS,
    RequestOptions,
    UnansweredError,
    make_response,
)
from topiccrawl.storage import Skip
from topiccrawl.storage.rows import from_json
from topiccrawl.warc import SOFTWARE
from topiccrawl.warc.dates import Period, dated
from topiccrawl.warc.index import CaptureIndex, Found
from topiccrawl.warc.unpacking import read_body, seekable_files
from topiccrawl.warc.warcio_internals import KEEP_BYTES, next_record


class Stored(NamedTuple):
    """The file and offset of a capture's record, and of the record that has its body."""

    head: tuple[str, int]
    body: tuple[str, int]


class Content(NamedTuple):
    status: int
    headers: Headers
    body: bytes


class Archive:
    def __init__(self, paths: list[Path], period: Period | None = None) -> None:
        with ExitStack() as stack:
            self._files = [file for path in paths for file in stack.enter_context(seekable_files(path))]
            self.cores = stack.enter_context(Cores(__name__, "topiccrawl.pages.parse"))
            self.index = stack.enter_context(closing(CaptureIndex(period)))
            self.size = self.index.add(self._files, self.cores)
            self._open = stack.pop_all()

    def stored(self, found: Found) -> Stored:
        places = found.head, found.body
        return Stored(*((str(self._files[place.file].path), place.offset) for place in places))

    def is_own_recording(self, found: Found) -> bool:
        with _record(str(self._files[found.head.file].path), 0) as first:
            return first.rec_type == "warcinfo" and first.raw_stream.read(len(SOFTWARE)) == SOFTWARE.encode()

    def response(self, found: Found, url: str, options: RequestOptions, max_size: int) -> Response:
        """What the download handler would give or raise, within the same limits."""
        stored = self.stored(found)
        if found.is_failure:
            with _record(*stored.head) as record:
                raise _failure(record)
        return replayed(found._replace(url=url), read_content(stored, url, options, max_size))

    def close(self) -> None:
        self._open.close()


def read_content(stored: Stored, url: str, options: RequestOptions, max_size: int) -> Content:
    with _record(*stored.head) as record:
        if stored.body == stored.head:
            return _content(record, record, url, options, max_size)
        with _record(*stored.body) as original:
            return _content(record if record.http_headers else original, original, url, options, max_size)


def replayed(found: Found, content: Content) -> Response:
    return dated(make_response(found.url, *content), found.moment)


@contextmanager
def _record(path: str, offset: int) -> Iterator[ArcWarcRecord]:
    try:
        with Path(path).open("rb") as stream:
            stream.seek(offset)
            yield next_record(stream)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error


def _failure(record: ArcWarcRecord) -> UnansweredError:
    try:
        failure = from_json(record.raw_stream.read())
        return UnansweredError(Skip(failure["skip"]), failure["detail"], final=failure["final"])
    except (ValueError, KeyError, TypeError):
        raise UserError(
            "the archive has a kind of failure from a newer topiccrawl: upgrade to replay it"
        ) from None


def _content(
    head: ArcWarcRecord, content: ArcWarcRecord, url: str, options: RequestOptions, max_size: int
) -> Content:
    pairs = (tuple(part.encode(errors=KEEP_BYTES) for part in pair) for pair in head.http_headers.headers)
    headers = Headers([pair for pair in pairs if pair[0].lower() not in TRANSFER_HEADERS])
    body = b""
    if options.wants(url, headers):
        body = read_body(content, options.cut_at or (max_size + 1 if max_size else None))
        if not options.cut_at and 0 < max_size < len(body):
            raise UnansweredError(Skip.TOO_LARGE, f"over {max_size:,} bytes")
    return Content(int(head.http_headers.get_statuscode()), headers, body)
