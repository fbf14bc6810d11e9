"""Pages that answer 200 but stand in for the real one: challenges, cookie walls, parked domains and "not found".

Each of them says little, so a long page is never examined. Words decide only together with the page's shape.
"""

import re
import tomllib
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from itertools import islice
from urllib.parse import unquote

from scrapy.http import Headers

from topiccrawl.files.shipped import shipped_text
from topiccrawl.pages.parse import ParsedPage
from topiccrawl.pages.shells import has_empty_mount, own_text_length
from topiccrawl.urls.addresses import host_of

#: A page with more characters of text than this is a real one.
_LONGEST_STAND_IN = 3000
_LONGEST_CHALLENGE = 1000
_LONGEST_ERROR_MESSAGE = 500
_SHORTEST_MESSAGE = 8
_LONGEST_ERROR_HEADING = 70
#: A wall leads to a policy or two at most, where a real page has a menu.
_MOST_INNER_LINKS = 2
_ACCEPT_CONTROLS = (
    "button,input[type=submit i],input[type=button i],[role=button],a[onclick],"
    "a[href*=accept i],a[href*=agree i],a[href*=consent i]"
)
_FORM_FIELDS = "textarea:not([name*=captcha]),input[type=email i],input[type=password i]"
_POLICY = re.compile(
    r"cookie|consent|accept|agree|reject|privacy|terms|legal|imprint|impressum|datenschutz", re.I
)
_SALE = re.compile(r"(?<![a-z])(?:for-?sale|buy|parked|parking|domain_profile)(?![a-z])")
_TITLE_PARTS = re.compile(r"\s[-–—]\s|\s*[|·•»_]\s*")
_ONLY_404 = re.compile(
    r"\W*(?:(?:http|error|oops|fehler|erreur|erro|errore|ошибка|错误)\W*)*404(?:\W*error|错误)?\W*"
)
_WORDS_IN_A_PART = 20
_WORD = re.compile(r"[^\W\d_]+")


class StandIn(StrEnum):
    CHALLENGE = "a bot challenge"
    COOKIE_WALL = "a cookie wall"
    FOR_SALE = "a notice of sale or expiry"
    ERROR_PAGE = "an error page with status 200"


def is_marked_as_challenge(headers: Headers) -> bool:
    """Some bot filters say so in a header, whatever the status."""
    return b"cf-mitigated" in headers or b"x-amzn-waf-action" in headers or b"x-vercel-mitigated" in headers


def stand_in(url: str, page: ParsedPage, body: bytes, *, is_entry: bool) -> StandIn | None:
    """What stands in for the page at `url`, if anything does. `is_entry` says that a site's crawl starts there."""
    if len(page.full_text) > _LONGEST_STAND_IN:
        return StandIn.ERROR_PAGE if _says_not_found(page) else None
    text = _folded(f"{page.title}\n{page.full_text}")
    has_no_menu = _has_no_menu(url, page)
    if is_entry or has_no_menu:
        code = body[:200_000].lower().decode("latin-1")
        if has_no_menu and _is_challenge(page, text, code):
            return StandIn.CHALLENGE
        if _is_parked(url, page, text, code):
            return StandIn.FOR_SALE
    if has_no_menu and _is_cookie_wall(page, text):
        return StandIn.COOKIE_WALL
    return StandIn.ERROR_PAGE if _says_not_found(page) else None


def leads_to_seller(url: str, target: str) -> bool:
    """Whether a redirect from `url` to `target` puts the domain up for sale."""
    host, place = host_of(url), target.split("/", 3)[3].lower()
    if host_of(target) == host or _is_seller(host):
        return False
    if _is_seller(host_of(target)):
        return url.count("/") == 3 or host in place
    return host in place and bool(_SALE.search(place.replace(host, " ")))


