"""Which site a link counts for, in real crawls under both rules."""

import csv
from types import SimpleNamespace

import pytest

from support.programs import topiccrawl
from support.web import crawl, redirect, serve
from topiccrawl.storage import open_stored

TEXT = "<p>We study coral reefs, coral bleaching and the restoration of lagoon habitats.</p>"
LANGUAGES = ("en", "de", "fr", "es", "zh")


def html(*links, title="Reef Lab", head="", rest=""):
    anchors = "".join(f'<p>We work with <a href="{url}">{text}</a> on reefs.</p>' for url, text in links)
    return f"<head><title>{title}</title>{head}</head><main>{TEXT}{anchors}</main>{rest}"


def seed_page(number):
    """Each of the seed's three inner pages links to the same sites, in another way."""
    wrappers = ("https://www.google.com/url?q=", "https://l.facebook.com/l.php?u=", "/out?to=")
    links = [
        (f"{wrappers[number]}http://wrapped.org/", "Wrapped Lab"),
        (f"http://bit.ly/{number}", "Short Lab"),
        ("http://old.org/", "Moved Lab"),
        ("http://ann.github.io/", "Ann Marsh"),
        ("http://former.org/", "our old site"),
        (f"http://{('www', 'm', 'www2')[number]}.b.org/", "Mirror Lab"),
        ("http://people.x.edu/~ann/", "Ann Brook"),
        ("http://x.edu/people/bo/", "Bo Lindqvist"),
        ("http://homes.x.edu/cy/", "Cy Okafor"),
        ("https://github.com/dee", "Dee Marsh"),
        ("http://secret.org/", "Secret Lab"),
        ("/private/1", "notes"),
        ("/~student/", "Eve Tanaka"),
    ]
    footer = '<footer>Theme: <a href="http://tidy.dev/">Tidy</a> <a href="https://github.com/orgs/seedlab">GitHub</a></footer>'
    comments = (
        '<div id="comments"><p>Nice! <a rel="ugc nofollow" href="http://spam.org/">Spam Lab</a></p></div>'
    )
    return html(*links, title=f"Page {number}", rest=comments + footer)


def web_pages():
    copies = ["/post", "/post?replytocom=7", "/post?replytocom=8"]
    translations = [f"/{language}/about" for language in LANGUAGES]
    alternates = "".join(f'<link rel=alternate hreflang={one} href="/{one}/about">' for one in LANGUAGES)
    inner = ["/0", "/1", "/2", *copies, *translations]
    pages = {"http://seed.org/": html(*((path, "more") for path in inner))}
    # Every page of this site names the front page as canonical, as a badly set up one does.
    front = '<link rel=canonical href="/"><title>'
    pages |= {f"http://seed.org/{n}": seed_page(n).replace("<title>", front) for n in range(3)}
    for path in copies:
        pages[f"http://seed.org{path}"] = html(
            ("http://once.org/", "x"), head='<link rel=canonical href="/post">'
        )
    for path in translations:
        pages[f"http://seed.org{path}"] = html(("http://five.org/", "x"), title=path, head=alternates)
    for (
        site
    ) in "wrapped.org short.org new.org ann.me www.b.org m.b.org www2.b.org spam.org secret.org".split():
        pages[f"http://{site}/"] = html(("/more", "more"))
        pages[f"http://{site}/more"] = html(title="More")
    for site in ("people.x.edu/~ann", "x.edu/people/bo", "homes.x.edu/cy", "seed.org/~student"):
        pages[f"http://{site}/"] = html(("/elsewhere", "the university"), title="Home")
    pages |= {f"http://bit.ly/{number}": redirect("http://short.org/", 301) for number in range(2)}
    pages["http://bit.ly/2"] = redirect("http://t.co/2", 301)
    pages["http://t.co/2"] = redirect("http://short.org/more", 301)
    pages["http://old.org/"] = redirect("http://new.org/", 301)
    pages["http://former.org/"] = redirect("http://seed.org/", 301)
    pages["http://ann.github.io/"] = '<meta http-equiv=refresh content="0; url=http://ann.me/">'
    return pages


