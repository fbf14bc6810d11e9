import time

import pytest

from support.programs import export
from support.topical_web import made_up_texts
from support.web import HTML, crawl, serve
from topiccrawl.focus.monitor import has_changed, is_due, merge
from topiccrawl.storage import Page, Skip, open_stored
from topiccrawl.storage.records import timestamp

TEXTS = [text for _, text in made_up_texts(["volcano"], 8)]


def page(name, text, **fields):
    return Page(
        f"a.test/{name}", f"http://a.test/{name}", "a.test", text=text, fetched_at=timestamp(), **fields
    )


def test_a_later_run_keeps_only_what_is_new_or_changed(tmp_path):
    study, conditions = tmp_path / "study.sqlite", []

    def front(*names):
        return "".join(f'<li><a href="/{name}">volcano {name}</a>' for name in names)

    def tagged(handler):
        conditions.append(handler.headers["If-None-Match"])
        return (304,) if conditions[-1] == '"v1"' else (200, TEXTS[0].encode(), HTML | {"ETag": '"v1"'})

    pages = {
        "http://a.test/": front("tagged", "clock", "edited", "gone"),
        "http://a.test/tagged": tagged,
        "http://a.test/clock": f"<p>{TEXTS[1]}<p>Now 10:15",
        "http://a.test/edited": TEXTS[2],
        "http://a.test/gone": TEXTS[3],
    }
    with serve(pages) as web:
        arguments = {"seeds": "http://a.test/", "topic": "volcano", "max_pages": 5}
        crawl("focused", study, web.url, revisit="1s", **arguments)
        time.sleep(1.1)
        since = timestamp()
        del pages["http://a.test/gone"]
        pages |= {
            "http://a.test/": front("new", "copy", "tagged", "clock", "edited"),
            "http://a.test/clock": f"<p>{TEXTS[1]}<p>Now 13:40",
            "http://a.test/edited": f"{TEXTS[2]} It has erupted.",
            "http://a.test/new": TEXTS[4],
            "http://a.test/copy": f"<p>Reprinted: {TEXTS[0]}",
        }
        done = crawl("focused", study, web.url, revisit="1s", **arguments)
        web.log.clear()
        crawl("focused", study, web.url, revisit="3h", **arguments)
    assert conditions == [None, '"v1"']
    assert "Revisited: 2 changed, 2 unchanged, 1 not found." in done.stderr
    assert not web.asked()
    assert {row["url"][13:] for row in export(study, "pages", "--since", since)} == {"/", "/edited", "/new"}
    with open_stored(study) as opened:
        visits = {visit.url[13:]: visit for visit in opened.visits(text=True)}
    assert (visits["/copy"].skip, visits["/copy"].detail) == (
        Skip.DUPLICATE,
        "of http://a.test/tagged",
    )
    assert (visits["/tagged"].text, visits["/gone"].text) == (TEXTS[0], TEXTS[3])
    assert visits["/edited"].text.endswith("erupted.")
    assert visits["/edited"].relevant


def test_a_page_that_another_spider_stored_with_its_menu_has_not_changed(tmp_path):
    study = tmp_path / "study.sqlite"
    with serve({"http://a.test/": f"<nav>Home</nav><p>{TEXTS[0]}"}) as web:
        crawl("forward", study, web.url, seeds="http://a.test/")
        done = crawl("focused", study, web.url, revisit="0s")
    assert "Revisited: 1 unchanged." in done.stderr


def test_the_interval_follows_how_often_a_page_changes(monkeypatch):
    still, lively = page("still", "same"), page("lively", "first")
    for wave, text in enumerate(["second", "third"], 1):
        still = merge(still, page("still", "same", wave=wave))
        assert merge(lively, lively := page("lively", text, wave=wave)) is None
    now = time.time()
    for hours, due in [(0.1, [False, False]), (0.3, [True, False]), (3, [True, False]), (4, [True, True])]:
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        assert [is_due(known, 3600, wave=3) for known in (lively, still)] == due


def test_a_page_whose_host_was_down_stays_due():
    old = page("a", "text")
    old.fetched_at = "2020-01-01T00:00:00+00:00"
    kept = merge(old, page("a", "", skip=Skip.TIMEOUT, wave=1))
    assert kept.text == "text"
    assert is_due(kept, 3600, wave=2)
    assert not is_due(kept, 3600, wave=1)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("News\n1,204 views", "News\n1,377 views", False),
        ("News\nOpen", "News\nClosed", True),
        ("News", "News\nMore", True),
        ("A 1\nB 2\nC 3", "A 4\nB 5\nC 6", True),
        (f"{TEXTS[0]} 500 homes", f"{TEXTS[0]} 5000 homes", True),
    ],
)
def test_what_counts_as_a_change(old, new, changed):
    assert has_changed(old, new) == changed
