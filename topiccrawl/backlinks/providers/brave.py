"""The Brave Search API."""

from urllib.parse import urlencode

from scrapy import Request
from scrapy.http import Response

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

_OPTIONS = {
    "count": 20,
    "country": "ALL",
    "result_filter": "web",
    "safesearch": "off",
    "spellcheck": "false",
    "text_decorations": "false",
}
_USUAL_CODES = """ar bg bn ca cs da de el en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb nl pa pl
    ro ru sk sl sr sv ta te th tr uk vi""".split()
# Brave searches in one language, English unless it is told another, and refuses a code that is not its own.
_LANGUAGES = {
    **{code: code for code in _USUAL_CODES},
    "ja": "jp",
    "no": "nb",
    "nn": "nb",
    "pt": "pt-br",
    "pt-pt": "pt-pt",
    "zh": "zh-hans",
    **dict.fromkeys(("zh-hant", "zh-tw", "zh-hk", "zh-mo"), "zh-hant"),
}
_SPENT = "this month's quota is spent"


class BraveProvider(ApiProvider):
    searches = True

    def set_up(self) -> None:
        self._url = self.address("BRAVE_URL", "https://api.search.brave.com") + "/res/v1/web/search"
        self.secret_headers["X-Subscription-Token"] = self.secret("BRAVE_API_KEY", "an API key")

    def request(self, target: Target, page: int) -> Request:
        # Brave's offset counts pages of results, and not results.
        query = {"q": target.search_query("NOT "), "offset": page - 1, **_OPTIONS}
        tags = self.languages.get(target.site, "").lower().split("-")
        if language := _LANGUAGES.get("-".join(tags[:2])) or _LANGUAGES.get(tags[0]):
            query["search_lang"] = language
        return Request(f"{self._url}?{urlencode(query)}", headers={"Accept": "application/json"})

    def read(self, response: Response) -> Reply:
        body = json_of(response)
        limits, left, resets = (_pair(response, name) for name in ("Limit", "Remaining", "Reset"))
        wait = (resets[0] or 0) if left[0] == 0 else 0
        if response.status != 200 or body.get("type") == "ErrorResponse":
            raise _error(response, body.get("error") or {}, wait)
        results = (body.get("web") or {}).get("results") or []
        return Reply(
            search_hits(result.get("url") for result in results),
            more=body["query"].get("more_results_available") is True,
            wait=wait,
            spent=_SPENT if limits[1] and left[1] == 0 else "",  # A limit of 0 is no limit.
        )


def _error(response: Response, error: dict[str, str], wait: float) -> ProviderError:
    code = error.get("code")
    if code == "SUBSCRIPTION_TOKEN_INVALID" or response.status == 401:
        return ProviderError("it refuses the key: check BRAVE_API_KEY")
    if code == "QUOTA_LIMITED" or response.status == 402:
        return ProviderError(_SPENT)
    if code == "OPTION_NOT_IN_PLAN":
        return ProviderError(f"the key's plan does not cover this search: {error.get('detail')}")
    if response.status == 429:
        return PassingError("HTTP 429: too many queries a second", wait)
    return status_error(response, error.get("detail") or code)


def _pair(response: Response, name: str) -> list[int | None]:
    """A rate header's values for the second and for the month."""
    parts = (response.headers.get(f"X-RateLimit-{name}") or b"").split(b",")
    return [int(part) if part.strip().isdigit() else None for part in [*parts, b""][:2]]
