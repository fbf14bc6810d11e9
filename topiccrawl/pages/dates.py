"""The days on which a page says that it was published and last changed."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from itertools import chain

from topiccrawl.pages.layout import Box, Layout
from topiccrawl.pages.metadata import Statements
from topiccrawl.pages.roles import Role
from topiccrawl.pages.weighing import Weighing

# Names of `<meta>` elements, the most telling first. A date of modification is no date of publication.
_META_NAMES = """article:published_time datepublished citation_publication_date citation_date dcterms.issued
    dc.date.issued dcterms.created dc.date.created datecreated dcterms.date dc.date date""".split()
_META_NAMES_OF_CHANGE = "article:modified_time datemodified og:updated_time dcterms.modified lastmod".split()
# English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTH_NAMES = (
    "jan january januar jänner janvier janv enero ene janeiro gennaio januari",
    "feb february februar février févr febrero fevereiro fev febbraio februari",
    "mar march märz mär mrz mars marzo março maart",
    "apr april avril avr abril abr aprile",
    "may mai mayo maio maggio mei",
    "jun june juni juin junio junho giugno",
    "jul july juli juillet juil julio julho luglio",
    "aug august août agosto ago augustus",
    "sep sept september septembre septiembre setiembre setembro set settembre",
    "oct october okt oktober octobre octubre outubro out ottobre",
    "nov november novembre noviembre novembro",
    "dec december dez dezember décembre déc diciembre dic dezembro dicembre",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?:19|20)\d\d"
_ORDINAL = r"(?:st|nd|rd|th|er|º)?"
_DATE = re.compile(
    rf"""(?<![\d.]) (?:
        (?P<year>{_YEAR}) \ ?[-/.年년]\ ? (?P<month>\d\d?) \ ?[-/.月월]\ ? (?P<day>\d\d?) (?!\d(?!\d:))
      | (?P<first>\d\d?) (?P<mark>[-/.])\ ? (?P<second>\d\d?) (?P=mark)\ ? (?P<last>{_YEAR}|\d\d(?![\w.]))
      | (?P<day_before>\d\d?) {_ORDINAL} [-.\ ]+ (?:de\ |of\ )? (?P<name_after>[^\W\d]{{3,10}})
            [-.,\ ]+ (?:del?\ )? (?P<year_after_name>{_YEAR})
      | \b(?P<name_before>[^\W\d]{{3,10}}) \.?\  (?P<day_after>\d\d?) {_ORDINAL} ,?\  (?P<year_after_day>{_YEAR})
    )""",
    re.VERBOSE,
)
# Searching for this first spares most lines the slow pattern above.
_SIGN_OF_DATE = re.compile(r"\d(?:\d\d\d|[-/.] ?\d\d?[-/.])")
_DIGIT = re.compile("[0-9]")
# A press release starts with its place and date, in brackets or before a dash.
_OPENING = re.compile(r"\(?[^()]{0,45}?\d{4}(?:\)| ?[–—/]| -)")
_LOCAL_TIME = re.compile(r":\d\d[\d.]* ?[+-](?!00)\d\d")
_IN_PATH = re.compile(rf"/({_YEAR})[-/]?(\d\d)[-/]?(\d\d)(?![\da-z])")
_NOT_PUBLICATION = re.compile(
    r"update|modified|revised|edited|deadline|expires|\b(?:due|born|died|since)\b|aktualisiert|更新|修改|截止"
)
_CHANGE = re.compile(
    r"""(?:update|modified|revised|edited|changed|aktualisiert|geändert|actualizado|atualizado|mis\ à\ jour
          |更新|修改|最后编辑) \D{0,22}? (?=\d|[^\W\d]{3,10}\.?\ \d)""",
    re.VERBOSE,
)
_SPAN_OF_TIME = re.compile(r"\d{4} ?(?:[-–—]|to|bis) ?(?:present|(?:\w+\.?,? ){2}\d{4})")
# A line with a date and many other words is about something else, unless it looks like a byline.
_BYLINE_SIGN = re.compile(r"[|·•/]|\d:\d\d|\b(?:by|von|por|par)\b|publi|posted|发布|发表|时间|日期|来源|作者")
_LONGEST_BARE_DATELINE = 42
_FIRST_YEAR = 1991
_MARKED = "[itemprop=datePublished],time[pubdate],time.published"
_LONGEST_DATELINE = 120
_LINES_AT_FOOT = 5


def published_on(weighing: Weighing, statements: Statements, url: str, is_list: bool) -> str:
    """The ISO date from the page's metadata, its dateline or its URL. Else empty.

    The dates that a front page or another list shows are those of its entries, so they do not count.
    """
    locale = statements.language
    written = _stated_date(statements)
    stated = date_in(written, locale) or _date_in_path(f"{url} {statements.canonical(url)}")
    shown = None if is_list or _LOCAL_TIME.search(written) else _shown_date(weighing, locale, bool(stated))
    return _agreed(stated, shown)


def modified_on(weighing: Weighing, statements: Statements, published: str, is_list: bool) -> str:
    """The ISO date of the last change, from the page's metadata or a line that calls it so. Else empty."""
    locale, layout = statements.language, weighing.layout
    values = [thing.get("dateModified") for thing in statements.things]
    written = _first_dated([*values, *map(statements.meta.get, _META_NAMES_OF_CHANGE)], locale)
    shown = None
    if not _LOCAL_TIME.search(written):
        # A homepage tells its last change at its foot. On a dated page, what stands there is about the site.
        foot = () if published or weighing.is_listing else layout.all_lines[-_LINES_AT_FOOT:]
        near = [] if is_list else weighing.near_headline + ([] if written else weighing.around_body)
        extra = Role.EXTRA
        lines = [layout.lines[number] for number in near if layout.owners[number].zone < extra]
        shown = _shown_change([*lines, *foot], locale)
    modified = _agreed(date_in(written, locale), shown)
    return modified if modified >= published else ""


