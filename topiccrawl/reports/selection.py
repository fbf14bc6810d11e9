"""Which pages a table holds, and which of the user's fields it adds."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from topiccrawl.errors import UserError
from topiccrawl.sites.corpus import Corpus, has_corpus
from topiccrawl.sites.tags import stored_tags, tag_fields, tags_of
from topiccrawl.storage import Page, StoredStudy

_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_]\w+)?")
_DAY = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")


@dataclass(frozen=True)
class PageFilter:
    """Which pages to export. A page without the value that a filter asks about is left out by it."""

    #: Choose among all stored pages, and not only among the members'.
    among_all: bool = False
    #: Only pages that were new or changed at or after this timestamp.
    since: str = ""
    relevant: bool | None = None
    classes: frozenset[str] = frozenset()
    languages: frozenset[str] = frozenset()
    #: The first and the last year, month or day of publication, as `period` gives them.
    published_from: str = ""
    published_to: str = ""
    without_copies: bool = False
    #: Only these pages, such as the hits of a search.
    keys: frozenset[str] | None = None

    def is_of_members(self, study: StoredStudy) -> bool:
        """A topic's verdicts are on pages of any site."""
        return has_corpus(study) and not self.among_all and self.relevant is None

    def among(self, study: StoredStudy, links: bool = False, text: bool = False) -> Iterator[Page]:
        """The pages to choose from."""
        return (Corpus(study) if self.is_of_members(study) else study).pages(links=links, text=text)

    def admits(self, page: Page) -> bool:
        return (
            page.changed_at >= self.since
            and (self.keys is None or page.key in self.keys)
            and (self.relevant is None or page.relevant is self.relevant)
            and (not self.classes or page.predicted in self.classes)
            and (not self.languages or page.language in self.languages)
            and page.published >= self.published_from
            and (not self.published_to or "" < page.published[: len(self.published_to)] <= self.published_to)
        )

    def check(self, study: StoredStudy) -> None:
        """Refuse a filter on what the study does not have, since an empty table would look like a finding."""
        if self.relevant is not None and all(page.relevant is None for page in study.pages()):
            raise UserError("no page of this study has a verdict; a focused crawl gives them")
        if self.classes:
            known = {page.predicted for page in study.pages() if page.predicted}
            if not known:
                raise UserError("no page of this study has a class; `topiccrawl classify predict` gives them")
            if unknown := sorted(self.classes - known):
                raise UserError(
                    f"no page has the class {unknown[0]}; the classes are {', '.join(sorted(known))}"
                )


def period(written: str) -> str:
    """A year, month or day as the start of an ISO date: `2024`, `2024-05` or `2024-05-01`."""
    found = _DAY.fullmatch(written.strip())
    numbers = [int(number) for number in found.groups() if number] if found else [0]
    try:
        year, month, day = [*numbers, 1, 1][:3]
        return date(year, month, day).isoformat()[: 1 + 3 * len(numbers)]
    except ValueError:
        raise UserError(f"{written!r} is no date: write 2024, 2024-05 or 2024-05-01") from None


def language_codes(written: Iterable[str]) -> frozenset[str]:
    """Two-letter codes from a user's `en`, `zh-CN` or `en,de`."""
    codes = set()
    for name in ",".join(written).lower().replace(",", " ").split():
        if not (found := _LANGUAGE.fullmatch(name)):
            raise UserError(f"{name!r} is no language code: write two letters, such as en or zh")
        codes.add(found[1])
    return frozenset(codes)


def tag_columns(
    study: StoredStudy, columns: Sequence[str]
) -> tuple[list[str], Callable[[str], list[str | None]]]:
    """The names of the user's fields in a table that has `columns`, and a function from a site to its cells."""
    tags = stored_tags(study)
    by_site = tags | {site.site: tags_of(site, tags) for site in study.sites(renames=1)} if tags else {}
    fields = tag_fields(tags)
    names = [f"{field}_tag" if field in columns else field for field in fields]
    return names, lambda site: list(map(by_site.get(site, {}).get, fields))
