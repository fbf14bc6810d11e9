"""Everything that relies on undocumented parts of Scrapy, which has no public way to hand its pipelines an item.

requirements.txt therefore gives Scrapy an upper bound. Run tests/crawl and tests/expansion before you raise it.
"""

from scrapy.crawler import Crawler
from scrapy.http import Response


async def scrape_item(crawler: Crawler, item: object, response: Response | None) -> None:
    """Treat the item as one that a spider has yielded: it passes the pipelines, and reaches signals and feeds."""
    await crawler.engine.scraper.start_itemproc_async(item, response=response)


async def run_pipelines(crawler: Crawler, item: object) -> None:
    """Pass the item through the pipelines alone. Their errors, such as `DropItem`, reach the caller."""
    await crawler.engine.scraper.itemproc.process_item_async(item)
