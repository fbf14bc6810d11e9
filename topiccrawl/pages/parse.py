"""From a page's bytes to its main text, links and metadata, in one parse."""

import re
from dataclasses import dataclass, field

import turbohtml

from topiccrawl.pages.authors import authors_in, authors_of
from topiccrawl.pages.blocks import structure_of
from topiccrawl.pages.dates import first_date, modified_on, published_on
from topiccrawl.pages.language import language_of
from topiccrawl.pages.layout import HEADING_LEVELS, Layout, one_line
from topiccrawl.pages.links import PageLinks, as_nofollow
from topiccrawl.pages.main_text import credit_lines, main_lines
from topiccrawl.pages.metadata import Statements
from topiccrawl.pages.navigation import CONTROLS, control_target, refresh_target, script_targets
from topiccrawl.pages.selectors import NO_SELECTORS, Selectors, values_at
from topiccrawl.pages.threads import is_thread
from topiccrawl.pages.titles import headline_of, own_title
from topiccrawl.pages.weighing import Weighing
from topiccrawl.urls.addresses import host_of, origin_of, web_url
from topiccrawl.urls.links import Link
from topiccrawl.urls.sites import is_front_page

MAX_TITLE_LENGTH = 500
#: The fields of a `ParsedPage` that a study's `Page` keeps, under the same names.
KEPT_FIELDS = """title own_title text full_text headings structure links link_blocks refresh published modified
    author language canonical translations robots schema_types""".split()
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE | re.ASCII)
_UNCLOSED_STYLE = re.compile(rb"<style\b[^<>]*>[^<]*", re.IGNORECASE)
# Blogs list their posts at these addresses: by tag, category or month, and on numbered pages.
_INDEX_OF_POSTS = re.compile(
    r"""(?: /(?:tags?|categor(?:y|ies))(?:/[^/?]+(?=/)|/[^/?.]+)?(?:/page/\d+)?
          | /archives?(?:/(?:19|20)\d\d/\d\d)?(?:/page/\d+)?
          | ^https?://[^/]+(?:/(?:blog|posts?|news))?/page/\d{1,3}(?=/)
        )(?:/|/index\.html)?$""",
    re.VERBOSE,
)
# A page with less text than this can be there only to send the reader on.
_LONGEST_DOORWAY = 300
_MOST_TYPES = 20
_MENU_LINKS = 20
_OPEN_GRAPH = ("og:title", "og:site_name")


@dataclass(slots=True)
class ParsedPage:
    title: str
    #: The title without the site's name.
    own_title: str
    #: The main text, with one line for each block (paragraph, list item, table row, ...).
    text: str
    #: All the text, in the same form.
    full_text: str
    #: The headings of the main text, as pairs of a line's number and a level from 1 to 6.
    headings: list[list[int]]
    #: The lists, tables, code and links of the main text, as `pages/structure.py` writes them.
    structure: str
    #: Each target once, in the page's order.
    links: list[Link]
    #: For each link, the number of the first line of the main text that holds it, or `links.NO_BLOCK`.
    link_blocks: list[int]
    bad_links: int
    #: Where a `<meta>` refresh, or the script of a nearly empty page, sends a browser. It is among the links too.
    refresh: str
    #: ISO dates. Like the next three, they are empty if the page does not tell.
    published: str
    modified: str
    #: Names joined by semicolons.
    author: str
    #: An ISO 639-1 code.
    language: str
    canonical: str
    #: The page's address in each language, by `hreflang`.
    translations: list[str]
    #: Which of noarchive, nofollow and noindex the page asks for.
    robots: list[str]
    #: The types of the things that its JSON-LD describes.
    schema_types: list[str]
    #: The arguments of `parse_page`.
    source: tuple[str, bytes, str | None] = field(repr=False)
    _document: turbohtml.Document | None

    @property
    def document(self) -> turbohtml.Document:
        """The tree as it was parsed, for the other modules of this package."""
        if self._document is None:
            self._document = _tree(*self.source[1:])
        return self._document

    def drop_tree(self) -> None:
        """A tree cannot go to another process. It is built again there for the few pages that need it."""
        self._document = None


