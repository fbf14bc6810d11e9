"""Who a page says wrote it."""

import re
from collections.abc import Iterator
from html import unescape

from topiccrawl.pages.layout import Layout, one_line
from topiccrawl.pages.metadata import Statements, as_list
from topiccrawl.pages.roles import Role
from topiccrawl.pages.weighing import Weighing, size
from topiccrawl.text.names import leading_name

_META_NAMES = ("citation_author", "author", "article:author", "dc.creator", "dcterms.creator", "byl")
_MARKED = "[rel~=author],[itemprop~=author],[class*=author i],[class*=autor i],[class*=byline i]"
_OF_OTHER_WORK = "li,[itemtype$=Comment],[itemtype$=Review],[itemprop~=comment],[class~=comment],#comments"
_BY = (
    r"(?:(?:written|posted|published|text|story|analysis|publicado|escrito|geschrieben|verfasst)\ )?"
    r"(?:by|von|por|par|door)"
)
_LABEL = re.compile(
    rf"(?: \b{_BY}\b:? | \b(?:authors?|autor(?:in)?|auteur)\b:? | (?:作者|记者|撰稿)\ ?[:：/]? )\ *",
    re.I | re.X,
)
_BYLINE = re.compile(
    rf"(?: (?:^|[\d|·•,]\ )(?i:{_BY}):?\ | ^(?i:authors?|autor(?:in)?):\ | (?:作者|撰稿)\ ?[:：]\ ? )(.+)",
    re.X,
)
_END_OF_NAMES = re.compile(
    r"""\d | [|·•/(（©] | \ [-–—]\  | \ (?:on|am|vom|el|le|in|for|updated|published|posted)\b
      | \ \S*?[@:：] | [@:：] | \.\ all\ rights | (?:文章|信息)?来源 | (?:责任)?编辑
      | 发布 | 时间 | 日期 | 浏览 | 点击""",
    re.IGNORECASE | re.VERBOSE,
)
_BETWEEN_NAMES = re.compile(r"\s*(?:,?\ (?:and|und|y|et)\ |[,;、，&])\s*")
# Themes come with a name such as "John Doe", which not every owner replaces.
_NO_NAME = re.compile(
    r"""https?: | www\. | [@{<]
      | ^(?:null|none|admin|administrator|unknown|author|by|no\ author|佚名|(?:john|jane)\ doe|your\ name)$""",
    re.IGNORECASE | re.VERBOSE,
)
_SENTENCE = re.compile(r"[a-z]+ing [a-z]|[a-z]+ [a-z]+ [a-z]")
_POST = re.compile(
    r"(?i:\b(?:writer|editor|correspondent|reporter|columnist|contributor|staff)s?\b)|^[A-Z]{2,4}$"
)
_ACCOUNT = re.compile(r"[a-z0-9._-]+")
_LONGEST_NAME = 60
_MOST_AUTHORS = 30
_LONGEST_BYLINE = 120


def authors_of(weighing: Weighing, statements: Statements, is_dated: bool) -> str:
    """The authors' names, joined by semicolons, from the page's metadata or its byline. Else empty.

    The publisher's own name, or an account's, counts only where the page names nobody else.
    """
    publisher = statements.meta.get("og:site_name", "").strip().lower()
    fallback = ""
    for candidates in _candidates(weighing, statements, is_dated):
        joined = _joined(candidates)
        if joined and joined.lower() != publisher and not _ACCOUNT.fullmatch(joined):
            return joined
        fallback = fallback or joined
    return fallback


def authors_in(bylines: list[str]) -> str:
    """The names in texts that are known to be bylines."""
    return _joined([name for byline in bylines[:_MOST_AUTHORS] for name in _names_in(byline)])


def _joined(candidates: list[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, map(_clean, candidates[:_MOST_AUTHORS]))))


