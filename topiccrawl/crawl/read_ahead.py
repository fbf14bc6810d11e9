"""Keeping a site's idle hosts busy while its batch waits for a slower one."""

import asyncio
from collections import defaultdict
from collections.abc import Callable

from topiccrawl.crawl.fetcher import Fetcher
from topiccrawl.crawl.local_backlog import LocalBacklog
from topiccrawl.crawl.task import Task
from topiccrawl.urls.addresses import host_of

_SECONDS_BETWEEN_LOOKS = 0.5


class ReadAhead:
    """Only downloads early. Each answer is used when its task's turn comes, so the study is the same without it."""

    def __init__(self, backlog: LocalBacklog, fetcher: Fetcher, is_idle: Callable[[str], bool]) -> None:
        self._backlog = backlog
        self._fetcher = fetcher
        self._is_idle = is_idle
        self._hosts: set[str] = set()

    async def run(self) -> None:
        """Go on until cancelled."""
        try:
            async with asyncio.TaskGroup() as workers:
                while True:
                    await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                    for host, tasks in self._coming_on_idle_hosts().items():
                        self._hosts.add(host)
                        workers.create_task(self._work(host, tasks))
        finally:
            self._fetcher.drop_early_answers()

    def _coming_on_idle_hosts(self) -> dict[str, list[Task]]:
        by_host = defaultdict(list)
        for task in self._backlog.coming():
            if (host := host_of(task.url)) not in self._hosts and self._is_idle(host):
                by_host[host].append(task)
        return by_host

    async def _work(self, host: str, tasks: list[Task]) -> None:
        for task in tasks:
            if not self._is_idle(host):
                break
            await self._fetcher.download_early(task)
        self._hosts.remove(host)
