"""From one label's lines to its list: without headings and numbering, with broken entries joined and dated."""

import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

from topiccrawl.scholar.wording import is_heading, opens_section


class Entry(TypedDict):
    text: str
    #: The years from and to. One year gives both; an entry that runs to the present has no `end`.
    start: int | None
    end: int | None


_NUMBERING = re.compile(
    r"(?:[-*•·●◆■▪►>]+|\[\d{1,3}\]|[(（]\d{1,3}[)）]|\d{1,3}(?:[、)）．]|\.(?!\d{1,2}\b)))[ -]*"
)
# Not the page numbers, grant numbers and course codes that look like years.
_YEAR = r"(?<![\d$£#])(?<!pp\. )(?<!\d\.)(?<![A-Z]{2} )(?:19[3-9]\d|20[0-3]\d)(?!\d|\.\d{3})"
_ANY_YEAR = re.compile(_YEAR.replace(r"(?<![A-Z]{2} )", ""))
_PAGES = re.compile(
    r"(?:\bpp?\.? ?|\bpages |\d\)? ?[:：] ?)\d+ ?[-–]+ ?\d+|\b(?:doi|arxiv|https?):\S+", re.IGNORECASE
)
_SPAN = re.compile(
    rf"""({_YEAR})(?:[./年-]\ ?\d{{1,2}}(?:[./月-]\d{{1,2}}日?)?月?|年)?\ ?
         (?:(?:[-–—－~～至到]+|to\b|until\b)\ ?(?:[a-z]{{3,9}}\.?\ |\d{{1,2}}/)?(?P<end>{_YEAR})
           |[-–](?P<short>\d\d)(?![\d./-])
           |[-–—－~～]*\ ?(?:to\ )?(?P<open>至今|今|现在|present|now\b|date\b|current)|(?P<dash>[-–—])(?=$|[,:)]))""",
    re.IGNORECASE | re.VERBOSE,
)
_SINCE = re.compile(rf"\bsince (?:\w+ )?({_YEAR})", re.IGNORECASE)
_ONLY_DATE = re.compile(r"(?:[\d\s./年月日至今~～–—－()-]|present|now)+", re.IGNORECASE)
_CONTINUES = re.compile(
    r"\((?!\d+\))|\[(?:pdf|ps|paper|code|slides|bib)|(?:with|and|in|pp|vol|to appear|submitted|proc|proceedings"
    r"|thesis|dissertation|advisor|supervisor|abstract)\b[ .:,]",
    re.IGNORECASE,
)
_CHINESE_LIST_MARK = re.compile(r"(?<=[^；]{8})；(?=[^；]{8}|$)")
_MOST_LINES_AN_ENTRY = 5


def years_of(text: str) -> tuple[int | None, int | None]:
    text = _PAGES.sub(" ", text)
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
    years = [int(year) for year in _ANY_YEAR.findall(text)]
    return (min(years), max(years)) if years else (None, None)


def content_lines(lines: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each line that says something, without heading and numbering, and whether it was numbered."""
    for line in lines[1:] if len(lines) > 1 and opens_section(lines[0]) else lines:
        heading, *rest = re.split("[:：]", line, maxsplit=1)
        text = "".join(rest).strip() if is_heading(heading) else line
        number = _NUMBERING.match(text)
        text = text[number.end() :] if number else text
        if any(map(str.isalnum, text)) and (_ANY_YEAR.search(text) or not text.endswith((":", "："))):
            yield text, bool(number)


def _blocks(lines: list[str]) -> list[str]:
    """Join entries that span lines. They show as a run in which the years come at intervals."""
    dated = [place for place, line in enumerate(lines) if _ANY_YEAR.search(line)]
    if not dated:
        return lines
    # The year opens each entry or closes it; otherwise the undated lines are entries of their own.
    opens = dated[0] == 0 and dated[-1] < len(lines) - 1
    starts = dated if opens else [0, *(place + 1 for place in dated[:-1])]
    if opens:  # a start and an end may each have a line
        starts = [place for place in dated if not place or not _ONLY_DATE.fullmatch(lines[place - 1])]
    elif dated[-1] < len(lines) - 1:
        return lines
    blocks = [lines[start:end] for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)]
    sizes = {len(block) for block in blocks}
    is_regular = min(sizes) > 1 and max(sizes) <= _MOST_LINES_AN_ENTRY
    is_sure = len(blocks) > 1 or _ONLY_DATE.fullmatch(lines[dated[0]])
    return [" ".join(block) for block in blocks] if is_regular and is_sure else lines


def entries_of(lines: Sequence[str]) -> list[Entry]:
    """The entries of one run of lines that share a label."""
    texts: list[str] = []
    numbered = False
    year_heading = ""
    for text, has_number in content_lines(lines):
        numbered |= has_number
        if texts and not has_number and (_CONTINUES.match(text) or texts[-1].endswith((",", " and"))):
            texts[-1] += f" {text}"
        else:
            texts.append(text)
    if not numbered:
        texts = [part for text in _blocks(texts) for part in _CHINESE_LIST_MARK.split(text) if part]
    entries = []
    for text in texts:
        if _ONLY_DATE.fullmatch(text):
            year_heading = text
            continue
        start, end = years_of(text) if _ANY_YEAR.search(text) else years_of(year_heading)
        entries.append(Entry(text=text, start=start, end=end))
    return entries
