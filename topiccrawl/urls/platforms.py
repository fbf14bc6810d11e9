"""Which account of a shared platform a URL belongs to."""

import re

from topiccrawl.word_file import shipped_entries, shipped_lines

_OWN_PAGES = shipped_entries("topiccrawl.urls", "platform_pages.txt")
_RENAMED = {"x.com": "twitter.com", "fb.com": "facebook.com"}
_EDITION = re.compile(r"(?:m|mobile|web|old|[a-z]{2}|[a-z]{2}-[a-z]{2})\.")
_NAME = r"[^/?]+"
_SHAPES = {
    host: re.compile("|".join(re.escape(shape).replace(r"\*", _NAME) for shape in shapes), re.IGNORECASE)
    for host, *shapes in shipped_lines("topiccrawl.urls", "platforms.txt")
}


def platform_of(host: str) -> str | None:
    """The platform that `host` serves, in any edition (`m.facebook.com`, `de.linkedin.com`)."""
    if host not in _SHAPES and (edition := _EDITION.match(host)):
        host = host[edition.end() :]
    host = _RENAMED.get(host, host)
    return host if host in _SHAPES else None


def account_path(platform: str, path: str) -> str:
    """The start of `path` (given without its first slash) that names an account, or else ``""``."""
    found = _SHAPES[platform].match(path)
    if not found or found[0].lower() in _OWN_PAGES or found[0].lower().endswith((".php", ".html", ".htm")):
        return ""
    return found[0]
