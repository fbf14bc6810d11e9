"""What a provider is: one small class, named in the setting BACKLINK_PROVIDERS."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any, ClassVar, NamedTuple
from urllib.parse import unquote

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from w3lib.http import basic_auth_header

from topiccrawl.backlinks.answers import Answer, Backlink, Evidence
from topiccrawl.errors import UserError
from topiccrawl.storage import StoredStudy
from topiccrawl.urls.addresses import page_key, web_url
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.warc.memento import is_offline


class Target(NamedTuple):
    """A site to find the backlinks of."""

    site: str
    #: Whether the site includes the hosts below its own.
    subhosts: bool = False

    def search_query(self, negation: str = "-") -> str:
        """A query for other sites' pages that name this site. No search engine has an operator for links."""
        return f'"{self.site}" {negation}site:{self.site}'


class Search(Target):
    """Words to search for. `site` holds them percent-encoded, since the key of a stored answer has no spaces."""

    def search_query(self, negation: str = "-") -> str:
        return unquote(self.site)


class ProviderError(Exception):
    """The provider will answer no query, as after a bad key or a spent quota. The message says what to do."""


class PassingError(ProviderError):
    """The same query may succeed if it is sent again, `wait` seconds later at the earliest."""

    def __init__(self, message: str, wait: float = 0, first_wait: float = 0.25) -> None:
        super().__init__(message)
        self.wait = wait
        #: The wait before the first retry, which doubles with each further one.
        self.first_wait = first_wait


class TargetError(ProviderError):
    """The provider refuses this query, and may answer others."""


@dataclass
class Reply:
    """One page of results."""

    links: list[Backlink]
    #: Whether another page follows. With None, paging stops at the first page that adds nothing.
    more: bool | None = None
    #: Seconds to wait before the next query.
    wait: float = 0
    #: The provider will answer no further query, for this reason.
    spent: str = ""


class Provider:
    """A source of backlinks. Subclass `ApiProvider` or `BulkProvider`."""

    #: Whether the provider counts all links to any site, so link evaluation may reject a site by it.
    full_counts: ClassVar[bool] = False
    #: Whether each crawl asks anew, because the answers cost nothing and may change.
    renews: ClassVar[bool] = False
    #: Whether the provider is a search engine that sends `Target.search_query`, and so can look for keywords too.
    searches: ClassVar[bool] = False

    def __init__(self, name: str, settings: BaseSettings) -> None:
        #: The provider's answers are stored under this name, which has no spaces.
        self.name = name
        self.settings = settings
        self.set_up()

    def set_up(self) -> None:
        """Read and check the settings. A `UserError` stops the crawl before it begins."""

    def setting(self, name: str, default: str | None = None, *, needed: str = "") -> str:
        """A setting, or else the environment variable of its name. `needed` says what a missing one is."""
        value = str(self.settings.get(name) or os.environ.get(name) or default or "").strip()
        if needed and not value:
            raise UserError(
                f"the provider {self.name} needs {needed}: set the variable {name}, or add -s {name}=..."
            )
        return value

    def address(self, name: str, default: str | None = None, *, needed: str = "") -> str:
        """A setting that holds the service's URL, without any password and last slash."""
        if not (url := web_url(self.setting(name, default, needed=needed))):
            raise UserError(f"{name} must be a URL that starts with http:// or https://")
        return url.partition("?")[0].rstrip("/")


class BulkProvider(Provider):
    """Answers for many targets at once, from data on this machine."""

    async def look_up(self, targets: Sequence[Target], study: StoredStudy) -> dict[str, Answer]:
        """An answer for each target's `site`. `study` is the crawl's. Raise `UserError` if the data cannot be read."""
        raise NotImplementedError


