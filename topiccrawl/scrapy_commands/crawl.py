"""`scrapy crawl`, with a user's mistake told in one line."""

import argparse
import asyncio
import gc
import logging
import re
import sys
from contextlib import suppress
from functools import lru_cache
from typing import cast

from scrapy import Spider, signals
from scrapy.commands import crawl
from scrapy.downloadermiddlewares import httpproxy
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from topiccrawl.console import say
from topiccrawl.errors import UserError

_WHOLE_NUMBER = re.compile(r"CONCURRENT_.*|.*(?:_TIMES|_LIMIT|SIZE|_BYTES|COUNT)")


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        defaults = self.settings.copy()
        super().process_options(args, opts)
        for name in self.settings:
            given = self.settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
            if given and (wanted := _unmet_demand(self.settings, name, defaults[name])):
                self._fail(f"{name}={self.settings[name]}: the setting must be {wanted}")
                sys.exit(self.exitcode)

    def _run_crawler(self, spidercls: str, opts: argparse.Namespace) -> None:  # type: ignore[override]
        process = self.crawler_process
        assert process is not None
        known = sorted(process.spider_loader.list())
        if spidercls not in known:
            self._fail(f"there is no spider {spidercls}; the spiders are {', '.join(known)}")
            return
        _prepare_process()
        crawler = self._create_crawler(spidercls)
        crawling = process.crawl(crawler, **opts.spargs)
        # Scrapy filters only in its handler, after each debug record has been built.
        crawler.signals.connect(_skip_hidden_log_records, signals.spider_opened)
        process.start()
        ended = isinstance(crawling, asyncio.Task) and crawling.done() and not crawling.cancelled()
        if ended and (error := cast(asyncio.Task[None], crawling).exception()):
            if not isinstance(error, UserError | OSError | ModuleNotFoundError):
                raise error
            self._fail(str(error))
        elif process.bootstrap_failed or crawler.stats.get_value("finish_reason_error"):
            self.exitcode = 1

    def _fail(self, message: str) -> None:
        say(f"Error: {message}")
        self.exitcode = 1


def _unmet_demand(settings: Settings, name: str, default: object) -> str | None:
    """What the setting must be, if it is not."""
    value = settings[name]
    if name == "LOG_LEVEL":
        return None if value in logging.getLevelNamesMapping() else "DEBUG, INFO, WARNING or ERROR"
    if type(default) is int and _WHOLE_NUMBER.fullmatch(name):
        least = int(name == "CONCURRENT_REQUESTS_PER_DOMAIN")
        return None if str(value).isdecimal() and int(value) >= least else f"a whole number, {least} or more"
    try:
        if type(default) is bool:
            settings.getbool(name)
        elif type(default) in (int, float):
            settings.getfloat(name)
    except ValueError:
        return "1 or 0" if type(default) is bool else "a number"
    return None


def _skip_hidden_log_records(spider: Spider) -> None:
    logging.getLogger("scrapy").setLevel(spider.settings["LOG_LEVEL"])


def _prepare_process() -> None:
    # Pages make many short-lived objects and few cycles, so the collector can run far less often.
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
    # Behind a proxy, Scrapy would search the whole environment for `no_proxy` at each request.
    httpproxy.proxy_bypass = lru_cache(10_000)(httpproxy.proxy_bypass)
    if sys.platform != "win32":
        import resource

        # Each busy host keeps a connection open.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = 10_000 if hard == resource.RLIM_INFINITY else min(10_000, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
