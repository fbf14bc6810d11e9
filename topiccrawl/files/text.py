"""A user's file as bytes or text, whatever its encoding or compression."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from functools import cache
from typing import IO

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 2**30
_CHUNK_BYTES = 2**24
_MEASURED_FIRST_BYTES = 8 * _CHUNK_BYTES

# A file that starts with more null characters than this is no text. Some exports leave a stray one.
_LOOKED_AT_BYTES, _MOST_NULLS = 1000, 2
_OUTSIDE_ASCII = re.compile(r"[^\0-\x7f]")
DECOMPRESSORS = (
    (re.compile(b"\x1f\x8b"), gzip.open),
    (re.compile(b"\xfd7zXZ\x00"), lzma.open),
    (re.compile(b"BZh[1-9]1AY&SY"), bz2.open),
)


def read_text(path: FilePath) -> str:
    """The text of a file, without a byte-order mark, its line ends as they were saved."""
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str = "The file") -> str:
    """`data` as text. `name` is for messages."""
    if (encoding := encoding_of(data)) is None:
        raise UserError(f"{name} is not a text file. Save it as UTF-8 text or CSV.")
    text = data.decode(encoding, errors="replace")
    if not encoding.startswith("utf") and (letter := _OUTSIDE_ASCII.search(text)):
        around = text[max(0, letter.start() - 20) : letter.end() + 20]
        _tell_guess(
            name, encoding, next(word for word in re.split(r"[\t\r\n,;]", around) if not word.isascii())
        )
    return text


@cache  # Some commands read a file more than once.
def _tell_guess(name: str, encoding: str, words: str) -> None:
    """An older encoding can only be guessed, and only the user can see whether the guess is right."""
    say(f"Note: {name} is read as {encoding}. If {words!r} is misspelt, save the file as UTF-8.")


def encoding_of(data: bytes) -> str | None:
    """Python's name for the encoding of `data`, or None if it is not text."""
    # Most commands read no text file, and start faster without these.
    from turbohtml.detect import detect
    from w3lib.encoding import resolve_encoding

    found = detect(data)
    if found.bom:
        encoding = "utf-8-sig" if found.encoding == "UTF-8-SIG" else "utf-16"
    else:  # ASCII may be only the start of a file.
        encoding = "utf-8" if data.isascii() else resolve_encoding(found.encoding or "") or "utf-8"
    encoding = "gb18030" if encoding == "gbk" else encoding
    start = data[:_LOOKED_AT_BYTES].decode(encoding, errors="replace")
    return None if start.count("\0") > _MOST_NULLS else encoding


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, unpacked if it is gzip, xz or bzip2."""
    try:
        with user_path(path).open("rb") as stream:
            return unpack(read_limited(stream, str(path)), str(path))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from error


def unpack(data: bytes, name: str) -> bytes:
    """`data` decompressed, or as it is if it was not compressed."""
    for signature, open_compressed in DECOMPRESSORS:
        if signature.match(data):
            try:
                with open_compressed(io.BytesIO(data)) as stream:
                    return read_limited(stream, name)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise UserError(f"{name} is damaged or cut off: {error}.") from error
    return data


def read_limited(stream: IO[bytes] | io.BufferedIOBase, name: str) -> bytes:
    """All of `stream`, unless that is more than the limit."""
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        content.write(chunk)
        check_size(content.tell(), name)
        if content.tell() == _MEASURED_FIRST_BYTES and stream.seekable():
            _check_rest(stream, content.tell(), name)
    return content.getvalue()


def _check_rest(stream: IO[bytes] | io.BufferedIOBase, size: int, name: str) -> None:
    """Read to the end and go back. Nothing is kept, so refusing a file takes little memory."""
    position = stream.tell()
    while chunk := stream.read(_CHUNK_BYTES):
        check_size(size := size + len(chunk), name)
    stream.seek(position)


def check_size(size: int, name: str) -> None:
    """Refuse content that is too large to hold in memory."""
    if size > MAX_FILE_BYTES:
        raise UserError(f"{name} holds more than the limit of {MAX_FILE_BYTES >> 20:,} MB. Split it.")
