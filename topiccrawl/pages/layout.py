"""One walk of the HTML tree, which gives the page as lines of text in nested boxes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec
from turbohtml import Document, Element, Node, PlainText, Text, parse_fragment

from topiccrawl.pages.roles import BY_TAG, Role, role_of
from topiccrawl.pages.structure import BEFORE, Span

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = """address article aside audio blockquote button caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol option p section select
    summary table textarea tr ul video""".split()
_PREFORMATTED = ("pre", "listing", "plaintext", "xmp")
_LINKS = ("area", "frame", "iframe")
_UNSHOWN = ("annotation", "datalist", "noembed", "noframes", "noscript", "rp", "style", "svg", "template")
# These elements change the meaning of their text, so Markdown keeps them.
_INLINE = ("sup", "sub", "code")
#: The tag of a wrapper around what is no part of the page's text.
NOISE = "topiccrawl-noise"
_BLOCK, _ANCHOR, _NOTED, _RARER = object(), object(), object(), object()
# Any other tag is that of an inline element.
_KINDS = {
    **dict.fromkeys(_BLOCKS, _BLOCK),
    "a": _ANCHOR,
    **dict.fromkeys(("base", "link", "meta", "script", "title"), _NOTED),
    **dict.fromkeys(("br", "td", "th", *_PREFORMATTED, *_LINKS, *_UNSHOWN, *_INLINE, NOISE), _RARER),
}
_kind_of = _KINDS.get
_NONE = Role.NONE
_OF_LINKS = frozenset({Role.SIDEBAR, Role.MENU, Role.FOOTER})
# A menu is read in one go if, of these elements, it holds only `a`.
_SKIMMED = ("a", "article", "h1", "main", "meta", "noscript", "script", "select", "table", *_LINKS)
_TEXT_PER_LINK = 50
# A skim that fails has read its whole box in vain, which would be quadratic for menus nested in menus.
_MOST_FAILED_SKIMS = 30
# Each `<pre>` inside another takes two calls, of which Python allows a thousand at once.
_DEEPEST_PREFORMATTED = 50
_PLAIN_TEXT = PlainText(layout="strict", bullet="")
# Soft hyphens and spaces without width would split words.
_INVISIBLE = re.compile("[\xad\u200b\ufeff]")
_LINE_NUMBERS = ".ln,.lineno,.linenos,.line-number,.linenumber,.line-numbers-rows,.pre-numbering"
# A part of preformatted text without these elements is read in one go, and not span by span.
_MORE_THAN_COLOURS = ":not(span,b,i,em,strong,code)"
# The text of the links to a heading, and back from a footnote.
_SELF_LINKS = frozenset("¶ # § 🔗 ↩ ↩︎".split())
_MOST_INLINE = 10_000
_LONGEST_NOTICE = 600
# A longer table cell is a column of the page, and gets a line of its own.
_LONGEST_DATA_CELL = 300


class Box(msgspec.Struct, eq=False, gc=False):
    """A block element, which holds the lines from `start` up to `end`. A Struct, because it is quick to make."""

    element: Element
    tag: str
    parent: "Box | None"
    start: int
    end: int = 0
    role: Role = Role.NONE
    #: How much the box looks like main text. `Weighing` sets this and the zone.
    worth: float = 0
    #: The boilerplate that the box is or stands in, leaving out wrappers that only bear the name of boilerplate.
    zone: Role = Role.NONE

    def and_ancestors(self) -> Iterator["Box"]:
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def holds(self, line: int | None) -> bool:
        return line is not None and self.start <= line < self.end

    def names(self) -> str:
        """The element's classes and its id."""
        return f"{self.element.attr('class') or ''} {self.element.attr('id') or ''}".strip()


#: An element that leads somewhere, the box around it, the numbers of its first and last line, and the text before it.
Anchor = tuple[Element, Box, int, int, str]


