"""Forum threads, and questions with their answers: telling them from articles, and finding their posts."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import islice

from topiccrawl.pages.layout import HEADING_LEVELS, Box, Layout
from topiccrawl.pages.metadata import Statements
from topiccrawl.pages.roles import Role
from topiccrawl.pages.weighing import LINE_COST, LINK_LINE, Weighing

_TYPES = frozenset({"DiscussionForumPosting", "QAPage", "Question"})
_SOFTWARE = re.compile(r"forum|bb\b|discuz|discourse|vbulletin")
_IN_URL = re.compile(
    r"""[/.](?:forums?|foros?|bbs|threads?|viewtopic|showthread|questions|discussions?)[/.-]
      | /topic/\d | /t/(?:[^/]+/)?\d+(?:/|$) | /r/\w+/comments/ | [?&](?:topic|showtopic)=\d""",
    re.VERBOSE,
)
_IN_CREDIT = re.compile(r"discuz|phpbb|xenforo|vbulletin|invision community|mybb|simple machines|nodebb")
_PROFILE = re.compile(r"/(?:u|users?|members?|profile)[/?.]|memberlist|\buid[-=]\d")
_IN_TITLE = re.compile(r"[-|–—·•_].*(?:\bforums?\b|论坛|論壇|社区|贴吧)|^[^-|–—]{0,30}\bforums? [-|–—]")
_IN_NAMES = re.compile(
    r"forum|foro\b|thread|topic(?!s)|question|discussion|bbs|reply|replies|\bpost-?(?:stream|bit)"
)
_TEXT_TAGS = frozenset({"p", "li", "ul", "ol", "pre", "blockquote", "tr", "table", *HEADING_LEVELS})
_AGO = r"\d ?(?:[a-z]+ ago\b|\w+ назад|[天时钟月年]之?前)|\b(?:vor|hace|há|il y a) \d"
_TIME = re.compile(rf"\d:\d\d\b|\d{{4}}[-/年]\d\d?[-/月]\d|{_AGO}")
_TIME_OF_POST = re.compile(rf"\d.{{0,25}}\d:\d\d\b(?! ?[-–])|{_AGO}")
_OF_POST = re.compile(r"post|repl[yi]|comment|answer|message|msg", re.IGNORECASE)
_OF_TEXT = re.compile(r"content|text|message|body|desc", re.IGNORECASE)
_OF_TEASER = re.compile(r"excerpt|teaser|summary", re.IGNORECASE)
_NUMBERS = re.compile(r"\d+")
_LINES_AT_FOOT = 6
_LONGEST_STAMP = 80  # A line that tells when a post was written is shorter than this.
_LINES_TO_OPENING = 25  # The opening post starts within this many lines of the headline.
_LONGEST_PROMPT = 3  # A post that only starts a discussion has at most this many paragraphs.


def is_thread(weighing: Weighing, statements: Statements, urls: list[str], title: str) -> bool:
    """Whether a page says that it is a thread, or is built or named like one. `urls` are those that it goes by."""
    if statements.types & _TYPES or _SOFTWARE.search(statements.meta.get("generator", "").lower()):
        return True
    if any(map(_IN_URL.search, set(urls))) or _is_row_of_posts(weighing):
        return True
    around = set(weighing.body.and_ancestors())
    if weighing.headline is not None:
        around.update(weighing.layout.owners[weighing.headline].and_ancestors())
    itemtypes = filter(None, [box.element.attr("itemtype") for box in around])
    if any(itemtype.rpartition("/")[2] in _TYPES for itemtype in itemtypes):
        return True
    # The signs that are left are weak, and news sites show them too.
    if statements.is_article and "article:published_time" in statements.meta:
        return False
    if _IN_TITLE.search(title.lower()) or any(map(_are_names_of_thread, map(Box.names, around))):
        return True
    if _IN_CREDIT.search(" ".join(weighing.layout.all_lines[-_LINES_AT_FOOT:])[-300:].lower()):
        return True
    return not statements.is_article and (_is_prompt_with_replies(weighing) or _has_members_posts(weighing))


@lru_cache(maxsize=5000)
def _are_names_of_thread(names: str) -> bool:
    return bool(_IN_NAMES.search(names.lower()))


def _is_row_of_posts(weighing: Weighing) -> bool:
    """Whether the first text after the headline stands in one of several like boxes, each with a time and no title.

    That is a thread in any language and software. Readers' comments on an article are not like its body, and the
    entries of a blog or a list of news have titles.
    """
    layout, start = weighing.layout, (weighing.headline or 0) + 1
    near = range(start, min(start + _LINES_TO_OPENING, len(layout.lines)))
    opening = next((n for n in near if weighing.worth[n] > 0 and _may_be_post(layout, n)), None)
    if opening is None:
        return False
    for post in layout.owners[opening].and_ancestors():
        if post.start < start:
            break
        if _is_stamped_post(weighing, post):
            later = (box for box in layout.boxes if box.start >= post.end and _are_alike(box, post))
            if any(_is_stamped_post(weighing, box) for box in later):
                return True
    return False


def _is_prompt_with_replies(weighing: Weighing) -> bool:
    """Whether the page's own text is a few lines, and the comments on it say more, as on social media."""
    own, replies = [], []
    for owner, worth in zip(weighing.layout.owners, weighing.worth, strict=True):
        if worth > 0 and not owner.zone:
            own.append(worth)
            if len(own) > _LONGEST_PROMPT:
                return False
        elif worth > 0 and owner.zone is Role.COMMENT:
            replies.append(worth)
    return len(replies) > 1 and sum(replies) > sum(own)


