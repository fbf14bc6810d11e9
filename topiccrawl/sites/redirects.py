"""Where a URL leads, by the redirects that a study holds."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from topiccrawl.storage import Page, Skip, StoredStudy
from topiccrawl.urls.addresses import host_of, page_key

_MOST_HOPS = 10


@dataclass
class Trail:
    #: The visits on the way, from the first URL on.
    visits: list[Page]
    #: The last URL. It has no visit if it `is_lacking`, or if the trail was not to go there.
    url: str
    is_lacking: bool = False


def trail_of(
    study: StoredStudy, url: str, goes_on: Callable[[Page, str], bool] = lambda visit, url: True
) -> Trail:
    """Follow the stored redirects from `url`, for as long as `goes_on` agrees with a visit's target."""
    visits: dict[str, Page] = {}
    while (key := page_key(url)) not in visits and len(visits) < _MOST_HOPS:
        if (visit := study.get_pages([key], links=True).get(key)) is None:
            return Trail(list(visits.values()), url, is_lacking=True)
        visits[key] = visit
        url = next_url(visit) or url
        if not goes_on(visit, url):
            break
    return Trail(list(visits.values()), url)


def next_url(visit: Page) -> str:
    """Where a visit sends a browser on at once, or else ``""``."""
    return visit.links[0].url if visit.skip == Skip.REDIRECT else visit.refresh


def leads_back(target: str, source: str) -> bool:
    """Whether `target` is told to return to the host of `source`, as pages for signing in or consenting are."""
    query = unquote(target.partition("?")[2]).replace("//www.", "//")
    return f"//{host_of(source)}" in query
