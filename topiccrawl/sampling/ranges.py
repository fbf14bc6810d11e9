"""The address ranges that the user names, and seeded draws from them."""

import random
import re
from bisect import bisect_right
from ipaddress import collapse_addresses, ip_address, ip_network, summarize_address_range
from itertools import accumulate

from topiccrawl.errors import UserError
from topiccrawl.files.paths import existing_path
from topiccrawl.files.text import read_text
from topiccrawl.net.guard import Address, Network
from topiccrawl.urls.sites import site_host

_COMMENT = re.compile("#.*")
_ENTRY = re.compile(r"""[^\s,;"]+(?:[ \t]+-[ \t]+[^\s,;"]+)?""")


class Ranges:
    def __init__(self, networks: list[Network]) -> None:
        self.networks: list[Network] = [
            *collapse_addresses(network for network in networks if network.version == 4),
            *collapse_addresses(network for network in networks if network.version == 6),
        ]
        self._ends = list(accumulate(network.num_addresses for network in self.networks))
        self.size = self._ends[-1]

    def draw(self, count: int, random_seed: int) -> list[Address]:
        """Distinct addresses, each as likely as any other. A larger `count` only adds to the list."""
        dice = random.Random(random_seed)
        places: dict[int, None] = {}
        while len(places) < min(count, self.size):
            places[dice.randrange(self.size)] = None
        return [self._address_at(place) for place in places]

    def _address_at(self, place: int) -> Address:
        block = bisect_right(self._ends, place)
        return self.networks[block][place - self._ends[block]]

    def private_networks(self) -> list[Network]:
        """The networks that begin and end in private addresses. A wide range that merely contains some is not one."""
        return [
            network
            for network in self.networks
            if network.prefixlen >= 7
            and not (network[0].is_global or network[-1].is_global or network.is_multicast)
        ]


def read_ranges(source: str) -> Ranges:
    """CIDR blocks, single addresses and `FIRST-LAST` spans, from a comma-separated list or a text file."""
    is_file = existing_path(source) is not None
    networks: list[Network] = []
    for number, line in enumerate((read_text(source) if is_file else source).splitlines(), 1):
        for entry in _ENTRY.findall(_COMMENT.sub("", line)):
            try:
                networks += _networks(entry)
            except (ValueError, TypeError):
                place = f"{source}, line {number}" if is_file else "ranges"
                raise UserError(
                    f"{place}: {entry[:80]!r} is not an address range such as 192.0.2.0/24"
                    + ("" if is_file else ", nor a file")
                ) from None
    if not networks:
        raise UserError(f"ranges={source} names no address range")
    return Ranges(networks)


def _networks(entry: str) -> list[Network]:
    first, dash, last = entry.partition("-")
    if dash:
        return list(summarize_address_range(ip_address(first.strip()), ip_address(last.strip())))
    return [ip_network(entry, strict=False)]


def front_page_at(address: Address, port: int) -> str:
    host = f"[{address}]" if address.version == 6 else str(address)
    return {80: f"http://{host}/", 443: f"https://{host}/"}.get(port, f"http://{host}:{port}/")


def address_of(site: str) -> Address | None:
    """The address that stands for a host name in `site`, if one does."""
    host = site_host(site)
    if not (host[-1].isdigit() or host[-1] == "]"):
        return None
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None
