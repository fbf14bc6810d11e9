"""Turning addresses into host names."""

import asyncio
import socket
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

from topiccrawl.errors import UserError
from topiccrawl.files.text import read_text
from topiccrawl.net.guard import Address
from topiccrawl.sampling.ranges import address_of
from topiccrawl.storage.documents import Documents
from topiccrawl.urls.addresses import web_url

_HOSTS_FILE = Path("/etc/hosts")


def read_names(path: str | Path) -> dict[Address, list[str]]:
    """A file in the format of `/etc/hosts`: on each line an address, and then its names."""
    names: dict[Address, list[str]] = defaultdict(list)
    for line in read_text(path).splitlines():
        with suppress(ValueError):
            address, *hosts = line.partition("#")[0].translate(str.maketrans(',;"', "   ")).split()
            names[ip_address(address)] += _host_names(hosts)
    return dict(names)


class Namer:
    """Names an address by the user's list, and failing that by reverse DNS."""

    def __init__(self, listing: str | None, reverse_dns: bool) -> None:
        self._listed = read_names(listing) if listing else {}
        if listing and not any(self._listed.values()):
            raise UserError(f"{listing} has no line with an address and then a host name")
        self._reverse_dns = reverse_dns
        self._asked: set[Address] = set()

    async def name_sites(self, sites: Iterable[str], stored: Documents) -> None:
        """Store the names of the sites that are only addresses. A stored name stays, even if DNS has lost it."""
        addresses = {address for site in sites if (address := address_of(site))} - self._asked
        self._asked |= addresses
        found = await asyncio.gather(*map(self._names, addresses))
        stored.put({str(address): names for address, names in zip(addresses, found, strict=True) if names})

    async def _names(self, address: Address) -> list[str]:
        if address in self._listed:
            return self._listed[address]
        if address.is_loopback:  # No name server can know this machine's own addresses.
            return read_names(_HOSTS_FILE).get(address, []) if _HOSTS_FILE.is_file() else []
        if not self._reverse_dns:
            return []
        try:
            name, aliases, _ = await asyncio.to_thread(socket.gethostbyaddr, str(address))
        except (OSError, UnicodeError):
            return []
        return _host_names([name, *aliases])


def _host_names(written: list[str]) -> list[str]:
    return [url.split("/")[2].rstrip(".") for name in written if (url := web_url(f"http://{name}/"))]
