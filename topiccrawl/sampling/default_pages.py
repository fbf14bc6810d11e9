"""Pages that a web server shows when it has no site to show."""

import re

from topiccrawl.files.shipped import shipped_lines
from topiccrawl.storage import Page

#: A longer page that merely quotes such words is about servers, not a server's own.
_SHORT_TEXT = 400
_STOCK_TITLE = re.compile(
    "|".join(map(" ".join, shipped_lines("topiccrawl.sampling", "default_pages.txt"))), re.IGNORECASE
)


def is_default_page(page: Page) -> bool:
    """Whether `page` is a stock welcome, test or error page, or is blank."""
    if not (page.title or page.full_text or page.links):
        return True
    heading = page.full_text.partition("\n")[0] if len(page.full_text) < _SHORT_TEXT or not page.title else ""
    return any(_STOCK_TITLE.fullmatch(line.strip(" .!。！")) for line in (page.title, heading))
