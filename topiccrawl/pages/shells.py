"""Whether a page's content or links are left for its scripts to draw."""

import re
from itertools import takewhile

import turbohtml

from topiccrawl.pages.layout import HEADING_LEVELS, one_line
from topiccrawl.pages.links import MAX_ANCHOR_LENGTH
from topiccrawl.pages.parse import ParsedPage
from topiccrawl.pages.roles import Role, role_of
from topiccrawl.urls.addresses import web_url
from topiccrawl.urls.links import Link, Place
from topiccrawl.urls.sites import site_of

# These are lengths of a page's text, in characters and without its links' text.
_LONGEST_FRAME = 1500
_LONGEST_BARE_PAGE = 200
#: An element that holds no more than "Loading..." is empty.
_LONGEST_PLACEHOLDER = 40

_SCRIPTS = (
    "script:not([type]),script[type=''],script[type*=script i],script[type=module i],script[type*=babel]"
)
_MAIN = "main,[role=main]"
# Frameworks draw into elements like these. A link or heading can have such an id from its words: `use-the-app`.
_MOUNTS = (
    f"{_MAIN},#root,#app,#__next,#__nuxt,#___gatsby,#svelte,#react-root,#q-app,#main,#content,#view,"
    ":is([id$=-app],[id$=-root]):not(a,li,span,h1,h2,h3,h4,h5,h6,#fb-root,[id*=modal],[id*=portal]),"
    "app-root,router-view,[ng-view],[ui-view]"
)
# These ask a script to repeat an element, or to fetch a part of the page.
_DIRECTIVES = "[v-for],[ng-repeat],[x-for],[w3-include-html],[data-include],[hx-get][hx-trigger~=load]"
_ROUTES = "a[href*='#/'],a[href*='#!']"
_CONTENT = "a[href],svg a,img,iframe,frame,form,canvas,video,embed,object"
_CONTAINERS = ":is(div,section,article,ul,ol,nav,table,tbody)[id]"
# Frames are read without a browser, and what scripts draw in the others is neither text nor links.
_PICTURES = "frame,canvas,#map"
_WIDGETS = re.compile(
    r"search|modal|popup|overlay|disqus|comment|cookie|consent|footer|share|fb-root|top|toc", re.I
)
_COUNTERS = re.compile(
    r"analytics|gtag|googletagmanager|matomo|piwik|plausible|hm\.baidu|statcounter|goatcounter"
)
_DRAWS = re.compile(r"innerHTML|insertAdjacent|\.(?:html|load|append|appendChild)\s*\(")
_NAMED_ID = re.compile(r"""(?:getElementById\(\s*["']|["']#)([\w-]+)["']""")
_WRITES_LINK = re.compile(
    r"document\.write(?:ln)?\s*\([^\n]{0,200}<a [^>\n]{0,50}href=(?![^>\n]{0,8}mail)", re.I
)


def looks_like_shell(page: ParsedPage) -> bool:
    """Whether the page has scripts, and a hole where they would put its content or links."""
    if own_text_length(page) > _LONGEST_FRAME or page.refresh or not (scripts := _scripts(page)):
        return False
    document = page.document
    if has_empty_mount(page) or document.select_one(_DIRECTIVES) is not None:
        return True
    if any(_fills_empty_element(script.text, document) for script in scripts):
        return True
    if (
        max(own_text_length(page), len(page.text)) > _LONGEST_BARE_PAGE
        or document.select_one(_PICTURES) is not None
    ):
        return False
    # The page says next to nothing. An element that is named and empty is then most likely waiting for the rest.
    return len(page.links) <= 1 or any(map(_is_blank, _places_to_draw(page)))


def script_sources(page: ParsedPage) -> tuple[str, ...]:
    """Where each script comes from, or how it begins. Pages that agree in this are built the same way."""
    return tuple(script.attr("src") or script.text.strip()[:20] for script in _scripts(page))


def has_empty_mount(page: ParsedPage) -> bool:
    return any(map(_is_empty, page.document.select(_MOUNTS)[:20]))


def route_links(url: str, page: ParsedPage) -> list[Link]:
    """Links such as `#/about`, which an app that lives at one URL shows as pages of their own."""
    address = url.partition("#")[0]
    links: dict[str, Link] = {}
    for element in page.document.select(_ROUTES):
        written, _, route = (element.attr("href") or "").strip().partition("#")
        if route.startswith(("/", "!")) and web_url(written, address) == address:
            target = f"{address}#{route}" if route.strip("/!") else address
            anchor = one_line(element.text, MAX_ANCHOR_LENGTH)
            links.setdefault(target, Link(target, site_of(address), anchor, Place.MENU))
    return list(links.values())


def own_text_length(page: ParsedPage) -> int:
    """The length of the text without that of the links. A page far longer than any menu counts whole."""
    length = len(page.full_text)
    return length if length > 3 * _LONGEST_FRAME else length - sum(len(link.anchor) for link in page.links)


def _scripts(page: ParsedPage) -> list[turbohtml.Element]:
    """The scripts that a browser would run, less those that only count visitors."""
    sources = (
        (script, script.attr("src") or script.text.strip()) for script in page.document.select(_SCRIPTS)
    )
    return [script for script, code in sources if code and not (len(code) < 1000 and _COUNTERS.search(code))]


def _places_to_draw(page: ParsedPage) -> list[turbohtml.Element]:
    """The named elements in which scripts may put what the page lacks."""
    document, site = page.document, site_of(page.source[0])
    named = [one for one in document.select(_CONTAINERS)[:50] if not _WIDGETS.search(one.attr("id") or "")]
    if not any(link.site == site for link in page.links):
        return named  # Its menu may be missing too.
    # Themes surround the content with empty overlays, banners and buttons, which stay empty.
    has_main = document.select_one(_MAIN) is not None
    return [
        one
        for one in named
        if (not has_main or one.closest(_MAIN) is not None) and not _is_in_boilerplate(one)
    ]


def _is_in_boilerplate(element: turbohtml.Element) -> bool:
    """An element in a heading counts as boilerplate too, as it has room only for a slogan."""
    around = (one for one in (element, *element.ancestors) if isinstance(one, turbohtml.Element))
    return any(
        one.tag in HEADING_LEVELS or role_of(one, one.tag) >= Role.HEADER
        for one in takewhile(lambda one: one.tag != "body", around)
    )


def _fills_empty_element(code: str, document: turbohtml.Document) -> bool:
    if _WRITES_LINK.search(code):
        return True
    if not (_DRAWS.search(code) and re.search(r"href|fetch\(|\.load\(|JSON|ajax|XMLHttp", code)):
        return False
    names = [name for name in dict.fromkeys(_NAMED_ID.findall(code)) if not _WIDGETS.search(name)][:20]
    named = (
        document.select_one(f':is(div,section,nav,ul,ol,table,tbody,header,footer)[id="{name}"]')
        for name in names
    )
    return any(element is not None and _is_blank(element) for element in named)


def _is_blank(element: turbohtml.Element) -> bool:
    """Whether the element holds nothing, or only words such as "Loading..." in any language."""
    text = element.text.strip()
    return (not text or text.endswith(("...", "…")) or "loading" in text.lower()) and _is_empty(element)


def _is_empty(element: turbohtml.Element) -> bool:
    unseen = sum(len(part.text.strip()) for part in element.select("noscript,script,style"))
    if len(" ".join(element.text.split())) - unseen > _LONGEST_PLACEHOLDER:
        return False
    return all(part.closest("noscript") is not None for part in element.select(_CONTENT))
