"""The Robustness screen."""

import re

from playwright.sync_api import expect

from support.screens import CRAWL, click, go
from topiccrawl.expansion.robustness.result import (
    Change,
    Rerun,
    Robustness,
    Variant,
    basis_of,
    store_robustness,
)
from topiccrawl.storage import open_stored
from topiccrawl.workbench.app import create_app
from topiccrawl.workbench.bench import Bench


def test_the_core_can_be_mapped_alone(study):
    with open_stored(study) as opened:
        members = sorted(site.site for site in opened.members())
        control = Rerun(Variant(Change.NOTHING), len(members), [], [])
        rerun = Rerun(Variant(Change.SEED, "ice0.org"), len(members) - 1, ["ice0.org"], [])
        store_robustness(opened, Robustness("", members, 2, 0, control, [rerun], False, basis_of(opened)))
    with Bench(str(study), []) as bench:
        client = create_app(bench, "token").test_client()
        form = (
            client.get("/robustness?token=token")
            .text.partition('action="/figure"')[2]
            .partition("</form>")[0]
        )
        client.post("/figure", data=dict(re.findall(r'name="(\w+)" value="([^"]*)"', form)))
        figure = client.get("/download/map.svg").text
    assert "reef0.org" in figure and "ice0.org" not in figure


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
