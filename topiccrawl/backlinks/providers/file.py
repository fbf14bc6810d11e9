"""A backlink export or an edge table."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from scrapy.settings import BaseSettings

from topiccrawl.backlinks.answers import Answer, Backlink, Evidence
from topiccrawl.backlinks.provider import BulkProvider, Target, target_index
from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.tables import read_table
from topiccrawl.seeds.seed import Seed, parse_seed
from topiccrawl.study import Study
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of
from topiccrawl.wording import counted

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

    def __init__(self, name: str, settings: BaseSettings) -> None:
        super().__init__(name, settings)
        path = self.setting("BACKLINK_FILE", needed="a table with the columns source and target")
        self._table = read_table(path, _COLUMNS, required=("source_url", "target_url"))
        self._weights = self._table.numbers("weight", default=1) if "weight" in self._table else None
        if self._weights and (least := min(self._weights)) < 0:
            raise UserError(
                f"{self._table.where(self._weights.index(least))} has the negative weight {least:g}"
            )

    async def look_up(self, targets: Sequence[Target], study: Study) -> dict[str, Answer]:
        index, parse = target_index(targets), cache(parse_seed)

        @cache
        def owner(written: str) -> str | None:
            seed = parse(written)
            return index.owner(seed.url, site_of(seed.url)) or "" if seed else None

        found: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        unread = []
        sources = self._table.column("source_url")
        for row, target in enumerate(map(owner, self._table.column("target_url"))):
            if target and (source := parse(sources[row])):
                weight = self._weights[row] if self._weights else 1
                if weight:
                    found[target][source.url, self._evidence(source)] += round(weight) or 1
            elif target != "":
                unread.append(row)
        if unread:
            first = f"{self._table.where(unread[0])}: its source or target is no URL or host name"
            if len(unread) == len(sources):
                raise UserError(first)
            say(f"Left out: {counted(len(unread), 'row')}, first {first}.")
        return {target.site: _answer(found[target.site]) for target in targets}

    def _evidence(self, source: Seed) -> Evidence:
        """A row is about one page, unless its source is only a site's name or has a count."""
        if page_key(source.url).rstrip("/") != page_key(source.front).rstrip("/"):
            return Evidence.PAGE
        if self._weights:
            return Evidence.COUNT
        return Evidence.HOST if source.bare else Evidence.PAGE


def _answer(rows: Counter[tuple[str, str]]) -> Answer:
    return Answer(
        [
            Backlink(url, kind, count if kind == Evidence.COUNT else 1)
            for (url, kind), count in sorted(rows.items())
        ]
    )
