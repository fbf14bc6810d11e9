"""Serper, a reseller of Google's results."""

from scrapy import Request
from scrapy.http import JsonRequest, Response

from topiccrawl.backlinks.provider import (
    ApiProvider,
    ProviderError,
    Reply,
    Target,
    json_of,
    search_hits,
    status_error,
)


class SerperProvider(ApiProvider):
    searches = True
    max_pages = 20

    def set_up(self) -> None:
        self._url = self.address("SERPER_URL", "https://google.serper.dev") + "/search"
        self.secret_headers["X-API-KEY"] = self.secret("SERPER_API_KEY", "an API key")

    def request(self, target: Target, page: int) -> Request:
        return JsonRequest(self._url, data={"q": target.search_query(), "page": page, "num": 10})

    def read(self, response: Response) -> Reply:
        body = json_of(response)
        if response.status == 200:
            return Reply(search_hits(result.get("link") for result in body.get("organic") or []))
        message = str(body.get("message") or "")
        if response.status in (401, 403):
            raise ProviderError("it refuses the key: check SERPER_API_KEY")
        if "credits" in message.lower() or "free accounts" in message.lower():  # Both come as HTTP 400.
            raise ProviderError(f"{message[:200]}: buy credits")
        raise status_error(response, message)
