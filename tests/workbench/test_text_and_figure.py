"""Search, terms and the sentences behind links on the screens, and the figure that the study keeps."""

import json

from playwright.sync_api import expect

from support.browser import assert_accessible
from support.programs import export
from support.screens import click, download, go, press, search
from topiccrawl.analysis.commands.map import map_command
from topiccrawl.workbench.app import create_app
from topiccrawl.workbench.bench import Bench


def test_a_question_of_the_text_is_counted_tagged_and_answered_on_the_map(workbench, open_tab, study, markup):
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Review")
        expect(page.locator(".item .sentences").first).to_contain_text(f"shop {markup}")
        go(page, "Search")
        search(page, "GLACIER* NOT")
        expect(page.get_by_role("alert")).to_contain_text("NOT")
        search(page, "GLACIER*")
        expect(page.locator("#found")).to_have_text("Found on 20 of 40 pages, on 5 of 10 sites read.")
        expect(page.locator("mark").first).to_have_text("glaciers")
        expect(page.locator("main img, main b")).to_have_count(0)
        assert_accessible(page)
        assert {json.loads(line)["site"][:3] for line in download(page, "pages.jsonl").splitlines()} == {
            "ice"
        }
        page.get_by_label("Field", exact=True).fill("cold")
        page.get_by_label("Value").fill("yes")
        click(page, "Tag 5 sites")
        page.get_by_label("Count by").select_option("cold")
        expect(page.locator("#counts td")).to_have_text(
            ["yes", "20 of 20", "5 of 5", "0", "None", "0 of 20", "0 of 5", "0"]
        )

        page.get_by_role("link", name="Terms").click()
        expect(page.locator("section", has_text="5 sites read").first).to_contain_text(
            "5 of 5", timeout=60_000
        )
        assert_accessible(page)
        page.get_by_role("link", name="permafrost", exact=True).click()
        page.get_by_role("button", name="Colour the map by the hits").click()
        expect(page.locator("#legend .figure")).to_have_text(["5", "5"], timeout=60_000)
        page.evaluate("select(null, [named('ice0.org'), named('ice1.org')])")
        expect(page.locator("#details .sentences").first).to_contain_text("Ice Lab")
    assert sum(row["cold"] == "yes" for row in export(study, "sites")) == 5


def test_the_figure_is_the_same_on_export_after_a_restart_and_in_a_terminal(
    workbench, open_tab, study, tmp_path
):
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Map")
        expect(page.locator("#labels .node")).to_have_count(10, timeout=60_000)
        page.fill("#search", "ice2.org")
        page.keyboard.press("Enter")
        click(page, "Exclude")
        expect(page.locator("#labels .node")).to_have_count(9)
        page.get_by_label("Colour", exact=True).select_option("layer")
        expect(page.locator("#legend .figure")).to_have_text(["2", "7"])
        with page.expect_response("**/figure/filter*"):
            page.locator("#legend button").last.click()
        go(page, "Export")
        page.get_by_label("Title").fill("Two fields")
        press(page, "Enter")
        figure = download(page, "SVG")
    assert all(
        words in figure for words in (b"Two fields", b"Colour shows layer", b"only 7 sites", b"reef3.org")
    )
    assert b"reef0.org" not in figure
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Map")
        expect(page.locator("#count")).to_have_text("Showing 7 of 9.", timeout=60_000)
        go(page, "Export")
        assert download(page, "SVG") == figure
    map_command(str(study), tmp_path / "map", kept=True)
    assert (tmp_path / "map/map.svg").read_bytes() == figure


def test_the_filter_follows_its_community_and_exploring_can_be_undone(study):
    with Bench(str(study), []) as bench:
        client = create_app(bench, "token").test_client()
        first, second = (entry["name"] for entry in client.get("/map.json?token=token").json["legend"])
        client.post("/figure/filter", data={"only": first})
        assert b"ice3.org" in (figure := client.get("/download/map.svg").data) and b"reef3.org" not in figure
        client.post("/figure", data={"search": "coral"})
        assert client.get("/map.json").json["only"] == []
        client.post("/undo", data={"entry": 1})
        assert client.get("/download/map.svg").data == figure
        client.post("/decide", data={"site": "ice2.org", "verdict": "out"})
        client.post("/map/name", data={"site": "ice1.org", "name": "Polar"})
        assert client.get("/map.json").json["only"] == ["2 · Polar"] != [second]
