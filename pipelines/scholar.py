"""Profiles the homepages that a crawl meets. The setting `SCHOLAR_PROFILES` or `SCHOLAR_MODEL` turns this on."""

from copy import deepcopy
from typing import TYPE_CHECKING, Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from topiccrawl.crawl.spider import StudySpider
from topiccrawl.storage import Page

if TYPE_CHECKING:
    from topiccrawl.scholar.homepages import Homepage
    from topiccrawl.scholar.labelling.model import LineModel


class ScholarPipeline:
    def __init__(self, model: "LineModel") -> None:
        self.model = model
        #: What each page gave, so that the table needs no second reading of it.
        self._read: dict[int, Homepage | None] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        path = crawler.settings.get("SCHOLAR_MODEL")
        if not (path or crawler.settings.getbool("SCHOLAR_PROFILES")):
            raise NotConfigured
        from topiccrawl.scholar.labelling.model import open_model
        from topiccrawl.scholar.table import fill_scholars

        pipeline = cls(open_model(path))
        if isinstance(spider := crawler.spider, StudySpider):
            # Joining a person's pages takes them all, so the table is written last.
            spider.after_crawl.append(
                lambda: fill_scholars(spider.study.whole, pipeline.model, pipeline._read)
            )
        return pipeline

    def process_item(self, item: Any) -> Any:
        from topiccrawl.scholar.homepages import as_homepage, content_key

        if not isinstance(item, Page) or item.skip:
            return item
        item.notes.pop("scholar", None)  # A revisited page still has its earlier profile.
        item.profile, item.homepage_signs = None, []
        homepage = self._read[content_key(item)] = as_homepage(item, self.model)
        if homepage:
            # Users' pipelines read the note, and may change it.
            item.profile = item.notes["scholar"] = deepcopy(homepage.profile)
            item.homepage_signs = [sign for sign, points in homepage.signs.items() if points > 0]
        return item
