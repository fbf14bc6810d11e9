"""What an element is for, as far as its tag, ARIA role, class and id tell."""

import re
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element


class Role(IntEnum):
    """The higher a role, the less its text belongs to the page's own. From DETAIL on, it is boilerplate."""

    NONE = 0
    #: The page itself says that its main text is here.
    MAIN = 1
    #: Captions, bylines and tags. They are part of a homepage or a list, but not of an article's body.
    DETAIL = 2
    #: Not shown until the reader asks for it, like the other tabs of a homepage.
    HIDDEN = 3
    #: The top of the page, or of an article or section in it.
    HEADER = 4
    #: Buttons, advertisements, teasers and dialogs.
    EXTRA = 5
    SIDEBAR = 6
    MENU = 7
    FOOTER = 8
    COMMENT = 9


BY_TAG = {
    "main": Role.MAIN,
    "nav": Role.MENU,
    "select": Role.MENU,
    "header": Role.HEADER,
    "aside": Role.SIDEBAR,
    "footer": Role.FOOTER,
    "figcaption": Role.DETAIL,
    "button": Role.EXTRA,
    "dialog": Role.EXTRA,
    "textarea": Role.DETAIL,
    "video": Role.EXTRA,
    "audio": Role.EXTRA,
}
_BY_ARIA = {
    "main": Role.MAIN,
    "navigation": Role.MENU,
    "menu": Role.MENU,
    "menubar": Role.MENU,
    "search": Role.MENU,
    "banner": Role.HEADER,
    "complementary": Role.SIDEBAR,
    "contentinfo": Role.FOOTER,
    "dialog": Role.EXTRA,
    "alertdialog": Role.EXTRA,
    "tooltip": Role.EXTRA,
}
# Names are split into words. These parts are searched in each word, as many sites run their words together.
_PARTS = {
    Role.COMMENT: r"comment(?!ar[yi]|ed|able)|disqus|kommentar|pinglun|guestbook|^respond$",
    Role.FOOTER: r"footer|^foot$|copyright|colophon",
    Role.MENU: r"""^(?:top|sub|main|side|site)?nav(?:i|s|bar|box|igation|links?|list)?$ | menu | crumb | toolbar
        | ^(?:pagination|pager$|search$|topbar|skip$|toc$)""",
    Role.SIDEBAR: r"sidebar|^aside$|^rail$|blogroll",
    Role.EXTRA: r"""^shar(?:e|ing) | social | relate | recommend | popular | trending | newsletter | subscri | signup
        | promo | advert | outbrain | taboola | cookie | consent | popup | tooltip | signature
        | tagcloud | onetrust | ^(?:ads?|cta|login|modal|donate|reward|noprint|readmore|visuallyhidden)$""",
    Role.HEADER: r"^header$|masthead",
    Role.DETAIL: r"caption|byline|sponsor|disclaimer|^(?:credits?|meta|tags)$",
}
_PATTERNS = [(role, re.compile(pattern, re.VERBOSE)) for role, pattern in _PARTS.items()]
# Few words have any role, and one search tells that sooner than all of them.
_OF_ANY_ROLE = re.compile("|".join(_PARTS.values()), re.VERBOSE)
# Two words in a row that mean something else than each alone.
_PAIRS = {
    Role.FOOTER: "site-info",
    Role.SIDEBAR: "side-bar",
    Role.EXTRA: """most-read most-viewed sign-up log-in read-more sr-only screen-reader visually-hidden no-print
        to-top tag-cloud prev-next""",
    Role.DETAIL: """author-bio author-box author-info author-description about-author the-author
        card-footer panel-footer entry-footer post-footer""",
    Role.NONE: "media-embed social-embed related-work related-works related-publications",
}
_BY_PAIR = {tuple(pair.split("-")): role for role, pairs in _PAIRS.items() for pair in pairs.split()}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_HIDING_NAMES = ("hidden", "hide", "d-none")
# What follows these words is a state, a neighbour or a subject, and not the element: `has-sidebar`, `tag-social`.
_QUALIFIERS = frozenset({"has", "with", "without", "no", "is", "and", "tag", "category"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING = re.compile(r"display:\s*none")
_LONGEST_NAMES = 300
_NONE = Role.NONE


def role_of(element: Element, tag: str) -> Role:
    if tag in BY_TAG:
        return _NONE if tag == "aside" and element.has_class("quote") else BY_TAG[tag]
    classes = element.attr("class")
    role = _role_of_names(classes[:_LONGEST_NAMES]) if classes else _NONE
    # Most elements have a class at most, and asking for an attribute takes time.
    if classes and len(element.attrs) == 1:
        return role
    if (aria := element.attr("role")) in _BY_ARIA:
        return _BY_ARIA[aria]
    # Generators make the id of a heading from the author's words.
    if not role and tag not in _HEADINGS and (identifier := element.attr("id")):
        role = _role_of_name(identifier[:_LONGEST_NAMES])
        if role and tag == "section" and _is_named_after_heading(element, identifier):
            role = _NONE
    if role:
        return role
    style = element.attr("style")
    return Role.HIDDEN if element.attr("hidden") is not None or (style and _HIDING.search(style)) else role


def _is_named_after_heading(section: Element, identifier: str) -> bool:
    """Whether a generator made the id from the author's words, as in `<section id="social-networks">`."""
    heading = next(section.iter_elements(_HEADINGS), None) if "-" in identifier else None
    return heading is not None and _WORD.findall(heading.text[:200].lower()) == _WORD.findall(identifier)


# The pages of a site repeat their class attributes, and sites share many single names.
@lru_cache(maxsize=20_000)
def _role_of_names(names: str) -> Role:
    role = _NONE
    for name in names.split():
        if (found := _role_of_name(name)) > role:
            role = found
    # In `hidden md:block`, the element is hidden on small screens only.
    return _NONE if role and role is Role.HIDDEN and ("block" in names or "flex" in names) else role


@lru_cache(maxsize=20_000)
def _role_of_name(name: str) -> Role:
    if name in _HIDING_NAMES:
        return Role.HIDDEN
    if ":" in name or "[" in name:  # These are styles, as in `md:w-[var(--sidebar)]`.
        return _NONE
    role, before = _NONE, ""
    for word in _WORD.findall(name) if name.islower() else map(str.lower, _WORD.findall(name)):
        if (before, word) in _BY_PAIR:
            return _BY_PAIR[before, word]
        if before in _QUALIFIERS:
            return _NONE
        if (found := _role_of_word(word)) > role:
            role = found
        before = word
    return role


@lru_cache(maxsize=20_000)
def _role_of_word(word: str) -> Role:
    for role, pattern in _PATTERNS if _OF_ANY_ROLE.search(word) else ():
        if pattern.search(word):
            return role
    return _NONE
