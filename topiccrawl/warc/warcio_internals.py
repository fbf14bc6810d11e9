"""Everything that relies on undocumented parts of warcio, which has no public way to do these things.

requirements.txt therefore gives warcio an upper bound. Run tests/warc before you raise it.
"""

from collections.abc import Iterator
from itertools import islice
from typing import IO

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import BufferedReader, DecompressingBufferedReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

#: The error handler with which headers are decoded, so that encoding them gives the server's bytes again.
KEEP_BYTES = "surrogateescape"
_LONGEST_LINE = 2**20


class BrokenRecordError(Exception):
    def __init__(self, length: int) -> None:
        #: The length that the record claims, or 0 if its head is unreadable.
        self.length = length


class _ShortLines(DecompressingBufferedReader):
    """warcio would read gigabytes without a line end, such as the zeros that a crash leaves, as one header."""

    def readline(self, length: int | None = None) -> bytes:
        line: bytes = super().readline(_LONGEST_LINE if length is None else min(length, _LONGEST_LINE))
        if len(line) == _LONGEST_LINE:
            raise ArchiveLoadFailed("a header without an end")
        return line


def _records(stream: IO[bytes], **options: bool) -> ArchiveIterator:
    records = ArchiveIterator(stream, **options)
    records.reader = _ShortLines(stream)
    return records


def whole_records(stream: IO[bytes]) -> Iterator[tuple[ArcWarcRecord, int, int]]:
    """Each record from the stream's position on, without its body, with its offset and that of the next record."""
    records, length = _records(stream), 0
    try:
        for record in records:
            length = record.length or 0
            offset = records.get_record_offset()
            if record.length is None or record.raw_stream.limit:  # The file ends before the record does.
                raise BrokenRecordError(length)
            length = 0
            yield record, offset, records.offset
    except (ArchiveLoadFailed, EOFError, AttributeError, ValueError):  # The record lacks its fields.
        raise BrokenRecordError(length) from None


def next_record(stream: IO[bytes]) -> ArcWarcRecord:
    records = ArchiveIterator(stream)
    # warcio would read headers that are not UTF-8 as Latin-1, and so change where a redirect leads.
    records.loader.http_parser.decode_header = lambda line: line.decode(errors=KEEP_BYTES)
    return next(records)


def is_one_gzip_stream(stream: IO[bytes]) -> bool:
    """Whether the file was gzipped whole, and not record by record."""
    try:
        list(islice(_records(stream, no_record_parse=True), 2))
    except ArchiveLoadFailed as error:
        return "non-chunked gzip" in error.msg
    return False


def decompresses(encoding: str) -> bool:
    """Whether a record's `content_stream` undoes this Content-Encoding."""
    return encoding in BufferedReader.get_supported_decompressors()
