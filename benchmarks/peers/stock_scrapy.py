"""A stock CrawlSpider that obeys robots.txt and takes each page's title and text. Prints its page count."""

import sys
from pathlib import Path

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class StockSpider(CrawlSpider):
    name = "stock"
    rules = (Rule(LinkExtractor(), callback="parse_page", follow=True),)

    def parse_page(self, response):
        yield {
            "url": response.url,
            "title": response.css("title::text").get(),
            "text": response.xpath("string(//body)").get(),
        }


if __name__ == "__main__":
    settings = {"ROBOTSTXT_OBEY": True, "CLOSESPIDER_ITEMCOUNT": int(sys.argv[2]), "LOG_LEVEL": "CRITICAL"}
    process = AsyncCrawlerProcess(
        settings | {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    )
    crawler = process.create_crawler(StockSpider)
    process.crawl(crawler, start_urls=Path(sys.argv[1]).read_text().split())
    process.start()
    print(crawler.stats.get_value("item_scraped_count"))
