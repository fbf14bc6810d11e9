"""What a response amounts to: a page, a document, a sitemap, or the reason why it is none of these."""

import re

from scrapy.http import Response

from topiccrawl.crawl.conditional import validators_of
from topiccrawl.crawl.document_process import DocumentProcess
from topiccrawl.crawl.rendering import Renderer
from topiccrawl.crawl.site_selectors import SiteSelectors
from topiccrawl.crawl.soft_404 import Soft404s
from topiccrawl.crawl.task import Kind, Visit
from topiccrawl.pages.documents import document_type, may_be_document
from topiccrawl.pages.exchange import UTF8_HTML, RequestOptions, UnansweredError, may_be_html, options_of
from topiccrawl.pages.headers import add_links, read_headers
from topiccrawl.pages.parse import KEPT_FIELDS, ParsedPage, parse_page
from topiccrawl.pages.person import linked_addresses, person_markup
from topiccrawl.pages.sitemap import sitemap_links
from topiccrawl.pages.walls import StandIn, stand_in
from topiccrawl.storage import Page
from topiccrawl.urls.sites import is_front_page
from topiccrawl.urls.skips import Skip

_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_SKIPS = {
    StandIn.CHALLENGE: (Skip.CHALLENGE, ""),
    StandIn.COOKIE_WALL: (Skip.COOKIE_WALL, ""),
    StandIn.FOR_SALE: (Skip.PARKED, "a notice of sale or expiry"),
    StandIn.ERROR_PAGE: (Skip.NOT_FOUND, "an error page with status 200"),
}


class Capturer:
    """Turns responses into pages. Without `documents`, it skips PDF and Word files."""

    def __init__(
        self,
        renderer: Renderer,
        soft_404s: Soft404s,
        documents: DocumentProcess | None,
        max_size: int,
        selectors: SiteSelectors,
    ) -> None:
        self._renderer = renderer
        self._soft_404s = soft_404s
        self._documents = documents
        self._max_size = max_size
        self._selectors = selectors

    async def capture(self, visit: Visit, response: Response) -> None:
        """Fill in `visit.page` from the last response of the visit, or raise `UnansweredError`."""
        page = visit.page
        if response.status in (404, 410):
            self._soft_404s.note_real_404(page.url)
            page.skip = Skip.NOT_FOUND
        elif response.status // 100 != 2:
            page.skip = Skip.REFUSED
        elif visit.task.kind == Kind.SITEMAP:
            page.skip, page.links = Skip.SITEMAP, sitemap_links(page.url, response.body, self._max_size)
            page.validators = validators_of(response)
        else:
            visit.parsed = parsed = self._selected(page, await self._read(visit, response))
            read_headers(page.url, parsed, response.headers)
            for name in KEPT_FIELDS:
                setattr(page, name, getattr(parsed, name))
            # Any crawl's members may be people. Reading only front pages for this costs next to nothing.
            if is_front_page(page.url) and (person := person_markup(parsed)):
                page.person, page.mailto = person, linked_addresses(parsed)
            page.changed_at, page.validators = page.fetched_at, validators_of(response)

    async def _read(self, visit: Visit, response: Response) -> ParsedPage:
        page, body = visit.page, response.body
        if kind := document_type(body):
            if self._documents is None:
                raise UnansweredError(Skip.DOCUMENT)
            page.type = kind
            return parse_page(page.url, await self._documents.to_html(body), UTF8_HTML)
        content_type = response.headers.get("Content-Type")
        if not may_be_html(content_type) or _is_binary(body):
            is_document = self._documents is None and may_be_document(page.url, response.headers)
            raise UnansweredError(Skip.DOCUMENT if is_document else Skip.NOT_HTML)
        parsed = _parse(response, page.url.partition("#")[0], (content_type or b"").decode("latin-1"))
        is_entry = visit.task.kind in (Kind.ENTRY, Kind.BARE)
        # This comes before the browser, which would otherwise run a challenge's script and so try to pass it.
        _refuse(stand_in(page.url, parsed, body, is_entry=is_entry))
        if shown := await self._renderer.show(page.url, page.site, response, parsed):
            page.rendered, page.scripted, page.detail = shown.met_browser, bool(shown.lack), shown.lack
            if shown.parsed is not parsed:
                _refuse(stand_in(page.url, shown.parsed, b"", is_entry=is_entry))
            return shown.parsed
        is_front = is_entry or (page.url.endswith("/") and page.url.count("/") == 3)
        if not is_front and await self._soft_404s.is_error_page(page.url, parsed):
            _refuse(StandIn.ERROR_PAGE)
        return parsed

    def _selected(self, page: Page, parsed: ParsedPage) -> ParsedPage:
        """The page as the user's selectors read it. Walls and empty shells were recognised without them."""
        page.selected = self._selectors.stamp(page.url)
        if not page.selected or page.type != "html":
            return parsed
        selected = self._selectors.reread(page.url, parsed)
        add_links(selected, parsed.links)  # A browser may have found more.
        selected.refresh = parsed.refresh
        return selected

    async def close(self) -> None:
        self._selectors.tell_unmatched()
        await self._renderer.close()
        if self._documents:
            await self._documents.close()


def _parse(response: Response, url: str, content_type: str) -> ParsedPage:
    """A page that was parsed ahead serves once, and only if no middleware has changed the response since."""
    options = options_of(response.request) if response.request else RequestOptions()
    ahead, options.parsed = options.parsed, None
    source = url, response.body, content_type
    return ahead if ahead and ahead.source == source else parse_page(*source)


def _refuse(kind: StandIn | None) -> None:
    if kind:
        raise UnansweredError(*_SKIPS[kind])


def _is_binary(body: bytes) -> bool:
    start = body[:1024]
    if start.startswith(_UTF16_MARKS):
        return False
    return start.startswith((b"%PDF-", b"%!PS")) or len(_BINARY_BYTE.findall(start)) > len(start) / 25
