"""The Check screen in a real Chromium."""

from playwright.sync_api import expect

from support.browser import assert_accessible
from support.screens import click, download, go, press
from topiccrawl.sites.curation import decide
from topiccrawl.sites.naming import choice_of
from topiccrawl.sites.tags import set_tags, stored_tags
from topiccrawl.storage import open_stored


def test_two_coders_check_a_blind_sample_and_rule_on_their_conflict(workbench, open_tab, study, tmp_path):
    def answer(site):
        return (
            "no"
            if site in ("reef3.org", "ice3.org") or ("shop" in site and site != "ice-shop0.org")
            else "yes"
        )

    with workbench(study, "--coder", "Ann") as bench:
        page = open_tab(bench)
        go(page, "Check")
        click(page, "Draw")
        assert_accessible(page)
        press(page, "s")
        press(page, "u")
        for _ in range(14):
            shown = page.locator("main").inner_html()
            assert [word for word in ("included", "Linked from", "/site", "%") if word in shown] == []
            press(page, "i" if answer(page.locator("#drawn h2").inner_text()) == "yes" else "o")
        expect(page.locator("#precision .big")).to_have_text("75%")
        expect(page.locator("#recall .big")).to_have_text("86%")

        sites = [line.partition(",")[0] for line in download(page, "the sheet").decode().splitlines()[1:]]
        rows = (f"{site},{'yes' if site == 'ice3.org' else answer(site)}\n" for site in sites)
        (tmp_path / "bo.csv").write_text("site,belongs\n" + "".join(rows))
        page.set_input_files("[name=file]", tmp_path / "bo.csv")
        page.get_by_label("Who filled it in").fill("<b>Bo")
        click(page, "Add the answers")
        expect(page.get_by_role("columnheader", name="<b>Bo")).to_be_visible()
        expect(page.locator("#told")).to_contain_text("precision between 75% and 88%")
        assert_accessible(page)
        click(page, "no: ice3.org")
        expect(page.locator("#told")).to_contain_text("A ruling settled 1 conflict")

        click(page, "Exclude 2 wrong sites")
        expect(page.locator("#pulse")).to_have_text("8 members")
        expect(page.locator("#precision .big")).to_have_text("75%")
        click(page, "Draw a new sample")
        expect(page.locator("#answered")).to_contain_text("0 of 14")


def test_conflicts_of_tags_and_decisions_get_their_rulings(workbench, open_tab, study):
    for coder, sector, include in (("Ann", "lab", True), ("Bo", "firm", False)):
        with open_stored(study, coder=coder) as opened:
            set_tags(opened, {"reef1.org": {"sector": sector}})
            decide(opened, [choice_of("reef2.org")], include)
    with workbench(study, "--coder", "Bo") as bench:
        page = open_tab(bench)
        go(page, "Check")
        click(page, "lab: reef1.org")
        click(page, "out: reef2.org")
        expect(page.get_by_text("A ruling settled 1 conflict")).to_have_count(2)
    with open_stored(study) as opened:
        assert stored_tags(opened) == {"reef1.org": {"sector": "lab"}}
