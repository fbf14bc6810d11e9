"""The `pages` table, with clean texts and the copies marked. It is made in portions, on all cores."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from topiccrawl.cores import Cores
from topiccrawl.pages.structure import stored_structure
from topiccrawl.pages.templates import SAMPLE_SIZE, Template
from topiccrawl.reports.selection import PageFilter, tag_columns
from topiccrawl.storage import Page, StoredStudy, open_stored
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import is_front_page

Result = TypeVar("Result")
Row = list[Any]

_FACTS = """status title fetched_at relevance relevant changed_at depth predicted probability
    published author language canonical type modified own_title""".split()
_facts_of = attrgetter(*_FACTS)
_PAGES_A_PORTION = 400
_PAGES_WORTH_SHARING = 12_000


class PageTable:
    """The rows of the `wanted` pages. `texts` names the fields of a page that follow its facts."""

    def __init__(self, study: StoredStudy, wanted: PageFilter, texts: Sequence[str] = ()) -> None:
        wanted.check(study)
        self._study, self._wanted, self._texts = study, wanted, texts
        # One text, whichever it is, is in the column `text`.
        own = ["url", "site", *_FACTS, "copy_of", *(["text"] if texts else []), *texts[1:]]
        fields, self._tags_of = tag_columns(study, own)
        self.columns = [*own, *fields]

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.in_portions(list))

    def in_portions(self, finish: Callable[[list[Row]], Result]) -> Iterator[Result]:
        """What `finish` makes of each portion's rows, in order. It may run in another process."""
        with Cores(__name__, "topiccrawl.pages.copies") as cores:
            portions, owners = self._plan(cores)
            copies = _copies(chain.from_iterable(cores.map(_sketches, zip(portions), total=0)))

            def known(portion: Portion) -> dict[str, _Known]:
                return {
                    key: _Known(owners[key], copies.get(key, ""), self._tags_of(owners[key]))
                    for key in portion.keys
                    if not (self._wanted.without_copies and key in copies)
                }

            calls = ((portion, known(portion), self._texts, finish) for portion in portions)
            yield from cores.map(_finished_rows, calls, total=0)

    def _plan(self, cores: Cores) -> tuple[list["Portion"], dict[str, str]]:
        """The portions, and the site that each wanted page counts for. With many pages, `cores` start meanwhile."""
        index = self._study.site_index()
        owners: dict[str, str] = {}

        def takes(page: Page) -> bool:
            if self._wanted.admits(page):
                owners[page.key] = index.owner(page.url, page.site) or page.site
                # Each other process would have to convert a study of format 1 anew.
                if len(owners) == _PAGES_WORTH_SHARING and self._study.format > 1:
                    cores.start()
            return page.key in owners

        return portions_of(self._study, self._wanted.among(self._study), takes), owners


def portions_of(study: StoredStudy, pages: Iterable[Page], takes: Callable[[Page], bool]) -> list["Portion"]:
    """The `pages` that are taken, in portions. The others still help to show their site's template."""
    shared = _SharedStudy(study)
    samples: dict[str, list[str]] = defaultdict(list)
    portions: list[Portion] = []
    for page in pages:
        if len(sample := samples[page.site]) < SAMPLE_SIZE:
            sample.append(page.key)
        if takes(page):
            if not portions or len(portions[-1].keys) == _PAGES_A_PORTION:
                portions.append(Portion(shared, [], {}))
            portions[-1].keys.append(page.key)
            portions[-1].samples[page.site] = sample
    return portions


@dataclass
class _SharedStudy:
    """A study that opens again in any process that it is sent to."""

    opened: StoredStudy

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.opened.location, self.opened.crawl)


@cache
def _reopened(location: str, crawl: str) -> _SharedStudy:
    return _SharedStudy(open_stored(location).of(crawl))


class Portion(NamedTuple):
    study: _SharedStudy
    keys: list[str]
    #: For each of its sites, the keys of the first pages, which show the site's template.
    samples: dict[str, list[str]]

    def only(self, keys: Container[str]) -> "Portion":
        return self._replace(keys=[key for key in self.keys if key in keys])

    def pages(self, text: bool) -> list[Page]:
        """The pages, with their site's template cut off their main texts."""
        sampled = list(chain(*self.samples.values())) if text and self.keys else []
        stored = self.study.opened.get_pages([*self.keys, *sampled], text=text)
        # A running crawl may have taken a page back since the portions were planned.
        pages = [stored[key] for key in self.keys if key in stored]
        if text:
            templates = {
                site: Template(
                    stored[key].text for key in keys if key in stored and not stored[key].is_format_1
                )
                for site, keys in self.samples.items()
            }
            for page in pages:
                _cut_off(templates.get(page.site) or Template(()), page)
        return pages


def _cut_off(template: Template, page: Page) -> None:
    """A front page keeps the template, since there it tells whose site this is."""
    own = template.own_lines(page.text)
    if own != slice(0, None) and not page.is_format_1 and not is_front_page(page.url):
        structure = stored_structure(page.structure, page.text)
        page.text = "\n".join(page.text.split("\n")[own])
        page.structure = replace(structure, main=structure.main[own]).stored(page.text) if structure else ""
        page.headings = [[n - own.start, level] for n, level in page.headings if own.start <= n < own.stop]


class _Known(NamedTuple):
    """The cells of a row that need more of the study than its page."""

    site: str
    copy_of: str
    tags: list[str | None]


def _finished_rows(
    portion: Portion, known: dict[str, _Known], texts: Sequence[str], finish: Callable[[list[Row]], Result]
) -> Result:
    rows = []
    for page in portion.only(known).pages(bool(texts)):
        site, copy_of, tags = known[page.key]
        rows.append([page.url, site, *_facts_of(page), copy_of, *(getattr(page, n) for n in texts), *tags])
    return finish(rows)


#: Of several copies, the original has the least claim. Its last two parts are the page's URL and key.
_Claim = tuple[str, bool, int, str, str]


def _sketches(portion: Portion) -> list[tuple[_Claim, Any]]:
    """The original is the one published first, then one that names no other as canonical, then the shortest URL."""
    from topiccrawl.pages.copies import sketch  # NumPy takes a while to import.

    def claim(page: Page) -> _Claim:
        defers = bool(page.canonical) and page_key(page.canonical) != page.key
        return page.published or "9999", defers, len(page.url), page.url, page.key

    return [(claim(page), sketch(page.text)) for page in portion.pages(text=True)]


def _copies(sketches: Iterator[tuple[_Claim, Any]]) -> dict[str, str]:
    """For the key of each page that says nearly the same as another, the URL of their original."""
    from topiccrawl.pages.copies import Originals

    originals = Originals()
    groups: dict[str, list[_Claim]] = defaultdict(list)
    for claim, sketch in sketches:
        groups[originals.original_of_sketch(claim[-1], sketch) or claim[-1]].append(claim)
    copies = {}
    for claims in groups.values():
        (*_, original, _), *others = sorted(claims)
        copies.update({key: original for *_, key in others})
    return copies
