"""Where a page's own text is thickest, and which boxes are boilerplate around it.

A line is worth its size less a fixed cost, and a line of links is worth less than nothing. A box is worth its lines,
but for those in boilerplate. Sizes are in UTF-8 bytes, so that a Chinese character weighs about as much as the letters
that would say the same.
"""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import islice, takewhile
from operator import attrgetter

from topiccrawl.pages.layout import HEADING_LEVELS, Box, Layout
from topiccrawl.pages.roles import Role

LINE_COST = 30
LINK_LINE = -30
_SHORT_LINE = -10
_MOSTLY = 0.7
_BOXES_TO_NEXT = 60
_LONG_BODY = 500
_BODY_SHARE = 0.85
_LINES_FROM_HEADLINE = 25
# Looking a member up in its enum is too slow for the loops over all boxes.
_MAIN, _EXTRA, _FOOTER = Role.MAIN, Role.EXTRA, Role.FOOTER
_PARAGRAPHS = frozenset({"p", "li", "ul", "ol", "dl", "pre", "blockquote", *HEADING_LEVELS})
_WRAPPERS = frozenset({"div", "article", "section"})
# What publishing systems call the box of an author's text.
_BODY_NAME = re.compile(
    r"(?:post|entry|article|story|blog)[-_]*(?:body|content|entry|text)|markdown-body|e-content",
    re.IGNORECASE,
)
_OF_CONSENT = re.compile(r"cookie|consent|onetrust", re.IGNORECASE)
# Articles end with their editor, their source and a disclaimer.
SIGN_OFF = re.compile(r"[（(【\[]?(?:\w{0,4}(?:编辑|责编|声明|来源|审核|校对)|Disclaimer|Notice)[:：】]")


