"""The connections that requests go over, and what their errors mean."""

import ssl
import zlib
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self, cast

import aiohttp
import aiohttp_socks
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from yarl import URL

from topiccrawl.net import extension
from topiccrawl.net.aiohttp_internals import Reply, mend_reply_to, server_certificate
from topiccrawl.net.guard import AddressGuard, GuardedResolver, Resolver
from topiccrawl.net.proxies import Proxies, is_socks
from topiccrawl.net.tls import client_context
from topiccrawl.pages.exchange import UnansweredError, options_of
from topiccrawl.urls.skips import Skip

_CONNECT_SECONDS = 15
_HEADER_LINE_BYTES = 65_536
_HEADER_LINES = 500


class _HungUpError(aiohttp.ClientError):
    """Replaces the errors after which aiohttp would ask again at once, without the delay between requests."""


_SOCKS_ERRORS = (
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyTimeoutError,
)
#: `failure_of` turns each of these into an `UnansweredError`.
NETWORK_ERRORS = (aiohttp.ClientError, OSError, EOFError, ValueError, zlib.error, *_SOCKS_ERRORS)
_CAUSES: dict[type[Exception], str] = {
    aiohttp.ClientConnectorDNSError: "its name is not found",
    aiohttp.ClientConnectorError: "no connection",
    aiohttp.ClientConnectorSSLError: "no version or cipher of TLS in common",
    aiohttp.ClientHttpProxyError: "the proxy gets no connection to it",
    aiohttp_socks.ProxyError: "the proxy gets no connection to it",
    _HungUpError: "it hung up",
    aiohttp.ClientResponseError: "its reply is not valid HTTP",
    aiohttp.ClientPayloadError: "its reply is cut short or badly compressed",
    zlib.error: "its reply is badly compressed",
}


@dataclass(slots=True)
class Route:
    """Where a request goes, and through which proxy."""

    url: URL
    host: str
    proxy: URL | None
    #: The user has named the host, so its address may be private.
    trusted: bool


class Client:
    """The crawl's connections.

    It is a Scrapy extension, so that a mistake in the proxy or certificate settings stops a crawl before it starts.
    """

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._proxies = Proxies(settings)
        self.tls = _tls_context(settings)
        source = settings["DOWNLOAD_BIND_ADDRESS"]
        self._source = (source, 0) if isinstance(source, str) else source
        self._sessions: dict[Resolver | URL, aiohttp.ClientSession] = {}
        self._trusting = Resolver()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def _guard(self) -> AddressGuard:
        """The guard is looked up late, because extensions cannot find each other while they are built."""
        return extension(self._crawler, AddressGuard)

    @cached_property
    def _guarded(self) -> GuardedResolver:
        return GuardedResolver(self._guard)

    @cached_property
    def _unchecked_tls(self) -> ssl.SSLContext:
        return client_context(None, verifies=False)

    def route(self, request: Request) -> Route:
        """Raises `UnansweredError` if the host is written as a private address."""
        url = URL(request.url, encoded=True)
        host = (url.raw_host or "").rstrip(".")
        trusted = options_of(request).trusted or self._guard.trusts(host)
        if not trusted:
            self._guard.check_host(host)
        return Route(url, host, self._proxies.choose(request, url.scheme, host), trusted)

    async def send(self, request: Request, route: Route, seconds: float, mend_up_to: int | None) -> Reply:
        """The reply with its body unread. `seconds` limits the whole exchange, the body included."""
        headers = {
            name.decode(): b", ".join(values).decode(errors="replace")
            for name, values in request.headers.items()
            if values
        }
        proxy, proxy_headers = _http_proxy(route.proxy), None
        # The site must not see the password, so only a plain request to a proxy carries it among its own headers.
        if "Proxy-Authorization" in headers and (not proxy or route.url.scheme == "https"):
            proxy_headers = {"Proxy-Authorization": headers.pop("Proxy-Authorization")}
        if mend_up_to is not None:
            headers["Connection"] = "close"
        reply = await self._session(route).request(
            request.method,
            route.url,
            data=request.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=proxy,
            proxy_headers=proxy_headers,
            timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=_CONNECT_SECONDS),
            middlewares=(partial(_send_once, mend_up_to),),
        )
        return cast(Reply, reply)

    async def certificate(self, route: Route) -> bytes:
        """The server's own certificate, from a handshake that checks nothing and after which nothing is sent."""
        session, proxy = self._session(route), _http_proxy(route.proxy)
        return await server_certificate(session, route.url, proxy, self._unchecked_tls, _CONNECT_SECONDS)

    def _session(self, route: Route) -> aiohttp.ClientSession:
        """There is one session for each resolver, and one for each SOCKS proxy."""
        way: Resolver | URL
        if route.proxy and is_socks(route.proxy):
            way = route.proxy
        else:  # Behind a proxy, the only name that is looked up here is the proxy's own.
            way = self._trusting if route.trusted or route.proxy else self._guarded
        if way not in self._sessions:
            self._sessions[way] = aiohttp.ClientSession(
                connector=self._connector(way),
                cookie_jar=aiohttp.DummyCookieJar(),
                response_class=Reply,
                max_line_size=_HEADER_LINE_BYTES,
                max_field_size=_HEADER_LINE_BYTES,
                max_headers=_HEADER_LINES,
            )
        return self._sessions[way]

    def _connector(self, way: Resolver | URL) -> aiohttp.TCPConnector:
        options: dict[str, Any] = {"ssl": self.tls, "limit": 0, "keepalive_timeout": 4}
        if isinstance(way, URL):
            return _socks_connector(way, **options)
        return aiohttp.TCPConnector(resolver=way, ttl_dns_cache=300, local_addr=self._source, **options)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()
        for resolver in (self._guarded, self._trusting):
            await resolver.close()


