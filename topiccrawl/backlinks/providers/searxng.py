"""SearXNG: your own instance of a search engine that asks other engines."""

import time
from difflib import get_close_matches
from urllib.parse import unquote, urlencode

from ada_url import URL
from scrapy import Request
from scrapy.http import Response
from w3lib.url import url_query_parameter

from topiccrawl.backlinks.provider import (
    ApiProvider,
    PassingError,
    ProviderError,
    Reply,
    Target,
    json_of,
    search_hits,
    status_error,
)

# The instance's bot detection refuses a request without these.
_HEADERS = {"Accept": "application/json, text/html;q=0.9", "Accept-Language": "en"}
_LIMITER = "its limiter allows 4 JSON queries an hour: switch it off, or add this machine to pass_ip"
# An instance suspends a failing engine for 180 seconds. Six waits that double from 3 seconds outlast that.
_SUSPENSION_SECONDS = 180
_FIRST_WAIT_SECONDS = 3


class SearxngProvider(ApiProvider):
    searches = True
    max_queries = 1000

    def set_up(self) -> None:
        address = self.address("SEARXNG_URL", needed="the address of a SearXNG instance")
        self._url = address.removesuffix("/search")
        self._engines = [name.strip() for name in self.setting("SEARXNG_ENGINES").split(",") if name.strip()]
        #: For each query, the engines that gave its latest page.
        self._sources: dict[str, set[str]] = {}
        self._failing_since: dict[str, float] = {}
        written = URL(self.setting("SEARXNG_URL"))
        if written.username:
            self.sign_in(unquote(written.username), unquote(written.password))

    def check_request(self) -> Request | None:
        return Request(f"{self._url}/config", headers=_HEADERS) if self._engines else None

    def check(self, response: Response) -> None:
        """Refuse unknown names in SEARXNG_ENGINES, which the instance would ignore without a word."""
        known = [engine["name"] for engine in json_of(response).get("engines", [])]
        if known and (unknown := [name for name in self._engines if name not in known]):
            guess = get_close_matches(unknown[0].lower(), known, n=1)
            hint = f"did you mean {guess[0]}?" if guess else f"{self._url}/config lists its engines"
            raise ProviderError(f"SEARXNG_ENGINES names {unknown[0]}, which the instance lacks; {hint}")

    def request(self, target: Target, page: int) -> Request:
        query = {"q": target.search_query(), "format": "json", "pageno": page, "language": "all"}
        if self._engines:
            query["engines"] = ",".join(self._engines)
        return Request(f"{self._url}/search?{urlencode(query)}", headers=_HEADERS)

    def read(self, response: Response) -> Reply:
        body = json_of(response)
        if response.status == 403:
            raise ProviderError("HTTP 403: add json to search.formats in the instance's settings.yml")
        if response.status != 200:
            raise status_error(response, _LIMITER if response.status in (302, 429) else body.get("error"))
        query = url_query_parameter(response.url, "q") or ""
        is_first_page = url_query_parameter(response.url, "pageno", "1") == "1"
        failed = {engine: reason for engine, reason, *_ in body.get("unresponsive_engines") or []}
        self._failing_since = {engine: self._failing_since.get(engine, time.monotonic()) for engine in failed}
        if results := body["results"]:
            self._sources[query] = {engine for result in results for engine in result.get("engines") or []}
        elif failed and self._may_hide_results(query, is_first_page):
            engines = ", ".join(f"{engine} ({reason})" for engine, reason in failed.items())
            raise PassingError(
                f"no results, but engines failed: {engines[:200]}; SEARXNG_ENGINES chooses others",
                first_wait=_FIRST_WAIT_SECONDS,
            )
        return Reply(search_hits(result.get("url") for result in results))

    def _may_hide_results(self, query: str, is_first_page: bool) -> bool:
        """Whether the failed engines may be the reason for an empty page."""
        failed = self._failing_since
        if not is_first_page:  # A suspended engine is listed on every page, also on the one after the last.
            return not self._sources.get(query, set()).isdisjoint(failed)
        # If an engine has failed for longer than a suspension lasts, the working engines' empty page is believed.
        others_work = any(engines.difference(failed) for engines in self._sources.values())
        return not others_work or time.monotonic() - max(failed.values()) < _SUSPENSION_SECONDS