class Weighing:
    """Finds the page's `body`, and sets the `worth` and `zone` of each box.

    For each line, `linked` has its characters in links, and `navigation` those in links to pages of the same site.
    """

    def __init__(
        self, layout: Layout, linked: list[int], navigation: list[int], headline: int | None
    ) -> None:
        self.layout = layout
        self.headline = headline
        self._navigation = navigation
        #: For each line.
        self.worth = _worths(layout.lines, linked)
        #: The lines of small boxes that start with a link to another page of the site, and tell a little about it.
        self.teasers: set[int] = set()
        for number in layout.code:  # Short lines of code are no sign of a menu.
            if LINK_LINE < self.worth[number] < 0:
                self.worth[number] = 0
        self._add_up()
        #: The innermost box that holds nearly all of the thickest text.
        self.body = self._innermost(self._thickest())
        #: Whether the headline is only one of several linked titles, as in a blog's list of posts.
        self.is_listing = self._is_listing()
        named = self._named_body()
        #: Whether the page names its body as such.
        self.is_named, self.body = named is not None, named or self.body
        self._mark_zones()

    def is_navigation(self, number: int) -> bool:
        """Whether a line is mostly links to other pages of the site."""
        return self._navigation[number] >= _MOSTLY * len(self.layout.lines[number])

    @cached_property
    def near_headline(self) -> list[int]:
        """The lines where a date or a byline stands as a rule, the likeliest first."""
        if self.headline is None:
            return []
        numbers = (self.headline + step for step in (1, 2, 3, 4, -1, -2, 5, 6, 7, 8))
        return [n for n in numbers if 0 <= n < len(self.worth) and not self._tells_of_another_page(n)]

    @cached_property
    def around_body(self) -> list[int]:
        """The lines at both ends of a body of some length, where a date or a byline stands otherwise."""
        if self.body.worth <= _LONG_BODY:
            return []
        start, end = self.body.start, self.body.end
        at_start = (*range(start, start + 5), *range(start - 1, start - 14, -1))
        numbers = (*at_start, end - 1, end - 2, *range(end, end + 6))
        owners, sidebar = self.layout.owners, Role.SIDEBAR
        own = [n for n in numbers if 0 <= n < len(owners) and owners[n].zone < sidebar]
        return [n for n in own if not self._tells_of_another_page(n)]

    def _tells_of_another_page(self, number: int) -> bool:
        """Whether a line is a teaser's, or follows a linked heading, or is a listed link that is no mere date."""
        if number in self.teasers and number > self.body.start:
            return True
        if LINK_LINE not in self.worth[max(number - 2, 0) : number + 1]:
            return False
        before = range(max(number - 2, (self.headline or 0) + 1), number)
        return self._is_linked_title(number, ("li",)) or any(
            self._is_linked_title(n, ("h2", "h3")) for n in before
        )

    def _is_linked_title(self, number: int, tags: tuple[str, ...]) -> bool:
        layout = self.layout
        return (
            self.worth[number] == LINK_LINE
            and layout.owners[number].tag in tags
            and size(layout.lines[number]) > 22
        )

    def _add_up(self) -> None:
        worth = self.worth
        for owner, value in zip(self.layout.owners, worth, strict=True):
            owner.worth += value
        for box in reversed(self.layout.boxes):
            if (lines := box.end - box.start) and box.role <= _MAIN and box.parent:
                if 1 < lines < 7 and -60 < box.worth < 400 and self._is_teaser(box):
                    box.worth = LINK_LINE
                elif box.tag == "form" and lines < 12 and box.worth < 600:
                    # A larger form is wrapped around the page, or around the posts of a thread.
                    box.role = Role.DETAIL
                    continue
                box.parent.worth += box.worth

    def _is_teaser(self, box: Box) -> bool:
        """Whether a small box starts with a linked title, or with a short label and then one."""
        worth, title = self.worth, box.start
        if worth[title] == _SHORT_LINE:
            title += 1
        if worth[title] != LINK_LINE or box.holds(self.headline) or size(self.layout.lines[title]) <= 20:
            return False
        if self._navigation[title]:
            self.teasers.update(range(box.start, box.end))
        return True

    def _thickest(self) -> Box:
        thickest, best = self.layout.root, 1.0
        for box in self.layout.boxes:
            if box.worth >= best and (merit := self._merit(box)) >= best:
                thickest, best = box, merit
        # Other articles, and long notices, can stand beside the one that has the headline.
        if thickest.holds(self.headline):
            around = self.layout.owners[self.headline or 0].and_ancestors()
            for box in takewhile(lambda box: box is not thickest, around):
                if box.tag == "article" and box.worth > max(_LONG_BODY, thickest.worth / 5):
                    return box
        return thickest

    def _is_listing(self) -> bool:
        if self.headline is None or not self.is_navigation(self.headline):
            return False
        title = self.layout.owners[self.headline]
        names = title.element.attr("class")
        others = (
            number
            for number, owner in enumerate(self.layout.owners)
            if owner.tag == title.tag and owner is not title and owner.element.attr("class") == names
        )
        return (
            title.tag in HEADING_LEVELS
            and bool(names or title.tag != "h1")
            and any(map(self.is_navigation, others))
        )

    def _named_body(self) -> Box | None:
        """The one box after the headline that is named as a body, unless much more text stands elsewhere."""
        if (headline := self.headline) is None:
            return None
        boxes, start = self.layout.boxes, attrgetter("start")
        first, last = (bisect_left(boxes, headline + lines, key=start) for lines in (0, _LINES_FROM_HEADLINE))
        wrappers = [
            box
            for box in boxes[first:last]
            if box.end > box.start and box.tag in _WRAPPERS and box.role <= _MAIN
        ]
        body = None
        for box in filter(_is_named_as_body, wrappers):
            if body and box.start >= body.end:
                return None
            left_out = body.end - body.start - (box.end - box.start) if body else 0
            if not body or left_out <= 2 or box.worth >= _BODY_SHARE * body.worth:
                body = box
        if body is None:
            return None
        # An article in several parts has several such boxes, and so has a list of posts.
        names = body.element.attr("class")
        later = boxes[bisect_left(boxes, body.end, key=start) :][:_BOXES_TO_NEXT]
        if names and any(box.tag == body.tag and box.element.attr("class") == names for box in later):
            return None
        found = self.body
        if body.start <= found.start and found.end <= body.end:
            return found if found.worth > _LONG_BODY and found.worth >= body.worth else body
        prose = sum(worth for worth in self.worth[body.start : body.end] if worth > 0)
        return body if found.worth < 3 * prose + 300 else None

    def _merit(self, box: Box) -> float:
        """Themes give the names of boilerplate to wrappers too, so a box in boilerplate can win if it is far ahead."""
        merit, headline = box.worth, self.headline
        zone, outer = _MAIN, box
        line = -1 if headline is None else headline
        while outer.parent and not outer.start <= line < outer.end:
            if outer.role > zone:
                zone = outer.role
            if outer.role is _EXTRA and _OF_CONSENT.search(outer.names()):
                return 0  # A notice about cookies can be longer than any article.
            outer = outer.parent
        if zone > _MAIN:
            merit = merit * (0.05 if zone >= Role.FOOTER else 0.25) - 50
        is_far = headline is not None and not box.start - _LINES_FROM_HEADLINE <= headline < box.end
        return merit * 0.4 if is_far else merit

    def _innermost(self, thickest: Box) -> Box:
        code = self.layout.code
        if thickest.tag in _PARAGRAPHS and thickest.parent:
            # Code stands in tables and boxes of its own.
            around = thickest.parent.and_ancestors()
            return next(
                (box for box in around if not (box.start in code and box.end - 1 in code)), thickest.parent
            )
        body, enough = thickest, max(1, _BODY_SHARE * thickest.worth)
        for box in self.layout.boxes:
            if (
                box.parent is body
                and box.worth >= enough
                and box.role <= _MAIN
                and box.tag not in _PARAGRAPHS
                and not (box.start in code and box.end - 1 in code)
            ):
                body = box
        return body

    def _mark_zones(self) -> None:
        """What stands around the body, or around `<main>`, is no boilerplate whatever it is called."""
        boxes = self.layout.boxes
        wrappers = set(self.body.and_ancestors())
        for box in [box for box in boxes if box.role]:
            if box.role is _MAIN:
                wrappers.update(takewhile(lambda outer: outer not in wrappers, box.and_ancestors()))
            elif box.role is _FOOTER and _ends_a_part(box):
                box.role = Role.DETAIL
        for box in boxes:
            if box.parent and ((zone := box.parent.zone) or box.role) and box not in wrappers:
                box.zone = box.role if box.role > zone and box.role is not _MAIN else zone


