"""What a study holds, as plain data."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec


def timestamp() -> str:
    """The time now, as a study writes it: ISO 8601 in UTC, which sorts as text."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class Skip(StrEnum):
    """Why a URL gave no page. The values are stored, so they never change."""

    MEDIA = "media file"
    TRAP = "crawler trap"
    TOO_DEEP = "too deep"
    URL_TOO_LONG = "URL too long"
    ROBOTS = "forbidden by robots.txt"
    PRIVATE = "private address"

    REDIRECT = "redirect"
    BAD_REDIRECT = "bad redirect"
    SITEMAP = "sitemap"
    NOT_FOUND = "not found"
    REFUSED = "refused by the server"
    NOT_HTML = "not HTML"
    TOO_LARGE = "too large"
    DUPLICATE = "duplicate"
    DEFAULT_PAGE = "default server page"
    DROPPED = "dropped by a pipeline"

    UNREACHABLE = "host unreachable"
    ROBOTS_DOWN = "robots.txt unavailable"
    CERTIFICATE = "bad certificate"
    TIMEOUT = "timeout"
    SERVER_ERROR = "server error"
    SLOW_DOWN = "asked to slow down"
    NOT_ARCHIVED = "not in the archive"


#: Decided without asking for the URL, so no budget pays for them.
FREE_SKIPS = frozenset({Skip.MEDIA, Skip.TRAP, Skip.TOO_DEEP, Skip.URL_TOO_LONG, Skip.ROBOTS, Skip.PRIVATE})
#: Decided by a setting alone, so the next run decides again.
SETTING_SKIPS = frozenset({Skip.TOO_DEEP, Skip.URL_TOO_LONG, Skip.PRIVATE})
#: May be over by the next run, which tries again.
PASSING_SKIPS = frozenset(
    {Skip.UNREACHABLE, Skip.ROBOTS_DOWN, Skip.CERTIFICATE, Skip.TIMEOUT, Skip.SERVER_ERROR, Skip.SLOW_DOWN}
    | {Skip.NOT_ARCHIVED}
)


class Link(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A study has a hundred for each page, and these are built and decoded several times as fast as named tuples."""

    url: str
    #: `site_of(url)`: the target's host or platform account, before any roll-up.
    site: str
    anchor: str


@dataclass(slots=True)
class Page:
    """What became of one URL: a stored page, or with `skip` set, the reason why there is none."""

    key: str
    url: str
    #: `site_of(url)`, before any roll-up.
    site: str
    status: int = 0
    skip: str = ""
    title: str = ""
    #: The kind of crawl that fetched it, and in which of the study's waves.
    crawl: str = ""
    wave: int = 0
    depth: int = 0
    fetched_at: str = ""
    #: When the page was first stored or last seen to differ.
    changed_at: str = ""
    relevance: float | None = None
    relevant: bool | None = None
    text: str = ""
    links: list[Link] = field(default_factory=list, metadata={"serializer": msgspec.to_builtins})  # for feeds
    #: JSON values that spiders and pipelines keep with the page. `why` prints the lines under "why".
    notes: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Site:
    """A seed or a candidate, with its verdict."""

    site: str
    #: seed, included or rejected
    status: str
    step: str = ""
    layer: int | None = None
    reason: str = ""
    pages: int = 0
    #: complete, capped, partial, dead, blocked, script-only, moved or pending; empty for a rejected site
    crawl_state: str = ""
    #: The front page, at the address under which the site was seen.
    url: str = ""
    title: str = ""
    #: Hosts below the site are part of it.
    subhosts: bool = False
    #: The names that a moved seed had before.
    aliases: list[str] = field(default_factory=list)
    #: JSON values behind the verdict: `checks` as [rule, passed, detail], and `sources` with strengths.
    evidence: dict[str, Any] = field(default_factory=dict)

    @property
    def is_member(self) -> bool:
        return self.status != "rejected"


class SiteLink(NamedTuple):
    source: str
    target: str
    weight: int
