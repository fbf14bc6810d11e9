"""Which lines of a page are its main text.

- Of a forum thread, the headline and the bodies of the posts.
- Of an article, the body, without what stands before, after or between its paragraphs.
- Of a homepage, a list or any other page, all but the furniture.
"""

import re

from topiccrawl.pages.layout import HEADING_LEVELS, Layout
from topiccrawl.pages.roles import Role
from topiccrawl.pages.threads import post_lines
from topiccrawl.pages.weighing import LINK_LINE, Weighing, size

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
# Chinese articles end with their editor, their source and a disclaimer.
_SIGN_OFF = re.compile(r"[（(【\[]?\w{0,4}(?:编辑|责编|声明|来源|审核|校对)[:：】]")
_MORE_TO_READ = re.compile(
    r"""(?: (?:related|recommended|latest|popular|similar|more)\ (?:articles|posts|stories|videos|news|reads)
          | you\ (?:may|might)\ (?:also\ )?(?:like|enjoy) | read\ next | more\ from\ .*
          | (?:相关|推荐|热门|延伸|精彩)(?:新闻|文章|阅读|推荐|报道|视频) | 猜你喜欢
        ) \W*""",
    re.VERBOSE,
)
_CREDIT_LINES = 3
_LONGEST_CREDIT = 300
_SHORTEST_BODY = 150
_LONGEST_SHORT_ARTICLE = 1000
_PROSE_SHARE = 0.35
_PORTAL_LINKS = 20


def headline_of(layout: Layout, titles: str) -> int | None:
    """The number of the line that names the page: an `<h1>` or a part of its `titles`, and at best both."""
    headline, best = None, 0.0
    for number, (line, owner) in enumerate(zip(layout.lines, layout.owners, strict=True)):
        if line in titles and owner.role < Role.MENU:
            merit = size(line) * (3 if owner.tag == "h1" else 1.5 if owner.tag in HEADING_LEVELS else 1)
            if merit > best and (merit >= 25 or owner.tag == "h1"):
                headline, best = number, merit
        elif owner.tag == "h1" and (merit := min(size(line), 40)) > best:
            headline, best = number, merit
    return headline


def credit_lines(layout: Layout) -> set[int]:
    """The lines at the end of a page that credit its owner, software or design. They are a footer in all but name."""
    credits = set()
    for number in range(max(1, len(layout.lines) - _CREDIT_LINES), len(layout.lines)):
        line = layout.lines[number][:_LONGEST_CREDIT].lower()
        # Prose speaks of themes and designs too, but a credit names somebody by a link.
        is_linked = (first == number for _, _, first, _ in layout.anchors)
        if len(line) < _LONGEST_CREDIT and (
            _RIGHTS.search(line) or (_CREDIT.search(line) and any(is_linked))
        ):
            credits.add(number)
    return credits


def main_lines(weighing: Weighing, is_thread: bool, is_dated: bool, is_front_page: bool) -> list[int]:
    """The numbers of the main text's lines. A page `is_dated` if it has a date, or calls itself an article."""
    if is_thread and (posts := post_lines(weighing)):
        return posts if weighing.headline is None else [weighing.headline, *posts]
    if is_front_page:
        return _all_but_furniture(weighing)
    short = _short_article(weighing) if is_dated else []
    if _is_article(weighing, is_dated) and (not short or weighing.body.start <= short[-1]):
        return _article_lines(weighing) or _all_but_furniture(weighing)
    return short or _all_but_furniture(weighing)


def _is_article(weighing: Weighing, is_dated: bool) -> bool:
    body, headline = weighing.body, weighing.headline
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
    if body.worth < max(_SHORTEST_BODY, _PROSE_SHARE * inside):
        return False  # The body is a list of short entries or teasers.
    if links_outside <= _PORTAL_LINKS:
        return is_dated and (outside < 2 * inside or weighing.worth.count(LINK_LINE) > 4 * _PORTAL_LINKS)
    # A portal surrounds an article with links and teasers that no name marks as furniture.
    follows_headline = headline is not None and body.start - 25 <= headline <= body.start + 5
    return is_dated or (follows_headline and body.worth >= 500)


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
    return [n for n in _all_but_furniture(weighing) if own[0] <= n < min(end, last.end)]


def _article_lines(weighing: Weighing) -> list[int]:
    body, owners = weighing.body, weighing.layout.owners
    kept = [
        number
        for number in range(body.start, body.end)
        if not owners[number].zone and number not in weighing.teasers and not weighing.is_navigation(number)
    ]
    prose = [number for number in kept if weighing.worth[number] > 0 and number != weighing.headline]
    while prose and _SIGN_OFF.match(weighing.layout.lines[prose[-1]]):
        prose.pop()
    return [number for number in kept if prose[0] <= number <= prose[-1]] if prose else []


def _all_but_furniture(weighing: Weighing) -> list[int]:
    owners = weighing.layout.owners
    kept = [
        number
        for number, owner in enumerate(owners)
        if owner.zone < Role.HEADER or (owner.zone is Role.HEADER and not weighing.is_navigation(number))
    ]
    # Links to the site's other pages are a menu if they come before the page's first heading.
    first = next((number for number in kept if owners[number].tag in HEADING_LEVELS), 0)
    return [number for number in kept if number >= first or not weighing.is_navigation(number)]
