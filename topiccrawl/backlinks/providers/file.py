"""A backlink export or an edge table."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from topiccrawl.backlinks.answers import Answer, Backlink, Evidence
from topiccrawl.backlinks.provider import BulkProvider, Target, target_index
from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.tables import read_table
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.storage import StoredStudy
from topiccrawl.text.wording import counted
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of

_PATH = re.compile(r"(?<=[^:/])[/?#].*", re.DOTALL)
_COLUMNS = {
    "source_url": (
        *("referring page url", "url from", "from url", "linking page", "source page", "source", "from"),
        *("src", "source site", "source host", "referring domain", "domain from", "url", "来源", "源"),
    ),
    "target_url": (
        *("url to", "to url", "destination url", "target page", "target", "to", "dst", "destination"),
        *("target site", "target host", "domain to", "link url", "目标"),
    ),
    "weight": ("referring pages", "linking pages", "pages", "strength", "count", "links", "权重"),
}


class FileProvider(BulkProvider):
    renews = True

    def set_up(self) -> None:
        path = self.setting("BACKLINK_FILE", needed="a table with the columns source and target")
        self._table = read_table(path, _COLUMNS, required=("source_url", "target_url"))
        if not self._table.rows:
            raise UserError(f"{path} has no rows below its header")
        self._weights = self._table.numbers("weight", default=math.nan)
        for row, weight in enumerate(self._weights):
            if weight < 0:
                raise UserError(f"{self._table.where(row)} has the negative weight {weight:g}")

    async def look_up(self, targets: Sequence[Target], study: StoredStudy) -> dict[str, Answer]:
        owner, parse = _owner_among(targets), cache(parse_seed)
        found: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        unread = []
        sources = self._table.column("source_url")
        for row, target in enumerate(map(owner, self._table.column("target_url"))):
            if target and (source := parse(sources[row])):
                if weight := self._weights[row]:
                    evidence = _evidence(source, has_count=not math.isnan(weight))
                    found[target][source.url, evidence] += (
                        math.ceil(weight) if evidence == Evidence.COUNT else 0
                    )
            elif target != "":
                unread.append(row)
        if unread:
            first = f"{self._table.where(unread[0])}: its source or target is no URL or host name"
            if len(unread) == len(sources):
                raise UserError(first)
            say(f"Left out: {counted(len(unread), 'row')}, first {first}.")
        return {target.site: _answer(found[target.site]) for target in targets}


def _evidence(source: Seed, has_count: bool) -> Evidence:
    """A row is about one page, unless its source is only a site's name, or a front page with a count."""
    if page_key(source.url).rstrip("/") != page_key(source.front).rstrip("/"):
        return Evidence.PAGE
    if has_count:
        return Evidence.COUNT
    return Evidence.HOST if source.bare else Evidence.PAGE


def _owner_among(targets: Sequence[Target]) -> Callable[[str], str | None]:
    """A function from a cell to the target that it leads to: empty for none, and None if it is no address."""
    index = target_index(targets)
    shared_hosts = {target.site.partition("/")[0] for target in targets if "/" in target.site}

    @cache
    def site_at(origin: str) -> str | None:
        seed = parse_seed(origin)
        return site_of(seed.url) if seed else None

    def owner(written: str) -> str | None:
        # Rows are many and hosts few, so a path is parsed only where it can matter.
        if (site := site_at(_PATH.sub("", written))) not in shared_hosts:
            return site and (index.host_owner(site) or "")
        seed = parse_seed(written)
        return (index.owner(seed.url) or "") if seed else None

    return owner


def _answer(counts: Counter[tuple[str, str]]) -> Answer:
    return Answer([Backlink(url, evidence, count or 1) for (url, evidence), count in sorted(counts.items())])