class ApiProvider(Provider):
    """Builds one request and reads one reply. The middleware does the rest."""

    #: Pages of results for one target, at most.
    max_pages: ClassVar[int] = 10
    #: The default of the argument `max_queries`.
    max_queries: ClassVar[int] = 500

    def __init__(self, name: str, settings: BaseSettings) -> None:
        #: Headers that hold the key. They are added last, so no other component sees them.
        self.secret_headers: dict[str, str] = {}
        #: Texts to mask, should a reply repeat them.
        self.secrets: list[str] = []
        #: The language of each target's front page, such as `de` or `zh-TW`, where the study knows it.
        self.languages: dict[str, str] = {}
        super().__init__(name, settings)

    def check_request(self) -> Request | None:
        """A request that goes before the queries, if `check` needs one."""
        return None

    def check(self, response: Response) -> None:
        """Raise a `ProviderError` if the answer to `check_request` shows that a setting is wrong."""

    def request(self, target: Target, page: int) -> Request:
        """The request for a page of results, counted from 1, without the key."""
        raise NotImplementedError

    def read(self, response: Response) -> Reply:
        """The results in a response of any status. Raise a `ProviderError` if it holds none."""
        raise NotImplementedError

    def secret(self, name: str, needed: str) -> str:
        """A setting that holds a key. A replayed crawl needs none."""
        value = self.setting(name, needed="" if is_offline(self.settings) else needed)
        if not (value.isascii() and value.isprintable()):
            raise UserError(f"{name} holds a line break or a character outside ASCII; copy it again")
        self.secrets.append(value)
        return value

    def sign_in(self, login: str, password: str) -> None:
        """Send these with each query, by HTTP's basic authentication."""
        header = basic_auth_header(login, password, "utf-8").decode()
        self.secret_headers["Authorization"] = header
        self.secrets += [password, header.split()[1]]


def provider_paths(settings: BaseSettings) -> dict[str, str]:
    try:
        paths = settings.getwithbase("BACKLINK_PROVIDERS")
    except (ValueError, TypeError):
        raise UserError('BACKLINK_PROVIDERS must look like {"mine": "my_provider.MyProvider"}') from None
    return {str(name).lower(): path for name, path in paths.items() if path}


def load_provider(name: str, settings: BaseSettings) -> Provider:
    known = provider_paths(settings)
    if (name := name.lower()) not in known:
        raise UserError(f"there is no provider {name}; the providers are {', '.join(known)}")
    try:
        provider_class = load_object(known[name])
    except (ImportError, NameError, ValueError) as error:
        raise UserError(f"cannot load the provider {name}: {error}") from error
    if not (isinstance(provider_class, type) and issubclass(provider_class, ApiProvider | BulkProvider)):
        raise UserError(f"the provider {name} must be a subclass of ApiProvider or BulkProvider")
    return provider_class(name, settings)


def json_of(response: Response) -> dict[str, Any]:
    """The JSON object in a response. An error page may hold none, but a success must."""
    try:
        body = json.loads(response.body)
    except ValueError:
        body = None
    if isinstance(body, dict):
        return body
    if response.status == 200:
        raise PassingError("the reply is not the JSON that this provider sends")
    return {}


def status_error(response: Response, message: object = "") -> ProviderError:
    """The error for an HTTP status that means nothing special to a provider."""
    text = f"HTTP {response.status}" + (f": {str(message)[:200]}" if message else "")
    if response.status in (408, 429) or response.status >= 500:
        return PassingError(text)
    if response.status // 100 == 3:
        return ProviderError(f"{text}, a redirect, which a query never follows: check the provider's address")
    if response.status == 404:
        return ProviderError(f"{text}: check the provider's address")
    return TargetError(text) if response.status in (400, 422) else ProviderError(text)


def search_hits(urls: Iterable[str | None]) -> list[Backlink]:
    return [Backlink(url, Evidence.HIT) for url in urls if isinstance(url, str)]


def target_index(targets: Iterable[Target]) -> SiteIndex:
    index = SiteIndex()
    for target in targets:
        index.add(target.site, subhosts=target.subhosts)
    return index


def site_languages(study: StoredStudy, targets: Sequence[Target]) -> dict[str, str]:
    """The language of each target's front page, or else the commonest of the others."""
    fronts = {target.site: page_key(f"http://{target.site}/") for target in targets}
    known = {
        key: page.language for key, page in study.get_pages(list(fronts.values())).items() if page.language
    }
    usual = mode(sorted(known.values()) or [""])
    return {site: known.get(key, usual) for site, key in fronts.items()}
