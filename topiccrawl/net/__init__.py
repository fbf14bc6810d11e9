"""Downloading, safely and politely."""

from typing import TypeVar

from scrapy.crawler import Crawler

from topiccrawl.errors import UserError

Component = TypeVar("Component")


def extension(crawler: Crawler, kind: type[Component]) -> Component:
    """The crawler's extension of this kind, which the user must not have switched off."""
    found = crawler.get_extension(kind)
    if found is None:
        raise UserError(f"the extension {kind.__name__} is switched off, and a crawl cannot run without it")
    return found
