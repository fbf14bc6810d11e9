"""Real breadth-first crawls."""

import random
import subprocess
import time

import pytest

from support.programs import command, environment, export
from support.web import crawl, crawl_arguments, page, redirect, serve
from topiccrawl.errors import UserError
from topiccrawl.sampling.arguments import SampleArguments
from topiccrawl.sampling.stored import sampled_pages
from topiccrawl.storage import open_stored

MANY_AT_ONCE = {"CONCURRENT_REQUESTS_PER_DOMAIN": 16}


def tree(url):
    """An endless web on five hosts, in which a page's level is the length of its path, and some pages are slow."""
    path = url.split("/", 3)[3]
    if path == "robots.txt" or path.endswith("5"):
        return None
    time.sleep(random.Random(url).choice([0, 0, 0, 0.05]))
    return page(*(f"http://h{(int(path or 0) + step) % 5}.test/{path}{step}" for step in range(6)))


def samples_of(path):
    with open_stored(path) as study:
        return {(member.sample, member.level, member.url) for member in sampled_pages(study)}


def test_levels_are_strict_and_a_killed_crawl_resumes_to_the_same_sample(tmp_path):
    clean, killed = tmp_path / "clean.sqlite", tmp_path / "killed.sqlite"
    arguments = {"seeds": "http://h0.test/", "max_pages": 200}
    with serve(tree) as web:
        done = crawl("coverage", clean, web.url, MANY_AT_ONCE, **arguments)
        levels = [len(url.split("/", 3)[3]) for url in web.asked()]
        assert levels == sorted(levels) and levels[-1] == 4
        assert len(web.asked()) == len(set(web.asked()))
        assert "max_pages=200 is reached" in done.stderr

        web.log.clear()
        line = command(*crawl_arguments("coverage", killed, **arguments))
        with subprocess.Popen(line, env=environment(web.url), stderr=subprocess.DEVNULL) as process:
            while len(web.log) < 120 and process.poll() is None:
                time.sleep(0.01)
            process.kill()
        crawl("coverage", killed, web.url, MANY_AT_ONCE, **arguments)
        assert len(samples_of(clean)) == 200
        assert samples_of(killed) == samples_of(clean)

        refused = crawl("coverage", killed, web.url, check=False, seeds="http://h1.test/", max_pages=200)
        assert refused.returncode == 1 and "another value of seeds" in refused.stderr
        crawl("coverage", killed, web.url, MANY_AT_ONCE, max_pages=230)
    assert samples_of(killed) > samples_of(clean) and len(samples_of(killed)) == 230
    with open_stored(clean) as study:
        assert all(len(stored.links) == 6 for stored in study.pages(links=True))
        assert len(list(study.sites())) == 5


def test_a_sample_keeps_to_its_suffix_through_links_and_redirects(tmp_path):
    pages = {
        "http://hub.test/": page("http://www.a.edu.cn/", "http://notedu.cn/", "http://edu.cn.test/"),
        "http://www.a.edu.cn/": page("/moved", "/away", "/again", "http://hub.test/more"),
        "http://www.a.edu.cn/moved": redirect("http://b.edu.cn/new"),
        "http://www.a.edu.cn/away": redirect("http://notedu.cn/"),
        "http://www.a.edu.cn/again": redirect("/"),
        "http://b.edu.cn/new": page(),
        "http://notedu.cn/": page(),
    }
    with serve(pages) as web:
        crawl("coverage", tmp_path / "s.sqlite", web.url, seeds="hub.test", suffix="*.EDU.cn")
    assert sorted(web.asked()) == sorted(pages.keys() - {"http://notedu.cn/"})
    assert [(row["level"], row["url"]) for row in export(tmp_path / "s.sqlite", "samples")] == [
        ("0", "http://hub.test/"),
        ("1", "http://www.a.edu.cn/"),
        ("2", "http://b.edu.cn/new"),
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"method": "ip"}, "add -a ranges="),
        ({"method": "ip", "ranges": ""}, "add -a ranges="),
        ({"ranges": "127.0.0.0/30"}, "add -a method=ip"),
        ({"method": "ip", "ranges": "127.0.0.0/30", "seeds": "a.test"}, "takes no seeds"),
        ({"method": "ip", "ranges": "127.0.0.0/30", "ports": "80,http"}, "ports=http"),
        ({"method": "dfs"}, "'bfs' or 'ip'"),
        ({"suffix": "http://edu.cn/"}, "is not the end of a host name"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(given, message):
    with pytest.raises(UserError, match=message):
        SampleArguments.parse(given)
