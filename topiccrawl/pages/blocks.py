"""The lists, quotations, code and tables of data among the boxes of a page's main text."""

from turbohtml import Element

from topiccrawl.pages.layout import Box, Layout
from topiccrawl.pages.structure import Row, Span, Structure

_NOTED = frozenset({"li", "blockquote", "pre", "tr"})
_LINES_A_CELL = 3
_LONGEST_CELL = 600
_MOST_COLUMNS = 100
_NOT_IN_DATA = "table,pre,h1,h2,h3"


def structure_of(layout: Layout, main: list[int], links: list[Span]) -> Structure:
    """`main` numbers the lines of the main text, in their order."""
    structure = Structure(main, links=links, inline=layout.inline)
    first, last = (main[0], main[-1]) if main else (0, -1)
    numbers: dict[Element, int] = {}
    rows: dict[Box | None, list[Box]] = {}
    for box in [box for box in layout.boxes if box.tag in _NOTED and box.end > first and box.start <= last]:
        if box.tag == "li" and not (box.parent and box.parent.tag == "ol"):
            structure.containers.append((box.start, box.end, "- "))
        elif box.tag == "li":
            if box.parent and box.element not in numbers:
                numbers |= _numbered(box.parent.element)
            structure.containers.append((box.start, box.end, f"{numbers.get(box.element, 1)}. "))
        elif box.tag == "blockquote":
            structure.containers.append((box.start, box.end, "> "))
        elif box.tag == "pre":
            structure.code.append((box.start, [layout.code.get(n, "") for n in range(box.start, box.end)]))
        else:
            rows.setdefault(box.parent, []).append(box)
    structure.tables = [grid for table, its in rows.items() if table and (grid := _grid(table, its))]
    return structure


def _numbered(ordered: Element) -> dict[Element, int]:
    items = [item for item in ordered.select("li") if item.closest("ol,ul") == ordered]
    step = 1 if ordered.attr("reversed") is None else -1
    number, numbers = _number(ordered, "start", 1 if step > 0 else len(items)), {}
    for item in items:
        numbers[item] = number = max(_number(item, "value", number), 0)
        number += step
    return numbers


def _grid(table: Box, rows: list[Box]) -> list[Row]:
    """The cells' texts in their columns, with empty ones where a cell spans several.

    A table that lays out the page, or a picture beside a text, has no rows.
    """
    if len(rows) < 2 or table.element.select_one(_NOT_IN_DATA) is not None:
        return []
    grid: list[Row] = []
    # For each column, the first row that no cell from above reaches into.
    free_from: dict[int, int] = {}
    for number, row in enumerate(rows):
        cells, texts = row.element.select("td,th"), list[str]()
        if row.end - row.start > _LINES_A_CELL * len(cells):
            return []
        for cell in cells:
            while free_from.get(len(texts), 0) > number:
                texts.append("")
            texts.append(cell.to_text().strip())
            if len(texts) > _MOST_COLUMNS or len(texts[-1]) > _LONGEST_CELL:
                return []
            if cell.attr("colspan") or cell.attr("rowspan"):
                column, width = len(texts) - 1, min(_number(cell, "colspan", 1) or 1, _MOST_COLUMNS)
                below = number + (_number(cell, "rowspan", 1) or len(rows))
                free_from.update(dict.fromkeys(range(column, column + width), below))
                texts += [""] * (width - 1)
        grid.append((row.start, row.end, texts))
    return grid if any(len(texts) - texts.count("") > 1 for _, _, texts in grid) else []


def _number(element: Element, name: str, default: int) -> int:
    value = (element.attr(name) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default
