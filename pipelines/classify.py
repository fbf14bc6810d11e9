"""Gives each crawled page a class. The setting `CLASSIFY_MODEL` names the model and turns this on."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.statscollectors import StatsCollector

from topiccrawl.storage import Page


class ClassifyPipeline:
    def __init__(self, model: str, stats: StatsCollector) -> None:
        from topiccrawl.classify.classifier import Classifier

        self.classifier = Classifier.load(model)
        self.stats = stats

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (model := crawler.settings.get("CLASSIFY_MODEL")):
            raise NotConfigured
        assert crawler.stats
        return cls(model, crawler.stats)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Page) and not item.skip:
            label, probability = self.classifier.classify_page(item.title, item.text)
            if label:
                item.predicted, item.probability = label, probability
                self.stats.inc_value(f"classify/{label}")
        return item
