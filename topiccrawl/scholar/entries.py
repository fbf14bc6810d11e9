"""From one label's lines to its list: without headings and numbering, with broken entries joined and dated."""

import re
from collections.abc import Iterator, Sequence
from typing import TypedDict

from topiccrawl.scholar.headings import is_heading, opens_section
from topiccrawl.scholar.years import COURSE_NUMBER, ONLY_DATE, YEAR, years_of


class DatedText(TypedDict):
    text: str
    #: The years from and to. One year gives both; an entry that runs to the present has no `end`.
    start: int | None
    end: int | None


NUMBERING = re.compile(
    r"(?:[-*•·●◆■▪►>]+|\[\d{1,3}\]|[(（]\d{1,3}[)）]|\d{1,3}(?:[、)）．]|\.(?!\d{1,2}\b)))[ -]*"
)
_CONTINUES = re.compile(
    r"\((?!\d+\))|\[(?:pdf|ps|paper|code|slides|bib)|(?:with|and|in|pp|vol|to appear|submitted|proc|proceedings"
    r"|thesis|dissertation|advisor|supervisor|abstract)\b[ .:,]",
    re.IGNORECASE,
)
_CHINESE_LIST_MARK = re.compile(r"(?<=[^；]{8})；(?=[^；]{8}|$)")
_MOST_LINES_AN_ENTRY = 5


def content_lines(lines: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each line that says something, without heading and numbering, and whether it was numbered."""
    for line in lines[1:] if len(lines) > 1 and opens_section(lines[0]) else lines:
        heading, *rest = re.split("[:：]", line, maxsplit=1)
        text = "".join(rest).strip() if is_heading(heading) else line
        number = NUMBERING.match(text)
        text = text[number.end() :] if number else text
        if any(map(str.isalnum, text)) and (YEAR.search(text) or not text.endswith((":", "："))):
            yield text, bool(number)


def _blocks(lines: list[str]) -> list[str]:
    """Join entries that span lines. They show as a run in which the years come at intervals."""
    dated = [place for place, line in enumerate(lines) if YEAR.search(line)]
    if not dated:
        return lines
    # The year opens each entry or closes it; otherwise the undated lines are entries of their own.
    opens = dated[0] == 0 and dated[-1] < len(lines) - 1
    starts = dated if opens else [0, *(place + 1 for place in dated[:-1])]
    if opens:  # A start and an end may each have a line.
        starts = [place for place in dated if not place or not ONLY_DATE.fullmatch(lines[place - 1])]
    elif dated[-1] < len(lines) - 1:
        return lines
    blocks = [lines[start:end] for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)]
    sizes = {len(block) for block in blocks}
    is_regular = min(sizes) > 1 and max(sizes) <= _MOST_LINES_AN_ENTRY
    is_sure = len(blocks) > 1 or ONLY_DATE.fullmatch(lines[dated[0]])
    return [" ".join(block) for block in blocks] if is_regular and is_sure else lines


def entries_of(lines: Sequence[str], label: str) -> list[DatedText]:
    """The entries of one run of lines that share a label."""
    parts: list[list[str]] = []
    numbered = False
    for text, has_number in content_lines(lines):
        numbered |= has_number
        if parts and not has_number and (_CONTINUES.match(text) or parts[-1][-1].endswith((",", " and"))):
            parts[-1].append(text)
        else:
            parts.append([text])
    texts = [" ".join(part) for part in parts]
    if not numbered:
        texts = [part for text in _blocks(texts) for part in _CHINESE_LIST_MARK.split(text) if part]
    entries = []
    date_above = ""
    for text in texts:
        if ONLY_DATE.fullmatch(text):
            date_above = text
        else:
            dates = COURSE_NUMBER.sub("", text) if label == "teaching" else text
            start, end = years_of(dates if YEAR.search(dates) else date_above)
            entries.append(DatedText(text=text, start=start, end=end))
    return entries
