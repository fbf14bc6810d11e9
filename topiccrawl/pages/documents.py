"""PDF and Word files, turned into plain HTML so that they are then read like any page.

The libraries that open them are native code, which a bad file can crash or stall. So a crawl runs this module as
a process of its own, which reads files from its standard input and answers on its standard output.
"""

import ctypes
import io
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import TYPE_CHECKING, Any

import msgspec

from topiccrawl.pages.line_ends import with_whole_words
from topiccrawl.shell import quoted
from topiccrawl.urls.skips import Skip

if TYPE_CHECKING:
    from scrapy.http import Headers

PDF, WORD = "pdf", "word"
#: The text of a longer document is cut here.
MAX_CHARACTERS = 2_000_000
#: Each message between the crawl and the process starts with its length, in this many bytes.
LENGTH_BYTES = 8
#: The platforms for which office-oxide has no wheel are installed without it.
WORD_READER_ADVICE = (
    "Word files need office-oxide, which on some platforms is built with a Rust compiler. Install it with: "
    + quoted(sys.executable, "-m", "pip", "install", "office-oxide")
)

_MEDIA_TYPES = re.compile(rb"pdf|msword|ms-word|wordprocessingml", re.IGNORECASE)
_VAGUE_TYPES = re.compile(rb"octet-stream|download|text/plain|zip", re.IGNORECASE)
_ENDING = re.compile(r"\.(?:pdf|docx?)(?:$|[?&;\"])", re.IGNORECASE)
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
# Reading the markup of a Word file takes many times its size in memory.
_MOST_MARKUP_BYTES = 100_000_000
_MEMORY_BYTES = 2_000_000_000
# A scan may carry a stamp or page numbers as text.
_LEAST_CHARACTERS_PER_PAGE = 10
_FILE_NAME_TITLE = re.compile(
    r"untitled.*|microsoft \w+ - .*|.*\.(?:docx?|pdf|dvi|tex|indd|pptx?)", re.IGNORECASE
)
_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_MARKUP_OR_ADDRESS = re.compile(
    r"<a [^<>]*+>[^\n]{0,2000}?</a>|<[^<>]*+>|(?P<address>\b(?:https?://|www\.)[!#-'*-;=?-Z_a-z~]++)"
)


class Converted(msgspec.Struct):
    html: str = ""
    #: Why there is no HTML.
    skip: Skip | None = None


def is_named_as_document(url: str) -> bool:
    return bool(_ENDING.search(url))


def may_be_document(url: str, headers: "Headers") -> bool:
    """Whether the headers promise a document. Under a vague type, the file's name decides."""
    content_type, disposition = (
        headers.get(name) or b"" for name in (b"Content-Type", b"Content-Disposition")
    )
    if _MEDIA_TYPES.search(content_type):
        return True
    names = (url, disposition.decode("latin-1"))
    return bool(_VAGUE_TYPES.search(content_type)) and any(map(is_named_as_document, names))


def document_type(body: bytes) -> str | None:
    """What the first bytes show a file to be, whatever its headers say."""
    if body[:1024].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-"):
        return PDF
    if body.startswith(_OLE_MAGIC) or (body.startswith(b"PK\x03\x04") and b"word/" in body):
        return WORD
    return None


def convert(body: bytes) -> Converted:
    return _convert_pdf(body) if document_type(body) == PDF else _convert_word(body)


def _convert_pdf(body: bytes) -> Converted:
    import pypdfium2 as pdfium

    try:
        with pdfium.PdfDocument(body) as document:
            texts, links, characters = [], [], 0
            for page in document:
                text = page.get_textpage()
                texts.append(text.get_text_range())
                links.append("".join(_pdf_links(document, page, text)))
                page.close()
                characters += sum(len(line.strip()) for line in texts[-1].splitlines())
                if characters > MAX_CHARACTERS:
                    break
            if characters < min(_LEAST_CHARACTERS_PER_PAGE * (len(document) - 1) + 1, MAX_CHARACTERS):
                return Converted(skip=Skip.SCANNED)
            facts = document.get_metadata_dict()
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        return Converted(skip=Skip.ENCRYPTED if locked else Skip.BROKEN_DOCUMENT)
    pages = ("<br>".join(escape(text, quote=False).splitlines()) for text in with_whole_words(texts))
    content = "".join(f"<p>{_with_links(page)}</p>{more}" for page, more in zip(pages, links, strict=True))
    dates = (_PDF_DATE.match(facts.get(name) or "") for name in ("CreationDate", "ModDate"))
    created, modified = (date and "-".join(date.groups()) for date in dates)
    return _page(
        content, facts.get("Title"), author=facts.get("Author"), date=created or modified, lastmod=modified
    )


