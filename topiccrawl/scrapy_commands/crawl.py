"""`scrapy crawl`, with a user's mistake told in one line."""

import argparse
import asyncio
import gc
import logging
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from types import FrameType
from typing import Any, cast

from scrapy import Spider, signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from topiccrawl.collector import collect_rarely
from topiccrawl.console import say
from topiccrawl.crawl.run import EXIT_STATUS, IS_JUDGING
from topiccrawl.errors import ERROR_PREFIX, UserError
from topiccrawl.processes import HANG_UP, SIGNAL_STATUS, exit_on_signals, on_signals
from topiccrawl.storage.sqlite import close_all

_TYPO_LIKENESS = 0.85
_PATIENCE_SECONDS = 1.3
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
            # A name that is not known may be that of a user's own component, so it is not refused.
            if name not in defaults and (
                close := get_close_matches(name.upper(), defaults, 1, _TYPO_LIKENESS)
            ):
                say(f"Note: topiccrawl has no setting {name}. Did you mean {close[0]}?")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError
        process = self.crawler_process
        assert process is not None
        known = sorted(process.spider_loader.list())
        if args[0] not in known:
            self._fail(f"there is no spider {args[0]}; the spiders are {', '.join(known)}")
            return
        _prepare_process()
        crawler = process.create_crawler(args[0])
        crawling = process.crawl(crawler, **opts.spargs)
        # Scrapy filters only in its handler, after each debug record has been built.
        crawler.signals.connect(_skip_hidden_log_records, signals.spider_opened)
        interrupt = _Interrupt(crawler)
        crawler.signals.connect(interrupt.listen, signals.spider_opened)
        process.start()
        ended = isinstance(crawling, asyncio.Task) and crawling.done() and not crawling.cancelled()
        if ended and (error := cast(asyncio.Task[None], crawling).exception()):
            if not isinstance(error, UserError | OSError | ModuleNotFoundError):
                raise error
            self._fail(str(error))
        elif status := interrupt.status or crawler.stats.get_value(EXIT_STATUS):
            self.exitcode = status
        elif process.bootstrap_failed or crawler.stats.get_value("finish_reason_error"):
            self.exitcode = 1
        elif crawler.stats.get_value("finish_reason", "shutdown") == "shutdown":
            self.exitcode = SIGNAL_STATUS + signal.SIGINT  # Ctrl-C came before `listen`.

    def _fail(self, message: str) -> None:
        say(f"{ERROR_PREFIX}{message}")
        self.exitcode = 1


class _Interrupt:
    """Notes a signal for the exit status, and ends a process that is too deep in judging to hear Scrapy."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.status = 0

    def listen(self) -> None:
        if callable(scrapys := signal.getsignal(signal.SIGTERM)):
            on_signals(partial(self._note, scrapys), signal.SIGINT, signal.SIGTERM, HANG_UP)

    def _note(
        self, scrapys: Callable[[int, FrameType | None], Any], number: int, frame: FrameType | None
    ) -> None:
        if self.status:
            return  # A closed terminal often signals twice. Scrapy itself hears a second Ctrl-C.
        self.status = SIGNAL_STATUS + number
        threading.Thread(target=self._end_if_judging, daemon=True).start()
        scrapys(number, frame)

    def _end_if_judging(self) -> None:
        """Every page is in the study by then."""
        time.sleep(_PATIENCE_SECONDS)
        while not self._crawler.stats.get_value(IS_JUDGING):
            time.sleep(0.05)
        say("Stopped while sites were judged. Run the same command again to go on from here.")
        close_all()
        os._exit(self.status)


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
    exit_on_signals()
    # Pages make many short-lived objects and few cycles, so the collector can run far less often.
    gc.freeze()
    collect_rarely()
    if sys.platform != "win32":
        import resource

        # Each busy host keeps a connection open.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = 10_000 if hard == resource.RLIM_INFINITY else min(10_000, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
