"""Archives as other tools write them, and as accidents leave them."""

import gzip
import io
import zipfile
from pathlib import Path

import brotli
import pytest
import zstandard
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings

from support.archives import warc
from support.web import crawl, serve
from topiccrawl.analysis.coverage.sources import read_urls
from topiccrawl.errors import UserError
from topiccrawl.pages.exchange import RequestOptions, UnansweredError, options_of
from topiccrawl.storage import Skip, open_stored
from topiccrawl.warc.archive import Archive
from topiccrawl.warc.asking import Censor, masked
from topiccrawl.warc.captures import archive_files
from topiccrawl.warc.records import response_records


def ask(archive, url, variant=""):
    if found := archive.index.find(url, variant):
        response = archive.response(found, found.url, RequestOptions(), 1000)
        return response.status, response.body
    return None


def open_bytes(tmp_path, data):
    (tmp_path / ("a.wacz" if data.startswith(b"PK") else "a.warc.gz")).write_bytes(data)
    return Archive(archive_files(str(tmp_path)))


def wacz(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as package:
        package.writestr("datapackage.json", "{}")
        package.writestr("archive/data.warc.gz", data)
    return packed.getvalue()


ZIPPED = gzip.compress(b"unpacked")
CAPTURES = [
    ("http://a.test/", 2002, 200, {}, b"newer"),
    ("http://a.test/", 2001, 200, {}, b"older"),
    ("http://a.test/", 2003, 503, {}, b"down"),
    ("http://a.test/copy", 2003, 200, {}, [b"older"]),
    ("http://a.test/orphan", 2003, 200, {}, [b"in another archive"]),
    ("http://a.test/half", 2001, 301, {"Location": "https://a.test/half"}, b""),
    ("http://a.test/bomb", 2001, 200, {"Content-Encoding": "gzip"}, gzip.compress(b"0" * 100_000)),
    (
        "https://www.a.test/z",
        2001,
        200,
        {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"},
        b"%x\r\n%b\r\n0\r\n\r\n" % (len(ZIPPED), ZIPPED),
    ),
]


@pytest.mark.parametrize(
    "data",
    [
        warc(*CAPTURES),
        warc(*CAPTURES, packed=False),
        gzip.compress(warc(*CAPTURES, packed=False)),
        wacz(warc(*CAPTURES)),
    ],
    ids=["gzip by record", "plain", "gzip as a whole", "WACZ"],
)
def test_the_best_capture_answers(data, tmp_path):
    archive = open_bytes(tmp_path, data)
    assert ask(archive, "http://a.test/") == (200, b"newer")
    assert ask(archive, "http://a.test/copy") == (200, b"older")
    assert ask(archive, "http://a.test/z") == (200, b"unpacked")
    assert ask(archive, "http://a.test/half") == (301, b"")
    assert ask(archive, "https://a.test/half") is ask(archive, "http://a.test/orphan") is None
    with pytest.raises(UnansweredError, match=Skip.TOO_LARGE):
        ask(archive, "http://a.test/bomb")
    archive.close()
    held = {url.rpartition("/")[2] for block in read_urls(str(next(tmp_path.iterdir()))) for url in block}
    assert held == {"", "copy", "orphan", "bomb", "z"}


@pytest.mark.parametrize(("encoding", "compress"), [("br", brotli.compress), ("zstd", zstandard.compress)])
def test_brotli_and_zstandard_bodies_are_read_within_the_limit(tmp_path, encoding, compress):
    bodies = {"page": compress(b"<p>Hello"), "bomb": compress(bytes(10**6)), "stored-plain": b"<html>Hello"}
    captures = [
        (f"http://a.test/{path}", 2024, 200, {"Content-Encoding": encoding}, body)
        for path, body in bodies.items()
    ]
    archive = open_bytes(tmp_path, warc(*captures))
    assert ask(archive, "http://a.test/page") == (200, b"<p>Hello")
    assert ask(archive, "http://a.test/stored-plain") == (200, b"<html>Hello")
    with pytest.raises(UnansweredError, match=Skip.TOO_LARGE):
        ask(archive, "http://a.test/bomb")


def test_only_the_named_files_are_found(tmp_path, monkeypatch):
    paths = [Path(folder, "a.warc.gz") for folder in ("run-1", "run-2", "other")]
    monkeypatch.chdir(tmp_path)
    for path in paths:
        path.parent.mkdir()
        path.touch()
    assert archive_files("run-*") == archive_files("run-1, run-2,") == paths[:2]


def test_an_arc_file_replays(tmp_path):
    version = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n\n"
    reply = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\nold"
    data = b"filedesc://a.arc 0.0.0.0 19970101000000 text/plain %d\n%b\n" % (len(version), version)
    data += b"http://a.test:80/ 127.0.0.1 19970101000000 text/html %d\n%b\n" % (len(reply), reply)
    assert ask(open_bytes(tmp_path, data), "http://a.test/") == (200, b"old")


@pytest.mark.parametrize("packed", [True, False])
def test_a_file_cut_anywhere_keeps_its_whole_records(packed, tmp_path):
    body = bytes(range(256)) * 2
    first, second = (warc((f"http://a.test/{n}", 2001, 200, {}, body), packed=packed) for n in (1, 2))
    for kept in range(0, len(second), 7):
        archive = open_bytes(tmp_path, first + second[:kept])
        assert ask(archive, "http://a.test/1") == (200, body)
        assert ask(archive, "http://a.test/2") in (None, (200, body))
        archive.close()


def test_damage_and_other_files_are_refused(tmp_path):
    record = warc(CAPTURES[0])
    with pytest.raises(UserError, match="no WARC file"):
        archive_files(str(tmp_path))
    with pytest.raises(UserError, match=f"damaged at byte {len(record)}"):
        open_bytes(tmp_path, record + b"something else\n" * 500 + record)
    with pytest.raises(UserError, match="not a WARC or ARC file"):
        open_bytes(tmp_path, b"<html>Not found</html>")


def test_a_damaged_file_in_a_wacz_is_named_as_the_user_knows_it(tmp_path):
    record = warc(("http://a.test/", 2001, 200, {}, b"page"))
    with pytest.raises(UserError) as refusal:
        open_bytes(tmp_path, wacz(record + b"something else\n" * 500 + record))
    assert str(refusal.value).startswith(f"archive/data.warc.gz in {tmp_path / 'a.wacz'} is damaged")


def test_a_providers_keys_are_left_out_and_any_key_replays(tmp_path):
    def query(key, words):
        request = Request(
            f"http://ada:url-password@search.test/?api_key={key}&format=json",
            method="POST",
            headers={"X-Subscription-Token": f"{key}-header", "Authorization": "Basic YWRhOmJhc2ljLXB3"},
            body=f'{{"q": "{words}", "auth": "{key}"}}',
        )
        options_of(request).trusted = True
        return Censor(Settings({"SOME_API_KEY": key})).asked(request)

    def answer(words):
        echo = f'{words} for "k3y" and ada:basic-pw'.encode()
        return Response(
            "http://search.test/", headers={"Link": "?key=k3y", "Set-Cookie": "a=crumb"}, body=echo
        )

    data = b"".join(response_records(query("k3y", words), answer(words), "") for words in ("cats", "dogs"))
    for secret in (b"k3y", b"url-password", b"YWRhOmJhc2ljLXB3", b"basic-pw", b"crumb"):
        assert secret not in gzip.decompress(data)
    archive = open_bytes(tmp_path, data)
    for words in ("cats", "dogs"):
        asked = query("another", words)
        assert ask(archive, asked.url, asked.variant)[1].startswith(words.encode())
    assert ask(archive, asked.url) is None


def test_a_pages_own_parameters_are_kept():
    url = "http://a.test/word?key=word"
    assert Censor(Settings({"SOME_PASSWORD": "word"})).asked(Request(url)).url == url
    assert (
        masked(b'{"url": "http://a.test/", "key": "test"}', [b"test"])
        == b'{"url": "http://a.test/", "key": "REDACTED"}'
    )


@pytest.mark.parametrize(
    ("name", "seed", "pages", "title"),
    [
        ("iana", "iana.org", 16, "Internet Assigned Numbers Authority"),
        ("commoncrawl", "https://an.wikipedia.org/wiki/Escopete", 1, "Escopete"),
    ],
)
def test_other_tools_archives_replay(shared, tmp_path, name, seed, pages, title):
    settings = {"WARC_REPLAY": shared / f"webs/{name}.warc.gz"}
    with serve({}) as web:
        done = crawl("coverage", tmp_path / "s.sqlite", web.url, settings, seeds=seed, levels=4)
    with open_stored(tmp_path / "s.sqlite") as study:
        stored = list(study.pages())
    assert len(stored) == pages and stored[0].title.startswith(title)
    assert "not in the archive" in done.stderr and not web.log
