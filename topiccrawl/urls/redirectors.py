"""Links that only pass a visitor on: wrappers, which spell out their target, and short links, which do not."""

import re
from functools import lru_cache
from urllib.parse import unquote

from topiccrawl.files.shipped import shipped_entries
from topiccrawl.urls.addresses import host_of, web_url

_MOST_WRAPPERS = 5
_SHORTENERS = shipped_entries("topiccrawl.urls", "shorteners.txt")
# A firm's own shortener has a tiny name under a country code, and a path that is no word: `nyti.ms/3xK9aB2`.
_SHORT_SHAPE = re.compile(r"https?://\w{1,6}\.[a-z]{2}/(?=\w*[A-Z])(?=\w*[a-z])(?=\w*\d)[^\W_]{5,10}")

# A URL in a query is not enough, as share buttons, sign-in pages and translators carry one too.
_PASSING_PATH = re.compile(
    r"""(?:^|/)(?:l|r|url|sinaurl|out|outbound|outgoing|outlink|go|goto|go-wild|away|exit|leave|leaving|jump|click
              |link|links|linkout|linkfilter|ext|external|extlink|redir|redirect|redirector|redirection)
       (?:[-_]?(?:to|url|link))?(?:\.\w{2,5})?/?$""",
    re.IGNORECASE | re.VERBOSE,
)
_PASSING_HOST = re.compile(r"(?:l|lm|link|links|out|go|away|exit|redirect|href|\w+\.safelinks)\.")
_STAYING_PATH = re.compile(r"log-?(?:in|out)|sign-?(?:in|out)|auth|sso|share", re.IGNORECASE)
_TARGET_PARAMETER = re.compile(
    r"(?:^|[&;])(?:(?:[qurz]|ur[li]|to|go|goto|link|href|target|dest|destination|redirect|redir|uddg)"
    r"(?:_?(?:ur[li]|to))?=|^)(https?(?::|%3A)[^&]+)",
    re.IGNORECASE,
)
_AMP_CACHE = re.compile(
    r"https?://(?:[\w-]+\.cdn\.ampproject\.org/[cv]|(?:www\.)?google\.[a-z.]+/amp)/(s/)?([\w-]+\.[\w.-]+(?:/.*)?)"
)
_MAIL_GUARD = re.compile(r"https?://urldefense\.(?:com|us)/v3/__(.+?)__;")


def unwrapped(url: str) -> str:
    """The `web_url` that a click on `url` leads to, as far as `url` itself tells.

    >>> unwrapped("https://www.google.com/url?q=https%3A%2F%2Fb.org%2Fa&sa=D")
    'https://b.org/a'
    """
    for _ in range(_MOST_WRAPPERS):
        # Every link of every page comes this way, and few hold a second address.
        if url.find("http", 8) < 0 and "amp" not in url:
            break
        written = _wrapped_in(url)
        if not (target := written and web_url(written)):
            break
        url = target
    return url


def _wrapped_in(url: str) -> str | None:
    if cached := _AMP_CACHE.match(url):
        return f"http{'s' if cached[1] else ''}://{cached[2]}"
    if guarded := _MAIL_GUARD.match(url):
        return guarded[1]
    path, _, query = url.split("/", 3)[3].partition("?")
    passes_on = _PASSING_PATH.search(path) or (not path and _PASSING_HOST.match(host_of(url)))
    if not passes_on or _STAYING_PATH.search(path) or not (found := _TARGET_PARAMETER.search(query)):
        return None
    return found[1] if "://" in found[1] else unquote(found[1])


def is_short_link(url: str) -> bool:
    """Whether a `web_url` is worth asking for only to learn where it redirects to."""
    _, _, authority, path = url.split("/", 3)
    return bool(path) and (_is_shortener(authority) or bool(_SHORT_SHAPE.fullmatch(url)))


@lru_cache(maxsize=1000)
def _is_shortener(authority: str) -> bool:
    return host_of(f"http://{authority}/") in _SHORTENERS
