"""Replies that break the rules of HTTP in ways that browsers put up with.

aiohttp refuses them, so such a URL is asked once more, on a connection that the server is told to close.
All that arrives is put into good form here, and then handed to aiohttp's parser.
"""

import asyncio
import re
import zlib
from contextlib import suppress

#: A server that keeps the connection open has finished when it has been silent for this long.
_SILENCE_SECONDS = 3
_HEAD_BYTES = 300_000
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\x00\r]*)")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]+)[ \t]*(?:;[^\n]*|\r)?\n")


async def read_raw_reply(transport: asyncio.Transport, max_size: int) -> bytes:
    """Take the transport away from its protocol, read all that the server sends, and hang up."""
    reader = asyncio.StreamReader()
    transport.set_protocol(asyncio.StreamReaderProtocol(reader))
    try:
        raw = bytearray(await reader.read(_HEAD_BYTES))
        with suppress(TimeoutError, OSError):
            # Chunk markers take room too, and a body over the limit must still be over it without them.
            while not 0 < 2 * max_size < len(raw) - _HEAD_BYTES:
                async with asyncio.timeout(_SILENCE_SECONDS):
                    if not (more := await reader.read(_HEAD_BYTES)):
                        break
                raw += more
    finally:
        transport.abort()
    return bytes(raw)


def mended(raw: bytes) -> bytes:
    """The reply without its malformed header lines, and with all that followed the head as its body."""
    head, *rest = _END_OF_HEAD.split(raw.lstrip(), maxsplit=1)
    if not rest:
        return raw
    status, *lines = head.splitlines()
    fields, body = [], rest[0]
    for found in filter(None, map(_FIELD.fullmatch, lines)):
        name, value = found[1].lower(), found[2].strip()
        if name == b"transfer-encoding":
            body = _unchunked(body) if _CHUNK_SIZE.match(body) else body
        elif name == b"content-encoding" and value.lower() == b"gzip":
            # Under this name aiohttp does not decompress the body, so `gunzipped` can.
            fields.append(b"Content-Encoding: x-gzip")
        elif name not in (b"content-length", b"connection"):
            fields.append(b"%b: %b" % (found[1], value))
    return b"\r\n".join([status, *fields, b"Connection: close", b"Content-Length: %d" % len(body), b"", body])


def gunzipped(body: bytes, max_size: int) -> bytes:
    """The gzip stream, whatever follows it and even if it is cut short, to one byte more than `max_size`."""
    return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, max_size + 1 if max_size else 0)


def _unchunked(body: bytes) -> bytes:
    """The content of the chunks, up to the last one or the first that is malformed."""
    chunks, start = [], 0
    while (head := _CHUNK_SIZE.match(body, start)) and (size := int(head[1], 16)):
        chunks.append(body[head.end() : head.end() + size])
        start = min(head.end() + size + len(b"\r\n"), len(body))
    return b"".join(chunks)
