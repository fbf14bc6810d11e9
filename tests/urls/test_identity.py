"""Which site a link counts for, as far as its URL tells."""

from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topiccrawl.errors import UserError
from topiccrawl.urls.addresses import page_key, web_url
from topiccrawl.urls.folders import own_folder
from topiccrawl.urls.patterns import UrlPatterns
from topiccrawl.urls.platforms import is_account
from topiccrawl.urls.redirectors import is_short_link, unwrapped
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import front_page, site_of, without_mirror

TARGET = "https://b.org/a?x=1&y=%20"
WRAPPERS = [
    "https://www.google.com/url?sa=D&q={}&usg=1",
    "https://www.google.de/url?url={}",
    "https://l.facebook.com/l.php?u={}&h=AT0",
    "https://l.instagram.com/?u={}",
    "https://www.youtube.com/redirect?event=x&q={}",
    "https://link.zhihu.com/?target={}",
    "https://weibo.cn/sinaurl?u={}",
    "https://eur01.safelinks.protection.outlook.com/?url={}&data=5",
    "https://duckduckgo.com/l/?uddg={}",
    "http://a.org/out?to={}",
    "http://a.org/cgi-bin/redirect.cgi?redirect_url={}",
    "http://a.org/go/?{}",
]
PATHS = st.lists(
    st.sampled_from(
        ["people", "~a", "~", "en", "bo", "index.html", "x.pdf", "", "@c", "orgs", "?id=1", "%7Ed"]
    ),
    max_size=5,
).map("/".join)


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_wrapper_gives_its_target(wrapper):
    assert unwrapped(wrapper.format(quote(TARGET, safe=""))) == TARGET


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.sampled_from(WRAPPERS), max_size=4))
def test_wrappers_inside_wrappers(wrappers):
    url = TARGET
    for wrapper in wrappers:
        url = wrapper.format(quote(url, safe=""))
    assert unwrapped(url) == TARGET


@pytest.mark.parametrize(
    "url",
    [
        "http://a.org/out?to=https://b.org/a",
        "https://href.li/?https://b.org/a",
        "https://b-org.cdn.ampproject.org/c/s/b.org/a",
        "https://www.google.com/amp/s/b.org/a",
        "https://urldefense.com/v3/__https://b.org/a__;!!x$",
    ],
)
def test_a_target_that_is_written_out(url):
    assert unwrapped(url) == "https://b.org/a"


@pytest.mark.parametrize(
    "url",
    [
        "https://www.facebook.com/sharer.php?u=http://b.org/",
        "https://twitter.com/intent/tweet?url=http://b.org/",
        "https://www.google.com/search?q=http://b.org/",
        "https://translate.google.com/translate?u=http://b.org/",
        "https://web.archive.org/web/2020/http://b.org/",
        "http://a.org/login?redirect=http://b.org/",
        "http://a.org/auth/redirect?to=http://b.org/",
        "http://a.org/out?ref=http://b.org/",
        "http://a.org/out?to=javascript:http",
        "http://a.org/out?to=http://",
    ],
)
def test_a_page_that_only_carries_a_url_is_no_wrapper(url):
    assert unwrapped(url) == url


def test_short_links():
    assert all(map(is_short_link, ["https://bit.ly/reef", "http://t.cn/A6x", "https://nyti.ms/3xK9aB2"]))
    assert not any(map(is_short_link, ["https://bit.ly/", "http://ann.me/papers", "http://ann.me/cvpr2024"]))


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.facebook.com/pages/category/Charity/Reef-1/", "facebook.com/reef-1"),
        ("https://www.facebook.com/pages/category/Bakery/Buns-2/posts", "facebook.com/buns-2"),
        ("https://www.facebook.com/pages/Reef/123?ref=x", "facebook.com/pages/reef/123"),
        ("https://www.facebook.com/profile.php?id=7&ref=x", "facebook.com/profile.php?id=7"),
        ("https://github.com/orgs/X/people", "github.com/x"),
        ("https://huggingface.co/datasets/x/reefs", "huggingface.co/x"),
        ("https://mastodon.social/@Ann/1099", "mastodon.social/@ann"),
        ("https://any.example/@bo@other.example", "any.example/@bo@other.example"),
        ("https://www.threads.com/@ann/post/1", "threads.net/@ann"),
        ("https://linktr.ee/reef", "linktr.ee/reef"),
        ("https://discord.gg/abc", "discord.gg/abc"),
        ("https://discord.com/invite/abc", "discord.com/invite/abc"),
    ],
)
def test_each_account_is_its_own_site(url, site):
    assert site_of(url) == site_of(front_page(url)) == site
    assert is_account(site)


