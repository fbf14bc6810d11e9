"""A site's hosts do not wait for each other, and the study is the same for it."""

import threading

from support.programs import export
from support.web import crawl, page, serve

SITE = "http://cs.a.edu"
OTHER_HOST = "http://lab.cs.a.edu"
PAGES = {
    f"{SITE}/": page("/slow", f"{OTHER_HOST}/"),
    f"{SITE}/slow": page("/0"),
    f"{SITE}/0": page(),
    f"{OTHER_HOST}/": page("/1", "/2", "/gone", "/photo.jpg"),
    f"{OTHER_HOST}/1": page("/3"),
    f"{OTHER_HOST}/2": page(),
    f"{OTHER_HOST}/3": page(),
}


def outcome(study):
    pages = [(row["url"], row["depth"]) for row in export(study, "pages")]
    return pages, export(study, "skipped"), export(study, "sites")


def test_an_idle_host_goes_on_while_another_is_slow(tmp_path):
    asked_ahead = threading.Event()
    released = []

    def answer(url):
        if url == f"{OTHER_HOST}/gone":
            asked_ahead.set()
        if url == f"{SITE}/slow":
            released.append(asked_ahead.wait(20))
        return PAGES.get(url)

    with serve(answer) as web:
        crawl("forward", tmp_path / "ahead.sqlite", web.url, {"DOWNLOAD_DELAY": 0.05}, seeds=f"{SITE}/")
    assert released == [True]
    assert sorted(web.asked()) == sorted([*PAGES, f"{OTHER_HOST}/gone"])
    with serve(PAGES) as web:
        crawl("forward", tmp_path / "plain.sqlite", web.url, seeds=f"{SITE}/")
    assert outcome(tmp_path / "ahead.sqlite") == outcome(tmp_path / "plain.sqlite")
