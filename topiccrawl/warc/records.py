"""Exchanges as WARC 1.1 records.

warcio's writer would percent-encode a header that is not ASCII, and so change where a redirect leads.
"""

import zlib
from base64 import b32encode
from collections.abc import Iterable
from datetime import UTC, datetime
from hashlib import sha1
from http.client import responses
from uuid import uuid4

from scrapy.http import Response

from topiccrawl import __version__
from topiccrawl.pages.exchange import UnansweredError
from topiccrawl.storage.rows import to_json
from topiccrawl.warc import FAILURE, SOFTWARE, VARIANT
from topiccrawl.warc.asking import Asked, masked
from topiccrawl.warc.dates import captured_at

_DATE = "%Y-%m-%dT%H:%M:%S.%fZ"
_GZIP = 31
# Higher levels take longer than all the rest of a crawl, and save a tenth.
_LEVEL = 2
_PRIVATE_HEADERS = frozenset(
    b"Set-Cookie Set-Cookie2 Cookie Authorization Authentication-Info Proxy-Authorization".split()
    + b"Proxy-Authentication-Info Content-Length".split()
)


def info_record(file_name: str) -> bytes:
    lines = [
        f"{SOFTWARE}{__version__}",
        "format: WARC File Format 1.1",
        "description: Bodies are stored decompressed. Cookies and credentials are left out.",
    ]
    fields = {"WARC-Filename": file_name, "Content-Type": "application/warc-fields"}
    return _record("warcinfo", _new_id(), fields, "".join(f"{line}\r\n" for line in lines).encode())


def response_records(asked: Asked, response: Response, truncated: str) -> bytes:
    """`truncated` is the standard's reason for a body that was not read whole, if it was not."""
    body = masked(response.body, asked.secrets)
    headers = [
        (name, masked(value, asked.secrets))
        for name, values in response.headers.items()
        if name not in _PRIVATE_HEADERS
        for value in values
    ]
    status = f"HTTP/1.1 {response.status} {responses.get(response.status, '')}"
    fields = {
        "Content-Type": "application/http; msgtype=response",
        "WARC-Payload-Digest": _digest(body),
        "WARC-Truncated": truncated,
        "WARC-Date": captured_at(response).strftime(_DATE),
    }
    head = _http_head(status, [*headers, (b"Content-Length", b"%d" % len(body))])
    return _with_request(asked, "response", fields, head + body)


def failure_records(asked: Asked, error: UnansweredError) -> bytes:
    failure = to_json({"skip": error.skip, "detail": error.detail, "final": error.final}).encode()
    fields = {"Content-Type": "application/json", FAILURE: str(error.skip)}
    return _with_request(asked, "metadata", fields, masked(failure, asked.secrets))


def _with_request(asked: Asked, kind: str, fields: dict[str, str], block: bytes) -> bytes:
    _, _, host, path = asked.url.split("/", 3)
    answer_id = _new_id()
    length = [(b"Content-Length", b"%d" % len(asked.body))] if asked.body else []
    head = _http_head(f"{asked.method} /{path} HTTP/1.1", [(b"Host", host.encode()), *asked.headers, *length])
    request_fields = {
        "WARC-Target-URI": asked.url,
        "WARC-Concurrent-To": answer_id,
        "Content-Type": "application/http; msgtype=request",
    }
    answer = _record(kind, answer_id, {"WARC-Target-URI": asked.url, VARIANT: asked.variant, **fields}, block)
    return answer + _record("request", _new_id(), request_fields, head + asked.body)


def _http_head(first_line: str, headers: Iterable[tuple[bytes, bytes]]) -> bytes:
    lines = [first_line.encode(), *(b" ".join((name + b":", *value.splitlines())) for name, value in headers)]
    return b"\r\n".join(lines) + b"\r\n\r\n"


def _record(kind: str, record_id: str, fields: dict[str, str], block: bytes) -> bytes:
    """One gzip member, so that readers can seek to it."""
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": record_id,
        "WARC-Date": datetime.now(UTC).strftime(_DATE),
        **fields,
        "WARC-Block-Digest": _digest(block),
        "Content-Length": str(len(block)),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value)
    return zlib.compress(b"WARC/1.1\r\n%b\r\n%b\r\n\r\n" % (head.encode(), block), _LEVEL, _GZIP)


def _new_id() -> str:
    return f"<urn:uuid:{uuid4()}>"


def _digest(data: bytes) -> str:
    return f"sha1:{b32encode(sha1(data, usedforsecurity=False).digest()).decode()}"
