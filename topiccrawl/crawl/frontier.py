"""The order in which one site is read. Its folders take turns by what their latest pages have brought."""

import heapq
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from topiccrawl.crawl.task import Kind, Task
from topiccrawl.urls.addresses import page_key, without_index_page
from topiccrawl.urls.filters import is_file

#: A folder is exhausted when this many of its pages in a row have brought nothing new.
BARREN_PAGES = 20
#: What an untried folder is expected to bring with each page, in the units of `Frontier.note`. Files bring less.
_UNTRIED_YIELD, _UNTRIED_FILES_YIELD = 0.5, 0.15
#: The latest page has this share in a folder's yield.
_LATEST_SHARE = 0.3
#: Ends the name of a folder's files, which wait apart from its pages.
_FILES = " files"
_NUMBER = re.compile(r"\d+")
#: Nearly every URL is one of these and then its key.
_STARTS = frozenset({"http://", "https://", "http://www.", "https://www."})


def folder_of(key: str) -> str:
    """The folder or pattern of a page's key. URLs that differ only in their numbers or last part share one.

    >>> [folder_of(key) for key in ("a.org/news/2024/reef/", "a.org/list?page=2", "a.org/list?a=1&b=2")]
    ['a.org/news/#', 'a.org/list?page', 'a.org/list?&']
    """
    address, _, query = key.partition("?")
    host, slash, path = address.partition("/")
    if query:
        path += "?&" if "&" in query else f"?{query.partition('=')[0] * ('=' in query)}"
    else:
        path = path.rstrip("/").rpartition("/")[0] + _FILES * is_file(f"//x/{path}")
    return host + slash + _NUMBER.sub("#", path)


class _Waiting(NamedTuple):
    """A URL that waits. There are dozens for each page that is read, so this holds no text twice."""

    depth: int
    #: Its place in the order of discovery.
    place: int
    key: str
    #: One of the `_STARTS`, or else the whole URL.
    start: str
    kind: str
    folder: str


@dataclass(slots=True)
class _Folder:
    host: str
    expected_yield: float
    barren_pages: int = 0
    #: Its URLs, as a heap.
    waiting: list[_Waiting] = field(default_factory=list)


class Frontier:
    """The known URLs of a site that have not been read. With `ends_early`, exhausted folders are left unread."""

    def __init__(self, site: str, ends_early: bool) -> None:
        self._site = site
        self._ends_early = ends_early
        self._folders: dict[str, _Folder] = {}
        self._waiting: dict[str, _Waiting] = {}
        self._entries: list[str] = []
        #: The folder of each page that has been taken and not noted yet.
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()
        self._discovered = 0

    def __len__(self) -> int:
        return len(self._waiting)

    def knows(self, key: str) -> bool:
        return key in self._waiting or key in self._taken

    def add(self, url: str, depth: int = 0, kind: str = Kind.PAGE) -> bool:
        """Queue a URL, and say whether its page is new. Of several ways to one page, the shortest counts."""
        key = page_key(url)
        known = self._waiting.get(key)
        if key in self._taken or (known and known.depth <= depth):
            return False
        start = sys.intern(start) if (start := url.removesuffix(key)) in _STARTS else url
        if kind in (Kind.ENTRY, Kind.BARE):
            self._waiting[key] = _Waiting(depth, 0, key, start, kind, "")
            self._entries.append(key)
            return not known
        # Where a folder's own address is known, its index page is most likely a copy of that.
        is_likely_copy = (bare := without_index_page(key)) != key and self.knows(bare)
        name = sys.intern(folder_of(key) + _FILES * is_likely_copy)
        if (folder := self._folders.get(name)) is None:
            untried = _UNTRIED_FILES_YIELD if name.endswith(_FILES) else _UNTRIED_YIELD
            folder = self._folders[name] = _Folder(sys.intern(key.partition("/")[0]), untried)
        self._discovered += 1
        self._waiting[key] = waiting = _Waiting(depth, self._discovered, key, start, kind, name)
        heapq.heappush(folder.waiting, waiting)
        return not known

    def claim(self, key: str, source: str) -> bool:
        """Take the target of a redirect in the place of its `source`. False if it has been taken already."""
        if name := self._names.pop(source, None):
            self._names[key] = name
        self._waiting.pop(key, None)
        is_new = key not in self._taken
        self._taken.add(key)
        return is_new

    def likely_read(self) -> float:
        """How many of the waiting pages will be read, if the folders that brought nothing lately go on so."""
        folders = self._folders.values()
        return sum(
            min(len(one.waiting), self._room(one)) if one.barren_pages else len(one.waiting)
            for one in folders
        )

    def is_open(self) -> bool:
        has_entries = any(key in self._waiting for key in self._entries)
        return has_entries or any(map(self._room, self._folders.values()))

    def take(self, most: int, of_a_host: int) -> list[Task]:
        """The next tasks: entry pages, or else those of each host's most promising folders."""
        entries, self._entries = self._entries[:most], self._entries[most:]
        if batch := [self._pop(key) for key in dict.fromkeys(entries) if key in self._waiting]:
            return batch
        if entries:
            return self.take(most, of_a_host)
        # Each page that a folder already has in the batch counts against its next one.
        turns = [
            (-one.expected_yield, one.waiting[0], 0, name)
            for name, one in self._folders.items()
            if self._room(one)
        ]
        heapq.heapify(turns)
        taken: Counter[str] = Counter()
        while turns and len(batch) < most:
            _, _, count, name = heapq.heappop(turns)
            folder = self._folders[name]
            if taken[folder.host] < of_a_host:
                batch.append(self._pop(heapq.heappop(folder.waiting).key))
                taken[folder.host] += 1
                if self._room(folder) > count + 1:
                    heapq.heappush(
                        turns, (-folder.expected_yield / (count + 2), folder.waiting[0], count + 1, name)
                    )
        return batch

    def note(self, task: Task, brought: float, is_page: bool) -> None:
        """Learn from what a task's page has brought, which is 0 if nothing on it was new."""
        # The first pages bring a site's menus and footers, whichever folder they are in.
        if (folder := self._folders.get(self._names.pop(page_key(task.url), ""))) and task.depth:
            folder.expected_yield += _LATEST_SHARE * (brought - folder.expected_yield)
            folder.barren_pages = 0 if brought else folder.barren_pages + is_page

    def _pop(self, key: str) -> Task:
        self._taken.add(key)
        depth, _, _, start, kind, self._names[key] = self._waiting.pop(key)
        return Task(start + key if start in _STARTS else start, self._site, depth, kind, follows=False)

    def _room(self, folder: _Folder) -> float:
        """How many pages the folder may give before it counts as exhausted, or 0 if it has none waiting."""
        while folder.waiting and folder.waiting[0].key not in self._waiting:
            heapq.heappop(folder.waiting)
        if not folder.waiting:
            return 0
        return max(BARREN_PAGES - folder.barren_pages, 0) if self._ends_early else float("inf")
