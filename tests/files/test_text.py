import bz2
import gzip
import lzma

import pytest

from topiccrawl.errors import UserError
from topiccrawl.files import text
from topiccrawl.files.text import decode, read_text

WESTERN = "site,name\nuni-koeln.de,Universität zu Köln\npsl.eu,Université PSL – “Paris”\n"
SIMPLIFIED = "site,label\npku.edu.cn,北京\nfudan.edu.cn,上海\n"
FEW_WORDS = "a.org,Open University\n" * 500 + "pku.edu.cn,北京\n"
TRADITIONAL = "source,target\n臺灣大學,清華大學\n"


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (WESTERN, "cp1252"),
        ("site,name\na.org,Café\n", "cp1252"),
        (SIMPLIFIED, "gb18030"),
        (FEW_WORDS, "gb18030"),
        (FEW_WORDS.replace("北京", "Томск"), "cp1251"),
        (SIMPLIFIED + "a.cn,刘䶮𠀀\n", "gb18030"),
        ("site,name\nwww.msu.ru,Московский университет\nwww.tsu.ru,Томск\n", "cp1251"),
        ("site,name\nwww.polsl.pl,Politechnika Śląska\nwww.zcu.cz,Plzeň\n", "cp1250"),
        ("site,name\nwww.uoa.gr,Πανεπιστήμιο Αθηνών\n", "cp1253"),
        (TRADITIONAL, "big5"),
        ("site,name\nu-tokyo.ac.jp,東京大学の研究\n", "cp932"),
        *[(SIMPLIFIED, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")],
        ("\ufeff" + SIMPLIFIED, "utf-16-be"),
        ("a.org\n" * 200_000 + "Müller\n", "utf-8"),
        ("a,b\nx,\x1b[31mred\x07\n", "utf-8"),
        ("", "utf-8"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_text_comes_back_as_it_was_written(content, encoding):
    assert decode(content.encode(encoding)) == content.removeprefix("\ufeff")


def test_a_guessed_encoding_is_told_once_with_a_word_to_check_it_by(capsys):
    decode(WESTERN.encode(), "sure.csv")
    for _ in range(2):
        decode(WESTERN.encode("cp1252"), "guessed.csv")
    assert capsys.readouterr().err == (
        "Note: guessed.csv is read as cp1252. If 'Universität zu Köln' is misspelt, save the file as UTF-8.\n"
    )
    word = decode("firm,£306\n".encode("cp1252"), "ambiguous.csv").split(",")[-1].strip()
    assert f"If {word!r} is misspelt" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_an_encoding_that_no_spreadsheet_saves_is_refused(encoding):
    with pytest.raises(UserError, match="Save it as UTF-8"):
        decode(SIMPLIFIED.encode(encoding))


@pytest.mark.parametrize("module", [gzip, lzma, bz2])
def test_compression_is_told_by_content(tmp_path, module):
    path = tmp_path / "plain.txt"
    path.write_bytes(module.compress(SIMPLIFIED.encode()))
    assert read_text(path) == SIMPLIFIED
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(UserError, match="damaged or cut off"):
        read_text(path)


def test_what_cannot_be_read_is_named(tmp_path):
    (tmp_path / "map.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(200))
    for name, cause in [("map.png", "not a text file"), ("gone.csv", "No such file"), ("", "directory")]:
        with pytest.raises(UserError, match=cause):
            read_text(tmp_path / name)


def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 2**20)
    (tmp_path / "large.gz").write_bytes(gzip.compress(b"a" * 2**21))
    with pytest.raises(UserError, match="limit of 1 MB"):
        read_text(tmp_path / "large.gz")
