"""Random addresses. Only this machine's loopback addresses are ever asked, and no name server."""

import asyncio
import socket
import time
from collections import Counter
from contextlib import ExitStack
from ipaddress import ip_address, ip_network

import pytest
from scrapy import Request
from scrapy.http import Response

from support.programs import export, require
from support.web import crawl, page, serve
from topiccrawl.analysis.coverage.measuring import measure_coverage
from topiccrawl.errors import UserError
from topiccrawl.net.pacer import Pacer
from topiccrawl.pages.exchange import UnansweredError
from topiccrawl.pages.parse import parse_page
from topiccrawl.sampling.default_pages import is_default_page
from topiccrawl.sampling.names import Namer
from topiccrawl.sampling.probing import ProbeMiddleware
from topiccrawl.sampling.ranges import read_ranges
from topiccrawl.storage import Page, Skip, open_stored


def has_loopback_block():
    with socket.socket() as probe:
        try:
            probe.bind(("127.77.0.1", 0))
        except OSError:
            return False
    return True


def test_servers_in_a_range_are_sampled_named_and_found_in_a_collection(tmp_path):
    require(has_loopback_block(), "needs all of 127.0.0.0/8 on the loopback interface")
    chain = {"/": page("/1", title="A lab"), "/1": page("/2"), "/2": page("/3"), "/3": page()}
    sites = {
        1: chain,
        2: chain,
        3: {"/": page("/manual", title="Welcome to nginx!"), "/manual": page()},
        4: chain,
    }
    (tmp_path / "hosts").write_text("# our servers\n127.77.0.1 www.lab.test\n")
    study = tmp_path / "ip.sqlite"
    with ExitStack() as stack:
        webs, port = {}, 0
        for number, pages in sites.items():
            webs[number] = stack.enter_context(serve(pages, f"127.77.0.{number}", port))
            port = int(webs[number].url.rpartition(":")[2])
        arguments = {
            "ranges": "127.77.0.0/30",
            "ports": port,
            "levels": 2,
            "groups": 2,
            "names": tmp_path / "hosts",
        }
        done = crawl("coverage", study, None, method="ip", **arguments)
    assert [webs[number].asked() for number in sites] == [["/", "/1", "/2"], ["/", "/1", "/2"], ["/"], []]
    assert "1 default server page" in done.stderr and "1 host unreachable" in done.stderr
    assert Counter(row["names"] for row in export(study, "samples")) == {"www.lab.test": 3, "": 3}

    listed = tmp_path / "held.txt"
    listed.write_text(f"http://lab.test:{port}/\nhttp://lab.test:{port}/1\n")
    archive = tmp_path / "held.warc"
    archive.write_text(
        f"WARC/1.0\nWARC-Type: response\nWARC-Target-URI: http://other.test:{port}/2\nWARC-IP-Address: 127.77.0.2\n"
        "Content-Length: 17\n\nHTTP/1.1 200 OK\n\n\n\n"
    )
    report = measure_coverage(study, [listed, archive])
    assert set(report.pages.missing.url) == {
        f"http://www.lab.test:{port}/2",
        f"http://other.test:{port}/",
        f"http://other.test:{port}/1",
    }
    assert (report.sites.quantity.covered, report.sites.quantity.sampled) == (2, 2)


def test_addresses_that_have_not_answered_are_paced_as_one_host_and_asked_once():
    middleware = ProbeMiddleware(Pacer(0.05))
    probes = [Request(f"http://127.77.0.{number}/robots.txt") for number in range(5)]

    async def knock():
        await asyncio.gather(*map(middleware.process_request, probes))

    started = time.time()
    asyncio.run(knock())
    assert time.time() - started >= 4 * 0.05
    middleware.process_response(probes[0], Response(probes[0].url))
    for probe, is_final in ((probes[0], False), (probes[1], True), (Request("http://named.test/"), False)):
        middleware.process_exception(probe, error := UnansweredError(Skip.UNREACHABLE))
        assert error.final == is_final


def test_draws_are_seeded_distinct_even_and_inside_the_ranges(tmp_path):
    (tmp_path / "ranges.txt").write_text("# ours\n127.1.0.0/24; 127.1.0.128/25\n127.2.0.0 - 127.2.2.255\n")
    ranges = read_ranges(str(tmp_path / "ranges.txt"))
    drawn = ranges.draw(400, 1)
    assert ranges.size == 1024 and len(set(drawn)) == 400
    assert drawn[:100] == ranges.draw(100, 1) != ranges.draw(100, 2)
    assert 70 < sum(address in ip_network("127.1.0.0/24") for address in drawn) < 130
    assert {str(address)[:7] for address in ranges.draw(5000, 1)} == {
        "127.1.0",
        "127.2.0",
        "127.2.1",
        "127.2.2",
    }


def test_a_wide_range_opens_no_private_network():
    assert read_ranges("0.0.0.0/0, ::/0").private_networks() == []
    assert read_ranges("127.0.0.0/24,8.0.0.0/8").private_networks() == [ip_network("127.0.0.0/24")]


@pytest.mark.parametrize(
    "written", ["example.org", "127.0.0.0/33", "127.0.0.9-127.0.0.1", "127.0.0.1-::1", ",", "no.txt"]
)
def test_what_is_no_range_is_refused(written):
    with pytest.raises(UserError, match="address range"):
        read_ranges(written)


def test_reverse_dns_names_addresses_but_is_never_asked_about_loopback(tmp_path, monkeypatch):
    asked = []

    def name_server(address):
        asked.append(address)
        if address != "192.0.2.1":
            raise socket.herror
        return "WWW.Lab.test.", ["no name"], [address]

    monkeypatch.setattr(socket, "gethostbyaddr", name_server)
    sites = ["192.0.2.1:8080", "192.0.2.2", "127.77.0.9", "named.test"]
    with open_stored(tmp_path / "s.sqlite", create=True) as study:
        names = study.documents("names")
        asyncio.run(Namer(None, reverse_dns=False).name_sites(sites, names))
        assert not asked
        asyncio.run(Namer(None, reverse_dns=True).name_sites(sites, names))
        assert dict(names.items()) == {"192.0.2.1": ["www.lab.test"]}
    assert sorted(map(ip_address, asked)) == [ip_address("192.0.2.1"), ip_address("192.0.2.2")]


@pytest.mark.parametrize(
    ("html", "is_default"),
    [
        ("<h1>It works!</h1>", True),
        ("<title>Apache2 Ubuntu Default Page: It works</title><p>" + "Words. " * 200, True),
        ("<title>Test Page for the Nginx HTTP Server on Fedora</title>", True),
        ("<title>IIS Windows Server</title><a href='http://iis.test/'>x</a>", True),
        ("<title>Apache Tomcat/9.0.31</title>", True),
        ("<title>恭喜，站点创建成功！</title>", True),
        ("<title>403 Forbidden</title>", True),
        ("", True),
        ("<title>Welcome to the Physics Department</title><h1>Welcome</h1>", False),
        ("<title>How it works</title>", False),
        ("<title>Our lab</title><h1>Under construction</h1><p>" + "Real words. " * 50, False),
        ("<frameset><frame src='menu.html'></frameset>", False),
    ],
)
def test_default_pages(html, is_default):
    parsed = parse_page("http://127.0.0.1/", html.encode(), "text/html; charset=utf-8")
    stored = Page("", "", "", title=parsed.title, text=parsed.text, links=parsed.links)
    assert is_default_page(stored) == is_default