def run(folder, admit):
    study = folder / "study.sqlite"
    with serve(web_pages()) as web:
        crawl(
            "forward",
            study,
            web.url,
            seeds="http://seed.org/",
            admit=admit,
            hops=1,
            ignore="/private/,secret.org",
        )
    with open_stored(study) as opened:
        sites = {site.site: site for site in opened.sites()}
        links = {link.target: link.weight for link in opened.links(source="seed.org")}
    members = {name for name, site in sites.items() if site.status == "included"}
    return SimpleNamespace(study=study, sites=sites, links=links, members=members, asked=web.asked())


@pytest.fixture(scope="module")
def by_default(tmp_path_factory):
    return run(tmp_path_factory.mktemp("evidence"), None)


@pytest.fixture(scope="module")
def by_strength(tmp_path_factory):
    return run(tmp_path_factory.mktemp("strength"), "strength")


@pytest.fixture(params=["by_default", "by_strength"])
def either(request):
    return request.getfixturevalue(request.param)


def test_wrappers_and_short_links_count_for_their_targets(either):
    assert (either.links["wrapped.org"], either.links["short.org"]) == (3, 3)
    assert {"wrapped.org", "short.org"} <= either.members
    assert not {"google.com", "facebook.com", "bit.ly", "t.co"} & {*either.links, *either.sites}


@pytest.mark.parametrize(("old", "new"), [("old.org", "new.org"), ("ann.github.io", "ann.me")])
def test_a_moved_site_is_read_under_its_new_name(either, old, new):
    site = either.sites[new]
    assert (site.status, site.aliases, site.crawl_state) == ("included", [old], "complete")
    assert site.pages >= 2
    assert either.links[new] == 3
    assert old not in {*either.links, *either.sites}


def test_a_site_that_moved_to_a_member_is_that_member(either):
    assert either.sites["seed.org"].aliases == ["former.org"]
    assert "former.org" not in {*either.links, *either.sites}


def test_copies_and_translations_of_a_page_count_once(either):
    assert (either.links["once.org"], either.links["five.org"]) == (1, 1)


def test_ignored_urls_are_never_fetched_and_no_page_twice(either):
    assert not [url for url in either.asked if "private" in url or "secret" in url]
    assert either.sites["secret.org"].reason.startswith("ignore:")
    assert len(either.asked) == len(set(either.asked))


def test_under_evidence_mirrors_are_one_site_and_folders_are_sites(by_default):
    folders = {"people.x.edu/~ann", "x.edu/people/bo", "homes.x.edu/cy"}
    assert by_default.members >= folders | {"b.org"}
    assert {by_default.links[name] for name in (*folders, "b.org")} == {3}
    assert {by_default.sites[name].pages for name in folders} == {1}
    assert (
        not {"m.b.org", "www2.b.org", "x.edu", "people.x.edu", "seed.org/~student"} & by_default.sites.keys()
    )
    assert not [url for url in by_default.asked if url.endswith("x.edu/elsewhere")]


def test_under_evidence_credits_comments_and_accounts_are_no_members(by_default):
    outsiders = {"tidy.dev", "spam.org", "github.com/dee", "github.com/seedlab"}
    assert outsiders <= by_default.sites.keys() - by_default.members
    assert not [url for url in by_default.asked if "spam.org" in url or "github.com" in url]
    rows = csv.DictReader(topiccrawl("export", by_default.study, "sites").stdout.splitlines())
    assert next(rows)["accounts"] == "github.com/seedlab"


def test_the_published_rules_keep_their_unit_of_a_site(by_strength):
    assert {"people.x.edu", "github.com/dee", "tidy.dev"} <= by_strength.members
    assert {by_strength.links[name] for name in ("b.org", "m.b.org", "www2.b.org")} == {1}