def parse_page(
    url: str, body: bytes, content_type: str | None = None, selectors: Selectors = NO_SELECTORS
) -> ParsedPage:
    """Parse the HTML that `url`, a `web_url`, answered."""
    document = _tree(body, content_type)
    layout, main = selectors.lay_out(document)
    statements = Statements(layout)
    written_base = next(filter(None, (base.attr("href") for base in layout.noted["base"])), None)
    base = (written_base and web_url(written_base, url)) or url
    full_text = "\n".join(layout.all_lines)

    canonical = statements.canonical(base)
    titles = layout.noted["title"]
    title = one_line(titles[0].text, MAX_TITLE_LENGTH) if titles else ""
    found = PageLinks(layout, base, document.encoding or "UTF-8")
    _add_controls(found, layout, document, statements)
    refresh = _add_meta_refresh(found, layout)
    if len(full_text) < _LONGEST_DOORWAY:
        refresh = _add_script_jumps(found, layout) or refresh

    other_title, site_name = (
        one_line(statements.meta.get(name, ""), MAX_TITLE_LENGTH) for name in _OPEN_GRAPH
    )
    headline = headline_of(layout, title, other_title)
    own_urls = list(filter(None, (url, canonical, web_url(statements.meta.get("og:url", "")))))
    weighing = Weighing(layout, *found.characters(own_urls), headline)
    is_front, is_index = is_front_page(url), bool(_INDEX_OF_POSTS.search(url))
    is_list = is_front or is_index or weighing.is_listing
    published = selectors.date and first_date(values_at(document, selectors.date), statements.language)
    if not (published or is_index):  # The metadata of an index has the date of its newest post.
        published = published_on(weighing, statements, url, is_list)
    is_dated = bool(published) or statements.is_article
    credits = set() if main else credit_lines(layout)
    if not main:
        has_posts = not is_front and is_thread(weighing, statements, own_urls, title)
        main = main_lines(weighing, has_posts, is_dated, is_list)
    main = [number for number in main if number not in credits]
    links, link_blocks = found.placed(weighing, main, credits)
    text = "\n".join([layout.lines[number] for number in main])
    tags = [layout.owners[number].tag for number in main]
    front = f"{origin_of(url)}/"
    site_names = [site_name, *(link.anchor for link in links[:_MENU_LINKS] if link.url == front)]
    author = selectors.author and authors_in(values_at(document, selectors.author))
    prose = "\n".join([layout.lines[n] for n in main if n not in layout.code]) if layout.code else text
    own = title if is_front else own_title(layout, headline, title, other_title, site_names, host_of(url))
    return ParsedPage(
        title=title,
        own_title=own,
        text=text,
        full_text=full_text,
        headings=[[line, HEADING_LEVELS[tag]] for line, tag in enumerate(tags) if tag in HEADING_LEVELS],
        structure=structure_of(layout, main, found.spans(set(main))).stored(text),
        links=as_nofollow(links) if "nofollow" in statements.robots else links,
        link_blocks=link_blocks,
        bad_links=found.bad,
        refresh=refresh or "",
        published=published,
        modified="" if is_index else modified_on(weighing, statements, published, is_list),
        author=author or authors_of(weighing, statements, is_dated),
        language=language_of(prose, statements.language, full_text),
        canonical=canonical,
        translations=statements.translations(base),
        robots=sorted(statements.robots),
        schema_types=sorted(statements.types)[:_MOST_TYPES],
        source=(url, body, content_type),
        _document=document,
    )


def _tree(body: bytes, content_type: str | None) -> turbohtml.Document:
    charset = _CHARSET.search(content_type or "")
    try:
        # Deeply nested shadow roots would crash the parser, so they stay plain templates.
        document = turbohtml.parse(
            body,
            encoding=charset[1] if charset else None,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,
        )
    except LookupError:  # Browsers ignore a charset that they do not know.
        return _tree(body, None)
    # A style sheet that is never closed takes the rest of the page, with all its links, for CSS.
    if next(document.iter_elements("a"), None) is None and (
        unclosed := _UNCLOSED_STYLE.search(body, max(body.lower().rfind(b"</style"), 0))
    ):
        return _tree(
            body[: unclosed.start()] + _UNCLOSED_STYLE.sub(b"", body[unclosed.start() :]), content_type
        )
    return document


def _add_controls(
    found: PageLinks, layout: Layout, document: turbohtml.Document, statements: Statements
) -> None:
    targets = {
        element: target for element in document.select(CONTROLS) if (target := control_target(element))
    }
    for anchor in layout.anchors_at(list(targets)):
        found.add(targets[anchor[0]], anchor[0].text, anchor)
    for link in (*statements.links.get("next", ()), *statements.links.get("prev", ())):
        if href := link.attr("href"):
            found.add(href, "", layout.unplaced(link))


def _add_meta_refresh(found: PageLinks, layout: Layout) -> str | None:
    refresh = None
    for meta in layout.noted["meta"]:
        if (meta.attr("http-equiv") or "").lower() == "refresh" and (
            target := refresh_target(meta.attr("content") or "")
        ):
            link = found.add(target, "", layout.unplaced(meta))
            if link and not meta.closest("noscript"):
                refresh = refresh or link.url
    return refresh


def _add_script_jumps(found: PageLinks, layout: Layout) -> str | None:
    """Add the places to which the page's scripts send a browser. If there is just one, return it."""
    codes = [(script, script.text) for script in layout.noted["script"]]
    codes += [(body, body.attr("onload") or "") for body in layout.root.element.iter_elements("body")]
    urls = {
        link.url
        for element, code in codes
        for target in script_targets(code)
        if (link := found.add(target, "", layout.unplaced(element)))
    }
    return urls.pop() if len(urls) == 1 else None
