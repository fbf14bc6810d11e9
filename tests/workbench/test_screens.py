"""Each screen in a real Chromium, against the real server and real crawls."""

import csv
import io

from playwright.sync_api import expect

from support.browser import assert_accessible
from support.programs import export
from support.screens import CRAWL, click, download, go, press, search, statuses
from topiccrawl.analysis import map_source


def test_from_pasted_seeds_to_a_figure_with_a_stop_and_a_restart_between(workbench, open_tab, web, tmp_path):
    study = tmp_path / "new" / "study.sqlite"
    asked_before = len(web.asked())
    with workbench(study, delay=1) as bench:
        page = open_tab(bench)
        assert "token" not in page.url
        page.get_by_role("button", name="Start the crawl").click()
        expect(page.get_by_role("alert")).to_contain_text("at least one seed")
        page.fill("[name=seeds]", "http://reef0.org/\nnot a seed\nhttp://ice0.org/\nhttp://ice1.org/team/*")
        preview = page.locator("#seed-preview")
        expect(preview).to_contain_text("3 seeds, and 1 bad line")
        expect(preview).to_contain_text("line 2: 'not a seed'")
        expect(preview.locator("tr", has_text="ice1.org/team")).to_contain_text("folder")
        assert_accessible(page)
        page.get_by_role("button", name="Start the crawl").click()
        expect(page.locator("h1")).to_have_text("Crawling")
        expect(page.locator(".figures dd").first).not_to_have_text("0", **CRAWL)
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("h1")).to_have_text("The crawl is stopped", **CRAWL)
        page.get_by_role("button", name="Resume").click()
        expect(page.locator("h1")).to_have_text("Crawling")
    with workbench(study) as bench:
        page = open_tab(bench)
        page.get_by_role("button", name="Resume").click()
        expect(page.locator("h1")).to_have_text("The crawl is finished", **CRAWL)
        assert_accessible(page)
        go(page, "Export")
        assert_accessible(page)
        assert b"reef3.org" in download(page, "SVG")
        assert download(page, "map.zip").startswith(b"PK")
    assert web.asked()[asked_before:].count("http://reef0.org/") == 1


def test_sites_are_reviewed_by_key_and_in_bulk(workbench, open_tab, study, markup):
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Review")
        expect(page.locator(".item")).to_have_count(6)
        expect(page.locator(".item .linkers").first).to_contain_text(f"shop {markup}")
        assert_accessible(page)
        first, second, third = page.locator(".item h2").all_inner_texts()[:3]
        page.keyboard.press("j")
        press(page, "i")
        expect(page.locator(".item.current h2")).to_have_text(third)
        press(page, "o")
        assert (statuses(study)[second], statuses(study)[first]) == ("included", "rejected")
        expect(page.locator(".item")).to_have_count(4)
        assert_accessible(page)
        press(page, "u")
        press(page, "u")
        expect(page.locator(".item")).to_have_count(6)
        assert statuses(study)[second] == "rejected"
        page.keyboard.press("/")
        search(page, "reef-shop")
        page.get_by_role("button", name="All in").click()
        expect(page.locator(".notice")).to_contain_text("Included 3 sites")
    assert [status for name, status in statuses(study).items() if "shop" in name] == ["rejected"] * 3 + [
        "included"
    ] * 3


