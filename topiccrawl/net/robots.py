"""The name that the crawler gives, and what robots.txt allows that name.

As in RFC 9309, a missing file allows everything, and an unreachable one nothing.
"""

import asyncio
import re
import time
from collections import Counter, OrderedDict
from dataclasses import dataclass, field
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.settings import Settings

from topiccrawl import __version__
from topiccrawl.errors import UserError
from topiccrawl.net.pacer import Retries
from topiccrawl.pages.exchange import (
    LONGEST_WAIT_SECONDS,
    RequestOptions,
    UnansweredError,
    make_request,
    options_of,
)
from topiccrawl.pages.walls import leads_to_seller
from topiccrawl.urls.addresses import origin_of, redirect_target, web_url
from topiccrawl.urls.skips import Skip

MAX_BYTES = 512 * 1024
MAX_REDIRECTS = 5
_LIFETIME_SECONDS = 24 * 3600
_ORIGINS_KEPT = 20_000
_AGENT_LINE = re.compile(r"\s*user[-\s]*agent[\s:]+([\w*-]*)", re.IGNORECASE)
# Protego also reads the usual misspellings of these.
_KNOWN_LINE = re.compile(
    r"\s*(?:allow|di[sa]+l+[oa]w|crawl[-\s]delay|request[-\s]rate|visit[-\s]time|site-?maps?)\b", re.I
)


class ContactAddon:
    """Puts the user's contact address into the User-Agent."""

    def update_settings(self, settings: Settings) -> None:
        if contact := settings["CONTACT"]:
            if not (contact.isascii() and contact.isprintable()):
                raise UserError("CONTACT must be an e-mail address or URL in plain ASCII")
            # The priority is the project's, so that a USER_AGENT from the command line still wins.
            settings.set("USER_AGENT", f"topiccrawl/{__version__} (+{contact})", priority="project")


class NoRobotsError(UnansweredError):
    """The request was not sent, because its robots.txt could not be read."""


@dataclass(slots=True)
class _Origin:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    read_at: float = 0.0
    #: None allows everything.
    rules: Protego | None = None
    crawl_delay: float = 0.0
    tries_used: int = 0
    failures: list[tuple[Skip, str]] = field(default_factory=list)

    def failure(self, final: bool) -> NoRobotsError:
        """The commonest failure, so that one stray 503 does not make a dead host look as if it blocked us."""
        [(failure, _)] = Counter(self.failures).most_common(1)
        return NoRobotsError(*failure, final=final)


class RobotsMiddleware:
    """A request whose robots.txt cannot be read fails with it, so retrying the request retries the file."""

    def __init__(self, crawler: Crawler, agent: str, retries: Retries) -> None:
        self._crawler = crawler
        self._agent = agent
        self._retries = retries
        self._origins: OrderedDict[str, _Origin] = OrderedDict()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        product_token = settings["USER_AGENT"].partition("/")[0]
        return cls(crawler, settings["ROBOTSTXT_USER_AGENT"] or product_token, Retries(settings))

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt") or not (url := web_url(request.url)):
            return
        name = origin_of(url)
        origin = self._origins.get(name) or self._origins.setdefault(name, _Origin())
        self._origins.move_to_end(name)
        if len(self._origins) > _ORIGINS_KEPT:
            self._origins.popitem(last=False)
        if _is_stale(origin):
            async with origin.lock:
                if _is_stale(origin):
                    await self._read(name, origin)
        if origin.rules and not origin.rules.can_fetch(url, self._agent):
            raise UnansweredError(Skip.ROBOTS)
        if origin.crawl_delay > LONGEST_WAIT_SECONDS:
            raise UnansweredError(Skip.ROBOTS, f"a Crawl-delay of {origin.crawl_delay:.0f} s")
        options_of(request).crawl_delay = origin.crawl_delay

    def sitemaps(self, url: str) -> list[str]:
        """The sitemaps that the robots.txt of `url` names, if it has been read."""
        origin = self._origins.get(origin_of(url))
        return list(origin.rules.sitemaps) if origin and origin.rules else []

    def crawl_delay(self, url: str) -> float:
        """The seconds between two requests that the robots.txt of `url` asks for, if it has been read."""
        origin = self._origins.get(origin_of(url))
        return origin.crawl_delay if origin else 0

    def forget_failures(self) -> None:
        for origin in self._origins.values():
            origin.tries_used, origin.failures = 0, []

    def refuse_if_down(self, url: str) -> None:
        """Raise `NoRobotsError` if this run has given up on the robots.txt of `url`."""
        origin = self._origins.get(origin_of(url))
        if origin and origin.tries_used >= self._retries.tries:
            raise origin.failure(final=True)

    async def _read(self, name: str, origin: _Origin) -> None:
        self.refuse_if_down(f"{name}/")
        try:
            text = await self._download(f"{name}/robots.txt")
        except UnansweredError as error:
            origin.tries_used += self._retries.tries_used(error)
            skip = Skip.ROBOTS_DOWN if error.skip is Skip.SERVER_ERROR else error.skip
            origin.failures.append((skip, error.detail))
            raise origin.failure(final=origin.tries_used >= self._retries.tries) from None
        origin.rules = parse_rules(text, self._agent) if text else None
        origin.crawl_delay = (origin.rules and origin.rules.crawl_delay(self._agent)) or 0.0
        origin.read_at, origin.tries_used, origin.failures = time.time(), 0, []

    async def _download(self, url: str | None) -> str:
        """The file's text, which is empty if the server gives none."""
        for _ in range(MAX_REDIRECTS + 1):
            if url is None:
                break
            request = make_request(url, RequestOptions(cut_at=MAX_BYTES))
            request.meta["dont_obey_robotstxt"] = True
            response: Response = await self._crawler.engine.download_async(request)
            if response.status in (502, 504):  # A proxy answers so for a host that it cannot reach.
                raise UnansweredError(Skip.UNREACHABLE, f"HTTP {response.status}")
            if failure := self._retries.failure_of(response.status):
                raise failure
            if response.status // 100 == 2:
                return response.body.decode("utf-8-sig", errors="replace")
            front = f"{origin_of(url)}/"
            url = redirect_target(response.headers.get("Location"), url) if response.status < 400 else None
            if url and leads_to_seller(front, url):
                break  # A parked domain sends every URL to its seller, whose rules are not the domain's.
        return ""


def parse_rules(text: str, agent: str) -> Protego:
    """The rules of a robots.txt, simplified in two ways before Protego reads them.

    Protego copies each rule for every agent that it applies to, so all other crawlers are given one name.
    It also ends a run of `User-agent` lines at a line that it does not know, so such lines are left out.
    """
    ours = {"*", *re.findall(r"[\w-]+", agent.lower())}

    def simplified(line: str) -> str:
        if not (found := _AGENT_LINE.match(line)):
            return line if _KNOWN_LINE.match(line) else ""
        name = found[1] if found[1] == "*" else found[1].lower().strip("*")
        return f"User-agent: {name if name in ours else 'another crawler'}"

    return Protego.parse("\n".join(map(simplified, text.splitlines())))


def _is_stale(origin: _Origin) -> bool:
    return time.time() - origin.read_at > _LIFETIME_SECONDS
