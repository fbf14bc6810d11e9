"""Site names, and the parts of a host name.

A site's name is its host in lower-case ASCII, without `www.` or a default port. A site that is only
a part of a host adds its path: `github.com/scrapy`, `cs.example.edu/~ada`.
"""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from topiccrawl.urls.addresses import without_port, without_www
from topiccrawl.urls.platforms import account_path, platform_of

if TYPE_CHECKING:
    from tldextract import TLDExtract

_FRONT_PAGE = re.compile(r"https?://[^/]+/(?:(?:~|%7[Ee])[^/]+/?)?(?:(?:index|default|home)\.\w+)?")
_MIRROR = re.compile(r"(?:www-?\d{1,2}|ww\d|m|mobile|wap|amp)\.")


class HostParts(NamedTuple):
    """`dcs.gla.ac.uk` is `below="dcs"`, `label="gla"`, `suffix="ac.uk"`. An IP address is all label."""

    below: str
    label: str
    suffix: str
    #: The suffix is a company's, and its customers get the names under it (`github.io`).
    hosted: bool


def site_of(url: str) -> str:
    """The site of a `web_url` taken alone: its host, or its account on a shared platform."""
    _, _, authority, path = url.split("/", 3)
    name, is_platform = _host_site(authority)
    if (is_platform or path[:1] == "@") and (account := account_path(name, path)):
        return f"{name}/{account.lower()}"
    return name


@lru_cache(maxsize=20_000)
def _host_site(authority: str) -> tuple[str, bool]:
    host = without_www(authority.rstrip("."))
    platform = platform_of(host)
    return platform or host, platform is not None


def front_page(url: str) -> str:
    """The front page of `site_of(url)`, at the address that `url` uses."""
    scheme, _, authority, path = url.split("/", 3)
    name, is_platform = _host_site(authority)
    return f"{scheme}//{authority}/{account_path(name, path) if is_platform or path[:1] == '@' else ''}"


def is_front_page(url: str) -> bool:
    """Whether a `web_url` is that of a host's front page, or of a `~user` folder's."""
    return _FRONT_PAGE.fullmatch(url) is not None


def without_mirror(site: str) -> str:
    """A site's name less a first label that only picks a server or a screen size: `www2.`, `m.`."""
    mirror = _MIRROR.match(site)
    return site[mirror.end() :] if mirror and host_parts(site_host(site)).below else site


def site_host(site: str) -> str:
    """The host name in a site's name."""
    return without_port(site.partition("/")[0])


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


# Each stage goes through all candidates several times, so a cache that is smaller than their number never hits.
@lru_cache(maxsize=200_000)
def host_parts(host: str) -> HostParts:
    parts = _suffix_list()(host)
    if parts.suffix or not parts.subdomain:
        return HostParts(parts.subdomain, parts.domain, parts.suffix, parts.is_private)
    # The list's own rule for a name that it does not know: the last label is the suffix.
    below, _, label = parts.subdomain.rpartition(".")
    return HostParts(below, label, parts.domain, False)


def own_domain(host: str) -> str:
    """The domain one label left of the public suffix: `gla.ac.uk` for `dcs.gla.ac.uk`."""
    parts = host_parts(host)
    return ".".join(filter(None, (parts.label, parts.suffix)))


def hosts_above(host: str) -> list[str]:
    """The parents of `host`, nearest first, up to its own domain."""
    below = host_parts(host).below
    return [host.split(".", cut)[-1] for cut in range(1, below.count(".") + 2)] if below else []


def other_www_form(url: str) -> str | None:
    """A `web_url` with `www.` put on or taken off, or None where the host is no domain name."""
    scheme, _, authority, rest = url.split("/", 3)
    bare = without_www(authority)
    if not host_parts(without_port(bare)).suffix:
        return None
    return f"{scheme}//{'www.' + bare if bare == authority else bare}/{rest}"
