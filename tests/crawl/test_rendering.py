"""Sites that scripts draw, in a real Chromium. Every server here is the test's own."""

import itertools
import json
import shutil
import socket
from collections import Counter
from types import SimpleNamespace

import pytest

from support.frameworks import framework_scripts
from support.programs import export, require
from support.web import crawl as crawl_without_browser
from support.web import page, redirect, serve, site
from topiccrawl.storage import open_stored

SCRIPT, JSON = {"Content-Type": "text/javascript"}, {"Content-Type": "application/json"}
#: The three pages of each app and of its static twin, with their links to other sites.
CONTENT = {
    "/": ["http://reef.org/"],
    "/partners": ["http://reef.org/kelp", "http://tide.org/"],
    "/people": ["http://reef.org/ann"],
}
VUE = """
const content = %s;
const view = links => ({template: '<a v-for="url in links" :href="url">A partner</a>', data: () => ({links})});
const routes = Object.entries(content).map(([path, links]) => ({path, component: view(links)}));
Vue.createApp({
  template: '<router-link v-for="r in routes" :to="r.path">Go</router-link><router-view/>', data: () => ({routes}),
}).use(VueRouter.createRouter({history: VueRouter.createWebHashHistory(), routes})).mount('#app');
"""
REACT = """
function App() {
  const [links, setLinks] = React.useState([]);
  React.useEffect(() => { fetch('/api' + location.pathname).then(r => r.json()).then(setLinks) }, []);
  return links.map(url => React.createElement('a', {href: url, key: url}, 'A partner'));
}
ReactDOM.createRoot(document.getElementById('root')).render(React.createElement(App));
"""
SHELL = '<title>App</title><div id="app"></div>%s<script src="/app.js"></script>'
DRAW = "app.innerHTML = '<a href=http://drawn.org/>A partner</a>';"


def crawl(*arguments, env=None, **named):
    return crawl_without_browser(*arguments, env={"TOPICCRAWL_BROWSER": "", **(env or {})}, **named)


def scripts(*urls):
    return "".join(f'<script src="{url}"></script>' for url in urls)


def app(host, code, extra=""):
    return {f"http://{host}/": SHELL % extra, f"http://{host}/app.js": (200, code.encode(), SCRIPT)}


def twins():
    pages = {f"http://cdn.org/{name}": (200, code, SCRIPT) for name, code in framework_scripts().items()}
    pages["http://cdn.org/latest/vue.js"] = redirect("/vue.js")
    pages |= app(
        "vue.org", VUE % json.dumps(CONTENT), scripts("//cdn.org/latest/vue.js", "//cdn.org/vue-router.js")
    )
    pages["http://react.org/app.js"] = 200, REACT.encode(), SCRIPT
    for path, links in CONTENT.items():
        pages[f"http://static.org{path}"] = page(*CONTENT, *links)
        pages[f"http://react.org/api{path}"] = 200, json.dumps([*CONTENT, *links]).encode(), JSON
        pages[f"http://react.org{path}"] = '<div id="root"></div>' + scripts(
            "//cdn.org/react.js", "//cdn.org/react-dom.js", "/app.js"
        )
    return pages


def shells():
    late = f"setTimeout(() => {{ {DRAW} }}, 2000)"
    component = "app.attachShadow({mode: 'open'}).innerHTML = '<a href=http://drawn.org/>A partner</a>'"
    return {
        **app(
            "noscript.org", DRAW, '<noscript><a href="http://enable-js.org/">Turn scripts on</a></noscript>'
        ),
        **app("licence.org", late, '<footer><a href="http://licences.org/by">CC BY</a></footer>'),
        **app("menu.org", DRAW, '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'),
        "http://menu.org/about": page("/", text="We survey reefs."),
        **app("component.org", component),
    }


def links_of(study, source):
    return {row["target"]: row["weight"] for row in export(study, "links") if row["source"] == source}


def states(study):
    return {row["site"]: row["crawl_state"] for row in export(study, "sites") if row["status"] == "seed"}


def fronts(pages):
    return ",".join(url for url in pages if url.endswith(".org/"))


