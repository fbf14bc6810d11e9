"""The Robustness screen, in a browser."""

from playwright.sync_api import expect

from support.screens import CRAWL, click, go


def test_measuring_shows_the_core_and_a_decision_outdates_it(study, workbench, open_tab):
    with workbench(study) as bench:
        page = open_tab(bench)
        go(page, "Robustness")
        click(page, "Measure")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.locator("#reruns tbody tr")).to_have_count(4, **CRAWL)
        expect(page.locator("#reruns")).to_contain_text("Without reef0.org")
        expect(page.locator("#moving tbody tr").first).to_contain_text("ice0.org")
        assert "topiccrawl" not in page.locator("main").inner_text()

        session = bench.session()
        session.post(f"{bench.root}/decide", data={"site": "ice1.org", "verdict": "out"})
        page.reload()
        expect(page.locator(".warning")).to_contain_text("out of date")
