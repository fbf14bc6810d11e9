"""What people do beside the straight path, in a real Chromium: haste, second thoughts, other tabs and restarts."""

import csv
import io
import shutil

from playwright.sync_api import expect

from support.browser import assert_accessible
from support.programs import topiccrawl
from support.screens import click, download, go, press, search, settled, statuses
from support.web import crawl, page, redirect, serve
from topiccrawl.cli.curate import include
from topiccrawl.sites.tags import stored_tags
from topiccrawl.storage import open_stored


def entries(study):
    with open_stored(study) as opened:
        return [entry.what for entry in opened.log.newest_first()][::-1]


def rows_of(file):
    return list(csv.DictReader(io.StringIO(file.decode("utf-8-sig"))))


def test_undo_names_its_act_on_any_screen_and_after_a_restart(workbench, open_tab, study):
    before = statuses(study)
    with workbench(study, "--coder", "Ann") as bench:
        page = open_tab(bench)
        go(page, "Review")
        first, second, third = page.locator(".item h2").all_inner_texts()[:3]
        page.get_by_role("button", name=f"In: {first}").dblclick(delay=150)
        settled(page)
        for _ in (second, third):
            press(page, "i")
        assert entries(study) == [f"Included 1 site: {name}" for name in (first, second, third)]
        page.go_back()
        go(page, "Sites")
        page.get_by_label("Address of the site").fill("not a site")
        press(page, "Enter")
        expect(page.locator(".notice.failed")).to_contain_text("is not a site's name")
        expect(page.get_by_label("Address of the site")).to_have_value("not a site")
        expect(page.locator("#latest")).to_contain_text(third)
        click(page, "Undo")
        expect(page.locator("#said")).to_have_text(f"Undone: Included 1 site: {third}.")
        expect(page.locator("#latest")).to_contain_text(second)
    with workbench(study, "--coder", "Ann") as bench:
        page, other = open_tab(bench), open_tab(bench)
        go(other, "History")
        press(page, "u")
        expect(page.locator("#said")).to_contain_text(f"Undone: Included 1 site: {second}")
        click(other, "Undo entry 2")
        expect(other.locator(".notice.failed")).to_contain_text("undone already, by entry 5")
        topiccrawl("exclude", study, first, "--coder", "Bo")
        click(other, "Undo entry 1")
        expect(other.locator(".notice.failed")).to_contain_text(
            f"the later entry 6 (Excluded 1 site: {first}, by Bo)"
        )
        click(other, "Undo entry 6"), click(other, "Undo entry 1")
        assert_accessible(other)
        assert [row["coder"] for row in rows_of(download(other, "Download"))] == [
            *["Ann"] * 5,
            "Bo",
            "Ann",
            "Ann",
        ]
    assert statuses(study) == before


def test_no_key_is_lost_and_a_long_list_is_decided_in_one_step(workbench, open_tab, tmp_path):
    study, gone = tmp_path / "s.sqlite", [f"http://gone{number}.org/" for number in range(60)]
    others = [f"http://other{number}.org/" for number in range(12)]
    pages = {"http://hub.org/": page("/a", *gone, *others), "http://hub.org/a": page(*gone, text="More")}
    with serve(pages | dict.fromkeys(gone)) as web:
        crawl("forward", study, web.url, seeds="http://hub.org/", min_links=2, count="pages")
    with workbench(study) as bench:
        tab = open_tab(bench)
        go(tab, "Review")
        tab.keyboard.type("ioioioioio")
        settled(tab)
        assert [what[:8] for what in entries(study)] == ["Included", "Excluded"] * 5
        assert len(set(entries(study))) == 10

        go(tab, "Crawl")
        tab.get_by_role("link", name="gave no page").click()
        tab.get_by_label("Tick all 60 sites").check()
        expect(tab.locator("#ticked")).to_have_text("all 60 sites")
        assert len(rows_of(download(tab, "Download"))) == 60
        click(tab, "Out")
        expect(tab.locator("#pulse")).to_have_text("6 members")
        tab.goto(f"{bench.root}/review?list=decided&q=gone")
        click(tab, "Withdraw all")
        expect(tab.locator("#pulse")).to_have_text("66 members")
    assert [what.partition(": gone")[0] for what in entries(study)[10:]] == [
        "Excluded 60 sites",
        "Left to the rules again: 60 sites",
    ]


