"""`scrapy crawl`, with a user's mistake told in one line."""

import argparse
import asyncio
import gc
import logging
import sys
from contextlib import suppress
from typing import cast

from scrapy import Spider, signals
from scrapy.commands import crawl
from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy.utils.project import get_project_settings

from topiccrawl.console import say
from topiccrawl.errors import UserError


class Command(crawl.Command):
    def _run_crawler(self, spidercls: str, opts: argparse.Namespace) -> None:  # type: ignore[override]
        process = self.crawler_process
        assert process is not None
        known = sorted(process.spider_loader.list())
        if spidercls not in known:
            self._fail(f"there is no spider {spidercls}; the spiders are {', '.join(known)}")
            return
        if name := _setting_that_is_no_number(process.settings):
            self._fail(f"{name}={process.settings[name]}: the setting must be a number")
            return
        _prepare_process()
        crawler = self._create_crawler(spidercls)
        crawling = process.crawl(crawler, **opts.spargs)
        # Scrapy filters only in its handler, after each debug record has been built.
        crawler.signals.connect(_skip_hidden_log_records, signals.spider_opened)
        process.start()
        ended = isinstance(crawling, asyncio.Task) and crawling.done() and not crawling.cancelled()
        if ended and (error := cast(asyncio.Task[None], crawling).exception()):
            if not isinstance(error, UserError | OSError):
                raise error
            self._fail(str(error))
        elif process.bootstrap_failed or crawler.stats.get_value("finish_reason_error"):
            self.exitcode = 1

    def _fail(self, message: str) -> None:
        say(f"Error: {message}")
        self.exitcode = 1


def _setting_that_is_no_number(settings: Settings) -> str | None:
    defaults = get_project_settings()
    for name in settings:
        if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"] and type(defaults[name]) in (
            int,
            float,
        ):
            try:
                float(settings[name])
            except ValueError:
                return name
    return None


def _skip_hidden_log_records(spider: Spider) -> None:
    logging.getLogger("scrapy").setLevel(spider.settings["LOG_LEVEL"])


def _prepare_process() -> None:
    # Pages make many short-lived objects and few cycles, so the collector can run far less often.
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
    if sys.platform != "win32":
        import resource

        # Each busy host keeps a connection open.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = 10_000 if hard == resource.RLIM_INFINITY else min(10_000, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
