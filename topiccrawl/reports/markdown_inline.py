"""A line of a page's text as Markdown, with its links. The text itself can start no markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from topiccrawl.pages.structure import Span

# A page's text may start no link, image, HTML tag, emphasis or code.
# Each pattern starts with its character, which lets the search skip ahead, and the first escapes the backslash.
_MARKUP = tuple(map(re.compile, (r"[\\`*\[\]<]", r"&(?=#?\w+;)", r"_(?:(?<![^\W_]_)|(?![^\W_]))")))
_NOT_IN_URL = re.compile(r"[ ()<>\\|`]")
_SHOWN = re.compile(r"[^\s\xad\u200b\ufeff]+")
#: Separates the cells of a row. No page's text holds it.
BORDER = "\0"


class _Mark(NamedTuple):
    start: int
    end: int
    #: A URL or a tag.
    what: str


def escaped(text: str) -> str:
    for markup in _MARKUP:
        text = markup.sub(r"\\\g<0>", text)
    return text


def with_spans(line: str, links: Sequence[Span], inline: Sequence[Span]) -> str:
    # Of two that cover the same text the link is the outer one, since code can hold no link.
    marks = sorted(
        [*_located(line, links), *_located(line, inline)], key=lambda mark: (mark.start, -mark.end)
    )
    return _marked(line, 0, len(line), marks[::-1])


def _located(line: str, spans: Iterable[Span]) -> Iterator[_Mark]:
    """Where each span's text stands, after the text before it. Spaces do not count, as the line has fewer."""
    places = [
        place for word in _SHOWN.finditer(line) for place in range(*word.span()) if line[place] != BORDER
    ]
    letters, done = "".join(map(line.__getitem__, places)), 0
    for _, written_before, written, what in spans:
        before, text = "".join(_SHOWN.findall(written_before)), "".join(_SHOWN.findall(written))
        if text and (found := letters.find(before + text, max(done - len(before), 0))) >= 0:
            start, done = found + len(before), found + len(before) + len(text)
            yield _Mark(places[start], places[done - 1] + 1, what)
        elif letters and not done and text.startswith(letters):  # A link can hold several lines.
            done = len(letters)
            yield _Mark(places[0], places[-1] + 1, what)


def _marked(line: str, start: int, end: int, marks: list[_Mark]) -> str:
    """A part of `line`. It takes the marks that start in it off the end of `marks`."""
    parts: list[str] = []
    while marks and marks[-1].start < end:
        mark = marks.pop()
        text = line[mark.start : mark.end]
        if mark.end > end or BORDER in text:
            continue
        if mark.what == "code":
            # Code that touches other code would join it, and a cell's code can hold no bar.
            is_crowded = (marks and marks[-1].start < mark.end) or (parts and mark.start == start)
            if is_crowded or "`" in text or "|" in text:
                continue
            marked = f"`{text}`"
        elif mark.what in ("sup", "sub"):
            marked = f"<{mark.what}>{_marked(line, mark.start, mark.end, marks)}</{mark.what}>"
        else:
            url = _NOT_IN_URL.sub(lambda found: quote(found[0]), mark.what)
            marked = f"[{_marked(line, mark.start, mark.end, marks)}]({url})"
        before = escaped(line[start : mark.start])
        # An exclamation mark before a link would make it an image.
        parts += [f"{before[:-1]}\\!" if before.endswith("!") else before, marked]
        start = mark.end
    return "".join(parts) + escaped(line[start:end])