def download_session(settings: BaseSettings, url: str, **options: Any) -> aiohttp.ClientSession:
    """A session for large files, with the crawl's name, certificate authorities and proxy.

    The user has named the host of `url`, so the address guard does not apply.
    """
    address, tls = URL(url), _tls_context(settings)
    proxy = Proxies(settings).for_host(address.scheme, address.raw_host or "")
    return aiohttp.ClientSession(
        connector=_socks_connector(proxy, ssl=tls)
        if proxy and is_socks(proxy)
        else aiohttp.TCPConnector(ssl=tls),
        proxy=_http_proxy(proxy),
        headers={"User-Agent": settings["USER_AGENT"], "Accept-Encoding": "identity"},
        auto_decompress=False,
        **options,
    )


def _tls_context(settings: BaseSettings) -> ssl.SSLContext:
    return client_context(
        settings["CA_CERTIFICATES"], verifies=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
    )


def _socks_connector(proxy: URL, **options: Any) -> aiohttp.TCPConnector:
    return aiohttp_socks.ProxyConnector.from_url(str(proxy), rdns=True, **options)


def _http_proxy(proxy: URL | None) -> URL | None:
    return proxy if proxy and not is_socks(proxy) else None


async def _send_once(
    mend_up_to: int | None, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    if mend_up_to is not None:
        mend_reply_to(request, mend_up_to)
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
        raise _HungUpError from None


def is_malformed(error: Exception) -> bool:
    """Whether the host answered, but in a form that aiohttp refuses."""
    return type(error) in (aiohttp.ClientResponseError, aiohttp.ClientPayloadError)


def certificate_fault(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    """Why the certificate was refused, if it was. Each kind of connector wraps this in another error."""
    while error and type(error) is not ssl.SSLCertVerificationError:
        error = error.__cause__
    return cast(ssl.SSLCertVerificationError | None, error)


def failure_of(error: Exception, route: Route | None) -> UnansweredError:
    """What one of the `NETWORK_ERRORS` means. The error's own text is not used, as it can hold a password."""
    if fault := certificate_fault(error):
        return UnansweredError(Skip.CERTIFICATE, fault.verify_message, final=True)
    if isinstance(error, TimeoutError | aiohttp_socks.ProxyTimeoutError):
        return UnansweredError(Skip.TIMEOUT)
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp_socks.ProxyConnectionError):
        return UnansweredError(Skip.NO_PROXY, "no connection to it")
    if isinstance(error, aiohttp.ClientConnectorDNSError) and route and route.proxy:
        return UnansweredError(Skip.NO_PROXY, "its name is not found")
    if isinstance(error, aiohttp.ClientHttpProxyError) and error.status == 407:
        return UnansweredError(Skip.NO_PROXY, "it asks for a password", final=True)
    if isinstance(error, aiohttp_socks.ProxyError) and error.error_code is None:
        return UnansweredError(Skip.NO_PROXY, "it wants another password, or does not speak SOCKS5")
    return UnansweredError(Skip.UNREACHABLE, _CAUSES.get(type(error), type(error).__name__))
