import itertools

import networkx as nx
import pytest
from playwright.sync_api import expect

from support.browser import assert_accessible, chromium, offline_page
from topiccrawl.analysis import MapOptions, make_map


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, map_folder):
    with offline_page(browser, map_folder / "map.html", 1200, 760) as page:
        yield page


def labels(page):
    return page.locator("#labels .node")


def position(page, name):
    x, y = page.evaluate("name => onScreen(nodes.find(node => node.id === name))", name)
    return {"x": x, "y": y}


def find(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")
    return page.locator("#details")


def test_a_click_opens_the_panel_and_its_links_lead_on(page):
    page.click("#map", position=position(page, "stars2.org"))
    expect(page.locator("#details .title")).to_have_text("The stars2.org society")
    expect(page.locator("#details .reason")).to_contain_text("3 pages of stars0.org link to it")
    expect(page.locator("#links-in .row")).to_have_count(5)
    expect(page.locator("#links-out .row").first).to_have_text("stars0.org4")
    page.locator("#links-out .row").first.click()
    expect(page.locator("#details h2 a")).to_have_attribute("href", "http://stars0.org/")
    page.keyboard.press("Escape")
    expect(page.locator("#details")).to_be_hidden()


def test_search_finds_names_titles_and_unread_sites(page, titles):
    page.fill("#search", "TEA")
    expect(page.locator("#results .row")).to_have_count(6)
    expect(find(page, "onerror").locator(".title")).to_have_text(titles["birds1.org"])
    expect(find(page, "hyperlink").locator(".title")).to_have_text(titles["birds2.org"])
    expect(page.locator("img")).to_have_count(0)
    expect(find(page, "gone")).to_contain_text("Could not be read: it gave no page")
    expect(page.locator("#details a, #links-out")).to_have_count(0)
    expect(find(page, "alone")).to_contain_text("Not on the map")
    page.fill("#search", "no such site")
    expect(page.locator("#results")).to_have_text("No match.")


def test_typing_after_a_search_starts_the_next_and_further_words_find_a_site(page):
    expect(find(page, "tea3").locator("h2 a")).to_have_text("tea3.org")
    page.evaluate("showMap({ ...data, words: { 'stars4.org': 'old-name.org\\nThe Observatory' } })")
    page.keyboard.type("observatory\n")
    expect(page.locator("#details h2 a")).to_have_text("stars4.org")


def test_a_click_on_a_link_shows_and_announces_each_direction(page):
    page.evaluate(
        "byId('details').addEventListener('linkshown', ({ detail }) => "
        "detail.place.append(element('p', {}, `${detail.source} to ${detail.target}`)))"
    )
    for ends, told in (
        (["birds0.org", "tea0.org"], {"birds0.org to tea0.org"}),
        (["tea1.org", "tea0.org"], {"tea1.org to tea0.org", "tea0.org to tea1.org"}),
    ):
        find(page, ends[0])
        page.wait_for_function("() => drawnArcs.length < 20")
        middle = (
            "ids => (({ first, second }) => along(curve(first, second), 0.5))(arcBetween(ids.map(named)))"
        )
        page.click("#map", position=dict(zip("xy", page.evaluate(middle, ends), strict=True)))
        assert set(page.locator("#details p").all_inner_texts()) == told
        page.wait_for_function("() => drawnArcs.length > 20")
    assert_accessible(page)


def test_a_field_of_many_values_keeps_the_sites_without_one_apart(browser, tmp_path):
    graph = nx.path_graph(40)
    nx.set_node_attributes(graph, {node: f"town {node:02}" for node in range(30)}, "town")
    (tmp_path / "map.html").write_text(make_map(graph, MapOptions(color="town")).html(), encoding="utf-8")
    with offline_page(browser, tmp_path / "map.html") as page:
        assert page.locator("#legend .row").all_text_contents()[-2:] == ["6 other values6", "No town10"]
        expect(find(page, "29")).to_contain_text("town: town 29")


def test_the_legend_and_the_layer_switch_filter_the_map_and_the_ranking(page):
    expect(labels(page)).to_have_count(19)
    page.locator("#legend button", has_text="茶").click()
    expect(labels(page)).to_have_count(6)
    page.get_by_role("button", name="To layer 1").click()
    expect(page.locator("#count")).to_have_text("Showing 4 of 19.")
    expect(page.locator("#legend .figure")).to_have_text(["5", "4", "4"])
    assert page.evaluate("view.scale > 1.2 * view.fittedScale")
    page.click("#show-all")
    expect(labels(page)).to_have_count(19)
    page.get_by_role("button", name="Seeds").click()
    expect(labels(page)).to_have_count(3)
    page.click("#show-ranking")
    names = page.locator("tbody td:first-child")
    expect(names.first).to_have_text("birds0.org")
    page.get_by_role("button", name="Name").click()
    expect(names).to_have_text(["birds0.org", "stars0.org", "tea0.org"])
    page.get_by_role("button", name="Name").click()
    expect(names).to_have_text(["tea0.org", "stars0.org", "birds0.org"])


def test_the_map_pans_zooms_and_fits_again(page):
    start = position(page, "tea0.org")
    page.drag_and_drop("#map", "#map", source_position={"x": 5, "y": 5}, target_position={"x": 55, "y": 5})
    assert position(page, "tea0.org")["x"] == pytest.approx(start["x"] + 50)
    page.mouse.wheel(0, -500)
    page.wait_for_function("() => view.scale > 1.2 * view.fittedScale")
    page.click("#zoom-fit")
    page.press("#map", "ArrowDown")
    assert position(page, "tea0.org")["y"] == pytest.approx(start["y"] - 60)
    page.press("#map", "0")
    assert position(page, "tea0.org") == pytest.approx(start)


def test_labels_of_a_crowded_map_do_not_pile_up_in_a_notebook(browser, planted, tmp_path):
    found = make_map(planted.to_undirected(), MapOptions(runs=1))
    (tmp_path / "cell.html").write_text(found._repr_html_(), encoding="utf-8")
    with offline_page(browser, tmp_path / "cell.html", 900, 700) as page:
        texts = page.frame_locator("iframe").locator("#labels text")
        expect(texts.nth(30)).to_be_visible()
        boxes = texts.evaluate_all("texts => texts.map(text => text.getBoundingClientRect().toJSON())")
    for a, b in itertools.combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) <= 0


