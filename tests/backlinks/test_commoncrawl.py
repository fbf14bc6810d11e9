"""Common Crawl's host graph: its search, its download, and how its candidates are judged."""

import asyncio
import gzip
import os
import shutil
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.serialization import Encoding
from hypothesis import given
from hypothesis import strategies as st
from scrapy.settings import Settings

from support.community import ALL_STEPS, LINKS, admitted, expand, sites_of
from support.connections import https, issue, socks5
from support.web import serve
from topiccrawl.backlinks.hostgraph import download, files, search
from topiccrawl.backlinks.hostgraph.lines import LinePicker
from topiccrawl.demo.server import QuietHandler, serving
from topiccrawl.errors import UserError

RELEASE = "cc-main-2026-apr-may-jun"
PREFIX = f"projects/hyperlinkgraph/{RELEASE}/host"
SETTINGS = Settings({"USER_AGENT": "test", "DOWNLOAD_VERIFY_CERTIFICATES": True})
IDS = st.one_of(
    st.integers(0, 30), st.integers(0, 3 * 10**8), st.sampled_from([12345678, 112345678, 212345678])
)


def graph_parts(edges):
    """The files of a release with these links between hosts, by their path."""
    names = sorted({".".join(reversed(host.split("."))) for edge in edges for host in edge})
    ids = {".".join(reversed(name.split("."))): number for number, name in enumerate(names)}
    vertices = [f"{number}\t{name}\n" for number, name in enumerate(names)]
    lines = [f"{a}\t{b}\n" for a, b in sorted({(ids[source], ids[target]) for source, target in edges})]
    parts = {}
    for kind, halves in (("vertices", (vertices[:3], vertices[3:])), ("edges", (lines[::2], lines[1::2]))):
        own = {f"{kind}/part-{number}.txt.gz": "".join(half) for number, half in enumerate(halves)}
        parts |= own | {f"{RELEASE}-host-{kind}.paths.gz": "".join(f"{PREFIX}/{path}\n" for path in own)}
    return {path: gzip.compress(text.encode()) for path, text in parts.items()}


def write_graph(folder, edges):
    for path, content in graph_parts(edges).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def linking(folder, targets):
    return search.linking_hosts(files.graph_files(folder), targets, threading.Event())


@given(st.lists(st.tuples(IDS, IDS)), st.sets(IDS), st.integers(0, 1))
def test_lines_are_picked_as_plain_parsing_would(edges, wanted, column):
    block = "".join(f"{a}\t{b}\n" for a, b in edges).encode()
    picked = LinePicker({b"%d" % number for number in wanted}, column).pick(block)
    assert [tuple(map(int, fields)) for fields in picked] == [
        edge for edge in edges if edge[column] in wanted
    ]


