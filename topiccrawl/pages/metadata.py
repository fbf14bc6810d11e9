"""What a page states about itself in `<meta>`, `<link>` and JSON-LD."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from turbohtml import Element

from topiccrawl.pages.layout import Layout
from topiccrawl.urls.addresses import web_url

_ROBOT_NAMES = ("robots", "topiccrawl")
_ROBOT_FLAGS = {
    "noarchive": {"noarchive"},
    "nofollow": {"nofollow"},
    "noindex": {"noindex"},
    "none": {"noindex", "nofollow"},
}
# Most `<link>` elements are of these, which say nothing about the page.
_OF_ASSETS = frozenset({"stylesheet", "preload", "preconnect", "dns-prefetch", "icon", "apple-touch-icon"})
_MOST_TRANSLATIONS = 100
_MOST_THINGS = 100
_LOCALE = re.compile(r"[a-z]{2}(?:-[a-z]{2})?\b")


class Statements:
    """The first value of each `<meta>`, the `<link>` elements by relation, and the JSON-LD objects of one page."""

    def __init__(self, layout: Layout) -> None:
        #: By `name`, `property`, `itemprop` or `http-equiv`, in lower case.
        self.meta: dict[str, str] = {}
        self.robots: set[str] = set()
        for element in layout.noted["meta"]:
            attr = element.attr
            name = attr("property") or attr("name") or attr("itemprop") or attr("http-equiv")
            if name and (content := attr("content")):
                name = name.lower()
                self.meta.setdefault(name, content)
                if name in _ROBOT_NAMES:
                    self.robots |= robots_flags(content)
        self.links: dict[str, list[Element]] = {}
        for element in layout.noted["link"]:
            if (relations := element.attr("rel")) and relations not in _OF_ASSETS:
                for relation in relations.lower().split():
                    self.links.setdefault(relation, []).append(element)
        root = layout.root.element
        declared = root.attr("lang") or root.attr("xml:lang")
        declared = declared or self.meta.get("content-language") or self.meta.get("og:locale") or ""
        locale = _LOCALE.match(declared.strip().lower().replace("_", "-"))
        #: The declared language in lower case, such as `zh` or `en-gb`.
        self.language = locale[0] if locale else ""
        codes = (one.text for one in layout.noted["script"] if one.attr("type") == "application/ld+json")
        #: The top-level objects of the JSON-LD, and those of a `@graph` in it.
        self.things = list(islice(chain.from_iterable(map(_things, codes)), _MOST_THINGS))
        self.types = {
            name for thing in self.things for name in as_list(thing.get("@type")) if type(name) is str
        }
        self.is_article = self.meta.get("og:type") == "article" or any(
            name.endswith(("Article", "Posting")) for name in self.types
        )

    def canonical(self, base: str) -> str:
        return next(filter(None, (_target(link, base) for link in self.links.get("canonical", ()))), "")

    def translations(self, base: str) -> list[str]:
        """The page's address in each language that it names, which as a rule includes its own."""
        alternates = [link for link in self.links.get("alternate", ()) if link.attr("hreflang")]
        return list(
            dict.fromkeys(filter(None, (_target(link, base) for link in alternates[:_MOST_TRANSLATIONS])))
        )


def robots_flags(value: str) -> set[str]:
    """Which of noarchive, nofollow and noindex a robots `<meta>` or one `X-Robots-Tag` header asks of us."""
    flags: set[str] = set()
    is_for_us = True
    for rule in value.lower().split(","):
        name, colon, rest = rule.partition(":")
        if colon and (name := name.strip()).startswith(("max-", "unavailable_after")):
            continue
        if colon:  # A header can name the robot that its rules are for.
            is_for_us, rule = name in _ROBOT_NAMES, rest
        if is_for_us:
            flags.update(*(_ROBOT_FLAGS.get(word, ()) for word in rule.replace(";", " ").split()))
    return flags


def as_list(value: Any) -> list[Any]:
    """In JSON-LD, any property may have one value or a list of them."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _things(code: str) -> Iterator[dict[str, Any]]:
    try:
        data = json.loads(code, strict=False)
    except (ValueError, RecursionError):
        return
    for thing in as_list(data):
        if isinstance(thing, dict):
            yield thing
            yield from (inner for inner in as_list(thing.get("@graph")) if isinstance(inner, dict))


def _target(link: Element, base: str) -> str | None:
    href = link.attr("href")
    return web_url(href, base) if href and len(href) < 2000 else None
