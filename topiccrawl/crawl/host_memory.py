"""What a run learns about hosts: the cookies that their redirects insist on, and which have gone down."""

from collections import OrderedDict

from scrapy.http import Response

from topiccrawl.net.robots import NoRobotsError
from topiccrawl.pages.exchange import UnansweredError
from topiccrawl.urls.addresses import host_of
from topiccrawl.urls.sites import own_domain
from topiccrawl.urls.skips import PASSING_SKIPS, Skip

#: After this many pages in a row have failed, and its front page too, a host is left alone for the rest of the run.
FAILURES_IN_A_ROW = 10
_DOMAINS_WITH_COOKIES = 5000
_COOKIES_PER_DOMAIN = 20


class HostMemory:
    def __init__(self) -> None:
        self._cookies: OrderedDict[str, dict[str, str]] = OrderedDict()
        self._failures: dict[str, tuple[int, Skip]] = {}

    def keep_cookies(self, redirect: Response) -> None:
        """Only a redirect's cookies are kept: some servers repeat a redirect until they get them back."""
        for header in redirect.headers.getlist("Set-Cookie"):
            pair = header.decode("latin-1").partition(";")[0].strip()
            if "=" in pair and pair.isascii() and pair.isprintable():
                jar = self._cookies.setdefault(own_domain(host_of(redirect.url)), {})
                jar[pair.partition("=")[0]] = pair
                if len(jar) > _COOKIES_PER_DOMAIN:
                    del jar[next(iter(jar))]
        if len(self._cookies) > _DOMAINS_WITH_COOKIES:
            self._cookies.popitem(last=False)

    def cookies(self, url: str) -> str:
        """The Cookie header for `url`."""
        return "; ".join(self._cookies.get(own_domain(host_of(url)), {}).values()) if self._cookies else ""

    def forget_failures(self) -> None:
        self._failures.clear()

    def note_answer(self, host: str) -> None:
        self._failures.pop(host, None)

    def note_failure(self, host: str, error: UnansweredError) -> None:
        # HTTP 500 is a page's own fault, and a failure that the robots.txt cache repeats costs nothing.
        if error.status == 500 or isinstance(error, NoRobotsError):
            return
        if error.skip in PASSING_SKIPS and error.skip != Skip.NOT_ARCHIVED:
            self._failures[host] = (self._failures.get(host, (0,))[0] + 1, error.skip)

    def is_in_doubt(self, host: str) -> bool:
        """Whether the host has just reached the limit of failures in a row, and has not asked for a pause."""
        count, skip = self._failures.get(host, (0, None))
        return count == FAILURES_IN_A_ROW and skip != Skip.SLOW_DOWN

    def check(self, host: str) -> None:
        if (failures := self._failures.get(host)) and failures[0] >= FAILURES_IN_A_ROW:
            raise UnansweredError(failures[1], f"not asked, after {FAILURES_IN_A_ROW} failures in a row")