def may_be_error_page(page: ParsedPage) -> bool:
    """Whether the page has a short message, as an error page does. A page of nothing but links has none."""
    return (
        len(page.text) <= _LONGEST_STAND_IN // 2
        and own_text_length(page) >= len(page.links) + _SHORTEST_MESSAGE
    )


def wording(url: str, page: ParsedPage) -> Iterator[int]:
    """A fingerprint that an error page has under every URL: of its words, less numbers and those of the URL.

    It comes in parts, since most pages differ from the error page in the first.
    """
    text = f"{page.title} {page.full_text}"
    path = url.split("/", 3)[3]
    for echo in sorted({url, unquote(url), path, unquote(path)} - {""}, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(echo)}(?![A-Za-z])", " ", text) if echo in text else text
    words = (found[0] for found in _WORD.finditer(text))
    while some := tuple(islice(words, _WORDS_IN_A_PART)):
        yield hash(some)


def _has_no_menu(url: str, page: ParsedPage) -> bool:
    host = host_of(url)
    inner = (
        link
        for link in page.links
        if host_of(link.url) == host and not _POLICY.search(link.url + link.anchor)
    )
    return next(islice(inner, _MOST_INNER_LINKS, None), None) is None


def _is_challenge(page: ParsedPage, text: str, code: str) -> bool:
    if len(text) > _LONGEST_CHALLENGE:
        # These two bot filters explain themselves at length.
        return "_cf_chl_opt" in code or "anubis_challenge" in code
    if _has(code, "challenge_code"):
        return True
    is_check = _has(text, "challenge_phrases") or _has(code, "captcha_code")
    return is_check and page.document.select_one(_FORM_FIELDS) is None


def _is_parked(url: str, page: ParsedPage, text: str, code: str) -> bool:
    if _has(text, "parked_phrases") or f"{host_of(url)} is for sale" in text or _has(code, "parked_code"):
        return not _is_seller(host_of(url))
    if page.refresh and leads_to_seller(url, page.refresh):
        return True
    # In any language, such a page is called by the bare domain, and links to an offer for it.
    return host_of(url) in page.title.lower() and any(leads_to_seller(url, link.url) for link in page.links)


def _is_cookie_wall(page: ParsedPage, text: str) -> bool:
    """Most of the page is about cookies, and it has a button. A banner over an app's empty frame is no wall."""
    if not _has(text, "cookie_phrases") or page.document.select_one(_ACCEPT_CONTROLS) is None:
        return False
    lines = _folded(page.text or page.full_text).splitlines()
    about_cookies = sum(len(line) for line in lines if _has(line, "cookie_phrases"))
    return 2 * about_cookies >= sum(map(len, lines)) and not has_empty_mount(page)


def _says_not_found(page: ParsedPage) -> bool:
    """Whether the page is a short message whose title or first line says "not found"."""
    if len(page.text) > _LONGEST_ERROR_MESSAGE:
        return False
    message = _folded(page.text)
    parts = [*_TITLE_PARTS.split(_folded(page.title)), message.partition("\n")[0]]
    return any(_is_error_heading(part) for part in parts if len(part) <= _LONGEST_ERROR_HEADING)


def _is_error_heading(heading: str) -> bool:
    """Words such as "not found" count if they stand nearly alone, or if what is not found is a page."""
    for phrase in _lists()["not_found_phrases"]:
        if phrase in heading and (len(heading) - len(phrase) < 8 or _has(heading, "page_words")):
            return True
    return bool(_ONLY_404.fullmatch(heading))


def _is_seller(host: str) -> bool:
    return any(f".{host}".endswith(f".{seller}") for seller in _lists()["domain_sellers"])


def _has(text: str, kind: str) -> bool:
    return any(map(text.__contains__, _lists()[kind]))


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")


@cache
def _lists() -> dict[str, list[str]]:
    written = tomllib.loads(shipped_text("topiccrawl.pages", "walls.toml"))
    return {kind: re.split(r"\s*[|\n]\s*", phrases.strip()) for kind, phrases in written.items()}