def _candidates(weighing: Weighing, statements: Statements, is_dated: bool) -> Iterator[list[str]]:
    """Lists of names, from the most telling source to the least."""
    layout = weighing.layout
    yield from _in_json_ld(statements, "Person")
    for name in _META_NAMES:
        if name == "citation_author" and name in statements.meta:  # There is one for each author.
            yield [meta.attr("content") or "" for meta in layout.noted["meta"] if meta.attr("name") == name]
        elif value := statements.meta.get(name):
            yield _split(value)
    # On a page without a date, the names further down are mostly those of the works that it lists.
    near = weighing.near_headline
    yield from map(_names_in, _bylines(layout, near if is_dated else near[:2]))
    # WordPress sites state their author so, for the cards that link to them.
    if _LABEL.fullmatch(statements.meta.get("twitter:label1", "")):
        yield _split(statements.meta.get("twitter:data1", ""))
    if is_dated:
        yield from map(_names_in, _bylines(layout, weighing.around_body))
        yield _in_microdata(layout)
    yield from _in_json_ld(statements, "Organization")


def _in_json_ld(statements: Statements, kind: str) -> Iterator[list[str]]:
    for thing in statements.things:
        names = []
        for author in as_list(thing.get("author"))[:_MOST_AUTHORS]:
            if isinstance(author, dict) and "name" not in author and "@id" in author:
                author = next((t for t in statements.things if t.get("@id") == author["@id"]), author)
            if isinstance(author, str):
                names += _split(author)
            elif isinstance(author, dict) and kind in as_list(author.get("@type", kind)):
                names += [
                    part
                    for name in as_list(author.get("name"))
                    if isinstance(name, str)
                    for part in _split(name)
                ]
        yield names


def _in_microdata(layout: Layout) -> list[str]:
    """The first author that the markup states, shown or not, unless it is a comment's or a listed work's."""
    author = layout.document.select_one("[itemprop~=author]")
    if author is None or author.closest(_OF_OTHER_WORK):
        return []
    name = author.select_one("[itemprop~=name]") or author
    return _split(one_line(name.attr("content") or name.text, _LONGEST_BYLINE))


def _bylines(layout: Layout, numbers: list[int]) -> Iterator[str]:
    """The texts in these lines that are marked as an author's name, or that say "by"."""
    for number in numbers:
        line, owner = layout.lines[number], layout.owners[number]
        if len(line) > _LONGEST_BYLINE or owner.zone >= Role.SIDEBAR or owner.tag == "h1":
            continue
        if owner.end - owner.start < 6:
            for marked in reversed(owner.element.select(_MARKED)[:3]):
                if (text := one_line(marked.text, _LONGEST_BYLINE)) and text in line:
                    yield text
        if (found := _BYLINE.search(line)) and not _SENTENCE.match(found[1]):
            yield found[1]
        if any(box and box.parent and box.element.matches(_MARKED) for box in (owner, owner.parent)):
            yield line


def _names_in(byline: str) -> list[str]:
    names = _END_OF_NAMES.split(_LABEL.split(byline, maxsplit=1)[-1], maxsplit=1)[0]
    return [name for name in _split(names) if name.count(" ") < 5]


def _split(names: str) -> list[str]:
    parts = _BETWEEN_NAMES.split(unescape(names[:1000]))
    # "Curie, Marie" is one person.
    if len(parts) == 2 and "," in names and " " not in parts[0].strip() and size(names) < 2 * len(names):
        return [names]
    # A person's degrees, post and employer follow the name as further names would.
    others = [part for part in parts[1:] if not _POST.search(part)]
    if others and leading_name(_clean(parts[0]), is_introduced=True):
        others = [
            part for part in others if not part.isascii() or leading_name(_clean(part), is_introduced=True)
        ]
    return [parts[0], *(part for part in others if not part[:1].islower() or parts[0][:1].islower())]


def _clean(name: str) -> str:
    name = one_line(name, _LONGEST_NAME + 1)
    if label := _LABEL.match(name):
        name = name[label.end() :]
    name = name.strip(" ,;:|-–—")
    return name if 1 < len(name) <= _LONGEST_NAME and not _NO_NAME.search(name) else ""
