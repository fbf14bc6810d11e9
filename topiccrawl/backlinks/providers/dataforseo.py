"""DataForSEO's backlink index: each referring host, with its number of linking pages."""

from typing import Any

from scrapy import Request
from scrapy.http import JsonRequest, Response

from topiccrawl.backlinks.answers import Backlink, Evidence
from topiccrawl.backlinks.provider import (
    ApiProvider,
    PassingError,
    ProviderError,
    Reply,
    Target,
    TargetError,
    json_of,
    status_error,
)

_PAGE_SIZE = 1000
_TIMEOUT_SECONDS = 120
_OK, _NO_RESULTS, _BAD_LOGIN, _BAD_FIELD = 20000, 40102, 40100, 40501
_TOO_FAST, _TOO_MANY_AT_ONCE = 40202, 40209
_NO_MONEY = {40200, 40203, 40210}


class DataForSeoProvider(ApiProvider):
    full_counts = True
    max_queries = 100

    def set_up(self) -> None:
        address = self.address("DATAFORSEO_URL", "https://api.dataforseo.com")
        self._url = f"{address}/v3/backlinks/referring_domains/live"
        login = self.secret("DATAFORSEO_LOGIN", "the API login")
        self.sign_in(login, self.secret("DATAFORSEO_PASSWORD", "the API password"))

    def request(self, target: Target, page: int) -> Request:
        task = {
            # The API knows only hosts and single pages, so a folder or an account is asked for by its front page.
            "target": f"https://{target.site}" if "/" in target.site else target.site,
            "include_subdomains": target.subhosts,
            "order_by": ["referring_pages,desc"],
            "limit": _PAGE_SIZE,
            "offset": (page - 1) * _PAGE_SIZE,
        }
        return JsonRequest(self._url, data=[task], meta={"download_timeout": _TIMEOUT_SECONDS})

    def read(self, response: Response) -> Reply:
        body = json_of(response)
        if "status_code" not in body:
            raise status_error(response)
        _check(body)
        task = body["tasks"][0]
        _check(task)
        items = [item for result in task.get("result") or [] for item in (result or {}).get("items") or []]
        return Reply([_backlink(item) for item in items if item.get("domain")], more=len(items) >= _PAGE_SIZE)


def _check(part: dict[str, Any]) -> None:
    """Raise the error that the whole reply, or its task, reports."""
    code = part["status_code"]
    message = f"{str(part.get('status_message'))[:200].rstrip('.')} (code {code})"
    if code in (_OK, _NO_RESULTS):
        return
    if code in (_TOO_FAST, _TOO_MANY_AT_ONCE) or code >= 50000:
        raise PassingError(message, wait=10 if code == _TOO_FAST else 0)
    if code == _BAD_LOGIN:
        raise ProviderError("it refuses the login: check DATAFORSEO_LOGIN and DATAFORSEO_PASSWORD")
    if code in _NO_MONEY:
        raise ProviderError(f"the account's funds or cost limit are spent: {message}")
    raise (TargetError if code == _BAD_FIELD else ProviderError)(message)


def _backlink(item: dict[str, Any]) -> Backlink:
    url, pages = f"https://{item['domain']}/", item.get("referring_pages")
    return Backlink(url, Evidence.HOST) if pages is None else Backlink(url, Evidence.COUNT, int(pages))
