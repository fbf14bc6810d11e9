"""Keeping a sample to a part of the web, such as `edu.cn`."""

import re
from collections.abc import Sequence

from topiccrawl.urls.addresses import web_url
from topiccrawl.urls.sites import site_host, site_of

_SUFFIX = re.compile(r"[\w-]+(?:\.[\w-]+)*")


def parse_suffixes(written: str) -> list[str]:
    """The suffixes in a comma-separated list, spelt as host names are stored.

    >>> parse_suffixes("*.EDU.cn, .中国")
    ['edu.cn', 'xn--fiqs8s']
    """
    suffixes = []
    for part in written.split(","):
        name = part.strip().strip("*.")
        if not _SUFFIX.fullmatch(name) or not (url := web_url(f"http://{name}/")):
            raise ValueError(f"{part.strip()!r} is not the end of a host name, such as edu.cn")
        suffixes.append(site_of(url))
    return suffixes


def is_under(site: str, suffixes: Sequence[str]) -> bool:
    """Whether the site's host ends in one of `suffixes`, in whole labels."""
    host = f".{site_host(site)}"
    return any(host.endswith(f".{suffix}") for suffix in suffixes)