@pytest.fixture(scope="module")
def browser():
    require(
        any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))),
        "needs Chromium on the PATH",
    )


@pytest.fixture(scope="module")
def crawled(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rendering")
    pages = twins() | shells()
    arguments = {"seeds": fronts(pages), "hops": 0, "count": "pages"}
    with serve(pages) as web:
        settings = {"WARC_RECORD": folder / "warc", "DOWNLOAD_DELAY": 0.2}
        crawl("forward", folder / "live.sqlite", web.url, settings, **arguments)
        asked = list(web.log)
        arguments["seeds"] = "http://vue.org/,http://react.org/"
        crawl("forward", folder / "replayed.sqlite", web.url, {"WARC_REPLAY": folder / "warc"}, **arguments)
        assert web.log == asked
    return SimpleNamespace(live=folder / "live.sqlite", replayed=folder / "replayed.sqlite", web=web)


@pytest.mark.parametrize("study", ["live", "replayed"])
def test_apps_give_the_links_of_their_static_twin(crawled, study):
    wanted = links_of(crawled.live, "static.org")
    assert wanted == {"reef.org": "3", "tide.org": "1"}
    assert (
        links_of(getattr(crawled, study), "vue.org")
        == links_of(getattr(crawled, study), "react.org")
        == wanted
    )


def test_every_kind_of_shell_is_drawn(crawled):
    drawn = {row["source"] for row in export(crawled.live, "links") if row["target"] == "drawn.org"}
    assert drawn == {"noscript.org", "licence.org", "menu.org", "component.org"}
    assert set(states(crawled.live).values()) == {"complete"}


def test_scripts_are_fetched_once_and_at_the_hosts_pace(crawled):
    assert max(Counter(crawled.web.asked()).values()) == 1
    moments = [moment for moment, url in crawled.web.log if "cdn.org" in url]
    assert len(moments) == 6
    assert moments[-1] - moments[0] > 0.9 * 0.2 * 5


def test_a_script_stays_within_the_crawls_rules_and_a_bad_one_costs_its_page(browser, tmp_path):
    secret = tmp_path / "secret.js"
    secret.write_text("app.innerHTML += '<a href=http://leaked.org/>x</a>'")
    with serve({"/": page()}) as inside, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        curious = f"""
        {DRAW}
        const inside = '{inside.url}/', file = '{secret.as_uri()}';
        const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
        for (const url of [inside, file, '/private/data', '/detour', 'http://other.org/data']) for (const way of [
          () => fetch(url).then(r => r.text()).then(eval),
          () => url.includes('other') || add('script', {{src: url}}),
          () => add('img', {{src: url}}), () => add('iframe', {{src: url}}), () => window.open(url),
          () => add('link', {{rel: 'preconnect', href: url}}), () => add('link', {{rel: 'prefetch', href: url}}),
          () => navigator.sendBeacon(url), () => new WebSocket(url), () => new EventSource(url),
          () => new Worker(URL.createObjectURL(new Blob([`fetch('${{url}}')`]))),
        ]) try {{ way() }} catch {{}}
        fetch('http://other.org/change', {{method: 'DELETE'}});
        const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp.getsockname()[1]}'}}]}});
        peer.createDataChannel('x'); peer.setLocalDescription();
        """
        pages = {
            **app("curious.org", curious),
            "http://curious.org/robots.txt": (200, b"User-agent: *\nDisallow: /private"),
            "http://curious.org/detour": redirect(inside.url),
            "http://other.org/data": (200, secret.read_bytes(), JSON),
            **app("hangs.org", "while (true);"),
            **app("greedy.org", "for (const kept = []; ; ) kept.push(new Uint8Array(1e8).fill(1))"),
            **app("forbidden.org", DRAW),
            "http://forbidden.org/robots.txt": (200, b"User-agent: *\nDisallow: /app.js"),
            **app("tests-us.org", "document.cookie = 'ran=1'; location.reload()"),
            **app("slow.org", DRAW),
            "http://slow.org/robots.txt": (200, b"User-agent: *\nCrawl-delay: 7"),
        }
        with serve(pages) as web:
            study, direct = tmp_path / "s.sqlite", {"no_proxy": "127.0.0.1"}
            crawl("forward", study, web.url, {"RENDER_TIMEOUT": 6}, env=direct, seeds=fronts(pages), hops=0)
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert inside.log == []
    assert not [url for url in web.asked() if "/private" in url]
    assert links_of(study, "curious.org").keys() & {"drawn.org", "leaked.org"} == {"drawn.org"}
    assert states(study) == {
        "curious.org": "complete",
        "slow.org": "complete",
        "hangs.org": "script-only",
        "greedy.org": "script-only",
        "forbidden.org": "script-only",
        "tests-us.org": "blocked",
    }
    moments = [moment for moment, url in web.log if "slow.org" in url]
    assert min(later - earlier for earlier, later in itertools.pairwise(moments)) >= 7


def test_without_a_browser_the_summary_says_so_and_a_later_run_draws_the_pages(browser, tmp_path):
    pages, study = shells() | site("plain.org", 2), tmp_path / "s.sqlite"
    with serve(pages) as web:
        done = crawl("forward", study, web.url, {"RENDER_BROWSER": "none"}, seeds=fronts(pages), hops=0)
        assert Counter(states(study).values()) == {"script-only": 4, "complete": 1}
        assert "4 sites" in done.stderr
        assert "playwright install chromium" in done.stderr
        crawl("forward", study, web.url, hops=0)
    assert set(states(study).values()) == {"complete"}


@pytest.mark.parametrize("program", ["", "none"])
def test_a_static_site_is_read_though_its_scripts_are_missing(browser, tmp_path, program):
    theme = '<div id="veil"></div><header><div id="toggle"></div></header><main>%s</main>' + scripts(
        "/gone.js"
    )
    pages = {url: theme % html for url, html in site("blog.org", 4, {"http://reef.org/": 4}).items()}
    pages |= site("mixed.org", 12)
    pages["http://mixed.org/"] += '<div id="app"></div>' + scripts("/gone.js")
    study = tmp_path / "s.sqlite"
    with serve(pages) as web:
        crawl("forward", study, web.url, {"RENDER_BROWSER": program}, seeds=fronts(pages), hops=0)
    assert states(study) == {"blog.org": "complete", "mixed.org": "partial"}
    assert links_of(study, "blog.org") == {"reef.org": "4"}
    assert "http://blog.org/gone.js" not in web.asked()


@pytest.mark.parametrize(("spider", "arguments"), [("focused", {"topic": "partner"}), ("coverage", {})])
def test_every_kind_of_crawl_draws_in_a_later_run_what_it_left_undrawn(browser, tmp_path, spider, arguments):
    study = tmp_path / "s.sqlite"
    with serve(app("a.org", DRAW) | {"http://a.org/": page("/app"), "http://a.org/app": SHELL % ""}) as web:
        crawl(spider, study, web.url, {"RENDER_BROWSER": "none"}, seeds="http://a.org/", **arguments)
        assert "http://a.org/app.js" not in web.asked()
        crawl(spider, study, web.url)
    with open_stored(study) as opened:
        assert [link.site for link in opened.get_pages(["a.org/app"], links=True)["a.org/app"].links] == [
            "drawn.org"
        ]
    assert web.asked().count("http://a.org/") == 1


def test_a_crawl_with_nothing_to_draw_starts_no_browser(tmp_path):
    program = tmp_path / "browser"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/started\n")
    program.chmod(0o755)
    counter = '<script src="https://www.googletagmanager.com/gtag/js"></script>'
    with serve({url: html + counter for url, html in site("plain.org", 3).items()} | shells()) as web:
        crawl(
            "forward", tmp_path / "a.sqlite", web.url, {"RENDER_BROWSER": program}, seeds="http://plain.org/"
        )
        assert not (tmp_path / "started").exists()
        arguments = {"seeds": "http://plain.org/,http://menu.org/", "render": "always", "check": False}
        done = crawl("forward", tmp_path / "b.sqlite", web.url, {"RENDER_BROWSER": program}, **arguments)
    assert (tmp_path / "started").exists()
    assert (done.returncode, "RENDER_BROWSER" in done.stderr) == (1, True)
