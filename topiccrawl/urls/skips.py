"""Why a URL gave no page, and which of those reasons last."""

from enum import StrEnum


class Skip(StrEnum):
    """The values are stored, so they never change."""

    MEDIA = "media file"
    TRAP = "crawler trap"
    TOO_DEEP = "too deep"
    URL_TOO_LONG = "URL too long"
    IGNORED = "ignored by a pattern"
    DOCUMENT = "document, not wanted"
    ROBOTS = "forbidden by robots.txt"
    PRIVATE = "private address"

    REDIRECT = "redirect"
    BAD_REDIRECT = "bad redirect"
    SITEMAP = "sitemap"
    NOT_FOUND = "not found"
    REFUSED = "refused by the server"
    NOT_HTML = "not HTML"
    TOO_LARGE = "too large"
    ENCRYPTED = "encrypted document"
    SCANNED = "document without text"
    BROKEN_DOCUMENT = "broken document"
    PARKED = "parked domain"
    DUPLICATE = "duplicate"
    DEFAULT_PAGE = "default server page"
    DROPPED = "dropped by a pipeline"

    UNREACHABLE = "host unreachable"
    ROBOTS_DOWN = "robots.txt unavailable"
    CERTIFICATE = "bad certificate"
    TIMEOUT = "timeout"
    SERVER_ERROR = "server error"
    SLOW_DOWN = "asked to slow down"
    CHALLENGE = "bot challenge"
    COOKIE_WALL = "cookie wall"
    UNDRAWN = "waiting for the browser"
    OUTDATED = "waiting to be read with other selectors"
    NO_WORD_READER = "Word file, and no reader installed"
    NO_PROXY = "proxy unavailable"
    ERROR = "error in a component"
    NOT_ARCHIVED = "not in the archive"
    ARCHIVE_DOWN = "archive unavailable"


#: These URLs are never requested, so they do not count against a budget.
FREE_SKIPS = frozenset(
    {Skip.MEDIA, Skip.TRAP, Skip.TOO_DEEP, Skip.URL_TOO_LONG, Skip.IGNORED, Skip.ROBOTS, Skip.PRIVATE}
    | {Skip.DOCUMENT}
)
#: These follow from a setting or an argument, so a run with another value decides them again.
SETTING_SKIPS = frozenset(
    {Skip.ROBOTS, Skip.TOO_LARGE, Skip.TOO_DEEP, Skip.URL_TOO_LONG, Skip.IGNORED, Skip.PRIVATE, Skip.DOCUMENT}
)
#: These failures may be ours or may pass, so they are never facts, and the next run tries again.
PASSING_SKIPS = frozenset(
    {Skip.UNREACHABLE, Skip.ROBOTS_DOWN, Skip.CERTIFICATE, Skip.TIMEOUT, Skip.SERVER_ERROR, Skip.SLOW_DOWN}
    | {Skip.ERROR, Skip.UNDRAWN, Skip.OUTDATED, Skip.NO_WORD_READER}
    | {Skip.REFUSED, Skip.CHALLENGE, Skip.COOKIE_WALL, Skip.NO_PROXY, Skip.NOT_ARCHIVED, Skip.ARCHIVE_DOWN}
)
#: These say what the URL is, whoever asks, so one crawl's capture serves every other.
FACT_SKIPS = frozenset(
    {Skip.REDIRECT, Skip.BAD_REDIRECT, Skip.NOT_FOUND, Skip.NOT_HTML}
    | {Skip.ENCRYPTED, Skip.SCANNED, Skip.BROKEN_DOCUMENT, Skip.PARKED}
)