def test_sites_are_tagged_merged_and_split(workbench, open_tab, study, markup, tmp_path):
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Sites")
        for name in ("reef1.org", "reef2.org"):
            page.get_by_label(f"Tick {name}").check()
        expect(page.get_by_role("button", name="Merge into reef1.org")).to_be_visible()
        page.get_by_label("Field").fill("sector")
        page.get_by_label("Value").fill(markup)
        press(page, "Enter")
        expect(page.locator("tr", has_text="reef1.org")).to_contain_text(f"reef lab 1 {markup}")
        assert_accessible(page)
        page.get_by_label("Tag", exact=True).select_option(f"sector={markup}")
        expect(page.locator("tbody tr")).to_have_count(2)
        page.get_by_label("Tick all").check()
        click(page, "Merge into reef1.org")
        expect(page.locator("tbody tr")).to_have_count(1)
        page.locator("tbody a").click()
        expect(page.locator("main")).to_contain_text("reef2.org merged into it")
        assert_accessible(page)
        page.get_by_label("Address of the folder").fill("reef1.org/team")
        press(page, "Enter")
        go(page, "Sites")
        sheet = list(csv.DictReader(io.StringIO(download(page, "Download the members").decode("utf-8-sig"))))
        (tmp_path / "my tags.csv").write_text(f"site;Land\n{sheet[0]['site']};冰岛\n", "utf-8")
        page.get_by_label("A sheet of tags").set_input_files(tmp_path / "my tags.csv")
        click(page, "Upload")
        search(page, "https://www.reef1.org/team/x.html")
        expect(page.locator("tbody tr", has_text="reef1.org/team")).to_have_count(1)
        expect(page.locator("main img, main b, a[href^=javascript]")).to_have_count(0)
    rows = {row["site"]: row for row in export(study, "sites")}
    assert (rows["reef1.org"]["sector"], rows[sheet[0]["site"]]["Land"]) == (markup, "冰岛")
    assert (rows["reef1.org"]["pages"], rows["reef1.org/team"]["pages"], "reef2.org" in rows) == (
        "7",
        "1",
        False,
    )


def test_the_map_takes_decisions_and_names_without_jumping(workbench, open_tab, study, markup):
    places = "Object.fromEntries(nodes.map((node) => [node.id, [Math.round(node.x), Math.round(node.y)]]))"
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Map")
        expect(page.locator("#labels .node")).to_have_count(10, timeout=60_000)
        before = page.evaluate(places)
        page.fill("#search", "ice2.org")
        page.keyboard.press("Enter")
        page.get_by_label("Name of its community").fill(f"Polar {markup}")
        page.keyboard.press("Enter")
        expect(page.locator("#legend")).to_contain_text(f"1 · Polar {markup}")
        assert_accessible(page)
        page.keyboard.press("o")
        expect(page.locator("#legend")).to_contain_text(f"2 · Polar {markup}")
        assert page.evaluate(places) == {name: place for name, place in before.items() if name != "ice2.org"}
        assert map_source(study).communities.name[2] == f"Polar {markup}"
        page.keyboard.press("u")
        expect(page.locator("#labels .node")).to_have_count(10)
        page.get_by_label("Colour", exact=True).select_option("layer")
        expect(page.locator("#legend .figure")).to_have_text(["2", "8"])


def test_a_topics_pages_are_collected_and_reviewed_on_a_phone(workbench, open_tab, study, markup, tmp_path):
    (tmp_path / "seeds.csv").write_text("name,website\nReef,http://reef0.org/\nIce,http://ice0.org/\n")
    with workbench(study) as bench:
        page = open_tab(bench, width=375)
        page.get_by_role("link", name="Change seeds or topic").click()
        page.get_by_role("link", name="A new topic").click()
        page.set_input_files("[name=file]", tmp_path / "seeds.csv")
        expect(page.locator("#seed-preview")).to_contain_text("2 seeds")
        page.fill("[name=topic]", "coral reefs")
        page.get_by_role("button", name="Start the crawl").click()
        expect(page.locator("h1")).to_have_text("The crawl is finished", **CRAWL)
        go(page, "Pages")
        page.get_by_role("link", name="Relevant").click()
        url = page.locator(".item a").first.inner_text()
        expect(page.locator(".item .snippet").first).to_contain_text("coral reefs")
        click(page, f"Out: {url}")
        page.get_by_role("link", name="Decided").click()
        expect(page.locator(".item")).to_contain_text("not relevant, by your word")
        page.get_by_role("button", name="Learn from my verdicts").click()
        expect(page.locator(".notice")).to_contain_text("Judged the other pages again")
        for screen in ("Pages", "Review", "Check", "Sites", "Map", "History", "Export", "Crawl"):
            go(page, screen)
            assert page.evaluate("document.documentElement.scrollWidth") == 375, screen
        go(page, "Pages")
        assert_accessible(page)
    assert {row["url"]: row["relevant"] for row in export(study, "pages")}[url] == "false"
