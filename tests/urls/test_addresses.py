import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.provisional import urls

from topiccrawl.storage import Skip
from topiccrawl.urls.addresses import host_of, page_key, redirect_target, web_url
from topiccrawl.urls.filters import refusal
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import front_page, hosts_above, other_www_form, own_domain, site_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://a.org", "https://WWW.A.org:443/#top"),
        ("http://a.org/%7eada/", "http://a.org/~ada/"),
        ("http://a.org/a%2fb", "http://a.org/a%2Fb"),
        ("http://a.org./x?", "http://a.org/x"),
        ("http://a.org/x;jsessionid=ABC?id=1", "http://a.org/x?id=1&PHPSESSID=9"),
        ("http://a.org/x?sid=4f3a9c0d12", "http://a.org/x?utm_source=mail"),
        ("http://a.org/x?session_id=8812736451", "http://a.org/x?sessionid=k3"),
        ("http://user:secret@a.org/", "http://a.org/"),
        ("http://bücher.de/ä", "http://xn--bcher-kva.de/%C3%A4"),
    ],
)
def test_spellings_of_one_page_share_a_key(one, other):
    assert page_key(web_url(one)) == page_key(web_url(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://a.org/p/9", "http://a.org/p/9/"),
        ("http://a.org/A", "http://a.org/a"),
        ("http://a.org/?sid=12", "http://a.org/?sid=13"),
        ("http://a.org/?sessionId=3", "http://a.org/?sessionId=4"),
        ("http://a.org/?session=fall2024", "http://a.org/?session=fall2025"),
        ("http://a.org/a%2Fb", "http://a.org/a/b"),
        ("http://a.org:8080/", "http://a.org/"),
    ],
)
def test_different_pages_keep_different_keys(one, other):
    assert page_key(web_url(one)) != page_key(web_url(other))


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.A.org:443/x", "a.org"),
        ("http://a.org:8080/", "a.org:8080"),
        ("http://北京大学.cn/", "xn--1lq90ic7fzpc.cn"),
        ("http://m.facebook.com/labA/posts/1", "facebook.com/laba"),
        ("http://facebook.com/labB?ref=1", "facebook.com/labb"),
        ("http://facebook.com/sharer/sharer.php?u=x", "facebook.com"),
        ("https://x.com/Lab", "twitter.com/lab"),
        ("https://de.linkedin.com/company/lab/about", "linkedin.com/company/lab"),
        ("https://github.com/org/repo", "github.com/org"),
        ("https://medium.com/index.html", "medium.com"),
        ("https://sites.google.com/view/lab/home", "sites.google.com/view/lab"),
        ("https://www.youtube.com/watch?v=1", "youtube.com"),
        ("http://[::1]:81/", "[::1]:81"),
    ],
)
def test_site_names(url, site):
    assert site_of(web_url(url)) == site


@pytest.mark.parametrize("written", ["http://.../", "http://./", "http://www..org/", "http://me@.org/"])
def test_a_placeholder_is_no_host(written):
    assert web_url(written) is None


@pytest.mark.parametrize(
    ("location", "url"),
    [
        (b"/caf\xe9?q=\xd6\xd0", "http://a.org/caf%E9?q=%D6%D0"),
        ("//bücher.de/a b%20c#top".encode(), "http://xn--bcher-kva.de/a%20b%20c"),
        (b"", None),
    ],
)
def test_a_location_keeps_its_bytes(location, url):
    assert redirect_target(location, "http://a.org/") == url


def test_domains_follow_the_public_suffix_list_with_private_suffixes():
    assert [
        own_domain(h) for h in ("dcs.gla.ac.uk", "x.a.uk.com", "a.github.io", "x.lab.test", "127.0.0.1")
    ] == [*("gla.ac.uk", "a.uk.com", "a.github.io", "lab.test", "127.0.0.1")]
    assert hosts_above("a.b.pku.edu.cn") == ["b.pku.edu.cn", "pku.edu.cn"]
    assert hosts_above("a.github.io") == []


def test_a_url_belongs_to_the_member_with_the_longest_match():
    index = SiteIndex()
    index.add("cs.x.edu", subhosts=True)
    index.add("ai.cs.x.edu", subhosts=True)
    index.add("cs.x.edu/~ada")
    index.add("x.edu")
    index.add("old.org", member="x.edu")
    expected = {
        "http://www.cs.x.edu/~adam/": "cs.x.edu",
        "http://www.cs.x.edu/%7Eada/cv.html": "cs.x.edu/~ada",
        "http://cs.x.edu/~ada": "cs.x.edu/~ada",
        "http://ftp.cs.x.edu:81/": "cs.x.edu",
        "http://lab.ai.cs.x.edu/": "ai.cs.x.edu",
        "http://ee.x.edu/": None,
        "http://old.org/a": "x.edu",
    }
    assert {url: index.owner(url) for url in expected} == expected


@pytest.mark.parametrize(
    ("path", "depth", "skip"),
    [
        ("/paper.PDF?download=1", 1, Skip.MEDIA),
        ("/view?file=paper.pdf", 1, None),
        ("/a/a/a/a/", 4, Skip.TRAP),
        ("/a/b/a/b/a/b/a/b/", 4, Skip.TRAP),
        ("/2011/11/11/11/post", 9, None),
        ("/p?x=1&v=1&v=1&v=1", 3, Skip.TRAP),
        ("/calendar?month=2031-02", 5, Skip.TRAP),
        ("/events/2031/02/", 5, Skip.TRAP),
        ("/cal/77", 5, Skip.TRAP),
        ("/events/2031/02/", 2, None),
        ("/news/2020/0312/c1a2/page.htm", 9, None),
        ("/list?page=2020", 9, None),
        ("/local/7", 9, None),
        ("/" + "x" * 3000, 1, Skip.URL_TOO_LONG),
        ("/x", 251, Skip.TOO_DEEP),
    ],
)
def test_refusals(path, depth, skip):
    assert (refusal(f"http://a.org{path}", depth, 2083, 250) or [None])[0] == skip


@settings(max_examples=1000)
@given(
    st.lists(st.sampled_from(["a", "xn--", "0x", "7", "-", ".", "b.c"]), min_size=1, max_size=4).map("".join),
    st.lists(st.sampled_from([*"aZ_/.?&=~,+:%", "..", "%2e", "%2E"]), max_size=6).map("".join),
)
def test_the_shortcut_for_plain_urls_agrees_with_the_standard(host, path):
    written = f"http://{host}/{path}"
    if (url := web_url(written)) is not None:
        assert url == join_url(written, written)


@given(st.one_of(urls(), st.text(), st.text("htps:/\\@.[]%#?;w0é ").map("http://".__add__)))
def test_any_text_is_refused_or_gives_a_url_that_every_function_takes(written):
    if (url := web_url(written, "http://base.org/d/")) is not None:
        assert web_url(url) == url
        assert "@" not in host_of(url)
        assert site_of(url)
        assert site_of(front_page(url)) == site_of(url)
        refusal(url, 9, 2083, 250)
        assert page_key(other_www_form(url) or url).removeprefix("www.") == page_key(url).removeprefix("www.")
