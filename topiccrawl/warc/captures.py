"""Finding WARC and ARC files, and listing what they have captured."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from warcio.recordloader import ArcWarcRecord

from topiccrawl.console import say, show_status
from topiccrawl.cores import Cores
from topiccrawl.errors import UserError
from topiccrawl.files.paths import existing_path, named_files
from topiccrawl.warc import FAILURE, VARIANT
from topiccrawl.warc.warcio_internals import BrokenRecordError, whole_records

ARCHIVE_NAME = re.compile(r".*\.(?:w?arc(?:\.gz)?(?:\.open)?|wacz)", re.IGNORECASE)
_LONGEST_HEAD = 4096
_PART_BYTES = 2**20
_GZIP_MARK = b"\x1f\x8b\x08"

Item = TypeVar("Item")


class ArchiveFile(NamedTuple):
    """A WARC or ARC file in which each record can be sought."""

    path: Path
    #: What messages call it, since `path` may be a temporary copy.
    name: str


class Capture(NamedTuple):
    url: str
    date: str
    #: This is `response`, `revisit` or `failure`.
    kind: str
    #: 0 for a failure, and for a revisit that leaves its headers to the original.
    status: int
    location: str
    variant: str
    truncated: bool
    digest: str
    #: The server's IP address, where the archive has it.
    address: str
    offset: int


class _Part(NamedTuple):
    """What was read of a file, from the record at `start` to the one at `end`."""

    start: int | None
    items: list[Any]
    end: int
    #: If the record at `end` is unreadable, the length that it claims.
    broken: int | None


def archive_files(sources: str) -> list[Path]:
    """The files that a path, a folder or a pattern names, or several of these separated by commas."""
    found: list[Path] = []
    for source in [sources] if existing_path(sources) else filter(None, map(str.strip, sources.split(","))):
        if not (files := named_files(source, ARCHIVE_NAME)):
            raise UserError(f"there is no WARC file at {source}")
        found += files
    return list(dict.fromkeys(found))


def captures(
    files: Sequence[ArchiveFile], cores: Cores, convert: Callable[[Capture], Item]
) -> Iterator[tuple[int, Item]]:
    """Each whole capture in `files`, converted, with its file's place among them.

    The cores read a file in parts, and each guesses where its first record begins. A part counts only if it begins
    where the one before it has ended. A last record that is cut off, as by a kill, is left out.
    """
    paths = [file.path for file in files]
    ranges = [
        (file, start, start + _PART_BYTES)
        for file, path in enumerate(paths)
        for start in range(0, path.stat().st_size or 1, _PART_BYTES)
    ]
    calls = ((paths[file], start, stop, convert) for file, start, stop in ranges)
    parts = cores.map(_guess_part, calls, len(ranges))
    ends: list[int | None] = [0] * len(paths)
    for done, (file, _, stop), part in zip(count(), ranges, parts):
        show_status(f"Reading the archive: {done / len(ranges):.0%}")
        if (end := ends[file]) is None or end >= stop:
            continue
        if part.start != end:
            part = _read_part(paths[file], end, stop, convert)
        yield from ((file, item) for item in part.items)
        ends[file] = part.end if part.broken is None else None
        if part.broken is not None:
            _explain_end(files[file], part.end, part.broken)
    show_status("")


def _guess_part(path: Path, start: int, stop: int, convert: Callable[[Capture], object]) -> _Part:
    """Read from the first bytes after `start` that look like the beginning of a record."""
    with path.open("rb") as stream:
        mark = _GZIP_MARK if stream.read(len(_GZIP_MARK)) == _GZIP_MARK else b"WARC/1."
        stream.seek(start)
        skipped = start and stream.read(stop - start + len(mark) - 1).find(mark)
    return _Part(None, [], 0, None) if skipped < 0 else _read_part(path, start + skipped, stop, convert)


def _read_part(path: Path, start: int, stop: int, convert: Callable[[Capture], object]) -> _Part:
    found: list[Capture] = []
    with path.open("rb") as stream:
        stream.seek(end := start)
        try:
            for record, offset, end in whole_records(stream):
                if capture := _capture(record, offset):
                    found.append(capture)
                if end >= stop:
                    break
            broken = None if end else 0
        except BrokenRecordError as error:
            broken = error.length
    return _Part(start, list(map(convert, found)), end, broken)


def _explain_end(file: ArchiveFile, start: int, length: int) -> None:
    """An unreadable record is an error, unless it is the last one and was only cut off."""
    left = file.path.stat().st_size - start
    if not start and not length and left:
        raise UserError(f"{file.name} is not a WARC or ARC file")
    if left > length + _LONGEST_HEAD:
        raise UserError(f"{file.name} is damaged at byte {start:,}")
    say(f"Note: {file.name} is cut off at byte {start:,}; what comes before is used.")


def _capture(record: ArcWarcRecord, offset: int) -> Capture | None:
    if record.rec_type not in ("response", "revisit", "metadata"):
        return None
    fields = {name.lower(): value for name, value in record.rec_headers.headers}
    kind = "failure" if FAILURE.lower() in fields else record.rec_type
    http = record.http_headers
    code = http.get_statuscode() if http else ""
    if kind == "metadata" or (kind == "response" and not code.isdecimal()):
        return None
    return Capture(
        fields.get("warc-target-uri") or fields.get("uri", ""),
        fields.get("warc-date") or fields.get("archive-date", ""),
        kind,
        int(code) if code.isdecimal() else 0,
        http.get_header("Location", "") if code.startswith("3") else "",
        fields.get(VARIANT.lower(), ""),
        "warc-truncated" in fields,
        fields.get("warc-payload-digest", ""),
        fields.get("warc-ip-address") or fields.get("ip-address", ""),
        offset,
    )
