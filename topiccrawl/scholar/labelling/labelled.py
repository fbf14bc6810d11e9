"""Reading users' labelled pages, as JSON or a table."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from topiccrawl.errors import UserError
from topiccrawl.files.tables import parse_table
from topiccrawl.files.text import decode, read_bytes
from topiccrawl.scholar.lines import LABELS, MOST_LINES, LabelledPage
from topiccrawl.text.labels import label_key

_JSON_FILE = re.compile(r"\.(?:jsonl?|ndjson)(?:\.gz)?$", re.IGNORECASE)
_JSON_VALUE_START = re.compile(r"\S")
_COLUMNS = {
    "page": ("url", "file", "id", "页面", "网址"),
    "text": ("line", "文本", "内容"),
    "label": ("class", "标签", "类别"),
}


def _checked(rows: Sequence[tuple[Any, Any, str]]) -> LabelledPage:
    """A page from each line's text, label and place in its file. Empty lines are left out."""
    page = LabelledPage([], [])
    for text, label, where in rows:
        if not isinstance(text, str):
            raise UserError(f"{where}: a line must be text, not {text!r:.40}")
        if text.strip():
            if (known := label_key(str(label))) not in LABELS:
                raise UserError(f"{where}: {label!r:.40} is not one of the labels {', '.join(LABELS)}")
            page.lines.append(" ".join(text.split()))
            page.labels.append(known)
        if len(page.lines) > MOST_LINES:
            raise UserError(f"{where}: the page has more than the {MOST_LINES:,} lines allowed")
    return page


def _json_page(value: Any, where: str) -> LabelledPage:
    match value:
        case {"lines": list(lines), "labels": list(labels)} if len(lines) == len(labels):
            return _checked([(text, label, where) for text, label in zip(lines, labels, strict=True)])
        case {"lines": list(lines), "labels": list(labels)}:
            raise UserError(f"{where} has {len(lines)} lines and {len(labels)} labels")
        case {"lines": list(lines)} if all(isinstance(line, dict) for line in lines):
            return _checked([(line.get("text"), line.get("label"), where) for line in lines])
    raise UserError(f'{where} must have "lines" and "labels", or "lines" that each have "text" and "label"')


def _json_values(text: str, name: str) -> Iterator[Any]:
    """The pages of JSON lines, of one array, or of objects that an editor has spread over several lines."""
    decoder, end = json.JSONDecoder(), 0
    while start := _JSON_VALUE_START.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise UserError(f"{name}, line {error.lineno}: not JSON ({error.msg.lower()})") from None
        except (RecursionError, ValueError):
            raise UserError(f"{name} holds JSON that is nested too deeply, or an endless number") from None
        yield from value if isinstance(value, list) else [value]


def _table_pages(data: bytes, file: str) -> list[LabelledPage]:
    table = parse_table(data, file, _COLUMNS, required=list(_COLUMNS))
    pages: dict[str, list[tuple[str, str, str]]] = {}
    name = ""
    for row, (written, text, label) in enumerate(zip(*map(table.column, _COLUMNS), strict=True)):
        name = label_key(written) or name  # People name a page on its first line only.
        pages.setdefault(name, []).append((text, label, table.where(row)))
    return [_checked(rows) for rows in pages.values()]


def read_labelled(paths: Sequence[Path]) -> list[LabelledPage]:
    pages = []
    for path in paths:
        data = read_bytes(path)
        if _JSON_FILE.search(path.name) or re.match(rb"\W{0,20}\{", data):
            values = _json_values(decode(data, str(path)), str(path))
            found = [_json_page(value, f"{path}, page {number}") for number, value in enumerate(values, 1)]
        else:
            found = _table_pages(data, str(path))
        if not any(page.lines for page in found):
            raise UserError(f"{path} holds no labelled lines")
        pages += [page for page in found if page.lines]
    return pages
