"""Common Crawl's host graph: which hosts link to which, with no page counts."""

import asyncio
import threading
from collections.abc import Sequence

from topiccrawl.backlinks.answers import Answer, Backlink, Evidence
from topiccrawl.backlinks.hostgraph.download import RELEASE, download_graph
from topiccrawl.backlinks.hostgraph.files import graph_files
from topiccrawl.backlinks.hostgraph.search import linking_hosts
from topiccrawl.backlinks.provider import BulkProvider, Target
from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.storage import StoredStudy

_EXAMPLE = "cc-main-2026-apr-may-jun"


class CommonCrawlProvider(BulkProvider):
    def set_up(self) -> None:
        graph = self.setting(
            "COMMONCRAWL_GRAPH", needed=f"a folder with a host graph, or a release to download ({_EXAMPLE})"
        )
        self._folder, self._release = user_path(graph), ""
        if self._folder.is_dir():
            graph_files(self._folder)
        elif RELEASE.fullmatch(graph):
            cache = user_path(self.setting("COMMONCRAWL_CACHE", "~/.cache/topiccrawl"))
            self._folder, self._release = cache / graph, graph
            self._base = self.address("COMMONCRAWL_URL", "https://data.commoncrawl.org")
        else:
            raise UserError(f"COMMONCRAWL_GRAPH={graph} is neither a folder nor a release such as {_EXAMPLE}")
        # Another release has other answers.
        self.name = f"{self.name}:{'_'.join(self._folder.resolve().name.split())}"

    async def look_up(self, targets: Sequence[Target], study: StoredStudy) -> dict[str, Answer]:
        if self._release:
            await download_graph(self._base, self._release, self._folder, self.settings)
        stop = threading.Event()
        try:
            return await asyncio.to_thread(self._search, targets, stop)
        finally:
            stop.set()  # A thread cannot be cancelled, so after Ctrl-C it must end by itself.

    def _search(self, targets: Sequence[Target], stop: threading.Event) -> dict[str, Answer]:
        hosts = {target.site: target.subhosts for target in targets if "/" not in target.site}
        found = linking_hosts(graph_files(self._folder), hosts, stop)
        answers = {}
        for site, _ in targets:
            if site in found:
                links = [Backlink(f"https://{host}/", Evidence.HOST) for host in found[site].hosts]
                gap = "cut at the limit of linking hosts" if found[site].cut else ""
                answers[site] = Answer(links, gap=gap)
            else:
                answers[site] = Answer(gap="not in the graph" if site in hosts else "not a whole host")
        return answers
