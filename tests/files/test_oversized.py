"""Input far past the usual size is read, or refused in words, without using up the memory or the disk."""

import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import openpyxl
import pytest

from support.archives import warc
from topiccrawl import cli
from topiccrawl.errors import UserError
from topiccrawl.files import text
from topiccrawl.files.tables import read_rows
from topiccrawl.scholar.inputs import read_page
from topiccrawl.sites.seed_lists import MAX_LINES, read_seeds
from topiccrawl.warc import unpacking
from topiccrawl.warc.archive import Archive

MEGABYTE = 2**20
PAGE = ("http://a.test/", 2020, 200, {}, b"words")


def peak_of_refusal(read, path, message):
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=message):
            read(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_packed_file_past_the_limit_is_refused_without_being_held(tmp_path, monkeypatch):
    for name, size in {"MAX_FILE_BYTES": 40, "_CHUNK_BYTES": 1, "_MEASURED_FIRST_BYTES": 2}.items():
        monkeypatch.setattr(text, name, size * MEGABYTE)
    (path := tmp_path / "seeds.gz").write_bytes(gzip.compress(bytes(MEGABYTE)) * 41)
    assert peak_of_refusal(text.read_bytes, path, "limit of 40 MB") < 10 * MEGABYTE
    content = b"".join(bytes([number]) * MEGABYTE for number in range(5))
    path.write_bytes(gzip.compress(content, 1))
    assert text.read_bytes(path) == content


def test_too_many_seeds_are_refused_before_they_are_parsed(tmp_path):
    (path := tmp_path / "seeds.csv").write_text("a.test\n" * (MAX_LINES + 1))
    assert peak_of_refusal(read_seeds, str(path), "limit of 1,000,000 lines") < 50 * MEGABYTE


def test_a_stray_cell_far_below_keeps_its_row_and_column(tmp_path):
    book = openpyxl.Workbook()
    book.active["B3"], book.active["C200000"] = "a.test", 0
    book.create_sheet("empty")
    book.save(path := tmp_path / "seeds.xlsx")
    assert read_rows(path) == [(3, ["", "a.test", ""]), (200_000, ["", "", "0"])]


def write_with_stray_cell(path, row, column):
    """A workbook with a word in its first cell and one in another. An ods is padded as LibreOffice pads it."""
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.active["A1"], book.active.cell(row, column).value = "a.test", "stray"
        book.save(path)
        return
    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    blanks = '<table:table-cell table:number-columns-repeated="{}"/>'.format
    rows = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    table = [
        rows(1, word("a.test") + blanks(16_383)),
        rows(row - 2, blanks(16_384)),
        rows(1, blanks(column - 1) + word("stray") + blanks(16_384 - column)),
        rows(2**20 - row, blanks(16_384)),
    ]
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml", f'<book><table:table table:name="S">{"".join(table)}</table:table></book>'
        )


@pytest.mark.parametrize("name", ["seeds.xlsx", "seeds.ods"])
def test_a_sheet_that_would_not_fit_the_memory_is_refused_in_words(tmp_path, name):
    write_with_stray_cell(path := tmp_path / name, 1_048_000, 95)
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30));"
        f"from topiccrawl.files.tables import read_rows; read_rows({str(path)!r})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and "spans 1,048,000 rows and 95 columns" in done.stderr


def test_the_blank_padding_of_an_ods_does_not_count_towards_its_size(tmp_path):
    write_with_stray_cell(path := tmp_path / "seeds.ods", 5, 2)
    assert read_rows(path) == [(1, ["a.test", ""]), (5, ["", "stray"])]
    write_with_stray_cell(path, 1_000_000, 1_000)
    with pytest.raises(UserError, match="spans 1,000,000 rows and 1,000 columns"):
        read_rows(path)


@pytest.mark.parametrize("packed", [True, False])
def test_an_archive_that_ends_in_zeros_is_refused_at_once(tmp_path, packed):
    (path := tmp_path / "a.warc").write_bytes(warc(PAGE, PAGE, PAGE, packed=packed) + bytes(30 * MEGABYTE))
    assert peak_of_refusal(Archive, [path], "is damaged at byte") < 10 * MEGABYTE


def test_an_archive_may_not_fill_the_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "_LEAST_ROOM_BYTES", MEGABYTE)
    whole = gzip.compress(warc(PAGE, PAGE, packed=False)) + gzip.compress(bytes(MEGABYTE)) * 1000
    with zipfile.ZipFile(package := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as wacz:
        wacz.writestr("archive/data.warc.gz", whole)
    (path := tmp_path / "a.wacz").write_bytes(package.getvalue())
    with pytest.raises(UserError, match=r"a\.wacz unpacks to more than 100 times its size"):
        Archive([path])


def test_a_word_file_that_unpacks_to_too_much_is_not_opened(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "cv.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/document.xml", bytes(100 * MEGABYTE))
    with pytest.raises(UserError, match="cannot be read: too large"):
        read_page(path)


def test_a_lack_of_memory_is_told_in_one_line(monkeypatch, capsys):
    monkeypatch.setattr(cli, "build_app", lambda _: bytearray(2**60))
    with pytest.raises(SystemExit, match="1"):
        cli.main()
    assert capsys.readouterr().err.startswith("Error: there is not enough memory")
