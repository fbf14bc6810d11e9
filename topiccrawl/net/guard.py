"""Keeps links and redirects from leading the crawler into a private network."""

import asyncio
import socket
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from itertools import islice
from typing import Self

from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy.crawler import Crawler

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.pages.exchange import UnansweredError
from topiccrawl.urls.skips import Skip

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_LOOPBACK = [ip_network("127.0.0.0/8"), ip_network("::1/128")]
_INTRANETS = [ip_network(block) for block in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")]
_NAT64 = ip_network("64:ff9b::/96")
#: VPNs such as Clash, Surge and sing-box answer each name with an address of this block, and relay what goes there.
_VPN_BLOCK = ip_network("198.18.0.0/15")
_SEEDS_LOOKED_UP = 10
# uvloop looks up two names at a time, so a few dead name servers would make every other host time out.
_LOOKUPS_AT_ONCE = 64


class AddressGuard:
    """Refuses loopback, private and link-local addresses, except where the user has pointed the crawl."""

    def __init__(self, networks: Iterable[Network] = ()) -> None:
        self._networks = list(networks)
        self._hosts: dict[str, None] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        try:
            return cls(ip_network(block.strip()) for block in crawler.settings.getlist("PRIVATE_NETWORKS"))
        except ValueError as error:
            raise UserError(f"PRIVATE_NETWORKS: {error}") from error

    def allow_network(self, network: Network) -> None:
        self._networks.append(network)

    def allow_seed(self, host: str) -> None:
        """Trust a seed's host. A seed at a loopback or intranet address opens that block as well."""
        self._hosts[host] = None
        if address := _literal_address(host):
            blocks = _LOOPBACK if address.is_loopback else [net for net in _INTRANETS if address in net]
            self._networks.extend(block for block in blocks if block not in self._networks)

    def trusts(self, host: str) -> bool:
        return host in self._hosts

    def seed_names(self) -> Iterator[str]:
        return (host for host in self._hosts if host and not _literal_address(host))

    def check_host(self, host: str) -> None:
        """Refuse a host that is written as a private address. Names are checked when they are resolved."""
        if (address := _literal_address(host)) and not self.trusts(host) and not self.permits(address):
            raise UnansweredError(Skip.PRIVATE, host)

    def permits(self, address: Address) -> bool:
        if isinstance(address, IPv6Address):
            embedded = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
            address = address.ipv4_mapped or address.sixtofour or embedded or address
        public = address.is_global and not address.is_multicast
        return public or any(address in network for network in self._networks)


class Resolver(AbstractResolver):
    """Looks up many host names at once."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_LOOKUPS_AT_ONCE)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await asyncio.wrap_future(
            self._threads.submit(socket.getaddrinfo, host, port, family, socket.SOCK_STREAM)
        )
        numeric = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [
            ResolveResult(
                hostname=host, host=str(address[0]), port=port, family=kind, proto=proto, flags=numeric
            )
            for kind, _, proto, _, address in found
        ]

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class GuardedResolver(Resolver):
    """Checks the very addresses that are then connected to, so a name cannot change in between."""

    def __init__(self, guard: AddressGuard) -> None:
        super().__init__()
        self._guard = guard
        self._is_behind_vpn = False

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await super().resolve(host, port, family)
        permitted = [result for result in results if self._guard.permits(ip_address(result["host"]))]
        if not permitted and (relayed := _in_vpn_block(results)) and await self._seeds_show_vpn():
            return relayed
        if not permitted:
            raise UnansweredError(Skip.PRIVATE, host)
        return permitted

    async def _seeds_show_vpn(self) -> bool:
        """Whether a seed's name resolves into the VPN block too.

        The seeds are looked up here, because a resumed crawl may never request them.
        """
        for name in list(islice(self._guard.seed_names(), _SEEDS_LOOKED_UP)):
            if self._is_behind_vpn:
                break
            with suppress(OSError, UnicodeError):
                if _in_vpn_block(await super().resolve(name)) and not self._is_behind_vpn:
                    self._is_behind_vpn = True
                    say(
                        f"The seed {name} resolves into {_VPN_BLOCK}, as behind a VPN, so other names may too."
                    )
        return self._is_behind_vpn


def _in_vpn_block(results: list[ResolveResult]) -> list[ResolveResult]:
    return [result for result in results if ip_address(result["host"]) in _VPN_BLOCK]


@lru_cache(maxsize=10_000)
def _literal_address(host: str) -> Address | None:
    if host == "localhost" or host.endswith(".localhost"):
        return IPv4Address("127.0.0.1")
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None
