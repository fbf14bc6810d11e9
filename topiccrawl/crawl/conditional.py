"""Conditional requests: a page that has not changed since an earlier study is taken from that study."""

import re

from scrapy.http import Response
from scrapy.settings import BaseSettings

from topiccrawl.pages.parse import KEPT_FIELDS
from topiccrawl.storage import Page, open_stored
from topiccrawl.urls.addresses import page_key

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_HEADER_VALUE = re.compile(r"[ -~]{1,500}")
#: All that follows from a page's body. Classes and verdicts are worked out anew.
_FROM_THE_BODY = (*KEPT_FIELDS, *"status skip type changed_at validators mailto person selected".split())


def validators_of(response: Response) -> dict[str, str]:
    """The request headers that make the next request for this page conditional."""
    sent = {ask: (response.headers.get(name) or b"").decode("latin-1") for name, ask in _VALIDATORS.items()}
    return {ask: value for ask, value in sent.items() if _HEADER_VALUE.fullmatch(value)}


class EarlierCaptures:
    """The captures of the study that the setting EARLIER_STUDY names. It is only read."""

    def __init__(self, settings: BaseSettings) -> None:
        # A recording needs every body, or it could not be replayed without the earlier study.
        location = None if settings["WARC_RECORD"] or settings["WARC_REPLAY"] else settings["EARLIER_STUDY"]
        self._study = open_stored(location) if location else None

    def conditions(self, url: str) -> dict[str, str]:
        earlier = self._capture(page_key(url), whole=False)
        # What a page's scripts draw can change while the page itself stays the same.
        return earlier.validators if earlier and not (earlier.rendered or earlier.scripted) else {}

    def restore(self, page: Page) -> bool:
        """Fill in a page that the server has called unchanged. False if there is no earlier capture of it."""
        if not ((earlier := self._capture(page.key, whole=True)) and earlier.validators):
            return False
        for name in _FROM_THE_BODY:
            setattr(page, name, getattr(earlier, name))
        return True

    def _capture(self, key: str, whole: bool) -> Page | None:
        return self._study.get_pages([key], text=whole, links=whole).get(key) if self._study else None

    def close(self) -> None:
        if self._study:
            self._study.close()
