"""Text files of any size, line by line."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from topiccrawl.errors import UserError
from topiccrawl.files.text import DECOMPRESSORS, encoding_of

_HEAD_BYTES = 2**18
MAX_LINE_CHARACTERS = 2**24
_BLOCK_CHARACTERS = 2**20


@contextmanager
def unpacked(path: Path) -> Iterator[io.BufferedReader]:
    """The file's bytes, decompressed if they are gzip, xz or bzip2. It may be a pipe."""
    try:
        with path.open("rb") as file:
            opener = next((opener for sign, opener in DECOMPRESSORS if sign.match(file.peek(16))), None)
            yield io.BufferedReader(opener(file) if opener else file, _HEAD_BYTES)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def line_blocks(stream: io.BufferedReader, name: str) -> Iterator[list[str]]:
    """The lines, without their ends, many thousands at a time."""
    head = stream.peek(_HEAD_BYTES)
    # A character that is cut in two would rule its encoding out.
    if (encoding := encoding_of(head[: head.rfind(b"\n") + 1] or head)) is None:
        raise UserError(f"{name} is not a study, a URL list, a CDX index or a WARC file")
    text: IO[str] = io.TextIOWrapper(stream, encoding, errors="replace")
    while block := text.read(_BLOCK_CHARACTERS):
        rest = text.readline(MAX_LINE_CHARACTERS)
        if len(rest) == MAX_LINE_CHARACTERS:
            raise UserError(
                f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters: put one URL on each"
            )
        yield (block + rest).removesuffix("\n").split("\n")