def size(line: str) -> int:
    return len(line) if line.isascii() else len(line.encode(errors="replace"))


def _worths(lines: list[str], linked: list[int]) -> list[float]:
    worths: list[float] = []
    for line, in_links in zip(lines, linked, strict=False):
        if in_links and in_links >= _MOSTLY * len(line):
            worths.append(LINK_LINE)
            continue
        worth: float
        if line.isascii():
            worth, may_sign_off = len(line) - in_links - LINE_COST, ":" in line
        else:
            worth, may_sign_off = size(line) * (1 - in_links / len(line)) - LINE_COST, True
        worths.append(
            _SHORT_LINE if worth <= _SHORT_LINE or (may_sign_off and SIGN_OFF.match(line)) else worth
        )
    return worths


def _is_named_as_body(box: Box) -> bool:
    element = box.element
    names = element.attr("class") or ""
    if len(element.attrs) > bool(names):  # Most have only a class, and asking for an attribute takes time.
        names = f"{names} {element.attr('id') or ''} {element.attr('itemprop') or ''}"
    # The wrapper of a whole page is often called `content` too, but that stands in no article.
    return _has_name_of_body(names) or (
        box.parent is not None and box.parent.tag == "article" and "content" in names.split()
    )


@lru_cache(maxsize=20_000)
def _has_name_of_body(names: str) -> bool:
    return any(map(_BODY_NAME.fullmatch, names.split()))


def _ends_a_part(footer: Box) -> bool:
    """Whether a footer is that of an article, a list item or a quotation, and not that of the page."""
    return any(
        outer.tag in ("article", "li", "blockquote", "figure") for outer in islice(footer.and_ancestors(), 4)
    )
