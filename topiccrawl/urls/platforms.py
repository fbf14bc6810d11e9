"""Which account of a shared platform a URL belongs to."""

import re

from topiccrawl.files.shipped import shipped_entries, shipped_lines

_OWN_PAGES = shipped_entries("topiccrawl.urls", "platform_pages.txt")
_RENAMED = {
    "x.com": "twitter.com",
    "fb.com": "facebook.com",
    "threads.com": "threads.net",
    "discordapp.com": "discord.com",
    "telegram.me": "t.me",
}
_EDITION = re.compile(r"(?:m|mobile|web|old|[a-z]{2}|[a-z]{2}-[a-z]{2})\.")
# Anyone can run Mastodon or PeerTube, so their accounts are told by their shape and not by their host.
_FEDERATED_ACCOUNT = re.compile(r"@\w[\w.]*(?:@[\w.-]+)?(?=$|[/?])")


def _pattern(shape: str) -> str:
    """A regular expression for a shape of platforms.txt, whose one group is the account."""
    dropped, _, kept = re.escape(shape).replace(r"\*", "[^/?&]+").removeprefix(r"\(").rpartition(r"\)")
    return f"{dropped}({kept})"


_LINES = shipped_lines("topiccrawl.urls", "platforms.txt")
_SHAPES = {
    host: re.compile("|".join(map(_pattern, shapes)), re.IGNORECASE) for host, *shapes in _LINES if shapes
}
_HOMEPAGE_PLATFORMS = frozenset(host for host, *_ in _LINES[_LINES.index(["[homepages]"]) + 1 :])


def platform_of(host: str) -> str | None:
    """The platform that `host` serves, in any edition (`m.facebook.com`, `de.linkedin.com`)."""
    if host not in _SHAPES and (edition := _EDITION.match(host)):
        host = host[edition.end() :]
    host = _RENAMED.get(host, host)
    return host if host in _SHAPES else None


def account_path(host: str, path: str) -> str:
    """The path of the account that `path` (given without its first slash) belongs to, or else ``""``."""
    if host not in _SHAPES:
        return found[0] if (found := _FEDERATED_ACCOUNT.match(path)) else ""
    found = _SHAPES[host].match(path)
    account = found[found.lastindex or 0] if found else ""
    is_platforms_page = account.lower() in _OWN_PAGES or account.lower().endswith((".php", ".html", ".htm"))
    return "" if is_platforms_page else account


def is_account(site: str) -> bool:
    """Whether a site is a social or code account, which someone keeps beside a site of their own."""
    host, _, path = site.partition("/")
    return bool(path) and host not in _HOMEPAGE_PLATFORMS and (host in _SHAPES or path[0] == "@")


def homepage_account(host: str) -> str:
    """The account that a platform of homepages also serves as the host `NAME.platform`, or else ``""``."""
    name, _, platform = host.partition(".")
    is_account_host = platform in _HOMEPAGE_PLATFORMS and not platform_of(host) and name not in _OWN_PAGES
    return f"{platform}/{name}" if is_account_host and account_path(platform, name) else ""
