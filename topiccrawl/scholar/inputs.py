"""Reading homepages that were saved as HTML or text, and CVs in PDF or Word."""

import re
from pathlib import Path
from typing import Any

from topiccrawl.errors import UserError
from topiccrawl.files.paths import files_in
from topiccrawl.files.text import decode, read_bytes
from topiccrawl.pages.documents import PDF, WORD_READER_ADVICE, convert, document_type
from topiccrawl.scholar.labelling.model import LineModel, open_model
from topiccrawl.scholar.lines import MOST_LINES, page_lines
from topiccrawl.scholar.profile import Clues, read_lines
from topiccrawl.urls.skips import Skip

LARGEST_PAGE_BYTES = 10_000_000
_TEXT_FILE = re.compile(r"\.(?:txt|text|md)(?:\.gz)?$", re.IGNORECASE)
_HTML_FILE = re.compile(r"\.[sx]?html?(?:\.gz)?$", re.IGNORECASE)
_PAGE_FILE = re.compile(rf"{_TEXT_FILE.pattern}|{_HTML_FILE.pattern}|\.(?:pdf|docx?)$", re.IGNORECASE)
_HTML_TAG = re.compile(rb"<(?:!doctype html|html|head|body|title|div|h[1-6]|p|br|table)[\s/>]", re.IGNORECASE)
_HTML_DOCUMENT = re.compile(rb"<(?:!doctype html|html)[\s>]", re.IGNORECASE)


def page_files(path: Path) -> list[Path]:
    """The file itself, or the pages and documents in a folder."""
    if not path.is_dir():
        return [path]
    files = [file for file in files_in(path) if _PAGE_FILE.search(file.name)]
    if not files:
        raise UserError(f"{path} holds no HTML, text, PDF or Word files")
    return files


def extract_file(path: Path, model: LineModel | None = None) -> dict[str, Any] | UserError:
    """A file's labelled lines and profile, or why it cannot be read. Without `model`, the shipped one labels."""
    try:
        texts, clues = read_page(path)
    except UserError as error:
        return error
    page, profile = read_lines(texts, model or open_model(), clues)
    lines = [{"text": text, "label": label} for text, label in zip(*page, strict=True)]
    return {"file": str(path), "lines": lines, "profile": profile}


def read_page(path: Path) -> tuple[list[str], Clues]:
    """The lines of a page or document, and what its markup adds."""
    data = read_bytes(path)
    if len(data) > LARGEST_PAGE_BYTES:
        raise UserError(f"{path} is larger than the {LARGEST_PAGE_BYTES // 10**6} MB allowed a page")
    is_printed = document_type(data) == PDF
    if is_document := bool(document_type(data)):
        converted = convert(data)
        if converted.skip == Skip.NO_WORD_READER:
            raise UserError(f"{path} cannot be read: save it as PDF. {WORD_READER_ADVICE}")
        if converted.skip:
            raise UserError(f"{path} cannot be read: {converted.skip}")
        data = converted.html.encode()
    elif data.startswith(b"PK\x03\x04"):
        raise UserError(f"{path} is an archive or office file that cannot be read: save it as HTML or PDF")
    # Markdown often holds a stray tag, and would lose its line breaks as HTML.
    sign_of_html = _HTML_DOCUMENT if _TEXT_FILE.search(path.name) else _HTML_TAG
    # Without its zero bytes, UTF-16 shows its tags too.
    if is_document or _HTML_FILE.search(path.name) or sign_of_html.search(data[:4096].replace(b"\0", b"")):
        from topiccrawl.pages.parse import parse_page
        from topiccrawl.pages.person import linked_addresses, person_markup

        page = parse_page("http://localhost/", data)
        lines = page_lines(page.full_text, page.title, is_printed)
        links = [(link.url, link.anchor) for link in page.links]
        clues = Clues(path.stem, links, person_markup(page), linked_addresses(page))
    else:
        lines, clues = page_lines(decode(data, str(path))), Clues(path.stem)
    if len(lines) > MOST_LINES:
        raise UserError(f"{path} has more than the {MOST_LINES:,} lines allowed a page")
    return lines, clues