def test_ticks_and_edits_are_kept(workbench, open_tab, study):
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Sites")
        for name in ("reef1.org", "reef2.org"):
            page.get_by_label(f"Tick {name}").check()
        for field in ("sector", "land"):
            page.get_by_label("Field", exact=True).fill(field)
            page.get_by_label("Value").fill("one")
            press(page, "Enter")
        page.get_by_role("link", name="reef1.org").click()
        page.get_by_label("sector").fill("two")
        page.get_by_label("land").fill("three")
        click(page, "Out: reef1.org")
        click(page, "Save")
    with open_stored(study) as opened:
        assert stored_tags(opened) == {
            "reef1.org": {"sector": "two", "land": "three"},
            "reef2.org": {"sector": "one", "land": "one"},
        }


def test_one_search_finds_what_why_can_explain_and_a_host_is_split_off(workbench, open_tab, tmp_path):
    pages = {
        "http://old-name.org/": redirect("http://reef.org/", 301),
        "http://reef.org/": page("http://blog.reef.org/") + '<a href="http://kelp.org/">Ada Lovelace</a>',
        "http://blog.reef.org/": page(text="News"),
        "http://kelp.org/": page("http://reef.org/", "http://far.org/", text="Kelp"),
    }
    with serve(pages) as web:
        crawl("forward", study := tmp_path / "s.sqlite", web.url, seeds="http://old-name.org/", min_links=1)
    wanted = {"far.org": "far.org", "lovelace": "kelp.org", "https://old-name.org/people": "reef.org"}
    with workbench(study) as bench:
        tab = open_tab(bench)
        for screen, found in (("Sites", "tbody a"), ("Review", ".item h2")):
            for words, name in wanted.items():
                go(tab, screen)
                search(tab, words)
                expect(tab.locator(found)).to_have_text([name])
        go(tab, "Map")
        expect(tab.locator("#labels .node")).to_have_count(2, timeout=60_000)
        for words, name in wanted.items():
            tab.fill("#search", words)
            expect(tab.locator("#results .name")).to_have_text([name])
        tab.fill("#search", "kelp")
        tab.keyboard.press("Enter")
        tab.keyboard.type("far.org")
        tab.locator("#results").get_by_role("button", name="far.org").click()
        expect(tab.locator("main")).to_contain_text("never judged")
        assert not entries(study)

        tab.goto(f"{bench.root}/site?name=old-name.org")
        expect(tab.locator("#holds")).to_contain_text("old-name.org another address")
        click(tab, "Split off blog.reef.org")
        expect(tab.locator("#pulse")).to_have_text("3 members")
        go(tab, "Map")
        tab.fill("#search", "blog.reef.org")
        tab.locator("#results").get_by_role("button", name="blog.reef.org").click(timeout=60_000)
        tab.get_by_role("button", name="Exclude").dblclick()
        expect(tab.locator("#pulse")).to_have_text("2 members")
        click(tab, "Undo")
        expect(tab.locator("#pulse")).to_have_text("3 members")


def test_a_comparison_is_whole_and_names_the_studies(workbench, open_tab, study, tmp_path):
    earlier = shutil.copy(study, tmp_path / "last year.sqlite")
    include(study, [f"new{number}.org" for number in range(254)])
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Export")
        page.get_by_label("The earlier study").set_input_files(earlier)
        page.get_by_role("button", name="Compare").click()
        report = page.frame_locator("iframe").locator("body")
        expect(report).to_contain_text("last year.sqlite", timeout=60_000)
        expect(report.locator("td.site", has_text="new")).to_have_count(254)
        assert str(tmp_path) not in report.inner_text() and "topiccrawl-" not in report.inner_text()
        assert len(rows_of(download(page, "sites.csv"))) == 264
        page.get_by_role("link", name="Back to Export").click()
        expect(page.locator("h1")).to_have_text("Export")
