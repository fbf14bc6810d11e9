"""A page's text and its structure as the blocks of GitHub Flavored Markdown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from topiccrawl.pages.structure import Row, Span, Structure, stored_structure
from topiccrawl.reports.markdown_inline import BORDER, escaped, with_spans

# A line of text may start no heading, quotation, table or code.
_MARKED_LINE = re.compile(r"[#>=~|]|-[- ]*$")
_BACKTICKS = re.compile("`+")
_DEEPEST = 8


def markdown_of(text: str, headings: Iterable[Sequence[int]], stored: str) -> str:
    """Without a `stored` structure, each line is a paragraph or one of the `headings`."""
    structure = stored_structure(stored, text) or Structure(list(range(text.count("\n") + 1)))
    around: defaultdict[int, list[int]] = defaultdict(list)
    for index, (start, end, _) in enumerate(structure.containers):
        for number in range(start, end):
            around[number].append(index)
    parts: list[str] = []
    opened: list[int] = []
    was_item = False
    for number, lines in _Blocks(text, headings, structure):
        containers = around.get(number, [])[:_DEEPEST]
        markers = [structure.containers[index][2] for index in containers]
        indents = [marker if marker == "> " else " " * len(marker) for marker in markers]
        shared = sum(one == other for one, other in zip(containers, opened, strict=False))
        is_item = len(lines) == 1 and shared < len(markers) and markers[shared] != "> "
        # A list can start right under a line only if it starts at one.
        is_tight = was_item and is_item and (shared < len(opened) or markers[shared] in ("- ", "1. "))
        if parts and not is_tight:
            parts.append("".join(indents[:shared]).rstrip())
        parts.append("".join(indents[:shared] + markers[shared:]) + lines[0])
        parts += [("".join(indents) + line).rstrip() for line in lines[1:]]
        opened, was_item = containers, is_item
    return "\n".join(parts)


class _Blocks:
    """Each paragraph, heading, table and block of code, as the number of its first line and its Markdown lines."""

    def __init__(self, text: str, headings: Iterable[Sequence[int]], structure: Structure) -> None:
        self._text, self._structure = text, structure
        self._levels = {heading[0]: heading[1] for heading in headings}
        self._links, self._inline = _by_line(structure.links), _by_line(structure.inline)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        main = self._structure.main
        whole = self._tables_and_code(set(main))
        lines = zip(main, self._text.split("\n"), escaped(self._text).split("\n"), strict=False)
        for place, (number, plain, line) in enumerate(lines):
            if number in whole:
                if whole[number]:
                    yield number, whole[number]
                continue
            if number in self._links or number in self._inline:
                line = self._with_spans(plain, [number])
            line = f"\\{line}" if _MARKED_LINE.match(line) else line
            yield number, [f"{'#' * self._levels[place]} {line}" if place in self._levels else line]

    def _tables_and_code(self, kept: set[int]) -> dict[int, list[str]]:
        """The first line of each has all its Markdown, and the others have none."""
        whole: dict[int, list[str]] = {}
        for rows in self._structure.tables:
            numbers = sorted(kept.intersection(range(rows[0][0], rows[-1][1])))
            if shown := [row for row in rows if not kept.isdisjoint(range(row[0], row[1]))]:
                whole |= {number: [] for start, end, _ in shown for number in range(start, end)}
                whole[next(number for number in numbers if number in whole)] = self._table(shown)
        for start, lines in self._structure.code:
            code = {
                number: line
                for number, line in enumerate(lines, start)
                if number in kept and number not in whole
            }
            if code:
                whole |= {number: [] for number in code} | {min(code): _code(code.values())}
        return whole

    def _table(self, rows: list[Row]) -> list[str]:
        width = max(len(cells) for _, _, cells in rows)
        lines = []
        for start, end, cells in rows:
            texts = [" ".join(cell.split()) for cell in cells] + [""] * (width - len(cells))
            line = self._with_spans(BORDER.join(texts), range(start, end))
            lines.append("| " + line.replace("|", "\\|").replace(BORDER, " | ") + " |")
        return [lines[0], "|" + " --- |" * width, *lines[1:]]

    def _with_spans(self, text: str, numbers: Sequence[int]) -> str:
        links, inline = (
            [span for n in numbers for span in some.get(n, ())] for some in (self._links, self._inline)
        )
        return with_spans(text, links, inline) if links or inline else escaped(text)


def _by_line(spans: list[Span]) -> dict[int, list[Span]]:
    by_line: dict[int, list[Span]] = {}
    for span in spans:
        by_line.setdefault(span[0], []).append(span)
    return by_line


def _code(lines: Iterable[str]) -> list[str]:
    code = "\n".join(lines).replace("\f", "\n").lstrip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(code))])
    return [fence, *code.split("\n"), fence]