@pytest.mark.parametrize("block_bytes", [8, 2**20])
def test_both_www_forms_and_subhosts_are_found_but_no_namesake(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    edges = [("a.de", "x.org"), ("b.de", "www.x.org"), ("c.de", "blog.x.org"), ("d.de", "x-y.org")]
    write_graph(tmp_path, [*edges, ("e.de", "xy.org"), ("blog.x.org", "x.org")])
    found = linking(tmp_path, {"x.org": True, "x-y.org": False, "absent.org": True})
    assert {name: sorted(one.hosts) for name, one in found.items()} == {
        "x.org": ["a.de", "b.de", "c.de"],
        "x-y.org": ["d.de"],
    }
    assert sorted(linking(tmp_path, {"x.org": False})["x.org"].hosts) == ["a.de", "b.de", "blog.x.org"]


@pytest.mark.parametrize(("limit", "cut"), [(4, True), (5, False)])
def test_a_target_with_too_many_linking_hosts_is_cut_and_says_so(tmp_path, monkeypatch, limit, cut):
    monkeypatch.setattr(search, "MAX_HOSTS_PER_TARGET", limit)
    write_graph(tmp_path, [(f"h{number}.de", "x.org") for number in range(5)])
    found = linking(tmp_path, {"x.org": False})["x.org"]
    assert (len(found.hosts), found.cut) == (limit, cut)


@pytest.mark.parametrize(
    ("part", "content", "words"),
    [
        ("edges/part-1.txt.gz", None, "only 1 of the 2 parts"),
        ("edges/part-1.txt.gz", gzip.compress(b"0\t1\n" * 999)[:-9], "damaged or cut off"),
        ("edges/part-1.txt.gz", gzip.compress(b"77\t3\n"), "no vertices file has the id 77"),
        ("vertices/part-1.txt.gz", gzip.compress(b"3\torg.x\t12\n"), "a domain graph will not do"),
    ],
    ids=["missing", "cut off", "other release", "domain graph"],
)
def test_a_faulty_graph_is_no_zero(tmp_path, part, content, words):
    write_graph(tmp_path, [(f"h{number}.de", "x.org") for number in range(3)])
    (tmp_path / part).write_bytes(content) if content else (tmp_path / part).unlink()
    with pytest.raises(UserError, match=words):
        linking(tmp_path, {"x.org": False})


def test_a_download_survives_a_503_and_resumes_a_broken_part(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "_FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    parts, ranges = graph_parts([("a.de", "x.org"), ("b.de", "x.org")]), []

    def flaky(handler):
        ranges.append(handler.headers["Range"])
        content = parts["edges/part-0.txt.gz"]
        if len(ranges) == 1:
            handler.wfile.write(
                b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(content) + content[:20]
            )
            return False
        return (503,) if len(ranges) == 2 else (206, content[20:], {})

    pages = {f"/{PREFIX}/{path}": (200, content, {}) for path, content in parts.items()}
    with serve(pages | {f"/{PREFIX}/edges/part-0.txt.gz": flaky}) as server:
        for _ in range(2):
            asyncio.run(download.download_graph(server.url, RELEASE, tmp_path, SETTINGS))
        assert len(server.log) == len(parts) + 2
        with pytest.raises(UserError, match="HTTP 404"):
            asyncio.run(download.download_graph(server.url, "cc-main-1999", tmp_path, SETTINGS))
    assert ranges == [None, "bytes=20-", "bytes=20-"]
    assert {path: (tmp_path / path).read_bytes() for path in parts} == parts


@contextmanager
def trickling(parts, monkeypatch):
    """A server that tells each file's size, and hangs up after every two bytes of it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(QuietHandler):
        def do_HEAD(self):
            start = int((self.headers["Range"] or "bytes=0-")[6:-1])
            rest = parts[self.path.removeprefix(f"/{PREFIX}/")][start:]
            head = b"HTTP/1.1 %d OK\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"
            self.wfile.write(head % (206 if start else 200, len(rest)) + rest[: 2 * (self.command == "GET")])
            self.close_connection = True

        do_GET = do_HEAD

    with serving(Handler) as url:
        yield url


def test_a_download_needs_room_and_goes_on_for_as_long_as_bytes_come(tmp_path, monkeypatch, capsys):
    parts = graph_parts([("a.de", "x.org"), ("b.de", "x.org")])
    with trickling(parts, monkeypatch) as url:
        with monkeypatch.context() as full, pytest.raises(UserError, match="make room"):
            full.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50))
            asyncio.run(download.download_graph(url, RELEASE, tmp_path, SETTINGS))
        assert not (tmp_path / "vertices").exists()
        asyncio.run(download.download_graph(url, RELEASE, tmp_path, SETTINGS))
    assert "has about 0.0 GB left to download" in capsys.readouterr().err
    assert {path: (tmp_path / path).read_bytes() for path in parts} == parts


@pytest.mark.parametrize("host", ["127.0.0.1", "secure.org"], ids=["direct", "through SOCKS"])
def test_a_download_trusts_the_crawls_authorities_and_takes_its_proxy(tmp_path, monkeypatch, host):
    parts, root, asked = graph_parts([("a.de", "x.org")]), issue("Root", is_authority=True), []
    (tmp_path / "root.pem").write_bytes(root.certificate.public_bytes(Encoding.PEM))
    trusting = Settings({**SETTINGS, "CA_CERTIFICATES": str(tmp_path / "root.pem")})
    served = {f"/{PREFIX}/{path}": content for path, content in parts.items()}
    with https(tmp_path, issue("data", root), files=served) as port, socks5({host: port}, asked) as proxy:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:p%40ss@127.0.0.1:{proxy}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(UserError, match=r"bad certificate \(unable to get .* CA_CERTIFICATES"):
            asyncio.run(download.download_graph(f"https://{host}:{port}", RELEASE, tmp_path, SETTINGS))
        assert asked == ([host] if host == "secure.org" else [])
        asyncio.run(download.download_graph(f"https://{host}:{port}", RELEASE, tmp_path, trusting))
    assert {path: (tmp_path / path).read_bytes() for path in parts} == parts


def test_linking_hosts_are_crawled_to_count_their_links(tmp_path, study, web):
    edges = [(host, target) for host, pages in LINKS.items() for targets in pages for target in targets]
    parts = graph_parts([*edges, ("cs.dead.edu", "cs.s1.edu")])
    with serve({f"/{PREFIX}/{path}": (200, content, {}) for path, content in parts.items()}) as server:
        settings = {
            "COMMONCRAWL_GRAPH": RELEASE,
            "COMMONCRAWL_URL": server.url,
            "COMMONCRAWL_CACHE": str(tmp_path),
        }
        said = expand(study, web.url, "--provider", "commoncrawl", **settings).stderr
    assert admitted(study) == ALL_STEPS
    assert said.count("Looking up") == 1
    sites = sites_of(study)
    assert sites["cs.mention.edu"].reason.endswith(
        "2 pages link to the seeds, below 3; counted in 5 crawled pages"
    )
    assert sites["cs.dead.edu"].reason.endswith("a linking host whose pages could not be read")
    assert not any("general.edu" in url or "library" in url for url in web.asked())