def _has_members_posts(weighing: Weighing) -> bool:
    """Whether several links to members' profiles in comments each have a time of writing close by."""
    layout, stamped, comment = weighing.layout, set(), Role.COMMENT
    for element, box, line, _, _ in layout.anchors:
        # Replies that are not marked as comments are kept anyway.
        if box.zone is comment and line > 0 and _PROFILE.search(href := element.attr("href") or ""):
            near = layout.lines[max(line - 1, 0) : line + 4]
            if any(len(text) < _LONGEST_STAMP and _TIME_OF_POST.search(text) for text in near):
                stamped.add(href)
    return len(stamped) > 1


def _are_alike(one: Box, other: Box) -> bool:
    return one.tag == other.tag and (one.parent is other.parent or _kind(one) == _kind(other))


def _is_stamped_post(weighing: Weighing, box: Box) -> bool:
    """Whether a box is named as a post or stands in a list of them, and has a time of writing but no title."""
    lines, owners = weighing.layout.lines, weighing.layout.owners
    numbers = range(box.start, box.end)
    edges = (*numbers[:12], *numbers[12:][-6:])
    return (
        len(numbers) > 1
        and any(_OF_POST.search(named.names()) for named in islice(box.and_ancestors(), 2))
        and not any(owners[n].tag in ("h1", "h2", "h3") for n in numbers)
        and any(len(lines[n]) < _LONGEST_STAMP and _TIME_OF_POST.search(lines[n]) for n in edges)
        and not weighing.teasers.intersection(numbers)
    )


def post_lines(weighing: Weighing) -> list[int]:
    """The lines of the posts, without their writers' names, dates, signatures and buttons.

    The bodies of posts are the boxes of one kind that together hold the most text which does not repeat.
    """
    layout, headline = weighing.layout, weighing.headline
    lines, owners = layout.lines, layout.owners
    after_headline = range(0 if headline is None else headline + 1, len(lines))
    numbers = [number for number in after_headline if _may_be_post(layout, number)]
    repeats = Counter(lines[number] for number in numbers)
    merits: defaultdict[str, float] = defaultdict(float)
    boxes: defaultdict[str, set[Box]] = defaultdict(set)
    for number in numbers:
        if weighing.worth[number] > LINK_LINE:
            box = _text_box(owners[number])
            kind = _kind(box)
            boxes[kind].add(box)
            merits[kind] += min(weighing.worth[number] + LINE_COST / 2, 300) / repeats[lines[number]] ** 2
    # Teasers of other threads can say more than this one.
    merits.update({kind: 0 for kind in merits if _OF_TEASER.search(kind)})
    if not merits:
        return []
    best = max(merits, key=lambda kind: merits[kind] * (1 if len(boxes[kind]) > 1 else 0.3))
    posts = set(boxes[best])
    # Answers, and replies to a reply, may have markup of their own.
    for kind, merit in merits.items():
        if merit >= merits[best] / 5 and len(boxes[kind]) > 1 and _OF_TEXT.search(kind):
            posts |= boxes[kind]
    # The opening post often has markup of its own.
    first = min(post.start for post in posts)
    if opening := [number for number in numbers if number < first and weighing.worth[number] > 0]:
        posts |= boxes[_kind(_text_box(owners[max(opening, key=weighing.worth.__getitem__)]))]
    in_posts = {number for post in posts for number in range(post.start, post.end)}
    return [
        number
        for number in numbers
        if number in in_posts and (repeats[lines[number]] < 4 or number in layout.code)
    ]


def _may_be_post(layout: Layout, number: int) -> bool:
    """Whether a line tells no time, and stands in no boilerplate but comments, as many forums call their posts."""
    line, box = layout.lines[number], layout.owners[number]
    if len(line) < _LONGEST_STAMP and _TIME.search(line):
        return False
    while box.zone is Role.COMMENT and box.parent:
        # The replies to a comment often stand in its footer.
        if Role.MAIN < box.role < Role.FOOTER:
            return False
        box = box.parent
    return not box.zone


def _text_box(owner: Box) -> Box:
    """The box in which a paragraph or list stands."""
    while owner.parent and (owner.tag in _TEXT_TAGS or not owner.names()):
        owner = owner.parent
    return owner


def _kind(box: Box) -> str:
    names = box.names().split()
    return _NUMBERS.sub("", " ".join(names[:1]))