def test_a_pasted_address_finds_its_site(page):
    for typed in ("www.tea3.org", "HTTPS://www.tea3.org:443/a/b.html?x=1#top", "shop.tea3.org/cart"):
        expect(find(page, typed).locator("h2 a")).to_have_text("tea3.org")
        page.keyboard.press("Escape")


def test_a_reload_keeps_the_view_and_the_ranking_is_one_tab_stop(page):
    page.get_by_role("button", name="To layer 1").click()
    page.press("#map", "+")
    before = position(page, "tea0.org")
    page.click("#show-ranking")
    expect(page.locator("tbody button[tabindex='0']")).to_have_count(1)
    page.locator("tbody button").first.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#details")).to_be_focused()
    chosen = page.inner_text("#details h2 a")
    page.wait_for_url(lambda url: "site=" in url)
    page.reload()
    expect(page.locator("#details h2 a")).to_have_text(chosen)
    expect(page.locator("tbody tr")).to_have_count(13)
    assert position(page, "tea0.org") == pytest.approx(before, abs=1)
    assert_accessible(page)


def test_a_panel_lists_every_link_and_no_filter_leaves_a_blank(browser, tmp_path):
    graph = nx.DiGraph([("hub", f"leaf{number}") for number in range(30)] + [("far", "away")])
    nx.set_node_attributes(graph, dict.fromkeys(graph, 1) | {"hub": 0}, "layer")
    (tmp_path / "map.html").write_text(make_map(graph, MapOptions(max_drawn=20)).html(), encoding="utf-8")
    with offline_page(browser, tmp_path / "map.html", 390, 760) as page:
        page.locator("#legend button").last.click()
        page.get_by_role("button", name="Seeds").click()
        expect(labels(page)).to_have_text(["hub"])
        expect(page.locator("#legend button").last).to_be_disabled()
        find(page, "hub").get_by_role("button", name="Show all 30").click()
        expect(page.locator("#links-out .row")).to_have_count(30)
        expect(page.locator("#details")).to_be_in_viewport()
        assert_accessible(page)