def _pdf_links(document: Any, page: Any, text: Any) -> Iterator[str]:
    """A page's clickable links. The words under each are its title, so that they do not enter the text twice."""
    from pypdfium2 import raw

    position, link, box = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    address = ctypes.create_string_buffer(8000)
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        size = raw.FPDFAction_GetURIPath(document, raw.FPDFLink_GetAction(link), address, len(address))
        if 1 < size <= len(address) and raw.FPDFLink_GetAnnotRect(link, box):
            words = text.get_text_bounded(
                box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top)
            )
            url = _with_scheme(address.value.decode(errors="replace"))
            yield f'<a href="{escape(url)}" title="{escape(words)}"></a>'


def _convert_word(body: bytes) -> Converted:
    try:
        from office_oxide import Document, OfficeOxideError  # noqa: TID251
    except ImportError:
        return Converted(skip=Skip.NO_WORD_READER)

    if _unpacked_size(body) > _MOST_MARKUP_BYTES:
        return Converted(skip=Skip.TOO_LARGE)
    # An encrypted .docx is wrapped in the container of the older format.
    is_old = body.startswith(_OLE_MAGIC) and "EncryptedPackage".encode("utf-16-le") not in body
    try:
        with Document.from_bytes(body, "doc" if is_old else "docx") as document:
            if not document.plain_text().strip():
                return Converted(skip=Skip.SCANNED)
            html, facts = document.to_html()[: 5 * MAX_CHARACTERS], document.to_ir()["metadata"]
    except OfficeOxideError as error:  # The library has one class for all its errors.
        return Converted(skip=Skip.ENCRYPTED if "encrypted" in str(error) else Skip.BROKEN_DOCUMENT)
    return _page(
        _with_links(html),
        facts.get("title"),
        author=facts.get("author"),
        date=facts.get("created"),
        lastmod=facts.get("modified"),
    )


def _unpacked_size(body: bytes) -> int:
    """The size of a .docx file's markup, without its pictures. 0 for anything else."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as package:
            return sum(part.file_size for part in package.infolist() if part.filename.endswith(".xml"))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return 0


def _page(content: str, title: str | None, **facts: str | None) -> Converted:
    """A document whose title is missing, or is only the name of a file, is called by its first line."""
    if not title or _FILE_NAME_TITLE.fullmatch(title.strip()):
        lines = re.split(r"<br>|</p>|</h\d>", content[:20_000])
        title = next(filter(None, (re.sub(r"<[^<>]*>", "", line).strip() for line in lines)), "")
    else:
        title = escape(title)
    head = "".join(
        f'<meta name="{name}" content="{escape(value)}">' for name, value in facts.items() if value
    )
    return Converted(f"<title>{title}</title>{head}<main>{content}</main>")


def _with_links(html: str) -> str:
    """Make links of the addresses that are only printed, as viewers do."""

    def linked(found: re.Match[str]) -> str:
        if not found["address"]:
            return found[0]
        address = re.split("&(?:lt|gt|quot);", found[0])[0].rstrip(".,;:!?'")
        return f'<a href="{_with_scheme(address)}">{address}</a>{found[0][len(address) :]}'

    return _MARKUP_OR_ADDRESS.sub(linked, html)


def _with_scheme(address: str) -> str:
    return f"http://{address}" if address.startswith("www.") else address


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    while size := int.from_bytes(source.read(LENGTH_BYTES)):
        answer = msgspec.msgpack.encode(convert(source.read(size)))
        sink.write(len(answer).to_bytes(LENGTH_BYTES) + answer)
        sink.flush()


if __name__ == "__main__":
    _serve()
