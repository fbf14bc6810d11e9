"""A real workbench process, a synthetic web on loopback for it to crawl, and a real Chromium."""

import html
import shutil
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
import requests

from support.browser import chromium
from support.programs import command, environment
from support.web import crawl, serve

MARKUP = '<img src=x onerror=alert(1)>"</script><b>bold'
TOPICS = {
    "reef": "We study coral reefs, lagoons and bleaching in warm seas.",
    "ice": "We study sea ice, glaciers and permafrost in polar seas.",
}


def _page(title, text, links):
    anchors = " ".join(f'<a href="{html.escape(url)}">{html.escape(words)}</a>' for url, words in links)
    return f"<title>{html.escape(title)}</title><main><p>{html.escape(text)}</p><p>Our partners: {anchors}</p></main>"


def _web():
    """Two topics of five labs that all link to each other. Each seed also links to three shops."""
    pages = {}
    for topic, text in TOPICS.items():
        labs = [f"http://{topic}{number}.org/" for number in range(5)]
        shops = [f"http://{topic}-shop{number}.org/" for number in range(3)]
        for number, lab in enumerate(labs):
            partners = [(url, f"{topic.title()} Lab") for url in labs if url != lab]
            inner = [(f"{lab}{path}", path) for path in ("a", "b", "team/")]
            extra = [] if number else [(shop, f"shop {MARKUP}") for shop in shops]
            title = f"{topic} lab {number} {MARKUP if number == 1 else ''}"
            pages[lab] = _page(title, f"{text} {MARKUP}", partners + inner + extra)
            for url, path in inner:
                odd = [(f"{lab}{MARKUP}", "odd"), ("javascript:alert(1)", "script")]
                pages[url] = _page(
                    f"{title} {path}", f"{text} This is part {path} of lab {number}.", partners + odd
                )
        for shop in shops:
            pages[shop] = _page(f"Shop {MARKUP}", "Buy cheap socks and shoes at our discount prices.", [])
    return pages


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def web():
    with serve(_web()) as web:
        yield web


@pytest.fixture(scope="session")
def crawled(web, tmp_path_factory):
    path = tmp_path_factory.mktemp("crawled") / "study.sqlite"
    crawl("forward", path, web.url, seeds="http://reef0.org/,http://ice0.org/", min_links=3)
    return path


@pytest.fixture
def study(crawled, tmp_path):
    """A study of its own for each test, with two seeds, eight members and six rejected shops."""
    return shutil.copy(crawled, tmp_path / "study.sqlite")


@dataclass
class Workbench:
    address: str
    process: subprocess.Popen
    tabs: list = field(default_factory=list)

    @property
    def root(self):
        return self.address.partition("/?")[0]

    def session(self):
        session = requests.Session()
        session.trust_env = False
        session.get(self.address).raise_for_status()
        return session


@pytest.fixture(scope="session")
def workbench(web):
    """Runs `topiccrawl open` on a study, and ends it with Ctrl-C."""

    @contextmanager
    def running(study, *options, delay=0, proxy=web.url):
        line = command("open", study, "--no-browser", "-s", f"DOWNLOAD_DELAY={delay}", *options)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(line, env=environment(proxy), **pipes) as process:
            bench = Workbench(process.stdout.readline().strip(), process)
            try:
                yield bench
            finally:
                for tab in bench.tabs:
                    tab.close()
                process.send_signal(signal.SIGINT)
                messages = process.communicate(timeout=60)[1]
                assert "Traceback" not in messages, messages

    return running


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_tab(browser):
    """Opens tabs of one browser window. A console error, an alert or a request to another host fails the test."""
    faults = []

    def opened(bench, width=1280):
        page = window.new_page()
        bench.tabs.append(page)
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "dialog",
            lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog.message),
        )
        page.on("request", lambda request: request.url.startswith(bench.root) or faults.append(request.url))
        page.goto(bench.address)
        return page

    with browser.new_context() as window:
        yield opened
    assert not faults, faults
