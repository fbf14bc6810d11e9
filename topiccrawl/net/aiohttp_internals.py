"""Everything that relies on undocumented parts of aiohttp, which has no public way to do these things.

requirements.txt therefore gives aiohttp an upper bound. Run tests/net before you raise it.
"""

import asyncio
import ssl
import time
from typing import Self

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from topiccrawl.net.mending import mended, read_raw_reply


class Reply(aiohttp.ClientResponse):
    """A response that knows when its request was sent, and can be mended before aiohttp parses it."""

    sent_at: float
    #: If this is set, the reply is mended, and reading it stops somewhere past this many bytes.
    mend_up_to: int | None = None

    async def start(self, connection: Connection) -> Self:
        # aiohttp calls this method once it has connected and written the request.
        self.sent_at = time.time()
        if self.mend_up_to is not None:
            assert connection.transport is not None
            parser = connection.transport.get_protocol()
            assert isinstance(parser, asyncio.Protocol)
            parser.data_received(mended(await read_raw_reply(connection.transport, self.mend_up_to)))
            parser.connection_lost(None)
        await super().start(connection)
        return self


def mend_reply_to(request: aiohttp.ClientRequest, max_size: int) -> None:
    request.response_class = type("MendedReply", (Reply,), {"mend_up_to": max_size})


async def server_certificate(
    session: aiohttp.ClientSession, url: URL, proxy: URL | None, tls: ssl.SSLContext, seconds: float
) -> bytes:
    """The server's certificate in DER, from a handshake after which nothing is sent."""
    assert session.connector is not None
    probe = aiohttp.ClientRequest("GET", url, loop=asyncio.get_running_loop(), ssl=tls, proxy=proxy)
    async with asyncio.timeout(seconds):
        connection = await session.connector.connect(probe, [], aiohttp.ClientTimeout(sock_connect=seconds))
    try:
        handshake = connection.transport and connection.transport.get_extra_info("ssl_object")
        return handshake.getpeercert(binary_form=True) if handshake else b""
    finally:
        connection.close()
