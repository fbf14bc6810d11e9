"""The argument `selectors`: a sheet with the user's CSS selectors for each of some sites."""

import json
from collections import Counter
from collections.abc import Iterable
from zlib import crc32

import msgspec
import turbohtml

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.tables import read_table
from topiccrawl.pages.parse import ParsedPage, parse_page
from topiccrawl.pages.selectors import NO_SELECTORS, Selectors
from topiccrawl.sites.seed import parse_seed
from topiccrawl.text.wording import counted, listed
from topiccrawl.urls.scope import SiteIndex

_COLUMNS = {"site": ["url", "host"], **{name: [] for name in Selectors._fields}}
_BySite = dict[str, dict[str, str]]


def as_remembered(given: str) -> str:
    """The selectors as JSON, so that the study needs no file. `given` is the path of a sheet, or such JSON."""
    if given.lstrip().startswith("{"):
        try:
            rows = [("selectors", *row) for row in msgspec.json.decode(given, type=_BySite).items()]
        except msgspec.DecodeError as error:
            raise UserError(
                f'selectors: {error}. Write {{"SITE": {{"body": "SELECTOR"}}}}, or name a sheet.'
            ) from None
    else:
        table = read_table(given, _COLUMNS, ["site"])
        for place, name in enumerate(table.header):
            if place not in table.positions.values() and any(row[place] for row in table.rows):
                say(
                    f"Left out: the column {name!r} of {given}. The selectors are {listed(Selectors._fields)}."
                )
        cells = zip(*map(table.column, _COLUMNS), strict=True)
        rows = [
            (table.where(index), site, dict(zip(Selectors._fields, selectors, strict=True)))
            for index, (site, *selectors) in enumerate(cells)
        ]
    by_site: _BySite = {}
    for where, written, selectors in rows:
        if not (seed := parse_seed(written)):
            raise UserError(f"{where}: {written!r} is not a site's name or URL.")
        name = f"{seed.site}/*" if "/" in seed.site else seed.site  # This reads as the same site again.
        if name in by_site:
            raise UserError(f"{where}: {seed.site} is listed twice. Join its selectors with commas.")
        by_site[name] = _checked(where, selectors)
    if not any(by_site.values()):
        raise UserError(f"{given} has no selector. Give one as {', '.join(Selectors._fields)}.")
    return json.dumps(by_site, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def _checked(where: str, selectors: dict[str, str]) -> dict[str, str]:
    given = {name: selector for name, selector in selectors.items() if selector}
    for name, selector in given.items():
        if name not in Selectors._fields:
            raise UserError(f"{where}: {name!r} is not one of {', '.join(Selectors._fields)}.")
        try:
            turbohtml.parse("").select(selector)
        except ValueError as error:
            raise UserError(
                f"{where}, {name}: {error}. Select an element, as `div.post > time` does, with no XPath or `::attr`."
            ) from None
    return given


class SiteSelectors:
    """A host's selectors hold for the hosts below it too, and a folder's stand above its host's."""

    def __init__(self, remembered: str | None) -> None:
        self._by_site = {
            site.removesuffix("/*"): Selectors(**one) for site, one in json.loads(remembered or "{}").items()
        }
        self._index = SiteIndex()
        for site in self._by_site:
            self._index.add(site, subhosts="/" not in site)
        self._pages_read: Counter[str] = Counter()
        #: Each site and selector's name that has matched on a page.
        self._matched: set[tuple[str, str]] = set()

    def of(self, url: str) -> Selectors:
        return (
            self._by_site.get(self._index.owner(url) or "", NO_SELECTORS) if self._by_site else NO_SELECTORS
        )

    def stamp(self, url: str) -> int:
        """What a page keeps as `selected`, so that a later run can tell whether its selectors have changed."""
        return crc32("\n".join(selectors).encode()) if any(selectors := self.of(url)) else 0

    def reread(self, url: str, page: ParsedPage) -> ParsedPage:
        """A page of a site that has selectors, as they read it."""
        site, selectors = self._index.owner(url) or "", self.of(url)
        self._pages_read[site] += 1
        for name, selector in selectors._asdict().items():
            if selector and page.document.select_one(selector) is not None:
                self._matched.add((site, name))
        return parse_page(*page.source, selectors)

    def tell_unmatched(self) -> None:
        """The built-in rules take over where a selector matches nothing, which would hide a typing error."""
        for site, pages in self._pages_read.items():
            for name, selector in self._by_site[site]._asdict().items():
                if selector and (site, name) not in self._matched:
                    read = counted(pages, "page")
                    say(
                        f"Note: the {name} selector {selector!r} matches nothing on the {read} read of {site}."
                    )

    def tell_unknown(self, urls: Iterable[str]) -> None:
        """Name the sites that have selectors, and none of a study's `urls`."""
        known = set(map(self._index.owner, urls))
        if known and (unknown := [site for site in self._by_site if site not in known]):
            say(f"Note: there are selectors for {listed(unknown)}, of which the study has no page so far.")
