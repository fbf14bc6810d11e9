"""The files in `data/` are one synthetic report, as LibreOffice saves it in each format."""

import asyncio
import io
from pathlib import Path

import psutil
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import Headers

from support.texts import pdf
from topiccrawl.crawl.document_process import DocumentProcess
from topiccrawl.pages.documents import convert, may_be_document
from topiccrawl.pages.exchange import UTF8_HTML, UnansweredError
from topiccrawl.pages.line_ends import with_whole_words
from topiccrawl.pages.parse import parse_page
from topiccrawl.urls.skips import Skip

DATA = Path(__file__).parent / "data"
PDF = (DATA / "report.pdf").read_bytes()


@pytest.mark.parametrize("name", ["report.pdf", "report.docx", "report.doc"])
def test_text_title_and_links(name):
    page = parse_page("http://a.org/r", convert((DATA / name).read_bytes()).html.encode(), UTF8_HTML)
    assert (page.title, page.author) == ("Reef survey 2024", "Ann Example")
    assert page.published == ("2027-01-04" if name == "report.pdf" else "2024-03-05")
    assert "This synthetic report thanks our partner for the boats." in page.text
    assert "珊瑚礁调查" in page.text
    assert {link.url: link.anchor for link in page.links} == {
        "http://partner.org/reefs": "our partner",
        "https://data.example.org/survey": "https://data.example.org/survey",
        "http://fund.org/": "Tide Fund",
    }


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("See http://www.reef.ac.\r\nuk/data/\r\n2024.html", ["See http://www.reef.ac.uk/data/2024.html"]),
        ("See http://reef.org.\r\nThe data.gov site", ["See http://reef.org.", "The data.gov site"]),
        ("http://reef.org/\r\nwww.tide.org/", ["http://reef.org/", "www.tide.org/"]),
        ("http://reef.org/\r\nand others", ["http://reef.org/", "and others"]),
        ("http://reef.org/data/\r\nsummary. More", ["http://reef.org/data/summary. More"]),
        ("http://reef.org/data/\r\n2024-survey has it", ["http://reef.org/data/2024-survey has it"]),
        ("http://reef.org/find?\r\nq=kelp and more", ["http://reef.org/find?q=kelp and more"]),
        ("http://reef.org/\r\n12. Reed, A.", ["http://reef.org/", "12. Reed, A."]),
        ("http://reef.org/\r\nwell-known to all", ["http://reef.org/", "well-known to all"]),
        ("At http://reef.org.\r\nibid.", ["At http://reef.org.", "ibid."]),
    ],
)
def test_an_address_that_is_broken_over_lines_is_joined(text, lines):
    assert with_whole_words([text])[0].splitlines() == lines


def printed(*lines):
    """The page that a PDF with these lines becomes."""
    return parse_page("http://a.org/r", convert(pdf(*lines)).html.encode(), UTF8_HTML)


def test_a_hyphen_at_the_end_of_a_line_stays_in_an_address_and_in_a_word():
    page = printed(
        "See www.reef-", "trust.org for the long-", "term counts, and http://a.org/reefs/", "survey."
    )
    assert page.text == "See www.reef-trust.org for the long-term counts, and http://a.org/reefs/survey."
    assert [link.url for link in page.links] == ["http://www.reef-trust.org/", "http://a.org/reefs/survey"]
    assert (page.published, page.modified) == ("2024-05-03", "2024-06-01")


def test_a_document_that_breaks_its_words_gets_them_back():
    page = printed(
        "The survey is long. Each term, a sur-", "vey of bleach-", "ing adds to the long-", "term counts."
    )
    assert page.text == "The survey is long. Each term, a survey of bleaching adds to the long-term counts."


def scan():
    document, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    document.new_page(600, 800)
    document.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("body", "skip"),
    [
        ((DATA / "encrypted.pdf").read_bytes(), Skip.ENCRYPTED),
        (scan(), Skip.SCANNED),
        (PDF[:300], Skip.BROKEN_DOCUMENT),
        ((DATA / "report.docx").read_bytes()[:3000], Skip.BROKEN_DOCUMENT),
        ((DATA / "report.doc").read_bytes()[:3000], Skip.BROKEN_DOCUMENT),
    ],
)
def test_a_file_that_cannot_be_read_has_its_reason(body, skip):
    assert convert(body).skip == skip


@given(st.integers(10, len(PDF)), st.binary(min_size=1, max_size=20))
def test_a_damaged_pdf_gives_text_or_a_reason(place, noise):
    converted = convert(PDF[:place] + noise + PDF[place + len(noise) :])
    assert bool(converted.html) != bool(converted.skip)


@pytest.mark.parametrize(
    ("url", "content_type", "disposition", "wanted"),
    [
        ("http://a.org/get?id=1", b"application/pdf", b"", True),
        ("http://a.org/cv.DOCX", b"application/octet-stream", b"", True),
        ("http://a.org/get?id=1", b"application/force-download", b'attachment; filename="cv.doc"', True),
        ("http://a.org/get?id=1", b"application/octet-stream", b"attachment; filename=data.zip", False),
        ("http://a.org/cv.pdf", b"video/mp4", b"", False),
    ],
)
def test_which_bodies_are_downloaded(url, content_type, disposition, wanted):
    assert (
        may_be_document(url, Headers({"Content-Type": content_type, "Content-Disposition": disposition}))
        == wanted
    )


@pytest.mark.parametrize(("fault", "detail"), [("kill", "crashed"), ("suspend", "not read in")])
def test_a_reader_that_crashes_or_stalls_costs_one_file(fault, detail):
    async def read_three():
        reader, others = DocumentProcess(seconds=3), set(psutil.Process().children())
        first = await reader.to_html(PDF)
        [process] = set(psutil.Process().children()) - others
        process.suspend()
        second = asyncio.create_task(reader.to_html(PDF))
        await asyncio.sleep(0)
        getattr(process, fault)()
        with pytest.raises(UnansweredError, match=detail):
            await second
        assert await reader.to_html(PDF) == first
        await reader.close()

    asyncio.run(read_three())
