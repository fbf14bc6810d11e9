"""A request in the form in which it is recorded and looked up: with no key, password, cookie or proxy credential."""

import re
from base64 import b64decode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import quote, quote_plus

from scrapy import Request
from scrapy.settings import BaseSettings

from topiccrawl.pages.exchange import options_of
from topiccrawl.urls.addresses import web_url

_MASK = b"REDACTED"
#: Any other header may be some service's way to carry a key.
_HARMLESS_HEADERS = frozenset(
    b"Accept Accept-Encoding Accept-Language Content-Type If-Modified-Since If-None-Match Range User-Agent".split()
)
_SECRET_SETTING = re.compile(r".*_(?:KEY|PASSWORD|TOKEN|SECRET|LOGIN)")
_SECRET_HEADER = re.compile(rb"auth|key|token|secret|password", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(rb"([?&][\w-]*(?:key|tokens?|secret|password)=)[^&]*", re.IGNORECASE)
#: A shorter secret can be part of any word. It is sought only as a whole value, in a provider's exchanges.
_DISTINCTIVE_LENGTH = 8


@dataclass(slots=True)
class Asked:
    method: str
    url: str
    headers: list[tuple[bytes, bytes]]
    body: bytes
    #: The secrets to mask in the response, which may repeat them.
    secrets: list[bytes]

    @property
    def variant(self) -> str:
        """A digest of the method, range and body. It is empty for a plain GET."""
        part = dict(self.headers).get(b"Range", b"")
        if self.method == "GET" and not part and not self.body:
            return ""
        return sha256(b"\n".join((self.method.encode(), part, self.body))).hexdigest()[:32]


def masked(data: bytes, secrets: Iterable[bytes]) -> bytes:
    for secret in secrets:
        if len(secret) >= _DISTINCTIVE_LENGTH:
            data = data.replace(secret, _MASK)
        else:
            data = re.sub(rb'(?<=["=])%b(?=["&]|\Z)' % re.escape(secret), _MASK, data)
    return data


class Censor:
    """Takes out of a request the secrets that its headers, its URL and the settings show."""

    def __init__(self, settings: BaseSettings) -> None:
        self._configured = {
            spelling.encode()
            for name, value in settings.items()
            if value
            and isinstance(value, str)
            and settings.getpriority(name)
            and _SECRET_SETTING.fullmatch(str(name))
            for spelling in (value, quote(value, safe=""), quote_plus(value))
        }

    def asked(self, request: Request) -> Asked | None:
        """The request without its secrets, or None if it is not an HTTP or HTTPS request."""
        if not (address := web_url(request.url)):
            return None
        url = address.encode()
        headers = [(name, value) for name, values in request.headers.items() for value in values]
        found = {secret for header in headers for secret in _credentials(*header) if secret}
        if options_of(request).trusted:
            url = _SECRET_PARAMETER.sub(rb"\1" + _MASK, url)
            found |= self._configured
        else:  # A site can repeat only the secrets that it was sent.
            found.update(secret for secret in self._configured if secret in url or secret in request.body)
            found = {secret for secret in found if len(secret) >= _DISTINCTIVE_LENGTH}
        secrets = sorted(found, key=lambda secret: (-len(secret), secret))
        path = url.index(b"/", 8)
        return Asked(
            request.method,
            (url[:path] + masked(url[path:], secrets)).decode(),
            [(name, value) for name, value in headers if name in _HARMLESS_HEADERS],
            masked(request.body, secrets),
            secrets,
        )


def _credentials(name: bytes, value: bytes) -> list[bytes]:
    if not _SECRET_HEADER.search(name):
        return []
    scheme, _, token = value.rpartition(b" ")
    if scheme.lower() == b"basic":
        with suppress(ValueError):
            return [token, b64decode(token)]
    return [token]
