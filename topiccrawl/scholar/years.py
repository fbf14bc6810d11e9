"""The years that an entry states."""

import re

from topiccrawl.text.chinese import HAN_CHARACTER

# Not the sums, page numbers and grant numbers that look like years.
_YEAR = r"(?<![\d$£#])(?<!pp\. )(?<!\d\.)(?:19[3-9]\d|20[0-3]\d)(?!\d|\.\d{3})"
YEAR = re.compile(_YEAR)
_PAGES = re.compile(
    r"(?:\bpp?\.? ?|\bpages |\d\)? ?[:：] ?)\d+ ?[-–]+ ?\d+|\b(?:doi|arxiv|https?):\S+", re.IGNORECASE
)
_SPAN = re.compile(
    rf"""({_YEAR})(?:[./年-]\ ?\d{{1,2}}(?:[./月-]\d{{1,2}}日?)?月?|年)?\ ?
         (?:(?:[-–—－~～至到]+|to\b|until\b)\ ?(?:[a-z]{{3,9}}\.?,?\ ?|\d{{1,2}}/)?(?P<end>{_YEAR})
           |[-–](?<=\d{{4}}.)(?P<short>\d\d)(?![\d./-])
           |[-–—－~～]*\ ?(?:to\ |till\ )?(?P<open>至今|至?现在|今|起(?![草止])|以来|present|now\b|date\b|current)
           |(?P<dash>[-–—])(?=\ ?(?:$|[,:)])))""",
    re.IGNORECASE | re.VERBOSE,
)
_SINCE = re.compile(rf"\b(?:since|starting) (?:[\w.]+ ){{0,2}}({_YEAR})", re.IGNORECASE)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ry|ber)|ch|il|e|y|ust|t)?\b"
ONLY_DATE = re.compile(
    rf"""(?:[\d\s.,/年月日至今~～–—－()-]|present|now|to\b|spring|summer|fall|autumn|winter
          |current|since|starting|expected|{MONTH})++""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR_IN_BRACKETS = re.compile(rf"\(({_YEAR})[a-z]?\)")
_SHORT_YEAR = re.compile(r"[A-Z]{2}(?: ?['’‘]|[ -]?(?=[89]\d\b(?![:(,] ?\d)))(\d\d)\b")
_RANGE = re.compile(r"\d+ ?[-–]+ ?\d{3,}")

# In Chinese, `2008-12` is a month. In English it is a span of years.
_MONTH_IN_CHINESE = re.compile(r"(?<=\d{4})-(?=(?:0[1-9]|1[0-2])(?![\d学-]))")
#: As in `CS 2010: Algorithms`. A term that is written in capitals precedes a real year.
COURSE_NUMBER = re.compile(r"\b(?!(?:FALL|TERM|WS|SS|AY)\b)[A-Z]{2,5}[ -]?\d{4}[A-Z]?(?=[ :–—-]+[^\W\d])")


def years_of(text: str) -> tuple[int | None, int | None]:
    text = _PAGES.sub(" ", text)
    if HAN_CHARACTER.search(text):
        text = _MONTH_IN_CHINESE.sub(".", text)
    if span := _SPAN.search(text):
        start = int(span[1])
        if span["open"] or span["dash"]:
            return start, None
        end = int(span["end"] or start // 100 * 100 + int(span["short"]))
        end += 100 * (end < start and start % 100 > 80 and not span["end"])
        if start <= end <= start + 60:
            return start, end
    if since := _SINCE.search(text):
        return int(since[1]), None
    years = [int(year) for year in YEAR.findall(text)]
    return (min(years), max(years)) if years else (None, None)


def year_published(text: str) -> int | None:
    """A citation's year: the one in brackets, or else the last, since titles come first and may hold one."""
    years = YEAR.findall(text)
    if len(years) > 1 or (years and text.count(":") + text.count("-") + text.count("–")):
        text = _RANGE.sub(" ", _PAGES.sub(" ", text))
        years = _YEAR_IN_BRACKETS.findall(text) or YEAR.findall(text)
    return int(years[-1]) if years else None


def short_year(text: str) -> int | None:
    """The year of a meeting that is written as `CVPR'24` or `FOCS 94`."""
    found = _SHORT_YEAR.search(text)
    return int(found[1]) + (1900 if found[1] > "50" else 2000) if found else None
