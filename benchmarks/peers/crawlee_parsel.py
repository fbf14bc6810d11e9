"""Crawlee's Parsel crawler, in memory, obeying robots.txt and taking title and text. Prints its page count."""

import asyncio
import os
import sys
from pathlib import Path

from crawlee.crawlers import ParselCrawler
from crawlee.proxy_configuration import ProxyConfiguration
from crawlee.storage_clients import MemoryStorageClient


async def main():
    pages = 0
    crawler = ParselCrawler(
        max_requests_per_crawl=int(sys.argv[2]),
        respect_robots_txt_file=True,
        proxy_configuration=ProxyConfiguration(proxy_urls=[os.environ["http_proxy"]]),
        storage_client=MemoryStorageClient(),
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def handle(context):
        nonlocal pages
        pages += 1
        title, text = (
            context.selector.css("title::text").get(),
            context.selector.xpath("string(//body)").get(),
        )
        await context.push_data({"url": context.request.url, "title": title, "text": text})
        # Its default: links on the same host. Following all would fetch a robots.txt for each linked host.
        await context.enqueue_links()

    await crawler.run(Path(sys.argv[1]).read_text().split())
    print(pages)


asyncio.run(main())
