"""Which lines of a page are its main text.

- Of a forum thread, the headline and the bodies of the posts.
- Of an article, the body, without what stands before, after or between its paragraphs.
- Of a homepage, a list or any other page, all but the boilerplate.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from operator import itemgetter

from topiccrawl.pages.dates import is_dateline
from topiccrawl.pages.layout import HEADING_LEVELS, Box, Layout
from topiccrawl.pages.roles import Role
from topiccrawl.pages.threads import post_lines
from topiccrawl.pages.weighing import LINK_LINE, SIGN_OFF, Weighing, size

_RIGHTS = re.compile(
    r"©|\(c\) ?\d{4}|^copyright|copyright \d|all rights reserved|版权所有|icp备|技术支持[:：]"
)
_CREDIT = re.compile(
    r"""(?:^|[.|·,]\ |proudly\ )powered\ by
      | \b(?:theme|template|source\ code)\b .{0,30} \b(?:by|from|credits?|courtesy)\b
      | (?:^|[.|·]\ |site\ |page\ |web\ ?)design(?:ed)?\b .{0,20} \b(?:by|from|credits?|courtesy)\b
      | \b(?:theme|template): | \b(?:web)?(?:site|page)(?:'s)?\ (?:theme|template)
      | ^(?:this\ )?(?:(?:web)?(?:site|page)\ )?(?:is\ |was\ )?
        (?:built|made|generated|hosted)\ (?:with|using|on|by)\b""",
    re.VERBOSE,
)
# What a blog's theme adds to each post.
_THEME_LABEL = re.compile(r"\d ?min(?:ute)?s? read|read(?:ing)? time|阅读时[长间]|分钟 ?读完")
_AUTHORED = frozenset("p li ul ol dl dt dd pre blockquote table tr td figure details summary".split()) | {
    *HEADING_LEVELS
}
_MORE_TO_READ = re.compile(
    r"""(?: (?:related|recommended|latest|popular|similar|more)\ (?:articles|posts|stories|videos|news|reads)
          | you\ (?:may|might)\ (?:also\ )?(?:like|enjoy) | read\ next | more\ from\ .*
          | (?:相关|推荐|热门|延伸|精彩)(?:新闻|文章|阅读|推荐|报道|视频) | 猜你喜欢
        ) \W*""",
    re.VERBOSE,
)
_CREDIT_LINES = 3
_LONGEST_CREDIT = 300
_LONGEST_LABEL = 120
_SHORTEST_BODY = 150
_LONGEST_SHORT_ARTICLE = 1000
_PROSE_SHARE = 0.35
_PORTAL_LINKS = 20


def credit_lines(layout: Layout) -> set[int]:
    """The lines at the end of a page that credit its owner, software or design. They are a footer in all but name."""
    lines, linked = layout.lines, set(map(itemgetter(2), layout.anchors))
    last = range(max(1, len(lines) - _CREDIT_LINES), len(lines))
    return {n for n in last if len(lines[n]) < _LONGEST_CREDIT and _is_credit(lines[n], n in linked)}


@lru_cache(maxsize=5000)  # The pages of a site end alike.
def _is_credit(line: str, has_link: bool) -> bool:
    """Prose speaks of themes and designs too, but a credit names somebody by a link."""
    return bool(_RIGHTS.search(line.lower()) or (has_link and _CREDIT.search(line.lower())))


def main_lines(weighing: Weighing, is_thread: bool, is_dated: bool, is_list: bool) -> list[int]:
    """The numbers of the main text's lines. A page `is_dated` if it has a date, or calls itself an article."""
    if is_thread and (posts := post_lines(weighing)):
        return posts if weighing.headline is None else [weighing.headline, *posts]
    if is_list:
        return _all_but_boilerplate(weighing)
    short = _short_article(weighing) if is_dated and not weighing.is_named else []
    if _is_article(weighing, is_dated) and (not short or weighing.body.start <= short[-1]):
        return _article_lines(weighing) or _all_but_boilerplate(weighing)
    return short or _all_but_boilerplate(weighing)


def _is_article(weighing: Weighing, is_dated: bool) -> bool:
    if is_dated and (weighing.is_named or _is_signed_off(weighing)):
        return True
    body, headline = weighing.body, weighing.headline
    follows_headline = headline is not None and body.start - 25 <= headline <= body.start + 5
    if not is_dated and not (follows_headline and body.worth >= 500):
        return False
    inside = outside = links_outside = 0
    header = Role.HEADER
    for number, (line, owner) in enumerate(zip(weighing.layout.lines, weighing.layout.owners, strict=True)):
        if owner.zone > header:
            continue
        if body.start <= number < body.end:
            inside += 0 if owner.zone else size(line)
        elif weighing.is_navigation(number):
            links_outside += 1
        elif not owner.zone and number not in weighing.teasers:
            outside += size(line)
    # A portal surrounds an article with links and teasers that no name marks as boilerplate.
    is_portal = links_outside > _PORTAL_LINKS
    if is_portal and follows_headline and body.worth > 0 and inside < 2 * _SHORTEST_BODY:
        # A few lines are a short article, unless they have a title of their own, as an entry of a list has.
        return not any(owner.tag in HEADING_LEVELS for owner in weighing.layout.owners[body.start : body.end])
    if body.worth < max(_SHORTEST_BODY, _PROSE_SHARE * inside):
        return False  # The body is a list of short entries or teasers.
    return is_portal or (
        is_dated and (outside < 2 * inside or weighing.worth.count(LINK_LINE) > 4 * _PORTAL_LINKS)
    )


def _is_signed_off(weighing: Weighing) -> bool:
    """Whether the body's prose is closely followed by an editor's name or a disclaimer, as even a short notice is."""
    body, lines = weighing.body, weighing.layout.lines
    return body.worth > 0 and any(
        map(SIGN_OFF.match, lines[max(body.start + 1, body.end - 3) : body.end + 3])
    )


def _short_article(weighing: Weighing) -> list[int]:
    """The lines between the headline and a title such as "Related posts", if only teasers follow that title.

    Such an article can have less text than its teasers, and even than one of them.
    """
    layout, worth, headline = weighing.layout, weighing.worth, weighing.headline
    if headline is None or weighing.body.worth > _LONGEST_SHORT_ARTICLE:
        return []
    lines = layout.lines
    prose = [n for n in range(headline + 1, len(lines)) if worth[n] > 0 and not layout.owners[n].zone]
    rest = range(prose[0] if prose else len(lines), len(lines))
    end = next((n for n in rest if worth[n] <= 0 and _MORE_TO_READ.fullmatch(lines[n].lower())), 0)
    # A teaser's text follows a link. Other prose after the title means that the article goes on.
    goes_on = (n > end and worth[n] > _SHORTEST_BODY and LINK_LINE not in worth[n - 2 : n] for n in prose)
    if not (own := [n for n in prose if n < end]) or any(goes_on):
        return []
    last = layout.owners[own[-1]].parent or layout.root
    return [n for n in _all_but_boilerplate(weighing) if own[0] <= n < min(end, last.end)]


def _article_lines(weighing: Weighing) -> list[int]:
    body, headline, lines = weighing.body, weighing.headline, weighing.layout.lines
    owners, worth = weighing.layout.owners, weighing.worth
    own = [number for number in range(body.start, body.end) if not owners[number].zone]
    if headline in own[:3]:
        own = own[own.index(headline) + 1 :]
    while own and own[0] - (headline or 0) < 4 and is_dateline(lines[own[0]]):
        del own[0]
    kept = [number for number in own if number not in weighing.teasers and not weighing.is_navigation(number)]
    if prose := [place for place, number in enumerate(kept) if worth[number] > 0 and number != headline]:
        first, last = prose[0], prose[-1]
        before = _authored_beyond(weighing, kept[first], reversed(kept[:first]))
        kept = kept[first - before : last + 1 + _authored_beyond(weighing, kept[last], kept[last + 1 :])]
    # What the page names as its body may be a list of links.
    if weighing.is_named and (
        not prose or 4 * sum(len(lines[n]) for n in kept) < sum(len(lines[n]) for n in own)
    ):
        return [
            number for number in _all_but_boilerplate(weighing) if body.holds(number) and number != headline
        ]
    return kept if prose else []


def _authored_beyond(weighing: Weighing, edge: int, numbers: Iterable[int]) -> int:
    """How many of the lines beyond the prose's `edge` are the author's headings, short paragraphs, lists or code."""
    layout = weighing.layout
    around = set(layout.owners[edge].and_ancestors())

    def is_authored(number: int) -> bool:
        line = layout.lines[number]
        if number == weighing.headline or SIGN_OFF.match(line) or _MORE_TO_READ.fullmatch(line.lower()):
            return False
        boxes = takewhile(lambda box: box not in around, layout.owners[number].and_ancestors())
        return number in layout.code or all(box.tag in _AUTHORED for box in boxes)

    return len(list(takewhile(is_authored, numbers)))


def _all_but_boilerplate(weighing: Weighing) -> list[int]:
    owners = weighing.layout.owners
    kept = [
        number
        for number, owner in enumerate(owners)
        if not owner.zone or (owner.zone <= Role.HEADER and _is_more_than_boilerplate(weighing, number))
    ]
    # Links to the site's other pages are a menu if they come before the page's first heading.
    first = next((number for number in kept if owners[number].tag in HEADING_LEVELS), 0)
    return [number for number in kept if number >= first or not weighing.is_navigation(number)]


def _is_more_than_boilerplate(weighing: Weighing, number: int) -> bool:
    """Whether a line of a header, a detail or a hidden box tells something, as a listed post's title does."""
    owner = weighing.layout.owners[number]
    if owner.zone is Role.HEADER and weighing.is_navigation(number):
        return owner.tag in HEADING_LEVELS and any(_is_entry(box) for box in owner.and_ancestors())
    return owner.zone is Role.HIDDEN or not _THEME_LABEL.search(
        weighing.layout.lines[number][:_LONGEST_LABEL].lower()
    )


def _is_entry(box: Box) -> bool:
    return box.tag in ("article", "li") or "post" in box.names()