def _shown_change(lines: list[str], locale: str) -> date | None:
    short = [line.lower() for line in lines if len(line) <= _LONGEST_DATELINE and _DIGIT.search(line)]
    labels = filter(None, map(_CHANGE.search, short))
    return next(filter(None, (date_in(label.string[label.end() :][:30], locale) for label in labels)), None)


def _agreed(stated: date | None, shown: date | None) -> str:
    """Metadata is often in UTC, which can be a day off the publisher's own date."""
    day = shown if shown and (not stated or abs(shown - stated).days <= 1) else stated
    return day.isoformat() if day else ""


@lru_cache(maxsize=64)  # A page gives the same date several times.
def date_in(text: str, locale: str = "") -> date | None:
    """The first whole date in `text`. One like 03/04/2024 is read only if the `locale`, such as en-gb, settles it."""
    for found in _DATE.finditer(text.lower()) if _SIGN_OF_DATE.search(text) else ():
        if found["year"]:
            day = _valid(found["year"], found["month"], found["day"])
        elif found["first"]:
            day = _numeric(int(found["first"]), int(found["second"]), found["last"], found["mark"], locale)
        else:
            month = _MONTHS.get(found["name_after"] or found["name_before"], 0)
            year = found["year_after_name"] or found["year_after_day"]
            day = _valid(year, month, found["day_before"] or found["day_after"])
        if day:
            return day
    return None


def first_date(texts: Iterable[str], locale: str) -> str:
    """The first date in any of the texts, as an ISO date. Else empty."""
    return _agreed(date_in(_first_dated(texts, locale), locale), None)


def is_dateline(line: str) -> bool:
    """Whether a line is a date with little else but a time, a source or an author."""
    return len(line) <= _LONGEST_DATELINE / 2 and bool(
        _BYLINE_SIGN.search(line.lower()) and date_in(line, "en-us")
    )


def _stated_date(statements: Statements) -> str:
    values = [thing.get("datePublished") for thing in statements.things]
    values += map(statements.meta.get, _META_NAMES)
    others = (value for name, value in statements.meta.items() if "publi" in name or "pubdate" in name)
    return _first_dated(chain(values, others), statements.language)


def _first_dated(values: Iterable[object], locale: str) -> str:
    texts = (value[:100] for value in values if isinstance(value, str))
    return next((text for text in texts if date_in(text, locale)), "")


def _date_in_path(urls: str) -> date | None:
    found = _IN_PATH.search(urls)
    return _valid(*found.groups()) if found else None


def _shown_date(weighing: Weighing, locale: str, is_stated: bool) -> date | None:
    layout = weighing.layout
    if day := _dateline(layout, weighing.near_headline, locale):
        return day
    marked = None if is_stated else layout.document.select_one(_MARKED)  # It would only repeat the metadata.
    written = marked and (marked.attr("datetime") or marked.attr("content") or marked.text[:100])
    return date_in(written or "", locale) or _dateline(layout, weighing.around_body, locale)


def _dateline(layout: Layout, numbers: list[int], locale: str) -> date | None:
    """The first date that one of these lines is about, unless it is the first of a list of dated news."""
    lines = layout.lines
    for number in numbers:
        if not _DIGIT.search(lines[number], 0, _LONGEST_DATELINE):
            continue
        day = _date_of_line(lines[number], layout.owners[number], locale)
        if day and day.year >= _FIRST_YEAR and not _SPAN_OF_TIME.search(lines[number][:_LONGEST_DATELINE]):
            following = (date_in(line[:40], locale) for line in lines[number + 1 : number + 5])
            return day if len(set(following) - {None, day}) < 2 else None
    return None


def _date_of_line(line: str, owner: Box, locale: str) -> date | None:
    if owner.zone is Role.COMMENT:
        return None
    before, *changed = _NOT_PUBLICATION.split(line[: _LONGEST_DATELINE + 1].lower(), maxsplit=1)
    if len(line) > _LONGEST_DATELINE or (
        len(before) > _LONGEST_BARE_DATELINE and not _BYLINE_SIGN.search(before)
    ):
        opening = _OPENING.match(before)
        return date_in(opening[0], locale) if opening else None
    if (day := date_in(before, locale)) or changed or owner.end - owner.start > 3:
        return day
    time = next(owner.element.iter_elements("time"), None)  # Its text may be "2 days ago".
    return date_in(time.attr("datetime") or "") if time else None


def _numeric(first: int, second: int, year: str, mark: str, locale: str) -> date | None:
    if len(year) == 2:
        if mark == "-":
            return None
        year = ("19" if year > "89" else "20") + year
    if second > 12 or (first <= 12 and mark != "." and locale == "en-us"):
        return _valid(year, first, second)
    is_settled = first > 12 or first == second or mark == "." or locale not in ("", "en")
    return _valid(year, second, first) if is_settled else None


def _valid(year: str, month: str | int, day: str | int) -> date | None:
    try:
        found = date(int(year), int(month), int(day))
    except ValueError:
        return None
    # Publishing systems write the first day of 1970 where they have no date.
    return None if found == date(1970, 1, 1) else found
