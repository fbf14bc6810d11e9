"""Using the workbench's screens in a browser, as a person would."""

from playwright.sync_api import expect

from topiccrawl.storage import open_stored

CRAWL = {"timeout": 120_000}


def go(page, screen):
    page.locator("#screens").get_by_role("link", name=screen).click()
    expect(page.locator("#screens [aria-current]")).to_have_text(screen)


def settled(page):
    """Wait until the screen that follows a decision is there."""
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true", timeout=30_000)


def press(page, key):
    page.keyboard.press(key)
    settled(page)


def click(page, name, **options):
    page.get_by_role("button", name=name, exact=True).click(**options)
    settled(page)


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def download(page, name, within=None):
    with page.expect_download() as arriving:
        (within or page).get_by_role("link", name=name, exact=True).click()
    return arriving.value.path().read_bytes()


def statuses(study):
    with open_stored(study) as opened:
        return {site.site: site.status for site in opened.sites()}
