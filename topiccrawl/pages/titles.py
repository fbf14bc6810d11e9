"""What a page is called: the line that names it, and its title without its site's name."""

import re
from functools import lru_cache
from itertools import chain, islice

from topiccrawl.pages.layout import HEADING_LEVELS, Box, Layout
from topiccrawl.pages.roles import Role
from topiccrawl.pages.weighing import size

_SEPARATOR = re.compile(r" ?[|｜_«»] ?| (?:[-–—·•/~]+|::) |[-–—·]+(?=[^\0-\u2e7f])")
_OF_SITE = re.compile(r"\b(?:site|blog)[-_]?(?:title|name)|logo|brand", re.IGNORECASE)
_SOMEONES_BLOG = re.compile(r"\S['’]s? blog$|的(?:个人)?博客$", re.IGNORECASE)
_LEAST_MERIT = 25
_LONGEST_MASTHEAD = 11
_NO_LETTERS = re.compile(r"[\W_]+")


def headline_of(layout: Layout, title: str, other_title: str) -> int | None:
    """The number of the line that names the page: an `<h1>` or a part of one of its titles, and at best both."""
    headline, best, titles = None, 0.0, f"{title} {other_title}"
    owners = layout.owners
    for number in [n for n, line in enumerate(layout.lines) if line in titles or owners[n].tag == "h1"]:
        line, owner = layout.lines[number], owners[number]
        if line in titles and owner.role < Role.MENU:
            merit = size(line) * (3 if owner.tag == "h1" else 1.5 if owner.tag in HEADING_LEVELS else 1)
            if owner.tag in HEADING_LEVELS and _leads(line, title):
                merit += _LEAST_MERIT
            if merit < _LEAST_MERIT and owner.tag != "h1":
                continue
        elif owner.tag == "h1":
            merit = min(size(line), 40)
        else:
            continue
        if merit > best and (merit := merit / 20 if _names_site(owner) else merit) > best:
            headline, best = number, merit
    return headline


def own_title(
    layout: Layout, headline: int | None, title: str, other_title: str, site_names: list[str], host: str
) -> str:
    """`title` less the site's name, where the headline, the other title or the site shows which part that is."""
    cuts = [(title[: mark.start()], title[mark.end() :]) for mark in _SEPARATOR.finditer(title)]
    parts = [
        (own, rest) for head, tail in cuts if head and tail for own, rest in ((head, tail), (tail, head))
    ]
    if not parts:
        return title
    names, sites, host = [other_title], set(map(_letters, site_names)), _letters(host)
    if headline is not None and _names_site(layout.owners[headline]):
        sites.add(_letters(layout.lines[headline]))
    elif headline is not None:
        names.insert(0, layout.lines[headline])

    def is_site(part: str) -> bool:
        return _letters(part) in sites or all(_letters(word) in host for word in part.split())

    named = (own for name in names for own, _ in parts if own == name and not is_site(own))
    beside_site = (own for own, rest in parts if is_site(rest))
    before_blog = (head for head, tail in reversed(cuts) if head and _SOMEONES_BLOG.search(tail))
    return next(chain(named, beside_site, before_blog), title)


@lru_cache(maxsize=5000)
def _letters(name: str) -> str:
    return _NO_LETTERS.sub("", name.lower()) or name


def _leads(name: str, title: str) -> bool:
    return title.startswith(name) and (name == title or bool(_SEPARATOR.match(title, len(name))))


def _names_site(heading: Box) -> bool:
    for box in islice(heading.and_ancestors(), 3):
        if box.end - box.start > _LONGEST_MASTHEAD or not box.parent:
            break
        if box.role is Role.MENU or _is_name_of_site(box.names()):
            return True
    return False


@lru_cache(maxsize=5000)
def _is_name_of_site(names: str) -> bool:
    return bool(_OF_SITE.search(names))
