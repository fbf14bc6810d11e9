"""Archives and bodies that warcio cannot read as they are."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import brotli
import zstandard
from warcio.recordloader import ArcWarcRecord

from topiccrawl.errors import UserError
from topiccrawl.files.paths import is_shown
from topiccrawl.warc.captures import ARCHIVE_NAME, ArchiveFile
from topiccrawl.warc.warcio_internals import decompresses, is_one_gzip_stream

_MOST_BYTES = 2**31
_DEEPEST_PACKING = 3
# Web pages pack to about a tenth of their size.
_MOST_GROWTH = 100
_LEAST_ROOM_BYTES = 2**28


class _Room:
    """The limit on what one archive may unpack to, with the archives nested in it."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        self._left = max(_LEAST_ROOM_BYTES, _MOST_GROWTH * archive.stat().st_size)

    def copy(self, packed: IO[bytes] | io.BufferedIOBase, copy: IO[bytes]) -> None:
        while chunk := packed.read(2**20):
            self._left -= copy.write(chunk)
            if self._left < 0:
                raise UserError(
                    f"{self._archive} unpacks to more than {_MOST_GROWTH} times its size. "
                    "If it is sound, unpack it yourself and name the WARC files"
                )


@contextmanager
def seekable_files(path: Path) -> Iterator[list[ArchiveFile]]:
    """`path` itself, or temporary copies of what is packed in it: a WACZ, or a file that was gzipped whole."""
    with ExitStack() as folders:
        yield list(_unpacked(ArchiveFile(path, str(path)), _Room(path), folders))


def _unpacked(file: ArchiveFile, room: _Room, folders: ExitStack, depth: int = 0) -> Iterator[ArchiveFile]:
    with file.path.open("rb") as stream:
        is_zip = stream.read(4) == b"PK\x03\x04"
        stream.seek(0)
        is_packed = is_zip or is_one_gzip_stream(stream)
    if depth == _DEEPEST_PACKING or not is_packed:
        yield file
        return
    folder = folders.enter_context(TemporaryDirectory(prefix="topiccrawl-"))
    copies: list[ArchiveFile] = []
    try:
        for name, packed in _wacz_members(file) if is_zip else [(file.name, gzip.open(file.path))]:  # noqa: SIM115
            copies.append(ArchiveFile(Path(folder, str(len(copies))), name))
            with packed, copies[-1].path.open("wb") as copy:
                room.copy(packed, copy)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UserError(f"{file.name} is damaged or cut off: {error}") from error
    except OSError as error:
        raise UserError(f"cannot unpack {file.name} into {folder}: {error.strerror}") from error
    if not copies:
        raise UserError(f"{file.name} is a zip file that holds no WARC file")
    for inner in copies:
        yield from _unpacked(inner, room, folders, depth + 1)


def _wacz_members(file: ArchiveFile) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(file.path) as wacz:
        for member in sorted(wacz.namelist()):
            if ARCHIVE_NAME.fullmatch(member) and is_shown(Path(member)):
                yield f"{member} in {file.name}", wacz.open(member)


def read_body(record: ArcWarcRecord, limit: int | None) -> bytes:
    """The first `limit` bytes of a response's body, decompressed."""
    body: bytes = record.content_stream().read(limit)
    encoding = record.http_headers.get_header("Content-Encoding", "").strip().lower()
    if not decompresses(encoding):
        # Some tools store the body decompressed and keep its header, so what does not unpack is taken as it is.
        with suppress(brotli.error, zstandard.ZstdError):
            if encoding == "br":
                return brotli.Decompressor().process(body, output_buffer_limit=limit or _MOST_BYTES)[:limit]
            if encoding == "zstd":
                reader = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(body), read_across_frames=True)
                return reader.read(limit or -1)
    return body
