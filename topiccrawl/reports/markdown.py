"""Pages as Markdown files: a folder for each site, and a file for each page with its metadata on top."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from topiccrawl.console import printable
from topiccrawl.errors import UserError
from topiccrawl.reports.markdown_text import markdown_of
from topiccrawl.reports.page_table import PageTable, Row
from topiccrawl.text.wording import counted

_NOT_IN_NAME = re.compile(r"[^\w.]+|\.\.+")
_ENDING = re.compile(r"\.[a-z]{3,5}$")
_LONGEST_NAME = 50
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def write_markdown(folder: Path, table: PageTable) -> str:
    """Write the rows of a table that has `text`, and return a summary."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        written = set(chain.from_iterable(table.in_portions(partial(_write_files, folder, table.columns))))
    except OSError as error:
        raise UserError(f"Cannot write {error.filename or folder}: {error.strerror or error}.") from error
    summary = f"Wrote {counted(len(written), 'page')} to {folder}."
    if older := sum(path.parts[-2:] not in written for path in folder.glob("*/*.md")):
        summary += (
            f" The folder also holds {counted(older, 'Markdown file')} from before, not part of this export."
        )
    return summary


def _write_files(folder: Path, columns: Sequence[str], rows: list[Row]) -> list[tuple[str, str]]:
    """Gives the subfolder and the name of each file."""
    pages = [dict(zip(columns, row, strict=True)) for row in rows]
    names = [(_name(page["site"]), _file_name(page["url"])) for page in pages]
    for subfolder in {subfolder for subfolder, _ in names}:
        (folder / subfolder).mkdir(exist_ok=True)
    for name, page in zip(names, pages, strict=True):
        folder.joinpath(*name).write_text(as_markdown(page), encoding="utf-8", errors="replace")
    return names


def as_markdown(page: Mapping[str, Any]) -> str:
    facts = {name: value for name, value in page.items() if name not in ("text", "headings", "structure")}
    # JSON's values are YAML's too.
    front = [f"{name}: {_to_json(value)}" for name, value in facts.items() if value not in ("", None)]
    text = markdown_of(page["text"], page.get("headings", ()), page.get("structure", ""))
    return printable("\n".join(["---", *front, "---", "", text, ""]))


def _file_name(url: str) -> str:
    """The end of the URL in readable form, and a hash that keeps the names of different URLs apart."""
    last = unquote(url.split("/", 3)[3].rstrip("/").rpartition("/")[2])
    return f"{_name(_ENDING.sub('', last)) or 'index'}-{sha256(url.encode()).hexdigest()[:10]}.md"


def _name(text: str) -> str:
    return _NOT_IN_NAME.sub("-", text)[:_LONGEST_NAME].strip("-.")
