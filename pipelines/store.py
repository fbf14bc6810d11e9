"""Stores pages in the study."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from topiccrawl.crawl.spider import StudySpider
from topiccrawl.storage import Page
from topiccrawl.storage.writer import PageWriter


class StorePipeline:
    def __init__(self, writer: PageWriter) -> None:
        self._writer = writer

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, StudySpider):
            raise NotConfigured
        return cls(crawler.spider.writer)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Page):
            self._writer.add(item)
        return item
