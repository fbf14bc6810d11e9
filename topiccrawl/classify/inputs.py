"""Reading seed words, and texts from a table or from a folder of files with a subfolder for each class."""

import re
from collections.abc import Sequence
from pathlib import Path

from topiccrawl.console import say, tracked
from topiccrawl.errors import UserError
from topiccrawl.files.paths import HTML_ENDINGS, files_in, user_path
from topiccrawl.files.tables import Table, header_key, read_rows, read_table
from topiccrawl.files.text import read_bytes, read_text
from topiccrawl.text.labels import one_spelling
from topiccrawl.text.wording import counted

from .classifier import page_text

LABEL_NAMES: Sequence[str] = ("class", "category", "topic", "labels", "标签", "类别", "分类")
TEXT_NAMES: Sequence[str] = "content body review sentence abstract 文本 内容 正文 评论".split()
TEXT_SUFFIXES = (".txt", ".text", ".md")
_LABEL_HEADERS = frozenset({"label", *LABEL_NAMES})
_WORD_HEADER = re.compile(r"(?:(?:seed|key)?words?|seeds?|(?:种子|关键)?词)\d*")
_WORD = re.compile(r"[^\s,;，；、]+")


def read_texts(
    path: str | Path, labelled: bool = False, text_column: str | None = None, label_column: str | None = None
) -> Table:
    """A table with the column `text`, and `label` if it has one. A folder gives a row for each file."""
    path = user_path(path)
    if path.is_dir():
        return _read_files(path, files_in(path))
    if path.suffix.lower() in HTML_ENDINGS and path.is_file() and not labelled:
        return _read_files(path.parent, [path])
    columns = {text_column or "text": () if text_column else TEXT_NAMES}
    columns[label_column or "label"] = () if label_column else LABEL_NAMES
    if len(columns) < 2:
        raise UserError("The text and the label must be different columns.")
    table = read_table(path, columns, required=list(columns)[: 2 if labelled or label_column else 1])
    roles = zip(("text", "label"), columns, strict=True)
    table.positions = {role: table.positions[name] for role, name in roles if name in table}
    return table


def labelled_texts(table: Table) -> tuple[list[str], list[str]]:
    """The texts and labels of the rows that have both. Each class gets one spelling."""
    texts, labels = table.column("text"), table.column("label")
    complete = [row for row in range(len(texts)) if texts[row].strip() and labels[row]]
    if not complete:
        hint = " Put each class's files in a subfolder named for it." if Path(table.name).is_dir() else ""
        raise UserError(f"{table.name} has no text with a label.{hint}")
    if len(complete) < len(texts):
        say(f"Left out {len(texts) - len(complete):,} of {len(texts):,} texts: empty, or without a label.")
    labels = one_spelling([labels[row] for row in complete])
    return [texts[row] for row in complete], labels


def _read_files(folder: Path, paths: Sequence[Path]) -> Table:
    rows, others = [], 0
    for path in tracked(paths, "Read", "files"):
        parts = path.relative_to(folder).parts
        if (text := _file_text(path)) is not None:
            rows.append(["/".join(parts), parts[0] if len(parts) > 1 else "", text])
        else:
            others += 1
    if others:
        say(f"Left out {counted(others, 'file')} in {folder}: neither text (.txt, .md) nor HTML.")
    if not rows:
        raise UserError(f"{folder} holds no text or HTML files.")
    return Table(str(folder), ["file", "label", "text"], rows, [], {"label": 1, "text": 2})


def _file_text(path: Path) -> str | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in HTML_ENDINGS:
        from topiccrawl.pages.parse import parse_page

        page = parse_page("http://localhost/", read_bytes(path))
        return page_text(page.title, page.text)
    # Corpora often name their files by number, with no suffix.
    return read_text(path) if suffix in TEXT_SUFFIXES or not suffix.strip(".0123456789") else None


def read_seed_words(path: str | Path) -> dict[str, list[str]]:
    """Each class's seed words, from rows of a label and then one word or several. A header is optional."""
    rows = [cells for _, cells in read_rows(path)]
    label_column, not_words = 0, {0}
    for index, row in enumerate(rows):
        keys = list(map(header_key, row))
        if not _LABEL_HEADERS.isdisjoint(keys) and any(map(_WORD_HEADER.fullmatch, keys)):
            label_column = [key in _LABEL_HEADERS for key in keys].index(True)
            not_words = {
                column
                for column, key in enumerate(keys)
                if (not _WORD_HEADER.fullmatch(key) if key else column < label_column)
            }
            rows = rows[index + 1 :]
            break
    seeds: dict[str, list[str]] = {}
    label = ""
    for row in rows:
        # A merged cell has its text only in its first row.
        label = "".join(row[label_column : label_column + 1]) or label
        cells = (cell for column, cell in enumerate(row) if column not in not_words)
        seeds.setdefault(label, []).extend(_WORD.findall(" ".join(cells)))
    if not seeds or "" in seeds or not all(seeds.values()):
        raise UserError(f"{path} must have rows of a label and its words, such as: sport,match goal coach")
    return seeds
