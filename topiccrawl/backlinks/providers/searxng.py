"""SearXNG: your own instance of a search engine that asks other engines."""

from urllib.parse import unquote, urlencode

from ada_url import URL
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from w3lib.http import basic_auth_header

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

_HEADERS = {"Accept": "application/json, text/html;q=0.9", "Accept-Language": "en"}
_LIMITER = "its limiter allows 4 JSON queries an hour: switch it off, or add this machine to pass_ip"


class SearxngProvider(ApiProvider):
    max_queries = 1000

    def __init__(self, name: str, settings: BaseSettings) -> None:
        super().__init__(name, settings)
        address = self.address("SEARXNG_URL", needed="the address of a SearXNG instance")
        self._url = address.removesuffix("/search") + "/search"
        engines = self.setting("SEARXNG_ENGINES")
        self._engines = {"engines": engines} if engines else {}
        written = URL(self.setting("SEARXNG_URL"))
        if written.username:
            password = unquote(written.password)
            header = basic_auth_header(unquote(written.username), password, "utf-8").decode()
            self.secret_headers["Authorization"] = header
            self.secrets += [password, header.split()[1]]

    def request(self, target: Target, page: int) -> Request:
        query = {"q": target.search_query(), "format": "json", "pageno": page, **self._engines}
        return Request(f"{self._url}?{urlencode(query)}", headers=_HEADERS)

    def read(self, response: Response) -> Reply:
        body = json_of(response)
        if response.status == 403:
            raise ProviderError("HTTP 403: add json to search.formats in the instance's settings.yml")
        if response.status != 200:
            raise status_error(response, _LIMITER if response.status in (302, 429) else body.get("error"))
        if not body["results"] and (failed := body.get("unresponsive_engines")):
            engines = ", ".join(f"{engine} ({reason})" for engine, reason, *_ in failed)
            raise PassingError(
                f"no results, but engines failed: {engines[:200]}; SEARXNG_ENGINES chooses others"
            )
        return Reply(search_hits(result.get("url") for result in body["results"]))
