"""One task from URL to page: its other addresses, its retries and its redirects."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from topiccrawl.console import without_passwords
from topiccrawl.crawl.arguments import CrawlArguments
from topiccrawl.crawl.capture import Capturer
from topiccrawl.crawl.conditional import EarlierCaptures
from topiccrawl.crawl.document_process import DocumentProcess
from topiccrawl.crawl.host_memory import HostMemory
from topiccrawl.crawl.rendering import Renderer
from topiccrawl.crawl.site_selectors import SiteSelectors
from topiccrawl.crawl.soft_404 import Soft404s
from topiccrawl.crawl.task import Kind, Task, Visit
from topiccrawl.net.pacer import Retries
from topiccrawl.net.robots import NoRobotsError, RobotsMiddleware
from topiccrawl.pages.documents import is_named_as_document
from topiccrawl.pages.exchange import REDIRECTS, RequestOptions, UnansweredError, make_request
from topiccrawl.pages.sitemap import as_links, sitemap_links
from topiccrawl.pages.walls import is_marked_as_challenge, leads_to_seller
from topiccrawl.storage.records import Page, timestamp
from topiccrawl.urls.addresses import host_of, origin_of, page_key, redirect_target
from topiccrawl.urls.filters import refusal
from topiccrawl.urls.links import SITEMAP_ANCHOR, Link
from topiccrawl.urls.sites import other_www_form, site_of
from topiccrawl.urls.skips import Skip
from topiccrawl.warc.dates import captured_at
from topiccrawl.warc.replay import ReplayMiddleware

# A host that does not answer at all may answer under its other address.
_NO_HOST = frozenset({Skip.UNREACHABLE, Skip.CERTIFICATE, Skip.TIMEOUT, Skip.NO_PROXY})
#: This many of the sitemaps that a robots.txt names on other hosts are read.
_SITEMAPS_ELSEWHERE = 3
_APP_PAGES_KEPT = 200


class Fetcher:
    """`may_enter(task, url, key)` says whether a redirect to another page is followed or only noted."""

    def __init__(
        self, crawler: Crawler, arguments: CrawlArguments, may_enter: Callable[[Task, str, str], bool]
    ) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._may_enter = may_enter
        self._retries = Retries(settings)
        self._hosts = HostMemory()
        self._max_redirects = settings.getint("REDIRECT_MAX_TIMES") * settings.getbool("REDIRECT_ENABLED")
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._url_limits = settings.getint("URLLENGTH_LIMIT"), settings.getint("DEPTH_LIMIT")
        self._reads_documents = arguments.documents
        self.renderer = Renderer(arguments.render, settings, self._send_patiently)
        self._capturer = Capturer(
            self.renderer,
            Soft404s(self._probe),
            DocumentProcess(settings.getfloat("DOWNLOAD_TIMEOUT")) if self._reads_documents else None,
            self._max_size,
            SiteSelectors(arguments.selectors),
        )
        #: The pages of apps with routes such as `#/about`, which all begin as the same response.
        self._app_pages: OrderedDict[str, Response] = OrderedDict()
        self._replay = crawler.get_downloader_middleware(ReplayMiddleware)
        self._earlier = EarlierCaptures(settings)
        crawler.signals.connect(self._earlier.close, signals.engine_stopped)
        crawler.signals.connect(self._capturer.close, signals.spider_closed)

    async def visit(self, task: Task) -> Visit:
        visit = Visit(task, _record(task.url, task))
        try:
            response = await self._follow_redirects(visit)
            is_unchanged = response is not None and response.status == 304 and not task.headers
            if is_unchanged and self._earlier.restore(visit.page):
                visit.response = None  # As with any stored capture, there is no body to look at.
            elif response is not None:
                await self._capturer.capture(visit, response)
                if visit.page.rendered and any("#" in link.url for link in visit.page.links):
                    self._keep_app_page(visit.page.url, response)
        except UnansweredError as error:
            visit.page.skip, visit.page.detail = error.skip, error.detail
        except IgnoreRequest:
            visit.page.skip = Skip.DROPPED
        if self._robots and visit.page.status:
            visit.page.crawl_delay = self._robots.crawl_delay(visit.page.url)
        if task.kind == Kind.SITEMAP:
            await self._add_named_sitemaps(visit)
        return visit

    async def _add_named_sitemaps(self, visit: Visit) -> None:
        """Link to the sitemaps that robots.txt names. Those on other hosts would not be followed, and are read now."""
        task = visit.task
        if not self._robots or task.url != f"{origin_of(task.url)}/sitemap.xml":
            return
        named = as_links(self._robots.sitemaps(task.url), SITEMAP_ANCHOR, task.url)
        elsewhere = [link for link in named if host_of(link.url) != host_of(task.url)]
        visit.page.links += [link for link in named if link not in elsewhere + visit.page.links]
        for link in elsewhere[:_SITEMAPS_ELSEWHERE]:
            with suppress(IgnoreRequest):
                response = await self._download(task, link.url)
                visit.page.links += sitemap_links(link.url, response.body, self._max_size)

    def _keep_app_page(self, url: str, response: Response) -> None:
        self._app_pages[url.partition("#")[0]] = response
        if len(self._app_pages) > _APP_PAGES_KEPT:
            self._app_pages.popitem(last=False)

    def forget_failures(self) -> None:
        """Give every host its tries again. The failures during an outage were ours and not theirs."""
        self._hosts.forget_failures()
        if self._robots:
            self._robots.forget_failures()

    def _refusal(self, task: Task, url: str) -> tuple[Skip, str] | None:
        refused = None if task.kind == Kind.SITEMAP else refusal(url, task.depth, *self._url_limits)
        if refused and refused[0] == Skip.MEDIA and is_named_as_document(url):
            return None if self._reads_documents else (Skip.DOCUMENT, "")
        return refused

    @cached_property
    def _robots(self) -> RobotsMiddleware | None:
        return self._crawler.get_downloader_middleware(RobotsMiddleware)

    async def _follow_redirects(self, visit: Visit) -> Response | None:
        """The last response, or None where a redirect leads to a page that is not this task's to fetch."""
        task = visit.task
        chain = {visit.page.key: visit.page}
        addresses = _addresses(task)
        try:
            for _ in range(self._max_redirects + 1):
                page = visit.page
                if refused := self._refusal(task, page.url):
                    raise UnansweredError(*refused)
                response = await self._first_answer(task, addresses)
                visit.response = response
                page.url, page.status = response.url + "".join(page.url.partition("#")[1:]), response.status
                page.fetched_at = captured_at(response).isoformat(timespec="seconds")
                if response.status not in REDIRECTS:
                    return response
                self._hosts.keep_cookies(response)
                location = response.headers.get("Location") or b""
                if not (url := redirect_target(location, page.url)):
                    written = without_passwords(location[:2000].decode(errors="replace"))
                    raise UnansweredError(Skip.BAD_REDIRECT, f"to {written[:200] or 'nowhere'}")
                if leads_to_seller(page.url, url):
                    raise UnansweredError(Skip.PARKED, f"a redirect to {host_of(url)}")
                page.skip, page.links = Skip.REDIRECT, [Link(url, site_of(url), "")]
                key = page_key(url)
                if key not in chain and not self._may_enter(task, url, key):
                    return None
                visit.page = chain[key] = _record(url, task)
                addresses = [url]
            raise UnansweredError(Skip.BAD_REDIRECT, "a loop, or too long a chain")
        finally:
            visit.redirects = [page for page in chain.values() if page is not visit.page]

    async def _first_answer(self, task: Task, addresses: list[str]) -> Response:
        """Try the addresses in turn, each until its tries are used, or until one proves to be the host's."""
        host = host_of(addresses[0])
        self._hosts.check(host)
        is_entry = task.kind in (Kind.ENTRY, Kind.BARE)
        untried = deque((url, self._retries.tries) for url in addresses)
        failures: dict[str, UnansweredError] = {}
        error_page: Response | None = None
        while untried:
            url, tries = untried.popleft()
            try:
                response = await self._download(task, url)
            except UnansweredError as error:
                is_there = self._host_is_there(error)
                if not (is_there or is_entry or url == addresses[0]):
                    continue  # For a mere link, the other `www.` form is a long shot, and gets one try.
                failures[url] = error
                if (tries := tries - self._retries.tries_used(error)) > 0:
                    # An address that someone wrote gets all its tries first. Guessed schemes take turns.
                    takes_turns = task.kind == Kind.BARE and not is_there
                    (untried.append if takes_turns else untried.appendleft)((url, tries))
                elif is_there:
                    failures = {url: error}
                    break
            else:
                self._hosts.note_answer(host)
                if response.status < 400 or (url == addresses[0] and not is_entry):
                    return response
                # What the other form lacks says nothing about a form that could not be reached.
                if url == addresses[0] or task.kind == Kind.BARE:
                    error_page = error_page or response
        if error_page:
            return error_page
        failure = next(iter(failures.values()))
        self._hosts.note_failure(host, failure)
        if self._hosts.is_in_doubt(host):
            # One broken folder gives many failures in a row, so the front page is tried before the host is given up.
            with suppress(IgnoreRequest):
                await self._download(task, f"{origin_of(addresses[0])}/")
                self._hosts.note_answer(host)
        raise failure

    def _host_is_there(self, error: UnansweredError) -> bool:
        gave_robots = self._robots is not None and not isinstance(error, NoRobotsError)
        return gave_robots or error.skip not in _NO_HOST

    async def _download(self, task: Task, url: str) -> Response:
        url, is_route, _ = url.partition("#")
        if is_route and url in self._app_pages:
            return self._app_pages[url]
        headers = task.headers or self._earlier.conditions(url)
        if cookies := self._hosts.cookies(url):
            headers = {**(headers or {}), "Cookie": cookies}
        if task.kind == Kind.SITEMAP:
            # The protocol allows larger files than the crawl does, and their start is of use.
            options = RequestOptions(cut_at=self._max_size or None)
        else:
            options = RequestOptions(only_html=True, documents=self._reads_documents)
        return await self._send(make_request(url, options, headers))

    async def _probe(self, url: str) -> Response:
        return await self._send_patiently(make_request(url, RequestOptions(only_html=True)))

    async def _send_patiently(self, request: Request) -> Response:
        """For a request that is no task of its own, such as one of a page's scripts. It gets a second try."""
        try:
            return await self._send(request)
        except UnansweredError as error:
            if self._retries.tries_used(error) >= self._retries.tries:
                raise
        return await self._send(request.copy())

    async def _send(self, request: Request) -> Response:
        if self._robots:
            # This spares each link to a dead host its way through Scrapy.
            self._robots.refuse_if_down(request.url)
        if self._replay and self._replay.lacks(request):  # Most of an archive's links end here.
            await asyncio.sleep(0)  # A long run of them must not shut out Ctrl-C.
            if self._robots:
                await self._robots.process_request(request)
            raise UnansweredError(Skip.NOT_ARCHIVED, final=True)
        response = await self._crawler.engine.download_async(request)
        if response.status != 200 and is_marked_as_challenge(response.headers):
            raise UnansweredError(Skip.CHALLENGE, f"HTTP {response.status}", final=True)
        if failure := self._retries.failure_of(response.status):
            raise failure
        return response


def _record(url: str, task: Task) -> Page:
    page = Page(page_key(url), url, site_of(url), depth=task.depth, fetched_at=timestamp())
    page.why, page.role = list(task.why or ()), task.role
    return page


def _addresses(task: Task) -> list[str]:
    """The spellings of a task's URL, in the order of trying. All have the same page key."""
    forms = [task.url, *filter(None, [other_www_form(task.url)])]
    if task.kind != Kind.BARE:
        return forms
    return [f"{scheme}:{url.partition(':')[2]}" for url in forms for scheme in ("https", "http")]