def test_homepages_and_folders_are_no_accounts():
    sites = ["sites.google.com/view/lab", "medium.com/@ann", "x.edu/~ann", "github.com", "ann.github.io"]
    assert not any(map(is_account, sites))
    assert site_of("http://a.org/@@search") == "a.org"


def test_a_member_keeps_the_pages_of_its_own_authors():
    index = SiteIndex()
    index.add("a.org")
    assert index.owner("http://a.org/@ann") == "a.org"


def test_mirrors():
    assert {without_mirror(site_of(f"http://{label}.b.org/")) for label in ("www", "m", "www2")} == {"b.org"}
    unchanged = ["m.me", "m.github.io", "mail.b.org", "www2.co.uk"]
    assert list(map(without_mirror, unchanged)) == unchanged


@pytest.mark.parametrize(
    ("url", "shared", "named", "site"),
    [
        ("people.x.edu/~ann/", True, True, "people.x.edu/~ann"),
        ("isp.net/%7Eann/a/b.pdf", False, False, "isp.net/~ann"),
        ("x.edu/people/bo/", True, True, "x.edu/people/bo"),
        ("x.edu/en/people/faculty/bo.html", True, True, "x.edu/en/people/faculty/bo.html"),
        ("x.edu/reeflab/index.html", True, True, "x.edu/reeflab"),
        ("homes.x.edu/cy/", True, True, "homes.x.edu/cy"),
        ("homes.x.edu/cy/papers/1.pdf", True, False, "homes.x.edu/cy"),
        ("person.x.edu.cn/en/cy", True, False, "person.x.edu.cn/en/cy"),
        ("people.firm.com/cy/", False, True, "people.firm.com/cy"),
        ("x.edu/people/bo/", True, False, None),
        ("x.edu/people/", True, True, None),
        ("x.edu/en/", True, True, None),
        ("x.edu/people/show?id=4", True, True, None),
        ("x.edu/news/4.html", True, True, None),
        ("homes.x.edu/help.html", True, False, None),
        ("reeflab.org/people/bo/", False, True, None),
        ("members.ngo.org/join/", False, False, None),
        ("firm.com/~/media/a.html", False, False, None),
    ],
)
def test_folders(url, shared, named, site):
    assert own_folder(f"http://{url}", shared=shared, named=named) == site


@settings(derandomize=True, max_examples=300)
@given(st.sampled_from(["x.edu", "people.x.edu", "github.com"]), PATHS, st.booleans(), st.booleans())
def test_a_url_lies_in_its_own_site_and_folder(host, path, shared, named):
    url = web_url(f"http://{host}/{path}")
    assert site_of(front_page(url)) == site_of(url)
    if folder := own_folder(url, shared=shared, named=named):
        assert page_key(url).startswith(folder)


@pytest.mark.parametrize(
    ("pattern", "matched", "spared"),
    [
        ("/tag/", "http://a.org/x/TAG/y", "http://a.org/tags/"),
        ("*/calendar/*", "http://a.org/calendar/2020", "http://a.org/calendar.html"),
        ("b.org", "http://shop.b.org/", "http://club.org/"),
        ("https://www.b.org/private", "http://b.org/private/1", "http://a.org/private"),
        ("*.php$", "http://a.org/a.php/b.php", "http://a.org/a.php?x=1"),
        ("?replytocom=", "http://a.org/p?replytocom=7", "http://a.org/preplytocom="),
        ("/新闻/", "http://a.cn/%E6%96%B0%E9%97%BB/1", "http://a.cn/news/1"),
        (r"/page/\d{2,3}$", "http://a.org/page/12", "http://a.org/page/1"),
        ("/wiki/.*:", "http://a.org/wiki/Talk:Reef", "http://a.org/wiki/Reef"),
        ("/x/, '/y/'", "http://a.org/y/", "http://a.org/z/"),
    ],
)
def test_patterns(pattern, matched, spared):
    patterns = UrlPatterns.parse(pattern)
    assert matched in patterns
    assert spared not in patterns


@pytest.mark.parametrize("pattern", ["*", "/", "https://", "/a(b"])
def test_a_senseless_pattern_is_refused_by_name(pattern):
    with pytest.raises(UserError, match="the pattern"):
        UrlPatterns.parse(pattern)
