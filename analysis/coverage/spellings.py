"""One identity for all the ways in which lists, indexes and archives spell a page's URL."""

import re
from urllib.parse import unquote, unquote_plus

from topiccrawl.urls.addresses import page_key, web_url, without_port
from topiccrawl.urls.sites import site_of

# Most URLs need no parser. Group 1 is the host, and group 2 the path if there is nothing in it to clean.
plain_url = re.compile(
    r"""(?:https?://)?(?:www\.)?((?:[a-z0-9-]++\.)++[a-z][a-z0-9-]*+)
        (?: ((?:/[\w~-][\w.~,()!*+:=@&$'-]*+)*+)/?\Z | [/?\#] )""",
    re.ASCII | re.VERBOSE,
).match
_INDEX_PAGE = re.compile(r"/(?:index|default)\.(?:s?html?|php|aspx?|jsp)\Z", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+-]*:(?!\d+(?:/|\Z))", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?:[\w-]+\.)+[\w-]+\.?(?:[:/?#]|\Z)|localhost\b|\[")


def identify(written: str) -> tuple[str, str] | None:
    """The site and the identity of a URL, with or without its scheme. None for any other text.

    A crawl keeps these URLs apart, since a server may. A collection that holds any of them holds the page:

    >>> {identify(url) for url in ("a.org/b/", "HTTPS://www.A.org:443/%62/index.html#top", "http://a.org/b")}
    {('a.org', 'a.org/b')}
    """
    plain = plain_url(written)
    if plain and (path := plain[2]) is not None:
        return site_of(f"http://{plain[1]}{path}/"), plain[1] + _without_index(path)
    if not (url := full_url(written)):
        return None
    path, _, query = page_key(url).partition("?")
    host, slash, path = path.partition("/")
    # Bytes that are not UTF-8, as in old Chinese sites' URLs, must stay distinct.
    identity = host + _without_index(unquote(slash + path, errors="backslashreplace").rstrip("/"))
    if query:
        pairs = sorted(unquote_plus(pair, errors="backslashreplace") for pair in query.split("&"))
        identity += "?" + "&".join(pairs)
    return site_of(url), identity


def full_url(written: str) -> str | None:
    text = written.strip().strip('"<>').removeprefix("//")
    if _SCHEME.match(text):
        return web_url(text)
    return web_url(f"http://{text}") if _BARE_HOST.match(text) else None


def _without_index(path: str) -> str:
    return _INDEX_PAGE.sub("", path) if "." in path else path


def at_host(url: str, host: str) -> str:
    """A `web_url` with another host, and its own port."""
    scheme, _, authority, rest = url.split("/", 3)
    port = authority.removeprefix(without_port(authority))
    return f"{scheme}//{f'[{host}]' if ':' in host else host}{port}/{rest}"