class Layout:
    """A page's text, with one line for each paragraph, list item or table row."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.all_lines: list[str] = []
        #: The lines that could be main text: all but those of plain menus, sidebars and footers.
        self.lines: list[str] = []
        #: For each line, the innermost box around it.
        self.owners: list[Box] = []
        self.root = Box(document.root or Element("html"), "html", None, 0)
        #: Every box, each one after its parent.
        self.boxes = [self.root]
        self.anchors: list[Anchor] = []
        #: The `base`, `link`, `meta`, `script` and `title` elements, by tag.
        self.noted: defaultdict[str, list[Element]] = defaultdict(list)
        self.inline: list[Span] = []
        #: Each preformatted line with its spaces, after a form feed for each empty line above it.
        self.code: dict[int, str] = {}
        self._pieces: list[str] = []
        self._preformatted = self._failed_skims = 0
        self._read(self.root.element, self.root)
        self._end_line(self.root)
        self.root.end = len(self.lines)

    def anchors_at(self, elements: list[Element]) -> Iterator[Anchor]:
        """Anchors for other elements than links. Each stands on the first line of the box around it."""
        boxes: dict[Node, Box] = {box.element: box for box in self.boxes} if elements else {}
        for element in elements:
            box = next(boxes[node] for node in chain([element], element.ancestors) if node in boxes)
            yield element, box, box.start, box.start, ""

    def unplaced(self, element: Element) -> Anchor:
        """The anchor of an element that is not shown, such as a script."""
        return element, self.root, -1, -1, ""

    def _read(self, nodes: Iterable[Node], box: Box) -> None:
        """Read `nodes`, which stand in `box`. An element gives its children.

        This is the hottest loop of a crawl. The parser nests no deeper than 512, so the recursion is safe.
        """
        pieces, lines = self._pieces, self.lines
        for node in nodes:
            if type(node) is Text:
                text = node.data
                if pieces or not text.isspace():
                    pieces.append(text)
            elif type(node) is not Element:
                continue
            elif (kind := _kind_of(tag := node.tag)) is _BLOCK:
                if pieces:
                    self._end_line(box)
                if not (children := len(node)):
                    continue
                role = role_of(node, tag) if tag in BY_TAG or node.attrs else _NONE
                self.boxes.append(inner := Box(node, tag, box, first := len(lines), first, role))
                if children == 1 and type(child := node[0]) is Text and not role:
                    pieces.append(child.data)
                elif role in _OF_LINKS and self._failed_skims < _MOST_FAILED_SKIMS and self._skim(inner):
                    continue
                else:
                    self._read(node, inner)
                if pieces:
                    self._end_line(inner)
                inner.end = len(lines)
            elif kind is None:
                if (children := len(node)) == 1 and type(child := node[0]) is Text:
                    pieces.append(child.data)
                elif children:
                    self._read(node, box)
            elif kind is _ANCHOR:
                first, before = len(lines), pieces[-1] if pieces else ""
                if len(node) != 1 or type(child := node[0]) is not Text:
                    self._read(node, box)
                    self.anchors.append((node, box, first, len(lines), before))
                elif (text := child.data) not in _SELF_LINKS or "#" not in (node.attr("href") or ""):
                    pieces.append(text)
                    self.anchors.append((node, box, first, first, before))
            elif kind is _NOTED:
                self.noted[tag].append(node)
            elif tag == "br" and not self._preformatted:
                if pieces:
                    self._end_line(box)
            else:
                self._read_rarer(node, tag, box)

    def _skim(self, box: Box) -> bool:
        """Take a menu, sidebar or footer in one go if it is little but links, and tell whether it was.

        Half of a news page's elements stand in these, and none of their lines can be main text.
        """
        anchors = []
        self._failed_skims += 1
        for element in box.element.iter_elements(_SKIMMED):
            if element.tag != "a":
                return False
            anchors.append((element, box, -1, -1, ""))
        # Themes call the wrapper of a short page a sidebar too, so one must be many links and nothing else.
        room = len(anchors) // 2 - 2 if box.role is Role.SIDEBAR else len(anchors) + 4
        if room <= 0 or len(text := box.element.to_text(_PLAIN_TEXT)) > _TEXT_PER_LINK * room:
            return False
        self._failed_skims -= 1
        self.anchors += anchors
        self.all_lines += filter(None, map(str.strip, text.replace("\xa0", " ").split("\n")))
        return True

    def _read_rarer(self, element: Element, tag: str, box: Box) -> None:
        if tag == "br":
            self._pieces.append("\n")
        elif tag in ("td", "th"):
            self._read_cell(element, box)
        elif tag in _INLINE:
            if not self._preformatted and len(self.inline) < _MOST_INLINE:
                before = self._pieces[-1][-BEFORE:] if self._pieces else ""
                self.inline.append((len(self.lines), before, element.text[:_LONGEST_DATA_CELL], tag))
            self._read(element, box)
        elif tag in _PREFORMATTED and self._preformatted >= _DEEPEST_PREFORMATTED:
            self._pieces.append(element.text)
            self._read_without_text(element, box)
        elif tag in _PREFORMATTED:
            self._read_preformatted(element, box)
        elif tag in _LINKS:
            self.anchors.append((element, box, len(self.lines), len(self.lines), ""))
        elif tag == "noscript" and self._stands_for_page(element):
            self._read(element, box)
        elif tag == "noframes":  # The parser leaves its content as text.
            self._read_without_text(parse_fragment(element.text, positions=False), box)
        elif tag == "svg":  # Its words are on no line, but it can be a site's menu.
            self.anchors += ((link, box, -1, -1, "") for link in element.iter_elements("a"))
        elif tag == "noscript":
            self._read_without_text(element, box)
        elif tag == NOISE:
            self.boxes.append(noise := Box(element, tag, box, len(self.lines), len(self.lines), Role.EXTRA))
            self._read_without_text(element, noise)
            self.all_lines += filter(None, map(str.strip, element.to_text(_PLAIN_TEXT).split("\n")))

    def _read_preformatted(self, element: Element, outer: Box) -> None:
        self._end_line(outer)
        self.boxes.append(box := Box(element, "pre", outer, len(self.lines)))
        self._preformatted += 1
        element.remove(_LINE_NUMBERS)
        for node in element:
            if type(node) is Text:
                self._pieces.append(node.data)
            elif (
                type(node) is Element
                and node.tag in ("span", "code")
                and not node.select_one(_MORE_THAN_COLOURS)
            ):
                self._pieces.append(node.text)
            else:
                self._read((node,), box)
        self._end_line(box)
        self._preformatted -= 1
        box.end = len(self.lines)

    def _stands_for_page(self, noscript: Element) -> bool:
        """Whether a `<noscript>` is no notice, but the page itself in a version without scripts."""
        if len(noscript.text) <= _LONGEST_NOTICE or noscript.matches("noscript noscript"):
            return False
        return len(noscript.to_text()) > max(_LONGEST_NOTICE, 2 * sum(map(len, self.lines[:200])))

    def _read_cell(self, element: Element, row: Box) -> None:
        """The cells of a row share a line, unless they hold lines of their own."""
        is_alone = False
        if not self._pieces:
            following = next((node for node in element.next_siblings if type(node) is Element), None)
            if following is not None and _numbers_code(element, following):
                return
            is_alone = following is None
        cell = Box(element, "td", row, len(self.lines), role=role_of(element, "td"))
        self.boxes.append(cell)
        self._read(element, cell)
        if is_alone or len(self.lines) > cell.start or len(element.text) > _LONGEST_DATA_CELL:
            self._end_line(cell)
        elif self._pieces:
            self._pieces.append(" ")
        cell.end = len(self.lines)

    def _read_without_text(self, parent: Element, box: Box) -> None:
        for element in parent.iter_elements(("a", "meta", *_LINKS)):
            if element.tag == "meta":
                self.noted["meta"].append(element)
            else:
                self.anchors.append((element, box, len(self.lines), len(self.lines), ""))

    def _end_line(self, owner: Box) -> None:
        text = "".join(self._pieces)
        self._pieces.clear()
        if self._preformatted:
            self._end_code(text, owner)
            return
        line = text.strip()
        # Of all white space, only the space is printable. Most lines need no more than this check.
        if "  " in line or not line.isprintable():
            line = " ".join((line if line.isascii() else _INVISIBLE.sub("", line)).split())
        if line:
            self.all_lines.append(line)
            self.lines.append(line)
            self.owners.append(owner)

    def _end_code(self, text: str, owner: Box) -> None:
        lines: list[str] = []
        gap = ""
        for part in text.splitlines():
            if line := " ".join((part if part.isascii() else _INVISIBLE.sub("", part)).split()):
                self.code[len(self.lines) + len(lines)], gap = gap + part, ""
                lines.append(line)
            else:
                gap += "\f"
        self.all_lines += lines
        self.lines += lines
        self.owners += [owner] * len(lines)


def _numbers_code(cell: Element, following: Element) -> bool:
    """Whether a cell holds only the numbers of the lines of code in the one that follows."""
    return (
        "".join(cell.text[:100].split()).isdecimal()
        and following.select_one("pre,code") is not None
        and (cell.select_one("pre,div") or cell.attr("class")) is not None
    )


def one_line(text: str, limit: int) -> str:
    return " ".join(text[: limit * 10].split())[:limit]
